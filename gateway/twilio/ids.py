"""Twilio's ids are a prefix and 128 bits in Crockford's base 32. Ours are the same bits in hex."""

import re

PROFILE = "mem_profile_"
OBSERVATION = "mem_observation_"
SUMMARY = "mem_summary_"

_DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
_SUFFIX = re.compile(f"[0-7][{_DIGITS}]{{25}}")
_AS_PYTHON_DIGITS = str.maketrans(_DIGITS, "0123456789abcdefghijklmnopqrstuv")


def outer_id(prefix: str, inner: str) -> str:
    number = int(inner, 16)
    return prefix + "".join(_DIGITS[number >> shift & 31] for shift in range(125, -1, -5))


def inner_id(prefix: str, outer: str) -> str | None:
    """None for what was never one of ours."""
    if not outer.startswith(prefix) or not _SUFFIX.fullmatch(outer, len(prefix)):
        return None
    return f"{int(outer.removeprefix(prefix).translate(_AS_PYTHON_DIGITS), 32):032x}"
