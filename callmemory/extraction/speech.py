"""A call's speech as utterances: what one side said before the other had its say."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from callmemory.calls.conversation import Speech, Turn
from callmemory.language.patterns import pattern
from callmemory.language.words import blank_noise, words

_BACKCHANNEL = pattern(r"\W*(?:(?:ok|okay|mm+|mhm|hm+|huh|uh|right|yeah|yes|sure)\b\W*){0,3}")
_UNFINISHED = pattern(r"""(?:,|\b(?:a|an|the|my|our|is|are|am|was|and|or|but|to|of|in|at|for|with|
    from|that|because|i|i'm|have|about|if|when))$""")
_FRESH_START = pattern(r"""(?:i|i'\w+|we|we'\w+|my|our|can|could|would|will|do|is|please|thanks?|
    bye|yes|yeah|no|ok|okay|alright|sure|hi|hello|what|how|that's|that|this is|you|sorry|actually|
    also|never|don't|only)\b""")


@dataclass(frozen=True)
class Utterance:
    """Consecutive segments of one speaker, joined, with a line break where a new thought begins."""

    role: Literal["caller", "agent"]
    spoken: str
    turns: tuple[int, ...]
    offsets: tuple[int, ...]
    """Where each turn begins in the text."""
    text: str
    """As spoken, with spaces in place of fillers and noise."""

    def turns_of(self, start: int, end: int) -> tuple[int, ...]:
        first = bisect_right(self.offsets, start) - 1
        return self.turns[first : bisect_right(self.offsets, end - 1)]


def utterances(turns: Sequence[Turn]) -> list[Utterance]:
    return [_joined(run) for run in _runs(turns)]


def _runs(turns: Sequence[Turn]) -> Iterator[list[tuple[int, Speech]]]:
    run: list[tuple[int, Speech]] = []
    for position, turn in enumerate(turns):
        if not isinstance(turn, Speech) or not words(turn.text):
            continue
        if run and turn.role != run[-1][1].role:
            mid_sentence = not run[-1][1].text.rstrip().endswith((".", "?", "!"))
            if turn.role == "agent" and mid_sentence and _is_backchannel(turn.text):
                continue
            yield run
            run = []
        run.append((position, turn))
    if run:
        yield run


def _is_backchannel(text: str) -> bool:
    return len(text) < 40 and bool(_BACKCHANNEL.fullmatch(blank_noise(text)))


def _joined(run: list[tuple[int, Speech]]) -> Utterance:
    pieces: list[str] = []
    offsets: list[int] = []
    length = 0
    for _, turn in run:
        joint = "" if not pieces else " " if _continues(pieces[-1], turn.text) else "\n"
        offsets.append(length)
        pieces.append(joint + turn.text)
        length += len(pieces[-1])
    spoken = "".join(pieces)
    positions = tuple(position for position, _ in run)
    return Utterance(run[0][1].role, spoken, positions, tuple(offsets), blank_noise(spoken))


def _continues(earlier: str, later: str) -> bool:
    earlier, later = blank_noise(earlier).rstrip()[-20:], blank_noise(later).lstrip()
    if _UNFINISHED.search(earlier):
        return True
    return not _FRESH_START.match(later) and not re.match(r"[A-Z][a-z]+ [a-z]", later)
