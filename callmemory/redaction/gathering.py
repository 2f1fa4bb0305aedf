"""Follows a call to gather each number that was dictated, over however many turns it took."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from callmemory.language.sentences import sentence_spans
from callmemory.redaction.cues import LINKING_WORDS, Cue, Topic, find_cues
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.formats import is_phone_number, length_of
from callmemory.redaction.languages import any_of, phrases
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import marker
from callmemory.redaction.rules import Rules
from callmemory.redaction.runs import CORRECTIONS, Form, Piece, Run, find_runs
from callmemory.redaction.surroundings import (
    CLAUSE_BREAK,
    NEARBY,
    WORD,
    count_other_words,
    is_a_count,
    is_a_year,
    is_read_from_a_message,
    lines_in_passing,
    suggests_a_card,
)
from callmemory.tenants.redaction import Kind

_MOST_IDLE_TURNS = 6
"""How many turns without a digit a question or a half-said number stays open for."""
_SHORTEST_CARD = 12

_ENDS_CLAUSE = re.compile(r"\s*(?:[,.;?!]|$)")
_INTRODUCED = re.compile(rf"(?:\b{any_of('introduces')}|[:=])\W*$")
_QUALIFIES = re.compile(rf"\b{any_of('of')} (?:{any_of('my')} (?:\w+ )?)?$")
_NAMED_AFTER = re.compile(
    rf"(?:{any_of('is')}|\W{{1,3}}{any_of('it_is')}) (?:{any_of('my')} )?(?:\w+ )?"
)
_AND = re.compile(rf"\b{any_of('and')} (?:\w+ ){{0,2}}$")
_QUALIFIERS = (Kind.CARD, Kind.BANK_ACCOUNT, Topic.THING, Topic.REFERENCE)
_THE_REST, _GOING_ON = phrases("the_rest"), phrases("going_on")
_NEW_QUESTION, _REQUEST = phrases("new_question"), phrases("request")
_QUANTITY = phrases("quantity")
_OTHER_EXPIRING, _NUMBER = phrases("other_expiring"), phrases("number")


def find_dictations(lines: Sequence[Line], rules: Rules) -> list[Dictation]:
    if not lines:
        return []
    collector = _Collector(lines, rules)
    for index, line in enumerate(lines):
        collector.read(index, line)
    dictations = [dictation for dictation in collector.dictations if dictation.runs]
    spread = [dictation for dictation in dictations if len(dictation.runs) > 1]
    if spread and not any(map(suggests_a_card, lines)):
        for dictation in spread:
            dictation.in_passing = lines_in_passing(dictation.runs, lines)
    return dictations


class _Collector:
    def __init__(self, lines: Sequence[Line], rules: Rules) -> None:
        self._lines = lines
        self._rules = rules
        self.dictations: list[Dictation] = []
        self._open = self._begin()
        self._line = lines[0]
        self._idle = 0
        self._card_in_call = False
        self._previous: Cue | Run | None = None
        """The last cue or run of the sentence being read."""

    def read(self, index: int, line: Line) -> None:
        self._line = line
        self._idle += 1
        if self._idle > _MOST_IDLE_TURNS:
            self._open = self._begin()
        cues = find_cues(line.folded, self._rules)
        cues = [cue for cue in cues if not _is_health_marker(cue, line)]
        self._card_in_call |= any(cue.label is Kind.CARD for cue in cues)
        events: list[Cue | Run] = [*cues, *_outside(cues, find_runs(line, index))]
        events.sort(key=lambda event: (event.start, isinstance(event, Run)), reverse=True)
        for start, end in sentence_spans(line.text):
            self._previous, has_cue = None, False
            while events and events[-1].start < end:
                event = events.pop()
                if isinstance(event, Run):
                    self._read_however_written(event)
                elif self._read_cue(event):
                    has_cue |= event.label is not Topic.THING
                    self._previous = event
            if line.by_agent:
                self._follow_agent(line.folded[start:end], has_cue=has_cue)

    def _follow_agent(self, sentence: str, *, has_cue: bool) -> None:
        current = self._open
        if has_cue or _GOING_ON.search(sentence):
            current.is_asked |= "?" in sentence or bool(_REQUEST.search(sentence))
        elif _NEW_QUESTION.search(sentence) or self._asks_something_else(sentence):
            self._open = self._begin()

    def _asks_something_else(self, sentence: str) -> bool:
        is_a_question = "?" in sentence and self._previous is None and count_other_words(sentence)
        return bool(is_a_question and self._open.runs and self._open.could_have_ended)

    def _begin(self, *kinds: str, is_reference: bool = False) -> Dictation:
        self._idle = 0
        self.dictations.append(Dictation(kinds, is_reference))
        return self.dictations[-1]

    def _read_cue(self, cue: Cue) -> bool:
        """Returns whether the cue counts."""
        previous, before = self._previous, self._before(cue.start)
        follows_secret = isinstance(previous, Cue) and (
            isinstance(previous.label, str) or previous.label is Topic.SOME_CODE
        )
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
        elif isinstance(cue.label, str):
            self._expect(cue.label, besides=follows_secret)
            is_a_thing = cue.label in (Kind.CARD, Kind.BANK_ACCOUNT)
            around = self._line.folded[max(cue.start - 20, 0) : cue.end + 10]
            self._open.is_explicit |= not is_a_thing or bool(_NUMBER.search(around))
        return True

    def _expect_a_code(self) -> None:
        if self._open.runs or not (self._open.is_reference or self._open.kinds):
            self._open = self._begin(Kind.ONE_TIME_CODE)
        elif self._open.kinds:
            self._open.kinds = _with(self._open.kinds, Kind.ONE_TIME_CODE)
        self._open.is_explicit = True

    def _expect(self, kind: str, *, besides: bool) -> None:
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
        current = self.dictations[-1]
        if current.kinds or not current.runs or current.runs[-1] is not run or current.is_named:
            return False
        if not _NAMED_AFTER.fullmatch(self._line.folded, run.end, cue.start):
            return False
        if isinstance(cue.label, str):
            current.kinds = (cue.label,)
        current.is_reference = cue.label is Topic.REFERENCE
        return True

    def _read_however_written(self, run: Run) -> None:
        """A price, time or date that is no part of a secret stands apart, and changes nothing."""
        parts = [(True, run)] if run.is_plain else run.split(self._dictated(run).__contains__)
        for is_dictated, part in parts:
            if is_dictated:
                self._read_run(part)
            else:
                self.dictations.append(Dictation(runs=[part]))
            self._previous = part

    def _dictated(self, run: Run) -> set[Piece]:
        """The pieces of a run that count as bare digits, whatever the recogniser made of them."""
        current, lead = self._open, self._lead(run)
        continues = self._continues(run, lead) and not self._labels_a_thing(lead)
        if continues and current.runs and self._line.by_agent != current.by_agent:
            is_read_back = run.symbols in current.recent or current.is_unfinished
            return {piece for piece in run.pieces if is_read_back or piece.form is Form.PLAIN}
        is_secret = continues and current.kinds and (current.is_explicit or current.runs)
        lengths = [length_of(kind) for kind in current.kinds if is_secret]
        usual, most = sum(n.usual for n in lengths), sum(n.most for n in lengths)
        may_be_a_card = not is_secret and (
            len(run.symbols) >= _SHORTEST_CARD or not (current.kinds or count_other_words(lead))
        )
        said = current.said if continues and not _is_correction(lead) else 0
        pieces = set()
        for piece in run.pieces:
            goes_on = self._line.folded[piece.start - 2 : piece.start - 1].isalnum()
            is_expiry = piece.form is Form.DATE and len(piece.symbols) <= 4 and said >= 15
            if (
                piece.form is Form.PLAIN
                or said < usual
                or (is_secret and run.corrected)
                or (goes_on and said + len(piece.symbols) <= most and piece is not run.pieces[0])
                or (may_be_a_card and piece.form is Form.FORMATTED and said != 16)
                or (is_expiry and run.pieces[0].form is Form.PLAIN)
            ):
                pieces.add(piece)
                said += len(piece.symbols)
        return pieces

    def _read_run(self, run: Run) -> None:
        previous, lead = self._previous, self._lead(run)
        other_words = count_other_words(lead)
        is_named = isinstance(previous, Cue) and not other_words and not CLAUSE_BREAK.search(lead)
        if self._labels_a_thing(lead):
            target = self._open = self._begin(is_reference=True)
        elif not self._open.is_awaited and is_read_from_a_message(run, self._lines):
            target = self._open = self._begin(Kind.ONE_TIME_CODE)
        elif self._continues(run, lead):
            target = self._open
            target.corrected |= bool(target.runs) and _is_correction(lead)
        else:
            target = Dictation()
            self.dictations.append(target)
            if self._interrupts(run):
                self._open = target
        target.is_named |= is_named and not target.runs
        target.add(run, self._line)
        self._card_in_call |= target.said >= length_of(Kind.CARD).usual
        if target is self._open:
            self._idle = 0

    def _continues(self, run: Run, lead: str) -> bool:
        current, said, other_words = self._open, self._line.folded, count_other_words(lead)
        if current.runs and self._has_ended_before(run, lead):
            return False
        if current.runs and self._line.by_agent != current.by_agent:
            return not other_words or (len(run.symbols) > 1 and run.symbols in current.recent)
        if current.kinds and len(run.symbols) == 1 and said.startswith(" of ", run.end):
            return False
        if current.kinds and is_a_year(run, said):
            return Kind.EXPIRY in current.kinds
        if current.is_asked and self._line.by_agent and not current.runs:
            return current.could_be(run) and not other_words
        if not other_words:
            return True
        if not current.kinds:
            return other_words <= 2 and (not current.runs or self._previous is None)
        if current.could_have_ended:
            return False
        if current.runs:
            return len(run.symbols) > 2 or self._ends_clause(run)
        return self._begins_the_secret(run, lead)

    def _begins_the_secret(self, run: Run, lead: str) -> bool:
        """Whether a number among other words is the one that was announced."""
        current = self._open
        if current.is_explicit and self._idle <= 1 and not self._line.by_agent:
            is_answer = current.is_asked and self._idle == 1
            is_amount = _QUANTITY.search(lead[-12:])
            is_bare = run.is_plain and len(run.digits) >= 4 and not is_amount
            if current.could_be(run) and (is_answer or is_bare):
                return True
        if not (run.is_plain or isinstance(self._previous, Cue) or len(run.pieces) > 2):
            return False
        is_fresh = self._idle <= 1 or self._ends_clause(run)
        length = sum(len(p.symbols) for p in run.pieces if p.form is not Form.DATE)
        is_long = length >= (11 if current.kinds == (Kind.CARD,) else 9)
        return is_long or (is_fresh and _INTRODUCED.search(lead) is not None)

    def _has_ended_before(self, run: Run, lead: str) -> bool:
        """A secret ends where it ends: it takes no ordinary number that is said after it."""
        current = self._open
        by_other = self._line.by_agent != current.by_agent
        if is_a_count(run, self._line.folded) and (current.is_whole or len(run.symbols) < 3):
            return not (by_other and len(run.symbols) == 3 and run.symbols in current.recent)
        if by_other:
            may_be_apart = current.could_have_ended or not current.kinds
            return may_be_apart and not _is_echo(run.symbols, current.recent)
        is_round = run.symbols.endswith("000") and current.is_whole and bool(WORD.search(lead))
        if is_round or (count_other_words(lead) and _QUANTITY.search(lead[-12:])):
            return True
        if current.is_reference and any(word not in LINKING_WORDS for word in WORD.findall(lead)):
            return True
        if (current.is_whole or current.said >= 10) and is_phone_number(run.pieces):
            return True
        has_room = Kind.BANK_ACCOUNT in current.kinds or current.said != 16 or not current.kinds
        is_short = len(run.symbols) < 3 and run.line != current.runs[-1].line
        return current.is_whole and is_short and not (has_room or _is_correction(lead))

    def _interrupts(self, run: Run) -> bool:
        """Whether a number that has nothing to do with the open one takes its place."""
        current = self._open
        if current.runs and self._line.by_agent != current.by_agent and self._idle <= 1:
            return len(run.symbols) >= 4 and not current.is_unfinished
        return not current.is_unfinished or (len(run.symbols) >= 4 and self._ends_clause(run))

    def _ends_clause(self, run: Run) -> bool:
        return _ENDS_CLAUSE.match(self._line.folded, run.end) is not None

    def _labels_a_thing(self, lead: str) -> bool:
        is_thing = isinstance(self._previous, Cue) and self._previous.label is Topic.THING
        return is_thing and not count_other_words(lead) and not CLAUSE_BREAK.search(lead)

    def _lead(self, run: Run) -> str:
        """The words between the last cue or run and this one."""
        return self._before(run.start, since=self._previous.end if self._previous else 0)

    def _before(self, position: int, since: int = 0) -> str:
        return self._line.folded[max(position - NEARBY, since) : position]


def _is_echo(symbols: str, heard: str) -> bool:
    """Whether these are some of the same digits, though a few may have been misheard."""
    match = SequenceMatcher(None, symbols[:NEARBY], heard, autojunk=False).find_longest_match()
    return match.size >= min(len(symbols), 4) or 2 * match.size >= len(symbols) > 3


def _is_correction(lead: str) -> bool:
    return not CORRECTIONS.isdisjoint(WORD.findall(lead))


def _with(kinds: tuple[str, ...], kind: str) -> tuple[str, ...]:
    return kinds if kind in kinds else (*kinds, kind)


def _is_health_marker(cue: Cue, line: Line) -> bool:
    """Any other marker may have been the number that was expected."""
    return line.text.startswith(marker(Kind.HEALTH), cue.start)


def _outside(cues: Sequence[Cue], runs: Sequence[Run]) -> list[Run]:
    """The runs without the pieces that belong to a cue, as in "CVV" or "one-time code"."""
    if not cues:
        return list(runs)
    covered = {position for cue in cues for position in range(cue.start, cue.end)}
    parts = (part for run in runs for part in run.split(lambda piece: piece.start in covered))
    return [part for is_covered, part in parts if not is_covered]
