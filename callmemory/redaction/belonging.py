"""Whether a run belongs to the number that is being dictated."""

import re
from difflib import SequenceMatcher
from functools import cached_property

from callmemory.redaction.cues import LINKING_WORDS, Cue, Topic
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.formats import iban_length, is_phone_number, length_of
from callmemory.redaction.languages import any_of, phrases
from callmemory.redaction.lines import Line
from callmemory.redaction.runs import Form, Piece, Run
from callmemory.redaction.scanning import CORRECTIONS
from callmemory.redaction.surroundings import (
    CLAUSE_BREAK,
    NEARBY,
    WORD,
    count_other_words,
    is_a_count,
    is_a_year,
)
from callmemory.tenants.redaction import Kind

_SHORTEST_CARD = 12
_LONGEST_PART = 5
WORDS_OF_A_REMARK = 4
_STATES = re.compile(rf"{any_of('is')} $")
_RESTATES = re.compile(rf", {any_of('it_is')} [^,.;?!]*$")
_SENTENCE_END = re.compile(r"[.?!] ")
_ENDS_CLAUSE = re.compile(r"\s*(?:[,.;?!]|$)")
_INTRODUCED = re.compile(rf"(?:\b{any_of('introduces')}|[:=])\W*$")
_YEAR = re.compile(r"20[0-3]\d")
_QUANTITY, _GUESS = phrases("quantity"), phrases("guessing")


class Belonging:
    def __init__(
        self, run: Run, line: Line, current: Dictation, previous: Cue | Run | None, idle: int
    ) -> None:
        """`previous` is the last cue or run of the sentence. `idle` counts turns with no digit."""
        self._run = run
        self._line = line
        self._open = current
        self._previous = previous
        self._idle = idle

    def dictated(self) -> set[Piece]:
        """The pieces of the run that count as bare digits, whatever the recogniser made of them."""
        run, current, lead = self._run, self._open, self.lead
        continues = self.continues() and not self.labels_a_thing()
        if continues and current.runs and self._line.by_agent != current.by_agent:
            is_read_back = run.symbols in current.recent or current.is_unfinished
            return {piece for piece in run.pieces if is_read_back or piece.form is Form.PLAIN}
        is_secret = continues and current.kinds and (current.is_explicit or current.runs)
        lengths = [length_of(kind) for kind in current.kinds if is_secret]
        usual, most = sum(n.usual for n in lengths), sum(n.most for n in lengths)
        may_be_a_card = not is_secret and (
            len(run.symbols) >= _SHORTEST_CARD or not (current.kinds or count_other_words(lead))
        )
        said = current.said if continues and not is_correction(lead) else 0
        pieces: set[Piece] = set()
        for piece in run.pieces:
            goes_on = pieces and self._line.folded[piece.start - 2 : piece.start - 1].isalnum()
            is_expiry = piece.form is Form.DATE and len(piece.symbols) <= 4 and said >= 15
            if (
                piece.form is Form.PLAIN
                or said < usual
                or (is_secret and piece.form is Form.DATE and _ends_a_year(piece, run))
                or (is_secret and run.corrected)
                or (goes_on and said + len(piece.symbols) <= most)
                or (may_be_a_card and piece.form is Form.FORMATTED and said != 16)
                or (is_expiry and run.pieces[0].form is Form.PLAIN)
            ):
                pieces.add(piece)
                said += len(piece.symbols)
        return pieces

    def continues(self) -> bool:
        run, current, lead = self._run, self._open, self.lead
        said, other_words = self._line.folded, count_other_words(lead)
        if current.runs and self._has_ended_before():
            return False
        if current.runs and self._line.by_agent != current.by_agent:
            return not other_words or (len(run.symbols) > 2 and run.symbols in current.recent)
        if current.kinds and len(run.symbols) == 1 and said.startswith(" of ", run.end):
            return False
        if current.kinds and is_a_year(run, said):
            return Kind.EXPIRY in current.kinds
        is_unlike = not current.could_be(run) or run.symbols.endswith("00")
        is_aside = bool(current.kinds) and self._previous is None and is_unlike
        if self._line.by_agent and not current.runs and (current.is_asked or is_aside):
            return current.could_be(run) and not other_words
        if not other_words:
            return True
        if not current.kinds:
            return other_words <= 2 and (not current.runs or self._previous is None)
        if current.could_have_ended:
            return other_words <= 2 and self._is_another_try()
        if current.runs:
            return len(run.symbols) > 2 or self._ends_clause()
        return self._begins_the_secret()

    def _is_another_try(self) -> bool:
        """As in "6318. No, better 6381" and "1984, or 1985"."""
        lead = _SENTENCE_END.split(self.lead)[-1]
        is_alike = self._idle <= 2 and len(self._run.symbols) == self._open.said
        return is_alike and self._ends_clause() and bool(is_correction(lead) or _GUESS.search(lead))

    def _begins_the_secret(self) -> bool:
        """Whether a number among other words is the one that was announced."""
        run, current, lead = self._run, self._open, self.lead
        if current.is_explicit and self._idle <= 1 and not self._line.by_agent:
            is_answer = current.is_asked and self._idle == 1
            is_amount = _QUANTITY.search(lead[-12:])
            is_bare = run.is_plain and len(run.digits) >= 4 and not is_amount
            if current.could_be(run) and (is_answer or is_bare):
                return True
        if not (run.is_plain or isinstance(self._previous, Cue) or len(run.pieces) > 2):
            return False
        is_fresh = self._idle <= 1 or self._ends_clause()
        length = sum(len(p.symbols) for p in run.pieces if p.form is not Form.DATE)
        is_long = length >= (11 if current.kinds == (Kind.CARD,) else 9)
        return is_long or (is_fresh and _INTRODUCED.search(lead) is not None)

    def _has_ended_before(self) -> bool:
        """A secret ends where it ends: it takes no ordinary number that is said after it."""
        run, current, lead = self._run, self._open, self.lead
        by_other = self._line.by_agent != current.by_agent
        if is_a_count(run, self._line.folded) and (current.is_whole or len(run.symbols) < 3):
            return not (by_other and len(run.symbols) == 3 and run.symbols in current.recent)
        if by_other:
            is_stated = (
                _STATES.search(lead) or is_a_count(run, self._line.folded) or not run.is_plain
            )
            is_a_remark = current.said >= _LONGEST_PART and bool(is_stated)
            may_be_apart = current.could_have_ended or not current.kinds or is_a_remark
            may_echo = run.is_plain or len(run.symbols) > 2
            return may_be_apart and not (may_echo and _is_echo(run.symbols, current.recent))
        is_whole = (
            current.kinds and current.is_whole and current.said >= iban_length(current.recent[:2])
        )
        remark = [word for word in WORD.findall(lead) if word not in LINKING_WORDS]
        if is_whole and len(remark) >= WORDS_OF_A_REMARK and not is_correction(lead):
            return True
        may_be_over = current.could_have_ended and Kind.BANK_ACCOUNT not in current.kinds
        is_year = may_be_over and _YEAR.fullmatch(run.symbols) and not is_correction(lead)
        is_round = is_year or (run.symbols.endswith("000") and current.is_whole)
        if (is_round and WORD.search(lead)) or (
            count_other_words(lead) and _QUANTITY.search(lead[-12:])
        ):
            return True
        if not current.kinds and len(run.symbols) >= 15 and current.said > 4:
            return True
        if current.is_reference and _STATES.match(lead):  # "The lock on unit 88 is 0451."
            return True
        if current.is_reference and any(word not in LINKING_WORDS for word in WORD.findall(lead)):
            return True
        if (current.is_whole or current.said >= 10) and is_phone_number(run.pieces):
            return current.said >= iban_length(current.recent[:2])
        has_room = Kind.BANK_ACCOUNT in current.kinds or current.said != 16 or not current.kinds
        is_short = len(run.symbols) < 3 and run.line != current.runs[-1].line
        return current.is_whole and is_short and not (has_room or is_correction(lead))

    def interrupts(self) -> bool:
        """Whether a number that has nothing to do with the open one takes its place."""
        current = self._open
        if current.runs and self._line.by_agent != current.by_agent and self._idle <= 1:
            return len(self._run.symbols) >= 4 and not current.is_unfinished
        return not current.is_unfinished or (len(self._run.symbols) >= 4 and self._ends_clause())

    def _ends_clause(self) -> bool:
        return _ENDS_CLAUSE.match(self._line.folded, self._run.end) is not None

    def labels_a_thing(self) -> bool:
        is_thing = isinstance(self._previous, Cue) and self._previous.label is Topic.THING
        is_joined = _RESTATES.match(self.lead) or not CLAUSE_BREAK.search(self.lead)
        return is_thing and not count_other_words(self.lead) and bool(is_joined)

    @cached_property
    def lead(self) -> str:
        """The words between the last cue or run and this one."""
        since = self._previous.end if self._previous else 0
        return self._line.folded[max(self._run.start - NEARBY, since) : self._run.start]


def _ends_a_year(piece: Piece, run: Run) -> bool:
    """True of the "27" of "September 20, 27"."""
    return len(run.pieces) == 3 and piece is run.pieces[2] and run.pieces[1].symbols == "20"


def _is_echo(symbols: str, heard: str) -> bool:
    """Whether these are some of the same digits, though a few may have been misheard."""
    said, heard = symbols[:NEARBY].replace("o", "0"), heard.replace("o", "0")
    match = SequenceMatcher(None, said, heard, autojunk=False).find_longest_match()
    return match.size >= min(len(symbols), 3 if len(symbols) <= 6 else 4)


def is_correction(lead: str) -> bool:
    return not CORRECTIONS.isdisjoint(WORD.findall(lead))
