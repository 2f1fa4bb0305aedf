"""A call's speech as utterances: what one side said before the other had its say."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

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


class Utterance:
    """Consecutive segments of one speaker, joined, with a line break where a new thought begins."""

    def __init__(self, run: Sequence[tuple[int, Speech]]) -> None:
        pieces: list[str] = []
        for _, turn in run:
            joint = "" if not pieces else " " if _continues(pieces[-1], turn.text) else "\n"
            pieces.append(joint + turn.text)
        self.role = run[0][1].role
        self.turns = tuple(position for position, _ in run)
        self.spoken = "".join(pieces)
        self.text = blank_noise(self.spoken)
        """As spoken, with spaces in place of fillers and noise."""
        self._offsets = [0, *accumulate(map(len, pieces[:-1]))]
        """Where each turn begins in the text."""

    def turns_of(self, start: int, end: int) -> tuple[int, ...]:
        first = bisect_right(self._offsets, start) - 1
        return self.turns[first : bisect_right(self._offsets, end - 1)]


def utterances(turns: Sequence[Turn]) -> list[Utterance]:
    runs: list[list[tuple[int, Speech]]] = []
    for position, turn in enumerate(turns):
        if not isinstance(turn, Speech) or not words(turn.text):
            continue
        last = runs[-1][-1][1] if runs else None
        is_no_reply = _lets_them_finish if turn.role == "agent" else _is_echo
        if last and last.role == turn.role:
            runs[-1].append((position, turn))
        elif not (last and is_no_reply(turn.text, last.text)):
            runs.append([(position, turn)])
    return [Utterance(run) for run in runs]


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


def _continues(earlier: str, later: str) -> bool:
    later = blank_noise(later).lstrip()
    starts_afresh = _FRESH_START.match(later) or re.match(r"[A-Z][a-z]+ [a-z]", later)
    return _is_unfinished(earlier) or not starts_afresh
