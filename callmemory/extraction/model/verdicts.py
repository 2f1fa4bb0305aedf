"""How does each new claim bear on what is already known?"""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from callmemory.errors import BadReplyError
from callmemory.extraction.evidence import screen
from callmemory.extraction.grounding import adds_nothing
from callmemory.extraction.model.transport import ANY_CASE, Bounds, Transport, ask, prompt_of
from callmemory.extraction.port import Action, Claim, Judgement, Verdict
from callmemory.memories.memory import MATTERS
from callmemory.values import Value

PROMPT = prompt_of("judge", "reconcile")
_NOT_MERGED = "Kept apart, since the merged wording said more than the two."


class Subject(Value):
    claim: int
    reason: str


class Ruling(Subject):
    action: Annotated[Action, ANY_CASE]
    targets: tuple[int, ...]
    merged: str | None


class Rulings(Value):
    verdicts: tuple[Ruling, ...]


_Ruled = TypeVar("_Ruled", bound=Subject)


async def judge_claims(
    transport: Transport, incoming: Sequence[Claim], known: Sequence[Claim]
) -> Judgement:
    """For claims that need no verifying, such as a backend's own."""
    if not incoming or len(incoming) + len(known) == 1:
        return Judgement(verdicts=tuple(Verdict(action=Action.ADD) for _ in incoming))
    data = {
        "known": [entry(index, claim) for index, claim in enumerate(known)],
        "incoming": [
            entry(index, claim) | {"quote": claim.quote}
            for index, claim in enumerate(incoming, len(known))
        ],
    }
    reply, usage = await ask(transport, PROMPT, data, Rulings, one_each(incoming, known))
    rulings = in_order(reply.verdicts, len(known), len(incoming))
    claims = [*known, *incoming]
    return Judgement(verdicts=tuple(verdict(each, claims) for each in rulings), usage=usage)


def entry(index: int, claim: Claim) -> dict[str, object]:
    stated = {"kind", "text", "about", "field", "value", "key", "said_on"}
    stated |= {"status"} if claim.kind in MATTERS else set()
    return {"index": index} | claim.model_dump(mode="json", include=stated, exclude_none=True)


def one_each(incoming: Sequence[Claim], known: Sequence[Claim]) -> Bounds:
    return Bounds(range(len(incoming), len(incoming) + 1), len(known) + len(incoming))


def in_order(rulings: Sequence[_Ruled], first: int, count: int) -> list[_Ruled]:
    ordered = sorted(rulings, key=lambda ruling: ruling.claim)
    if [ruling.claim for ruling in ordered] != list(range(first, first + count)):
        raise BadReplyError("model_verdicts_mismatched", "The model did not judge each fact once.")
    return ordered


def verdict(ruling: Ruling, claims: Sequence[Claim]) -> Verdict:
    """`claims` are the known ones and then the incoming, as the ruling numbers them."""
    if not all(0 <= target < ruling.claim for target in ruling.targets):
        raise BadReplyError("model_index_out_of_range", "The model named a memory out of range.")
    # Even a discard needs one: without a memory to contradict, it would only lose the fact.
    if ruling.action is not Action.ADD and not ruling.targets:
        raise BadReplyError("model_target_missing", "The model's verdict named no memory.")
    if ruling.action is Action.ADD:
        return Verdict(action=Action.ADD, reason=ruling.reason)
    # A replacement that named its target twice would go on to retire it.
    targets = tuple(dict.fromkeys(ruling.targets))
    merges = ruling.action is Action.UPDATE or (ruling.action is Action.CLOSE and len(targets) == 1)
    merged = (ruling.merged or "").strip() if merges else ""
    sources = [claims[targets[0]].text, claims[ruling.claim].text]
    if merged and (screen(merged) or not adds_nothing(merged, sources)):
        if ruling.action is Action.UPDATE:
            return Verdict(action=Action.ADD, reason=_NOT_MERGED)
        merged = ""
    return Verdict(action=ruling.action, targets=targets, text=merged or None, reason=ruling.reason)
