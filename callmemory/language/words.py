"""Words as they are compared: without case, accents, noise or inflection."""

import re
import unicodedata

import Stemmer

from callmemory.language.lexicon import ENGLISH

# Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose particles are joined to their words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U0003134f"
)
# Indic vowel signs are marks, which `\w` leaves out.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_KEYWORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+)")
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_NOISE = re.compile(
    r"\[[a-z_ ]{1,30}\]|<unk>|(?<![\w'-])(?:[Uu]+[hm]+|[Ee]rm*|[Aa]h+|[Hh]m+)(?![\w'-]),?"
)
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
BASE_FORMS = {
    form: base
    for base, *forms in (family.split("/") for family in ENGLISH.words.irregular)
    for form in forms
}


def blank_noise(text: str) -> str:
    """Replace fillers and a recogniser's tags by spaces, so that offsets stay as they were."""
    return _NOISE.sub(lambda noise: " " * len(noise[0]), text.replace("’", "'"))


def words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", blank_noise(text).casefold())
    if not decomposed.isascii():
        decomposed = "".join(char for char in decomposed if not unicodedata.combining(char))
    return _WORD.findall(decomposed)


def squash(text: str) -> str:
    """Only the letters and digits, for finding a quote however it is punctuated."""
    return "".join(words(text)).replace("'", "")


def stem(word: str) -> str:
    # Made anew, since threads cannot share one. With no cache, which would keep callers' words.
    return str(Stemmer.Stemmer(ENGLISH.stemmer, 0).stemWord(word))


def content_stems(text: str) -> list[str]:
    """The text's words in order: folded, stemmed as English, and without stop words.

    Deletion traces and shards store hashes of these, so the result for a text must never change.
    """
    stems: list[str] = []
    for unspaced, word in _KEYWORD.findall(ENGLISH.words.contraction.sub("", _fold(text))):
        if unspaced:
            stems += _pieces(unspaced)
        elif word not in ENGLISH.words.stop:
            stems.append(stem(BASE_FORMS.get(word, word)))
    return stems


def _fold(text: str) -> str:
    """Without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare)


def _pieces(run: str) -> list[str]:
    """Overlapping pairs stand in for words. A Han character is often a word by itself."""
    if len(run) == 1:
        return [run]
    return [run[start : start + 2] for start in range(len(run) - 1)] + _HAN.findall(run)
