"""Splits "I own a van and a trailer" in two, so that either can end without the other."""

import re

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


def parts(text: str) -> list[tuple[str, str]]:
    """Each as a sentence of its own, with the words of the clause that it rests on."""
    subject = _SUBJECT.match(text)
    first, *others = _SECOND_VERB.split(text) if subject else [text]
    if not subject or len(first.split()) < 2 or _SUBORDINATE.search(first):
        return [(text, text)]
    predicates = [(first, first), *((f"{subject[0]} {said}", said) for said in others)]
    return [item for predicate in predicates for item in _items(*predicate) or [predicate]]


def _items(text: str, said: str) -> list[tuple[str, str]]:
    """Empty if it is no list."""
    ending = found[0] if (found := _ENDING.search(text)) else ""
    listed = _LIST.fullmatch(_ENDING.sub("", text))
    if not listed or _ONE_THING.search(text) or _NOT_AN_ITEM.search(listed["items"]):
        return []
    items = _BETWEEN.split(listed["items"])
    joined = re.search(r" (and|or|nor|plus|as well as) ", listed["items"])
    if not joined or (joined[1] == "or" and not NEGATION.search(listed["stem"])):
        return []
    counted = [bool(_COUNTED.match(item)) for item in items]
    bare = not any(counted) and all(0 < len(item.split()) <= 2 for item in items)
    if not (all(counted) or bare) or any(map(_BARE_NUMBER.fullmatch, items)):
        return []
    opening = said[: said.find(items[0]) + len(items[0])]
    sentences = [f"{listed['stem']}{item}{ending}" for item in items]
    return list(zip(sentences, [opening, *items[1:]], strict=True))
