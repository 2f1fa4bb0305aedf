"""The check that stands between every extractor and the records."""

from enum import StrEnum

from callmemory.conversation import Conversation
from callmemory.extraction.port import Fact


class Rejection(StrEnum):
    """Why a fact was not kept. The values are stored and counted, so they never change."""

    NO_SUCH_TURN = "no_such_turn"
    QUOTE_NOT_FOUND = "quote_not_found"


def check(fact: Fact, conversation: Conversation) -> Fact | Rejection:
    if not fact.turns or not all(0 <= at < len(conversation.turns) for at in fact.turns):
        return Rejection.NO_SUCH_TURN
    cited = (conversation.turns[at] for at in fact.turns)
    said = " ".join(turn.name if turn.role == "tool" else turn.text for turn in cited)
    return fact if fact.quote.casefold() in said.casefold() else Rejection.QUOTE_NOT_FOUND


def check_summary(summary: str, conversation: Conversation) -> str:
    return summary if conversation.turns else ""
