"""The words in which people say digits and letters."""

from collections.abc import Sequence
from itertools import takewhile

from callmemory.language.lexicon import ENGLISH
from callmemory.language.numbers import CARDINALS, read_number
from callmemory.language.patterns import vocabulary

_REPEATS = ENGLISH.numbers.repeats
_SPANISH_DIGITS = "cero uno dos tres cuatro cinco seis siete ocho nueve"
IN_ENGLISH = dict(zip(_SPANISH_DIGITS.split(), CARDINALS, strict=False))
# Nobody dictates a secret in millions or grands.
_DICTATED = frozenset(
    {*CARDINALS, *ENGLISH.numbers.variants, *ENGLISH.numbers.scales, *IN_ENGLISH}
) - {"million", "grand"}
NUMBER_WORDS = _DICTATED.union(_REPEATS)
HOMOPHONES = {
    word: str(digit)
    for digit, words in enumerate(
        ("oh o", "won", "to too", "tree free", "for fore", "fife", "sex sicks", "", "ate", "nein")
    )
    for word in words.split()
}
LETTERS = {
    word: word[0]
    for word in vocabulary(
        """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima
        mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray
        yankee zulu ay bee cee dee gee jay kay pee tee vee zed zee
        a b c d e f g h i j k l m n p q r s t u v w x y z"""
    )
} | {"eff": "f", "aitch": "h", "el": "l", "em": "m", "en": "n", "cue": "q", "ess": "s", "ex": "x"}


def read_digits(words: Sequence[str]) -> tuple[str, int]:
    """The digits of the one number that these words begin with, and how many words it takes."""
    if words[0] in _REPEATS:
        repeated = "".join(words[1:2])
        symbol = read_digits([repeated])[0] or HOMOPHONES.get(repeated, repeated)
        return (symbol * _REPEATS[words[0]], 2) if len(symbol) == 1 else ("", 0)
    said = takewhile(lambda word: word in _DICTATED or word == ENGLISH.numbers.joiner, words)
    value, taken = read_number([IN_ENGLISH.get(word, word) for word in said])
    return (str(value), taken) if taken else ("", 0)
