"""Follows a call to gather each number that was dictated, over however many turns it took."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from callmemory.language.sentences import sentence_spans
from callmemory.redaction.cues import (
    GOING_ON,
    NEW_QUESTION,
    Cue,
    Topic,
    find_cues,
)
from callmemory.redaction.formats import LENGTHS, is_phone_number
from callmemory.redaction.lines import Line, phrases
from callmemory.redaction.markers import Kind
from callmemory.redaction.runs import CORRECTIONS, Run, find_runs
from callmemory.redaction.surroundings import (
    CLAUSE_BREAK,
    NEARBY,
    WORD,
    count_other_words,
    is_read_from_a_message,
    lines_in_passing,
    suggests_a_card,
)

_MOST_IDLE_TURNS = 6
"""How many turns without a digit a question or a half-said number stays open for."""

_ENDS_CLAUSE = re.compile(r"\s*(?:[,.;?!]|$)")
_INTRODUCED = re.compile(r"(?:\b(?:is|was|are|be|to|as|use|try)|'s|[:=])\W*$")
_QUALIFIES = re.compile(r"\b(?:for|on|of|from|with|to) (?:my|the|your|this|that) (?:\w+ )?$")
_NAMED_AFTER = re.compile(r"\W{0,3}(?:is|was|that's|that is|that was) (?:my |the )?(?:\w+ )?")
_AND = re.compile(r"\band (?:\w+ ){0,2}$")
_QUALIFIERS = (Kind.CARD, Kind.BANK_ACCOUNT, Topic.THING, Topic.REFERENCE)
_THE_REST = phrases("rest; next; remaining")
_IN_A_YEAR = re.compile(r"\bin $")
_YEAR = re.compile(r"(?:19|20)\d\d")
_OTHER_EXPIRING = phrases("""
    subscription; passport; warranty; plan; voucher; coupon; policy; membership; licen[sc]e; offer
    contract; lease; points; trial; quote; booking; reservation
""")


@dataclass
class Dictation:
    """One number, with its corrections and read-backs, and what it was said to be."""

    kinds: tuple[Kind, ...] = ()
    is_reference: bool = False
    """It was asked for or given as an order number or the like."""
    is_named: bool = False
    """The speaker said what it is, right before saying it."""
    corrected: bool = False
    runs: list[Run] = field(default_factory=list)
    said: int = 0
    """How many symbols were said by the speaker who began it."""
    recent: str = ""
    by_agent: bool = False
    in_passing: set[int] = field(default_factory=set)
    """The lines where its numbers stand among other words, in a call that suggests no card."""

    @property
    def is_unfinished(self) -> bool:
        return self.said < sum(LENGTHS[kind].usual for kind in self.kinds)

    @property
    def is_awaited(self) -> bool:
        """It was announced, and is yet to be said in full."""
        return self.is_unfinished or (self.is_reference and not self.runs)

    def add(self, run: Run, line: Line) -> None:
        if not self.runs:
            self.by_agent = line.by_agent
        if line.by_agent == self.by_agent:
            self.said += len(run.symbols)
        self.recent = (self.recent + run.symbols)[-NEARBY:]
        self.corrected |= run.corrected
        self.runs.append(run)


def find_dictations(lines: Sequence[Line]) -> list[Dictation]:
    collector = _Collector(lines)
    for index, line in enumerate(lines):
        collector.read(index, line)
    dictations = [dictation for dictation in collector.dictations if dictation.runs]
    spread = [dictation for dictation in dictations if len(dictation.runs) > 1]
    if spread and not any(map(suggests_a_card, lines)):
        for dictation in spread:
            dictation.in_passing = lines_in_passing(dictation.runs, lines)
    return dictations


class _Collector:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self.dictations: list[Dictation] = []
        self._open = self._begin()
        self._line = Line.of("")
        self._idle = 0
        self._card_in_call = False
        self._previous: Cue | Run | None = None
        """The last cue or run of the sentence being read."""

    def read(self, index: int, line: Line) -> None:
        self._line = line
        self._idle += 1
        if self._idle > _MOST_IDLE_TURNS:
            self._open = self._begin()
        cues = [cue for cue in find_cues(line.folded) if not _is_health_marker(cue, line)]
        events: list[Cue | Run] = [*cues, *_outside(cues, find_runs(line, index))]
        events.sort(key=lambda event: (event.start, isinstance(event, Run)), reverse=True)
        for start, end in sentence_spans(line.text):
            self._previous, has_cue = None, False
            while events and events[-1].start < end:
                event = events.pop()
                if isinstance(event, Run):
                    self._read_run(event)
                elif self._read_cue(event):
                    has_cue |= event.label is not Topic.THING
                else:
                    continue
                self._previous = event
            if line.by_agent and not has_cue and _changes_subject(line.folded[start:end]):
                self._open = self._begin()

    def _begin(self, *kinds: Kind, is_reference: bool = False) -> Dictation:
        self._idle = 0
        self.dictations.append(Dictation(kinds, is_reference))
        return self.dictations[-1]

    def _read_cue(self, cue: Cue) -> bool:
        """Returns whether the cue counts."""
        previous, before = self._previous, self._before(cue.start)
        follows_secret = isinstance(previous, Cue) and isinstance(previous.label, Kind)
        self._card_in_call |= cue.label is Kind.CARD
        if follows_secret and _QUALIFIES.search(before) and cue.label in _QUALIFIERS:
            return False
        if isinstance(previous, Run) and self._names_run_before(previous, cue):
            return True
        if cue.label is Topic.REDACTED:
            self._open = self._begin()
        elif cue.label is Topic.REFERENCE:
            if not (follows_secret and self._line.by_agent and _AND.search(before)):
                self._open = self._begin(is_reference=True)
        elif cue.label is Topic.SOME_CODE:
            self._expect_a_code()
        elif cue.label is Kind.EXPIRY and (
            not self._card_in_call or _OTHER_EXPIRING.search(before)
        ):
            self._open = self._begin()
        elif isinstance(cue.label, Kind):
            self._expect(cue.label, besides=follows_secret)
        return True

    def _expect_a_code(self) -> None:
        if self._open.runs or not (self._open.is_reference or self._open.kinds):
            self._open = self._begin(Kind.ONE_TIME_CODE)
        elif self._open.kinds:
            self._open.kinds = _with(self._open.kinds, Kind.ONE_TIME_CODE)

    def _expect(self, kind: Kind, *, besides: bool) -> None:
        current = self._open
        if besides and not current.runs:
            current.kinds = _with(current.kinds, kind)
        elif kind in current.kinds and current.is_unfinished:
            self._idle = 0
        elif current.runs and self._asks_for_the_rest(current):
            current.kinds = (kind,)
        else:
            self._open = self._begin(kind)

    def _asks_for_the_rest(self, dictation: Dictation) -> bool:
        is_unlabelled = not (dictation.kinds or dictation.is_reference)
        return is_unlabelled and self._idle == 1 and bool(_THE_REST.search(self._line.folded[:200]))

    def _names_run_before(self, run: Run, cue: Cue) -> bool:
        """As in "4821 is my PIN"."""
        current = self._open
        if current.kinds or not current.runs or current.runs[-1] is not run or current.is_named:
            return False
        if not _NAMED_AFTER.fullmatch(self._line.folded, run.end, cue.start):
            return False
        if isinstance(cue.label, Kind):
            current.kinds = (cue.label,)
        current.is_reference = cue.label is Topic.REFERENCE
        return True

    def _read_run(self, run: Run) -> None:
        previous = self._previous
        lead = self._before(run.start, since=previous.end if previous else 0)
        other_words = count_other_words(lead)
        is_named = isinstance(previous, Cue) and not other_words and not CLAUSE_BREAK.search(lead)
        if is_named and isinstance(previous, Cue) and previous.label is Topic.THING:
            target = self._open = self._begin(is_reference=True)
        elif not self._open.is_awaited and is_read_from_a_message(run, self._lines):
            target = self._open = self._begin(Kind.ONE_TIME_CODE)
        elif self._continues(run, other_words, lead):
            target = self._open
            target.corrected |= bool(target.runs) and not CORRECTIONS.isdisjoint(WORD.findall(lead))
        else:
            target = Dictation()
            self.dictations.append(target)
            if self._interrupts(run):
                self._open = target
        target.is_named |= is_named and not target.runs
        target.add(run, self._line)
        self._card_in_call |= target.said >= LENGTHS[Kind.CARD].usual
        if target is self._open:
            self._idle = 0

    def _continues(self, run: Run, other_words: int, lead: str) -> bool:
        current, symbols = self._open, run.symbols
        if current.runs and self._line.by_agent != current.by_agent:
            return not other_words or (len(symbols) > 1 and symbols in current.recent)
        is_whole = current.said >= 10 or (current.kinds and not current.is_unfinished)
        if is_whole and is_phone_number(run.pieces):
            return False
        if current.kinds and len(symbols) == 1 and self._line.folded.startswith(" of ", run.end):
            return False
        if not other_words:
            return not (current.kinds and _IN_A_YEAR.search(lead) and _YEAR.fullmatch(symbols))
        if not current.kinds:
            return other_words <= 2 and (not current.runs or self._previous is None)
        if not current.is_unfinished:
            return False
        if current.runs:
            return len(symbols) > 2 or self._ends_clause(run)
        is_fresh = self._idle <= 1 or self._ends_clause(run)
        return len(symbols) >= 9 or (is_fresh and _INTRODUCED.search(lead) is not None)

    def _interrupts(self, run: Run) -> bool:
        """Whether a number that has nothing to do with the open one takes its place."""
        current = self._open
        if current.runs and self._line.by_agent != current.by_agent and self._idle <= 1:
            return len(run.symbols) >= 4 and not current.is_unfinished
        return not current.is_unfinished or (len(run.symbols) >= 4 and self._ends_clause(run))

    def _ends_clause(self, run: Run) -> bool:
        return _ENDS_CLAUSE.match(self._line.folded, run.end) is not None

    def _before(self, position: int, since: int = 0) -> str:
        return self._line.folded[max(position - NEARBY, since) : position]


def _with(kinds: tuple[Kind, ...], kind: Kind) -> tuple[Kind, ...]:
    return kinds if kind in kinds else (*kinds, kind)


def _is_health_marker(cue: Cue, line: Line) -> bool:
    """Any other marker may have been the number that was expected."""
    return line.text.startswith(Kind.HEALTH.marker, cue.start)


def _changes_subject(sentence: str) -> bool:
    return bool(NEW_QUESTION.search(sentence)) and not GOING_ON.search(sentence)


def _outside(cues: Sequence[Cue], runs: Sequence[Run]) -> list[Run]:
    """The runs without the pieces that belong to a cue, as in "CVV" or "one-time code"."""
    if not cues:
        return list(runs)
    covered = {position for cue in cues for position in range(cue.start, cue.end)}
    parts: list[Run] = []
    for run in runs:
        parts.append(Run([], run.corrected))
        for piece in run.pieces:
            if piece.start in covered:
                parts.append(Run([], run.corrected))
            else:
                parts[-1].pieces.append(piece)
    return [part for part in parts if part.pieces]
