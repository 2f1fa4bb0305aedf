"""Compares a new statement with one known statement, clause by clause."""

from dataclasses import dataclass
from functools import cached_property

from callmemory.extraction.builtin.judge.agreement import find_agreement
from callmemory.extraction.builtin.judge.alignment import same_subject
from callmemory.extraction.builtin.judge.changes import find_change
from callmemory.extraction.builtin.judge.clauses import clauses, joined, list_items, listed
from callmemory.extraction.builtin.judge.cues import Cue
from callmemory.extraction.builtin.judge.endings import find_ending
from callmemory.extraction.builtin.judge.findings import REPEATED, Finding, Similarity, added_detail
from callmemory.extraction.builtin.judge.reading import Reading, read
from callmemory.extraction.builtin.judge.rescheduling import find_rescheduling
from callmemory.extraction.builtin.judge.stems import key_of
from callmemory.extraction.builtin.judge.terms import NAME, NUMBER, PLAIN
from callmemory.extraction.builtin.judge.transactions import (
    Transaction,
    compare_transactions,
    read_transaction,
)
from callmemory.extraction.port import Action

_LONGEST_READ = 600
"""Characters. A longer text is no single fact, and only ever matches its own repetition."""
_SAME_TOPIC = 0.35
_DOUBTED = Finding(Action.DISCARD, "contradicts what is known, but only vaguely")


@dataclass(frozen=True)
class Statement:
    text: str

    @cached_property
    def spelling(self) -> str:
        return " ".join(self.text.casefold().split()).rstrip(".!")

    @cached_property
    def transaction(self) -> Transaction | None:
        return read_transaction(self.text)

    @cached_property
    def whole(self) -> Reading:
        return read(self.text)

    @cached_property
    def parts(self) -> tuple[Reading, ...]:
        texts = clauses(self.text)
        if len(texts) == 1:
            return (self.whole,)
        first, *others = map(read, texts)
        return (first, *(part.continuing(first) for part in others))


def compare(new: Statement, old: Statement, similarity: Similarity) -> Finding | None:
    if new.spelling == old.spelling:
        return REPEATED
    if max(len(new.text), len(old.text)) > _LONGEST_READ:
        return None
    if moved := find_rescheduling(new.text, old.text):
        return moved
    if new.transaction and old.transaction:
        return compare_transactions(new.transaction, old.transaction)
    conflict = _find_conflict(new, old, similarity)
    if new.whole.has(Cue.HEDGE) and not old.whole.has(Cue.HEDGE):
        return _DOUBTED if conflict else _weigh_doubt(new.whole, old.whole, similarity)
    return conflict or _find_agreement(new, old, similarity)


def _find_agreement(new: Statement, old: Statement, similarity: Similarity) -> Finding | None:
    if len(new.parts) == len(old.parts) == 1:
        return find_agreement(new.whole, old.whole, similarity)

    def is_said_in(part: Reading, statement: Statement) -> bool:
        findings = (find_agreement(part, other, similarity) for other in statement.parts)
        return any(finding and finding.action is Action.CONFIRM for finding in findings)

    if all(is_said_in(part, old) for part in new.parts if part.keys):
        return REPEATED if new.whole.keys else None
    if all(is_said_in(part, new) and not part.aside for part in old.parts):
        return added_detail()
    return None


def _find_conflict(new: Statement, old: Statement, similarity: Similarity) -> Finding | None:
    if new.whole.has(Cue.TEMPORARY) != old.whole.has(Cue.TEMPORARY):
        return None
    if (new.transaction or old.transaction) and not new.whole.has(Cue.SWITCH | Cue.ENDING):
        return None
    findings: list[Finding] = []
    remains: list[str] = []
    for part in old.parts:
        found, left = _conflict_with_clause(new, part, similarity)
        findings += found
        remains += left
    if not findings:
        return None
    only_ends = all(part.has(Cue.ENDING) or not part.keys for part in new.parts)
    retires = only_ends and all(finding.action is Action.RETIRE for finding in findings)
    announces_change = new.whole.is_negative or new.whole.has(Cue.CHANGE)
    if remains and not announces_change and len(new.parts) > 1:
        return None
    if remains:
        rest = "; ".join(remains)
        return Finding(Action.UPDATE, "changes a part", rest if retires else joined(rest, new.text))
    return findings[0] if retires else Finding(Action.REPLACE, findings[0].reason)


def _conflict_with_clause(
    new: Statement, old: Reading, similarity: Similarity
) -> tuple[list[Finding], list[str]]:
    """The conflicts, and the wording of what they leave standing."""

    def conflicts(known: Reading) -> list[Finding]:
        found = (find_ending(p, known) or find_change(p, known, similarity) for p in new.parts)
        return [finding for finding in found if finding]

    head, items = list_items(old.text)
    if len(items) > 1 and any(part.is_negative != old.is_negative for part in new.parts):
        by_item = {item: conflicts(read(head + item)) for item in items}
        kept = [item for item in items if not by_item[item]]
        if len(kept) < len(items):
            findings = [finding for found in by_item.values() for finding in found]
            return findings, [listed(head, kept)] if kept else []
    found = conflicts(old)
    return found, [] if found else [old.text]


def _weigh_doubt(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    """A hedged statement may repeat a known one, or cast doubt on it without a clear conflict."""
    agreement = find_agreement(new, old, similarity)
    if agreement and agreement.action is Action.CONFIRM and not new.has(Cue.DOUBT):
        return agreement
    offers_other = bool(new.clashing_kinds(old) - {PLAIN, NAME, NUMBER}) and new.verb is None
    wavers = offers_other or new.is_negative != old.is_negative or new.has(Cue.CHANGE | Cue.DOUBT)
    if not wavers or not same_subject(new, old):
        return None
    shared = new.keys & old.implied
    moves_house = key_of("move") in new.keys and key_of("live") in old.keys
    if moves_house or (shared and (new.has(Cue.DOUBT) or not new.beyond(old))):
        return _DOUBTED
    return _DOUBTED if similarity(new.text, old.text) >= _SAME_TOPIC else None
