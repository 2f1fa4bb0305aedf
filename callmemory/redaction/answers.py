"""Finds the secrets that are words, by the question that they answer or what they are called."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from callmemory.language.sentences import sentence_ends, sentence_spans
from callmemory.redaction import questions
from callmemory.redaction.dates import DATE
from callmemory.redaction.languages import any_of, phrases, words
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import Rule
from callmemory.redaction.needs import SERVICE_NEED
from callmemory.redaction.passwords import OF_A_PASSWORD, find_passwords, speaks_of_signing_in
from callmemory.redaction.questions import Item
from callmemory.redaction.scanning import find_runs
from callmemory.redaction.statements import find_statements, without_punctuation
from callmemory.redaction.surroundings import NEARBY


class Answer(NamedTuple):
    line: int
    start: int
    end: int
    item: Item
    rule: Rule
    lead_in: int = 0
    """Words just before it go too, since "I am" may be a misheard "IM"."""


_LEAD_IN = re.compile(
    rf"(?:[\s,.!?:;\[\]<>-]|{any_of('small_talk')}(?![\w'-])|{any_of('leads_to_an_answer')}\b)*+"
)
_AND = rf"(?:{any_of('and')}|also|so|now|anyway),? "
_END_OF_ANSWER = re.compile(
    rf"\b(?:{_AND})?{any_of('moving_on')}\b"
    rf"|(?P<clause>(?:[.!?;,] |\b{any_of('and')} )(?:{_AND})?{any_of('new_clause')}\b)"
)
_LATER_CLAUSE = re.compile(rf"(?:[.!?] |, {any_of('and')} )(?=(?P<rest>[^.!?]{{1,200}}))")
_ANOTHER_NUMBER = re.compile(rf"\b(?!year){any_of('cue_thing')}\b\D{{1,20}}\d")
_A_THING = phrases("cue_thing", "cue_reference")
_COMMON = words("common")
_STILL_ANSWERING = phrases("still_answering", "birth_date", "security_answer", "name", "password")
_SPEAKS_OF_SELF = phrases("speaks_of_self")
_OF_AN_ADDRESS = re.compile(rf"\d|\b[b-hj-z]\b(?<!'.)|\b{any_of('lives_at')}\b")
_ASKS_FOR_IT = re.compile(rf"\b{any_of('asks_for_it', 'asks_what_is_typed')} ?\?$")
_ASKS_WHAT_IS_TYPED = re.compile(rf"\b{any_of('asks_what_is_typed')} ?\?$")
_GUESS = re.compile(rf"(?:{any_of('small_talk')}\W+)*{any_of('guessing')}\b")
_LIKING = re.compile(r"\W*(?:it's )?(?:i|we) (?:love|like)(?: [\w'-]+){1,3}\W*")
"""Many passwords begin so."""
_SMALL = re.compile(r"\d|[a-z]{3,5}")
_TURNS_ABOUT_A_PASSWORD = 3
_OPENING = 40
_PAUSE = re.compile(r"[,.!?;:>\]]\s+|\0")


def find_answers(lines: Sequence[Line]) -> Iterator[Answer]:
    announced: Item | None = None
    named_at = signing_in_at = -_TURNS_ABOUT_A_PASSWORD - 1
    for index, (line, context) in enumerate(zip(lines, questions.follow(lines), strict=True)):
        item = context.asked
        if line.by_agent:
            spans = _read_back(line, item) if item else iter(())
        else:
            item, announced = item or announced, None
            spans = _answer(line, item) if item else iter(())
        if item is not None:
            for start, end in spans:
                before = line.folded[max(start - NEARBY, 0) : start]
                lead_in = 0 if line.by_agent else len(_PAUSE.split(before)[-1])
                yield Answer(index, start, end, item, Rule.ANSWER, lead_in)
        named_at = index if OF_A_PASSWORD.search(line.folded) else named_at
        signing_in_at = index if speaks_of_signing_in(line) else signing_in_at
        is_named = index - named_at <= _TURNS_ABOUT_A_PASSWORD
        is_signing_in = index - signing_in_at <= _TURNS_ABOUT_A_PASSWORD
        asks = _ASKS_FOR_IT if is_named else _ASKS_WHAT_IS_TYPED
        if (is_named or is_signing_in) and line.by_agent and asks.search(line.folded):
            announced, named_at = Item.PASSWORD, index
        for start, end in find_passwords(line, is_named=is_named, is_signing_in=is_signing_in):
            yield Answer(index, start, end, Item.PASSWORD, Rule.NAMED)
            named_at = index
        for start, end, stated in find_statements(line, verifying=context.verifying):
            if start < end:
                yield Answer(index, start, end, stated, Rule.NAMED)
            elif not line.by_agent:
                announced = stated


def _answer(line: Line, item: Item) -> Iterator[tuple[int, int]]:
    """All of the turn but its small talk and any request: a recogniser may write anything."""
    said, position, ends = line.folded, 0, sentence_ends(line.text)
    for start, end in sentence_spans(line.text) if item is Item.PASSWORD else ():
        if _LIKING.fullmatch(said, start, end):
            yield from without_punctuation(said, start, end)
    for run in find_runs(line, 0) if item in (Item.PASSWORD, Item.SECURITY_ANSWER) else ():
        if run.symbols.isalpha() and len(run.pieces) > 3:
            yield run.start, run.end
    while (start := skip_lead_in(said, position)) < len(said):
        end = _end_of_answer(said, start)
        end = min(end, _next_remark(said, start, item)) if end > start else end
        if end > start:
            if not _is_something_else(line, start, end, item):
                yield from without_punctuation(said, start, end)
            return
        position = next((after for after in ends if after > start), len(said))


def _is_something_else(line: Line, start: int, end: int, item: Item) -> bool:
    """A service need, or a remark with nothing in it of the date or the postcode asked for."""
    said = line.folded
    if item is Item.HEALTH:
        return SERVICE_NEED.search(said, start, end) is not None
    if item not in (Item.BIRTH_DATE, Item.ADDRESS) or _STILL_ANSWERING.search(said):
        return False
    if item is Item.ADDRESS and _OF_AN_ADDRESS.search(said, start, end):
        return False
    numbers = [date[0] for date in DATE.finditer(said, start, end)]
    is_a_count = len(numbers) == 1 and item is Item.BIRTH_DATE and _SMALL.fullmatch(numbers[0])
    return (not numbers or bool(is_a_count)) and _SPEAKS_OF_SELF.search(said, 0, end) is not None


def skip_lead_in(said: str, position: int) -> int:
    lead_in = _LEAD_IN.match(said, position)
    return lead_in.end() if lead_in else position


def _next_remark(said: str, start: int, item: Item) -> int:
    """Where something else follows a short answer, as in "Kowalski. Send 300 to my son"."""
    if item in (Item.BIRTH_DATE, Item.SECURITY_ANSWER, Item.PASSWORD):
        for clause in _LATER_CLAUSE.finditer(said, start):
            rest = clause["rest"]
            wording = re.findall(r"[a-z']{2,}", DATE.sub(" ", rest))
            is_remark = len(wording) >= 3 and sum(word in _COMMON for word in wording) >= 2
            is_small_talk = _LEAD_IN.fullmatch(rest) or _STILL_ANSWERING.search(rest)
            is_remark &= _GUESS.match(rest) is None
            if (is_remark or _ANOTHER_NUMBER.search(rest)) and not is_small_talk:
                return clause.start()
    return len(said)


def _end_of_answer(said: str, start: int) -> int:
    for turn in _END_OF_ANSWER.finditer(said, start):
        is_a_guess = turn["clause"] and _GUESS.match(said, turn.start() + 2)
        if not (is_a_guess or _STILL_ANSWERING.search(said, turn.start(), turn.end() + 25)):
            return turn.start()
        if turn.start() == start and not turn["clause"] and "?" in said[start : start + 80]:
            return start
    return len(said)


def _read_back(line: Line, item: Item) -> Iterator[tuple[int, int]]:
    """Spelling or a date in the agent's next turn. Words said back are found as repeats."""
    if item is Item.BIRTH_DATE:
        for date in DATE.finditer(line.folded):
            is_repeat = (
                date.start() < _OPENING and " " in date[0] and "?" in line.folded[date.end() :][:3]
            )
            if is_repeat or _is_past_year(date[0]):
                yield date.span()
    elif item is not Item.HEALTH:
        for run in find_runs(line, 0):
            letters = sum(symbol.isalpha() for symbol in run.symbols)
            is_spelled = len(run.pieces) >= (2 if letters < len(run.symbols) else 3)
            is_labelled = _A_THING.search(line.folded, max(run.start - 30, 0), run.start)
            is_said_back = run.start < _OPENING or "?" in line.folded[run.end :][:_OPENING]
            if letters >= 2 and is_spelled and is_said_back and not is_labelled:
                yield run.start, run.end


def _is_past_year(date: str) -> bool:
    return re.search(r"\b(?:19\d\d|20[01]\d|nineteen|two thousand)\b", date) is not None
