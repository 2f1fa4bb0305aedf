"""Where the rules and the tagger differ, which of them prevails."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from callmemory.redaction.dictation import Dictation
from callmemory.redaction.formats import is_cut_short, length_of
from callmemory.redaction.health import is_a_need
from callmemory.redaction.languages import OTHER, phrases
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import OF_WORDS, Rule, Span
from callmemory.redaction.number_context import NumberInContext, is_content
from callmemory.redaction.numbers import SecretNumber
from callmemory.redaction.questions import OFFER_OF_HELP
from callmemory.redaction.runs import Piece, Run
from callmemory.redaction.surroundings import NEARBY, WORD
from callmemory.redaction.tagging.opinion import COMMON, LIKELY, SURE, VERY_LIKELY, Opinion
from callmemory.redaction.tagging.tagger import KINDS
from callmemory.tenants.redaction import Kind

_EXACT = (Rule.SHAPE, Rule.KEYPAD, Rule.OTHER_LANGUAGE)
_ANNOUNCED = (Rule.NAMED, Rule.ANSWER)
_WHICH = phrases("asks_which")


def upheld(
    secret: SecretNumber, dictation: Dictation, opinion: Opinion, lines: Sequence[Line]
) -> list[SecretNumber]:
    """The parts of a rule's secret that the tagger does not clear."""
    if secret.rule in _EXACT or secret.kind not in (*KINDS, Kind.NUMBER):
        return [secret]
    certain = {piece for run in _certain_runs(secret, dictation, lines) for piece in run.pieces}

    def stands(piece: Piece) -> bool:
        return piece in certain or not opinion.clears(piece.line, piece.start, piece.end)

    stretches = ((does_stand, list(each)) for does_stand, each in groupby(secret.pieces, stands))
    parts = [secret._replace(pieces=pieces) for does_stand, pieces in stretches if does_stand]
    left = [piece for part in parts for piece in part.pieces]
    # What leaves a secret incomplete was a part of it.
    is_a_secret = left or _is_a_named_card(secret)
    return [secret] if is_a_secret and _is_incomplete(secret, left) else parts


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
    return SURE if is_explained else LIKELY


def _is_explained(dictation: Dictation, run: Run, lines: Sequence[Line]) -> bool:
    """It was called a reference, or it numbers or counts something."""
    number = NumberInContext(dictation, [run], lines)
    is_a_things = number.hint.endswith("thing") or _WHICH.search(number.question)
    return bool(dictation.is_reference or is_a_things or number.is_counted)


def _certain_runs(
    secret: SecretNumber, dictation: Dictation, lines: Sequence[Line]
) -> Iterator[Run]:
    """The first digits after a secret was named or asked for, a read-back, and bare digits."""
    runs = dictation.runs
    is_plainly_named = dictation.is_explicit and not dictation.is_vague
    is_awaited = is_plainly_named and (dictation.is_named or dictation.is_asked)
    first, last = (
        bisect_left(runs, (piece.line, piece.end), key=lambda run: (run.line, run.end))
        for piece in (secret.pieces[0], secret.pieces[-1])
    )
    for at in range(first, last + 1):
        is_first = at == 0 and is_awaited and secret.rule in _ANNOUNCED
        is_read_back = secret.rule is Rule.REPEAT and runs[at].symbols in runs[at - 1].symbols
        if is_first or is_read_back or _is_bare(lines, runs[at].line):
            yield runs[at]


def _is_a_named_card(secret: SecretNumber) -> bool:
    is_named = secret.kind is Kind.CARD and secret.rule in _ANNOUNCED
    return is_named and _length(secret.pieces) > length_of(Kind.CARD).least


def _is_incomplete(secret: SecretNumber, left: Sequence[Piece]) -> bool:
    return _length(left) < length_of(secret.kind).usual or is_cut_short(secret.kind, left)


def _length(pieces: Sequence[Piece]) -> int:
    return sum(len(piece.symbols) for piece in pieces)


def _is_bare(lines: Sequence[Line], at: int) -> bool:
    """Keypad digits, or a turn in which nothing could explain a number, nor in the one before."""
    before = lines[at - 1].folded[-NEARBY:] if at else ""
    said = lines[at].folded[:NEARBY] + ("" if OFFER_OF_HELP.search(before) else f" {before}")
    return lines[at].keypad or not any(map(is_content, WORD.findall(said)))


def _must_stay(span: Span, line: Line) -> bool:
    """An allergy or another need; and in a language with no file, every word looks odd."""
    is_needed = span.kind is Kind.HEALTH and is_a_need(line.folded, span.start, span.end)
    return is_needed or (span.kind in OF_WORDS and OTHER in line.languages)
