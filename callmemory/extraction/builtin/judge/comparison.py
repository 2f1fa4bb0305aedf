"""What a new statement means for one known statement. In doubt, both are kept."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.extraction.builtin.judge.phrasing import Cue
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.terms import NAME, NUMBER, PLAIN, Term, keys_of
from callmemory.extraction.builtin.judge.values import (
    CALENDAR,
    gives_another_value,
    may_take_its_place,
)
from callmemory.extraction.port import Action

Similarity = Callable[[str, str], float]
"""The cosine of two texts' embeddings."""

_TWO_THINGS = re.compile(r"(.*?\b)((?:an?|two|three) [^,]+?) and ((?:an?|two|three) [^,]+)")
_LIKING = known.key_of("like")
_PARTICLE = re.compile(r"(?i)\b(?:off|up|away|back|go)\b(?![ -](?:to|on|at|by|in)\b)")
_DOES_WITHOUT = re.compile(r"(?i)(?:n.t|not|no longer) (?:need|want|use)")
_SAME_SUBJECT = 0.45


@dataclass(frozen=True, slots=True)
class Finding:
    action: Action
    reason: str
    text: str | None = None


REPEATED = Finding(Action.CONFIRM, "says the same")
CHANGED = Finding(Action.REPLACE, "gives another value")


def compare(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    if new.text.casefold() == old.text.casefold():
        return REPEATED
    if not new.keys or not old.keys or not _are_of_one_person(new, old):
        return None
    # What is said of a dog's collar is not said of the dog.
    if new.possessions and new.possessions.isdisjoint(old.keys):
        return None
    if new.has(Cue.HEDGE) and not old.has(Cue.HEDGE):
        is_related = new.implied & old.implied or similarity(new.text, old.text) > _SAME_SUBJECT
        return Finding(Action.DISCARD, "too vague to change it") if is_related else None
    if new.has(Cue.ENDING) and not old.has(Cue.ENDING):
        return _ending(new, old)
    if old.has(Cue.ENDING | Cue.HEDGE) and not new.has(Cue.ENDING | Cue.HEDGE):
        return CHANGED if new.keys == old.keys and not new.has(Cue.NOT) else None
    if new.has(Cue.NOT) != old.has(Cue.NOT):
        return Finding(Action.REPLACE, "says the opposite") if _is_opposite(new, old) else None
    if not new.has(Cue.ASIDE) and _rejects(new, old):
        return CHANGED
    return _change_or_agreement(new, old, similarity)


def _change_or_agreement(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    is_firm = not new.has(Cue.ASIDE | Cue.NOT | Cue.ENDING)
    if is_firm and may_take_its_place(new, old) and similarity(new.text, old.text) > _SAME_SUBJECT:
        return CHANGED
    if agreement := _agreement(new, old):
        # A particle can turn a sentence round, as in "I'm off the list".
        is_turned = bool(_PARTICLE.search(new.text) and not _PARTICLE.search(old.text))
        # "I can do any day now" has no word that "only weekends" lacks, and yet is news.
        is_turned |= new.has(Cue.CHANGE) and not old.keys <= new.implied
        return None if is_turned and agreement is REPEATED else agreement
    return CHANGED if is_firm and gives_another_value(new, old) else None


def _are_of_one_person(new: Reading, old: Reading) -> bool:
    """ "My dog is a beagle" bears on "I have a dog", but "My sister moved" not on "I live here"."""
    if new.owner == old.owner:
        return True
    return new.owner <= old.implied and not old.owner if new.owner else old.owner <= new.implied


def _is_opposite(new: Reading, old: Reading) -> bool:
    """ "Not this week" ends no habit, and "I'm not getting the emails" no wish for them."""
    reports = re.match(r"(?i)(?:I|we)(?:'| ?ha| am| are)(?!d\b)", new.text) and not new.is_a_choice
    is_of_liking = _LIKING in keys_of(old.all_terms) - keys_of(new.all_terms)
    if new.has(Cue.ASIDE) or (reports and (old.is_a_choice or is_of_liking)):
        return False
    return new.keys <= old.implied and old.keys <= new.implied and new.is_having == old.is_having


def _ending(new: Reading, old: Reading) -> Finding | None:
    dated = [term for term in new.ended if term.kind in (NUMBER, *CALENDAR)]
    # A date tells one booking from another. Otherwise it only says when the thing ended.
    identifies = any(term.kind in (NUMBER, *CALENDAR) for term in old.terms)
    ended = [term for term in new.ended if identifies or term not in dated]
    if not ended or (old.is_having and _DOES_WITHOUT.search(new.text)):
        return None
    if new.has(Cue.CEASED):
        applies = keys_of(ended) <= old.implied and (
            not old.has(Cue.NOT) or new.has(Cue.NOT) or " not " in new.text
        )
    else:
        applies = not old.has(Cue.NOT) and _is_the_thing(ended, old)
    if not applies:
        return None
    if rest := _without(ended, old):
        return Finding(Action.UPDATE, "a part has ended", rest)
    return Finding(Action.RETIRE, "has ended")


def _is_the_thing(ended: list[Term], old: Reading) -> bool:
    """A dog's collar is not the dog, nor a bike rack a bike, nor a piano piano lessons."""
    wanted = keys_of(ended) - known.CONTRACTS or keys_of(ended)
    if not wanted <= old.implied:
        return False
    for phrase in old.phrases:
        nouns = [t for t in phrase if t.key not in known.CONTRACTS and t.kind != NUMBER] or phrase
        head = nouns[-1]
        is_a_make = head.kind == NAME and any(known.BROADER.get(t.key) in wanted for t in phrase)
        if head.key in wanted or known.BROADER.get(head.key) in wanted or is_a_make:
            return True
    return False


def _without(ended: list[Term], old: Reading) -> str | None:
    """ "Owns a van and a trailer", less the van."""
    if not (listed := _TWO_THINGS.fullmatch(old.text)):
        return None
    gone = keys_of(ended)
    left = [item for item in listed.groups()[1:] if not gone & Reading(f"I have {item}").implied]
    return f"{listed[1]}{left[0]}" if len(left) == 1 else None


def _rejects(new: Reading, old: Reading) -> bool:
    """ "Email instead of post" ends "post", where both are for the same purpose."""
    dropped = new.rejected - new.keys
    if not dropped or not dropped & old.keys or new.keys <= old.implied:
        return False
    return dropped <= old.implied and (
        not any(t.kind == PLAIN for t in old.terms if t.key in old.keys - dropped - new.implied)
        or any(t.kind == NAME for t in old.terms if t.key in dropped)
    )


def _agreement(new: Reading, old: Reading) -> Finding | None:
    added, lost = new.keys - old.implied, old.keys - new.implied
    if not added and not lost:
        is_narrower = any(known.BROADER.get(key) in old.keys - new.keys for key in new.keys)
        return Finding(Action.UPDATE, "adds detail") if is_narrower else REPEATED
    if not added:
        is_bare = all(term.in_subject for term in new.terms)
        is_alike = len(new.keys) > 1 or new.is_having == old.is_having
        return REPEATED if is_alike and not is_bare else None
    narrowed = [t for t in new.terms if known.BROADER.get(t.key) in old.keys and t.key in added]
    if lost and len(added) == 1 and narrowed:
        wider = next(t for t in old.terms if t.key == known.BROADER[narrowed[0].key])
        text = re.sub(rf"(?i)\b{re.escape(wider.word)}\b", narrowed[0].word, old.text)
        return Finding(Action.UPDATE, "adds detail", text[0].upper() + text[1:])
    return Finding(Action.UPDATE, "adds detail") if not lost and _elaborates(new, old) else None


def _elaborates(new: Reading, old: Reading) -> bool:
    """ "A dog called Rex" says more of the dog. "A dog walker" and "I fear dogs" do not."""
    if _LIKING in keys_of(old.all_terms) and _LIKING not in keys_of(new.all_terms):
        return False
    if old.is_having and not new.is_having and not re.search(r"(?i)\b(?:my|our|the)\b", new.text):
        return False
    for *modifiers, head in new.phrases:
        is_another_thing = head.kind == PLAIN and not head.is_weak and head.key not in old.implied
        if is_another_thing and old.terms[-1].key in keys_of(modifiers):
            return False
    return not new.has(Cue.ASIDE)
