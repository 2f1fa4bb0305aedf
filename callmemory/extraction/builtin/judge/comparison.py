"""What a new statement means for one known statement. In doubt, both are kept."""

import re
from itertools import pairwise
from typing import NamedTuple

from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.extraction.builtin.judge.pair import NEAR, RELATED, SAME, Pair, Similarity
from callmemory.extraction.builtin.judge.phrasing import Cue
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.terms import MEASURES, NAME, NUMBER, PLAIN, Term, keys_of
from callmemory.extraction.builtin.judge.values import gives_another_value
from callmemory.extraction.port import Action, Verdict

_TWO_THINGS = re.compile(r"(.*?\b)((?:an?|two|three) [^,]+?) and ((?:an?|two|three) [^,]+)")
_PARTICLE = re.compile(r"(?i)\b(?:off|away|out|over)\b(?![ -](?:to|on|at|by|in)\b)")
_DOES_WITHOUT = re.compile(r"(?i)(?:n.t|not|no longer) (?:need|want|use)")
_NO_NEWS, _LITTLE_NEWS, _MOST_RIVALS = 0.17, 0.27, 150


class Finding(NamedTuple):
    action: Action
    reason: str
    text: str | None = None

    def on(self, targets: list[int]) -> Verdict:
        return Verdict(targets=tuple(targets), **self._asdict())


REPEATED = Finding(Action.CONFIRM, "says the same")
ENDED = Finding(Action.RETIRE, "has ended")
CHANGED = Finding(Action.REPLACE, "gives another value")


def compare(new: Reading, old: Reading, similarity: Similarity) -> Finding | None:
    if new.text.casefold() == old.text.casefold():
        return REPEATED
    # "My dog is a beagle" bears on "I have a dog", but "My sister moved" not on "I live here".
    is_of_another = not (new.owner <= old.implied and old.owner <= new.implied)
    # What is said of a dog's collar is not said of the dog.
    is_of_another |= bool(new.possessions) and new.possessions.isdisjoint(old.keys)
    if is_of_another or not (old.keys and (new.keys or new.dropped)):
        return None
    pair = Pair(new, old, similarity)
    if len(pair.added) * len(pair.lost) > _MOST_RIVALS:
        return None
    if new.has(Cue.HEDGE) and not old.has(Cue.HEDGE):
        has_a_rival = any(a.kind != NAME and a.rivals(b) for a in pair.added for b in pair.lost)
        is_related = pair.shared or has_a_rival or pair.likeness > RELATED
        return Finding(Action.DISCARD, "too vague to change it") if is_related else None
    if new.has(Cue.ENDING) and not old.has(Cue.ENDING):
        return None if new.has(Cue.ASIDE) and new.has(Cue.CEASED) else _ending(pair)
    if old.has(Cue.ENDING | Cue.HEDGE) and not new.has(Cue.ENDING | Cue.HEDGE):
        return CHANGED if new.keys == old.keys and not new.has(Cue.NOT) else None
    if new.has(Cue.NOT) != old.has(Cue.NOT):
        return _denial(pair)
    is_firm = not new.has(Cue.ASIDE | Cue.ENDING)
    if is_firm and (_rejects(pair) or (not new.has(Cue.NOT) and gives_another_value(pair))):
        return CHANGED
    return _agreement(pair)


def _denial(pair: Pair) -> Finding | None:
    """ "Not this week" ends no habit, and "I'm not getting the emails" no wish for them."""
    new, old = pair.new, pair.old
    reports = re.match(r"(?i)(?:I|we)(?:'| ?ha| am| are)(?!d\b)", new.text) and not new.is_a_wish
    is_unlike = pair.added or pair.lost or new.is_having != old.is_having
    if is_unlike or new.has(Cue.ASIDE | Cue.SAME) or (reports and old.is_a_wish):
        return None
    is_over = new.has(Cue.NOW) and new.has(Cue.NOT) and not old.is_a_wish
    return ENDED if is_over else Finding(Action.REPLACE, "says the opposite")


def _ending(pair: Pair) -> Finding | None:
    new, old = pair.new, pair.old
    # A date tells one booking from another. Otherwise it only says when the thing ended.
    identifies = any(term.kind in MEASURES for term in old.terms)
    ended = [t for t in new.dropped if identifies or t.kind not in (NUMBER, "month", "daypart")]
    if not ended or (old.is_having and _DOES_WITHOUT.search(new.text)):
        return None
    if new.has(Cue.CEASED):
        applies = keys_of(ended) <= old.implied and (not old.has(Cue.NOT) or " not " in new.text)
        # Not to drink any more is to give up alcohol, but not to run is not to give up a cafe.
        objects = [t for t in pair.lost if t.kind == PLAIN and not t.link and not t.in_subject]
        if objects and keys_of(ended) == {old.all_terms[0].key}:
            applies &= pair.nearness(ended, objects) >= SAME
    else:
        applies = not old.has(Cue.NOT) and _is_the_thing(keys_of(ended), old)
    if applies and (listed := _TWO_THINGS.fullmatch(old.text)):
        left = [x for x in listed.groups()[1:] if not keys_of(ended) & Reading(x).implied]
        if len(left) == 1:
            return Finding(Action.UPDATE, "a part has ended", listed[1] + left[0])
    others = (term for term in new.besides if term.key not in old.implied)
    if applies and any(t.kind == NAME or pair.nearness([t], ended) >= NEAR for t in others):
        return CHANGED
    return ENDED if applies else None


def _is_the_thing(ended: frozenset[str], old: Reading) -> bool:
    """A dog's collar is not the dog, nor a bike rack a bike, nor a piano piano lessons."""
    wanted = ended - known.CONTRACTS or ended
    nouns = [t for t in old.terms if t.kind != NUMBER and t.key not in known.CONTRACTS] or old.terms
    heads = [*{t.phrase: t for t in nouns}.values(), *(t for t in nouns if t.kind == NAME)]
    is_a_head = any({head.key, known.BROADER.get(head.key)} & wanted for head in heads)
    return wanted <= old.implied and is_a_head


def _rejects(pair: Pair) -> bool:
    """ "Email instead of post" ends "post", where both are for the same purpose."""
    dropped = keys_of(pair.new.dropped) - pair.new.keys
    former = [term for term in pair.old.terms if term.key in dropped]
    purpose = {t for t in pair.lost if t.kind in (PLAIN, "daypart") and not t.is_verb} - {*former}
    is_in_place = not purpose or any(term.kind == NAME for term in former)
    # A phone that was replaced is no way of being reached.
    is_in_place &= not ("have " in pair.new.said and "call" in dropped and pair.old.is_a_choice)
    return bool(former) and dropped <= pair.old.implied and is_in_place


def _agreement(pair: Pair) -> Finding | None:
    new, old, added, lost = pair.new, pair.old, pair.added, pair.lost
    if len(added) == 1 and (wider := known.BROADER.get(added[0].key)) in old.keys - new.keys:
        word = next(term.word for term in old.terms if term.key == wider)
        text = re.sub(rf"(?i)\b{re.escape(word)}\b", added[0].word, old.text)
        return Finding(Action.UPDATE, "adds detail", text[0].upper() + text[1:] if lost else None)
    # Much the same words may tell of an event or a change: "I'm off the list", "any day now".
    is_turned = _PARTICLE.search(new.said) and not _PARTICLE.search(old.said) and not added
    is_turned = is_turned or (new.is_event and not old.is_event and not new.has(Cue.SAME))
    is_a_wish = new.is_a_wish != old.is_a_wish and (new.is_having or old.is_having)
    if is_turned or is_a_wish or (lost and (new.has(Cue.CHANGE) or pair.likeness < NEAR)):
        return None
    if not added:
        is_bare = all(term.is_verb or term in new.topic for term in new.terms)
        is_a_part = not is_bare and (len(new.keys) > 1 or new.is_having == old.is_having)
        return REPEATED if not lost or is_a_part or pair.likeness > SAME + 0.1 else None
    if not pair.shared and pair.likeness < SAME:
        return None
    if pair.news_in(lost) > _LITTLE_NEWS or any(_clash(pair, a, b) for a in added for b in lost):
        return None
    is_reworded = all(term.kind == PLAIN for term in added) and len(added) <= len(lost) + 1
    if is_reworded and pair.likeness >= SAME and pair.news_in(added) <= _NO_NEWS:
        return REPEATED
    # Its words take the place of the known ones only if they leave nothing out.
    both = None if all(term.is_verb for term in lost) else f"{old.text.rstrip('.')}. {new.text}"
    return Finding(Action.UPDATE, "adds detail", both) if _elaborates(pair) else None


def _clash(pair: Pair, ours: Term, theirs: Term) -> bool:
    """Two values of a type, or two words in the same place: the front door, the back door."""
    new, old = ([term.key for term in each.all_terms] for each in (pair.new, pair.old))
    in_its_place = [theirs.key if key == ours.key else key for key in new]
    is_in_place = any(theirs.key in two for two in {*pairwise(in_its_place)} & {*pairwise(old)})
    is_another_word = is_in_place and ours.link == theirs.link and pair.news_in([ours]) > 0.08
    # With nothing else changed, near vectors may only mean that the model knows neither word.
    return in_its_place == old or is_another_word or ours.kind == theirs.kind != PLAIN


def _elaborates(pair: Pair) -> bool:
    """ "A dog called Rex" says more of the dog. "A dog walker" and "I fear dogs" do not."""
    new, old = pair.new, pair.old
    if not pair.shared or new.has(Cue.ASIDE) or any(t.kind in (NAME, NUMBER) for t in pair.lost):
        return False
    last = pair.shared[-1]
    head = {term.phrase: term for term in new.terms}[last.phrase]
    is_another_thing = last.key == old.terms[-1].key and head in pair.added and head.kind == PLAIN
    is_another_thing |= last.in_subject and bool(re.fullmatch(r"(?i)(?:I )?is an? \w+", old.said))
    is_its_subject = pair.shared[0].in_subject or new.said.startswith("It is")
    is_in_place = new.is_having == old.is_having and not any(t.is_verb for t in pair.added)
    is_bare = old.is_having or len(old.terms) == 1
    is_of_a_wish = old.is_a_wish != new.is_a_wish and pair.likeness < 0.45
    return not (is_another_thing or is_of_a_wish) and (is_its_subject or is_in_place or not is_bare)
