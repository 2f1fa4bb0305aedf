"""Destroying what an erasure covers, store by store, and counting what is left of it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from callmemory.calls.call import Call, Draft, Metadata, Recording, Report, Transcript
from callmemory.deletion.erasure import ALL_CLASSES, Alteration, Erasure, alterations
from callmemory.deletion.state import Counts, Step
from callmemory.errors import UnavailableError
from callmemory.memories.cache import embedded
from callmemory.memories.memory import DataClass
from callmemory.objects.audio import AudioStore
from callmemory.profiles.profile import Profile
from callmemory.records.call_content import Part
from callmemory.records.database import Database, Records
from callmemory.search.embedding import Embedder
from callmemory.search.searcher import Searcher

Change = Callable[[], Awaitable[object]]
Inspector = Callable[[Records, Call, Erasure], Awaitable[list[Change]]]
"""Finds what has yet to be done to one call. Destroying does it; a recount only counts it."""


@dataclass(frozen=True)
class Target:
    profile_id: str
    erasure: Erasure


class Destroyer:
    """Every step may be repeated, and may be cut off at any point."""

    def __init__(
        self, database: Database, audio: AudioStore, searcher: Searcher, embedder: Embedder
    ) -> None:
        self._database = database
        self._audio = audio
        self._searcher = searcher
        self._embedder = embedder

    async def destroy(self, step: Step, target: Target) -> None:
        match step:
            case Step.AUDIO:
                await self._change_calls(target, _recording)
                for ref in await self._silenced_calls(target):
                    await self._audio.delete(ref)
            case Step.TRANSCRIPTS:
                await self._change_calls(target, _words)
                await self._change_calls(target, _draft)
            case Step.SUMMARIES:
                await self._change_memories(target, DataClass.SUMMARY)
            case Step.MEMORIES:
                async with self._database.write() as records:
                    await records.writes.remove_all(target.profile_id)
                await self._change_memories(target, DataClass.MEMORY)
                await self._change_calls(target, _report)
            case Step.EMBEDDINGS:
                await self._searcher.drop(target.profile_id)
            case Step.KEYS:
                await self._change_calls(target, _call_key)
                await self._destroy_profile_key(target)
                await self._database.engine.flush_log()

    async def survey(self, target: Target) -> Counts:
        """What the records hold that the erasure would change, read beneath every fence."""
        _, changes = await self._memory_changes(target)
        summaries = sum(memory.data_class is DataClass.SUMMARY for memory, _ in changes)
        async with self._database.read() as records:
            has_old_key = await _has_old_key(records, target)
        return Counts(
            audio=len(await self._due(target, _recording)),
            transcripts=len(await self._due(target, _words)),
            summaries=summaries,
            memories=len(changes) - summaries,
            embeddings=len(changes),
            keys=len(await self._due(target, _call_key)) + has_old_key,
        )

    async def recount(self, target: Target, shards: tuple[str, ...]) -> Counts:
        """The survey, and then the stores themselves, whatever the records say of them."""
        left = await self.survey(target)
        objects = sum([await self._audio.count(ref) for ref in await self._silenced_calls(target)])
        async with self._database.read() as records:
            undropped = set(shards) & set(await records.shards.names_of(target.profile_id))
            rows = 0
            if target.erasure.is_of_whole_user and not target.erasure.spared:
                rows = await records.memories.count(target.profile_id, target.erasure.cutoff)
        if undropped and not self._searcher.has_shards:
            raise UnavailableError(
                "index_not_configured",
                "The caller has vectors in Weaviate. Run workers with CALLMEMORY_INDEX=weaviate.",
            )
        return left.model_copy(
            update={
                "audio": left.audio + objects,
                "transcripts": left.transcripts + len(await self._due(target, _draft)),
                "memories": max(left.memories, rows) + len(await self._due(target, _report)),
                "embeddings": left.embeddings
                + len(undropped)
                + await self._searcher.count_shards(shards),
            }
        )

    async def _silenced_calls(self, target: Target) -> set[str]:
        erasure = target.erasure
        async with self._database.read() as records:
            calls = await _calls(records, target)
        named = erasure.call_refs if DataClass.AUDIO in erasure.classes else frozenset()
        return {
            *named,
            *(call.ref for call in calls if DataClass.AUDIO in erasure.takes_from(call)),
        }

    async def _due(self, target: Target, inspector: Inspector) -> list[Call]:
        async with self._database.read() as records:
            calls = await _calls(records, target)
            return [call for call in calls if await inspector(records, call, target.erasure)]

    async def _memory_changes(self, target: Target) -> tuple[Profile | None, list[Alteration]]:
        async with self._database.read() as records:
            profile = await records.profiles.get(target.profile_id)
            entries = await records.memories.of(target.profile_id)
        stored = (entry.memory for entry in entries)
        return profile, await asyncio.to_thread(alterations, target.erasure, stored)

    async def _change_calls(self, target: Target, inspector: Inspector) -> None:
        # A transaction for each, so that a caller with many calls holds nobody up.
        for call in await self._due(target, inspector):
            async with self._database.write(lock=target.profile_id) as records:
                for change in await inspector(
                    records, await records.calls.lock(call.ref), target.erasure
                ):
                    await change()

    async def _change_memories(self, target: Target, data_class: DataClass) -> None:
        while True:
            profile, changes = await self._memory_changes(target)
            changes = [(old, new) for old, new in changes if old.data_class is data_class]
            if profile is None or not changes:
                return
            # The old vector may encode a quote that has just been taken out.
            altered = await embedded(self._embedder, [new for _, new in changes if new])
            async with self._database.write(lock=profile.id) as records:
                if await records.profiles.advance(profile.id, only_from=profile.version):
                    await records.memories.remove(old.id for old, new in changes if new is None)
                    await records.memories.save(profile, altered)
                    return

    async def _destroy_profile_key(self, target: Target) -> None:
        async with self._database.write(lock=target.profile_id) as records:
            if target.erasure.is_of_whole_user:
                await records.consents.remove_grants(target.profile_id, until=target.erasure.cutoff)
            if not await _has_old_key(records, target):
                return
            await records.challenges.remove(target.profile_id)
            await records.identifiers.remove_all(target.profile_id)
            old = await records.profiles.get(target.profile_id)
            entries = await records.memories.of(target.profile_id)
            if old and (entries or await records.calls.of_profile(old.id)):
                # They have rung again since. What came of that moves under a new key.
                new = await records.profiles.create(
                    old.id, old.tenant_id, old.details.bare(), old.expires_at
                )
                await records.memories.save(new, entries)
                await records.shards.retire_all(old.id)
            else:
                await records.profiles.remove(target.profile_id)


async def _calls(records: Records, target: Target) -> list[Call]:
    calls = {call.ref: call for call in await records.calls.of_profile(target.profile_id)}
    for ref in target.erasure.call_refs - calls.keys():
        if call := await records.calls.get(ref):
            calls[ref] = call
    return [call for call in calls.values() if call.began_at <= target.erasure.cutoff]


async def _has_old_key(records: Records, target: Target) -> bool:
    profile = await records.profiles.get(target.profile_id)
    return profile is not None and target.erasure.takes_profile(profile)


async def _recording(records: Records, call: Call, erasure: Erasure) -> list[Change]:
    if DataClass.AUDIO in erasure.takes_from(call) and await records.parts.get(call, Recording):
        return [partial(records.parts.remove, call.ref, Recording)]
    return []


async def _words(records: Records, call: Call, erasure: Erasure) -> list[Change]:
    """The kept transcript, and what a call holds until it is consolidated."""
    changes: list[Change] = []
    if transcript := await records.parts.get(call, Transcript):
        turns = await asyncio.to_thread(erasure.transcript, call, transcript.turns)
        if turns is None:
            changes.append(partial(records.parts.remove, call.ref, Transcript))
        elif turns != transcript.turns:
            changes.append(partial(records.parts.rewrite, call, Transcript(turns=turns)))
    if buffer := await records.turns.of(call):
        left = await asyncio.to_thread(erasure.buffer, call, buffer)
        if not left:
            changes.append(partial(records.turns.clear, call.ref))
        elif altered := {
            turn_id: turn for turn_id, turn in left.items() if turn != buffer[turn_id]
        }:
            changes.append(partial(records.turns.rewrite, call, altered))
    if (edited := erasure.call(call)).details != call.details:
        changes.append(partial(records.calls.save, edited))
    return changes


async def _draft(records: Records, call: Call, erasure: Erasure) -> list[Change]:
    """A draft made since the fence already respects it; an earlier one is simply made again."""
    draft = await records.parts.get(call, Draft)
    if draft and not await records.parts.get(call, Draft, erasure.fenced_at or erasure.cutoff):
        return [partial(records.parts.remove, call.ref, Draft)]
    return []


async def _report(records: Records, call: Call, erasure: Erasure) -> list[Change]:
    """What became of its facts, and its metadata."""
    return [
        *await _part(records, call, Report, erasure.report),
        *await _part(records, call, Metadata, erasure.metadata),
    ]


async def _part(
    records: Records, call: Call, kind: type[Part], left_of: Callable[[Call, Part], Part | None]
) -> list[Change]:
    stored = await records.parts.get(call, kind)
    if stored is None or (left := left_of(call, stored)) == stored:
        return []
    if left is None:
        return [partial(records.parts.remove, call.ref, kind)]
    return [partial(records.parts.rewrite, call, left)]


async def _call_key(records: Records, call: Call, erasure: Erasure) -> list[Change]:
    if erasure.takes_from(call) == ALL_CLASSES and (
        call.private or await records.calls.has_content(call.ref)
    ):
        return [partial(records.calls.erase, call)]
    return []
