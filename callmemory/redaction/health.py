"""Finds diagnoses, conditions, medicines and treatments, and leaves service needs alone."""

import re
from collections.abc import Iterator, Sequence

from callmemory.redaction.cues import CUE
from callmemory.redaction.dates import NUMERAL
from callmemory.redaction.languages import any_of, phrases, words
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import Rule, Span, marker
from callmemory.redaction.needs import SERVICE_NEED, is_a_need
from callmemory.tenants.redaction import Kind

_WORD = re.compile(r"[a-z]+(?:'s)?")
_TERMS, _LOOKALIKES, _COMMON = words("health"), words("not_health"), words("common")
_TERM_BY_ENDING = re.compile(rf"[a-z]{{2,24}}{any_of('health_ending')}")
# Many terms differ between languages only at the end: sertraline, sertralina, Sertralin.
_VOWEL_ENDINGS = "aeos"
_STEMS = {stem for term in _TERMS if len(stem := term.rstrip(_VOWEL_ENDINGS)) >= 8}
_CLUES = tuple(words("health_clues"))
_PHRASE = phrases("health_phrase")
_STOP = any_of("ends_a_health_detail")
_FILLING = rf"(?:{any_of('article')} )?((?!{_STOP}\b)[\w'-]+(?: (?!{_STOP}\b)[\w'-]+){{0,3}})"
_FRAME = re.compile(
    rf"\b(?=\w)(?:{any_of('health_frame')} {_FILLING}"
    rf"|{any_of('has')} ({any_of('health_if_had')})\b)"
)
_AMOUNT = rf"\b(?:\d{{1,4}}(?:[.,]\d{{1,3}})? ?|(?:{NUMERAL}[ -](?:and )?){{1,5}})"
_DOSE_UNIT = re.compile(rf"(?<![a-z])(?:({any_of('dose_unit')})|{any_of('loose_dose_unit')})\b")
_AMOUNT_BEFORE = re.compile(rf"(?:\b(?P<medicine>[a-z]{{4,24}}) )??(?P<amount>{_AMOUNT})$")
_MEDICINE_AFTER = re.compile(rf" {any_of('dose_of')} {_FILLING}")
_TAKING = phrases("taking")
_TAKEN = re.compile(rf"\b{any_of('taking')} (?:de la |du |ich |[oa] )?([a-z]{{3,24}})\b")
_CARE = phrases("care")
_LISTED = re.compile(
    rf",? {any_of('and')} (?:{any_of('article')} )?([a-z]{{3,24}})(?=(?: \d{{1,4}})?(?:[,.?]|$))"
)
_HAD = re.compile(
    rf"\b(?=\w){any_of('has', 'taking')} (?:{any_of('article')} )?(?:\w')?"
    rf"([a-z]{{4,24}}{any_of('loose_health_ending')})\b"
)
_BEFORE_A_TERM = re.compile(rf"\b{any_of('before_a_health_term')} $")
_BARE_DOSE = re.compile(rf",? {_AMOUNT}(?<=\d)(?:\b(?! ?[a-z])| (?={any_of('how_often')}\b))")
_REST_OF_TERM = re.compile(rf"(?:{any_of('after_a_health_term')}\b){{1,3}}")
_TURNS_TO_A_DOSE = 3


def find_health(lines: Sequence[Line]) -> Iterator[Finding]:
    last_mention = -_TURNS_TO_A_DOSE - 1
    for index, line in enumerate(lines):
        said = line.folded
        spans = [span for span in _mentions(line) if not is_a_need(line, *span)]
        if spans or marker(Kind.HEALTH) in line.text:
            last_mention = index
        of_health = index - last_mention <= _TURNS_TO_A_DOSE
        spans += _doses(said, after_medicine=of_health)
        spans += _names_taken(line) if of_health or _CARE.search(said) else ()
        spans += [name for _, end in spans for name in _name_listed(line, end)]
        for start, end in spans:
            first = _BEFORE_A_TERM.search(said, max(start - 30, 0), start)
            start = first.start() if first else start
            end = rest.end() if (rest := _REST_OF_TERM.match(said, end)) else end
            dose = _BARE_DOSE.match(said, end)
            end = dose.start() + len(dose[0].rstrip()) if dose else end
            yield Finding(index, Span(start, end, Kind.HEALTH, Rule.HEALTH))


def _mentions(line: Line) -> Iterator[tuple[int, int]]:
    said = line.folded
    distinct = set(_WORD.findall(said))
    terms = {word for word in distinct if _is_term(word)}
    if line.languages:
        terms.update(word for word in distinct if word.rstrip(_VOWEL_ENDINGS) in _STEMS)
    if any(language.compounds for language in line.languages):
        terms.update(filter(_is_compound_of_a_term, distinct))
    if line.languages:
        had = (word[1] for word in _HAD.finditer(said))
        terms.update(word for word in had if word not in _LOOKALIKES and word not in _COMMON)
    if terms:
        yield from (word.span() for word in _WORD.finditer(said) if word[0] in terms)
    has_initials = not distinct.isdisjoint(("als", "r", "v", "p"))
    if has_initials or any(word.startswith(_CLUES) for word in distinct - _COMMON):
        yield from (phrase.span() for phrase in _PHRASE.finditer(said))
        yield from (frame.span(frame.lastindex or 0) for frame in _FRAME.finditer(said))


def _names_taken(line: Line) -> Iterator[tuple[int, int]]:
    """Where health is the subject, a proper name that someone takes is a medicine."""
    for taken in _TAKEN.finditer(line.folded):
        if line.text[taken.start(1)].isupper() and not (taken[1] in _COMMON or CUE.match(taken[1])):
            yield taken.span(1)


def _name_listed(line: Line, end: int) -> Iterator[tuple[int, int]]:
    """So is a name that ends a list of them."""
    listed = _LISTED.match(line.folded, end)
    if listed and line.text[listed.start(1)].isupper():
        is_known = listed[1] in _COMMON or CUE.match(listed[1]) or SERVICE_NEED.match(listed[1])
        if not is_known:
            yield listed.span(1)


def _is_term(word: str) -> bool:
    if word in _TERMS:
        return True
    is_long = len(word) >= 7 and word not in _LOOKALIKES
    return is_long and _TERM_BY_ENDING.fullmatch(word) is not None


def _is_compound_of_a_term(word: str) -> bool:
    """As in "Dialysepatient". A shorter part may be chance: "dementsprechend"."""
    return any(word[:length] in _TERMS or word[-length:] in _TERMS for length in range(7, 20))


def _doses(said: str, *, after_medicine: bool) -> Iterator[tuple[int, int]]:
    """Each dose, with the name beside it, which is a medicine whether or not it is a known one."""
    for unit in _DOSE_UNIT.finditer(said):
        dose = _AMOUNT_BEFORE.search(said, max(unit.start() - 80, 0), unit.start())
        if dose and (unit[1] or after_medicine):
            name = dose["medicine"] or ""
            is_named = _is_term(name) or (unit[1] and not (name in _COMMON or _TAKING.match(name)))
            after = _MEDICINE_AFTER.match(said, unit.end())
            yield dose.start() if is_named else dose.start("amount"), (after or unit).end()
