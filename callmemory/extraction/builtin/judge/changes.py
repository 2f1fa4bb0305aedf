"""Finds a statement that gives a new value to something that has only one."""

from collections.abc import Iterable

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.alignment import (
    confining,
    introduces,
    same_sense,
    same_subject,
)
from callmemory.extraction.builtin.judge.classes import CALENDAR, EXCLUSIVE
from callmemory.extraction.builtin.judge.cues import Cue
from callmemory.extraction.builtin.judge.findings import Finding, Similarity
from callmemory.extraction.builtin.judge.reading import Reading, Stance, keys_of
from callmemory.extraction.builtin.judge.slots import shapes, slots_of
from callmemory.extraction.builtin.judge.stems import keys
from callmemory.extraction.builtin.judge.terms import CODE, NAME, NUMBER, PLAIN, Term
from callmemory.extraction.port import Action

_CHANGED = Finding(Action.REPLACE, "gives a new value")
_ALTERNATIVES = 0.4
"""The similarity above which two phrases are things of one sort, such as tea and coffee."""
_ACCUMULATING = keys("allergy intolerant afraid speak play visit learn collect read")
_PLACES = (keys("address"), keys("city"), keys("country"))
_BOUNDS = keys("before after until")


def find_change(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    if new.has(Cue.ADDITION) or new.has(Cue.PLAN) != old.has(Cue.PLAN):
        return None
    if new.is_negative != old.is_negative or new.has(Cue.ENDING) or old.has(Cue.ENDING):
        return None
    if not same_subject(new, old) and not introduces(old, new):
        return None
    if (new.is_past or old.is_past) and not new.has(Cue.CHANGE):
        return None
    changed = (
        _rejects(new, old)
        or (not new.is_negative and _refills_slot(new, old, similarity))
        or _swaps_value(new, old)
        or (not new.is_negative and _swaps_phrase(new, old, similarity))
    )
    return _CHANGED if changed else None


def _rejects(new: Reading, old: Reading) -> bool:
    """Whether it names the old value as the one that it displaces."""
    rejected = new.rejected - new.keys
    if not rejected or not rejected <= old.implied or not rejected & old.keys:
        return False
    others = [term for term in old.beyond(new) if term.key not in rejected]
    if not others:
        return not confining(term for term in new.beyond(old) if term.kind == PLAIN)
    return not confining(others) and (new.has(Cue.SWITCH) or same_sense(new, old))


def _refills_slot(new: Reading, old: Reading, similarity: Similarity) -> bool:
    new_slots, old_slots = slots_of(new), slots_of(old)
    valued = {
        term for slots in (new_slots, old_slots) for value in slots.values() for term in value
    }
    if confining(term for term in new.beyond(old) if term not in valued and term.kind != "year"):
        return False
    for attribute in new_slots.keys() & old_slots.keys():
        one, other = new_slots[attribute], old_slots[attribute]
        if not keys_of(one) - old.implied - lexicon.WEAK or not keys_of(other) - new.implied:
            continue
        if (new.keys | old.keys) & keys("favourite") or not new.subject:
            return True
        if _same_sort(one, other, new, similarity):
            return True
    has_moved = new.has(Cue.NOW) and all(
        any(p in s for p in _PLACES) for s in (new_slots, old_slots)
    )
    return has_moved and not any(
        keys_of(one) & keys_of(other) for one in new_slots.values() for other in old_slots.values()
    )


def _same_sort(one: list[Term], other: list[Term], new: Reading, similarity: Similarity) -> bool:
    if shapes(one) & shapes(other) - {PLAIN}:
        return True
    if shapes(one) != shapes(other) and not new.has(Cue.SWITCH):
        return False
    return new.has(Cue.CHANGE) or similarity(_phrase(one), _phrase(other)) >= _ALTERNATIVES


def _swaps_value(new: Reading, old: Reading) -> bool:
    """Whether the two differ in a value of one class, and agree in the rest."""
    added, omitted = new.beyond(old), old.beyond(new)
    kinds = {term.kind for term in added} & {term.kind for term in omitted} - {PLAIN, NAME, CODE}
    if not kinds and _times(added) and _times(omitted) and new.has(Cue.CHANGE):
        kinds = _times(added) | _times(omitted)
    if not kinds:
        return _is_recounted(new, old)
    if kinds & CALENDAR and new.has(Cue.CHANGE):
        kinds |= CALENDAR
    extra = [term for term in added if term.kind not in kinds]
    missing = [term for term in omitted if term.kind not in kinds]
    if not _same_frame(new, old, extra, missing):
        return False
    if new.is_negative:
        return kinds == {"clock"} and bool(new.keys & old.keys & _BOUNDS)
    return _holds_one(new, old, kinds)


def _times(terms: Iterable[Term]) -> set[str]:
    return {term.kind for term in terms} & {"clock", "daypart"}


def _is_recounted(new: Reading, old: Reading) -> bool:
    """Whether "a dog" has become "two dogs"."""
    added = new.beyond(old)
    was_one = any(term.article in {"a", "an"} for term in old.terms) and not old.beyond(new)
    is_count = len(added) == 1 and added[0].kind == NUMBER and not added[0].article
    return was_one and is_count and new.stance is Stance.HAS is old.stance and not added[0].link


def _same_frame(new: Reading, old: Reading, extra: list[Term], missing: list[Term]) -> bool:
    if not extra and not missing:
        return True
    if extra and missing:
        return False
    if new.has(Cue.CHANGE):
        is_anchored = bool(new.keys & old.keys) or new.stance is old.stance
        return (
            not confining(extra)
            and is_anchored
            and (bool(new.keys & old.keys) or not confining(missing))
        )
    return not confining([*extra, *missing]) and all(
        term.kind == PLAIN
        and (term.key in lexicon.VERBS or (not term.joined and not _is_qualifier(term, new, old)))
        for term in (*extra, *missing)
    )


def _is_qualifier(term: Term, *readings: Reading) -> bool:
    return any(
        first is term and second.joined
        for reading in readings
        for first, second in zip(reading.terms, reading.terms[1:], strict=False)
    )


def _holds_one(new: Reading, old: Reading, kinds: set[str]) -> bool:
    """Whether the statement leaves room for only one value of these classes."""
    stances = {new.stance, old.stance}
    shared = new.keys & old.keys
    if new.has(Cue.SWITCH):
        return True
    if shared & _ACCUMULATING and not kinds & {NUMBER, "period"} and Stance.WANTS not in stances:
        return new.has(Cue.NOW) and kinds <= CALENDAR
    if stances == {Stance.LIKES} and not shared:
        return new.has(Cue.NOW) and not kinds & {"colour", "language"}
    if Stance.LIKES in stances and kinds & {"colour", "language", "spot"}:
        return False
    if NUMBER in kinds:
        return (
            not _is_identifier(new)
            and (kinds == {NUMBER} or not kinds & CALENDAR)
            and (same_sense(new, old) or bool(shared))
        )
    if kinds <= CALENDAR:
        is_one_off = any(t.article in {"a", "an"} or t.key == "book" for t in new.terms) or (
            not new.subject
            and bool(kinds & {"ordinal", "month"})
            and Stance.WANTS not in stances
            and "month" in {term.kind for term in new.terms}
        )
        is_habit = stances <= {Stance.DOES, Stance.IS} and not new.subject and "weekday" in kinds
        return new.has(Cue.NOW) or not (is_habit or (is_one_off and new.stance is not Stance.WANTS))
    if Stance.HAS in stances and not new.subject:
        return bool(kinds & {"tier", "rate", "system"})
    return (
        bool(shared or kinds & EXCLUSIVE or new.has(Cue.NOW))
        or len(stances) == 1
        or Stance.WANTS in stances
    )


def _is_identifier(reading: Reading) -> bool:
    """Whether its number says which one, as in "order 4411", and not how many."""
    labels = keys("order flight ticket claim invoice case policy account route bus card ending")
    return any(
        label.key in labels and number.kind == NUMBER and number.joined
        for label, number in zip(reading.terms, reading.terms[1:], strict=False)
    )


def _swaps_phrase(new: Reading, old: Reading, similarity: Similarity) -> bool:
    """Whether a choice, or an announced change, puts one thing in the place of a like thing."""
    added, omitted = new.beyond(old), old.beyond(new)
    if not added or not omitted or new.keys & _ACCUMULATING - keys("speak"):
        return False
    purposes = lexicon.PURPOSES | lexicon.PEOPLE
    if keys_of(added) & purposes and keys_of(omitted) & purposes and not new.has(Cue.SWITCH):
        return False
    shared = new.keys & old.keys
    alike = same_sense(new, old)
    both_named = all(any(t.kind in {NAME, CODE} for t in terms) for terms in (added, omitted))
    if new.has(Cue.SWITCH):
        if shared and both_named:
            return True
    elif new.has(Cue.NOW):
        gathers = new.stance in {Stance.HAS, Stance.LIKES} or (
            new.stance is Stance.IS and not shared and not both_named
        )
        if not alike or (gathers and not shared & lexicon.SINGLE_VALUED):
            return False
        if shared and both_named:
            return True
    elif not (alike and _chooses(new) and _chooses(old)):
        return False
    elif shared and both_named:
        return True
    if {t.kind for t in added} != {t.kind for t in omitted} and not shared:
        return False
    return similarity(_phrase(added), _phrase(omitted)) >= _ALTERNATIVES


def _chooses(reading: Reading) -> bool:
    return "prefer" in reading.text.casefold() or "rather" in reading.text.casefold()


def _phrase(terms: Iterable[Term]) -> str:
    return " ".join(term.word for term in terms)
