"""A text made ready for matching, without moving any of its characters."""

import re
import unicodedata

from callmemory.redaction.markers import MARKER

BLANK = "\0"
"""What a marker's characters fold to, so that `[PIN]` is never read as the word."""

_LOOKALIKES = {
    "’": "'",
    "‘": "'",
    "–": "-",
    "—": "-",
    "‑": "-",
    "。": ".",
    "、": ",",
    "ß": "s",
    "ł": "l",
    "ø": "o",
    "ı": "i",
    "đ": "d",
    "¿": " ",
    "¡": " ",
    **dict(zip("〇零一幺二三四五六七八九", "001123456789", strict=True)),
}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def fold(text: str, markers: re.Pattern[str] = MARKER) -> str:
    """In lower case, with ASCII digits, no accents and no markers."""
    text = markers.sub(lambda marker: BLANK * len(marker[0]), text.replace(BLANK, " "))
    return without_accents(text).lower().replace("_", " ")


def without_accents(text: str) -> str:
    return _NOT_ASCII.sub(_fold_character, text)


def _fold_character(match: re.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(int(character))
    return _LOOKALIKES.get(character.lower()) or unicodedata.normalize("NFKD", character)[0]
