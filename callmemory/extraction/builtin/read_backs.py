"""What the agent read back, and the caller agreed to."""

import re
from collections.abc import Iterator
from itertools import pairwise

from callmemory.extraction import tools
from callmemory.extraction.builtin.agreement import CONFIRMING, agrees, is_question
from callmemory.extraction.builtin.details import details
from callmemory.extraction.builtin.judge.closing import subjects
from callmemory.extraction.builtin.reading import REACH, CallReading
from callmemory.extraction.builtin.statements import STANDING, with_state
from callmemory.extraction.builtin.writing import turned
from callmemory.extraction.port import Fact
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import tidy, topics
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentence_spans
from callmemory.memories.memory import Kind

_OPENING = pattern(r"""(?:(?:ok|okay|alright|all right|great|perfect|sure|right|so(?! that's)|and|
    then|well|thanks|thank you|got it|of course|no problem|certainly|understood|in that case|
    yes)\b[\s,.-]*){0,4}(?P<cue>(?:so that's|(?:just )?to (?:confirm|recap|check|be sure)|
    (?:please |let me |can you |could you |I'll )(?:just )?(?:confirm|verify|review|read (?:that|
    it) back|repeat that)|confirming)(?: (?:that|the following|the|these|
    your)(?: details| information)?(?=[:,.]| you| the| I))?[\s:,.-]*)?(?:(?:I see|I have here|
    our records show)(?: that)? (?=you))?""")
_INFERS = pattern(r"so,? (?:you|your|the|we|it's)\b.*\?")
_RESTATES = pattern(r"""(?:I(?: have|'ve got|'ve) (?:you down|booked|scheduled|put)|
    you(?:'re| are) (?:all )?(?:booked|set|scheduled|down))\b""")
_FRAME = pattern(r"^(?:that's|that is|it's|I(?: have|'ve got|'ve)(?: put)?(?: you down for)?) ")
_PERSONAL_QUESTION = pattern(r"""(?:do you (?P<does>(?:still )?(?:prefer|live|own|work|have)\b.+)|
    are you (?P<is>still .+)|is your (?P<what>[\w ]{1,30}?) still (?P<value>.+))""")
_ERRAND = pattern(r"""\b(?:appointment|book(?:ing|ed)|reserv\w+|callback|visit|table|order|ride|
    tickets?|transfer|payment|refund)\b""")


def read_backs(call: CallReading) -> Iterator[Fact]:
    for proposal, reply in pairwise(call.speech):
        for start, end, confirming in _proposals(proposal) if proposal.role == "agent" else ():
            said, quote = tidy(proposal.text[start:end]), tidy(proposal.spoken[start:end])
            own = _about_the_caller(said, confirming=confirming)
            if own and (kind := STANDING.get(call.classifier.label(own))):
                text = own
            elif _arranges(said, call, confirming=confirming) and _stands(said, reply, call):
                kind, text = Kind.DECISION, f"Agreed: {turned(_FRAME.sub('', said))}"
            else:
                continue
            if agrees(reply.text, proposal.text, call.classifier):
                turns = (*proposal.turns_of(start, end), reply.turns[0])
                fact = Fact(text=text, kind=kind, quote=quote, turns=turns, confirmed_by="caller")
                yield with_state(fact, call)


def _proposals(said: Utterance) -> Iterator[tuple[int, int, bool]]:
    """The closing sentences, without openings and tags, and whether a yes was asked for."""
    spans = [(start, end) for start, end in sentence_spans(said.text)[-3:] if end - start < 400]
    closing = said.text[slice(*spans[-1])].strip() if spans else ""
    cued = bool(CONFIRMING.search(closing))
    # A yes answers the last question, which may be about something else.
    spans = spans[-1:] if is_question(closing) and not cued else spans
    for start, end in spans:
        start = end - len(said.text[start:end].lstrip())
        opening = _OPENING.match(said.text, start, end)
        infers = _INFERS.fullmatch(said.text, start, end)
        cued = cued or bool(infers or (opening and opening["cue"]))
        start = opening.end() if opening else start
        tag = CONFIRMING.search(said.text[start:end])
        end = start + tag.start() if tag else end
        if topics(said.text[start:end]):
            yield start, end, cued


def _about_the_caller(said: str, *, confirming: bool) -> str:
    """As the caller would say it; empty if it says nothing of them."""
    if asked := _PERSONAL_QUESTION.fullmatch(said):
        stated = f"you {asked['does']}" if asked["does"] else f"you are {asked['is']}"
        said = f"your {asked['what']} is {asked['value']}" if asked["what"] else stated
        if re.search(r"\b(?:or|any|a (?:\w+ )?(?:preference|time|date|moment))\b|in mind", said):
            return ""
    elif not confirming or not re.match(r"(?i)you\b|your [\w ]{1,30} is ", said):
        # After a mere recital of what is known, "okay" only shows that the caller is listening.
        return ""
    return "" if _ERRAND.search(said) else turned(said).replace(" still ", " ")


def _arranges(said: str, call: CallReading, *, confirming: bool) -> bool:
    if is_question(said) or re.search(r"\b(?:did|can|could) you\b", said):
        return False
    specific = any(detail.kind != "name" for detail in details(said, call.today))
    lasting = re.search(r"\b(?:always|never|from now on)\b", said)
    return bool((specific or lasting) and (confirming or _RESTATES.match(said)))


def _stands(said: str, reply: Utterance, call: CallReading) -> bool:
    """Where tools are at work, their outcome is the record, whether they succeeded or not."""
    at = reply.turns[0]
    if any(map(tools.is_task, call.turns[max(0, at - REACH) : at + REACH])):
        return False
    return not call.is_called_off(said, at) and not _reopened(said, reply, call)


def _reopened(said: str, reply: Utterance, call: CallReading) -> bool:
    """Whether the agent goes on to put the same matter to the caller on other terms."""
    terms = set(details(said, call.today))
    ahead = (call.utterance(reply.turns[0], offset) for offset in range(1, REACH, 2))
    for later in filter(None, ahead):
        for start, end, confirming in _proposals(later):
            again = tidy(later.text[start:end])
            differs = terms and set(details(again, call.today)) - terms
            ours, theirs = subjects(said).keys(), subjects(again).keys()
            same_matter = 2 * len(ours & theirs) >= len(theirs)
            if differs and same_matter and _arranges(again, call, confirming=confirming):
                return True
    return False
