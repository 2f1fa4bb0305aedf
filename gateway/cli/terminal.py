"""Printing a caller's words, or a file's name, so that the terminal obeys no control code in it."""

import unicodedata

from gateway.cli.running import out

_JOINERS = "\u200c\u200d"
"""Invisible, but part of how Persian, Indic scripts and emoji are spelt."""


def escaped(text: str) -> str:
    """Control codes and invisible characters become backslash escapes."""
    return "".join(map(_shown, text)).encode(out.encoding, "backslashreplace").decode(out.encoding)


def _shown(character: str) -> str:
    if unicodedata.category(character) == "Zs":
        return " "
    if character.isprintable() or character in _JOINERS:
        return character
    return character.encode("unicode_escape").decode()
