"""Twilio's two collections, observations and summaries, as memories of two classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC

from callmemory.calls.call import Decision
from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.memories.memory import DataClass, Kind, Memory
from callmemory.memories.notes import Note
from gateway.twilio import ids, responses
from gateway.twilio.paging import page_of
from gateway.twilio.requests import MemoryListing, ObservationChange, SummaryChange
from gateway.twilio.routing import AtProfile

Written = ObservationChange | SummaryChange


@dataclass(frozen=True)
class Collection:
    name: str
    prefix: str
    data_class: DataClass

    async def page(
        self, at: AtProfile, listing: MemoryListing
    ) -> tuple[list[Memory], responses.PageMeta]:
        current = await at.service.caller_data.current(at.actor, at.profile.id, self.data_class)
        listed = {_place(m): m for m in current if _is_listed(m, listing)}
        return page_of(self.name, listed, listing)

    async def get(self, at: AtProfile, outer_id: str) -> Memory:
        memory_id = ids.inner_id(self.prefix, outer_id)
        return await at.service.caller_data.one(at.actor, at.profile.id, self.data_class, memory_id)

    async def add(self, at: AtProfile, items: Sequence[Written]) -> list[Decision]:
        kind = Kind.SUMMARY if self.data_class is DataClass.SUMMARY else None
        notes = [_note(item, kind) for item in items]
        _, decisions = await at.service.editor.add(
            at.actor, at.profile.id, notes, reconcile=kind is None
        )
        return decisions

    async def patch(self, at: AtProfile, outer_id: str, change: Written) -> None:
        """What the change leaves out stays as it was."""
        memory = await self.get(at, outer_id)
        await at.service.editor.amend(at.actor, at.profile.id, memory, _note(change))

    async def delete(self, at: AtProfile, outer_id: str) -> responses.DeletionBegun:
        memory = await self.get(at, outer_id)
        request = DeletionRequest(
            profile_id=at.profile.id, scope=Scope.MEMORIES, memory_ids=(memory.id,)
        )
        return responses.DeletionBegun.of(await at.service.deletions.begin(at.actor, request))


OBSERVATIONS = Collection("observations", ids.OBSERVATION, DataClass.MEMORY)
SUMMARIES = Collection("summaries", ids.SUMMARY, DataClass.SUMMARY)


def _note(item: Written, kind: Kind | None = None) -> Note:
    return Note(
        text=item.content or "",
        kind=kind,
        source=item.source,
        occurred_at=item.occurred_at,
        call_ids=item.call_ids,
    )


def _place(memory: Memory) -> str:
    moments = (responses.created_at(memory), memory.first_said_at)
    return "".join(f"{moment.astimezone(UTC):%Y%m%d%H%M%S%f}" for moment in moments) + memory.id


def _is_listed(memory: Memory, listing: MemoryListing) -> bool:
    created_at = responses.created_at(memory)
    return (
        listing.source in {None, memory.evidence[-1].source}
        and listing.conversation_id in {None, *responses.conversations_of(memory)}
        and (listing.created_after is None or created_at >= listing.created_after)
        and (listing.created_before is None or created_at < listing.created_before)
    )
