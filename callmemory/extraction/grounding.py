"""Whether the details of a text that a model wrote are in the turns that it cites.

An email address, an amount, or three or more digits (a reference, a phone number) must be there,
spoken or written. A date, a name or a small number that is not found is only a doubt, since there
are too many ways to say one.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, cached_property
from typing import Literal, NamedTuple

from text_to_num import alpha2digit

from callmemory.calls.conversation import Conversation, ToolUse
from callmemory.extraction import tools
from callmemory.extraction.evidence import screen, text_of, with_neighbours
from callmemory.extraction.wording import NEGATION, names
from callmemory.language import dates
from callmemory.language.numbers import canonical, numerals, readings
from callmemory.language.words import blank_noise, content_stems, squash, words

_NUMBERS_READ_IN = frozenset({"da", "de", "en", "es", "fr", "it", "nl", "pt"})
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_ADDRESS_STARTS = r"\b(?<!\bdot )(?<!underscore )(?<!\bdash )"
_NUMBER = re.compile(
    r"(?P<pairs>\d\d(?:[ .]\d\d){3,})(?!\d)"
    r"|(?P<whole>\d{1,3}(?:[,.\u202f\xa0]\d{3})+(?!\d)|\d+)(?:[.,](?P<cents>\d\d?)(?![.,]?\d))?"
)
_THOUSANDS = re.compile(r"(?<=\d)[.\s](?=\d{3}(?!\d))")
_CURRENCY_BEFORE = re.compile(r"(?:[$£€¥₹₩]|USD|EUR|GBP|CHF) ?$")
_CURRENCY_AFTER = re.compile(r"(?i) ?(?:[$£€¥₹₩円元]|(?:usd|eur|gbp|d[oó]l+ar|pound|peso|reais))")
_YEAR = re.compile(r"(?:19|20)\d\d")
_IDEOGRAPHS = re.compile("[\u30a1-\u30fc]{2,}|[\u3400-\u9fff]{2,}")
_PHONE_DIGITS = 7
_ROOT_LETTERS = 4
"""Words that begin alike count as one, since only English is stemmed."""
_JOINING_WORDS = 1
_ANY_DAY = date(2000, 1, 1)


class _Detail(NamedTuple):
    kind: Literal["email", "amount", "digits", "small_number", "year", "date", "name"]
    written: str
    value: str


def _details(text: str, today: date, language: str) -> Iterator[_Detail]:
    yield from (_Detail("email", email, email.lower()) for email in _EMAIL.findall(text))
    text = _EMAIL.sub("_", text)
    for mention in reversed(dates.mentions(text, today)) if language == "en" else ():
        yield _Detail("date", text[mention.start : mention.end], mention.reading.first.isoformat())
        text = f"{text[: mention.start]}_{text[mention.end :]}"
    yield from map(_number, _NUMBER.finditer(text))
    # German capitalises every noun.
    named = [*(names(text) if language != "de" else ()), *_IDEOGRAPHS.finditer(text)]
    yield from (_Detail("name", name[0], squash(name[0])) for name in named)


def _number(number: re.Match[str]) -> _Detail:
    text, written = number.string, number[0]
    whole = re.sub(r"\D", "", number["pairs"] or number["whole"])
    value = canonical(f"{whole}.{number['cents'] or ''}")
    before = text[max(0, number.start() - 4) : number.start()]
    if _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(text, number.end()):
        return _Detail("amount", written, value)
    if _YEAR.fullmatch(written) and not re.search(r"(?:[A-Z]|\D-)$", before):
        return _Detail("year", written, value)
    return _Detail("digits" if len(whole) >= 3 else "small_number", written, value)


class _Source:
    """Some turns, with each speaker's joined so that a number may run over several."""

    def __init__(self, texts: Sequence[str], today: date, language: str) -> None:
        self._written = " | ".join(" ".join(blank_noise(text).split()) for text in texts)
        self._letters = squash(self._written)
        self._today = today
        self._language = language
        self.emails = {email.lower() for email in _EMAIL.findall(self._written)}

    def holds(self, detail: _Detail) -> bool:
        value = detail.value
        match detail.kind:
            case "email":
                return value in self.emails or self._spells(value)
            case "amount":
                whole, _, cents = value.partition(".")
                in_cents = canonical(whole + cents.ljust(2, "0"))
                in_parts = {whole, canonical(cents.ljust(2, "0"))} <= self._numbers
                return value in self._numbers or in_cents in self._numbers or in_parts
            case "digits":
                # A phone number may be written in groups that were not spoken as such.
                longer = (number for number in self._numbers if len(number) >= _PHONE_DIGITS)
                return value in self._numbers or any(value in number for number in longer)
            case "small_number":
                on_twelve_hour_clock = str(int(float(value)) - 12)
                return value == "0" or not self._numbers.isdisjoint({value, on_twelve_hour_clock})
            case "year":
                return value in self._numbers or 0 <= int(value) - self._today.year <= 1
            case "date":
                return value in self._days or squash(detail.written) in self._letters
            case "name":
                return value.removesuffix("s") in self._letters

    @cached_property
    def _in_digits(self) -> str:
        """English number words are left for `readings`, which knows more ways to say them."""
        if self._language == "en" or self._language not in _NUMBERS_READ_IN:
            return self._written
        return str(alpha2digit(self._written, self._language, 0))

    @cached_property
    def _numbers(self) -> set[str]:
        return readings(self._in_digits) | readings(_THOUSANDS.sub("", self._in_digits))

    @cached_property
    def _days(self) -> set[str]:
        days = {self._today, *dates.possible_days(self._written, self._today)}
        return {day.isoformat() for day in days}

    def _spells(self, email: str) -> bool:
        """Whatever the language's words for "dot" and "at", and however it is split into words."""
        pieces = (" ?".join(piece) for piece in re.findall(r"[a-z0-9]+", email))
        spoken = re.compile(_ADDRESS_STARTS + r"(?: \w+){0,3} ?".join(pieces) + r"\b")
        return any(map(spoken.search, self._spellings))

    @cached_property
    def _spellings(self) -> list[str]:
        """With numbers as words, as in "tenfold", and as digits."""
        text, position = _EMAIL.sub("|", self._in_digits), 0
        pieces: list[str] = []
        for start, end, digits in numerals(text):
            pieces += text[position:start], digits
            position = end
        as_digits = "".join(pieces) + text[position:]
        said = (_EMAIL.sub("|", self._written), as_digits)
        return [" ".join(words(each)).replace("'", "") for each in said]


class Grounding:
    """Checks texts against one call."""

    def __init__(self, conversation: Conversation, language: str) -> None:
        self._conversation = conversation
        self._today = conversation.started_at.date()
        self._language = language
        self._source = cache(self._read)

    def cite(self, text: str, turns: Sequence[int]) -> tuple[int, ...]:
        """The turns, and any other that the text took an exact detail from or a tool amended."""
        cited = set(turns)
        every = range(len(self._conversation.turns))
        for detail in self._missing(text, turns):
            nearest = sorted(every, key=lambda at: abs(at - max(turns, default=0)))
            places = [*((at,) for at in nearest), tuple(with_neighbours(turns, self._conversation))]
            cited.update(next((place for place in places if self._source(place).holds(detail)), ()))
        return tuple(sorted(cited | self._later_tools(text, max(cited, default=0))))

    def bears_out(self, text: str, turns: Sequence[int]) -> bool:
        return not self._missing(text, turns)

    def doubts(self, text: str, turns: Sequence[int]) -> tuple[str, ...]:
        """For the model that reviews the text."""
        missing = self._missing(text, turns)
        unsure = [detail for detail in self._not_found(text, turns) if detail not in missing]
        doubts = [
            f"{label}: {', '.join(detail.written for detail in details)}"
            for label, details in (("Never said, so must go", missing), ("Not matched", unsure))
            if details
        ]
        if screen(text):
            doubts.append("Thrown away as worded")
        said = self._conversation.turns
        failed = (at for at in turns if isinstance(t := said[at], ToolUse) and tools.failed(t))
        return (*doubts, *(f"Turn {at} seems to report a failure" for at in failed))

    def _missing(self, text: str, turns: Sequence[int]) -> list[_Detail]:
        """The exact details that are not there. In a language whose numbers code cannot read,
        it can be sure only of an email address that is written otherwise."""
        if self._language in _NUMBERS_READ_IN:
            exact = {"email", "amount", "digits"}
        else:
            exact = {"email"} if self._source(tuple(turns)).emails else set()
        return [detail for detail in self._not_found(text, turns) if detail.kind in exact]

    def _not_found(self, text: str, turns: Sequence[int]) -> list[_Detail]:
        source = self._source(tuple(turns))
        details = dict.fromkeys(_details(text, self._today, self._language))
        return [detail for detail in details if not source.holds(detail)]

    def _later_tools(self, text: str, after: int) -> set[int]:
        """Those that name one of the text's references again, perhaps to cancel it."""
        references = [d for d in _details(text, self._today, "") if d.kind == "digits"]
        return {
            at
            for at, turn in enumerate(self._conversation.turns)
            if at > after and turn.role == "tool"
            if any(reference.written in text_of(turn) for reference in references)
        }

    def _read(self, numbers: tuple[int, ...]) -> _Source:
        turns = [self._conversation.turns[at] for at in numbers]
        roles = ("caller", "agent", "tool")
        texts = [" ".join(text_of(turn) for turn in turns if turn.role == role) for role in roles]
        return _Source(texts, self._today, self._language)


def adds_nothing(merged: str, sources: Sequence[str]) -> bool:
    """Whether a merged text has only the details, and nearly only the words, of its sources."""
    if NEGATION.search(merged) and not any(map(NEGATION.search, sources)):
        return False
    source = _Source(sources, _ANY_DAY, "en")
    had = {stem[:_ROOT_LETTERS] for text in sources for stem in content_stems(text)}
    roots = {stem[:_ROOT_LETTERS] for stem in content_stems(merged)}
    new = [root for root in roots - had if len(root) > 2]
    return len(new) <= _JOINING_WORDS and all(map(source.holds, _details(merged, _ANY_DAY, "")))
