"""Finds a statement that repeats a known one, or adds detail to it."""

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.alignment import (
    introduces,
    is_derived,
    is_modifier_in,
    same_sense,
    same_subject,
)
from callmemory.extraction.builtin.judge.clauses import joined
from callmemory.extraction.builtin.judge.cues import Cue
from callmemory.extraction.builtin.judge.findings import REPEATED, Finding, Similarity, added_detail
from callmemory.extraction.builtin.judge.reading import Reading, Stance, keys_of
from callmemory.extraction.builtin.judge.stems import keys
from callmemory.extraction.builtin.judge.terms import NUMBER, PLAIN
from callmemory.extraction.port import Action

_PARAPHRASE = 0.68
_MOST_DETAIL = 6
"""Terms. A statement that adds more is about something else."""
_CONTRASTS = (
    keys("live work visit travel"),
    keys("home work business"),
    keys("read write speak listen"),
    keys("play watch listen"),
    keys("eat cook drink"),
    keys("room seat table"),
    keys("start end"),
)
"""Everyday words that still mean different things when one stands in the place of another."""


def find_agreement(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    if new.is_negative != old.is_negative or not new.keys - new.who or not old.keys - old.who:
        return None
    if any(new.has(cue) != old.has(cue) for cue in (Cue.PLAN, Cue.TEMPORARY)):
        return None
    if not same_subject(new, old):
        return _description(new, old)
    if _is_reordered(new, old) or _differ_in_tense(new, old):
        return None
    added, omitted = new.beyond(old), old.beyond(new)
    if (added and is_modifier_in(old, new)) or (omitted and is_modifier_in(new, old)):
        return None
    if (added or omitted) and not new.aside and _is_paraphrase(new, old, similarity):
        return _repeat(new, old)
    if (added and omitted) or not same_sense(new, old):
        return _description(new, old)
    if new.is_negative and (added or omitted):
        return _wider_denial(new, old)
    return _detail(new, old) if added or new.aside - old.aside - old.keys else _repeat(new, old)


def _repeat(new: Reading, old: Reading) -> Finding | None:
    if new.has(Cue.ADDITION) and new.stance is not Stance.LIKES and new.stance is not Stance.IS:
        return None
    if old.has(Cue.HEDGE) and not new.has(Cue.HEDGE):
        return Finding(Action.UPDATE, "is now certain")
    return REPEATED


def _detail(new: Reading, old: Reading) -> Finding | None:
    if len(new.beyond(old)) > _MOST_DETAIL:
        return None
    if new.has(Cue.ADDITION) and new.stance is not Stance.LIKES:
        return None
    if new.aside and old.aside and any(key.isdigit() for key in old.aside - new.aside):
        return added_detail(joined(old.text, new.text))
    loses_detail = old.aside - new.aside - new.keys or old.beyond(new)
    return added_detail(joined(old.text, new.text) if loses_detail else None)


def _wider_denial(new: Reading, old: Reading) -> Finding | None:
    """A denial says more with fewer words: no meat covers no red meat."""
    added, omitted = new.beyond(old), old.beyond(new)
    if added and all(term.link in {"and", "or", ","} for term in added):
        return added_detail()
    if omitted and all(term.link in {"and", "or", ","} for term in omitted):
        return REPEATED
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
    is_state = (past.verb is None and past.stance is not Stance.HAS) or bool(
        past.keys & keys("live work study")
    )
    return new.is_past != old.is_past and is_state


def _description(new: Reading, old: Reading) -> Finding | None:
    """Matches "I have a van" with "My van is blue", in either order."""
    if new.is_negative or new.has(Cue.ADDITION):
        return None
    if introduces(new, old) and not new.beyond(old) and not is_modifier_in(new, old):
        return REPEATED
    if not introduces(old, new) or new.stance is not Stance.IS or is_modifier_in(new, old):
        return None
    added, omitted = new.beyond(old), old.beyond(new)
    if not added:
        return REPEATED
    lasting = all(term.kind != PLAIN or term.article in {"a", "an"} for term in added)
    if new.clashing_kinds(old) or not lasting or old.values(NUMBER):
        return None
    return added_detail(joined(old.text, new.text) if omitted else None)


def _is_paraphrase(new: Reading, old: Reading, similarity: Similarity) -> bool:
    """Whether they differ only in everyday words, and the embeddings agree that little is lost.

    Embeddings alone cannot decide it: to them, a peanut allergy is nearly a walnut allergy.
    """
    added, omitted = new.beyond(old), old.beyond(new)
    kin = ((a, b) for a in added for b in omitted if a.key[:1] == b.key[:1])
    related = {term for pair in kin if is_derived(*pair) for term in pair}
    shared = new.keys & old.keys
    if not (related or shared - lexicon.GENERAL or len(shared) > 1):
        return False
    differing = [term for term in (*added, *omitted) if term not in related]
    if any(term.kind != PLAIN or term.key not in lexicon.GENERAL for term in differing):
        return False
    if not omitted and any(term.link and term.key in lexicon.PURPOSES for term in added):
        return False
    contrasts = (keys_of(added) & group and keys_of(omitted) & group for group in _CONTRASTS)
    if any(contrasts) or _is_owning_against_wishing(new, old):
        return False
    return similarity(new.text, old.text) >= _PARAPHRASE


def _is_owning_against_wishing(new: Reading, old: Reading) -> bool:
    stances = {new.stance, old.stance}
    return Stance.HAS in stances and not stances.isdisjoint({Stance.WANTS, Stance.LIKES})
