"""Scores what was remembered from an SGD dialogue against the dialogue's own acts."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import date

from benchmarks.datasets.sgd import Labels, Unsettled

_NO_VALUE = ("True", "False", "dontcare", "None")


@dataclass(frozen=True)
class Score:
    transactions: int = 0
    remembered: int = 0
    """Successful transactions of which one memory holds every final value."""
    unsettled: int = 0
    kept: int = 0
    """Failed, declined or corrected values that some memory holds."""

    def __add__(self, other: "Score") -> "Score":
        return Score(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


def score(texts: Sequence[str], labels: Labels) -> Score:
    """Any mention of an unsettled value counts against a memory, whatever it says of the value."""
    finals = [
        [value for value in success.values.values() if value not in _NO_VALUE]
        for success in labels.successes
    ]
    remembered = sum(
        any(all(_holds(text, value) for value in values) for text in texts) for values in finals
    )
    unsettled = [each for each in labels.unsettled if each.spellings.isdisjoint(_NO_VALUE)]
    settled = sorted({value for values in finals for value in values}, key=len, reverse=True)
    kept = sum(any(_keeps(text, each, settled) for text in texts) for each in unsettled)
    return Score(len(finals), remembered, len(unsettled), kept)


def _keeps(text: str, unsettled: Unsettled, settled: list[str]) -> bool:
    # "San Mateo" inside the booked "Andes Cafe San Mateo" is not the city that was dropped.
    for value in settled:
        text = _finder(value).sub(" ", text)
    return any(_holds(text, spelling) for spelling in unsettled.spellings)


def _holds(text: str, value: str) -> bool:
    return bool(_finder(value).search(text))


def _finder(value: str) -> re.Pattern[str]:
    """Finds the value as a whole, with a date or a time in its usual written forms too."""
    forms = [re.escape(value)]
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        day = date.fromisoformat(value)
        forms += [f"{day.day} {day:%B}", f"{day:%B} {day.day}(?:st|nd|rd|th)?"]
    elif clock := re.fullmatch(r"(\d\d):(\d\d)", value):
        hour, minutes = int(clock[1]), "(?::00)?" if clock[2] == "00" else f":{clock[2]}"
        forms.append(rf"{hour % 12 or 12}{minutes} ?{'p' if hour >= 12 else 'a'}\.?m")
    return re.compile(rf"(?<![\w:.-])(?:{'|'.join(forms)})(?!\w|[:.-]\d)", re.IGNORECASE)
