"""Reads a call by rule: what tools did, what was agreed, and what the caller says of themselves."""

import asyncio
from collections.abc import Sequence

from callmemory.calls.conversation import Conversation
from callmemory.extraction.builtin import checks
from callmemory.extraction.builtin.forms import Form, wish_form
from callmemory.extraction.builtin.judge import judge_claims
from callmemory.extraction.builtin.read_backs import read_backs
from callmemory.extraction.builtin.statements import statements
from callmemory.extraction.builtin.summary import summarise
from callmemory.extraction.builtin.tool_notes import tool_notes
from callmemory.extraction.port import Claim, Extraction, Fact, Judgement
from callmemory.extraction.reading import reading_of
from callmemory.language.words import squash
from callmemory.memories.memory import Kind
from callmemory.search.embedding import Embedder


class BuiltinExtractor:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def extract(self, conversation: Conversation) -> Extraction:
        return await asyncio.to_thread(read_call, conversation)

    async def judge(self, incoming: Sequence[Claim], known: Sequence[Claim]) -> Judgement:
        verdicts = await asyncio.to_thread(judge_claims, incoming, known, self._embedder)
        return Judgement(verdicts=verdicts)

    async def close(self) -> None:
        """The embedder belongs to whoever made it, and nothing else is held."""


def read_call(conversation: Conversation) -> Extraction:
    call = reading_of(conversation)
    proposed = [*statements(call), *read_backs(call), *tool_notes(call)]
    checked = (checks.check(fact, conversation) for fact in proposed)
    facts = sorted((f for f in checked if isinstance(f, Fact)), key=lambda fact: fact.turns[-1])
    kept = _without_repeats(facts)
    return Extraction(
        facts=tuple(kept), summary=checks.check_summary(summarise(call, kept), conversation)
    )


def _without_repeats(facts: list[Fact]) -> list[Fact]:
    # The last saying is kept, so that a caller who changes their mind twice ends up right.
    last = {squash(fact.text): fact for fact in facts}
    promised = max((f.turns[-1] for f in facts if f.kind is Kind.COMMITMENT), default=-1)
    return [
        fact
        for fact in facts
        if last[squash(fact.text)] is fact
        # "Call me back on Friday" gives way to the callback that was then arranged.
        and not (fact.turns[-1] < promised and wish_form(fact.text) is Form.PASSING)
    ]
