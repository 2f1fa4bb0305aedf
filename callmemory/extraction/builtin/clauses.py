"""Cuts what a caller said into clauses that each say one thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from callmemory.extraction.agreement import is_question
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import tidy
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentence_spans

_LONGEST = 400

FRONTED = r"""(?:from now on|from today|going forward|in (?:the )?future|these days|nowadays|now|
    usually|normally|generally|currently|recently|lately|sometimes|personally|today|tomorrow|
    yesterday|tonight|(?:on|at|in|since|until|from|after|before|during|starting|as of|next|last|
    this(?! is)|every|most)(?: (?!I\b|we\b|my\b)[\w:]+){1,3}?|(?:\w+ ){1,3}ago)"""
"""A time that opens a sentence, as in "On Mondays I work from home"."""

_CONTACT = r"(?:call|ring|phone|text|e-?mail|message|contact|send|leave|deliver|post|mail)"
_INTRODUCTION = r"""(?:me llamo|mi nombre es|vivo (?:en|em|a|in)|je m'appelle|mon nom est|j'habite|
    ich hei(?:ß|ss)e|mein name ist|(?:ich )?wohne|mi chiamo|il mio nome è|abito|meu nome é|
    me chamo|chamo-me|moro (?:em|na|no)|ik heet|mijn naam is|ik woon)\b"""
INTRODUCTION = pattern(rf"\b(?:yo |eu |io |o )?{_INTRODUCTION}(?= \w)")
"""Giving one's name or home in Spanish, French, German, Italian, Portuguese or Dutch."""

_SUBJECT = rf"""(?:(?:{FRONTED},? |also |then |actually |please |just )?
    (?:(?:I|we|he|she|they|it|that(?!'s in )|there|you)\b|(?:my|our|his|her|
    the) (?:[\w'-]+ ){{1,4}}?(?:is|are|was|were|has|have|\w+n't|won't|will|keeps?|\w{{3,}}ed|lives|
    works|needs|likes|loves|goes|broke|does|can)\b)|please\b|(?:can|could|would|will|do|does|is|
    are) (?:you|I|we|there|it)\b|(?:what|how)(?:'s)?\b|thanks?\b|(?:never|always|only|don't|
    do not) {_CONTACT}|{_CONTACT} (?:me|my|us|it|them)\b|remember\b|forget\b|make (?:it|that|
    sure)\b|(?:every(?:one|body)|people|friends) calls? me\b)"""
_JOINT = pattern(rf"""(?:,? (?:and|but|so|because|'?cause|although|though|plus)|,(?: since| as)?|
    [ ]?[–—]| -|:) {{1,12}}(?={_SUBJECT})|
    (?:,| y| et| und| e| en) (?=(?:yo |eu )?{_INTRODUCTION})|
    ,? (?=(?:no,? (?:wait|sorry)|sorry,? I mean|I meant|scratch that)\b)|, (?=(?:no|sorry)\b)""")
_UNMARKED_JOINT = pattern(r"""[ ](?=(?:i|we)(?:'(?:d|m|ve|ll|re)\b| (?:would|need|want|was|have|am|
    will|live|lost|just|prefer|like|love|work|own|don't|can't|also|moved|think)\b)|
    my (?:\w+ ){1,3}?(?:is|are)\b|(?:can|could|would) (?:you|i)\b|thanks\b|thank you\b|bye\b)""")
_BINDS = pattern(r"""\b(?:that|if|when|whenever|where|which|what|who|how|why|while|until|unless|as|
    than|think|thought|guess|said|says|told me|whether|maybe|perhaps|hope|wish|suppose|and|know|
    sure|do|can|could|should|am|is|now|before|after|since|time|mean|meant|remember|note)\s*$""")
_SUPPOSING = pattern(r"""(?:\w+,? )?(?:if|suppose|supposing|imagine|what if|let's say|say|assuming|
    in case|unless|hypothetically|you (?:said|told|mentioned|think)|according to)\b""")
_COMPOUND_SUBJECT = pattern(r"(?:^|, )\s*(?:my|our) (?:[\w'-]+ ?){1,2}$")
_ONLY_A_TIME = pattern(rf"\s*{FRONTED}\s*")
_LEAD_IN = pattern(r"""(?:(?:oh|well|so|and|but|also|plus|then|yes|yeah|yep|nope|ok|okay|alright|
    sure|right|great|hi|hello|hey|good (?:morning|afternoon|evening)|actually|anyway|basically|
    honestly|unfortunately|sadly|look|listen|sorry|thanks|thank you|like|you know|I mean|by the way|
    btw|fyi|just so you know|for (?:the record|your information|future reference)|one more thing|
    no(?=,| i\b| my\b| we\b| wait| sorry)|wait|I'm afraid(?! of| to)|the (?:thing|problem|
    issue) is(?: that)?|(?:I'm|I am) (?:calling|ringing) (?:because|to say(?: that)?)|
    it's just that|(?:I (?:just )?(?:want(?:ed)?|need|forgot|would like) to|I'd like to|I should|
    (?:I'm )?(?:just )?calling to|just (?:wanted )?to) (?:mention|say|add|tell you|
    let you know)(?: that)?|you should know(?: that)?|(?P<noted>(?:(?:can|could|
    would) you )?(?:please |just )?(?:remember|note(?: down)?|make a note|(?:keep|bear) in mind|
    be aware|don't forget)(?: that)?(?! to\b)))\b[\s,:!-]*|[\s,"“¡¿-]+){0,8}""")
_TRAIL = pattern(r"""(?:[, ] ?(?:please|thanks|thank you|by the way|you know|you see|actually|
    though|unfortunately|as well|too|if (?:that's ok(?:ay)?|possible|you can)|just so you know|
    and|but|so|okay|ok)){1,3}$""")
_ABOUT_A_THING = pattern(
    r"^I(?:'m| am) (?:calling|ringing) about ((?:my|our) [\w ]{1,30}?),? (?:which|that) "
)
_AS_A = pattern(r"^as (an? [\w -]{1,30}), I (?:need|want|would|can|was)\b.*")
_STUTTER = pattern(r"\b(i|i'm|my|the|a|we|and|to)(?:,? \1\b(?!'))+")


@dataclass(frozen=True)
class Clause:
    utterance: Utterance
    start: int
    end: int
    text: str
    """Without lead-ins, fillers or closing punctuation."""
    asks: bool
    noted: bool
    """The caller asked for it to be remembered."""

    @property
    def quote(self) -> str:
        return tidy(self.utterance.spoken[self.start : self.end])

    @property
    def turns(self) -> tuple[int, ...]:
        return self.utterance.turns_of(self.start, self.end)


def clauses(utterance: Utterance) -> Iterator[Clause]:
    text = utterance.text
    for start, end in sentence_spans(text):
        for first, last in _cut(text, start, end):
            lead = _LEAD_IN.match(text, first, last)
            first = lead.end() if lead else first
            said = text[first:last].rstrip(" \n.,;!?。")
            if not said or len(said) > _LONGEST:
                continue
            asks = is_question(text[first:last])
            # "Can you note that...?" is a request, and "Remember that trip?" is not.
            noted = bool(lead and lead["noted"] and (not asks or "you" in lead["noted"]))
            words = _STUTTER.sub(r"\1", tidy(_TRAIL.sub("", tidy(said))))
            words = _AS_A.sub(r"I'm \1", _ABOUT_A_THING.sub(r"\1 ", words))
            yield Clause(utterance, first, first + len(said), words, asks and not noted, noted)


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    sentence = text[start:end]
    if _SUPPOSING.match(sentence.lstrip()):
        yield start, end
        return
    joints = [joint.span() for joint in _JOINT.finditer(text, start, end)]
    if not re.search(r"[.,?!]", sentence):
        joints += [
            joint.span()
            for joint in _UNMARKED_JOINT.finditer(text, start, end)
            if not _BINDS.search(text[max(start, joint.start() - 20) : joint.start()])
        ]
    for first, last in sorted(joints):
        before = text[max(start, first - 60) : first]
        binds = _COMPOUND_SUBJECT.search(before) and text[first:last].strip() == "and"
        lead = _LEAD_IN.match(before)
        opener = before[lead.end() if lead else 0 :]
        if first >= start and opener and not binds and not _ONLY_A_TIME.fullmatch(opener):
            yield start, first
            start = last
    yield start, end
