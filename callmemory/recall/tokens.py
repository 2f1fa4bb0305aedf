"""Counting tokens without knowing the agent's tokenizer: an upper bound, and an estimate.

No token is shorter than a byte, so a text's bytes are a safe count. Common English words and kana
are then counted at the most that any of the reference tokenizers spends on them. That bound is
close for English and several times too high for other languages, which the estimate is not.
"""

import re
import unicodedata
from bisect import bisect
from functools import cache
from importlib.resources import files
from itertools import repeat

_MARKERS = 3
"""Once for each text: the marks for its start, its end and its first word."""

# Only a word that stands alone is cut up in the same way wherever it occurs.
_WORD = re.compile(r"(?: |(?<=[</_(\n-]))[A-Za-z]{1,24}(?=[ \n.,;:!?)>_'\"-]|$)")
_LETTERS = re.compile(r" ?(?:[^\W\d_]|[\u0900-\u0e7f])+")
# Latin; Greek to Arabic; Indic, Thai and kana; Chinese and Korean.
_SCRIPT_STARTS = ("\u0370", "\u0900", "\u3400")
_TOKENS_PER_LETTER = (0.25, 0.3, 0.5, 0.8)
_KANA = re.compile("[\u3001\u3002\u3041-\u3093\u30a1-\u30f6\u30fc]")


def count_tokens(text: str) -> int:
    return _MARKERS + cost_of(text) if text else 0


def likely_cost_of(text: str) -> int:
    """What the text adds for a multilingual tokenizer, which has tokens for parts of any word."""
    return sum(map(_likely_word_cost, _LETTERS.findall(text))) + cost_of(_LETTERS.sub("", text))


def cost_of(text: str) -> int:
    """The most that the text adds to a longer one."""
    cost = _bytes(text) - sum(map(_savings().get, _WORD.findall(text), repeat(0)))
    if text.isascii():
        return cost
    # Some tokenizers first spell out a ligature or a sign, which can be many letters.
    spelled_out = sum(
        max(0, _bytes(unicodedata.normalize("NFKC", character)) - _bytes(character))
        for character in text
    )
    return cost + spelled_out - len(_KANA.findall(text))


def _likely_word_cost(word: str) -> int:
    letters = word.lstrip()
    if letters.isascii():
        by_letters = _TOKENS_PER_LETTER[0] * len(letters)
    else:
        by_letters = sum(_TOKENS_PER_LETTER[bisect(_SCRIPT_STARTS, c)] for c in letters)
    return min(max(1, round(by_letters)), _bytes(word) - _savings().get(word, 0))


def _bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


@cache
def _savings() -> dict[str, int]:
    """Bytes less tokens, for each listed word: after a space, capitalised, and after a sign."""
    savings = {}
    for line in files("callmemory.recall").joinpath("token_costs.txt").read_text().splitlines():
        if not line.startswith("#"):
            costs, *words = line.split()
            for word in words:
                for form, cost in zip((f" {word}", f" {word.title()}", word), costs, strict=True):
                    savings[form] = len(form) - int(cost)
    return savings
