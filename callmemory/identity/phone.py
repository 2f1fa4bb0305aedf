"""Telling a phone number from the many things that networks send in place of one."""

import re

import phonenumbers

# ANONYMOUS, RESTRICTED, BLOCKED, UNKNOWN, UNAVAILABLE, PRIVATE and WITHHELD on a keypad. Some of
# them pass for valid numbers.
_SPELLED_OUT = (
    "266696687",
    "7378742833",
    "2562533",
    "8656696",
    "86282452253",
    "7748283",
    "94844353",
)
_WITHHELD = frozenset({*_SPELLED_OUT, *(f"1{digits}" for digits in _SPELLED_OUT)})
_DIALLED = re.compile(r"(?:tel:|sips?:|whatsapp:)?(\+?[0-9 ().-]+)(?:[@;].*)?", re.IGNORECASE)


def phone_number(caller: str, region: str) -> str | None:
    """In E.164 form. None for a withheld number, a client name, or anything else."""
    dialled = _DIALLED.fullmatch(caller.strip())
    if dialled is None or re.sub(r"\D", "", dialled[1]) in _WITHHELD:
        return None
    try:
        number = phonenumbers.parse(dialled[1], region)
    except phonenumbers.NumberParseException:
        return None
    is_whole = phonenumbers.is_possible_number_with_reason(number)
    # A network that has no number often sends one digit over and over.
    if (
        is_whole != phonenumbers.ValidationResult.IS_POSSIBLE
        or len(set(str(number.national_number))) == 1
    ):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
