"""Follows a call to gather each number that was dictated, over however many turns it took."""

import re
from collections.abc import Sequence

from callmemory.language.sentences import sentence_spans
from callmemory.redaction.belonging import WORDS_OF_A_REMARK, Belonging, is_correction
from callmemory.redaction.cues import Cue, Topic, find_cues
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.formats import length_of
from callmemory.redaction.languages import any_of, phrases
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import marker
from callmemory.redaction.rules import Rules
from callmemory.redaction.runs import Run
from callmemory.redaction.surroundings import (
    CLAUSE_BREAK,
    MONTH_AND_YEAR,
    NEARBY,
    count_other_words,
    is_a_qualifier,
    is_an_ending,
    is_read_from_a_message,
    lines_in_passing,
    suggests_a_card,
)
from callmemory.tenants.redaction import Kind

_MOST_IDLE_TURNS = 6
"""How many turns without a digit a question or a half-said number stays open for."""
_LONGER_THAN_A_PHONE_NUMBER = 14
_BEFORE_THE_LAST_FOUR = 12

_NAMED_AFTER = re.compile(
    rf"(?:{any_of('is')}|\W{{1,3}}{any_of('it_is', 'same_as')}| as) (?:{any_of('my')} )?(?:\w+ )?"
)
_AND = re.compile(rf"\b{any_of('and')} (?:\w+ ){{0,2}}$")
_ENDS = re.compile(r"(?: \w+){0,2}(?:[.!]|$)")
_AMOUNT_OF = re.compile(rf"\b{any_of('measure')} {any_of('of')} (?:{any_of('my')} )?$")
_IS = re.compile(rf"{any_of('is')} ")
_BESIDES = re.compile(rf"\b{any_of('and')} $")
_SHORT_THING = phrases("short_thing")
_ENDS_QUESTION = re.compile(r"(?:(?: \w+)? date)?\?")
_QUALIFIERS = (Kind.CARD, Kind.BANK_ACCOUNT, Topic.THING, Topic.REFERENCE)
_THE_REST, _GOING_ON = phrases("the_rest"), phrases("going_on")
_NEW_QUESTION, _REQUEST = phrases("new_question"), phrases("request")
_OTHER_EXPIRING, _NUMBER = phrases("other_expiring"), phrases("number")


def find_dictations(
    lines: Sequence[Line], runs: Sequence[Sequence[Run]], rules: Rules
) -> list[Dictation]:
    """`runs` are those of each line."""
    if not lines:
        return []
    collector = _Collector(lines, rules)
    for line, own in zip(lines, runs, strict=True):
        collector.read(line, own)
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

    def read(self, line: Line, runs: Sequence[Run]) -> None:
        self._line = line
        self._idle += 1
        if self._idle > _MOST_IDLE_TURNS:
            self._open = self._begin()
        cues = find_cues(line.folded, self._rules)
        cues = [cue for cue in cues if _is_meant(cue, line)]
        self._card_in_call |= any(cue.label in (Kind.CARD, Kind.SECURITY_CODE) for cue in cues)
        events: list[Cue | Run] = [*cues, *_outside(cues, runs)]
        events.sort(key=lambda event: (event.start, isinstance(event, Run)), reverse=True)
        for start, end in sentence_spans(line.text):
            self._previous, has_cue = None, False
            while events and events[-1].start < end:
                event = events.pop()
                if isinstance(event, Run):
                    self._read_one_or_two(event)
                elif self._read_cue(event):
                    has_cue |= event.label is not Topic.THING
                    self._previous = event
            if line.by_agent:
                self._follow_agent(line.folded[start:end], has_cue=has_cue)

    def _follow_agent(self, sentence: str, *, has_cue: bool) -> None:
        current = self._open
        if has_cue or _GOING_ON.search(sentence):
            current.is_asked |= "?" in sentence or bool(_REQUEST.search(sentence))
        elif _NEW_QUESTION.search(sentence) or self._moves_on(sentence):
            self._open = self._begin()

    def _moves_on(self, sentence: str) -> bool:
        current = self._open
        # "4821, thanks, and which flat" goes on from a read-back to another question.
        is_read_back = (
            bool(current.runs)
            and self._previous is current.runs[-1]
            and (
                count_other_words(self._line.folded[current.runs[-1].end :][:NEARBY])
                < WORDS_OF_A_REMARK
            )
        )
        is_new = not is_read_back and count_other_words(sentence.rstrip("."))
        may_ask = "?" in sentence or (self._line.is_unpunctuated and sentence.count(" ") >= 3)
        may_end = may_ask and (current.could_have_ended or not current.kinds)
        return bool(is_new and current.runs and (may_end or current.is_reference))

    def _begin(self, *kinds: str, is_reference: bool = False) -> Dictation:
        self._idle = 0
        self.dictations.append(Dictation(kinds, is_reference))
        return self.dictations[-1]

    def _read_cue(self, cue: Cue) -> bool:
        """Returns whether the cue counts."""
        previous = self._previous
        before = self._line.folded[max(cue.start - NEARBY, 0) : cue.start]
        follows_secret = isinstance(previous, Cue) and (
            isinstance(previous.label, str) or previous.label is Topic.SOME_CODE
        )
        may_qualify = follows_secret and cue.label in _QUALIFIERS
        if may_qualify and is_a_qualifier(self._line.folded, cue.start):
            return False
        if isinstance(previous, Run) and self._names_run_before(previous, cue):
            return True
        is_listed = _AND.search(before) or before.endswith(", ")
        is_asked_too = follows_secret and self._line.by_agent and is_listed
        if cue.label is Topic.REDACTED:
            self._open = self._begin()
        elif cue.label is Topic.REFERENCE:
            if is_asked_too:
                self._open.precedes_a_reference = True
            else:
                self._open = self._begin(is_reference=True)
        elif cue.label is Topic.SOME_CODE:
            self._expect_a_code()
        elif cue.label is Kind.EXPIRY and not self._may_be_a_cards(cue, before):
            self._open = self._open if is_asked_too else self._begin()
        elif isinstance(cue.label, str):
            is_another = self._open.is_explicit or is_listed
            self._expect(cue.label, besides=follows_secret and bool(is_another))
            is_a_thing = cue.label in (Kind.CARD, Kind.BANK_ACCOUNT)
            around = self._line.folded[max(cue.start - 20, 0) : cue.end + 10]
            self._open.is_explicit |= not is_a_thing or bool(_NUMBER.search(around))
        return True

    def _may_be_a_cards(self, expiry: Cue, before: str) -> bool:
        """An agent who asks for "the expiry" and names nothing else means a card's."""
        is_bare = self._line.by_agent and _ENDS_QUESTION.match(self._line.folded, expiry.end)
        is_told = is_bare or MONTH_AND_YEAR.search(self._line.folded, expiry.end, expiry.end + 16)
        return bool(self._card_in_call or is_told) and not _OTHER_EXPIRING.search(before)

    def _expect_a_code(self) -> None:
        if self._open.runs or not (self._open.is_reference or self._open.kinds):
            self._open = self._begin(Kind.ONE_TIME_CODE)
            self._open.is_vague = True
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
        if current.kinds or not current.runs or current.runs[-1] is not run:
            return False
        is_renamed = cue.label in (Kind.NATIONAL_ID, Kind.PIN) and len(run.digits) >= 4
        if current.is_named and not (is_renamed and _ENDS.match(self._line.folded, cue.end)):
            return False
        if not _NAMED_AFTER.fullmatch(self._line.folded, run.end, cue.start):
            return False
        # Only its accent tells the Portuguese "is" from "and".
        if _AND.fullmatch(self._line.text, run.end + 1, cue.start):
            return False
        if isinstance(cue.label, str):
            current.kinds = (cue.label,)
        current.is_reference = cue.label is Topic.REFERENCE
        return True

    def _read_one_or_two(self, run: Run) -> None:
        """Asked for a secret and a reference, a caller says both with only "and" between."""
        current, said = self._open, self._open.said
        usual = sum(length_of(kind).usual for kind in current.kinds)
        for at, piece in enumerate(run.pieces if current.precedes_a_reference else ()):
            if (
                at
                and said >= usual
                and _BESIDES.search(self._line.folded, max(piece.start - 8, 0), piece.start)
            ):
                self._read_however_written(Run(run.pieces[:at], run.corrected))
                self._open, run = self._begin(is_reference=True), Run(run.pieces[at:])
                break
            said += len(piece.symbols)
        self._read_however_written(run)

    def _read_however_written(self, run: Run) -> None:
        """A price, time or date that is no part of a secret stands apart, and changes nothing."""
        parts = [(True, run)]
        if not run.is_plain:
            parts = run.split(self._belonging(run).dictated().__contains__)
        for is_dictated, part in parts:
            if is_dictated:
                self._read_run(part)
            else:
                self.dictations.append(Dictation(runs=[part]))
            self._previous = part

    def _read_run(self, run: Run) -> None:
        belonging = self._belonging(run)
        previous, lead = self._previous, belonging.lead
        other_words = count_other_words(lead)
        is_named = isinstance(previous, Cue) and not other_words and not CLAUSE_BREAK.search(lead)
        if self._is_too_long_for_its_label(run):
            target = self._open = self._begin()
            is_named = False
        elif is_an_ending(run, self._line.folded) and self._awaits_no_ending():
            target = Dictation(is_reference=True, is_named=True)
            self.dictations.append(target)
        elif belonging.labels_a_thing():
            target = self._open = self._begin(is_reference=True)
        elif not self._open.is_awaited and is_read_from_a_message(run, self._lines):
            target = self._open = self._begin(Kind.ONE_TIME_CODE)
        elif belonging.continues():
            target = self._open
            target.corrected |= bool(target.runs) and is_correction(lead)
        else:
            target = Dictation()
            self.dictations.append(target)
            if belonging.interrupts():
                self._open = target
        target.is_named |= is_named and not target.runs
        target.add(run, self._line)
        self._card_in_call |= target.said >= length_of(Kind.CARD).usual
        if target is self._open:
            self._idle = 0

    def _is_too_long_for_its_label(self, run: Run) -> bool:
        """A phone number or a price cannot be a card's length, whatever it is called."""
        label = self._previous
        if not isinstance(label, Cue) or len(run.symbols) < _LONGER_THAN_A_PHONE_NUMBER:
            return False
        is_short = _SHORT_THING.match(self._line.folded, label.start)
        return bool(is_short) and not self._open.kinds

    def _awaits_no_ending(self) -> bool:
        """The last digits of a phone or a card are no secret, but those of an id or a PIN are."""
        kinds = self._open.kinds
        is_unbegun = self._open.said <= 1  # "The one ending 4410."
        if not kinds and self._idle == 0 and self._open.said == _BEFORE_THE_LAST_FOUR:
            return self._open.is_reference
        return not kinds or (is_unbegun and kinds in ((Kind.ONE_TIME_CODE,), (Kind.CARD,)))

    def _belonging(self, run: Run) -> Belonging:
        return Belonging(run, self._line, self._open, self._previous, self._idle)


def _with(kinds: tuple[str, ...], kind: str) -> tuple[str, ...]:
    return kinds if kind in kinds else (*kinds, kind)


def _is_meant(cue: Cue, line: Line) -> bool:
    """Not a common word of the turn's own language, an amount's card, or a health marker."""
    if line.languages and line.folded[cue.start : cue.end] in line.languages[0].common:
        return False
    if cue.label in (Kind.CARD, Kind.BANK_ACCOUNT) and _IS.match(line.folded, cue.end):
        return not _AMOUNT_OF.search(line.folded, max(cue.start - 30, 0), cue.start)
    return not line.text.startswith(marker(Kind.HEALTH), cue.start)


def _outside(cues: Sequence[Cue], runs: Sequence[Run]) -> list[Run]:
    """The runs without the pieces that belong to a cue, as in "CVV" or "one-time code"."""
    if not cues:
        return list(runs)
    covered = {position for cue in cues for position in range(cue.start, cue.end)}
    parts = (part for run in runs for part in run.split(lambda piece: piece.start in covered))
    return [part for is_covered, part in parts if not is_covered]
