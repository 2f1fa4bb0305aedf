"""What the tagger makes of a call's speech: the secrets in it, and what is surely none."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from callmemory.redaction.cues import LINKING_WORDS
from callmemory.redaction.folding import BLANK
from callmemory.redaction.languages import words
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import KINDS, Rule, Span
from callmemory.redaction.runs import Run
from callmemory.redaction.tagging.tagger import tagger
from callmemory.redaction.tagging.tokens import tokens_of

LIKELY, VERY_LIKELY, SURE = 0.5, 0.85, 0.95
_HARMLESS = 0.05
"""A leak is worse than a lost number, so the tagger overrules a rule only below these odds."""
_POSSIBLE = 0.15
_SHORTEST_REMARK = 3
COMMON = LINKING_WORDS | words("common")


class Suspect(NamedTuple):
    line: int
    span: Span
    odds: float


class Opinion:
    """It clears and shortens nothing in a line that it was not given."""

    def __init__(self, lines: Sequence[Line], runs: Sequence[Sequence[Run]]) -> None:
        self._lines = lines
        self._tokens = tokens_of(lines, runs)
        self._ends = [(token.line, token.end) for token in self._tokens]
        self._said = [lines[token.line].folded[token.start : token.end] for token in self._tokens]
        self._odds_by_kind = tagger().odds(self._tokens) if lines else []
        self._odds = [sum(odds) for odds in self._odds_by_kind]

    def clears(self, line: int, start: int, end: int) -> bool:
        """Whether this is surely no part of a secret."""
        return max((self._odds[at] for at in self._spoken(line, start, end)), default=1) < _HARMLESS

    def end_of_answer(self, line: int, start: int, end: int) -> int:
        """A rule may take the remark after an answer too. In doubt, it all goes."""
        spoken = self._spoken(line, start, end)
        is_redacted = spoken and BLANK in self._lines[line].folded[start:end]
        if not (is_redacted or any(self._odds[at] > VERY_LIKELY for at in spoken)):
            return end
        last = max((at for at in spoken if self._odds[at] >= _HARMLESS), default=-1)
        rest = [self._said[at] for at in spoken if at > last]
        # Letters that are spelled out can look like short words.
        is_worded = len(rest) >= _SHORTEST_REMARK and max(map(len, rest)) > _SHORTEST_REMARK
        if not is_worded or COMMON.isdisjoint(rest):
            return end
        return start if last < 0 else self._tokens[last].end

    def suspects(self) -> Iterator[Suspect]:
        for is_possible, stretch in groupby(range(len(self._tokens)), self._is_possible):
            if is_possible and (firm := list(filter(self._is_firm, stretch))):
                first, last = self._tokens[firm[0]], self._tokens[firm[-1]]
                totals = map(sum, zip(*(self._odds_by_kind[at] for at in firm), strict=True))
                _, kind = max(zip(totals, KINDS, strict=True))
                span = Span(first.start, last.end, kind, Rule.TAGGER)
                yield Suspect(first.line, span, max(self._odds[at] for at in firm))

    def _spoken(self, line: int, start: int, end: int) -> list[int]:
        """The positions of the words and numbers that end there."""
        within = range(*(bisect_left(self._ends, (line, edge + 1)) for edge in (start, end)))
        return list(filter(self._is_spoken, within))

    def _is_spoken(self, at: int) -> bool:
        return any(map(str.isalnum, self._said[at]))

    def _is_possible(self, at: int) -> bool:
        """A secret runs over neither the start of a line nor a marker."""
        return self._odds[at] > _POSSIBLE and self._said[at][:1] not in ("", BLANK)

    def _is_firm(self, at: int) -> bool:
        """It can begin or end a secret, unlike a comma or the "to" of "change it to 4821"."""
        return self._is_spoken(at) and (self._said[at] not in COMMON or self._odds[at] > LIKELY)
