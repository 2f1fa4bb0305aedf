"""A call's speech as utterances: what one side said before the other had its say."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from callmemory.calls.conversation import Speech, Turn
from callmemory.language.patterns import pattern
from callmemory.language.words import blank_noise, words

_BACKCHANNEL = pattern(r"""\W*(?:(?:ok|okay|mm+|mhm|hm+|huh|uh|right|yeah|yes|sure|go on|go ahead|
    carry on|I see|I'm listening|take your time)\b\W*){0,3}""")
_UNFINISHED = pattern(r"""(?:,|\b(?:a|an|the|my|our|is|are|am|was|and|or|but|to|of|in|at|for|with|
    from|because|i|i'm|have|about|if|when))$""")
_FRESH_START = pattern(r"""(?:i|i'\w+|we|we'\w+|my|our|can|could|would|will|do|is|please|thanks?|
    bye|yes|yeah|no|ok|okay|alright|sure|hi|hello|what|how|that's|that|this is|you|sorry|actually|
    also|never|don't|only|im|ive|its?|s?he|(?:the|his|her) (?:\w+ ){1,3}?(?:is|are|was|has|
    keeps?|\w+n'?t))\b""")
_OF_ONESELF = pattern(r"\b(?:I|my|we|our|this is)\b")
_SHORTEST_ECHO = 3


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
            last = run[-1][1].text
            if turn.role == "agent" and _lets_them_finish(turn.text, last):
                continue
            if turn.role == "caller" and _is_echo(turn.text, last):
                continue
            yield run
            run = []
        run.append((position, turn))
    if run:
        yield run


def _lets_them_finish(agent: str, caller: str) -> bool:
    if _is_unfinished(caller):
        return len(words(agent)) <= 4
    mid_sentence = not caller.rstrip().endswith((".", "?", "!"))
    return mid_sentence and len(agent) < 40 and bool(_BACKCHANNEL.fullmatch(blank_noise(agent)))


def _is_unfinished(text: str) -> bool:
    return bool(_UNFINISHED.search(blank_noise(text).rstrip(" …-–—")[-20:].removesuffix("...")))


def _is_echo(caller: str, agent: str) -> bool:
    """The agent's own voice, picked up by the caller's microphone."""
    heard, said = words(caller), words(agent)
    if len(heard) < _SHORTEST_ECHO or f" {' '.join(heard)} " not in f" {' '.join(said)} ":
        return False
    return heard == said or bool(_OF_ONESELF.search(caller))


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
    later = blank_noise(later).lstrip()
    if _is_unfinished(earlier):
        return True
    return not _FRESH_START.match(later) and not re.match(r"[A-Z][a-z]+ [a-z]", later)
