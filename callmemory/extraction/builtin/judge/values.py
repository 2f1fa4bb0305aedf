"""Whether two statements give different values to something that has one at a time."""

import re
from collections import defaultdict

from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.extraction.builtin.judge.phrasing import Cue
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.terms import NAME, NUMBER, PLAIN, Term, keys_of
from callmemory.language.patterns import pattern

CALENDAR = ("weekday", "month", "daypart")

_IS_PAST = pattern(r"\b(?:was|were|came|did|lived|worked|drove|banked|studied)\b")
_OF_ONESELF = pattern(r"(?:I|we|ha(?:s|ve)|owns?|likes?|loves?)\b")
_NUMBERED = r"(?i)\b(?:order|ticket|claim|case|invoice|flight|policy|aged?)\W+(?:\w+\W+)?"
_GOES_UNSAID = known.keys("call food")
"""As in "evenings are better now", after "call me in the mornings"."""
_FAVOURITE = known.key_of("favourite")


def gives_another_value(new: Reading, old: Reading) -> bool:
    if any(_IS_PAST.search(each.text) for each in (new, old)):
        return False
    return _fills_its_slot(new, old) or _is_rescheduled(new, old) or _is_rival(new, old)


def may_take_its_place(new: Reading, old: Reading) -> bool:
    """It tells of a change to the same thing, and has a like value for the one that it drops."""
    added = [term for term in new.terms if term.key not in old.implied]
    lost = [term for term in old.terms if term.key not in new.implied]
    shared = keys_of(term for term in new.terms if term.kind == PLAIN) & old.keys - known.PEOPLE
    if not (new.has(Cue.CHANGE) and added and lost and shared) or _IS_PAST.search(old.text):
        return False
    if any(term.in_subject and term.kind == PLAIN for term in added):
        return False
    if not _shapes(added) & _shapes(lost):
        return False
    if new.has(Cue.SWITCH):
        return True
    # "Now" alone may tell of anything new, so each new word must stand where a dropped one stood.
    said = keys_of((*new.all_terms, *old.all_terms))
    are_several = old.is_having or said & (known.SEVERAL_AT_A_TIME | known.OCCASIONS)
    places = {(term.link, term.kind) for term in lost if term.link or term.kind != PLAIN}
    return not are_several and all((term.link, term.kind) in places for term in added)


def _fills_its_slot(new: Reading, old: Reading) -> bool:
    """A home, an employer or a dentist, say."""
    theirs = _slots(old)
    for slot, value in _slots(new).items():
        former = theirs.get(slot)
        if not former or keys_of(value) <= old.implied or keys_of(former) <= new.implied:
            continue
        shapes, is_a_change = (_shapes(value), _shapes(former)), new.has(Cue.CHANGE)
        if slot in ({"home"}, {"employer"}):
            # A street does not replace a town. A recogniser may give a name no capital.
            fits = shapes[0] == shapes[1] or (is_a_change and NUMBER not in shapes[0] - shapes[1])
        else:
            # "My car is old" follows "My car is fast" without ending it.
            is_a_value = (
                shapes[0] != {PLAIN} or is_a_change or bool(slot & {_FAVOURITE, "occupation"})
            )
            fits = (
                bool(shapes[0] & shapes[1]) and is_a_value and not _describes(slot, value, former)
            )
        if fits:
            return True
    return False


def _describes(slot: frozenset[str], value: list[Term], former: list[Term]) -> bool:
    """ "My landlord is in Spain" says where, not who; and "my boss is Irish" not who either."""
    is_a_quality = len(value) == 1 and re.search(r"(?:ish|ese|ian|ican)$", value[0].word)
    is_placed_otherwise = (value[0].link in ("in", "on")) != (former[0].link in ("in", "on"))
    return is_placed_otherwise or bool(is_a_quality and not slot & known.keys("language name"))


def _slots(said: Reading) -> dict[frozenset[str], list[Term]]:
    subject = [term for term in said.all_terms if term.in_subject]
    rest = [term for term in said.terms if not term.in_subject]
    if said.is_copular and keys_of(subject) & known.SINGLE_VALUED and rest:
        return {keys_of(term for term in subject if not term.is_weak) - said.owner: rest}
    slots = defaultdict(list)
    for term in rest[1:]:
        role = known.ONE_AT_A_TIME.get((rest[0].key, term.link))
        # One works at Tesco or "at tesco", but also for fun, at night and in a flat.
        is_bare = re.search(rf"(?i)\b(?:in|at|to) {re.escape(term.word)}\b(?<!home)", said.text)
        is_named = term.kind in (NAME, NUMBER) or (term.kind == PLAIN and is_bare)
        if role and (is_named or role == "occupation"):
            slots[frozenset([role])].append(term)
    return slots


def _shapes(value: list[Term]) -> set[str]:
    """So that an email address is not replaced by "broken"."""
    kinds = {"date" if term.kind in CALENDAR else term.kind for term in value}
    return kinds - {PLAIN} or kinds


def _is_rescheduled(new: Reading, old: Reading) -> bool:
    are_dated = all(any(t.kind in ("weekday", "month") for t in each.terms) for each in (new, old))
    is_of_another = any(
        term.key in known.PEOPLE or (term.in_subject and term.kind in (PLAIN, NAME))
        for term in new.terms
        if term.key not in old.implied
    )
    is_one_occasion = new.keys & old.keys & known.OCCASIONS and not is_of_another
    return are_dated and new.has(Cue.CHANGE) and bool(is_one_occasion)


def _is_rival(new: Reading, old: Reading) -> bool:
    """They differ only in a value of one class, such as a time of day or a count."""
    added = [term for term in new.terms if term.key not in old.implied]
    lost = [term for term in old.terms if term.key not in new.implied]
    clashing = {term.kind for term in added} & {term.kind for term in lost} - {PLAIN}
    unsaid = _GOES_UNSAID if new.has(Cue.CHANGE) else frozenset()
    if not clashing or any(t.kind not in clashing and t.key not in unsaid for t in lost):
        return False
    if clashing & known.EXCLUSIVE:
        return True
    if any(term.kind not in clashing for term in added):
        return False
    if new.has(Cue.SWITCH) or NAME in clashing:
        return new.has(Cue.SWITCH)
    if NUMBER in clashing:
        return added[0].link == lost[0].link and _is_a_new_amount(new, old, added)
    are_wishes = all(each.is_a_choice or not _OF_ONESELF.match(each.text) for each in (new, old))
    is_an_event = any(term.kind == "month" for term in new.terms) or "job" in clashing
    return (are_wishes and not is_an_event) or (new.has(Cue.NOW) and not new.is_having)


def _is_a_new_amount(new: Reading, old: Reading, added: list[Term]) -> bool:
    """Three children follow two, but order 5522 is not order 4411, nor the 12th the 5th."""
    has_month = any(term.kind == "month" for term in new.terms)
    names_another = any(
        (has_month and term.word.endswith("th"))
        or (term.in_subject and len(term.word) > 3)
        or re.search(_NUMBERED + re.escape(term.word), new.text)
        for term in added
    )
    return bool(new.keys & old.keys) and not names_another
