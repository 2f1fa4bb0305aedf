"""Finds an arrangement that has been agreed anew for another time."""

from callmemory.extraction.builtin.judge.findings import Finding
from callmemory.extraction.port import Action
from callmemory.extraction.wording import NEGATION, topics
from callmemory.language.calendar import MONTHS, WEEKDAYS
from callmemory.language.patterns import pattern

_ARRANGED = pattern(r"^(?:agreed|booked|scheduled|rescheduled)\b|\bwill\b|\b(?:is|are) coming\b")
_MOVED = pattern(r"^(?:agreed:|the \w+ will\b).*\b(?:now|instead|moved|rescheduled)\b")
_ANOTHER = pattern(r"\b(?:also|another|second|too|as well|again|cancel\w*)\b")
_DAY = pattern(rf"\b(?:{'|'.join([*WEEKDAYS, *MONTHS])})\b|\b\d{{4}}-\d\d-\d\d\b")
_FIGURE = pattern(r"\b\d[\d:]*(?:st|nd|rd|th| ?[ap]m)?\b")
_REFERENCE = pattern(r"\b(?:order|reference|ref|id|number|job|ticket) #?(\w*\d\w*)")
_WORDS_OF_ARRANGING = topics("""agreed booked scheduled rescheduled moved instead coming visit
    appointment between morning afternoon evening noon o'clock eight nine ten eleven twelve two
    three four five six seven""")


def find_rescheduling(new: str, old: str) -> Finding | None:
    """As "Agreed: the engineer is now coming on Thursday" moves the engineer's visit."""
    if not _MOVED.match(new) or not _ARRANGED.search(old):
        return None
    if any(not _DAY.search(t) or _ANOTHER.search(t) or NEGATION.search(t) for t in (new, old)):
        return None
    if not set(_REFERENCE.findall(new)) <= set(_REFERENCE.findall(old)):
        return None
    matter = _matter(new)
    is_moved = matter and matter <= _matter(old) and not _when(new) <= _when(old)
    return Finding(Action.REPLACE, "was moved") if is_moved else None


def _matter(text: str) -> frozenset[str]:
    return topics(_FIGURE.sub(" ", _DAY.sub(" ", text))) - _WORDS_OF_ARRANGING


def _when(text: str) -> set[str]:
    return {*_DAY.findall(text.lower()), *_FIGURE.findall(text.lower())}
