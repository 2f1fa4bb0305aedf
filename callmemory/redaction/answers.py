"""Finds the secrets that are words: answers to questions, and what a speaker announces."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from callmemory.language.sentences import ends_sentence, sentence_ends
from callmemory.redaction import questions
from callmemory.redaction.cues import COPULA
from callmemory.redaction.dates import DATE, YEAR
from callmemory.redaction.health import SERVICE_NEED
from callmemory.redaction.lines import BLANK, Line, any_of, phrases
from callmemory.redaction.questions import Context, Item
from callmemory.redaction.runs import find_runs


class Answer(NamedTuple):
    line: int
    start: int
    end: int
    item: Item
    lead_in: int = 0
    """Words just before it go too, since "I am" may be a misheard "IM"."""


_SMALL_TALK = any_of(r"""
    yes; yeah; yep; no; nope; none; sure; ok(?:ay)?; alright; right; of course; certainly; correct
    um+; uh+; er+m?; oh; well; so; sorry; hi; hello; please; thanks; thank you; no problem; fine
    (?:hold|hang) on; (?:one|just a) (?:moment|second|sec|minute); let me (?:think|see|check)
    that's (?:right|correct|it|fine|me|all); go ahead; noise; unk; not really; bye; goodbye
    i (?:don't|do not|can't) (?:know|remember|recall); i forgot(?: it)?; i'm not sure
""")
_LEAD_IN = re.compile(
    rf"(?:[\s,.!?:;\[\]<>-]|{_SMALL_TALK}(?![\w'-])|(?:it|that)(?:'s| is| was| would be)\b"
    r"|(?:my|the) (?!thing|problem|issue|reason|question)(?:[\w']+ ){1,4}?(?:is|was)\b"
    r"|this is\b|i'm\b|i am\b)*+"
)
_MOVING_ON = any_of(r"""
    (?:i|we)(?:'d| would| just| also| really)* (?:want|wanted|need|like|prefer|love|ordered)
    (?:i'm|i am|i was|we're) (?:just |also )?(?:calling|ringing|phoning|looking|trying|wondering)
    (?:i'm|i am) allergic; (?:the|my) (?:thing|problem|issue|reason|question) (?:is|i)
    (?:can|could|would) (?:you|i|we); why (?:do|is|would|are)
    what (?:do|for|is th\w+); how (?:do|long|much)
    please (?:\w+ )(?:me|my|the|it|a|that); by the way; while i have you; do you; i have a question
""")
_NEW_CLAUSE = any_of(
    r"(?:i|we)(?:'m|'ve|'ll| am| have| live| had| will| don't| can't); my \w+; the \w+"
)
_END_OF_ANSWER = re.compile(
    rf"\b(?:(?:and|but|also|so|now|anyway),? )?{_MOVING_ON}\b"
    rf"|(?P<clause>(?:[.!?;,] |\b(?:and|but) )(?:(?:and|but|also),? )?{_NEW_CLAUSE}\b)"
)
_STILL_ANSWERING = phrases(rf"""
    spell\w*; spelt; born; mean; {questions.BIRTH_DATE}; {questions.SECURITY_ANSWER}
    {questions.NAME}; post ?code; zip; {questions.PASSWORD}
    year; letter; capital; first; second; last
""")
_CLAUSE_END = re.compile(
    r"[.!?;](?=\s|$)|, (?=[a-z']{2,} [a-z']{2,} )"
    r"| (?:and|but|because) (?=\w\w|i )|\n|&(?=\w+=)|$"
)
_PAUSE = re.compile(r"[,.!?;:>\]]\s+|\0")
_LONGEST_STATED = 200

_IS = (
    r"(?: (?:for|on|to) (?:\w+ ){0,2}?\w+)?"
    rf"(?:,?(?:{COPULA}| es\b)[:,]?|, (?:it|that){COPULA}|\"? ?[:=])"
)
_OPENING = r"(?:^|(?<=[.,!?] )|(?<=\band ))(?:my |(?=mother))(?:\w+'s )?"
_LONE_WORD = (
    rf",?(?= (?!{_SMALL_TALK}\b|(?:is|was|\w+n't|\w{{3,}}ed|died|broke|works|fails|again)\b)"
    r"[\w'-]+(?:[.!](?:\s|$)|$))"
)
"""With no verb, only a sentence such as "My password, sunshine." states a value."""
_STATED = {
    Item.PASSWORD: rf"{questions.PASSWORD}(?:{_IS}| to be\b|(?:,(?= \S{{4}}))? (?=\S*\d))"
    rf"|{_OPENING}{questions.PASSWORD}{_LONE_WORD}"
    rf"|(?:change|set|reset|update|changed) (?:\w+ ){{1,2}}{questions.PASSWORD} (?:to|as)\b"
    rf"|pass ?code{_IS}(?= [a-z]+\d)",
    Item.SECURITY_ANSWER: rf"{questions.SECURITY_ANSWER}(?:{_IS}| as\b)(?: called| named)?"
    rf"|{_OPENING}{questions.SECURITY_ANSWER}{_LONE_WORD}",
    Item.ADDRESS: rf"{questions.ADDRESS}(?:{_IS}|,?(?= [a-z]{{0,2}}\d))",
    Item.NAME: rf"{questions.NAME}{_IS}|{_OPENING}{questions.NAME}{_LONE_WORD}",
}
_STATEMENT = re.compile(
    r"\b(?=\w)(?:" + "|".join(f"(?P<{item.name}>{said})" for item, said in _STATED.items()) + ")"
)
_NOT_A_VALUE = re.compile(
    any_of(r"""
        not; no longer; wrong; incorrect; invalid; expired; expiring; locked; too; being; still; now
        reset; changed; updated; required; needed
        correct; right; fine; working; broken; lost; going
        (?:the|a) (?:same|one|problem|issue); something; what; on; in; case; different; rejected
        accepted; supposed; about; at least; also
        just; never; always; very; really; set; sent; saved
        successfully; that; get; log; access; make; please
    """)
    + r"(?:\s|[.,!?]*$|[.,!?] )"
)
_VALUE_START = re.compile(r"\b(?!(?:um+|uh+|er+m?)\b)\w|[\0?#$@*!]|$")
_BIRTH_CLAUSE_END = re.compile(r"[\0?!;]|\. (?=[a-z])|\b(?:and|but) (?:i|my|we|the)\b|$")
_I_WAS = re.compile(r"\b(?:i was|you were) $")
_BORN = phrases(rf"{questions.BIRTH_DATE}; born; naci; (?P<birthday>birthday)")


def find_answers(lines: Sequence[Line]) -> Iterator[Answer]:
    announced: Item | None = None
    for index, (line, context) in enumerate(zip(lines, questions.follow(lines), strict=True)):
        item = context.asked
        if line.by_agent:
            spans = _read_back(line, item) if item else iter(())
        else:
            item, announced = item or announced, None
            spans = _answer(line, item) if item else iter(())
        if item is not None:
            for start, end in spans:
                lead_in = 0 if line.by_agent else len(_PAUSE.split(line.folded[:start])[-1])
                yield Answer(index, start, end, item, lead_in)
        for stated in _statements(index, line, context):
            if stated.start < stated.end:
                yield stated
            elif not line.by_agent:
                announced = stated.item
        yield from _birth_dates(index, line)


def _answer(line: Line, item: Item) -> Iterator[tuple[int, int]]:
    """All of the turn but its small talk and any request: a recogniser may write anything."""
    said, position, ends = line.folded, 0, sentence_ends(line.text)
    while (start := _skip_lead_in(said, position)) < len(said):
        end = _end_of_answer(said, start)
        if end > start:
            if not (item is Item.HEALTH and SERVICE_NEED.search(said, start, end)):
                yield from _without_punctuation(said, start, end)
            return
        position = next((after for after in ends if after > start), len(said))


def _skip_lead_in(said: str, position: int) -> int:
    lead_in = _LEAD_IN.match(said, position)
    return lead_in.end() if lead_in else position


def _end_of_answer(said: str, start: int) -> int:
    for turn in _END_OF_ANSWER.finditer(said, start):
        if not _STILL_ANSWERING.search(said, turn.start(), turn.end() + 25):
            return turn.start()
        if turn.start() == start and not turn["clause"] and "?" in said[start : start + 80]:
            return start
    return len(said)


def _next_match(pattern: re.Pattern[str], said: str, start: int, limit: int) -> int:
    """Where the pattern next matches, or `start` if it does not."""
    match = pattern.search(said, start, start + limit)
    return match.start() if match else start


def _without_punctuation(said: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    value = said[start:end].rstrip(" \n.,;?")
    if any(character.isalnum() for character in value):
        yield start, start + len(value)


def _read_back(line: Line, item: Item) -> Iterator[tuple[int, int]]:
    """Spelling or a date in the agent's next turn. Words said back are found as repeats."""
    if item is Item.BIRTH_DATE:
        for date in DATE.finditer(line.folded):
            is_repeat = (
                date.start() < 40 and " " in date[0] and "?" in line.folded[date.end() :][:3]
            )
            if is_repeat or _is_past_year(date[0]):
                yield date.span()
    elif item is not Item.HEALTH:
        for run in find_runs(line, 0):
            letters = sum(symbol.isalpha() for symbol in run.symbols)
            if letters >= 2 and len(run.pieces) >= (2 if letters < len(run.symbols) else 3):
                yield run.start, run.end


def _is_past_year(date: str) -> bool:
    return re.search(r"\b(?:19\d\d|20[01]\d|nineteen|two thousand)\b", date) is not None


def _statements(index: int, line: Line, context: Context) -> Iterator[Answer]:
    """As in "my password is ...". The answer is empty if the line breaks off there."""
    said = line.folded
    verifying: bool | None = context.verifying or None
    for statement in _STATEMENT.finditer(said):
        item = Item[str(statement.lastgroup)]
        if item.is_everyday:
            if verifying is None:
                verifying = questions.VERIFYING.search(said) is not None
            if line.by_agent or not verifying:
                continue
        start = _next_match(_VALUE_START, said, statement.end(), _LONGEST_STATED)
        if start == len(said):
            yield Answer(index, start, start, item)
        elif not (_NOT_A_VALUE.match(said, start) or said[start] in (BLANK, "?")):
            end = _end_of_clause(line, start + 1)
            end += item is Item.PASSWORD and said[end : end + 1] == "!"
            for span in _without_punctuation(said, start, end):
                yield Answer(index, *span, item)


def _end_of_clause(line: Line, start: int) -> int:
    ends = _CLAUSE_END.finditer(line.folded, start, start + _LONGEST_STATED)
    return next(end.start() for end in ends if not end[0] or ends_sentence(line.text, end.start()))


def _birth_dates(index: int, line: Line) -> Iterator[Answer]:
    """A birthday without its year is kept: it is a thing to remember, and proves nothing."""
    said = line.folded
    for cue in _BORN.finditer(said):
        limit = _next_match(_BIRTH_CLAUSE_END, said, cue.end(), _LONGEST_STATED)
        date = DATE.search(said, cue.end(), limit)
        if date is None or date.start() - cue.end() > 30:
            continue
        needs_year = cue["birthday"] or (
            cue[0] == "born" and not _I_WAS.search(said, max(cue.start() - 12, 0), cue.start())
        )
        if YEAR.search(date[0]) or (not needs_year and not date[0].isalpha() and len(date[0]) > 3):
            yield Answer(index, *date.span(), Item.BIRTH_DATE)
