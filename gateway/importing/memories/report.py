"""What an import of memories shows on the terminal."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from callmemory.memories.import_plan import Result, parts_of
from gateway.api.import_bodies import ImportedMemory, ImportOutcome
from gateway.cli.running import err, out, progress_bar
from gateway.cli.terminal import escaped
from gateway.importing.memories.batch import Batch
from gateway.importing.source import Place

_FAILED = "failed"
_STORED = (Result.IMPORTED, Result.UPDATED)


class Report:
    def __init__(self, batch: Batch, *, dry_run: bool) -> None:
        self._batch, self._dry_run = batch, dry_run
        self._counts: Counter[str] = Counter()
        self._redacted = 0
        to_send = sum(len(user.memories) + len(user.refusals) for user in batch.users.values())
        self._total = to_send + len(batch.faults) + len(batch.skipped)
        self._bar = progress_bar()
        self._task = self._bar.add_task("Importing", total=self._total)

    @property
    def has_failures(self) -> bool:
        return self._counts[_FAILED] > 0

    @contextmanager
    def showing(self) -> Iterator[None]:
        """Shows what is left out, then the bar, and then the totals however the import ends."""
        for warning in self._batch.warnings:
            err.print(escaped(warning))
        for fault in self._batch.faults:
            self.failed(fault.place, fault.reason)
        for place, reason in self._batch.skipped:
            self._count(Result.SKIPPED)
            out.print(escaped(f"{place}: {Result.SKIPPED}. {reason}"))
        try:
            with self._bar:
                yield
        finally:
            totals = [f"{self._counts[result]} {result}" for result in (*Result, _FAILED)]
            if unfinished := self._total - self._counts.total():
                totals.append(f"{unfinished} unfinished (run it again to go on)")
            lead, verb = ("Dry run: ", "would change") if self._dry_run else ("", "changed")
            out.print(f"{lead}{', '.join(totals)}. Redaction {verb} {self._redacted}.")

    def failed(self, place: Place, reason: str) -> None:
        self._count(_FAILED)
        err.print(escaped(f"{place}: {_FAILED}. {reason}"))

    def finished(
        self,
        user_id: str,
        place: Place,
        outcome: ImportOutcome,
        given: ImportedMemory | None = None,
    ) -> None:
        """Only a dry run prints what a memory says."""
        self._count(outcome.result)
        self._redacted += bool(outcome.redacted) and outcome.result in _STORED
        if outcome.reason or self._dry_run:
            out.print(escaped(f"{place}: {outcome.result}. {outcome.reason}".rstrip()))
        if given and self._dry_run:
            out.print("\n".join(map(escaped, _description(user_id, given, outcome))))

    def _count(self, result: str) -> None:
        self._counts[result] += 1
        self._bar.advance(self._task)


def _description(user_id: str, given: ImportedMemory, outcome: ImportOutcome) -> Iterator[str]:
    memory = given.memory()
    yield f"  {user_id}, {memory.confirmed_at:%Y-%m-%d}, {memory.kind}: {memory.text}"
    for part, before in parts_of(memory):
        if part in outcome.redacted:
            yield f"  - {part}: {before}"
            yield f"  + {part}: {outcome.redacted[part]}"
