"""One verdict for each claim of a batch, from its comparisons with all that is current."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from callmemory.extraction.builtin.judge.comparison import Statement, compare
from callmemory.extraction.builtin.judge.cues import Cue
from callmemory.extraction.builtin.judge.findings import Finding, Similarity
from callmemory.extraction.builtin.judge.terms import PLAIN
from callmemory.extraction.port import Action, Claim, Verdict
from callmemory.search.embedding import Embedder


def judge_claims(
    incoming: Sequence[Claim], known: Sequence[Claim], embedder: Embedder
) -> tuple[Verdict, ...]:
    """Takes each claim to be newer than the known ones, and than those before it."""
    similarity = _similarity(embedder)
    current = {position: Statement(claim.text) for position, claim in enumerate(known)}
    verdicts = []
    for position, claim in enumerate(incoming, len(known)):
        new = Statement(claim.text)
        verdict = _judge(new, current, similarity)
        verdicts.append(verdict)
        if verdict.action in {Action.REPLACE, Action.RETIRE}:
            for target in verdict.targets:
                del current[target]
        if verdict.action in {Action.ADD, Action.REPLACE}:
            current[position] = new
        elif verdict.action is Action.UPDATE:
            current[verdict.targets[0]] = Statement(verdict.text or claim.text)
    return tuple(verdicts)


def _similarity(embedder: Embedder) -> Similarity:
    @cache
    def vector(text: str) -> NDArray[np.float32]:
        return np.asarray(embedder.embed([text])[0])

    return lambda one, other: float(vector(one) @ vector(other))


def _judge(new: Statement, current: dict[int, Statement], similarity: Similarity) -> Verdict:
    findings = {
        position: finding
        for position, old in current.items()
        if (finding := compare(new, old, similarity))
    }

    def having(*actions: Action) -> list[int]:
        return [position for position, finding in findings.items() if finding.action in actions]

    repeated, ended = having(Action.CONFIRM), having(Action.REPLACE, Action.RETIRE)
    affected = having(Action.REPLACE, Action.RETIRE, Action.UPDATE) if new.transaction else ended
    if _is_ambiguous(new, [current[position] for position in affected]):
        return Verdict(action=Action.ADD, reason="could mean any of several")
    if ended and (not repeated or new.whole.has(Cue.CHANGE | Cue.ENDING)):
        replaced = having(Action.REPLACE)
        if not replaced:
            return _verdict(findings[ended[0]], ended)
        return _verdict(findings[replaced[0]], [*replaced, *having(Action.RETIRE), *repeated])
    if repeated:
        closest = min(repeated, key=lambda p: abs(len(current[p].text) - len(new.text)))
        return _verdict(findings[closest], [closest])
    if updated := having(Action.UPDATE):
        return _verdict(findings[updated[0]], updated[:1])
    if doubted := having(Action.DISCARD):
        return _verdict(findings[doubted[0]], doubted[:1])
    return Verdict(action=Action.ADD)


def _is_ambiguous(new: Statement, ended: list[Statement]) -> bool:
    """Whether "my dog" or "the booking" fits two different ones."""
    if new.transaction and sum(old.transaction is not None for old in ended) > 1:
        return not new.transaction.references
    if len(ended) < 2 or not new.whole.has(Cue.DISPOSED | Cue.DIED | Cue.SWITCH):
        return False
    if any(term.word.endswith("s") and term.kind == PLAIN for term in new.whole.terms):
        return False
    return any(
        one.whole.clashing_kinds(other.whole) - {PLAIN} for one, other in combinations(ended, 2)
    )


def _verdict(finding: Finding, targets: list[int]) -> Verdict:
    return Verdict(
        action=finding.action, targets=tuple(targets), text=finding.text, reason=finding.reason
    )
