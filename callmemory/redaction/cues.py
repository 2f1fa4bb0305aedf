"""The words that say what a number is: "card number", "PIN", "tracking number"."""

import re
from enum import Enum, auto
from typing import NamedTuple

from callmemory.redaction.languages import any_of, words
from callmemory.redaction.rules import Rules
from callmemory.redaction.scanning import FILLERS
from callmemory.tenants.redaction import Kind


class Topic(Enum):
    """What a cue may announce other than a kind of secret."""

    REFERENCE = auto()
    """An order, tracking or phone number and the like, asked for by name."""
    THING = auto()
    """An everyday noun, which labels only a number right after it: "order 1234"."""
    SOME_CODE = auto()
    """The code that was last spoken of, or else a one-time code."""
    REDACTED = auto()


class Cue(NamedTuple):
    start: int
    end: int
    label: str | Topic


# Where two begin at the same word, the earlier wins.
_IN_ORDER: tuple[Kind | Topic, ...] = (
    Kind.ONE_TIME_CODE,
    Topic.REFERENCE,
    Kind.SECURITY_CODE,
    Kind.EXPIRY,
    Kind.PIN,
    Kind.NATIONAL_ID,
    Kind.BANK_ACCOUNT,
    Kind.CARD,
    Topic.SOME_CODE,
    Topic.THING,
)
CUE = re.compile(
    r"(?P<REDACTED>\0+)|(?P<plus>(?<![\w+])\+(?=\d))|\b(?=\w)(?:"
    + "|".join(f"(?P<{label.name}>{any_of(f'cue_{label.name.lower()}')})" for label in _IN_ORDER)
    + r")(?:\b|(?=\d{3})|s(?= [a-z]{0,2} ?\d))(?:'(?:s|d|ll)\b)?"  # "my PINs 4821"
)
_LABELS = {label.name: label for label in (*_IN_ORDER, Topic.REDACTED)} | {"plus": Topic.THING}

LINKING_WORDS = FILLERS | words("linking")


def find_cues(folded: str, rules: Rules) -> list[Cue]:
    """A tenant's own cue outranks any that it overlaps."""
    own = [Cue(*cue.span(), name) for name, cue in rules.extra_cues(folded)]
    taken = {position for cue in own for position in range(cue.start, cue.end)}
    found = (Cue(*cue.span(), _LABELS[str(cue.lastgroup)]) for cue in CUE.finditer(folded))
    return own + [cue for cue in found if not taken or taken.isdisjoint(range(cue.start, cue.end))]
