"""One verdict for each claim of a batch, from its comparisons with all that is current."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

from callmemory.extraction.builtin.judge import closing
from callmemory.extraction.builtin.judge.comparison import REPEATED, Finding, compare
from callmemory.extraction.builtin.judge.pair import Similarity
from callmemory.extraction.builtin.judge.phrasing import Cue
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.records import compare_records, is_record
from callmemory.extraction.builtin.judge.terms import NAME, NUMBER, keys_of
from callmemory.extraction.port import Action, Claim, Verdict
from callmemory.language.patterns import pattern
from callmemory.memories.memory import MATTERS, Kind, Status

_CHASES = pattern(r"""\b(?:still|not a word|(?:heard?|hearing) nothing|(?:no|not|never|\w+n't|
    nobody)(?: \w+)? (?:had|heard|received|c[ao]me|arrived|rang|called|phoned|emailed))\b""")
_GOOD_NEWS = pattern(r"""(?<!not )(?<!n't )(?<!never )(?<!be )\b(?:arrived|fixed|resolved|sorted|
    repaired|(?:came|come) through|turned up|working again)\b""")
_TROUBLE = pattern(r"""\b(?:waiting|broken?|faulty|missing|late|down|leak\w*|keeps \w+ing|
    (?:not|isn't|stopped) working)\b""")


def judge_claims(
    incoming: Sequence[Claim], known: Sequence[Claim], similarity: Similarity
) -> tuple[Verdict, ...]:
    """Takes each claim to be newer than the known ones, and than those before it."""
    judge = _Judge(similarity)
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
    def __init__(self, similarity: Similarity) -> None:
        self._similarity = similarity
        self._read = cache(Reading)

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
        said, known = self._read(new.text), self._read(old.text)
        if is_record(new) and not said.has(Cue.ENDING):
            return compare_records(new, old)
        ours, theirs = closing.references(new), closing.references(old)
        if new.kind in MATTERS and ours and theirs and ours.isdisjoint(theirs):
            return None
        # Release 1.0.0, and a backend that gives no kind, stored a problem as a plain fact.
        is_good_news = new.status is Status.CLOSED or _GOOD_NEWS.search(new.text)
        if is_good_news and _TROUBLE.search(old.text) and not said.has(Cue.HEDGE | Cue.NOT):
            subject = keys_of(term for term in said.terms if term.in_subject)
            if subject and subject <= known.implied:
                return Finding(Action.RETIRE, "is settled")
        # A problem with something neither changes it nor adds to it.
        if (new.kind is Kind.ISSUE) != (old.kind is Kind.ISSUE) and not said.has(Cue.GONE):
            return REPEATED if said.keys == known.keys and said.cues == known.cues else None
        found = compare(said, known, self._similarity)
        # Losing a job ends "I work nights", but not a promise of "two working days".
        ends_a_matter = found and found.action is Action.RETIRE and closing.is_open(old)
        is_about_it = closing.subjects(new.text).keys() & closing.subjects(old.text).keys()
        return None if ends_a_matter and not is_about_it else found

    def _strongest(
        self, claim: Claim, findings: Mapping[int, Finding], current: Mapping[int, Claim]
    ) -> Verdict:
        def having(action: Action) -> list[int]:
            return [position for position, found in findings.items() if found.action is action]

        repeated, replaced, retired = map(having, (Action.CONFIRM, Action.REPLACE, Action.RETIRE))
        new = self._read(claim.text)
        if _is_ambiguous(new, [self._read(current[position].text) for position in retired]):
            return Verdict(action=Action.ADD, reason="could mean any of several")
        if replaced and (not repeated or new.has(Cue.CHANGE) or new.dropped):
            return findings[replaced[0]].on([*replaced, *retired, *repeated])
        if retired and all(closing.is_open(current[position]) for position in retired):
            return Verdict(action=Action.CLOSE, targets=tuple(retired), reason="has ended")
        repeated.sort(key=lambda position: abs(len(current[position].text) - len(claim.text)))
        targets = retired or [*repeated, *having(Action.UPDATE), *having(Action.DISCARD)][:1]
        return findings[targets[0]].on(targets) if targets else Verdict(action=Action.ADD)


def _is_ambiguous(new: Reading, ended: Sequence[Reading]) -> bool:
    """Whether "my dog" or "the booking" fits two different ones."""
    if not new.has(Cue.GONE) or any(term.word.endswith("s") for term in new.dropped):
        return False
    marks = [keys_of(t for t in old.terms if t.kind in (NAME, NUMBER)) for old in ended]
    return any(one - other and other - one for one, other in combinations(marks, 2))
