"""Finds a statement that repeats a known one, or adds detail to it."""

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.alignment import (
    introduces,
    is_modifier_in,
    same_sense,
    same_subject,
)
from callmemory.extraction.builtin.judge.clauses import joined
from callmemory.extraction.builtin.judge.cues import Cue
from callmemory.extraction.builtin.judge.findings import Finding, Similarity
from callmemory.extraction.builtin.judge.reading import Reading, Stance, keys_of
from callmemory.extraction.builtin.judge.terms import NUMBER, PLAIN, Term
from callmemory.extraction.port import Action

_REPEATED = Finding(Action.CONFIRM, "says the same")
_PARAPHRASE = 0.8
_SYNONYM = 0.72


def find_agreement(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    if new.is_negative != old.is_negative or not new.keys or not old.keys:
        return None
    if any(new.has(cue) != old.has(cue) for cue in (Cue.PLAN, Cue.TEMPORARY)):
        return None
    if not same_subject(new, old):
        return _description(new, old)
    if not same_sense(new, old) or _is_reordered(new, old) or _differ_in_tense(new, old):
        return _description(new, old)
    added, omitted = new.beyond(old), old.beyond(new)
    if added and omitted:
        return _paraphrase(new, old, similarity) or _description(new, old)
    if (added and is_modifier_in(old, new)) or (omitted and is_modifier_in(new, old)):
        return None
    if new.is_negative and (added or omitted):
        return _wider_denial(new, old)
    return _detail(new, old) if added or new.aside - old.aside - old.keys else _repeat(new, old)


def _repeat(new: Reading, old: Reading) -> Finding | None:
    if new.has(Cue.ADDITION) and new.stance is not Stance.LIKES and new.stance is not Stance.IS:
        return None
    if old.has(Cue.HEDGE) and not new.has(Cue.HEDGE):
        return Finding(Action.UPDATE, "is now certain")
    return _REPEATED


def _detail(new: Reading, old: Reading) -> Finding | None:
    if new.has(Cue.ADDITION) and new.stance is not Stance.LIKES:
        return None
    if new.aside and old.aside and any(key.isdigit() for key in old.aside - new.aside):
        return Finding(Action.UPDATE, "adds detail", joined(old.text, new.text))
    loses_detail = old.aside - new.aside - new.keys or old.beyond(new)
    return Finding(
        Action.UPDATE, "adds detail", joined(old.text, new.text) if loses_detail else None
    )


def _wider_denial(new: Reading, old: Reading) -> Finding | None:
    """A denial says more with fewer words: no meat covers no red meat."""
    added, omitted = new.beyond(old), old.beyond(new)
    if added and all(term.link in {"and", "or", ","} for term in added):
        return Finding(Action.UPDATE, "adds detail")
    if omitted and all(term.link in {"and", "or", ","} for term in omitted):
        return _REPEATED
    return None


def _is_reordered(new: Reading, old: Reading) -> bool:
    """Whether the same values play other parts, as the two ends of a journey may."""

    def parts(reading: Reading, link: str) -> frozenset[str]:
        return keys_of(term for term in reading.terms if term.link == link)

    def numbers(reading: Reading) -> list[str]:
        return [t.key for t in reading.terms if t.kind == NUMBER and t.key in new.keys & old.keys]

    turned = parts(new, "from") & parts(old, "to") or parts(new, "to") & parts(old, "from")
    return bool(turned) or numbers(new) != numbers(old) or bool(new.rejected & old.keys)


def _differ_in_tense(new: Reading, old: Reading) -> bool:
    """Having lived somewhere is not living there, but having booked is having a booking."""
    past = new if new.is_past else old
    is_state = past.verb is None or past.verb.key in {"live", "work", "studi"}
    return new.is_past != old.is_past and is_state


def _description(new: Reading, old: Reading) -> Finding | None:
    """Matches "I have a van" with "My van is blue", in either order."""
    if new.is_negative or new.has(Cue.ADDITION):
        return None
    if introduces(new, old) and not new.beyond(old) and not is_modifier_in(new, old):
        return _REPEATED
    if not introduces(old, new) or new.stance is not Stance.IS or is_modifier_in(new, old):
        return None
    added, omitted = new.beyond(old), old.beyond(new)
    if not added:
        return _REPEATED
    clash = {term.kind for term in added} & {term.kind for term in omitted}
    lasting = all(term.kind != PLAIN or term.article in {"a", "an"} for term in added)
    if clash or not lasting or old.values(NUMBER):
        return None
    return Finding(Action.UPDATE, "adds detail", joined(old.text, new.text) if omitted else None)


def _paraphrase(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    added, omitted = new.beyond(old), old.beyond(new)
    if any(map(_is_particular, (*added, *omitted))) or not new.keys & old.keys:
        return None
    if not all(any(_is_derived(one.word, other.word) for other in omitted) for one in added):
        return None
    return _REPEATED if similarity(new.text, old.text) >= _PARAPHRASE else None


def _is_derived(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) > 4 and long.startswith(short[:-1])


def _is_particular(term: Term) -> bool:
    return term.kind != PLAIN or term.key in lexicon.PEOPLE | lexicon.PURPOSES
