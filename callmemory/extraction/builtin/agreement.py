"""Whether a caller's reply agrees to what the agent has just said."""

import re

from callmemory.extraction.wording import tidy, topics
from callmemory.language.dates import WEEKDAY
from callmemory.language.numbers import canonical, numerals, readings
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentences
from callmemory.language.words import blank_noise, squash

_PREAMBLE = (
    r"^(?:(?:oh|well|so|ok|okay|alright|thanks|thank you|finally|hi|hello)\b[\s,.!]{0,3}){0,3}"
)
_APPROVAL = r"""(?:right|correct|fine|good|great|perfect|ok|okay|ideal|lovely|wonderful|excellent|
    brilliant|awesome|cool|true|alright|acceptable)"""
_YES = pattern(rf"""{_PREAMBLE}(?:yes|yeah|yea|yep|yup|ya|aye|sure|correct|exactly|absolutely|
    definitely|certainly|indeed|of course|please do|go ahead|go for it|do (?:it|that)|deal|agreed|
    confirmed|perfect|spot on|no problem|no worries|why not|let's do|book it|
    I (?:do|am|confirm|agree|will|would)(?=\W*$|[,.]| it\b| that\b)|
    you(?:'ve| have)? got it|you(?:'re| are) (?:right|correct)|(?:sounds|looks|seems) {_APPROVAL}|
    (?:(?:that|this|it|all|everything)(?:'s|s|'ll|'d)?|\w+day(?: at \w+)?) (?:\w+ ){{0,3}}?
    (?:{_APPROVAL}|works?|suits|do)|that(?:'s| is) it(?!,? thank)|works for me|
    s[ií]|claro|vale|de acuerdo|oui|d'accord|ja|genau|sim|certo|да)\b|^(?:はい|是的|对|好的)""")
_ACKNOWLEDGEMENT = pattern(rf"""^(?:oh,? )?(?:{_APPROVAL}|all right|very (?:good|well)|
    (?:see|speak to|talk to) you then)\b""")
_OBJECTION = pattern(r"""^(?:\w+,? )?(?:no|nope|nah|non|nein)\b(?! (?:problem|worries))|
    \b(?:but|except|however|although|actually|instead|rather|wait|hold on|hang on|wrong|incorrect|
    change|make (?:it|that)|on second thoughts?|maybe|let me (?:think|check)|pero|mais|aber)\b|
    (?:n't|\bnot|\bno longer) (?:\w+ )?(?:right|correct|work|good|ok|okay|fine|sure|do|suit|it|
    true|any ?more|that|what)\b|^\w+ not\b""")
_ASIDE = pattern(r"""\b(?:but|actually|wait),? (?:what|where|how|who|which|is there|do they|does it|
    (?:can|could) you (?:also|tell)|I (?:also|have a question)|one more)\b(?! about).*""")
_AFTERTHOUGHT = pattern(r"""\b(?:and|also),? actually\b[^.?!\n]{0,120}\b(?:these days|nowadays|
    from now on|in (?:the )?future|in general)\b[^.?!\n]{0,120}""")
_TIME_OF_DAY = pattern(r"\b(?:morning|afternoon|evening|night|week|earl|late)")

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
_OPEN_QUESTION = pattern(r"\b(?:anything else|something else|help you|what|which|where|who)\b")
_UNDERTAKING = pattern(r"""'ll\b|\b(?:will|shall|going to|can|would you like|do you want|should I|
    how about|confirm|so that's)\b""")
_RECITAL = pattern(r"""\b(?:last time|previous(?:ly)?|on file|(?:our|my|the) (?:records|notes)|
    I (?:can )?(?:see|remember|recall|know)|it says|as usual|as always|
    you (?:still )?(?:prefer|like|usually|always|told|mentioned|said))\b(?<!would you like)""")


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


def says_yes(reply: str) -> bool:
    return bool(_YES.match(tidy(blank_noise(reply)))) and not objects(reply)


def agrees(reply: str, *, to: str, within: str) -> bool:
    """Whether the reply agrees to the words `to`, out of all that the agent said `within`."""
    said = sentences(within)
    asked = [sentence for sentence in said if is_question(sentence)]
    if asked and not _asks_about(asked[-1], to):
        return False
    if names_other_terms(reply, within):
        return False
    reply = _without_afterthought(reply, within)
    if says_yes(reply):
        return True
    # "Okay" accepts an undertaking. After a recital it only shows that the caller is listening.
    accepted = _ACKNOWLEDGEMENT.match(tidy(blank_noise(reply))) and not objects(reply)
    return bool(accepted and _UNDERTAKING.search(within) and not _RECITAL.search(within))


def _without_afterthought(reply: str, proposal: str) -> str:
    """A general remark on another matter takes nothing back, despite its "actually"."""
    remark = _AFTERTHOUGHT.search(reply)
    if not remark or _terms(remark[0]) or _TIME_OF_DAY.search(remark[0]):
        return reply
    return reply if topics(remark[0]) & topics(proposal) else reply.replace(remark[0], "")


def names_other_terms(reply: str, proposal: str) -> bool:
    """As "Sure, at 5" does in reply to "Friday at 3?"."""
    opening = re.split(r"(?i)\b(?:and|what|how|my)\b", " ".join(sentences(reply)[:1]))[0]
    said, offered = _terms(opening), _terms(proposal)
    return bool(offered and said - offered - readings(proposal))


def _terms(text: str) -> set[str]:
    numbers = {canonical(n.digits) for n in numerals(text) if text[n.start : n.end] != "one"}
    return numbers | set(_DAY.findall(text.lower()))


def _asks_about(question: str, words: str) -> bool:
    """A yes answers the last question, which may be about something else."""
    if CONFIRMING.search(question):
        return True
    if _OPEN_QUESTION.search(question) and not question.lower().startswith("what about"):
        return False
    quoted = squash(words) in squash(question) or squash(question) in squash(words)
    follows_on = question.lower().startswith(("shall i", "should i", "would you like me to"))
    return quoted or (follows_on and len(topics(question)) <= 3 and not _RECITAL.search(words))
