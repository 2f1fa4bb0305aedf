"""When the tagger may keep a number that a rule would remove."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from callmemory.redaction.dictation import Dictation
from callmemory.redaction.formats import is_cut_short, length_of
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import Rule
from callmemory.redaction.number_context import is_content
from callmemory.redaction.numbers import SecretNumber
from callmemory.redaction.questions import OFFER_OF_HELP
from callmemory.redaction.runs import Piece, Run, count_symbols, position_of_run
from callmemory.redaction.surroundings import NEARBY, WORD
from callmemory.redaction.tagging.opinion import Opinion
from callmemory.tenants.redaction import Kind

_EXACT = (Rule.SHAPE, Rule.KEYPAD, Rule.OTHER_LANGUAGE)
_ANNOUNCED = (Rule.NAMED, Rule.ANSWER)


def upheld(
    secret: SecretNumber, dictation: Dictation, opinion: Opinion, lines: Sequence[Line]
) -> list[SecretNumber]:
    """The parts of a rule's secret that the tagger does not clear."""
    if secret.rule in _EXACT or secret.kind not in tuple(Kind):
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


def _certain_runs(
    secret: SecretNumber, dictation: Dictation, lines: Sequence[Line]
) -> Iterator[Run]:
    """The first digits after a secret was named or asked for, a read-back, and bare digits."""
    runs = dictation.runs
    is_plainly_named = dictation.is_explicit and not dictation.is_vague
    is_awaited = is_plainly_named and (dictation.is_named or dictation.is_asked)
    first, last = position_of_run(runs, secret.pieces[0]), position_of_run(runs, secret.pieces[-1])
    for at in range(first, last + 1):
        is_first = at == 0 and is_awaited and secret.rule in _ANNOUNCED
        is_read_back = secret.rule is Rule.REPEAT and runs[at].symbols in runs[at - 1].symbols
        if is_first or is_read_back or _is_bare(lines, runs[at].line):
            yield runs[at]


def _is_bare(lines: Sequence[Line], at: int) -> bool:
    """Keypad digits, or a turn in which nothing could explain a number, nor in the one before."""
    before = lines[at - 1].folded[-NEARBY:] if at else ""
    said = lines[at].folded[:NEARBY] + ("" if OFFER_OF_HELP.search(before) else f" {before}")
    return lines[at].keypad or not any(map(is_content, WORD.findall(said)))


def _is_a_named_card(secret: SecretNumber) -> bool:
    is_named = secret.kind is Kind.CARD and secret.rule in _ANNOUNCED
    return is_named and count_symbols(secret.pieces) > length_of(Kind.CARD).least


def _is_incomplete(secret: SecretNumber, left: Sequence[Piece]) -> bool:
    return count_symbols(left) < length_of(secret.kind).usual or is_cut_short(secret.kind, left)
