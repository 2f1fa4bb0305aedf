"""The routes of a user's memories. A user id may hold slashes."""

from datetime import UTC, datetime, timedelta
from heapq import nlargest
from typing import Annotated

from fastapi import Query, Response

from callmemory.extraction.port import Action
from callmemory.memories.memory import DataClass, Memory
from callmemory.profiles.export import newest_first_key
from gateway.api import requests, responses
from gateway.api.fields import IdempotencyKey, IdInPath, IfMatch
from gateway.api.memory_bodies import AddMemories, Correction
from gateway.api.routing import api_router
from gateway.auth import Data, DataOrCompliance

router = api_router("/v1/users/{user_id:path}", "Memories")

_PAGE = 1_000
_TICK = timedelta(microseconds=1)
_ORIGIN = datetime(1900, 1, 1, tzinfo=UTC)


@router.post("/recall")
async def recall_for_user(
    asker: Data, user_id: IdInPath, body: requests.UserRecall | None = None
) -> responses.Context:
    """Search a user's memory. With neither a query nor a call, the newest come first."""
    body = body or requests.UserRecall()
    ref = asker.call_ref(body.call_id) if body.call_id else None
    ask = body.ask(asker.service.settings)
    return responses.Context.of(
        await asker.service.recall.for_user(asker.actor, asker.profile_id(user_id), ask, ref)
    )


@router.get("/memories")
async def list_memories(
    asker: Data,
    user_id: IdInPath,
    limit: Annotated[int, Query(ge=1, le=_PAGE)] = _PAGE,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9a-f]{48}$")] = None,
) -> responses.MemoryPage:
    """The current memories, newest first, with their evidence and earlier values."""
    current = await asker.service.caller_data.current(
        asker.actor, asker.profile_id(user_id), DataClass.MEMORY
    )
    rest = [memory for memory in current if cursor is None or _cursor(memory) < cursor]
    page = nlargest(limit, rest, key=_cursor)
    return responses.MemoryPage(
        memories=[
            responses.StoredItem.of(memory, asker.actor.tenant.policy)
            for memory in sorted(page, key=newest_first_key, reverse=True)
        ],
        next=_cursor(page[-1]) if len(rest) > limit else None,
    )


@router.get("/profile")
async def get_profile(asker: Data, user_id: IdInPath) -> responses.Profile:
    """Each person's fields, and what is open, upcoming or pinned."""
    situation = await asker.service.caller_data.situation(asker.actor, asker.profile_id(user_id))
    return responses.Profile.of(situation, asker.actor.tenant.policy)


@router.post("/memories")
async def add_memories(
    asker: Data, user_id: IdInPath, body: AddMemories, key: IdempotencyKey = None
) -> responses.MemoriesAdded:
    """Write memories directly. They are redacted, and can be recalled as soon as this returns."""
    memories, decisions = await asker.service.writes.add(
        asker.actor,
        await asker.service.editor.ensure_user(asker.actor, user_id),
        [memory.note() for memory in body.memories],
        reconcile=body.reconcile,
        idempotency_key=key,
    )
    return responses.MemoriesAdded(
        memories=[
            responses.StoredItem.of(memory, asker.actor.tenant.policy) for memory in memories
        ],
        discarded=responses.outcomes(decisions, Action.DISCARD),
    )


@router.patch("/memories/{memory_id}")
async def correct_memory(
    asker: DataOrCompliance,
    user_id: IdInPath,
    memory_id: IdInPath,
    body: Correction,
    response: Response,
    if_match: IfMatch = None,
) -> responses.StoredItem:
    """Correct, close or pin one memory. Its old text goes to its history."""
    memory = await asker.service.editor.correct(
        asker.actor, asker.profile_id(user_id), memory_id, body.note(), versions=_tags(if_match)
    )
    response.headers["ETag"] = f'"{memory.version}"'
    return responses.StoredItem.of(memory, asker.actor.tenant.policy)


def _tags(if_match: str | None) -> set[str] | None:
    """A proxy that compresses may have marked a tag as weak, and people leave out the quotes."""
    if if_match is None or if_match.strip() == "*":
        return None
    return {tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")}


def _cursor(memory: Memory) -> str:
    """A place that no edit moves, so a page follows on whatever has changed or gone meanwhile."""
    return f"{(memory.first_said_at - _ORIGIN) // _TICK:016x}{memory.id}"
