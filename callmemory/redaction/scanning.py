"""Finds the runs of digits and spelled letters in one line, however they were said."""

import re
from collections.abc import Iterator, Sequence

from callmemory.language.numbers import ORDINALS
from callmemory.language.patterns import vocabulary
from callmemory.redaction.dates import MONTH_NUMBERS
from callmemory.redaction.languages import OTHER, words
from callmemory.redaction.lines import Line
from callmemory.redaction.number_words import (
    HOMOPHONES,
    LETTERS,
    NUMBER_WORDS,
    is_numeral,
    read_digits,
    read_digits_in,
)
from callmemory.redaction.runs import Form, Piece, Run

_TOKEN = re.compile(
    r"""(?=[\w$£€¥\0])(?:
    (?P<other>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\0+
        |(?<![-/.:\d])\d{1,3}\.\d{5,17}(?![-/.:]?\d)
        |(?:19|20)\d\d-[01]\d-[0-3]\dt[\d:.]{5,18}z?)
    |(?P<DATE>(?<!\d[-/.:])
        (?:(?:19|20)\d\d-[01]\d-[0-3]\d|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d)(?![-/.:]?\d))
    |(?P<FORMATTED>[$£€¥]\ ?\d{1,7}(?:[,.]\d{3}){0,4}(?:[.,]\d\d?)?(?![-/.:]?\d)
        |\d{1,7}(?:[,. ]\d{3}){0,2}(?:[.,]\d\d?)?\ ?[€%](?!\ ?\d)
        |(?<![\d,.])\d{1,3}(?:\.\d{3}){0,2},\d\d(?![-/.:,]?\d)
        |(?<!\d[-/.:])(?:[0-2]?\d[:h][0-5]\d(?::[0-5]\d)?|\d{1,3}\.\d{2,3})(?![-/.:]?\d)
        |(?<![\d,.])\d{1,3}[,.]\d{3}(?=\ (?:dollars|pounds|euros?|pesos|reais)\b)
        |(?<![\d,.-])[1-9]\d{0,2},000(?![-/.:,]?\d)
        |\d{1,2}(?:st|nd|rd|th|am|pm|er?|eme|o)\b)
    |x-ray|(?:pin|cvv|cvc|ssn)(?=\d{3})|[a-z]{3,20}(?=\d{12,19}\b)|\d{12,19}(?=[a-z]{3,20}\b)
    |[a-z0-9]+(?:'[a-z]+)?|[^\W\d]+)""",
    re.VERBOSE,
)
_PAUSE = re.compile(r"[,.;:/?!]| -")
_IBAN_START = re.compile(r"[a-z]{2}\d\d")
_OF = ("of", "de", "del")
_YEAR_BEGINS = re.compile(rf"twenty|thirty|two|{'|'.join(_OF)}|(?:20)?[23]\d")
_LONGEST_NUMBER_IN_WORDS = 10

CORRECTIONS = words("corrections")
FILLERS = CORRECTIONS | words("fillers")
_RESUMING = FILLERS | {"it's"}
UNITS, FORMATS = words("units"), words("formats")
_BEFORE_AN_EXAMPLE = [[word] for word in words("before_an_example")]
_AFTER_A_PREPOSITION = vocabulary("the my your his her our their this that me you be an")
_BEFORE_A_COUNT = vocabulary("first next last final other remaining middle")
_WHICH = vocabulary("the new old current right")
_AFTER_I = vocabulary("mean meant think said have had got heard am was need want will can")


def find_runs(line: Line, index: int) -> list[Run]:
    return [run for run in _Reader(line, index).runs() if run.pieces and _is_dictated(run, line)]


def runs_by_line(lines: Sequence[Line]) -> list[list[Run]]:
    return [find_runs(line, index) for index, line in enumerate(lines)]


def _is_dictated(run: Run, line: Line) -> bool:
    """Doubtful words are a run only where there are several, or they end a short line."""
    if len(run.pieces) > 2 or any(not piece.doubtful for piece in run.pieces):
        return True
    ends_line = len(line.text) - run.end <= 3
    return ends_line and (len(run.symbols) > 1 or _RESUMING.issuperset(_words_before(run, line)))


def _words_before(run: Run, line: Line) -> list[str]:
    return re.findall(r"[\w']+", line.folded[: run.start])


def _last_number_length(run: Run) -> int:
    """Two pieces for "twelve fifty", and otherwise one."""
    is_pair = len(run.pieces) > 1 and run.pieces[-2].opens_group and not run.pieces[-1].opens_group
    return 2 if is_pair else 1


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
                piece = Piece(
                    self._index, start, end, symbols, doubtful, opens, self._form(at, run)
                )
                run.pieces.append(piece)
            elif run.pieces and word in FORMATS and not self._pause_before(at):
                self._mark_as_formatted(run)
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
        if self._tokens[at].lastgroup in Form.__members__:
            return "".join(filter(str.isdigit, self._tokens[at][0])), 1, False
        if not word.isalpha() and word != "x-ray":
            return ("" if "'" in word or self._is_count(at) else word), 1, False
        in_another = self._line.languages and self._read_in_other_languages(at)
        return in_another or self._read_word(at, run)

    def _read_in_other_languages(self, at: int) -> tuple[str, int, bool] | None:
        word, languages = self._words[at], self._line.languages
        for language in languages:
            if word in language.doubtful:
                return str(language.doubtful[word]), 1, True
        readings = [
            read_digits_in(language, self._words_to_pause(at))
            for language in languages
            if word in language.repeats or is_numeral(word, language)
        ]
        digits, taken = max(readings, key=lambda reading: reading[1], default=("", 0))
        if taken:
            return digits, taken, False
        written = self._written(at)
        is_letter = len(word) == 1 and written.isupper() and written.isascii()
        is_common = any(word in x.common or (x is OTHER and len(word) == 1) for x in languages)
        return ("", 1, False) if is_common and not is_letter else None

    def _read_word(self, at: int, run: Run) -> tuple[str, int, bool]:
        word = self._words[at]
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

    def _form(self, at: int, run: Run) -> Form:
        word = self._words[at]
        if word in MONTH_NUMBERS and not any(is_numeral(word, x) for x in self._line.languages):
            return Form.DATE if self._is_year(at + 1) and not self._is_spelling(run) else Form.PLAIN
        # The year that follows a month, which may be said in two halves.
        dated = [p.symbols for p in run.pieces[-3:] if p.form is Form.DATE and len(p.symbols) == 2]
        if dated and run.pieces[-1].form is Form.DATE and dated[1:] in ([], ["20"]):
            return Form.DATE if run.pieces[-1].symbols == dated[-1] else Form.PLAIN
        return Form[self._tokens[at].lastgroup or Form.PLAIN.name]

    def _written(self, at: int) -> str:
        return self._line.text[self._tokens[at].start() : self._tokens[at].end()]

    def _is_letter_block(self, at: int, run: Run) -> bool:
        """The "GB" and the "WEST" of an IBAN."""
        word = self._words[at]
        if len(word) == 4 and 0 < len(run.pieces) <= 4 and _IBAN_START.fullmatch(run.symbols):
            return True
        is_known = word in FILLERS or word in UNITS or word in FORMATS
        is_apart = len(word) > 2 and not run.pieces and not self._next(at)  # "the SMS, 550219"
        is_block = self._written(at).isupper() and not (is_known or is_apart)
        return word == "gb" or (is_block and word.isascii() and word != "is")

    def _example_length(self, at: int) -> int:
        """The words after the letter in "B as in boy" and "B for Bravo"."""
        following = self._words[at + 1 : at + 4]
        for link in (["as", "in"], *_BEFORE_AN_EXAMPLE):
            example = following[len(link) : len(link) + 1]
            if following[: len(link)] == link and example and example[0][:1] == self._words[at]:
                return len(link) + 1
        return 0

    def _is_count(self, at: int) -> bool:
        """The "four" of "the next four are", and the "one" of "the new one is"."""
        if at == 0 or self._pause_before(at):
            return False
        before, following = self._words[at - 1], self._next(at)
        if before not in _BEFORE_A_COUNT and (self._words[at] != "one" or before not in _WHICH):
            return False
        is_small = self._words[at].isalpha() or len(self._words[at]) == 1
        is_followed = following in NUMBER_WORDS or following in HOMOPHONES
        is_followed |= following.isdigit() and (len(following) < 4 or self._words[at].isdigit())
        return is_small and not is_followed and self._words[max(at - 2, 0)] in ("the", "your")

    def _is_year(self, at: int) -> bool:
        word = self._words[at] if at < len(self._words) else ""
        is_year = _YEAR_BEGINS.fullmatch(word) or any(
            is_numeral(word, language) for language in self._line.languages
        )
        return bool(is_year) and self._next(at) not in ORDINALS

    def _is_spelling(self, run: Run) -> bool:
        return bool(run.pieces) and run.pieces[-1].symbols.isalpha()

    def _is_filler(self, at: int) -> bool:
        word = self._words[at]
        if word in _OF:
            return self._words[at - 1] in MONTH_NUMBERS
        return word in FILLERS or (word == "i" and self._next(at) in FILLERS)

    def _opens_group(self, at: int, run: Run) -> bool:
        if not run.pieces or self._pause_before(at):
            return True
        return any(len(word) > 1 and not word.isalpha() for word in self._words[at - 1 : at + 1])

    def _mark_as_formatted(self, run: Run) -> None:
        """The "forty" of "1111, forty dollars"."""
        for at in range(-_last_number_length(run), 0):
            if len(run.pieces[at].symbols) <= 6:
                run.pieces[at] = run.pieces[at]._replace(form=Form.FORMATTED, opens_group=True)

    def _drop_quantity(self, run: Run, at: int) -> None:
        """Take "forty days" or the "3" of "1111, 3 pizzas" off the end of a run."""
        last = run.pieces[-1]
        if len(last.symbols) > 6 or last.end != self._tokens[at - 1].end():
            return
        if self._pause_before(at):
            return
        if self._words[at] in UNITS or self._words[at] in ORDINALS:
            del run.pieces[-_last_number_length(run) :]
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
