"""Decides which dictated numbers are secrets, by what they were called and by their shape."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from callmemory.redaction import formats
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import Rule, Span
from callmemory.redaction.runs import (
    Form,
    Piece,
    Run,
    count_symbols,
    group_lengths,
    position_of_run,
)
from callmemory.tenants.redaction import Kind

_EXPIRY_AND_CODE = 10
"""The most digits that follow a card as its expiry and code: 12 2027 1234."""
_SHORTEST_KEYED_SECRET = 4
_NEVER_LIKE_A_PHONE_NUMBER = frozenset(Kind) - {Kind.BANK_ACCOUNT, Kind.NATIONAL_ID}
_IBAN_START = re.compile(r"(?=[a-z][a-z0]\d\d)")


class SecretNumber(NamedTuple):
    kind: str
    pieces: Sequence[Piece]
    rule: Rule = Rule.SHAPE


def find_secrets(dictation: Dictation, lines: Sequence[Line]) -> list[SecretNumber]:
    """The secrets of a dictation, and the other party's read-backs of them."""
    sides: tuple[list[Run], list[Run]] = ([], [])
    for run in dictation.runs:
        sides[lines[run.line].by_agent].append(run)
    own, other = (list(_secrets_of_side(dictation, runs, lines)) if runs else [] for runs in sides)
    if bool(own) == bool(other):
        return own + other
    secrets = own or other
    first = secrets[0].pieces[0].line
    read_backs = (run for run in sides[bool(own)] if run.line > first or dictation.kinds)
    return secrets + [
        SecretNumber(secrets[0].kind, trimmed(run.pieces), Rule.REPEAT) for run in read_backs
    ]


def locate(secret: SecretNumber, runs: Sequence[Run]) -> Iterator[Finding]:
    """One finding for each run that holds some of the secret."""
    if not secret.pieces:
        return
    first, last = secret.pieces[0], secret.pieces[-1]
    at = position_of_run(runs, first)
    lines = {piece.line for piece in secret.pieces}
    while at < len(runs) and runs[at].pieces[0] <= last:
        start, end = max(runs[at].pieces[0], first), min(runs[at].pieces[-1], last)
        if start.line in lines:
            yield Finding(start.line, Span(start.start, end.end, secret.kind, secret.rule))
        at += 1


def _secrets_of_side(
    dictation: Dictation, runs: Sequence[Run], lines: Sequence[Line]
) -> Iterator[SecretNumber]:
    pieces = [piece for run in runs for piece in run.pieces]
    if count_symbols(pieces) < 3:
        return
    by_shape = [
        *_ibans(pieces, checked=dictation.is_reference),
        *_national_ids(dictation, runs, lines),
    ]
    by_shape = by_shape or list(_cards(dictation, runs, is_a_field=lines[runs[0].line].is_a_field))
    kind = _announced_kind(dictation, pieces, lines)
    if kind is None:
        yield from by_shape
    elif by_shape and _ends_in_phone_number(pieces, by_shape[-1].pieces[-1]):
        yield SecretNumber(by_shape[0].kind, pieces[: pieces.index(by_shape[-1].pieces[-1]) + 1])
    else:
        yield from by_shape
        rule = Rule.ANSWER if dictation.is_asked else Rule.NAMED
        if not dictation.kinds:
            rule = Rule.KEYPAD if kind is Kind.PIN else Rule.SHAPE
        yield SecretNumber(by_shape[0].kind if by_shape else kind, trimmed(pieces), rule)


def _announced_kind(
    dictation: Dictation, pieces: Sequence[Piece], lines: Sequence[Line]
) -> str | None:
    symbols = "".join(piece.symbols for piece in trimmed(pieces))
    if symbols.isalpha() and len(pieces) < 4:
        return None
    kinds = [kind for kind in dictation.kinds if len(symbols) >= formats.length_of(kind).least]
    if _NEVER_LIKE_A_PHONE_NUMBER.issuperset(kinds):
        if symbols.isalpha() and Kind.ONE_TIME_CODE not in kinds:
            return None
        is_answer = kinds and dictation.is_explicit and (dictation.is_asked or dictation.is_named)
        if not (dictation.corrected or is_answer) and formats.is_phone_number(pieces):
            return None
    if kinds or dictation.is_reference:
        return next(iter(kinds), None)
    if dictation.corrected and len(symbols) > 16 and formats.looks_like_major_card(symbols[:16]):
        return Kind.CARD
    keyed = sum(len(piece.symbols) for piece in pieces if lines[piece.line].keypad)
    if keyed >= _SHORTEST_KEYED_SECRET:
        return Kind.PIN
    return None


def _ends_in_phone_number(pieces: Sequence[Piece], last_of_secret: Piece) -> bool:
    rest = [piece for piece in pieces if piece > last_of_secret]
    return formats.is_phone_number(rest)


def trimmed(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Without the "to" of "change it to 4821", or the "I" of "4821, I think"."""

    def is_a_word(piece: Piece, neighbour: Piece) -> bool:
        is_written = len(neighbour.symbols) == neighbour.end - neighbour.start >= 4
        is_apart = is_written and neighbour.line == piece.line and piece.symbols.isdigit()
        return piece.doubtful and is_apart

    if len(pieces) > 1 and is_a_word(pieces[0], pieces[1]):
        pieces = pieces[1:]
    if len(pieces) > 1 and is_a_word(pieces[-1], pieces[-2]):
        pieces = pieces[:-1]
    return pieces


class _Symbols:
    """The symbols of some pieces as one string, with the way back from an offset to a piece."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self.text = "".join(piece.symbols for piece in pieces)
        self.offsets = [0, *accumulate(len(piece.symbols) for piece in pieces)]

    def between(self, start: int, end: int) -> Sequence[Piece]:
        return self.pieces[bisect_left(self.offsets, start) : bisect_left(self.offsets, end)]


def _ibans(pieces: Sequence[Piece], *, checked: bool) -> Iterator[SecretNumber]:
    """Unless `checked`, a wrong checksum is taken as misheard: little else has this shape."""
    symbols = _Symbols(pieces)
    starts, taken = set(symbols.offsets), 0
    for match in _IBAN_START.finditer(symbols.text):
        start = match.start()
        if start < taken or start not in starts:
            continue
        country = symbols.text[start : start + 2].replace("0", "o")
        length = formats.iban_length(country)
        candidate = country + symbols.text[start + 2 : start + length]
        if not length or len(candidate) < length - 2:
            continue
        if formats.is_iban(candidate):
            taken = start + length
        elif not checked and _is_misheard_iban(symbols.text[start : start + 2 * length], length):
            taken = start + 2 * length
        else:
            continue
        yield SecretNumber(Kind.BANK_ACCOUNT, symbols.between(start, taken))


def _is_misheard_iban(symbols: str, length: int) -> bool:
    return len(symbols) <= length + 8 and symbols[8:length].isdigit()


def _national_ids(
    dictation: Dictation, runs: Sequence[Run], lines: Sequence[Line]
) -> Iterator[SecretNumber]:
    if dictation.is_reference and dictation.is_named:
        return
    for run in runs:
        pieces = trimmed(run.pieces)
        written = lines[pieces[0].line].folded[pieces[0].start : pieces[-1].end]
        is_whole = len(runs) == 1 or " " not in written
        if 9 <= len(written) <= 24 and is_whole and formats.is_national_id(written):
            yield SecretNumber(Kind.NATIONAL_ID, pieces)
            return
    digits = [piece for run in runs for piece in run.pieces if piece.symbols.isdigit()]
    is_plain = all(run.is_plain for run in runs)
    if is_plain and not dictation.is_reference and group_lengths(digits) == (3, 2, 4):
        yield SecretNumber(Kind.NATIONAL_ID, digits)


def _cards(
    dictation: Dictation, runs: Sequence[Run], *, is_a_field: bool
) -> Iterator[SecretNumber]:
    """Luhn's check passes one number in ten, so a card must also begin and end at a pause."""
    digits = _Symbols([piece for run in runs for piece in run.pieces if piece.symbols.isdigit()])
    total = len(digits.text)
    if total < min(formats.CARD_LENGTHS):
        return
    edges, pauses = _boundaries(digits, runs)
    is_account = dictation.kinds == (Kind.BANK_ACCOUNT,)
    taken = 0
    for start in sorted(pauses):
        if start < taken or (start == 0 and dictation.is_reference and is_a_field):
            continue
        for end in (start + length for length in formats.CARD_LENGTHS if start + length <= total):
            candidate, rest = digits.text[start:end], total - end
            if dictation.is_reference:
                fits = formats.looks_like_major_card(candidate) and rest == 0
            elif start in edges and end in edges and min(start, rest) <= 1:
                fits = not is_account or formats.looks_like_major_card(candidate)
            else:
                ends_well = end in pauses or (start in edges and rest <= _EXPIRY_AND_CODE)
                fits = ends_well and formats.looks_like_major_card(candidate)
            if fits and formats.is_card(candidate):
                if _is_by_chance(digits.between(start, end), candidate, dictation):
                    continue
                has_details = rest <= _EXPIRY_AND_CODE and not _is_other(digits.between(end, total))
                taken = total if has_details else end
                yield SecretNumber(Kind.CARD, digits.between(start, taken))
                break


def _is_by_chance(pieces: Sequence[Piece], candidate: str, dictation: Dictation) -> bool:
    """Whether dates, prices or numbers from several remarks only happen to pass as a card."""
    lines, forms = {piece.line for piece in pieces}, {piece.form for piece in pieces}
    if Form.DATE in forms or (len(lines) > 1 and lines <= dictation.in_passing):
        return True
    is_odd = Form.FORMATTED in forms or group_lengths(pieces)[:3] == (3, 3, 4)
    return is_odd and not formats.looks_like_major_card(candidate)


def _is_other(after_card: Sequence[Piece]) -> bool:
    is_no_detail = all(piece.doubtful or piece.form is Form.FORMATTED for piece in after_card)
    return is_no_detail or formats.is_phone_number(after_card)


def _boundaries(digits: _Symbols, runs: Sequence[Run]) -> tuple[set[int], set[int]]:
    """The offsets at which a run may begin or end, and those at which a group does."""
    firsts = {run.pieces[0] for run in runs}
    edges = {0, len(digits.text)}
    pauses = set(edges)
    for offset, (before, piece) in zip(digits.offsets[1:], pairwise(digits.pieces), strict=False):
        after_doubt = before.doubtful and offset - len(before.symbols) in (0, 1)
        before_doubt = piece.doubtful and offset >= len(digits.text) - 2
        is_apart = piece in firsts or piece.line != before.line or piece.form is not before.form
        if is_apart or after_doubt or before_doubt:
            edges.add(offset)
        if piece.opens_group:
            pauses.add(offset)
    return edges, pauses | edges
