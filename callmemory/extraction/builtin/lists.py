"""Splits "I own a van and a trailer" in two, so that either can end without the other."""

import re
from typing import NamedTuple

from callmemory.extraction.wording import NEGATION
from callmemory.language.numbers import CARDINALS
from callmemory.language.patterns import pattern

_SECOND_VERB = pattern(r""",? (?:and|but) (?=(?:(?:also|now|still|never|always|only|usually|
    just) )?(?:am|have|own|live|work|drive|prefer|like|love|hate|need|want|use|speak|eat|drink|keep|
    take|play|pay|go|run|teach|study|travel|is|has|lives|works|needs|loves|likes|hates|\w+n't|
    cannot|(?!\w+eed\b)\w{3,}ed|bought|sold|got|had|lost|left) \S)""")
_SUBJECT = pattern(r"(?:I|we)\b|(?:my|our) \w+")
_SUBORDINATE = pattern(r"\b(?:which|who|that|how|where|when|what|if)\b")
_LIST = pattern(r"""(?P<stem>(?:I|we|my \w+)(?:'\w+)? (?:[\w']+ ){0,3}?(?:own|have|has|got|drive|
    keep|like|likes|love|loves|enjoy|hate|dislike|speak|eat|drink|play|use|sold|bought|lost|adopted|
    (?:allergic|intolerant) to) |(?:I'm|I am) (?=an? |vegan|vegetarian))(?:both )?(?P<items>.+)""")
_BETWEEN = pattern(r",? (?:and|or|nor|plus|as well as) (?:also )?|, ")
_NUMBER = rf"(?:\d+|{'|'.join(CARDINALS)})"
_COUNTED = pattern(rf"(?:an?|the|my|our|some|no|{_NUMBER})\b")
_BARE_NUMBER = pattern(rf"{_NUMBER}(?:[ -]{_NUMBER})?(?: (?:years|months)(?: old)?| now)?")
_NOT_AN_ITEM = pattern(r"\b(?:which|who|that|not|but|because|especially|between|it|them|to|half)\b")
_ONE_THING = pattern(r"""\b(?:fish and chips|mac(?:aroni)? and cheese|rock and roll|salt and \w+|
    bed and breakfast|black and white|gin and tonic|sweet and sour|bread and butter|r and b|
    butter and jelly|hundred and|thousand and)\b""")
_ENDING = pattern(r" (?:any ?more|now|these days)$")


class Part(NamedTuple):
    text: str
    """A sentence of its own."""
    said: str
    """The words of the clause that it rests on."""


def parts(text: str) -> list[Part]:
    subject = _SUBJECT.match(text)
    first, *others = _SECOND_VERB.split(text) if subject else [text]
    if not subject or len(first.split()) < 2 or _SUBORDINATE.search(first):
        return [Part(text, text)]
    predicates = [Part(first, first), *(Part(f"{subject[0]} {said}", said) for said in others)]
    return [item for predicate in predicates for item in _items(predicate)]


def _items(whole: Part) -> list[Part]:
    ending = _ENDING.search(whole.text)
    listed = _LIST.fullmatch(_ENDING.sub("", whole.text))
    if not listed or _ONE_THING.search(whole.text) or _NOT_AN_ITEM.search(listed["items"]):
        return [whole]
    items = _BETWEEN.split(listed["items"])
    joined = re.search(r" (and|or|nor|plus|as well as) ", listed["items"])
    if not joined or (joined[1] == "or" and not NEGATION.search(listed["stem"])):
        return [whole]
    if any(map(_BARE_NUMBER.fullmatch, items)):
        return [whole]
    counted = [bool(_COUNTED.match(item)) for item in items]
    bare = not any(counted) and all(0 < len(item.split()) <= 2 for item in items)
    if not all(counted) and not bare:
        return [whole]
    opening = whole.said[: whole.said.find(items[0]) + len(items[0])]
    return [
        Part(f"{listed['stem']}{item}{ending[0] if ending else ''}", said)
        for item, said in zip(items, [opening, *items[1:]], strict=True)
    ]
