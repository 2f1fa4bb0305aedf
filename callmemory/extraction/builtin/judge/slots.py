"""The attributes that hold one value at a time, and the values that a statement gives them."""

from collections import defaultdict

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.classes import CALENDAR, COUNTRIES
from callmemory.extraction.builtin.judge.reading import Reading, Stance, keys_of
from callmemory.extraction.builtin.judge.stems import key_of, keys
from callmemory.extraction.builtin.judge.terms import CODE, NAME, NUMBER, PLAIN, Term

Slots = dict[frozenset[str], list[Term]]

_STREETS = keys("street st road rd avenue ave lane drive way close court place crescent boulevard")
_AFTER_VERB = {
    (key_of(verb), link): attribute
    for verb, links, attribute in (
        ("live", "in at on", "city"),
        ("work", "at for", "employer"),
        ("work", "as", "occupation"),
        ("work", "in", "field"),
        ("study", "at", "school"),
        ("bank", "with at", "bank"),
        ("insured", "with by through", "insurer"),
        ("married", "to", "spouse"),
        ("report", "to", "manager"),
        ("drive", "-", "car"),
        ("support", "-", "team"),
    )
    for link in links.replace("-", "").split(" ")
}


def slots_of(reading: Reading) -> Slots:
    """Each attribute, as a set of keys, with the terms of its value."""
    owner = reading.who - _brand_names(reading)
    attribute = [term for term in reading.subject if term.key not in owner]
    if reading.stance is Stance.IS and _is_single_valued(attribute, reading):
        name = keys_of(term for term in attribute if not term.is_weak) - lexicon.SINGLING
        return _by_place({name or keys_of(attribute): list(reading.rest)})
    slots: Slots = defaultdict(list)
    verb = next((term.key for term in reading.terms if term not in reading.subject), "")
    for term in reading.rest:
        if term.key == verb or term.is_weak or term.kind in CALENDAR:
            continue
        if name_of_slot := _attribute(verb, term, reading):
            slots[keys(name_of_slot)].append(term)
    return _by_place(slots)


def _brand_names(reading: Reading) -> frozenset[str]:
    """The subject's names are part of the attribute when no "'s" follows: "my Netflix plan"."""
    return keys_of(term for term in reading.subject if term.article and term.kind == NAME)


def _attribute(verb: str, term: Term, reading: Reading) -> str | None:
    is_role = reading.stance is Stance.IS and not keys_of(reading.subject) - reading.who
    if is_role and reading.rest[0].article in {"a", "an"} and reading.values("occupation"):
        return {"": "occupation", "at": "employer", "for": "employer"}.get(term.link)
    if verb == "live" and term.key in lexicon.PROVIDERS:
        return None
    if verb == "live" and (term.link == "with" or term.word == "alone"):
        return "household"
    name = _AFTER_VERB.get((verb, term.link))
    if name == "city" and term.kind not in {NAME, NUMBER, CODE} and term.article:
        return None
    if term.link == "," and verb == "live":
        return "city"
    return None if name == "car" and (term.article not in {"a", "an"} or not reading.verb) else name


def _is_single_valued(attribute: list[Term], reading: Reading) -> bool:
    if not attribute or not reading.rest:
        return False
    head = [term for term in attribute if not term.link] or attribute
    return head[-1].key in lexicon.SINGLE_VALUED or bool(keys_of(attribute) & lexicon.SINGLING)


def _by_place(slots: Slots) -> Slots:
    """Tells a street from a town and a country, since one can live in all three."""
    place = slots.pop(keys("city"), None)
    if place:
        if keys_of(place) & _STREETS or any(term.kind == NUMBER for term in place):
            slots[keys("address")] = place
        else:
            slots[keys("country" if keys_of(place) <= COUNTRIES else "city")] = place
    return dict(slots)


def shapes(value: list[Term]) -> frozenset[str]:
    """What sort of value it is, so that an email address is not replaced by "broken"."""
    kinds = {NUMBER if term.kind in {CODE, "year"} else term.kind for term in value}
    kinds = {"date" if kind in CALENDAR else kind for kind in kinds}
    return frozenset(kinds - {PLAIN} or kinds)
