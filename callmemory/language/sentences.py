"""Where sentences end."""

import re
from collections.abc import Iterator

from callmemory.language.lexicon import ENGLISH

_MARK = re.compile(r"[.?!;．；](?=\s|$)|[。？！\n]")
_LAST_WORD = re.compile(r"(?<![\w'’-])\w+(?:\.\w)*\Z")
_NEXT_WORD = re.compile(r" {1,3}(\w{1,20})(\.?)")
_DOTTED = re.compile(r"[^\W\d](?:\.[^\W\d])+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LONGEST_ABBREVIATION = 8
# German writes an ordinal with a full stop: "am 15. Januar", "im 3. Stock".
_GERMAN_ORDINAL = re.compile(
    r"\b(?:im|vom|zum|dem|den|der) \d\d?\.|\b\d\d?\.(?= (?:Januar|Jänner|Februar|März|April|Mai"
    r"|Juni|Juli|August|September|Oktober|November|Dezember)\b)"
)


def sentences(text: str, *, at_semicolons: bool = True) -> list[str]:
    spans = sentence_spans(text, at_semicolons=at_semicolons)
    return [text[start:end].strip() for start, end in spans]


def sentence_spans(text: str, *, at_semicolons: bool = True) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, with the space before it and its closing mark."""
    ends = [end for end in sentence_ends(text) if at_semicolons or text[end - 1] not in ";；"]
    spans = zip([0, *ends], [*ends, len(text)], strict=True)
    return [(start, end) for start, end in spans if _LETTER_OR_DIGIT.search(text, start, end)]


def sentence_ends(text: str) -> Iterator[int]:
    """The position after each closing mark."""
    return (mark.end() for mark in _MARK.finditer(text) if ends_sentence(text, mark.start()))


def ends_sentence(text: str, mark: int) -> bool:
    """False if the mark at this position is the full stop of an abbreviation or an ordinal."""
    earliest = max(mark - _LONGEST_ABBREVIATION, 0)
    last, following = _LAST_WORD.search(text, earliest, mark), _NEXT_WORD.match(text, mark + 1)
    if text[mark] != "." or not last or not following:
        return True
    word, known = last[0], ENGLISH.sentences
    if word.isdigit():
        ordinals = _GERMAN_ORDINAL.finditer(text, earliest, following.end())
        return all(ordinal.end() != mark + 1 for ordinal in ordinals)
    if word in known.titles:
        return False
    is_dotted = _DOTTED.fullmatch(word)
    if word in known.titles_or_nouns or (word[-1].isupper() and (len(word) == 1 or is_dotted)):
        is_initial = len(following[1]) == 1 and following[2]
        return following[1] in known.openers and not is_initial
    return following[1][0].isupper() or not (is_dotted or word in known.abbreviations)
