"""Cuts what a caller said into clauses that each say one thing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from callmemory.extraction.builtin.agreement import is_question
from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.builtin.heads import bare
from callmemory.extraction.builtin.writing import with_apostrophes
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import tidy
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentence_spans

_LONGEST = 400
_SURE = 0.85

_FRONTED = r"""(?:from now on|from today|going forward|in (?:the )?future|these days|nowadays|now|
    usually|normally|generally|currently|recently|lately|sometimes|personally|today|tomorrow|
    yesterday|tonight|(?:on|at|in|since|until|from|after|before|during|starting|as of|next|last|
    this(?! is)|every|most)(?: (?!I\b|we\b|my\b)[\w:]+){1,3}?|(?:\w+ ){1,3}ago)"""
"""A time that opens a sentence, as in "On Mondays I work from home"."""

_CONTACT = r"(?:call|ring|phone|text|e-?mail|message|contact|send|leave|deliver|post|mail)"
_SUBJECT = rf"""(?:(?:{_FRONTED},? |also |then |actually |please |just )?
    (?:(?:I|we|he|she|they|it|that(?!'s in )|there|you|nobody'?s?)\b|(?:my|our|his|her|
    the) (?:[\w'-]+ ){{1,4}}?(?:is|are|was|were|has|have|\w+n't|won't|will|keeps?|\w{{3,}}ed|lives|
    works|needs|likes|loves|goes|broke|does|can)\b)|please\b|(?:can|could|would|will|do|does|is|
    are) (?:you|I|we|s?he|they|there|it)\b|(?:what|how)(?:'s)?\b|thanks?\b|(?:never|always|only|
    don't|do not) {_CONTACT}|{_CONTACT} (?:me|my|us|it|them)\b|remember\b|forget\b|make (?:it|that|
    sure)\b|(?:every(?:one|body)|people|friends) calls? me\b)"""
_JOINT = pattern(rf"""(?:,? (?:and|but|(?<! or )so|because|'?cause|although|though|plus)|
    ,(?: since| as)?|[ ]?[–—]| -|:) {{1,12}}(?={_SUBJECT})|,? (?=(?:no,? (?:wait|sorry)|
    sorry,? I mean|I meant|scratch that)\b)|, (?=(?:no|sorry)\b)""")
_BINDS = pattern(r"""\b(?:that|if|when|whenever|where|which|what|who|how|why|while|until|unless|as|
    than|think|thought|guess|said|says|told me|whether|maybe|perhaps|hope|wish|suppose|and|know|
    sure|do|can|could|should|am|is|now|before|after|since|time|mean|meant|remember|note|or|
    to|for|of|in|on|at|with|from|about|by|a|the|my)\s*$""")
_MAY_OPEN = pattern(r"""(?:i|we|he|she|it|they|there|that|you|what)(?:'?(?:m|s|ve|d|ll|re))?\b|
    (?:my|our|the|this|his|her|and|but|so|also|oh(?= and| also)|okay|yeah|please|thanks?|bye|can|
    could|would|do|don'?t|is|if|never|always|just|anyway|how|why|nobody|someone|tell|make|send|
    leave|call|ring|text)\b""")
_MAY_BE_AN_OBJECT = pattern(
    r"(?:the|my|our|his|her|this|that|it|you|is|do|and(?! (?:i|we|my)))\b(?!')"
)
_OPENS = pattern(r"""(?:(?:can|could) (?:you|i)|i(?:'?d| would) like|i (?:need|want)|i'?ve got|
    my (?:\w+ ){1,2}?is|s?he)\b""")
_GOES_ON = pattern(r"""(?:and )?that'?s (?:in |\w \w )|(?:(?<=you )|(?<=they ))were\b|
    were (?!\w+ing\b|(?:on|at|in|away|all|not)\b)""")
_SUPPOSING = pattern(r"""(?:\w+,? )?(?:if|suppose|supposing|imagine|what if|let's say|say|assuming|
    in case|unless|hypothetically|you (?:said|told|mentioned|think)|according to)\b""")
_COMPOUND_SUBJECT = pattern(r"(?:^|, )\s*(?:my|our) (?:[\w'-]+ ?){1,2}$")
_ONLY_A_START = pattern(rf"\s*(?:{_FRONTED}|(?:my|our) \w+)\s*")
_LEAD_IN = pattern(r"""(?:(?:oh(?! (?:one|two|three|four|five|six|seven|eight|nine|double) \w)|
    well(?! (?:e?mail|call|ring|send|be|post)\b)|hang on|grand(?=,| and)|
    so|and|but|also|plus|then|yes|yeah|yep|nope|ok|okay|
    alright|because|cause|only(?= my)|(?:fine|good|morning|perfect|lovely)(?=,| but| I| my)|
    go on then|bad news|good news|y|et|und|e|sure|right|great|hiya|hi|hello|hey|good (?:morning|
    afternoon|evening)|actually|anyway|basically|honestly|unfortunately|sadly|look|listen|sorry|
    thanks|thank you|like|you know|I mean|by the way|btw|fyi|just so you know|for (?:the record|
    your information|future reference)|one more thing|no(?=,| i\b| my\b| we\b| wait| sorry)|wait|
    I'm afraid(?! of| to)|the (?:thing|problem|issue) is(?: that)?|(?:I'm|I am) (?:calling|
    ringing)(?: because| to say(?: that)?|$)|it's just that|(?:I (?:just )?(?:want(?:ed)?|need|
    forgot|would like) to|I'd like to|I should|(?:I'm )?(?:just )?calling to|
    just (?:wanted )?to) (?:mention|say|add|tell you|let you know)(?: that)?|
    you should know(?: that)?|(?P<noted>(?:(?:can|could|would) you )?(?:please |just )?(?:remember|
    note(?: down)?|make a note|(?:keep|bear) in mind|be aware|don't forget)
    (?: that)?(?! to\b)))\b[\s,:!-]*|[\s,"“¡¿-]+){0,8}""")
_TRAIL = pattern(r"""(?:[, ] ?(?:please|thanks|thank you|by the way|you know|you see|actually|
    though|unfortunately|as well|too|if (?:that's ok(?:ay)?|possible|you can)|just so you know|
    and|but|so|okay|ok)){1,3}$""")
_TOKEN = re.compile(r"\S+")
_STUTTER = pattern(r"\b(i|i'?m|it'?s|my|the|a|we|and|to)(?:,? \1\b(?!'))+")


@dataclass(frozen=True)
class Clause:
    utterance: Utterance
    start: int
    end: int
    sentence: int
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


def clauses(
    utterance: Utterance, classifier: Classifier, skipping: Sequence[tuple[int, int]] = ()
) -> Iterator[Clause]:
    text = utterance.text
    for start, end in skipping:
        text = f"{text[:start]}{chr(10) * (end - start)}{text[end:]}"
    for sentence, (start, end) in enumerate(sentence_spans(text)):
        for first, last in _cut(text, start, end, classifier):
            lead = _LEAD_IN.match(text, first, last)
            first = lead.end() if lead else first
            said = text[first:last].rstrip(" \n.,;!?。")
            if not said or len(said) > _LONGEST:
                continue
            asks = is_question(text[first:last])
            # "Can you note that...?" is a request, and "Remember that trip?" is not.
            noted = bool(lead and lead["noted"] and (not asks or "you" in lead["noted"]))
            span = first, first + len(said)
            yield Clause(utterance, *span, sentence, cleaned(said), asks and not noted, noted)


def cleaned(said: str) -> str:
    return with_apostrophes(_STUTTER.sub(r"\1", tidy(_TRAIL.sub("", tidy(said)))))


def _cut(text: str, start: int, end: int, classifier: Classifier) -> Iterator[tuple[int, int]]:
    sentence = text[start:end]
    if _SUPPOSING.match(sentence.lstrip()):
        yield start, end
        return
    joints = [joint.span() for joint in _JOINT.finditer(text, start, end)]
    if not re.search(r"[.,?!]", sentence):
        joints += _unmarked_joints(text, start, end, classifier)
    for first, last in sorted(joints):
        before = text[max(start, first - 60) : first]
        binds = _COMPOUND_SUBJECT.search(before) and text[first:last].strip() == "and"
        lead = _LEAD_IN.match(before)
        opener = before[lead.end() if lead else 0 :]
        if first >= start and opener and not binds and not _ONLY_A_START.fullmatch(opener):
            yield start, first
            start = last
    yield start, end


def _unmarked_joints(
    text: str, start: int, end: int, classifier: Classifier
) -> Iterator[tuple[int, int]]:
    said = list(_TOKEN.finditer(text, start, end))
    starts = classifier.clause_starts([bare(word[0]) for word in said])
    starts |= {at: 1 for at in range(1, len(said)) if _OPENS.match(text, said[at].start())}
    for position, odds in starts.items():
        first, last = said[position - 1].end(), said[position].start()
        before = text[max(start, first - 20) : first]
        is_sure = odds >= _SURE or not _MAY_BE_AN_OBJECT.match(text, last)
        may_open = _MAY_OPEN.match(text, last) and not _GOES_ON.match(text, last)
        if is_sure and may_open and not _BINDS.search(before):
            yield first, last
