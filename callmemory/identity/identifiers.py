"""The values that a profile can be found by, each in one spelling."""

import re
from typing import NamedTuple

from callmemory.identity.phone import phone_number

USER_ID = "userId"
PHONE = "phone"
EMAIL = "email"

_KINDS = {"userid": USER_ID, "phone": PHONE, "email": EMAIL, "whatsapp": "whatsapp"}
_DIALLED = {PHONE, "whatsapp"}
_ADDRESS = re.compile(r"([^@\s:;<>]+)@(?:[^@\s:;<>.]+\.)+([^@\s:;<>.\d]+)")
_NOBODY = {
    "",
    "anonymous",
    "restricted",
    "blocked",
    "unknown",
    "unavailable",
    "private",
    "withheld",
}


class Identifier(NamedTuple):
    kind: str
    value: str


def kind_named(name: str) -> str:
    """`user_id` and `UserID` are both `userId`. A tenant's own kinds stay as they are spelt."""
    return _KINDS.get(name.lower().replace("_", ""), name)


def identifier(kind: str, value: str, region: str) -> Identifier | None:
    """None for a value that names nobody in particular, such as a withheld number."""
    kind, trimmed = kind_named(kind), value.strip()
    if kind == USER_ID:
        return Identifier(kind, value) if trimmed and min(value) >= " " else None
    # Twilio's agent kit takes any caller with an @ for an email address.
    if kind == EMAIL and trimmed.lower().startswith(("sip:", "sips:")):
        kind = PHONE
    if kind == EMAIL:
        plain = _email_address(trimmed.lower())
    elif kind in _DIALLED or trimmed.startswith("+"):
        plain = phone_number(trimmed, region)
    else:
        plain = None if trimmed.lower() in _NOBODY else trimmed
    return Identifier(kind, plain) if plain else None


def _email_address(text: str) -> str | None:
    address = _ADDRESS.fullmatch(text)
    # SIP hides a caller as anonymous@anonymous.invalid, or behind a number that means the same.
    if address is None or address[1] in _NOBODY or address[2] == "invalid":
        return None
    return None if address[1].startswith("+") else text
