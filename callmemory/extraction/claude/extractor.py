"""The Extractor protocol, answered by Claude."""

from collections.abc import Sequence

from callmemory.calls.conversation import Conversation
from callmemory.extraction.claude.api import Claude
from callmemory.extraction.claude.facts import find_facts
from callmemory.extraction.claude.verdicts import judge_claims
from callmemory.extraction.port import Claim, Extraction, Judgement


class ClaudeExtractor:
    """Makes each request once, within `timeout` seconds. Retrying is the workflow's job."""

    def __init__(
        self,
        *,
        api_key: str,
        base_url: str | None,
        model: str,
        effort: str | None = None,
        timeout: float = 120.0,
    ) -> None:
        self._claude = Claude(
            api_key=api_key, base_url=base_url, model=model, effort=effort, timeout=timeout
        )

    async def extract(self, conversation: Conversation) -> Extraction:
        return await find_facts(self._claude, conversation)

    async def judge(self, incoming: Sequence[Claim], known: Sequence[Claim]) -> Judgement:
        return await judge_claims(self._claude, incoming, known)

    async def close(self) -> None:
        await self._claude.close()
