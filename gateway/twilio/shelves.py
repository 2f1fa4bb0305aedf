"""A profile's observations, and its summaries: the two halves of what is remembered."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC

from callmemory.calls.call import Decision
from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.errors import ForbiddenError
from callmemory.memories.editing import Note, unknown_memory
from callmemory.memories.memory import DataClass, Kind, Memory
from gateway.twilio import ids, responses
from gateway.twilio.paging import page_of
from gateway.twilio.requests import MemoryListing, ObservationChange, SummaryChange
from gateway.twilio.routing import AtProfile

Written = ObservationChange | SummaryChange


@dataclass(frozen=True)
class Shelf:
    name: str
    prefix: str
    data_class: DataClass

    async def page(
        self, at: AtProfile, listing: MemoryListing
    ) -> tuple[list[Memory], responses.PageMeta]:
        listed = {_place(m): m for m in await self._current(at) if _is_listed(m, listing)}
        return page_of(self.name, listed, listing)

    async def get(self, at: AtProfile, outer_id: str) -> Memory:
        memory_id = ids.inner_id(self.prefix, outer_id)
        for memory in await self._current(at):
            if memory.id == memory_id:
                return memory
        raise unknown_memory()

    async def add(self, at: AtProfile, items: Sequence[Written]) -> list[Decision]:
        kind = Kind.SUMMARY if self.data_class is DataClass.SUMMARY else None
        notes = [await _note(at, item, kind) for item in items]
        _, decisions = await at.service.editor.add(
            at.actor, at.profile.id, notes, reconcile=kind is None
        )
        return decisions

    async def patch(self, at: AtProfile, outer_id: str, change: Written) -> None:
        """What the change leaves out stays as it was."""
        memory, note = await self.get(at, outer_id), await _note(at, change)
        latest = memory.evidence[-1]
        kept: dict[str, object] = {
            "source": note.source or latest.source,
            "occurred_at": note.occurred_at or latest.said_at,
        }
        if latest.call_id and not note.call_ids:
            kept["call_ids"] = (latest.call_id, *responses.other_call_ids(memory))
            kept["call_ref"] = latest.call_ref
        await at.service.editor.correct(
            at.actor, at.profile.id, memory.id, note.model_copy(update=kept)
        )

    async def delete(self, at: AtProfile, outer_id: str) -> responses.DeletionBegun:
        memory = await self.get(at, outer_id)
        request = DeletionRequest(
            profile_id=at.profile.id, scope=Scope.MEMORIES, memory_ids=(memory.id,)
        )
        return responses.DeletionBegun.of(await at.desk.delete(at.actor, request))

    async def _current(self, at: AtProfile) -> list[Memory]:
        every = await at.service.caller_data.memories(at.actor, at.profile.id)
        return [m for m in every if m.data_class is self.data_class and m.retired_by is None]


OBSERVATIONS = Shelf("observations", ids.OBSERVATION, DataClass.MEMORY)
SUMMARIES = Shelf("summaries", ids.SUMMARY, DataClass.SUMMARY)


async def _note(at: AtProfile, item: Written, kind: Kind | None = None) -> Note:
    """A conversation that is a call known here brings its consent with it."""
    async with at.service.database.read() as records:
        calls = [await records.calls.get(at.call_ref(call_id)) for call_id in item.call_ids]
    if any(call and not call.consent.memory for call in calls):
        message = "The conversation is a call that has no consent to memory, or was deleted."
        raise ForbiddenError("no_consent", message)
    first = next(iter(calls), None)
    return Note(
        text=item.content or "",
        kind=kind,
        source=item.source,
        occurred_at=item.occurred_at,
        call_ids=item.call_ids,
        call_ref=first.ref if first and first.profile_id == at.profile.id else None,
    )


def _place(memory: Memory) -> str:
    moments = (responses.created_at(memory), memory.said_at)
    return "".join(f"{moment.astimezone(UTC):%Y%m%d%H%M%S%f}" for moment in moments) + memory.id


def _is_listed(memory: Memory, listing: MemoryListing) -> bool:
    created_at = responses.created_at(memory)
    return (
        listing.source in {None, memory.evidence[-1].source}
        and listing.conversation_id in {None, *responses.conversations_of(memory)}
        and (listing.created_after is None or created_at >= listing.created_after)
        and (listing.created_before is None or created_at < listing.created_before)
    )
