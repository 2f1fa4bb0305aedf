"""When the tagger may remove what the rules left."""

from collections.abc import Iterable, Iterator, Sequence

from callmemory.redaction.dictation import Dictation
from callmemory.redaction.languages import OTHER, phrases
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import OF_WORDS, Span
from callmemory.redaction.needs import is_a_need
from callmemory.redaction.number_context import NumberInContext
from callmemory.redaction.runs import Run
from callmemory.redaction.surroundings import WORD
from callmemory.redaction.tagging.opinion import COMMON, LIKELY, SURE, VERY_LIKELY, Opinion
from callmemory.tenants.redaction import Kind

_WHICH = phrases("asks_which")


def tagged(
    opinion: Opinion,
    lines: Sequence[Line],
    dictations: Iterable[Dictation],
    by_rules: Iterable[Finding],
) -> Iterator[Finding]:
    """What the tagger adds. A secret that it only lengthens keeps the rule's name for it."""
    taken = {(line, at): span for line, span in by_rules for at in range(span.start, span.end)}
    runs = {(p.line, p.start): (d, run) for d in dictations for run in d.runs for p in run.pieces}
    for line, span, odds in opinion.suspects():
        places = range(span.start, span.end)
        rest = "".join(" " if (line, at) in taken else lines[line].folded[at] for at in places)
        if COMMON.issuperset(WORD.findall(rest)) or _must_stay(span, lines[line]):
            continue
        number = runs.get((line, span.start))
        is_explained = number is not None and _is_explained(*number, lines)
        if odds > _least_odds(span, lines[line], is_explained=is_explained):
            named = next((taken[line, at] for at in places if (line, at) in taken), span)
            yield Finding(line, span._replace(kind=named.kind, rule=named.rule))


def _least_odds(span: Span, line: Line, *, is_explained: bool) -> float:
    """Most odd words are names, above all an agent's, and most explained numbers are harmless."""
    if span.kind in OF_WORDS:
        return SURE if line.by_agent else VERY_LIKELY
    return VERY_LIKELY if is_explained else LIKELY


def _is_explained(dictation: Dictation, run: Run, lines: Sequence[Line]) -> bool:
    """It was called a reference, or it numbers or counts something."""
    number = NumberInContext(dictation, [run], lines)
    is_a_things = number.hint.endswith("thing") or _WHICH.search(number.question)
    return bool(dictation.is_reference or is_a_things or number.is_counted)


def _must_stay(span: Span, line: Line) -> bool:
    """An allergy or another need; and in a language with no file, every word looks odd."""
    is_needed = span.kind is Kind.HEALTH and is_a_need(line, span.start, span.end)
    return is_needed or (span.kind in OF_WORDS and OTHER in line.languages)
