"""The words that keyword search matches on."""

import re
import threading
import unicodedata
from collections.abc import Sequence

import Stemmer

from callmemory.memories.memory import Statement

# Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose particles are joined to their words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U0003134f"
)
# Indic vowel signs are marks, which `\w` leaves out.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+)")
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_CONTRACTION = re.compile(r"\b(?:ca|wo|do)n['’]t\b|n['’]t\b|(?<=\w)['’](?:s|d|m|ll|re|ve)\b")

_STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are as at be because been before being
    below between both but by can cannot could did do does doing down during each few for from
    further had has have having he her here hers herself him himself his how i if in into is it its
    itself just me might more most must my myself no nor not of off on once only or other our ours
    ourselves out over own same shall she should so some such than that the their theirs them
    themselves then there these they this those through to too under until up very was we were what
    when where which while who whom whose why will with would you your yours yourself yourselves
    """.split()  # noqa: SIM905
)

# Forms that no stemmer can reduce, less those that are also other words, such as "left" and "saw".
_IRREGULAR = {
    form: base
    for family in """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought
    catch/caught child/children choose/chose/chosen come/came draw/drew/drawn drink/drank
    drive/drove/driven eat/ate/eaten fall/fell/fallen feel/felt find/found fly/flew/flown foot/feet
    forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/went/gone/goes
    grow/grew/grown hear/heard hold/held keep/kept know/knew/known lend/lent lose/lost make/made
    man/men meet/met pay/paid ride/rode/ridden ring/rang run/ran say/said see/seen sell/sold
    send/sent sing/sang/sung sleep/slept speak/spoke/spoken spend/spent steal/stole/stolen swim/swam
    take/took/taken teach/taught tell/told think/thought throw/threw/thrown tooth/teeth
    wear/wore/worn win/won woman/women write/wrote/written
    """.split()  # noqa: SIM905
    for base, *forms in [family.split("/")]
    for form in forms
}
_PREFIX_LENGTH = 4


class _PerThread(threading.local):
    """A stemmer keeps state between words, so threads cannot share one."""

    def __init__(self) -> None:
        # With no cache, which would hold callers' words after they were forgotten.
        self.stemmer = Stemmer.Stemmer("english", 0)


_thread = _PerThread()


def content_stems(text: str) -> list[str]:
    """The text's words in order: folded, stemmed as English, and without stop words."""
    stem = _thread.stemmer.stemWord
    stems: list[str] = []
    for unspaced, word in _WORD.findall(_CONTRACTION.sub("", _fold(text))):
        if unspaced:
            stems += _pieces(unspaced)
        elif word not in _STOP_WORDS:
            stems.append(stem(_IRREGULAR.get(word, word)))
    return stems


def with_prefixes(stems: Sequence[str]) -> list[str]:
    """Each stem and its opening, so that "allergy" half matches "allergic", and a typo its word."""
    return [*stems, *(f"{stem[:_PREFIX_LENGTH] if stem.isalpha() else stem}*" for stem in stems)]


def latest_quote(statement: Statement) -> str:
    """The words most recently spoken for it, if they add anything to its text."""
    quote = next((e.quote for e in reversed(statement.evidence) if e.quote), "")
    return "" if quote == statement.text else quote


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
