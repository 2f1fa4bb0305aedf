"""One verdict for each claim of a batch, from its comparisons with all that is current."""

from collections.abc import Mapping, Sequence

from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.builtin.judge import closing, network
from callmemory.extraction.builtin.judge.comparison import (
    CHANGED,
    ENDED,
    REPEATED,
    Comparer,
    Finding,
)
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.records import compare_records, is_record
from callmemory.extraction.port import Action, Claim, Verdict
from callmemory.language.patterns import pattern
from callmemory.memories.memory import MATTERS, Kind, Status
from callmemory.search.embedding import Embedder

_CHASES = pattern(r"""\b(?:still|not a word|(?:heard?|hearing) nothing|(?:no|not|never|\w+n't|
    nobody)(?: \w+)? (?:had|heard|received|c[ao]me|arrived|rang|called|phoned|emailed))\b""")
_CANCELS = pattern(r"(?:cancell?ed|closed|ended|terminated|removed|unsubscribed)\b[\w -]*: (.+)")


def judge_claims(
    incoming: Sequence[Claim], known: Sequence[Claim], embedder: Embedder
) -> tuple[Verdict, ...]:
    """Takes each claim to be newer than the known ones, and than those before it."""
    judge = _Judge(embedder)
    current = dict(enumerate(known))
    verdicts = []
    for position, claim in enumerate(incoming, len(known)):
        verdict = judge.verdict(claim, current)
        verdicts.append(verdict)
        if verdict.action in {Action.REPLACE, Action.RETIRE, Action.CLOSE}:
            for target in verdict.targets:
                del current[target]
        if verdict.action in {Action.ADD, Action.REPLACE}:
            current[position] = claim
        elif verdict.action is Action.UPDATE:
            text = verdict.text or claim.text
            current[verdict.targets[0]] = claim.model_copy(update={"text": text})
    return tuple(verdicts)


class _Judge:
    def __init__(self, embedder: Embedder) -> None:
        self._similarity = Classifier(embedder).similarity
        self._comparer = Comparer(embedder, network.trained())
        self._read = self._comparer.read

    def verdict(self, claim: Claim, current: Mapping[int, Claim]) -> Verdict:
        is_closed = claim.status is Status.CLOSED
        # A payment that was made is closed from the start, and ends nothing else.
        may_close = is_closed and (closing.references(claim) or not is_record(claim))
        if may_close and (closed := closing.closed_by(claim, current, self._similarity)):
            return Verdict(action=Action.CLOSE, targets=tuple(closed), reason="is settled")
        chases = claim.kind is Kind.ISSUE and not claim.key and _CHASES.search(claim.text)
        if chases and not is_closed:
            earlier = {p: old for p, old in current.items() if old.said_on != claim.said_on}
            owed = {p: old for p, old in earlier.items() if closing.is_owed(old)}
            if chased := closing.nearest(claim, owed, self._similarity):
                return Verdict(action=Action.CONFIRM, targets=(chased[0],), reason="still open")
        findings = {p: found for p, old in current.items() if (found := self._compare(claim, old))}
        is_vague = not closing.subjects(claim.text) or claim.text.startswith("Asked ")
        if is_vague and (is_closed or chases) and not findings and not claim.key:
            return Verdict(action=Action.DISCARD, reason="names nothing that is open")
        return self._strongest(claim, findings, current)

    def _compare(self, new: Claim, old: Claim) -> Finding | None:
        if old.status is Status.CLOSED or len({new.about, old.about} - {None}) > 1:
            return None
        if is_record(new):
            if not (cancelled := _CANCELS.match(new.text)):
                return compare_records(new, old)
            named = self._read(cancelled[1]).keys
            return ENDED if named and named <= self._read(old.text).implied else None
        ours, theirs = closing.references(new), closing.references(old)
        if new.kind in MATTERS and ours and theirs and ours.isdisjoint(theirs):
            return None
        found = self._compare_words(new, old)
        # A problem with something neither changes it nor adds to it.
        if (new.kind is Kind.ISSUE) != (old.kind is Kind.ISSUE) and found != ENDED:
            is_the_same = self._read(new.text).keys == self._read(old.text).keys
            return found if found == REPEATED and is_the_same else None
        # Losing a job ends "I work nights", but not a promise of "two working days".
        ends_a_matter = found == ENDED and closing.is_open(old)
        is_about_it = closing.subjects(new.text).keys() & closing.subjects(old.text).keys()
        return None if ends_a_matter and not is_about_it else found

    def _compare_words(self, new: Claim, old: Claim) -> Finding | None:
        """When a call arrives late, it is the known claim that tells of the change."""
        is_late = new.said_on and old.said_on and new.said_on < old.said_on
        if is_late and self._comparer.compare(old.text, new.text) in (CHANGED, ENDED):
            return CHANGED
        return self._comparer.compare(new.text, old.text)

    def _strongest(
        self, claim: Claim, findings: Mapping[int, Finding], current: Mapping[int, Claim]
    ) -> Verdict:
        def having(action: Action) -> list[int]:
            return [position for position, found in findings.items() if found.action is action]

        repeated, replaced, retired = map(having, (Action.CONFIRM, Action.REPLACE, Action.RETIRE))
        new, old = self._read(claim.text), {p: self._read(current[p].text) for p in findings}
        rivals = [old[p] for p in (*replaced, *retired, *having(Action.ADD))]
        if any(_fits_another(new, old[p], rivals) for p in (*replaced, *retired)):
            return Verdict(action=Action.ADD, reason="could mean any of several")
        # Words that already stand beside a fact do not end it by being said again.
        if replaced and all(old[p].words != new.words for p in repeated):
            covered = [p for p in repeated if old[p].keys <= new.implied]
            return findings[replaced[0]].on([*replaced, *retired, *covered])
        if retired and all(closing.is_open(current[position]) for position in retired):
            return Verdict(action=Action.CLOSE, targets=tuple(retired), reason="has ended")
        repeated.sort(key=lambda position: abs(len(current[position].text) - len(claim.text)))
        targets = retired or [*repeated, *having(Action.UPDATE), *having(Action.DISCARD)][:1]
        return findings[targets[0]].on(targets) if targets else Verdict(action=Action.ADD)


def _fits_another(new: Reading, ended: Reading, rivals: Sequence[Reading]) -> bool:
    """Whether "my dog" or "the booking" could as well mean one with another name or date."""
    differences = [(ended.marks - rival.marks, rival.marks - ended.marks) for rival in rivals]
    return any(ours and theirs and ours.isdisjoint(new.keys) for ours, theirs in differences)
