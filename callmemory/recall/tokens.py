"""A count of tokens that is never below a common tokenizer's, without running one.

No token is shorter than a byte, so a text's bytes are a safe count. Common English words and kana
are then counted at the most that any of the reference tokenizers spends on them.
"""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import repeat

_MARKERS = 3
"""Once for each text: the marks for its start, its end and its first word."""

# Only a word that stands alone is cut up in the same way wherever it occurs.
_WORD = re.compile(r"(?: |(?<=[</_(\n-]))[A-Za-z]{1,24}(?=[ \n.,;:!?)>_'\"-]|$)")
_KANA = re.compile("[\u3001\u3002\u3041-\u3093\u30a1-\u30f6\u30fc]")


def count_tokens(text: str) -> int:
    return _MARKERS + cost_of(text) if text else 0


def cost_of(text: str) -> int:
    """What the text adds to a longer one."""
    cost = _bytes(text) - sum(map(_savings().get, _WORD.findall(text), repeat(0)))
    if text.isascii():
        return cost
    # Some tokenizers first spell out a ligature or a sign, which can be many letters.
    spelled_out = sum(
        max(0, _bytes(unicodedata.normalize("NFKC", character)) - _bytes(character))
        for character in text
    )
    return cost + spelled_out - len(_KANA.findall(text))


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
