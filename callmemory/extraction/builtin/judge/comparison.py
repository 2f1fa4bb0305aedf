"""What a new statement means for one known statement.

The network judges their meaning, and what is exact may overrule it. In doubt, both are kept.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from callmemory.extraction.builtin.judge.network import Embedded, Network
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.vocabulary import BROADER, key_of, keys
from callmemory.extraction.port import Action, Verdict
from callmemory.extraction.wording import NEGATION, capitalised, is_english
from callmemory.search.embedding import Embedder

_MOST_WORDS = 48
_FAINTLY_RELATED, _RELATED, _OF_A_KIND, _AKIN, _ALIKE = 0.12, 0.25, 0.35, 0.6, 0.75
# The odds that are needed, by how alike the two statements are. A new one meets many that are
# on other subjects, so the less alike they are, the surer the network must be.
_TO_END = {_RELATED: 1, _OF_A_KIND: 0.97, 0.45: 0.94, 0.52: 0.85, _AKIN: 0.8}
_TO_END_UNNAMED = {_OF_A_KIND: 1, 0.45: 0.975, 0.52: 0.93}
"""With no word in common, "we've given that up" fits many a memory."""
_TO_AGREE = {0.35: 1, 0.45: 0.95, 0.6: 0.7, 0.75: 0.55}
_TO_DISCARD = {_RELATED: 0.9, 0.45: 0.6}
_TO_DOUBT = 0.5
_TO_STAND_FOR = {0.45: 0.7, 0.55: 0.6, _AKIN: 0.33, _ALIKE: 0.25}
"""How near two words must be for one to repeat the other, by how alike their statements are."""
_CHANGES = keys("change")
"""It is no news in "I haven't changed, I'm on Silver"."""
_TWO_THINGS = re.compile(r"(.*?\b)((?:an?|two|three) [^,]+?) and ((?:an?|two|three) [^,]+)")


class Finding(NamedTuple):
    action: Action
    reason: str
    text: str | None = None

    def on(self, targets: list[int]) -> Verdict:
        return Verdict(targets=tuple(targets), **self._asdict())


REPEATED = Finding(Action.CONFIRM, "says the same")
ENDED = Finding(Action.RETIRE, "has ended")
CHANGED = Finding(Action.REPLACE, "gives another value")
DOUBTED = Finding(Action.ADD, "may have ended")
_VAGUE = Finding(Action.DISCARD, "too vague to change it")


class Comparer:
    """Made for one batch, since it keeps what it has read of each text."""

    def __init__(self, embedder: Embedder, network: Network) -> None:
        self._network = network
        self.read = read = cache(Reading)
        self._embedded = cache(lambda text: Embedded.of(read(text), embedder))

    def compare(self, incoming: str, known: str) -> Finding | None:
        new, old = self.read(incoming), self.read(known)
        if incoming.casefold() == known.casefold() or (new.words and new.words == old.words):
            return REPEATED
        if not (_is_readable(new) and _is_readable(old)) or _is_of_another(new, old):
            return None
        said, held = self._embedded(incoming), self._embedded(known)
        is_of_a_kind = (new.implied & old.implied) - (new.keys & old.keys)
        likeness = max(float(said.gist @ held.gist), _OF_A_KIND if is_of_a_kind else 0)
        # Most of a hedged statement is the hedge, which makes it unlike any fact.
        if likeness < (_FAINTLY_RELATED if new.is_hedged else _RELATED):
            return None
        found = _finding(new, old, self._network.odds(held, said), likeness)
        if found == REPEATED and _may_be_news(said, held, likeness):
            return None
        if found in (ENDED, CHANGED, DOUBTED) and (listed := _TWO_THINGS.fullmatch(known)):
            return self._part_ended(incoming, [listed[1] + thing for thing in listed.groups()[1:]])
        return found

    def _part_ended(self, incoming: str, parts: list[str]) -> Finding | None:
        left = [part for part in parts if self.compare(incoming, part) != ENDED]
        if len(left) == 1:
            return Finding(Action.UPDATE, "a part has ended", left[0])
        return None if left else ENDED


def _is_readable(said: Reading) -> bool:
    return 0 < len(said.words) <= _MOST_WORDS and is_english(said.text)


def _is_of_another(new: Reading, old: Reading) -> bool:
    """ "My sister moved" is not about my home, nor "my dog's collar" about the dog."""
    is_of_a_possession = any(
        owner in old.implied and thing not in old.implied
        for owner, thing in new.possessions.items()
    )
    is_of_a_relative = new.owner is not None and new.owner not in old.implied
    is_of_the_caller = new.words[0].partition("'")[0] == "i" and old.owner not in {None, *new.keys}
    return is_of_a_possession or is_of_a_relative or is_of_the_caller


def _may_be_news(said: Embedded, held: Embedded, likeness: float) -> bool:
    """A repeat is not stored, so the known statement must account for each of its words."""
    new, old = said.reading, held.reading
    # A part of a denial says more than the whole: "I can't drive", after "I can't drive at night".
    if (new.is_denial or old.is_denial) and likeness < (_AKIN if new.is_denial else _ALIKE):
        return True
    unmatched = said.vectors[[key in new.keys - old.implied - _CHANGES for key in said.keys]]
    nearest = (unmatched @ held.vectors.T).max(axis=1)
    return not new.keys or bool((nearest < _needed(_TO_STAND_FOR, likeness)).any())


def _needed(bar: Mapping[float, float], likeness: float) -> float:
    return float(np.interp(likeness, list(bar), list(bar.values())))


def _finding(
    new: Reading, old: Reading, odds: Mapping[Action, float], likeness: float
) -> Finding | None:
    ends = odds[Action.REPLACE] + odds[Action.RETIRE]
    if new.is_hedged and not old.is_hedged:
        if ends + odds[Action.DISCARD] > _needed(_TO_DISCARD, likeness):
            return _VAGUE
    elif ends > _TO_DOUBT:
        bar = _TO_END if (new.implied - new.figures) & old.implied else _TO_END_UNNAMED
        if ends < _needed(bar, likeness) or new.is_aside:
            return DOUBTED
        return _change(new, old) if odds[Action.REPLACE] > odds[Action.RETIRE] else ENDED
    if odds[Action.CONFIRM] + odds[Action.UPDATE] < _needed(_TO_AGREE, likeness):
        return None
    added, lost = new.marks - old.implied, old.marks - new.implied
    if odds[Action.CONFIRM] > odds[Action.UPDATE] and not added:
        return REPEATED
    return None if added and lost else Finding(Action.UPDATE, "adds detail", _merged(new, old))


def _change(new: Reading, old: Reading) -> Finding | None:
    """ "I've moved to York" sounds like a change, but is none for one who lives there."""
    values = new.keys & (new.marks | old.marks)
    if not values or values - old.marks or NEGATION.search(f"{new.text} {old.text}"):
        return CHANGED
    return REPEATED if new.keys <= old.implied else None


def _merged(new: Reading, old: Reading) -> str | None:
    """The new words take the place of the known ones only if they leave nothing out."""
    is_denial_lost = NEGATION.search(old.text) and not NEGATION.search(new.text)
    if old.keys <= new.implied and not is_denial_lost:
        return None
    narrower, *others = [w for w in new.words if key_of(w) in new.keys - old.keys] or [""]
    wider = [word for word in old.words if key_of(word) == BROADER.get(key_of(narrower))]
    if wider and not others:
        return capitalised(re.sub(rf"(?i)\b{wider[0]}\b", narrower, old.text))
    return f"{old.text.rstrip('.')}. {new.text}"
