"""From a recogniser's timed words to utterances."""

from collections.abc import Iterable
from dataclasses import dataclass

from gateway.importing.calls import Utterance
from gateway.importing.source import Place

_PAUSE_SECONDS = 0.8


@dataclass
class Word:
    speaker: str
    text: str
    start: float
    end: float


def in_spoken_order(channels: Iterable[Iterable[Word]], place: Place) -> list[Utterance]:
    """Words with no pause between them stay together, so that crosstalk splits no sentence."""
    timed = []
    for channel in channels:
        start, last = 0.0, None
        for word in channel:
            if last is None or word.start - last.end > _PAUSE_SECONDS:
                start = word.start
            timed.append((start, Utterance(word.speaker, word.text, place)))
            last = word
    return [utterance for _, utterance in sorted(timed, key=lambda pair: pair[0])]
