"""Finds the runs of digits and spelled letters in one line, however they were said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from callmemory.language.calendar import MONTH_NUMBERS
from callmemory.language.numbers import ORDINALS
from callmemory.language.patterns import vocabulary
from callmemory.redaction.lines import Line, any_of
from callmemory.redaction.number_words import HOMOPHONES, LETTERS, NUMBER_WORDS, read_digits

# Ids, prices, dates and times are each one token, so that their digits join no run.
_NEVER_SECRET = any_of(r"""
    [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    [$£€¥] ?\d{1,7}(?:,\d{3}){0,4}(?:\.\d\d?)?(?!\d)
    (?<!\d[-/.:])(?:19|20)\d\d-[01]\d-[0-3]\d(?:t[\d:.]{5,18}z?)?(?![-/.:]?\d)
    (?<!\d[-/.:])[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d(?![-/.:]?\d)
    (?<!\d[-/.:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?![-/.:]?\d)
    (?<!\d[-/.:])\d{1,3}\.\d{2,17}(?![-/.:]?\d)
    \d{1,2}(?:st|nd|rd|th|am|pm)\b
""")
_TOKEN = re.compile(
    rf"(?=[\w$£€¥\0])(?:(?P<other>{_NEVER_SECRET}|\0+)|x-ray"
    r"|[a-z]{3,20}(?=\d{12,19}\b)|\d{12,19}(?=[a-z]{3,20}\b)|[a-z0-9]+(?:'[a-z]+)?|[^\W\d]+)"
)
_PAUSE = re.compile(r"[,.;:/?!]| -")
_IBAN_START = re.compile(r"[a-z]{2}\d\d")
_LONGEST_NUMBER_IN_WORDS = 10

CORRECTIONS = vocabulary("sorry no wait mean meant actually rather correction oops scratch not")
FILLERS = CORRECTIONS | vocabulary(
    """um umm uh uhh er erm ah eh hm hmm mm mhm like and then dash hyphen space slash dot stroke
    comma okay ok so yeah noise unk inaudible capital lowercase uppercase letter followed by"""
)
_RESUMING = FILLERS | {"it's"}
_UNITS = vocabulary(
    """dollar dollars buck bucks pound pounds quid euro euros cent cents pence percent usd gbp eur
    am pm o'clock digit digits numbers characters moment sec second seconds minute minutes hour
    hours day days week weeks month months year years people guests tickets items nights seats
    rooms times miles points more"""
)
_AFTER_A_PREPOSITION = vocabulary("the my your his her our their this that me you be an")
_BEFORE_A_COUNT = vocabulary("first next last final other remaining middle")
_AFTER_I = vocabulary("mean meant think said have had got heard am was need want will can")


class Piece(NamedTuple):
    """One number or letter: "4111", "forty two", "double five", "bravo"."""

    line: int
    start: int
    end: int
    symbols: str
    doubtful: bool
    """It may be an ordinary word: "for", "oh", "a"."""
    opens_group: bool


@dataclass
class Run:
    """Pieces with nothing but punctuation and fillers between them."""

    pieces: list[Piece]
    corrected: bool = False

    @property
    def symbols(self) -> str:
        return "".join(piece.symbols for piece in self.pieces)

    @property
    def line(self) -> int:
        return self.pieces[0].line

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def end(self) -> int:
        return self.pieces[-1].end


def group_lengths(pieces: Sequence[Piece]) -> tuple[int, ...]:
    """(3, 2, 4) for "123-45-6789", and for the same digits said with pauses."""
    lengths: list[int] = []
    for piece in pieces:
        if piece.opens_group or not lengths:
            lengths.append(0)
        lengths[-1] += len(piece.symbols)
    return tuple(lengths)


def find_runs(line: Line, index: int) -> list[Run]:
    return [run for run in _Reader(line, index).runs() if run.pieces and _is_dictated(run, line)]


def _is_dictated(run: Run, line: Line) -> bool:
    """Doubtful words are a run only where there are several, or they end a short line."""
    if len(run.pieces) > 2 or any(not piece.doubtful for piece in run.pieces):
        return True
    ends_line = len(line.text) - run.end <= 3
    return ends_line and (len(run.symbols) > 1 or _RESUMING.issuperset(_words_before(run, line)))


def _words_before(run: Run, line: Line) -> list[str]:
    return re.findall(r"[\w']+", line.folded[: run.start])


class _Reader:
    def __init__(self, line: Line, index: int) -> None:
        self._line = line
        self._index = index
        self._tokens = list(_TOKEN.finditer(line.folded))
        self._words = ["" if token.lastgroup else token[0] for token in self._tokens]

    def runs(self) -> Iterator[Run]:
        run, at, after_filler = Run([]), 0, False
        while at < len(self._words):
            word = self._words[at]
            symbols, taken, doubtful = self._read(at, run)
            if symbols:
                start, end = self._tokens[at].start(), self._tokens[at + taken - 1].end()
                opens = after_filler or self._opens_group(at, run)
                run.pieces.append(Piece(self._index, start, end, symbols, doubtful, opens))
            elif run.pieces and self._is_filler(at):
                run.corrected |= word in CORRECTIONS
            elif run.pieces:
                self._drop_quantity(run, at)
                yield run
                run = Run([])
            after_filler = not symbols
            at += taken or 1
        yield run

    def _read(self, at: int, run: Run) -> tuple[str, int, bool]:
        """The symbols said at this word, the number of words that say them, and any doubt."""
        word = self._words[at]
        if not word.isalpha() and word != "x-ray":
            return ("" if "'" in word or self._is_count(at) else word), 1, False
        if word in NUMBER_WORDS and not self._is_count(at):
            return *read_digits(self._words_to_pause(at)), False
        if word in HOMOPHONES:
            is_word = self._next(at) in _AFTER_A_PREPOSITION
            return ("" if is_word else HOMOPHONES[word]), 1, True
        if word in MONTH_NUMBERS and self._is_year(at + 1) and not self._is_spelling(run):
            return f"{MONTH_NUMBERS[word]:02}", 1, False
        if word in LETTERS or word == "x-ray":
            if word == "i" and self._next(at) in _AFTER_I:
                return "", 1, False
            return LETTERS.get(word, "x"), 1 + self._example_length(at), True
        return (word if len(word) <= 4 and self._is_letter_block(at, run) else ""), 1, True

    def _is_letter_block(self, at: int, run: Run) -> bool:
        """The "GB" and the "WEST" of an IBAN."""
        word = self._words[at]
        if len(word) == 4 and 0 < len(run.pieces) <= 4 and _IBAN_START.fullmatch(run.symbols):
            return True
        written = self._line.text[self._tokens[at].start() : self._tokens[at].end()]
        is_block = written.isupper() and not (word in FILLERS or word in _UNITS)
        return word == "gb" or (is_block and word.isascii() and word != "is")

    def _example_length(self, at: int) -> int:
        """The words after the letter in "B as in boy" and "B for Bravo"."""
        following = self._words[at + 1 : at + 4]
        for link in (["as", "in"], ["for"], ["like"]):
            example = following[len(link) : len(link) + 1]
            if following[: len(link)] == link and example and example[0][:1] == self._words[at]:
                return len(link) + 1
        return 0

    def _is_count(self, at: int) -> bool:
        """The "four" of "the next four are"."""
        if at == 0 or self._words[at - 1] not in _BEFORE_A_COUNT or self._pause_before(at):
            return False
        following = self._next(at)
        is_small = self._words[at].isalpha() or len(self._words[at]) == 1
        is_followed = following in NUMBER_WORDS or following in HOMOPHONES or following.isdigit()
        return is_small and not is_followed and self._words[max(at - 2, 0)] in ("the", "your")

    def _is_year(self, at: int) -> bool:
        word = self._words[at] if at < len(self._words) else ""
        is_year = word in ("twenty", "thirty", "two", "of") or re.fullmatch(r"(20)?[23]\d", word)
        return bool(is_year) and self._next(at) not in ORDINALS

    def _is_spelling(self, run: Run) -> bool:
        return bool(run.pieces) and run.pieces[-1].symbols.isalpha()

    def _is_filler(self, at: int) -> bool:
        word = self._words[at]
        if word == "of":
            return self._words[at - 1] in MONTH_NUMBERS
        return word in FILLERS or (word == "i" and self._next(at) in FILLERS)

    def _opens_group(self, at: int, run: Run) -> bool:
        if not run.pieces or self._pause_before(at):
            return True
        return any(len(word) > 1 and not word.isalpha() for word in self._words[at - 1 : at + 1])

    def _drop_quantity(self, run: Run, at: int) -> None:
        """Take "forty dollars" or the "3" of "1111, 3 pizzas" off the end of a run."""
        last = run.pieces[-1]
        if len(last.symbols) > 6 or last.end != self._tokens[at - 1].end():
            return
        if self._pause_before(at):
            return
        if self._words[at] in _UNITS or self._words[at] in ORDINALS:
            pair = len(run.pieces) > 1 and run.pieces[-2].opens_group and not last.opens_group
            del run.pieces[-2 if pair else -1 :]
        elif last.symbols in ("i", "a") and last.opens_group:
            run.pieces.pop()
        elif len(run.pieces) > 1 and len(last.symbols) <= 2:
            previous = run.pieces[-2]
            is_written = self._line.folded[previous.start : previous.end].isdigit()
            if is_written and len(previous.symbols) >= 4 and self._pause_before(at - 1):
                run.pieces.pop()

    def _words_to_pause(self, at: int) -> list[str]:
        """The words from here to the next pause: "forty, two" is not forty-two."""
        end, limit = at + 1, min(at + _LONGEST_NUMBER_IN_WORDS, len(self._words))
        while end < limit and not self._pause_before(end):
            end += 1
        return self._words[at:end]

    def _next(self, at: int) -> str:
        """The word after this one, unless a pause comes first."""
        has_next = at + 1 < len(self._words) and not self._pause_before(at + 1)
        return self._words[at + 1] if has_next else ""

    def _pause_before(self, at: int) -> bool:
        start, end = self._tokens[at - 1].end(), self._tokens[at].start()
        return _PAUSE.search(self._line.folded, start, end) is not None
