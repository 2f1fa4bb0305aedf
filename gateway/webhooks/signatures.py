"""Each platform's proof that a request is its own, checked on the raw body in constant time."""

import hmac
import re
from collections.abc import Callable, Mapping

from callmemory.values import now

Proof = Callable[[str, Mapping[str, str], bytes], bool]
"""Whether these headers and this body were sent by someone who knows this secret."""

_CLOCK_SKEW_SECONDS = 5 * 60
_ELEVENLABS_AGE_SECONDS = 30 * 60
_RETELL = re.compile(r"v=([0-9]{1,15}),d=(.*)")
_STAMP = re.compile(r"[0-9]{1,15}")
_MILLISECONDS_FROM = 10**11


def bearer(secret: str, headers: Mapping[str, str], _body: bytes) -> bool:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and _same(token, secret)


def vapi(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Any of Vapi's bearer, X-Vapi-Secret and HMAC credentials, with their default headers."""
    if bearer(secret, headers, body) or _same(headers.get("x-vapi-secret", ""), secret):
        return True
    stamp = headers.get("x-timestamp", "")
    if not _STAMP.fullmatch(stamp):
        return False
    # Vapi does not document the unit.
    seconds = int(stamp) / 1000 if int(stamp) >= _MILLISECONDS_FROM else int(stamp)
    expected = _digest(secret, f"{stamp}.".encode() + body)
    return _same(headers.get("x-signature", ""), expected) and _is_recent(seconds)


def retell(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    signature = _RETELL.fullmatch(headers.get("x-retell-signature", ""))
    if signature is None:
        return False
    stamp, digest = signature.groups()
    return _same(digest, _digest(secret, body + stamp.encode())) and _is_recent(int(stamp) / 1000)


def elevenlabs(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    pairs = (part.partition("=") for part in headers.get("elevenlabs-signature", "").split(","))
    parts = {name: value for name, _, value in pairs}
    stamp = parts.get("t", "")
    if not _STAMP.fullmatch(stamp):
        return False
    expected = _digest(secret, f"{stamp}.".encode() + body)
    return _same(parts.get("v0", ""), expected) and _is_recent(int(stamp), _ELEVENLABS_AGE_SECONDS)


def _digest(secret: str, message: bytes) -> str:
    return hmac.digest(secret.encode(), message, "sha256").hex()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def _is_recent(stamp_seconds: float, most_age: float = _CLOCK_SKEW_SECONDS) -> bool:
    return -_CLOCK_SKEW_SECONDS <= now().timestamp() - stamp_seconds <= most_age
