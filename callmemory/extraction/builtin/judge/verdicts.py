"""One verdict for each claim of a batch."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from callmemory.extraction.port import Action, Claim, Verdict

if TYPE_CHECKING:
    from callmemory.search.embedding import Embedder


def judge_claims(
    incoming: Sequence[Claim], known: Sequence[Claim], embedder: "Embedder"
) -> tuple[Verdict, ...]:
    seen = {_words(claim): position for position, claim in enumerate(known)}
    verdicts = []
    for position, claim in enumerate(incoming, len(known)):
        first = seen.setdefault(_words(claim), position)
        if first == position:
            verdicts.append(Verdict(action=Action.ADD))
        else:
            verdicts.append(Verdict(action=Action.CONFIRM, targets=(first,), reason="said again"))
    return tuple(verdicts)


def _words(claim: Claim) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", claim.text.casefold()))
