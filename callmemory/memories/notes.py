"""What a backend or a person writes directly, as a redacted fact or as a change to a memory."""

import re
from collections.abc import Callable
from datetime import datetime
from difflib import SequenceMatcher

from pydantic import Field, JsonValue
from pydantic_core import to_json

from callmemory import limits
from callmemory.consolidation.rulings import Incoming
from callmemory.errors import InvalidError
from callmemory.extraction.evidence import Rejection
from callmemory.extraction.screening import is_redacted_away
from callmemory.extraction.wording import topics
from callmemory.memories.history import revised, with_status
from callmemory.memories.memory import (
    DATES,
    OTHER_CALL_IDS,
    Evidence,
    Kind,
    Memory,
    Statement,
    Status,
)
from callmemory.redaction import has_marker, redact_json, redact_text
from callmemory.redaction.markers import marker
from callmemory.tenants.policy import Policy
from callmemory.tenants.redaction import Kind as Secret
from callmemory.values import Value

_STATE = frozenset({"status", "pinned", "field", "value", "key", "about", *DATES})
_CLAUSE_BREAK = re.compile(r"[,;.] | and | but ")
_WORD = re.compile(r"\S*[^\s,;:.!?]")


class Note(Value):
    text: str = ""
    kind: Kind | None = None
    quote: str = ""
    occurred_at: datetime | None = None
    expires_at: datetime | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    source: str | None = None
    agent_id: str | None = None
    call_ids: tuple[str, ...] = ()
    """The backend's ids of the conversations that it came from."""
    call_ref: str | None = None
    """Filled in by the editor, if the first of them is a call of this caller."""
    status: Status | None = None
    pinned: bool | None = None
    starts_at: datetime | None = None
    passes_at: datetime | None = None
    due_at: datetime | None = None
    field: str | None = None
    value: str | None = None
    key: str | None = None
    about: str | None = None

    @property
    def as_sent(self) -> str:
        """Its hash is stored with an idempotency key, so an unused field must not change it."""
        return self.model_dump_json(exclude=set(_STATE - self.model_fields_set))


def incoming(note: Note, policy: Policy, at: datetime, tag: Callable[[str], str]) -> Incoming:
    """`tag` tells apart two keys that redaction makes alike, and gives nothing of them away."""
    key = note.key and redact_text(note.key, policy)
    if note.key and key != note.key:
        key = f"{key}#{tag(note.key.casefold())[:16]}"
    statement = _statement(note, policy, at).model_copy(update={"key": key})
    return Incoming(statement, _metadata(note, policy), is_direct=True, pinned=note.pinned)


def is_hollow(said: Statement, policy: Policy) -> bool:
    """Whether redaction has left nothing of it that is worth keeping."""
    if has_marker(said.value or "", policy):
        return True
    if said.kind is Kind.SUMMARY or not has_marker(said.text, policy):
        return False
    # "Pays by card [CARD]" still says something, but "Takes [HEALTH] daily" does not.
    least = 3 if marker(Secret.HEALTH) in said.text else 1
    return all(is_redacted_away(c, least) or not topics(c) for c in _CLAUSE_BREAK.split(said.text))


def corrected(memory: Memory, note: Note, policy: Policy, at: datetime, *, is_held: bool) -> Memory:
    """New words or a new value send the old ones to its history. The rest changes in place."""
    before, said = memory, _reworded(memory, note, policy, at)
    changes = note.model_dump(include={"kind", "expires_at", "pinned", *DATES}, exclude_none=True)
    if (said.text, said.value) != (memory.text, memory.value):
        if is_hollow(said, policy):
            message = "Only a secret or a health detail would be left, and those are not kept."
            raise InvalidError(Rejection.REDACTED, message, field="text")
        memory = revised(memory, said, "corrected").model_copy(update={"retired_by": None})
    else:
        overwritten = (name for name in changes.keys() - {"pinned"} if getattr(memory, name))
        if is_held and any(changes[name] != getattr(memory, name) for name in overwritten):
            memory = revised(memory, memory, "updated")
        memory = _reattributed(memory, note)
    outdated = {OTHER_CALL_IDS} if note.call_ids else set()
    metadata = {k: v for k, v in memory.metadata.items() if k not in outdated}
    changes |= {"metadata": metadata | _metadata(note, policy), "stored_at": at}
    memory = with_status(memory, note.status or memory.status, at).model_copy(update=changes)
    require_metadata_fits(memory, before)
    return memory


def require_metadata_fits(memory: Memory, before: Memory) -> None:
    """Each write is within the limit, but they are merged."""
    if _metadata_size(memory) > max(limits.METADATA_BYTES, _metadata_size(before)):
        message = f"The memory's metadata would be over {limits.METADATA_BYTES // 1024} KiB in all."
        raise InvalidError("metadata_too_large", message, field="metadata")


def _metadata_size(memory: Memory) -> int:
    return len(to_json({k: v for k, v in memory.metadata.items() if k != OTHER_CALL_IDS}))


def _statement(note: Note, policy: Policy, at: datetime) -> Statement:
    source = Evidence(
        said_at=note.occurred_at or at,
        source=note.source or "api",
        confirmed_by="system",
        quote=redact_text(note.quote, policy),
        call_ref=note.call_ref,
        call_id=next(iter(note.call_ids), None),
        agent_id=note.agent_id,
    )
    written = note.text or (_labelled(note.field, note.value) if note.field else "")
    text = redact_text(written, policy)
    return Statement(
        **note.model_dump(include={"expires_at", "status", "field", *DATES}, exclude_none=True),
        text=text,
        kind=note.kind or Kind.FACT,
        evidence=(source,),
        value=note.value and _redacted_value(note, written, text, policy),
        about=note.about and redact_text(note.about, policy),
    )


def _redacted_value(note: Note, written: str, redacted: str, policy: Policy) -> str:
    """A bare value may be known for a secret only by its field's name, or by the text around it."""
    name, value = note.field or "", note.value or ""
    if has_marker(redacted, policy) and value in written and value not in redacted:
        return redacted
    payload = redact_json({name: redact_text(value, policy)}, policy)
    return str(next(iter(payload.values()))) if isinstance(payload, dict) else str(payload)


def _metadata(note: Note, policy: Policy) -> dict[str, JsonValue]:
    metadata = redact_json(note.metadata, policy)
    metadata = metadata if isinstance(metadata, dict) else {}
    if other_calls := note.call_ids[1:]:
        return metadata | {OTHER_CALL_IDS: [*other_calls]}
    return metadata


def _labelled(field: str, value: str | None) -> str:
    return f"{field.replace('_', ' ').capitalize()}: {value}"


def _reworded(memory: Memory, note: Note, policy: Policy, at: datetime) -> Statement:
    """The memory's state in the note's words. A field's text and value change together."""
    text, value, old = note.text, note.value, memory.value or ""
    if value and not memory.field:
        raise InvalidError("not_a_field", "This memory is not a profile field.", field="value")
    if not text and value in {None, old}:
        return memory
    if value and not text and (found := _found(old, memory.text)):
        text = memory.text[: found.start()] + value + memory.text[found.end() :]
    elif memory.field and not value:
        value = _value_in(text, memory.text, old)
    kept = memory.model_dump(include={"kind", "expires_at", "status", "field", *DATES})
    said = _statement(note.model_copy(update={**kept, "text": text, "value": value}), policy, at)
    return said.model_copy(update={"key": memory.key, "about": memory.about})


def _found(value: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE)


def _value_in(text: str, old_text: str, old_value: str) -> str:
    """The words of the new text that stand where the value stood in the old."""
    if (found := _found(old_value, old_text)) is None:
        return old_value
    before = _WORD.findall(old_text[: found.start()].casefold())
    after = _WORD.findall(old_text[found.end() :].casefold())
    tokens = list(_WORD.finditer(text))
    said = [token[0].casefold() for token in tokens]
    if said[: len(before)] != before and (same := _found(old_value, text)):
        return same[0]
    lead = SequenceMatcher(None, before, said).get_matching_blocks()[-2:-1]
    start = lead[0].b + lead[0].size if lead else 0
    tail = SequenceMatcher(None, after, said[start:]).get_matching_blocks()[0]
    chosen = tokens[start : start + tail.b] or tokens
    return text[chosen[0].start() : chosen[-1].end()] if chosen else text


def _reattributed(memory: Memory, note: Note) -> Memory:
    """Its latest evidence takes whatever the note says of when and where it was said."""
    *earlier, latest = memory.evidence
    told = {
        "said_at": note.occurred_at or latest.said_at,
        "source": note.source or latest.source,
        "call_id": next(iter(note.call_ids), latest.call_id),
        # A call that the words were really said in must still take them when it is deleted.
        "call_ref": latest.call_ref or note.call_ref,
    }
    evidence = sorted((*earlier, latest.model_copy(update=told)), key=lambda e: e.said_at)
    return memory.model_copy(update={"evidence": tuple(evidence)})
