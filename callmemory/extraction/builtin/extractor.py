"""Reads a call by rule: what tools did, what was agreed, and what the caller says of themselves."""

import asyncio
import re
from collections.abc import Sequence

from callmemory.conversation import Conversation
from callmemory.extraction.builtin.judge import judge_claims
from callmemory.extraction.port import Claim, Extraction, Fact, Judgement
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
    facts = tuple(
        Fact(text=said.strip(), quote=said.strip(), turns=(position,), confirmed_by="caller")
        for position, turn in enumerate(conversation.turns)
        if turn.role == "caller"
        for said in re.split(r"[.!]", turn.text)
        if re.match(r"\s*(?:I|My)\b", said) and "?" not in said
    )
    return Extraction(facts=facts, summary=". ".join(fact.text for fact in facts[:2]))
