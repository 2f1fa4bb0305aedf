"""Finds a statement that gives a new value to something that has only one."""

from collections.abc import Iterable
from itertools import pairwise

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.alignment import (
    confining,
    introduces,
    same_sense,
    same_subject,
    share_topic,
)
from callmemory.extraction.builtin.judge.classes import CALENDAR, EXCLUSIVE
from callmemory.extraction.builtin.judge.cues import Cue
from callmemory.extraction.builtin.judge.findings import Finding, Similarity
from callmemory.extraction.builtin.judge.reading import Reading, Stance, keys_of, kinds_of
from callmemory.extraction.builtin.judge.slots import shapes, slots_of
from callmemory.extraction.builtin.judge.stems import keys
from callmemory.extraction.builtin.judge.terms import CODE, NAME, NUMBER, PLAIN, Term
from callmemory.extraction.port import Action

_CHANGED = Finding(Action.REPLACE, "gives a new value")
_ALTERNATIVES = 0.4
"""The similarity above which two phrases are things of one sort, such as tea and coffee."""
_ACCUMULATING = keys("allergy intolerant afraid speak play visit learn study teach collect read")
_CHOOSING = keys("favourite")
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
    if _rejects(new, old) or (not new.is_negative and _refills_slot(new, old, similarity)):
        return _CHANGED
    changed = share_topic(new, old) and (
        _swaps_value(new, old)
        or _relaxes_diet(new, old)
        or _adds_or_omits(new, old)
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


def _relaxes_diet(new: Reading, old: Reading) -> bool:
    """Every vegan is a vegetarian, but none would say so."""
    is_relaxed = (old.values("diet"), new.values("diet")) == (keys("vegan"), keys("vegetarian"))
    return is_relaxed and not new.is_negative and not new.beyond(old)


def _adds_or_omits(new: Reading, old: Reading) -> bool:
    """Whether "with sugar" has become "without sugar", or the reverse."""
    differing = sorted(
        (term.word.casefold() for term in (*new.beyond(old), *old.beyond(new))), key=len
    )
    return len(differing) == 2 and differing[1] == f"non_{differing[0]}"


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
        if attribute == keys("household") and not (
            new.has(Cue.NOW) or keys("alone") <= new.keys | old.keys
        ):
            continue
        if attribute == keys("commute") or (new.keys | old.keys) & _CHOOSING or not new.subject:
            return True
        if _same_sort(one, other, new, similarity):
            return True
    has_moved = new.has(Cue.CHANGE) and all(
        any(p in s for p in _PLACES) for s in (new_slots, old_slots)
    )
    return has_moved and not any(
        keys_of(one) & keys_of(other) for one in new_slots.values() for other in old_slots.values()
    )


def _same_sort(one: list[Term], other: list[Term], new: Reading, similarity: Similarity) -> bool:
    if shapes(one) & shapes(other) - {PLAIN}:
        return True
    if new.has(Cue.SWITCH) or (new.has(Cue.CHANGE) and shapes(one) == shapes(other)):
        return True
    is_open = not (shapes(one) | shapes(other)) & {NAME, NUMBER, "date"}
    return is_open and similarity(_phrase(one), _phrase(other)) >= _ALTERNATIVES


def _swaps_value(new: Reading, old: Reading) -> bool:
    """Whether the two differ in a value of one class, and agree in the rest."""
    added, omitted = new.beyond(old), old.beyond(new)
    kinds = new.clashing_kinds(old) - {PLAIN, NAME, CODE}
    if not kinds and _times(added) and _times(omitted) and new.has(Cue.CHANGE):
        kinds = _times(added) | _times(omitted)
    if not kinds:
        return _is_recounted(new, old)
    if kinds & CALENDAR and new.has(Cue.CHANGE):
        kinds |= CALENDAR
    extra, missing = (
        [term for term in terms if term.kind not in kinds and term.key not in _CHOOSING]
        for terms in (added, omitted)
    )
    is_anchored = (new.keys & old.implied or old.keys & new.implied) or not (extra or missing)
    if not _same_frame(new, old, extra, missing) or (NUMBER in kinds and not is_anchored):
        return False
    if new.is_negative:
        return kinds == {"clock"} and bool(new.keys & old.keys & _BOUNDS)
    return _holds_one(new, old, kinds)


def _times(terms: Iterable[Term]) -> set[str]:
    return kinds_of(terms) & {"clock", "daypart"}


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
        is_anchored = bool(new.implied & old.keys) or new.stance is old.stance
        return (
            not confining(extra)
            and is_anchored
            and (bool(new.keys & old.keys) or not confining(missing))
        )
    differing = [*extra, *missing]
    return not confining(differing) and all(_is_incidental(term, new, old) for term in differing)


def _is_incidental(term: Term, new: Reading, old: Reading) -> bool:
    if term.kind != PLAIN:
        return False
    in_compound = term.joined or _is_qualifier(term, new, old)
    return term.key in lexicon.REQUEST_VERBS or not (term.key in _ACCUMULATING or in_compound)


def _is_qualifier(term: Term, *readings: Reading) -> bool:
    return any(
        first is term and second.joined
        for reading in readings
        for first, second in pairwise(reading.terms)
    )


def _holds_one(new: Reading, old: Reading, kinds: set[str]) -> bool:
    """Whether the statement leaves room for only one value of these classes."""
    stances = {new.stance, old.stance}
    shared = new.keys & old.keys
    if new.has(Cue.SWITCH):
        return True
    if shared & _ACCUMULATING and not kinds & {NUMBER, "period"} and Stance.WANTS not in stances:
        return new.has(Cue.CHANGE) and kinds <= CALENDAR
    if stances == {Stance.LIKES} and not shared:
        return new.has(Cue.NOW) and not kinds & {"colour", "language"}
    if Stance.LIKES in stances and kinds & {"colour", "language", "spot"}:
        return False
    if NUMBER in kinds:
        return (
            (new.has(Cue.NOW) or not _is_identifier(new))
            and (kinds == {NUMBER} or not kinds & CALENDAR)
            and (same_sense(new, old) or bool(shared))
        )
    if kinds <= CALENDAR:
        return new.has(Cue.CHANGE) or not _allows_several_times(new, stances, kinds)
    if Stance.HAS in stances and not new.subject:
        return bool(kinds & {"tier", "rate", "system"})
    return (
        bool(shared or kinds & EXCLUSIVE or new.has(Cue.CHANGE))
        or len(stances) == 1
        or Stance.WANTS in stances
    )


def _allows_several_times(new: Reading, stances: set[Stance], kinds: set[str]) -> bool:
    """A habit may fall on several days, and one booking does not rule out another."""
    is_habit = stances <= {Stance.DOES, Stance.IS} and not new.subject and "weekday" in kinds
    is_dated = bool(kinds & {"ordinal", "month"}) and "month" in kinds_of(new.terms)
    is_one_off = any(term.article in {"a", "an"} or term.key == "book" for term in new.terms) or (
        is_dated and not new.subject and Stance.WANTS not in stances
    )
    return is_habit or (is_one_off and new.stance is not Stance.WANTS)


def _is_identifier(reading: Reading) -> bool:
    """Whether its number says which one, as in "order 4411" or "a son of 9", and not how many."""
    if any(term.key in lexicon.PEOPLE and term.article in {"a", "an"} for term in reading.terms):
        return True
    labels = keys("order flight ticket claim invoice case policy account route bus card ending")
    return any(
        label.key in labels and number.kind == NUMBER and (number.joined or label is reading.verb)
        for label, number in pairwise(reading.terms)
    )


def _swaps_phrase(new: Reading, old: Reading, similarity: Similarity) -> bool:
    """Whether a choice, or an announced change, puts one thing in the place of a like thing."""
    added, omitted = new.beyond(old), old.beyond(new)
    if not added or not omitted or not _leaves_one(new, old):
        return False
    purposes = lexicon.PURPOSES | lexicon.PEOPLE
    if keys_of(added) & purposes and keys_of(omitted) & purposes:
        return False
    if _differ_twice(new, old):
        return False
    shared = new.keys & old.keys
    if shared and all(any(t.kind in {NAME, CODE} for t in terms) for terms in (added, omitted)):
        return True
    if not shared and confining(omitted):
        return False
    if shared and new.has(Cue.SWITCH) and added[0].link == omitted[0].link != "":
        return not confining(omitted)
    does_the_same = new.verb and old.verb and new.verb.key == old.verb.key
    if does_the_same and new.has(Cue.SWITCH | Cue.NOW) and _share_object(new, old):
        return not confining(added)
    return similarity(_phrase(added), _phrase(omitted)) >= _ALTERNATIVES


def _differ_twice(new: Reading, old: Reading) -> bool:
    """Morning flights and evening deliveries differ in the value and in what it is for."""
    kinds = new.clashing_kinds(old)
    return PLAIN in kinds and bool(kinds - {PLAIN, NAME, NUMBER, CODE})


def _share_object(new: Reading, old: Reading) -> bool:
    return bool(keys_of(new.rest) & keys_of(old.rest) - lexicon.WEAK)


def _leaves_one(new: Reading, old: Reading) -> bool:
    """Whether the wording says that the new thing is the only one of its sort."""
    if new.has(Cue.SWITCH):
        return not new.keys & _ACCUMULATING or bool(new.keys & old.keys)
    if not same_sense(new, old) or new.keys & _ACCUMULATING:
        return False
    if _chooses(new) and _chooses(old):
        added, omitted = kinds_of(new.beyond(old)), kinds_of(old.beyond(new))
        return added == omitted or added | omitted <= {PLAIN, NAME}
    if not new.has(Cue.NOW):
        return False
    shared = new.keys & old.keys
    if new.stance in {Stance.HAS, Stance.LIKES}:
        return bool(shared & lexicon.SINGLE_VALUED)
    return new.stance is not Stance.IS or bool(shared or (new.values(NAME) and old.values(NAME)))


def _chooses(reading: Reading) -> bool:
    return "prefer" in reading.text.casefold() or "rather" in reading.text.casefold()


def _phrase(terms: Iterable[Term]) -> str:
    return " ".join(term.word for term in terms)
