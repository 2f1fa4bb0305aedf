"""What cards, IBANs, national ids and phone numbers look like, and their checksums."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import phonenumbers
from stdnum import iban, luhn, numdb
from stdnum.br import cpf
from stdnum.ca import sin
from stdnum.ch import ssn as swiss_ssn
from stdnum.cn import ric
from stdnum.es import dni, nie
from stdnum.fr import nir
from stdnum.in_ import aadhaar
from stdnum.it import codicefiscale
from stdnum.mx import curp
from stdnum.se import personnummer
from stdnum.us import rtn

from callmemory.redaction.runs import Piece, group_lengths
from callmemory.tenants.redaction import Kind


class Length(NamedTuple):
    least: int
    """With fewer symbols it is no secret: a card's last four, or a count."""
    usual: int
    """With fewer symbols, more are expected."""
    most: int


_LENGTHS: dict[str, Length] = {
    Kind.CARD: Length(7, 15, 19),
    Kind.SECURITY_CODE: Length(3, 3, 4),
    Kind.EXPIRY: Length(3, 4, 8),
    Kind.BANK_ACCOUNT: Length(5, 8, 34),
    Kind.NATIONAL_ID: Length(4, 9, 18),
    Kind.PIN: Length(3, 4, 8),
    Kind.ONE_TIME_CODE: Length(3, 6, 8),
}
_OF_A_TENANTS_OWN = Length(3, 6, 34)
CARD_LENGTHS = range(19, 11, -1)

_ANY_ISSUER = re.compile(r"[3-6]|2[2-7]|2131|1800|0604|8[12]")
_MAJOR_BRAND = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[0245]|35)\d{14}|3[47]\d{13}")

# A checksum alone passes one number in ten, so each id must also have its own written shape.
_NATIONAL_IDS: tuple[tuple[str, Callable[[str], bool] | None], ...] = (
    (r"\d{3}[- .]\d\d[- .]\d{4}", None),  # a US SSN or ITIN has no checksum
    (r"[a-ceghj-pr-tw-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]", None),  # nor has a British NINO
    (r"\d{3}-\d{3}-\d{3}", sin.is_valid),
    (r"\d{3}\.\d{3}\.\d{3}-\d\d", cpf.is_valid),
    (r"756\.\d{4}\.\d{4}\.\d\d", swiss_ssn.is_valid),
    (r"\d{8}-?[a-z]", dni.is_valid),
    (r"[xyz]-?\d{7}-?[a-z]", nie.is_valid),
    (r"[12] \d\d \d\d \d\d \d{3} \d{3} \d\d", nir.is_valid),
    (r"\d{4} \d{4} \d{4}", aadhaar.is_valid),
    (r"[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z]", codicefiscale.is_valid),
    (r"[a-z]{4}\d{6}[a-z]{6}\w\d", curp.is_valid),
    (r"\d{6}-\d{4}", personnummer.is_valid),
    (r"\d{17}[\dx]", ric.is_valid),
)


def length_of(kind: str) -> Length:
    return _LENGTHS.get(kind, _OF_A_TENANTS_OWN)


def is_cut_short(kind: str, pieces: Sequence[Piece]) -> bool:
    """Whether a few of its digits seem to be missing."""
    symbols = "".join(piece.symbols for piece in pieces)
    usual = 16 if kind is Kind.CARD and not symbols.startswith("3") else length_of(kind).usual
    is_a_sort_code = kind is Kind.BANK_ACCOUNT and len(symbols) == 6
    return kind in _LENGTHS and not is_a_sort_code and usual - 3 <= len(symbols) < usual


def is_card(digits: str) -> bool:
    return _ANY_ISSUER.match(digits) is not None and luhn.is_valid(digits)


def looks_like_major_card(digits: str) -> bool:
    """The prefix and length of a Visa, Mastercard, American Express, Discover or JCB card."""
    return _MAJOR_BRAND.fullmatch(digits) is not None


def is_national_id(written: str) -> bool:
    return any(
        re.fullmatch(shape, written) and (is_valid is None or is_valid(written))
        for shape, is_valid in _NATIONAL_IDS
    )


@cache
def iban_length(country: str) -> int:
    """The length of this country's IBANs, or 0 if it has none."""
    _, properties = numdb.get("iban").info(country.upper())[0]
    parts = re.findall(r"\d+", properties.get("bban", ""))
    return 4 + sum(map(int, parts)) if parts else 0


def is_iban(symbols: str) -> bool:
    return iban.is_valid(symbols, check_country=False)


def is_bank_details(pieces: Sequence[Piece]) -> bool:
    """A sort code or a routing number, followed by an account number."""
    digits = "".join(p.symbols for p in pieces if p.symbols == "0" or not p.doubtful)
    groups = group_lengths(pieces)
    if len(digits) == 14 and groups[:3] == (2, 2, 2) and len(groups) <= 5:
        return True
    is_routed = 15 <= len(digits) <= 21 and digits[0] in "01" and 9 in accumulate(groups)
    return is_routed and rtn.is_valid(digits[:9])


def is_phone_number(pieces: Sequence[Piece]) -> bool:
    digits = "".join(piece.symbols for piece in pieces)
    if not (digits.isdigit() and 10 <= len(digits) <= 11):
        return False
    if group_lengths(pieces)[-3:] == (3, 3, 4):
        return True
    try:
        number = phonenumbers.parse(digits, "GB" if digits.startswith("0") else "US")
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_valid_number(number)
