"""The Extractor and Reviewer protocols, answered by a model."""

from collections.abc import Sequence

from callmemory.calls.conversation import Conversation
from callmemory.extraction.model.facts import find_facts
from callmemory.extraction.model.review import review_facts
from callmemory.extraction.model.transport import Transport
from callmemory.extraction.model.verdicts import judge_claims
from callmemory.extraction.port import Claim, Extraction, Fact, Judgement, Paraphrase, Review


class ModelExtractor:
    """Asks again only for a reply that was cut off. Other retries are the workflow's job."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def extract(self, conversation: Conversation) -> Extraction:
        return await find_facts(self._transport, conversation)

    async def review(
        self, incoming: Sequence[Fact], known: Sequence[Claim], summary: str, of: Paraphrase
    ) -> Review:
        return await review_facts(self._transport, incoming, known, summary, of)

    async def judge(self, incoming: Sequence[Claim], known: Sequence[Claim]) -> Judgement:
        return await judge_claims(self._transport, incoming, known)

    async def close(self) -> None:
        await self._transport.close()
