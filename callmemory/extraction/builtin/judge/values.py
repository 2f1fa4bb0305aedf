"""Whether two statements give different values to something that has one at a time."""

import re

from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.extraction.builtin.judge.pair import ALIKE, NEAR, RELATED, Pair
from callmemory.extraction.builtin.judge.phrasing import Cue
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.terms import MEASURES, NAME, NUMBER, PLAIN, Term, keys_of
from callmemory.language.patterns import pattern

_IS_PAST = pattern(r"\b(?:was|were|came|did|lived|worked|drove|banked|studied)\b")
_OF_ONESELF = pattern(r"(?:I|we|ha(?:s|ve)|owns?|likes?|loves?)\b")
_NAMES_ONE = pattern(r"\b(?:order|ticket|claim|case|invoice|flight|policy|aged?) (?!is)\w* ?\W?\d")
_ROLE = pattern(r"""\b(?:(live)s? (?:in|at|on)|(work)s? (?:at|for)|works? (as) an?|
    (bank|insured|stud)\w* (?:with|at|by)|(drive)s? an?(?= (?:\d|(?-i:[A-Z]))))
    (?! (?:an?|the|my|home)\b) """)
_NO_TOPIC = known.PEOPLE | known.keys("day week month year")
_GOES_UNSAID = known.keys("call food seat plan pay")


def gives_another_value(pair: Pair) -> bool:
    new, old = pair.new, pair.old
    ours = [term for term in pair.added if not (term.in_subject and new.topic)]
    theirs = [term for term in pair.lost if not (term.in_subject and old.topic)]
    is_past = _IS_PAST.search(old.text) or (_IS_PAST.search(new.text) and not new.has(Cue.SWITCH))
    if is_past or not (ours and theirs) or not _have_one_topic(pair):
        return False
    typed = {t for one in ours for other in theirs if one.rivals(other) for t in (one, other)}
    if (slot := _slot(new)) and slot == _slot(old):
        # A street does not replace a town, nor "broken" an email address, nor "in Spain" a name.
        kinds = [{t.kind for t in value} - {PLAIN} for value in (ours, theirs)]
        is_one = kinds[0] or ours[0].key in known.PEOPLE or "favourit" in slot
        is_a_value = is_one or not new.topic or new.has(Cue.CHANGE)
        is_placed_alike = not new.topic or (ours[0].link == "in") == (theirs[0].link == "in")
        fits = kinds[0] == kinds[1] or (typed and (new.topic or new.has(Cue.CHANGE)))
        is_a_quality = ours[0].word.endswith(("ish", "ese", "ian")) and "languag" not in slot
        if fits and is_a_value and is_placed_alike and not is_a_quality:
            return True
    # A silver plan takes the place of a gold one, but a silver Toyota does not.
    phrases = {term.phrase for term in typed & set(ours) if term.kind in known.EXCLUSIVE}
    if phrases and typed >= {*theirs, *(term for term in ours if term.phrase in phrases)}:
        return True
    if new.has(Cue.CHANGE):
        return _succeeds(pair, ours, theirs, typed)
    # With no word of change, nothing but the value may differ. Order 5522 is not order 4411.
    is_dated = any(term.kind == "month" for term in new.terms)
    if not (pair.shared and typed >= {*ours, *theirs}) or new.has(Cue.SAME):
        return False
    if ours[0].kind == NUMBER:
        is_another = _NAMES_ONE.search(new.text) or (is_dated and ours[0].word.endswith("th"))
        return ours[0].link == theirs[0].link and not is_another and not ours[0].in_subject
    are_wishes = all(each.is_a_choice or not _OF_ONESELF.match(each.text) for each in (new, old))
    return are_wishes and not is_dated and ours[0].kind not in (NAME, "job")


def _slot(said: Reading) -> frozenset[str]:
    """What it gives a value to, if a person has one of them: a home, an employer, a dentist."""
    subject = [term for term in said.all_terms if term.in_subject]
    if re.search(r"\b(?:is|are|be|ends)\b", said.said) and keys_of(subject) & known.SINGLE_VALUED:
        return keys_of(term for term in subject if not term.is_weak) - said.owner
    role = _ROLE.search(said.said)
    return frozenset(word.lower() for word in role.groups() if word) if role else frozenset()


def _have_one_topic(pair: Pair) -> bool:
    """Neither says that it is about something that the other is not: the rent, the council tax."""
    new, old = pair.new, pair.old
    ours, theirs = (keys_of(each.topic) - each.owner for each in (new, old))
    if unknown := [term for term in pair.added if term in new.topic]:
        return new.has(Cue.CHANGE) and not theirs and pair.nearness(unknown, old.terms) >= NEAR
    return theirs <= new.implied or (new.has(Cue.CHANGE) and not ours)


def _succeeds(pair: Pair, ours: list[Term], theirs: list[Term], typed: set[Term]) -> bool:
    """It tells of a change, and has a value of the kind that it leaves out."""
    new, old, kinds = pair.new, pair.old, {term.kind for term in typed}
    shared = keys_of(t for t in pair.shared if t.kind not in (NAME, *MEASURES)) - _NO_TOPIC
    # It names what changed as its topic, or as its last noun: a new coffee cup is no new coffee.
    is_last = (last := new.terms[-1]) in pair.shared and last.phrase == ours[-1].phrase
    is_named = new.has(Cue.SWITCH) and bool(shared and (new.topic or (is_last and not old.topic)))
    rest, left = ([t for t in v if t not in typed and t.kind != NAME] for v in (ours, theirs))
    if typed and (is_named or (new.keys & old.keys & known.OCCASIONS and "date" in new.implied)):
        return True
    # The values agree in kind, but "Fridays" may be for pilates and "Mondays" for yoga.
    if (typed and rest and left) or _NAMES_ONE.search(old.text):
        return False
    if kinds - {NAME}:
        is_bare = typed >= set(ours) and keys_of(set(pair.lost) - typed) <= _GOES_UNSAID
        least = RELATED if shared and not left else ALIKE
        is_alike = bool(shared or not left) and pair.likeness >= least
        return is_alike if NUMBER in kinds else (is_bare or is_alike) and not new.is_having
    if any(term.kind in MEASURES for term in (*ours, *theirs)):
        return is_named and len(left) < 3 and all(v and v[0].kind == NUMBER for v in (rest, left))
    nearness = max(pair.nearness([one], [other]) for one in ours for other in theirs)
    is_its_like = nearness >= ALIKE and pair.likeness >= NEAR and not shared and not left[1:]
    if new.has(Cue.SWITCH):
        is_only_a_name = bool(typed) and not rest and not left and pair.likeness >= RELATED
        return is_its_like or is_only_a_name or (is_named and nearness >= RELATED)
    # "Now" alone may tell of anything new, so the two must say the same of their values.
    are_several = keys_of((*new.all_terms, *old.all_terms)) & known.SEVERAL_AT_A_TIME
    if are_several or (old.is_having and new.is_having) or (old.topic and not new.topic):
        return False
    is_in_place = {(t.link, t.kind) for t in ours} <= {(t.link, t.kind) for t in theirs}
    return is_in_place and bool(is_its_like or (shared and (typed or nearness >= RELATED)))
