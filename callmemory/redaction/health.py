"""Finds diagnoses, conditions, medicines and treatments, and leaves service needs alone."""

import re
from collections.abc import Iterator

from callmemory.redaction import health_terms
from callmemory.redaction.cues import COPULA
from callmemory.redaction.lines import Line, any_of, phrases
from callmemory.redaction.markers import Kind, Span

SERVICE_NEED = phrases(r"""
    allerg\w+; intoleran\w+; co?eliac; gluten; lactose; vegan; vegetarian; wheelchair; deaf; blind
    hard of hearing; hearing (?:loss|aids?|impair\w+); (?:low|poor) vision; mobility; dyslexi[ac]
""")

_WORD = re.compile(r"[a-z]+(?:'s)?")
_TERM_BY_ENDING = re.compile(rf"[a-z]{{2,24}}{health_terms.ENDING}")
_PHRASE = re.compile(rf"\b(?=\w){health_terms.PHRASE}\b")
_DOSE = r"\d{1,4}(?:\.\d{1,3})? ?(?:mg|mcg|milligrams?|micrograms?)\b"
_DOSE_AFTER = re.compile(rf",? {_DOSE}")

# Whatever fills these frames is a health detail, whether or not it is a known term.
_STOP = any_of("""
    and; but; so; or; because; since; last; this; in; on; at; for; when; which; that; a few; please
    is; was; has; to; every; twice; once; daily; now; today; yesterday; recently; about; by; from; i
""")
_FILLING = rf"(?:an? |the |my )?((?!{_STOP}\b)[\w'-]+(?: (?!{_STOP}\b)[\w'-]+){{0,3}})"
_NO_PERSON = r"(?! (?:me|you|him|her|the|my)\b)"
_FRAME = re.compile(
    r"\b(?=\w)(?:"
    + any_of(rf"""
        diagnos(?:ed with|ed as|is of|is{COPULA}|is:); suffer(?:s|ing|ed)? from; positive for
        (?:treated|treatment|medication|meds|medicine|pills|hospitali[sz]ed) for{_NO_PERSON}
        prescribed(?: me| him| her)?; (?:prescription|refill) (?:for|of){_NO_PERSON}
        (?:medication|medicine|condition) (?:called|named)
        (?:my medication|medical condition)(?:{COPULA}|:)
        (?:surgery|operation) on my; \d{{1,4}} ?(?:mg|milligrams?) of
    """)
    + rf" {_FILLING}|(?!(?:take|takes|taking|of|on|is|to|the|about)\b)([a-z]{{4,24}} {_DOSE})"
    r"|(?:had|having|have|has|need|needs|after|from|my|his|her|for|with|in) (?:an? |my |severe )?"
    r"((?:stroke|surgery|anxiety|aids|als|tb|lithium)\b"
    r"(?! of| batter|[- ]ion|\.? [a-z]+'s)(?!\.\s\w))"
    r"|(?:have|has) (ms)\b|(?:i'm|i am|been|feeling|is) (?:an? |recovering |clinically ){0,2}"
    r"(depressed|alcoholic|addict)\b)"
)
_FRAME_CLUE = re.compile(
    r"diagnos|suffer|positive|treat|med|pills|hospital|prescri|refill|condition|surgery|operation"
    r"|mg|mcg|gram|stroke|anxiety|aids|\b(?:ms|als|tb)\b|lithium|depressed|alcoholic|addict"
)
_ALLERGEN_BEFORE = re.compile(
    r"(?:allerg\w+|intoleran\w+|reaction)(?: to|:) (?:\w+(?:,| and| or|, and) ){0,4}$"
    r"|(?:great|tropic of|tropical) $"
)
_NEED_AFTER = re.compile(r"[- ](?:allerg|intoleran|friendly|meal|menu|diet|option|food|research)")


def find_health(line: Line) -> Iterator[Span]:
    said = line.folded
    for start, end in _mentions(said):
        if _ALLERGEN_BEFORE.search(said, max(start - 80, 0), start) or _NEED_AFTER.match(said, end):
            continue
        if not SERVICE_NEED.search(said, start, end):
            dose = _DOSE_AFTER.match(said, end)
            yield Span(start, dose.end() if dose else end, Kind.HEALTH)


def _mentions(said: str) -> Iterator[tuple[int, int]]:
    words = set(_WORD.findall(said))
    terms = {word for word in words if _is_term(word)}
    if terms:
        yield from (word.span() for word in _WORD.finditer(said) if word[0] in terms)
    if not health_terms.PHRASE_CLUES.isdisjoint(words):
        yield from (phrase.span() for phrase in _PHRASE.finditer(said))
    if _FRAME_CLUE.search(said):
        yield from (frame.span(frame.lastindex or 0) for frame in _FRAME.finditer(said))


def _is_term(word: str) -> bool:
    if word in health_terms.WORDS:
        return True
    is_long = len(word) >= 7 and word not in health_terms.LOOKALIKES
    return is_long and _TERM_BY_ENDING.fullmatch(word) is not None
