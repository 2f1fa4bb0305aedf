"""Reads a call without a language model: what tools did, what was agreed and what was said."""

import asyncio
from collections.abc import Sequence

from callmemory.calls.conversation import Conversation, Speech
from callmemory.extraction.builtin import matters, screen
from callmemory.extraction.builtin.classifier import Classifier, Label, embedder_for_heads
from callmemory.extraction.builtin.judge.verdicts import judge_claims
from callmemory.extraction.builtin.promises import Promise, callback_kept, promises
from callmemory.extraction.builtin.read_backs import read_backs
from callmemory.extraction.builtin.reading import CallReading
from callmemory.extraction.builtin.statements import statements
from callmemory.extraction.builtin.summary import summarise
from callmemory.extraction.builtin.timing import HABITUAL
from callmemory.extraction.builtin.tool_notes import tool_notes
from callmemory.extraction.port import Claim, Extraction, Fact, Judgement
from callmemory.extraction.speech import utterances
from callmemory.extraction.wording import is_english, topics
from callmemory.language.relatives import IS_RELATED
from callmemory.language.words import squash
from callmemory.memories.memory import MATTERS, Kind
from callmemory.memories.policy import NAME_FIELD
from callmemory.search.embedding import Embedder

_OPENING_UTTERANCES = 4


class BuiltinExtractor:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder_for_heads(embedder)

    async def extract(self, conversation: Conversation) -> Extraction:
        return await asyncio.to_thread(read_call, conversation, Classifier(self._embedder))

    async def judge(self, incoming: Sequence[Claim], known: Sequence[Claim]) -> Judgement:
        verdicts = await asyncio.to_thread(judge_claims, incoming, known, self._embedder)
        return Judgement(verdicts=verdicts)

    async def close(self) -> None:
        """The embedder belongs to whoever made it, and nothing else is held."""


def read_call(conversation: Conversation, classifier: Classifier) -> Extraction:
    call = CallReading(_without_machines(conversation, classifier), classifier)
    if not any(turn.role == "tool" or (turn.role == "caller" and turn.text) for turn in call.turns):
        return Extraction(facts=(), summary="")
    promised = [each for each in promises(call) if _holds(each.fact, call)]
    promised_in = {turn for each in promised for turn in each.fact.turns}
    said = [
        fact
        for fact in (*statements(call), *callback_kept(call))
        if screen.is_fit_fact(fact, call) and screen.is_fit(fact.quote, fact.turns[0], call)
        if not screen.serves_the_task(fact, call) and not _is_about_a_promise(fact, promised)
    ]
    agreed = [
        fact for fact in read_backs(call) if fact.turns[0] not in promised_in and _holds(fact, call)
    ]
    notes = [n for n in tool_notes(call) if screen.is_fit(n.text, n.turns[-1], call)]
    said = matters.with_problems_found(said, notes)
    facts = [*matters.linked(said, notes, promised, classifier), *agreed]
    facts.sort(key=lambda fact: fact.turns[-1])
    # The last saying is kept, so that a caller who changes their mind twice ends up right.
    last = {squash(fact.text): fact for fact in facts}
    facts = [fact for fact in facts if last[squash(fact.text)] is fact]
    return Extraction(
        facts=tuple(_attributed(facts, call)),
        summary=summarise(call, said, facts, promised),
    )


def _without_machines(conversation: Conversation, classifier: Classifier) -> Conversation:
    """Silences a voicemail greeting or a screening assistant. Turns keep their positions."""
    turns = list(conversation.turns)
    for said in utterances(turns)[:_OPENING_UTTERANCES]:
        if said.role == "agent":
            continue
        if not is_english(said.text) or classifier.label(said.text[:400]) is not Label.MACHINE:
            break
        for at in said.turns:
            turns[at] = Speech(role="caller", text="")
    return conversation.model_copy(update={"turns": tuple(turns)})


def _holds(fact: Fact, call: CallReading) -> bool:
    """Whether what the agent said still stands at the end of the call."""
    first, last = fact.turns[0], fact.turns[-1]
    return (
        screen.is_fit_fact(fact, call)
        and call.as_corrected(fact) == fact
        and not (fact.kind is Kind.COMMITMENT and call.is_called_off(fact.text, last))
        and not call.came_to_nothing(fact.text, first)
    )


def _is_about_a_promise(fact: Fact, promised: Sequence[Promise]) -> bool:
    """ "Not before ten" is a term of that one callback, and no standing constraint."""
    return not HABITUAL.search(fact.text) and any(
        each.fact.turns[-1] in fact.turns and topics(fact.text) & topics(each.terms)
        for each in promised
    )


def _attributed(facts: Sequence[Fact], call: CallReading) -> Sequence[Fact]:
    """Code tells people apart by name. One who gives only "his wife" is known by that."""
    opening = [said.text for said in call.speech[:_OPENING_UTTERANCES] if said.role == "caller"]
    related = IS_RELATED.search(" ".join(opening))
    if not related or call.conversation.speaker or any(f.field == NAME_FIELD for f in facts):
        return facts
    return [
        fact
        if fact.about or fact.kind in MATTERS or fact.confirmed_by == "system"
        else fact.model_copy(update={"about": related["relation"].lower()})
        for fact in facts
    ]
