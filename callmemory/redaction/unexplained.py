"""Fails closed: the numbers that no rule found to be secrets, and that nothing shows are not."""

import re
from collections.abc import Container, Iterator, Sequence

from callmemory.redaction import formats
from callmemory.redaction.cues import LINKING_WORDS
from callmemory.redaction.dates import MONTH_NUMBERS
from callmemory.redaction.dictations import Dictation
from callmemory.redaction.languages import OTHER, phrases, words
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import Rule
from callmemory.redaction.numbers import SecretNumber, trimmed
from callmemory.redaction.questions import OFFER_OF_HELP
from callmemory.redaction.runs import Run
from callmemory.redaction.surroundings import NEARBY, WORD, is_a_year, word_after
from callmemory.tenants.redaction import Kind

SHORTEST = 4
_SHORTEST_CARD = 13
_SAYS_NOTHING = LINKING_WORDS | words("common") | words("vague")
_SECRETIVE = phrases("secretive")
_NAMES_A_THING = phrases("cue_thing", "cue_reference")
_SENTENCE_END = re.compile(r"[.?!;] ")
_YEAR_OR_ROUND = re.compile(r"(?:19|20)\d\d|[1-9]\d{0,2}0{2,4}")
_TURNS_TO_AN_ANSWER = 4


def find_unexplained(
    dictation: Dictation, lines: Sequence[Line], references: Container[str]
) -> Iterator[SecretNumber]:
    """`references` are the digits that the call's tools give as order numbers and the like."""
    for by_agent in (False, True):
        runs = [run for run in dictation.runs if lines[run.line].by_agent == by_agent]
        digits = "".join(run.digits for run in runs)
        if len(digits) < SHORTEST or digits in references:
            continue
        runs = [run for run in runs if run.digits and run.digits not in references]
        if runs and (rule := _rule(dictation, runs, lines)):
            pieces = [piece for run in runs for piece in run.pieces]
            yield SecretNumber(Kind.NUMBER, trimmed(pieces), rule)


def _rule(dictation: Dictation, runs: Sequence[Run], lines: Sequence[Line]) -> Rule | None:
    first, line = runs[0], lines[runs[0].line]
    if any(OTHER in lines[run.line].languages for run in runs):
        return Rule.OTHER_LANGUAGE
    pieces = [piece for run in runs for piece in run.pieces]
    digits = "".join(run.digits for run in runs)
    if dictation.is_reference or line.by_agent or formats.is_phone_number(pieces):
        return None
    lead = _SENTENCE_END.split(line.folded[max(first.start - NEARBY, 0) : first.start])[-1]
    if _NAMES_A_THING.search(lead) or is_a_year(first, line.folded):
        return None
    if len(first.digits) >= _SHORTEST_CARD and first.is_plain:
        return Rule.SUSPECT if formats.looks_like_major_card(digits) else Rule.UNEXPLAINED
    if dictation.kinds or _is_content(word_after(runs[-1], line.folded)):
        return None
    if any(piece.symbols.isalpha() and not piece.doubtful for piece in pieces):
        return None
    question = _question_before(first.line, lines)
    labels = [word for word in WORD.findall(lead) if _is_content(word)]
    if _SECRETIVE.search(lead if labels else f"{question} {lead}"):
        return _rule_for_a_used_number(first, line, labels, question)
    is_a_quantity = not first.is_plain or _YEAR_OR_ROUND.fullmatch(digits)
    is_asked_for = any(map(_is_content, WORD.findall(question)))
    return None if labels or is_a_quantity or is_asked_for else Rule.UNEXPLAINED


def _rule_for_a_used_number(
    run: Run, line: Line, labels: Sequence[str], question: str
) -> Rule | None:
    """ "I always use 4821" goes. "I use the app, and my badge is 4821" only makes no memory."""
    is_direct = not labels or _SECRETIVE.search(line.folded, max(run.start - 16, 0), run.start)
    if _NAMES_A_THING.search(question) or (labels and labels[-1] in MONTH_NUMBERS):
        return None
    if not run.is_plain:
        return Rule.UNEXPLAINED if labels and _SECRETIVE.fullmatch(labels[-1]) else None
    return Rule.SUSPECT if is_direct else Rule.UNEXPLAINED


def _is_content(word: str) -> bool:
    return bool(word) and word not in _SAYS_NOTHING


def _question_before(index: int, lines: Sequence[Line]) -> str:
    """What the agent last said, unless it would fit any answer."""
    earlier = lines[max(index - _TURNS_TO_AN_ANSWER, 0) : index]
    said = " ".join(line.folded[-2 * NEARBY :] for line in earlier if line.by_agent)
    return "" if OFFER_OF_HELP.search(said[-NEARBY:]) else said[-2 * NEARBY :]
