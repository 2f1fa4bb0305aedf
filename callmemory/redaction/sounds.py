"""A pattern for whatever sounds like a phrase, since a recogniser mishears a secret's name too."""

import re
from itertools import groupby

_VOWEL = "[aeiouyhw]"
_SOUNDS = {
    r"c(?=[eiy])|[sz]|t(?=io)": "(?:[sz]|c(?=[eiy])|t(?=io))",
    r"[ckqg]": "[ckqg]",
    r"ph|[fv]": "(?:ph|[fv])",
    r"[td]": "[td]",
    r"[pb]": "[pb]",
    r"ng\b|[mn]": "(?:ng|[mn])",
    r"x": "(?:x|[ck]s)",
    r"l": "l",
    r"r": "r",
    r"j": "[jg]",
    r"(?!e\b)[aeiouyhw]": _VOWEL,
}
"""Spellings, and the letters that a recogniser may write for them."""
_SPELLING = re.compile("|".join(f"({spelling})" for spelling in _SOUNDS))
_HEARD = list(_SOUNDS.values())


def sounding_like(phrase: str) -> str:
    """With any vowels, like consonants and other word breaks: "sword coat" for "sort code"."""
    heard = (_HEARD[(sound.lastindex or 0) - 1] for sound in _SPELLING.finditer(phrase))
    _, *middle, last = (sound for sound, _ in groupby(heard))
    # The first letter is seldom misheard, and it tells "passcode" from "basket".
    inside = "".join(f"{_silent_e(sound)}(?:[ -]?{sound}){{1,4}}+" for sound in middle)
    return f"{phrase[0]}{inside}{_silent_e(last)}[ -]?{last}{{1,2}}[aeoy]?s?"


def _silent_e(before: str) -> str:
    return "" if before == _VOWEL else "(?:e(?=[ -]))?"
