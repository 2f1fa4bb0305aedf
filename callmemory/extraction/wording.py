"""Which words of a text the extraction rules take to be its topics."""

import re
from collections.abc import Iterator

from callmemory.language.lexicon import ENGLISH
from callmemory.language.patterns import pattern, vocabulary
from callmemory.language.sentences import sentence_spans
from callmemory.language.words import stem, words

MARKER = re.compile(r"\[[A-Z][A-Z_ ]{1,30}\]")
"""What redaction leaves in place of a secret."""

NEGATION = pattern(r"\b(?:not|no|never|cannot|neither|nor|without|dont|cant)\b|n['’]t\b")
_CAPITALISED = re.compile(r"(?<![\w'’])[^\W\d_a-z][^\W\d_]+")

# Stop words that can be the point of a fact: "after six", "I own it".
_MEANINGFUL = vocabulary("""
    above after against before below between down during few most no off once over own same
    through under until
""")
FUNCTION_WORDS = (ENGLISH.words.stop | ENGLISH.words.vague) - _MEANINGFUL
_SMALL_TALK = vocabulary("""
    yes yeah yep yup no nope nah ok okay alright right sure fine good great perfect wonderful
    lovely nice cool awesome excellent correct exactly indeed absolutely certainly definitely
    mm mhm hm huh oh well hi hello hey bye goodbye thanks thank cheers please sorry welcome
    sounds lot help si oui ja non nein gracias merci danke grazie hola adios vale
""")
_FOREIGN_WORDS = vocabulary("""
    el los las una un y es soy estoy tengo mi mis por para que en del con llamo vivo quiero
    prefiero je j'ai suis le les une et est mon mes pour avec pas ne des du moi j'habite
    ich bin habe mein meine und ist nicht der das ein eine mich mir bitte il sono ho mio mia che
    di non per eu sou tenho meu minha nao uma em ik ben heb mijn het een niet
""")


def topics(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    meant = [
        word
        for word in words(MARKER.sub(" ", text))
        if word not in FUNCTION_WORDS and word not in _SMALL_TALK
    ]
    return frozenset(map(stem, meant))


def is_english(text: str) -> bool:
    said = words(text)
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in said)
    english = sum((word in FUNCTION_WORDS and len(word) > 2) or word == "i" for word in said)
    return foreign <= english


def names(text: str) -> Iterator[re.Match[str]]:
    """Capitalised words, except where any word would be."""
    for start, end in sentence_spans(text):
        for word in _CAPITALISED.finditer(text, start, end):
            before = text[max(start, word.start() - 8) : word.start()].rstrip(" \"'(¿¡")
            if word[0][0].isupper() and before and not before.endswith(":"):
                yield word


def tidy(text: str) -> str:
    return " ".join(text.split()).replace(" ,", ",").strip(" ,.;:!?-–—")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
