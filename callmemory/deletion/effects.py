"""What is held of a caller, and what an erasure would do to it, item by item."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from callmemory.calls.call import Call, Recording, Transcript
from callmemory.calls.conversation import Speech, Turn
from callmemory.deletion.erasure import ALL_CLASSES, Erasure, alterations, remaining, taken_from
from callmemory.deletion.trace import topic_to_forget, words_of
from callmemory.language.sentences import sentences
from callmemory.memories.cache import due_at
from callmemory.memories.memory import DataClass, Memory
from callmemory.profiles.profile import Profile
from callmemory.records.database import Records
from callmemory.records.memories import StoredEntry
from callmemory.tenants.policy import RetentionPolicy
from callmemory.values import now


@dataclass(frozen=True)
class HeldCall:
    call: Call
    transcript: tuple[Turn, ...] | None
    buffer: Mapping[str, Turn]
    recording: Recording | None

    def less(self, erasure: Erasure) -> Self:
        return replace(
            self,
            transcript=self.transcript and erasure.transcript(self.call, self.transcript),
            buffer=erasure.buffer(self.call, self.buffer),
            recording=None if DataClass.AUDIO in erasure.takes_from(self.call) else self.recording,
        )


@dataclass(frozen=True)
class Holdings:
    profile: Profile | None
    """Read first, so that its version is no newer than the rest."""
    fences: Sequence[Erasure]
    entries: Sequence[StoredEntry]
    calls: Sequence[HeldCall]
    stored_at: Mapping[DataClass, Mapping[str, datetime]]
    """Of transcripts and recordings, by call."""

    @classmethod
    async def of(cls, records: Records, profile_id: str, only_call: str | None = None) -> Self:
        profile = await records.profiles.get(profile_id)
        fences = await records.deletions.fences(profile_id)
        calls = []
        for call in reversed(await records.calls.of_profile(profile_id)):
            if only_call in {None, call.ref}:
                # The buffer first: a commit meanwhile moves it into the transcript.
                buffer = await records.turns.of(call)
                transcript = await records.parts.get(call, Transcript)
                recording = await records.parts.get(call, Recording)
                turns = transcript.turns if transcript else None
                calls.append(HeldCall(call, turns, buffer, recording))
        stored_at = {
            DataClass.TRANSCRIPT: await records.overview.stored_at(profile_id, Transcript),
            DataClass.AUDIO: await records.overview.stored_at(profile_id, Recording),
        }
        return cls(profile, fences, await records.memories.of(profile_id), calls, stored_at)

    @property
    def memories(self) -> list[Memory]:
        return [entry.memory for entry in self.entries]

    @property
    def latest(self) -> datetime:
        """Now, unless another gateway's clock runs ahead of this one's."""
        calls = (held.call.created_at for held in self.calls)
        return max([now(), *(memory.stored_at for memory in self.memories), *calls])

    def said_before(self, erasure: Erasure) -> Self:
        return replace(
            self,
            entries=[entry for entry in self.entries if not erasure.came_after(entry.memory)],
            calls=[held for held in self.calls if held.call.began_at <= erasure.cutoff],
        )

    def visible(self, retention: RetentionPolicy) -> Self:
        """Without what is past due, or hidden by another deletion."""
        at = now()
        if self.profile is None or self.profile.has_expired(at):
            return replace(self, profile=None, entries=[], calls=[])

        def is_due(held: HeldCall, data_class: DataClass) -> bool:
            return self.stored_at[data_class].get(held.call.ref, at) + retention.of(data_class) < at

        calls = []
        for stored in self.calls:
            held = replace(
                stored,
                transcript=None if is_due(stored, DataClass.TRANSCRIPT) else stored.transcript,
                recording=None if is_due(stored, DataClass.AUDIO) else stored.recording,
            )
            for fence in self.fences:
                held = held.less(fence)
            calls += [] if taken_from(held.call, self.fences) == ALL_CLASSES else [held]
        entries = [
            replace(entry, memory=left)
            for entry in self.entries
            if due_at(entry.memory, retention) > at
            and (left := remaining(entry.memory, self.fences))
        ]
        return replace(self, entries=entries, calls=calls)


@dataclass(frozen=True)
class TakenTurn:
    call: Call
    position: int
    turn: Turn
    is_redacted: bool

    @property
    def text(self) -> str | None:
        """None until the call is consolidated, since the turn may hold secrets."""
        return words_of(self.turn).strip() if self.is_redacted else None


@dataclass(frozen=True)
class Effects:
    removed: Sequence[Memory]
    """Memories and summaries that go whole."""
    edited: Sequence[tuple[Memory, Memory]]
    """Those that lose a quote, a source, metadata or a value: before and after."""
    turns: Sequence[TakenTurn]
    recordings: Sequence[tuple[Call, Recording]]
    calls: Sequence[Call]
    """Those that go whole, with their keys."""

    @property
    def restored(self) -> list[Memory]:
        """As they will be, with an earlier value or wording current again."""
        return [after for before, after in self.edited if _is_restored(before, after)]

    @property
    def trimmed(self) -> list[Memory]:
        """The other edited ones, as they will be."""
        return [after for before, after in self.edited if not _is_restored(before, after)]

    @property
    def size(self) -> int:
        return sum(map(len, (self.removed, self.edited, self.turns, self.recordings, self.calls)))

    def finds_anything(self, erasure: Erasure) -> bool:
        """In a live call, the request to forget a topic names it, and that is no match."""
        if not erasure.is_of_facts or erasure.trace is None:
            return self.size > 0
        said = (
            sentence
            for taken in self.turns
            if isinstance(taken.turn, Speech) and taken.turn.role == "caller"
            for sentence in sentences(taken.turn.text)
            if topic_to_forget(sentence) is None
        )
        is_kept = any(t.is_redacted or t.turn.role == "tool" for t in self.turns)
        is_said = any(map(erasure.trace.is_mentioned_in, said))
        return bool(self.removed or self.edited or is_kept or is_said)

    def digest(self) -> str:
        """Equal for two readings unless something more, less or other would be taken."""
        whole = {call.ref for call in self.calls}
        return json.dumps(
            [
                sorted([m.id, m.text, *(old.text for old in m.revisions)] for m in self.removed),
                sorted([old.id, *sorted(_texts(old) - _texts(new))] for old, new in self.edited),
                sorted([memory.id, memory.text] for memory in self.restored),
                # A call that goes whole may still be adding turns.
                sorted((t.call.ref, t.position) for t in self.turns if t.call.ref not in whole),
                sorted(call.ref for call, _ in self.recordings),
                sorted(whole),
            ]
        )


def effects_of(erasure: Erasure, holdings: Holdings) -> Effects:
    changes = alterations(erasure, holdings.memories)
    calls = [(held, held.less(erasure)) for held in holdings.calls]
    return Effects(
        removed=[before for before, after in changes if after is None],
        edited=[(before, after) for before, after in changes if after],
        turns=[turn for before, after in calls for turn in _taken_turns(before, after)],
        recordings=[
            (c.call, c.recording) for c, left in calls if c.recording and not left.recording
        ],
        calls=[c.call for c, _ in calls if erasure.takes_from(c.call) == ALL_CLASSES],
    )


def _taken_turns(before: HeldCall, after: HeldCall) -> Iterator[TakenTurn]:
    for position, turn in enumerate(before.transcript or ()):
        if not after.transcript or after.transcript[position] != turn:
            yield TakenTurn(before.call, position, turn, is_redacted=True)
    for position, (turn_id, turn) in enumerate(before.buffer.items()):
        if after.buffer.get(turn_id) != turn:
            yield TakenTurn(before.call, position, turn, is_redacted=False)


def _is_restored(before: Memory, after: Memory) -> bool:
    return after.retired_by is None and (before.text != after.text or bool(before.retired_by))


def _texts(memory: Memory) -> set[str]:
    statements = (memory, *memory.revisions)
    quotes = (f"{e.said_at} {e.quote}" for statement in statements for e in statement.evidence)
    return {*(statement.text for statement in statements), *quotes, *memory.metadata}
