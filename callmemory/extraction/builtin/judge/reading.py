"""What can be read exactly from a statement: its words, figures and names, and whom it is about."""

import re
import unicodedata

from callmemory.extraction.builtin.judge.numbers import in_digits
from callmemory.extraction.builtin.judge.vocabulary import BROADER, WEAK, key_of
from callmemory.extraction.wording import FUNCTION_WORDS, NEGATION
from callmemory.language.patterns import pattern
from callmemory.language.relatives import RELATION
from callmemory.language.words import BASE_FORMS

_WORD = re.compile(r"[\w.+-]+@[\w.-]+\w|\d+(?::\d\d|\.\d+)|\w+(?:'(?!s\b)\w+)?|'s\b|[,;:?]")
_FIGURE = re.compile(r"[\d@]")
_THE_CALLER = pattern(r"^(?:the )?(?:caller|customer|user)(?:'s)? (?!number|id)")
_LAID_OFF = pattern(r"\bI(?:'ve been| have been| was| got) (?:made redundant|laid off)\b")
"""The embedder does not see that this is about work."""
_OWNER = pattern(rf"(?:(?:my|our|the|his|her) (?:\w+ )?)?({RELATION})s?\b(?! and I\b)")
_POSSESSION = pattern(r"""\b(\w+)'s (?!name|(?:no|not|off|over|out)\b(?!-))(?:old |new )?
    (?-i:([a-z]+))\b(?<!ed)(?<!ing)""")
_HEDGE = pattern(r"""\b(?:maybe|perhaps|possibly|might|(?-i:may)(?= [a-z])|who knows|
    probably(?! (?:mention|say|tell|add|let you know)\b)|
    I (?:think|guess|suppose|dunno|reckon|doubt|forget)(?!.*\bfrom now on\b)|
    (?<!come to )(?<!the )(?:think|thought|talk)(?:ing)? (?:of|about)|
    (?:consider|debat|mull)(?:ing|s)|wonder(?:s|ing)?|un(?:sure|decided)|toying with|tempted|
    (?:not|\w+n't) (?:\w+ )?(?:sure|certain|know|decided?|remember)|(?:half a|in 2) minds?|
    at some point|hop(?:e|es|ing) to|^if(?=.*(?:ould|'d|'ll)\b)|ought to)\b""")
_FOR_GOOD = "(?:sold|scrapped|quit|resigned|retired|died|passed away|got rid|moved house)"
_ASIDE = pattern(rf"""\b(?:also(?! (?:{_FOR_GOOD}|cancell?ed|stopped|given up|no longer)\b)|still|
    as well|too(?=\W*$| now)|temporarily|for (?:now|the day|today)|this (?:once|time))\b""")
_THESE_DAYS = pattern(r"\b(?:this week(?:end)?|tonight)\b")
_LASTS = pattern(rf"\b(?:{_FOR_GOOD}|for good|permanently|from now on|(?:as of|starting) this)\b")
_AS_BEFORE = pattern(r"(?:n't|\bnot) (?:changed?|moved?|left|switch(?:ed)?)\b")


class Reading:
    def __init__(self, text: str) -> None:
        self.text = text
        plain = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
        said = in_digits(_LAID_OFF.sub("I don't work any more", _THE_CALLER.sub("", plain)))
        written = _WORD.findall(said)
        self.words = [word.lower() for word in written]
        self.keys = frozenset(key_of(word) for word in self.words if _has_meaning(word))
        self.implied = self.keys | {BROADER[key] for key in self.keys if key in BROADER}
        """Its keys, and those that go without saying: a beagle is a dog."""
        self.figures = frozenset(key_of(word) for word in self.words if _FIGURE.search(word))
        self.names = self.keys & {key_of(word) for word in written[1:] if word[0].isupper()}
        self.marks = self.figures | self.names
        """What tells one dog, or one booking, from another."""
        self.is_denial = bool(NEGATION.search(_AS_BEFORE.sub("", said)))
        self.is_hedged = bool(_HEDGE.search(said))
        is_for_a_while = _THESE_DAYS.search(said) and not _LASTS.search(said)
        self.is_aside = bool(is_for_a_while or _ASIDE.search(said))
        """It holds as well, or as before, or just this once."""
        self.owner = key_of(found[1]) if (found := _OWNER.match(said)) else None
        """The relative that it opens with."""
        self.possessions = {
            key_of(owner): key_of(thing)
            for owner, thing in _POSSESSION.findall(said)
            # "The dog's gone" and "Mum's in hospital" name no possession.
            if _has_meaning(owner.lower()) and _has_meaning(thing) and thing not in BASE_FORMS
        }


def _has_meaning(word: str) -> bool:
    root = word.removesuffix("n't").partition("'")[0]
    return word[0].isalnum() and root not in FUNCTION_WORDS and key_of(word) not in WEAK
