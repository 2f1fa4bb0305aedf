"""The words in which people say digits and letters."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from text_to_num import text2num

from callmemory.language.lexicon import ENGLISH
from callmemory.language.numbers import CARDINALS, read_number
from callmemory.language.patterns import vocabulary
from callmemory.redaction import languages
from callmemory.redaction.languages import Language

_REPEATS = ENGLISH.numbers.repeats
_LINKING = languages.words("linking")
# Nobody dictates a secret in millions or grands.
_DICTATED = frozenset({*CARDINALS, *ENGLISH.numbers.variants, *ENGLISH.numbers.scales}) - {
    "million",
    "grand",
}
NUMBER_WORDS = _DICTATED.union(_REPEATS)
"""In English."""
HOMOPHONES = {word: str(digit) for word, digit in languages.ENGLISH.doubtful.items()}
LETTERS = {
    word: word[0]
    for word in vocabulary(
        """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima
        mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray
        yankee zulu ay bee cee dee gee jay kay pee tee vee zed zee
        a b c d e f g h i j k l m n p q r s t u v w x y z"""
    )
} | {"eff": "f", "aitch": "h", "el": "l", "em": "m", "en": "n", "cue": "q", "ess": "s", "ex": "x"}


def is_numeral(word: str, language: Language) -> bool:
    return word in language.digits or language.numeral.fullmatch(word) is not None


def read_digits(words: Sequence[str]) -> tuple[str, int]:
    """The digits of the English number that these words begin with, and how many words it takes."""
    if words[0] in _REPEATS:
        repeated = "".join(words[1:2])
        symbols = read_digits([repeated])[0] or HOMOPHONES.get(repeated, repeated)
        # A recogniser writes "double three one eight" as "double 318".
        is_read = len(symbols) == 1 or repeated.isdigit()
        return (symbols[0] * _REPEATS[words[0]] + symbols[1:], 2) if is_read else ("", 0)
    said = takewhile(lambda word: word in _DICTATED or word == ENGLISH.numbers.joiner, words)
    value, taken = read_number(list(said))
    return (str(value), taken) if taken else ("", 0)


def read_digits_in(language: Language, words: Sequence[str]) -> tuple[str, int]:
    """The same in another language."""
    if words[0] in language.digits:
        return str(language.digits[words[0]]), 1
    if words[0] in language.repeats and len(words) > 1:
        # German gives the digit an article: "zweimal die Sieben".
        at = 2 if words[1] in _LINKING and len(words) > 2 else 1
        digits = words[at] if words[at].isdigit() else read_digits_in(language, [words[at]])[0]
        return (digits * language.repeats[words[0]], at + 1) if digits else ("", 0)
    digits, taken = "", 0
    said: list[str] = []
    for word in words:
        # text2num would read on past a zero, and lose it.
        if digits == "0" or not (language.numeral.fullmatch(word) or word == language.joiner):
            break
        said.append(_spelled(word, language))
        with suppress(ValueError):
            if word != language.joiner:
                digits, taken = str(text2num(" ".join(said), language.code)), len(said)
        if not taken or len(said) > taken + 1:
            break
    return digits, taken


def _spelled(word: str, language: Language) -> str:
    """With the accents that folding took, and that text2num needs."""
    if word in language.spellings or not language.compounds:
        return language.spellings.get(word, word)
    for bare, spelling in language.spellings.items():
        word = word.replace(bare, spelling)
    return word
