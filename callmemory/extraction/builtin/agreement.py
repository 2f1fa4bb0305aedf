"""Whether a caller's reply agrees to what the agent has just said."""

import re

from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.wording import tidy
from callmemory.language.dates import WEEKDAY
from callmemory.language.numbers import canonical, numerals, readings
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentences
from callmemory.language.words import blank_noise

_APPROVAL = r"""(?:right|correct|fine|good|great|perfect|ok|okay|ideal|lovely|wonderful|excellent|
    brilliant|awesome|cool|true|alright|acceptable)"""
_OBJECTION = pattern(r"""^(?:\w+,? )?(?:no|nope|nah|non|nein)\b(?! (?:problem|worries))|
    \b(?:but|except|however|although|actually|instead|rather|wait|hold on|hang on|wrong|incorrect|
    change|make (?:it|that)|on second thoughts?|maybe|let me (?:think|check)|pero|mais|aber)\b|
    (?:n't|\bnot|\bno longer) (?:\w+ )?(?:right|correct|work|good|ok|okay|fine|sure|do|suit|it|
    true|any ?more|that|what)\b|^\w+ not\b""")
_ASIDE = pattern(r"""\b(?:but|actually|wait),? (?:\w+'s (?:best|better)|what|where|how|who|which|
    is there|do they|does it|(?:can|could) you (?:also|tell)|I (?:also|have a question)|
    one more)\b(?! about).*""")

_QUESTION = pattern(r"""\?\s*$|^(?:(?:and|so|okay|ok|now),? )?(?:what|which|where|when|who|how|
    (?:is|are|do|does|did|can|could|would|will|shall|may|should|have) (?:you|i|we|there|that|it))\b|
    \b(?:anything else|how (?:can|may) i help)\b""")
_UNMARKED_QUESTION = pattern(r"""\b(?:what'?s?|which|who'?s?|how|any|and your|(?:is|are|do|does|did|
    can|could|would|have|has) (?:you|your|i|there|that|it|they|he|she))\b""")
CONFIRMING = pattern(rf"""(?:,|^|\b(?:is|does|would|will) (?:that|this|it|everything)|
    \bare (?:these|those|the) details|\bdid I get (?:that|it)|\bhave I got (?:that|it)|\bam I)
    [ ]?(?:all |still |be |sounds? |looks? )?(?:{_APPROVAL}|all right|yes|work|suit you|agreed)
    (?: (?:for|with) you)?\W*$|
    ^(?:shall|should|can|may) I (?:go ahead|proceed|confirm|book (?:it|that))\W*$|
    ^(?:can|could|do|would) you (?:please )?confirm(?: that| this)?\W*$|^how does that sound\W*$|
    ^please confirm\W*$""")
"""The tag or sentence that asks for a yes: "..., right?", "Does that work for you?"."""

_DAY = pattern(rf"\b{WEEKDAY}\b")


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence.strip()))


def question_in(sentence: str) -> str:
    """Without punctuation, a question may begin anywhere: "thats booked do you need parking"."""
    if is_question(sentence):
        return sentence
    unmarked = None if sentence.endswith((".", "!")) else _UNMARKED_QUESTION.search(sentence)
    return sentence[unmarked.start() :] if unmarked else ""


def objects(reply: str) -> bool:
    """The reply refuses or alters something, even if it opens with a yes."""
    opening = " ".join(sentences(blank_noise(reply))[:2])
    return bool(_OBJECTION.search(tidy(_ASIDE.sub("", opening))))


def agrees(reply: str, proposal: str, classifier: Classifier) -> bool:
    is_unqualified = not objects(reply) and not names_other_terms(reply, proposal)
    return is_unqualified and classifier.accepts(reply)


def names_other_terms(reply: str, proposal: str) -> bool:
    """As "Sure, at 5" does in reply to "Friday at 3?"."""
    opening = re.split(r"(?i)\b(?:and|what|how|my)\b", " ".join(sentences(reply)[:1]))[0]
    said, offered = _terms(opening), _terms(proposal)
    return bool(offered and said - offered - readings(proposal))


def _terms(text: str) -> set[str]:
    numbers = {canonical(n.digits) for n in numerals(text) if text[n.start : n.end] != "one"}
    return numbers | set(_DAY.findall(text.lower()))
