"""What the agent read back or undertook, and the caller agreed to."""

import re
from collections.abc import Iterator
from itertools import pairwise

from callmemory.extraction import tools
from callmemory.extraction.agreement import CONFIRMING, agrees, is_question
from callmemory.extraction.builtin import forms
from callmemory.extraction.builtin.checks import ARRANGEMENTS
from callmemory.extraction.details import details
from callmemory.extraction.port import Fact
from callmemory.extraction.reading import CallReading
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import capitalised, tidy, topics
from callmemory.language import dates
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
_UNDERTAKING = pattern(r"""(?:(?:I|we)(?:'ll| will| can|(?:'m| am|'re| are) going to)|
    (?P<offer>(?:shall|should|can) (?:I|we)|(?:would you like|do you want) (?:me|us) to)|
    (?P<who>(?:an?|the|our|your|some)[\w' ]{1,30}?)(?: will|'ll)) (?P<deed>.+)""")
_FOLLOW_UP = pattern(r"""\b(?:call|callback|ring|phone|e-?mail|text|send|sent|post|mail|ship|
    deliver|refund|replace|credit|waive|follow up|get back|in touch|contact|visit|come|collect|
    escalate)""")
_IN_THE_CALL = pattern(r"""(?:\w+ )?(?:look|check|search|find|see|try|help|need|transfer you|hold|
    connect|put you (?:on hold|through)|ask|read|repeat|tell|offer|recommend|suggest|
    be (?:happy|glad|right)|do (?:that|it))\b""")
_RESTATES = pattern(r"""(?:I(?: have|'ve got|'ve) (?:you down|booked|scheduled|put)|
    you(?:'re| are) (?:all )?(?:booked|set|scheduled|down))\b""")
_FRAME = pattern(r"^(?:that's|that is|it's|I(?: have|'ve got|'ve)(?: put)?(?: you down for)?) ")
_RECITES = pattern(r"you (?:still )?(?:prefer|like|live|work|own)\b|your [\w ]{1,30} is \b")
_PERSONAL_QUESTION = pattern(r"""(?:do you (?P<does>(?:still )?(?:prefer|live|own|work|have)\b.+)|
    are you (?P<is>still .+)|is your (?P<what>[\w ]{1,30}?) still (?P<value>.+))""")
_ERRAND = pattern(r"""\b(?:appointment|book(?:ing|ed)|reserv\w+|callback|visit|table|order|ride|
    tickets?|transfer|payment|refund)\b""")
_TURNED = {"you are": "I am", "you're": "I'm", "you were": "I was", "your": "my", "yours": "mine"}
_TURNED |= {"you'd": "I'd", "you'll": "I'll", "you've": "I've"}
_SECOND_PERSON = pattern(r"\byou(?: are| were|'re|'d|'ll|'ve|rs?)?\b")
_NEARBY = 12
"""How many turns from a read-back a tool call or a second read-back still bears on it."""


def read_backs(call: CallReading) -> Iterator[Fact]:
    for proposal, reply in pairwise(call.speech):
        if proposal.role != "agent":
            continue
        for start, end, confirming in _proposals(proposal):
            quote = tidy(proposal.spoken[start:end])
            worded = _worded(tidy(proposal.text[start:end]), call, confirming=confirming)
            if not worded or not agrees(reply.text, to=quote, within=proposal.text):
                continue
            text, kind = worded
            arranged = kind in ARRANGEMENTS
            if not confirming and not arranged and _reports_a_tool(proposal, call):
                continue
            if kind is Kind.DECISION and _offers_a_result(quote, proposal, call):
                continue
            if arranged and (_left_to_a_tool(text, reply, call) or _reopened(quote, reply, call)):
                continue
            yield Fact(
                text=capitalised(dates.resolve(text, call.today)),
                kind=kind,
                quote=quote,
                turns=(*proposal.turns_of(start, end), reply.turns[0]),
                confirmed_by="caller",
            )


def _proposals(said: Utterance) -> Iterator[tuple[int, int, bool]]:
    """The closing sentences, without openings and tags, and whether a yes was asked for."""
    spans = [(start, end) for start, end in sentence_spans(said.text)[-3:] if end - start < 400]
    cued = bool(spans and CONFIRMING.search(said.text[slice(*spans[-1])].strip()))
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


def _worded(said: str, call: CallReading, *, confirming: bool) -> tuple[str, Kind] | None:
    """The proposal as the caller would note it, if it is one."""
    specific = any(detail.kind != "name" for detail in details(said, call.today))
    if undertaking := _UNDERTAKING.fullmatch(said):
        deed = undertaking["deed"]
        follows_up = _FOLLOW_UP.search(deed) and len(topics(deed)) > 1
        is_promise = follows_up or (specific and not undertaking["who"])
        if _IN_THE_CALL.match(deed) or " or " in deed or not is_promise:
            return None
        who = undertaking["who"] or "The agent"
        return _turned(f"{who} will {deed}"), Kind.COMMITMENT
    if asked := _PERSONAL_QUESTION.fullmatch(said):
        stated = f"you {asked['does']}" if asked["does"] else f"you are {asked['is']}"
        said = f"your {asked['what']} is {asked['value']}" if asked["what"] else stated
        if re.search(r"\b(?:or|any|a (?:\w+ )?(?:preference|time|date|moment))\b|in mind", said):
            return None
    elif is_question(said) or re.search(r"\b(?:did|can|could) you\b", said):
        return None
    own = _turned(said).replace(" still ", " ")
    about_them = asked or _RECITES.match(said) or (confirming and said.lower().startswith("you"))
    if about_them and not _ERRAND.search(said) and forms.form_of(own) is forms.Form.STANDING:
        return own, forms.kind_of(own)
    if about_them and own.startswith("I prefer") and not specific:
        return own, Kind.PREFERENCE
    lasting = re.search(r"\b(?:always|never|from now on)\b", said)
    if not asked and (specific or lasting) and (confirming or _RESTATES.match(said)):
        return f"Agreed: {_turned(_FRAME.sub('', said))}", Kind.DECISION
    return None


def _turned(said: str) -> str:
    """From the agent's "you" to the caller's "I"."""

    def turn(you: re.Match[str]) -> str:
        is_subject = re.search(r"(?i)(?:^|\b(?:and|that|so|if|when) |[,:] )$", said[: you.start()])
        return _TURNED.get(you[0].lower()) or ("I" if is_subject else "me")

    return _SECOND_PERSON.sub(turn, said)


def _reports_a_tool(said: Utterance, call: CallReading) -> bool:
    return said.turns[0] > 0 and tools.is_task(call.turns[said.turns[0] - 1])


def _offers_a_result(quote: str, said: Utterance, call: CallReading) -> bool:
    """A yes to "I found a hotel on Elm Street. Does that work?" settles nothing."""
    recent = call.turns[max(0, said.turns[0] - _NEARBY) : said.turns[0]]
    about_them = _SECOND_PERSON.search(quote) or _FOLLOW_UP.search(quote)
    return not about_them and any(map(tools.is_task, recent))


def _left_to_a_tool(text: str, reply: Utterance, call: CallReading) -> bool:
    """Then the tool's outcome is the record, whether it succeeded or not."""
    at = reply.turns[0]
    if call.attempts_at(text.removeprefix("The agent will "), at):
        return True
    following = call.utterance(at, 2)
    until = following.turns[0] if following else len(call.turns)
    acts_soon = any(later in call.transaction_at for later in range(at, at + _NEARBY))
    tool_follows = acts_soon or any(map(tools.is_task, call.turns[at:until]))
    return tool_follows and not _FOLLOW_UP.search(text)


def _reopened(quote: str, reply: Utterance, call: CallReading) -> bool:
    """Whether the agent goes on to put the same matter to the caller on other terms."""
    terms, about = set(details(quote, call.today)), topics(quote)
    ahead = (call.utterance(reply.turns[0], offset) for offset in range(1, _NEARBY, 2))
    for later in filter(None, ahead):
        for start, end, confirming in _proposals(later):
            said = tidy(later.text[start:end])
            same_matter = 2 * len(about & topics(said)) >= min(len(about), len(topics(said)))
            other_terms = same_matter and terms and set(details(said, call.today)) - terms
            if other_terms and _worded(said, call, confirming=confirming):
                return True
    return False
