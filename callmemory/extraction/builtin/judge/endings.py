"""Finds a statement that ends a known one, or says its opposite."""

from itertools import takewhile

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.alignment import (
    confining,
    is_modifier_in,
    only_qualifies,
    same_sense,
    same_subject,
    share_topic,
)
from callmemory.extraction.builtin.judge.classes import CALENDAR
from callmemory.extraction.builtin.judge.cues import Cue
from callmemory.extraction.builtin.judge.findings import Finding
from callmemory.extraction.builtin.judge.reading import Reading, Stance, keys_of
from callmemory.extraction.builtin.judge.stems import keys
from callmemory.extraction.builtin.judge.terms import NAME, NUMBER, PLAIN, Term
from callmemory.extraction.port import Action

_ENDED = Finding(Action.RETIRE, "has ended")
_REVERSED = Finding(Action.REPLACE, "says the opposite")
_CIRCUMSTANCES = frozenset({"to", "because", "when", "after", "in", "on"})
_PASTIMES = keys("play drink eat rent watch practise study learn teach coach")
_SKILLS = keys("play teach study learn work repair fix collect")
_RULED_OUT = {"vegetarian": keys("meat chicken beef steak fish"), "vegan": keys("dairy cheese egg")}


def find_ending(new: Reading, old: Reading) -> Finding | None:
    if _breaks_diet(new, old):
        return _REVERSED
    if (
        new.is_negative == old.is_negative
        or not new.keys
        or not old.keys
        or old.has(Cue.PLAN) != new.has(Cue.PLAN)
    ):
        return None
    if new.has(Cue.DIED):
        return _ENDED if _is_about_the_dead(new, old) else None
    if new.has(Cue.DISPOSED):
        return _ENDED if _is_about_what_went(new, old) else None
    if new.has(Cue.CEASED):
        return _ENDED if _denies(new, old) or _lacks(new, old) or _has_left(new, old) else None
    if new.is_negative:
        return _REVERSED if _denies(new, old) or _lacks(new, old) else None
    return _REVERSED if _affirms(new, old) else None


def _breaks_diet(new: Reading, old: Reading) -> bool:
    if new.is_negative or "eat" not in new.keys:
        return False
    eats = any(new.keys & foods for diet, foods in _RULED_OUT.items() if diet in old.implied)
    return eats and not old.is_negative and old.stance is Stance.IS and same_subject(new, old)


def _denies(new: Reading, old: Reading) -> bool:
    """Whether all that the new one denies is what the old one says."""
    if not same_subject(new, old) or old.is_past or is_modifier_in(new, old):
        return False
    if keys_of(new.beyond(old)) - lexicon.CONTRACTS or not share_topic(new, old):
        return False
    if not (new.keys - new.who) & (old.keys | old.broader) and not old.values("occupation"):
        return False
    if new.has(Cue.CEASED) and new.stance is not Stance.LIKES and old.stance is not Stance.LIKES:
        is_pastime = (
            old.verb is not None and old.verb.key in _PASTIMES and new.stance is not Stance.WANTS
        )
        is_bare = new.verb is None or new.verb.key in old.implied
        return (
            same_sense(new, old)
            or not old.beyond(new)
            or _is_named(new)
            or (is_pastime and is_bare)
        )
    return same_sense(new, old)


def _is_named(reading: Reading) -> bool:
    """Whether only a name is left, as in "I quit Tesco" or "I'm no longer with Aviva"."""
    return all(term.kind == NAME for term in reading.terms)


def _lacks(new: Reading, old: Reading) -> bool:
    return new.stance is Stance.HAS and _is_about_what_went(new, old)


def _has_left(new: Reading, old: Reading) -> bool:
    """Whether "the lodger moved out" ends "I have a lodger". A son who moves out is still a son."""
    is_resident = new.who and new.who <= keys("lodger roommate flatmate tenant")
    return bool(is_resident) and new.keys - new.who == keys("live") and new.who <= old.keys


def _affirms(new: Reading, old: Reading) -> bool:
    if not same_subject(new, old) or not same_sense(new, old) or new.is_past or not old.keys:
        return False
    if old.beyond(new) or is_modifier_in(old, new) or not share_topic(new, old):
        return False
    added = [term for term in new.beyond(old) if lexicon.BROADER.get(term.key) not in old.keys]
    return not added or (not confining(added) and (new.has(Cue.CHANGE) or old.stance is Stance.HAS))


def _thing(new: Reading, old: Reading) -> tuple[Term, ...]:
    """What the ending names, without when it ended or who got it."""
    is_occasion = bool(new.keys & lexicon.OCCASIONS)
    first, *others = new.terms
    kept = takewhile(lambda term: is_occasion or term.link not in _CIRCUMSTANCES, others)
    return (first, *(term for term in kept if term.kind not in CALENDAR or old.values(term.kind)))


def _topic(old: Reading) -> frozenset[str]:
    """The keys of what it is mainly about, leaving out what it mentions in passing."""
    if old.subject and not old.who:
        named = (t for t in old.rest if old.stance is Stance.IS and t.kind != PLAIN)
        return keys_of((*old.subject, *named))
    opening = old.rest[0].link if old.rest else ""
    return keys_of(
        term
        for term in old.terms
        if term.link in {"", opening, "named", ","} or term.kind != PLAIN or term.article != "the"
        if term.link != "for" or term.link == opening or term.kind != PLAIN
    )


def _is_about_what_went(new: Reading, old: Reading) -> bool:
    thing = _thing(new, old)
    named = keys_of(thing)
    if named <= new.who and not new.who & lexicon.PETS and new.rest:
        return False
    people = keys_of(term for term in thing if term.key in lexicon.PEOPLE)
    if old.stance is Stance.LIKES or not old.who <= named or not new.who <= old.keys:
        return False
    if old.keys & keys("allergy afraid favourite") - named or not people <= old.implied:
        return False
    if old.verb and old.verb.key in _SKILLS - named and not new.values(NAME):
        return False
    if " old " in new.text and " new " in old.text:
        return False
    if _is_one_of_several(thing, old):
        return False
    if only_qualifies(thing[-1], new, old) or is_modifier_in(old, new):
        return False
    essential = named - lexicon.CONTRACTS or named
    if essential <= old.implied:
        is_other_contract = named & lexicon.CONTRACTS and not old.keys & lexicon.CONTRACTS
        if is_other_contract and not _is_held(old):
            return False
        return bool(essential & (_topic(old) | old.broader))
    unmatched = [term for term in thing if term.key not in old.implied]
    return _is_held(old) and bool(old.keys) and old.keys <= new.implied and not confining(unmatched)


def _is_held(old: Reading) -> bool:
    holds = old.verb is None or old.verb.is_weak or old.verb.key in keys("drive pay")
    return holds and old.stance is not Stance.LIKES and not old.values("weekday")


def _is_one_of_several(thing: tuple[Term, ...], old: Reading) -> bool:
    singular = keys_of(term for term in thing if not term.word.endswith("s") or term.link == "of")
    plural = keys_of(term for term in old.terms if term.word.endswith("s") and term.kind != NAME)
    return bool(singular & plural) and bool(old.values(NUMBER))


def _is_about_the_dead(new: Reading, old: Reading) -> bool:
    thing = _thing(new, old)
    people = keys_of(term for term in thing if term.key in lexicon.PEOPLE)
    names = keys_of(term for term in thing if term.kind == NAME)
    if len(people) > 1 and not people <= old.keys:
        return False
    if (old.keys & keys("allergy afraid") and not old.who) or _is_one_of_several(thing, old):
        return False
    if not old.who and old.stance not in {Stance.HAS, Stance.IS}:
        return False
    if old.who & lexicon.PEOPLE and people and not old.who & lexicon.PEOPLE <= people:
        return False
    if names and old.values(NAME):
        return bool(names & old.keys)
    return bool(people) and people <= old.implied and not only_qualifies(thing[-1], new, old)
