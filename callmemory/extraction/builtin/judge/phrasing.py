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
    (r"^(?:just )?(?:a reminder|to (?:confirm|remind you|let you know)|so you know|for the record|"
     r"(?:as|like) I (?:said|mentioned)(?: before| earlier)?|remember|(?:please )?note|FYI|"
     r"do not forget|good news|bad news|update)(?: that|,|:) ", ""),
    (r",? (?:as|like) I (?:said|mentioned|told you)\b.*|, (?:by the way|remember|you know)$", ""),
    (r"^(?:can|could|would|will) you (?:please )?", "please "),
    (r"\b(?:have|has) got\b", "have"),
    (r"\b(?:would (?:like|love|prefer)|likes? to (?=be|get|receive|have|pay))\b", "want "),
    (r"\b(?:can not (?:stand|bear)|hates?|dislikes?|detests?|loathes?)\b", "do not like"),
    (r"\b(?:gone|went) off\b", "no longer like"),
    (r"\b(?:am|is|are) (not |no longer )?(?:\w+ )?(?:into|a (?:\w+ )?fan of|keen on|fond of)\b",
     r"\1like"),
    (r"\bnot (?:eat|have|drink) (?=gluten|dairy|lactose)", "not eat "),
    (r"\b(?:with no|without(?: any| an?)?) (\w+)", r"with non_\1"),
    (r"\b(?:not able|unable) to\b", "not"),
    (r"\bany longer\b", "anymore"),
    (r"\b(?:am|is) (?:happy|fine|ok|okay|willing) (?:to|with)\b", "want"),
    (r"\b(?:am|is|are) off\b(?= \w+$| the \w+$)(?! \w+days?| work| sick| tomorrow)", "quit"),
    (r"\b(?:deals? with|takes? care of|looks? after|(?:am|is) in charge of)\b", "handles"),
    (r"\bsilver(?= (?:member|status|plan|level))", "silver-tier"),
    (r"\b(?:rent|rents|(?:am|is|are) renting) (?:my|our|his|her|their) (?:home|house|flat)$",
     "am renter"),
    (r"\b(?:has|have) to be\b|\bneeds? to be\b", "must be"),
    (r"\bworks? (?:best|better|well|fine)\b", "is best"),
    (r"^((?:morning|afternoon|evening|weekend|weekday)s?|texts?|e-?mails?|sms|post|phone|whatsapp)"
     r"(?:'s| is| are| suits?(?: me)?) (now )?(?:better|best|easier|easiest)(?: for me)?"
     r"(?=$| now$| these days$| nowadays$| from now on$)", r"I \2prefer \1"),
    (r"\b(?:have |has )?(?:reached|achieved)\b", "am now"),
    (r"\b(?:you can )?(?:reach|call|contact|ring) me (?:on|at) (?=\+?\(?\d{3})", "my number is "),
    (r"\b(?:replaced|swapped|traded(?: in)?) (.{1,40}?) (?:with|for) (.{1,60})",
     r"have \2 instead of \1"),
    (r"\bby (?:trade|profession)\b|\bfor a living\b", ""),
    (r"\bworks? for (?:my|him|her)self\b", "am self-employed"),
    (r"^(?:my |our )?home is (?:in )?(?=(?-i:[A-Z]))", "I live in "),
    (r"^have (?=the \w+ \w+ (?:me|it|them)\b)", "want "),
    (r"\bm[uo]m and dad\b|\bmother and father\b", "parents"),
    (r"\bstill water\b", "non-sparkling water"),
    (r"\b(?:I )?(?:takes?|gets?|rides?) (?:the|a|my) (\w+) to work\b", r"my commute is \1"),
    (r"\b(?:I )?(now )?(cycle|bike|walk|drive)s? to work\b", r"my commute is \1\2"),
    (r"\b(?:I )?(?:commutes?|(?:gets?|go|goes|travels?) to work) by\b", "my commute is"),
    (r"\b(?:I )?(?:am|gets?) paid on\b", "my payday is"),
    (r"\b(?:owns?|bought) (?:my|our|his|her|their) (?:own )?(?:home|house|flat)\b", "am homeowner"),
    (r"\bjoined (?=(?-i:[A-Z])\w+(?: as | last |$))", "now work at "),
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
    (r"\b(?:has |have )?(?:just )?turned(?= \d| \w+$)", "is now"),
    (r"\baged\b", ""),
    (r"^(?:my )?age(?: is|:)?(?= \d)", "I am"),
    (r"\b(?:hard of hearing|(?:trouble|difficulty) hearing|hearing[- ](?:impair\w+|loss|"
     r"problems?|difficult\w+))", "deaf"),
    (r"\b(?:visually impaired|partially sighted|(?:poor|low|bad) (?:eyesight|vision))",
     "low-vision"),
    (r"\b(large|big|larger|bigger) (?:font|type|text|lettering)\b", "large print"),
    (r"\bget (?:in touch with|hold of)\b", "contact"),
    (r"\bon (?:my|his|her|their) own\b|\bby myself\b", "alone"),
    (r"\b(?:am|is) an? remote worker\b", "work remotely"),
    (r"\b(work\w*) from home\b", r"\1 remotely"),
    (r"\b(work\w*) (?:from|in|at) the office\b", r"\1 in-office"),
    (r"\b(?:have |has )?(?:gone|went|become|became|turned) (?=veg|pesc|an? |\w+.time)", "am now "),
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
    (rf"^(?!I |we |my ){_NOUN} (?:is|are) (now )?my ([\w' -]{{1,40}}?)( now)?$",
     r"my \3 is \1\2\4"),
    (r"\b(?:has |have )?(?:gone|went) (?:up|down)\b|\b(?:rose|risen|dropped|fell)(?= to)",
     "changed"),
    (rf"^(?!I |we ){_NOUN} (?:has |have |was |is |got )?(?:been )?(?:{_SWAP}(?<=ed)|"
     rf"pushed(?: back)?|"
     r"postponed|brought forward|extended) (?=to|from|until)", r"\1 is changed "),
    (rf"^{_I}(?:got |have |has )a new {_NOUN}[,:] (?:it is )?", r"my new \1 is "),
    (rf"^(?:please )?(?:make {_NOUN}|(?:use|put|list|set) {_NOUN} as) my {_NOUN}$",
     r"my \3 is now \1\2"),
    (r"^my usual is\b", "my usual order is"),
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
