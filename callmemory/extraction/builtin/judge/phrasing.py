"""Rewrites the many ways of saying a thing into one, before the words are compared."""

import re
import unicodedata

from callmemory.extraction.builtin.judge.classes import HYPHENATED

_NOUN = r"((?:[\w'-]+ ){0,3}?[\w'-]+)"
_MY = r"(?:my|our|his|her|their|the)"
_I = r"(?:(?:I|we) )?(?:have |has |am |are )?(?:just |recently |now )?"
_SWAP = r"(?:chang|switch|updat|mov|reschedul|increas|rais|reduc|lower|upgrad|downgrad)(?:e|ed)?"

_REWRITES = (
    (r"\b(?:the )?(?:caller|customer|user|client)'s\b", "my"),
    (r"^(?:the )?(?:caller|customer|user|client) (?:said|says|mentioned) (?:that )?", ""),
    (r"^(?:the )?(?:caller|customer|user|client)\b(?! (?:number|id|reference))", "I"),
    (r"\bcan't\b|\bcannot\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'m\b", " am"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"\b(it|that|he|she|there|what|name)'s\b", r"\1 is"),
    (r"'s (?=(?:a|an|the|now|not|been|on|in|at|called|named|moved|changed|got)\b)", " is "),
    (r"^(?:(?:actually|oh|well|yes|yeah|no|so|ok|okay|sorry|by the way|and|but), )+", ""),
    (r"^(?:can|could|would|will) you (?:please )?", "please "),
    (r"\b(?:have|has) got\b", "have"),
    (r"\b(?:would (?:like|love|prefer)|likes? to (?=be|get|receive|have|pay))\b", "want "),
    (r"\b(?:can not (?:stand|bear)|hates?|dislikes?|detests?|loathes?)\b", "do not like"),
    (r"\b(?:gone|went) off\b", "no longer like"),
    (r"\b(?:am|is|are) (not |no longer )?(?:\w+ )?(?:into|a (?:\w+ )?fan of|keen on|fond of)\b",
     r"\1like"),
    (r"\bnot (?:eat|have|drink) (?=gluten|dairy|lactose)", "not eat "),
    (r"\bavoids?\b", "do not"),
    (r"\b(gluten|dairy|lactose|sugar|nut)[- ]free\b", r"not eat \1"),
    (r"\b(?:am |is )?(?:a )?non-?(smoker|drinker)\b", r"not \1"),
    (r"\b(?:am |is )?teetotal\w*", "do not drink alcohol"),
    (r"\bopt(?:ed|s)? out(?: of)?\b", "do not want"),
    (r"\b(?:opt(?:ed|s)? in(?:to| to)?|sign me up (?:for|to))\b", "want"),
    (r"\b(?:go|gone|went) paperless\b", "want electronic bills"),
    (r"\bpaperless\b", "electronic"),
    (r"\b(?:turn(?:ed)?|switch(?:ed)?) off\b|\b(?:disabled?|deactivated?)$|^disable\b", "not"),
    (r"\b(?:turn(?:ed)?|switch(?:ed)?) on\b|\benabled?\b", ""),
    (r"\be-mail", "email"),
    (r"\bany more\b", "anymore"),
    (r"\b([ap])\.m\b\.?", r"\1m"),
    (r"\b(?:noon|midday)\b", "12pm"),
    (r" o'clock\b", ":00"),
    (r"\btwice\b", "2 times"),
    (r"\bonce (?=a|per|every)", "1 time "),
    (r"\b(?:a|per|each|every) (day|week|month|year)\b(?! ago)", r"per \1"),
    (r"\b(?:mobile|cell) phone\b", "mobile"),
    (r"\b(?:phone|telephone|contact) number\b", "number"),
    (r"\b(mobile|cell|landline) number\b", r"\1"),
    (r"\bemail address\b", "email"),
    (r"\bhome address\b", "address"),
    (r"\b(?:zip|post|postal) code\b", "postcode"),
    (r"\b(?:last|family) name\b", "surname"),
    (r"\bdate of birth\b", "birthday"),
    (r"\b(?:was )?born on\b", "birthday is"),
    (r"\b(?:years?[- ]old|years of age)\b", ""),
    (r"\b(?:turned|aged)(?= \d)", "am now"),
    (r"^(?:my )?age(?: is|:)?(?= \d)", "I am"),
    (r"\b(?:hard of hearing|hearing[- ](?:impair\w+|loss|problems?|difficult\w+))", "deaf"),
    (r"\b(?:visually impaired|partially sighted|(?:poor|low|bad) (?:eyesight|vision))", "low-vision"),
    (r"\b(large|big|larger|bigger) (?:font|type|text|lettering)\b", "large print"),
    (r"\bget (?:in touch with|hold of)\b", "contact"),
    (r"\bon (?:my|his|her|their) own\b|\bby myself\b", "alone"),
    (r"\b(work\w*) from home\b", r"\1 remotely"),
    (r"\b(work\w*) (?:from|in|at) the office\b", r"\1 in-office"),
    (r"\b(?:gone|went|become|became|turned) (?=vegan|vegetarian|pesc|an? )", "am now "),
    (r"\b(?:got|gotten) (?=married|engaged)", "am now "),
    (r"\b(?:been|was|got) promoted to\b", "now work as"),
    (r"\b(?:started|got|have|has|took) a new job\b", "now work"),
    (r"\b(?:started|began) (?=work)", "now "),
    (r"\b(?:moved|relocated)(?: house| home| back)? (?=(?:in)?to|from)", "relocated "),
    (rf"^({_I}|{_MY} (?:wife|husband|son|daughter|sister|brother|m[uo]m|mother|dad|father|parents) "
     r"(?:has |have )?|(?-i:[A-Z])\w+ (?:has )?)relocated (?:from [\w ]{1,30}? )?(?:in)?to\b",
     r"\1now live in"),
    (r"\brelocated\b", "moved"),
    (r"\b(?:goes|go) by\b|\b(?:to be|be) (?:called|addressed as|known as)\b(?= (?-i:[A-Z]))"
     r"|\b(?:call|address|refer to) me (?:as )?(?=(?-i:[A-Z])(?!\w+days?\b))", "nickname is "),
    (r"^(?:please |just |I |want |wants |prefers? )+nickname\b", "my nickname"),
    (rf"^(?:{_MY} )?{_NOUN}(?:'s name is| is (?:called|named)) ", r"I have a \1 named "),
    (r"\bcalled (?=(?-i:[A-Z]))", "named "),
    (rf"^(?:please )?{_I}{_SWAP} {_MY} {_NOUN} (from .{{1,40}}? )?to ", r"my \1 is changed \2to "),
    (rf"^(?!I |we |my ){_NOUN} (?:is|are) (now )?my ([\w' -]{{1,40}}?)( now)?$", r"my \3 is \1\2\4"),
    (r"\b(?:has |have )?(?:gone|went) (?:up|down)\b|\b(?:rose|risen|dropped|fell)(?= to)", "changed"),
    (rf"^(?!I |we ){_NOUN} (?:has |have |was |is |got )?(?:been )?(?:{_SWAP}(?<=ed)|pushed(?: back)?|"
     r"postponed|brought forward|extended) (?=to|from|until)", r"\1 is changed "),
    (rf"^{_I}(?:got |have |has )a new {_NOUN}[,:] (?:it is )?", r"my new \1 is "),
    (r"\bpreferred\b(?= \w+)", "favourite"),
    (r"^([\w' -]{1,40}): ", r"\1 is "),
    *((rf"\b{word.replace('-', ' ')}\b", word) for word in sorted(HYPHENATED)),
)  # fmt: skip
_COMPILED = tuple((re.compile(pattern, re.IGNORECASE), new) for pattern, new in _REWRITES)


def rephrase(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = " ".join(text.split()).rstrip(".! ")
    if text.isupper():
        text = text.lower()
    for pattern, new in _COMPILED:
        text = pattern.sub(new, text)
    return " ".join(text.split())
