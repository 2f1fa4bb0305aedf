"""The words in which people say digits and letters."""

from collections.abc import Sequence

from callmemory.redaction.lines import vocabulary


def _numbered(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(words.split())}


_UNITS = (
    _numbered("zero one two three four five six seven eight nine", 0)
    | _numbered("cero uno dos tres cuatro cinco seis siete ocho nueve", 0)
    | {"nought": 0, "naught": 0, "nil": 0, "niner": 9}
)
_TEENS = _numbered(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10
)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10) | {"fourty": 40}
_SCALES = (("thousand", 1000), ("hundred", 100))
_REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4, "quad": 4}

NUMBER_WORDS = frozenset({*_UNITS, *_TEENS, *_TENS, *_REPEATS, "hundred", "thousand"})
HOMOPHONES = {
    word: str(digit)
    for digit, words in enumerate(
        ("oh o", "won", "to too", "tree free", "for fore", "fife", "sex sicks", "", "ate", "nein")
    )
    for word in words.split()
}
MONTHS = _numbered(
    "january february march april may june july august september october november december", 1
) | _numbered("jan feb mar apr may jun jul aug sep oct nov dec", 1)
ORDINALS = _numbered(
    """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""",
    1,
) | {"thirtieth": 30}
LETTERS = {
    word: word[0]
    for word in vocabulary(
        """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima
        mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray
        yankee zulu ay bee cee dee gee jay kay pee tee vee zed zee
        a b c d e f g h i j k l m n p q r s t u v w x y z"""
    )
} | {"eff": "f", "aitch": "h", "el": "l", "em": "m", "en": "n", "cue": "q", "ess": "s", "ex": "x"}


def read_number(words: Sequence[str]) -> tuple[str, int]:
    """The digits of the one number that these words begin with, and how many words it takes."""
    if words[0] in _REPEATS:
        following = _word(words, 1)
        symbol = str(_UNITS.get(following, HOMOPHONES.get(following, following)))
        if len(symbol) != 1:
            return "", 0
        return symbol * _REPEATS[words[0]], 2
    value, taken = _read_scaled(words, 0, _SCALES)
    return (str(value), taken) if taken else ("", 0)


def _read_scaled(
    words: Sequence[str], start: int, scales: Sequence[tuple[str, int]]
) -> tuple[int, int]:
    if not scales:
        return _read_below_hundred(words, start)
    (name, scale), smaller = scales[0], scales[1:]
    value, end = _read_scaled(words, start, smaller)
    if _word(words, end) != name:
        return value, end
    rest_start = end + 1 + (_word(words, end + 1) == "and")
    rest, rest_end = _read_scaled(words, rest_start, smaller)
    return (value or 1) * scale + rest, rest_end if rest else end + 1


def _read_below_hundred(words: Sequence[str], start: int) -> tuple[int, int]:
    word = _word(words, start)
    if word in _TENS:
        unit = _UNITS.get(_word(words, start + 1), 0)
        return _TENS[word] + unit, start + 1 + bool(unit)
    value = _UNITS.get(word, _TEENS.get(word))
    return (0, start) if value is None else (value, start + 1)


def _word(words: Sequence[str], index: int) -> str:
    return words[index] if index < len(words) else ""
