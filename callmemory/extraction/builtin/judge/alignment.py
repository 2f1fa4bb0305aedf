"""Checks that two statements speak of the same person and the same thing, in the same sense."""

from collections.abc import Iterable
from itertools import pairwise

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.classes import CALENDAR
from callmemory.extraction.builtin.judge.reading import Reading, Stance, keys_of
from callmemory.extraction.builtin.judge.stems import keys
from callmemory.extraction.builtin.judge.terms import CODE, NAME, PLAIN, Term

_CONDITIONS = frozenset({"for", "when", "if", "while", "during", "about"})
_RELATIONS = keys("allergy intolerant afraid interested born except against")
_OWNING = keys("drive run use ride keep get buy wear take carry adopt hold member")
_CONSUMING = keys("order fly travel")
_OPEN_STANCES = ({Stance.LIKES, Stance.WANTS}, {Stance.IS, Stance.HAS})


def same_subject(one: Reading, other: Reading) -> bool:
    """True of "my son" and "my son Tom", and false of "Ann" and "Ann's son"."""
    if one.who == other.who:
        return True
    if _unshared(one, other) == _unshared(other, one) == frozenset():
        return True
    short, long = sorted((one, other), key=lambda reading: len(reading.who))
    in_apposition = all(term.joined for term in long.subject[1:])
    return bool(short.who) and short.who < long.who and in_apposition


def _unshared(one: Reading, other: Reading) -> frozenset[str]:
    """Its subject, less any word that proves to be a plain noun capitalised to open a sentence."""
    nouns = keys_of(term for term in other.terms if term.kind == PLAIN) - lexicon.PEOPLE
    return one.who - keys_of(other.subject) - nouns


def share_topic(one: Reading, other: Reading) -> bool:
    """Whether the thing that either has as its subject appears in the other."""
    topics = ((keys_of(a.subject) & a.keys - a.who, b) for a, b in ((one, other), (other, one)))
    return all(not topic or topic & reading.implied for topic, reading in topics)


def introduces(owner: Reading, about: Reading) -> bool:
    """Whether one says that the caller has what the other describes."""
    has_it = owner.stance is Stance.HAS or (owner.verb is not None and owner.verb.key in _OWNING)
    return (
        has_it
        and not owner.who
        and bool(about.subject)
        and keys_of(t for t in about.subject if t.kind != NAME or not t.joined) <= owner.implied
    )


def same_sense(one: Reading, other: Reading) -> bool:
    """False where one has a dog and the other wants one, fears one or walks one."""
    if (one.keys ^ other.keys) & _RELATIONS:
        return False
    stances = {_stance(one), _stance(other)}
    verbs = [(a.verb, b) for a, b in ((one, other), (other, one)) if a.verb]
    if stances == {Stance.DOES, Stance.HAS} and verbs[0][0].key in _OWNING:
        return True
    if any(not _is_said(verb, b) and not _is_light(verb, stances) for verb, b in verbs):
        return False
    if Stance.DOES in stances:
        return True
    is_described = any(r.subject and not r.who for r in (one, other))
    if is_described and stances == {Stance.IS, Stance.WANTS}:
        return one.values(CODE) == other.values(CODE)
    return len(stances) == 1 or stances in _OPEN_STANCES


def _is_said(verb: Term, reading: Reading) -> bool:
    return verb.key in reading.implied or any(is_derived(verb, term) for term in reading.terms)


def is_derived(one: Term, other: Term) -> bool:
    """Whether one names the person who does the other: drums, drummer."""
    short, long = sorted((one.key, other.key), key=len)
    return (
        long.startswith(short)
        and long[len(short) :].endswith(("er", "or", "ist", "ian"))
        and (len(long) - len(short) <= len("tist"))
    )


def _stance(reading: Reading) -> Stance:
    return Stance.LIKES if reading.keys & keys("favourite") else reading.stance


def _is_light(verb: Term, stances: set[Stance]) -> bool:
    return (
        verb.is_weak
        or (
            verb.key in _CONSUMING
            and Stance.DOES in stances
            and not stances.isdisjoint({Stance.LIKES, Stance.WANTS})
        )
        or (stances == {Stance.WANTS} and verb.key in lexicon.REQUEST_VERBS)
    )


def is_modifier_in(short: Reading, long: Reading) -> bool:
    """Whether the short one's noun only qualifies another in the long one: car, car seat."""
    return bool(short.terms) and only_qualifies(short.terms[-1], short, long)


def only_qualifies(noun: Term, short: Reading, long: Reading) -> bool:
    """The same, for a noun that need not be the short one's last."""
    for term, following in pairwise(long.terms):
        is_noun = (
            following.kind == PLAIN
            and term is not long.verb
            and not following.word.endswith(("ed", "ly"))
        )
        is_other = following.key not in short.implied | lexicon.CONTRACTS
        is_it = term.key == noun.key and term.kind != NAME
        if is_it and following.joined and is_noun and is_other:
            return following.key not in keys("before after until next last near over under")
    return False


def confining(terms: Iterable[Term]) -> frozenset[str]:
    """The keys among them that limit a statement to some purpose, person or occasion."""
    return keys_of(
        term
        for term in terms
        if term.key in lexicon.PURPOSES | lexicon.PEOPLE
        or term.link in _CONDITIONS
        or term.kind in CALENDAR
    )
