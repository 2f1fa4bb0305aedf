"""What to search for: stated outright, or inferred from the last turns of a call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from callmemory.calls.conversation import Speech, Turn
from callmemory.language.words import content_stems
from callmemory.search.dates import Period, asks_when, periods_in

RECENT_TURNS = 10

_MAX_CHARACTERS = 2000
# Penalties, subtracted from the scores (at most about 1) of the memories that a turn finds.
_PER_TURN_OF_AGE = 0.05
_SAID_BY_AGENT = 0.25
_ASKS_NOTHING = 0.2

_ASKS = re.compile(
    r"[?？؟]|^(?:what|when|where|which|who|why|how|do|does|did|is|are|was|can|could|would)\b"
    r"|\b(?:need|want|would like|['’]d like|looking for|calling (?:about|to)|wondering|please"
    r"|remind me|tell me|help me|can you|could you|question about|problem with)\b",
    re.IGNORECASE,
)
_PLEASANTRIES = frozenset(
    content_stems(
        """
        hello hi hey morning afternoon evening today good great fine well nice lovely perfect okay
        ok alright right yes yeah yep nope sure course please thanks appreciate welcome sorry pardon
        bye goodbye mm mhm hm hmm uh um er oh ah huh wow moment second minute one wait hold hang
        bear let see look check take time still hear say help happy glad call problem worries
        anything else something patience understand got go ahead sounds much really know think
        """
    )
)


@dataclass(frozen=True)
class Need:
    """One text that may say what is wanted."""

    text: str
    stems: tuple[str, ...]
    periods: tuple[Period, ...]
    asks_when: bool
    penalty: float

    @classmethod
    def read(cls, text: str, at: datetime, penalty: float = 0) -> Self:
        text = text[:_MAX_CHARACTERS]
        stems = tuple(dict.fromkeys(content_stems(text)))
        return cls(text, stems, periods_in(text, at), asks_when(text), penalty)


@dataclass(frozen=True)
class Query:
    needs: tuple[Need, ...]

    @property
    def texts(self) -> list[str]:
        return [need.text for need in self.needs]

    @classmethod
    def from_text(cls, text: str, at: datetime) -> Self:
        """`at` is now in the caller's zone, which gives "yesterday" its meaning."""
        return cls((Need.read(text, at),))

    @classmethod
    def from_turns(cls, turns: Sequence[Turn], at: datetime) -> Self | None:
        """None if the last turns hold only pleasantries.

        Turns are searched for one by one: run together, the small talk would drown the need.
        """
        speech = [turn for turn in turns if isinstance(turn, Speech) and not turn.keypad]
        needs = (
            Need.read(turn.text, at, _penalty(turn, age))
            for age, turn in enumerate(reversed(speech[-RECENT_TURNS:]))
        )
        meaningful = tuple(need for need in needs if not _PLEASANTRIES.issuperset(need.stems))
        return cls(meaningful) if meaningful else None


def _penalty(turn: Speech, age: int) -> float:
    return (
        _PER_TURN_OF_AGE * age
        + _SAID_BY_AGENT * (turn.role == "agent")
        + _ASKS_NOTHING * (_ASKS.search(turn.text[:_MAX_CHARACTERS]) is None)
    )
