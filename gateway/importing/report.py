"""What an import shows on the terminal."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gateway.cli.running import err, out, progress_bar
from gateway.cli.terminal import escaped
from gateway.importing.calls import PastCall
from gateway.importing.reading import Batch
from gateway.importing.sending import Outcome, Result


class Report:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._counts = Counter({Result.FAILED: len(batch.faults)})
        self._unfinished = len(batch.calls)
        self._bar = progress_bar()
        self._task = self._bar.add_task("Importing", total=len(batch.calls))

    @property
    def has_failures(self) -> bool:
        return self._counts[Result.FAILED] > 0

    def show_what_is_left_out(self) -> None:
        for fault in self._batch.faults:
            self.notice(f"{fault.place}: failed. {fault.reason}")
        if others := self._batch.skipped:
            self.notice(f"Files of other kinds passed over: {len(others)}, such as {others[0]}.")
        if rows := self._batch.rows_without_files:
            self.notice(f"Manifest rows whose file was not found: {len(rows)}, such as {rows[0]}.")
        if undated := [call for call in self._batch.calls if call.started_at is None]:
            self.notice(
                f"Calls with no started_at, which count as made when first imported: "
                f"{len(undated)}, such as {undated[0].place}."
            )

    def show_calls(self) -> None:
        for call in self._batch.calls:
            out.print("\n".join(map(escaped, _description(call))), end="\n\n")
        ready, failed = len(self._batch.calls), len(self._batch.faults)
        out.print(f"Dry run: {ready} to send, {failed} failed.")

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Shows the bar, and then the totals however the import ends."""
        try:
            with self._bar:
                yield
        finally:
            totals = [f"{self._counts[result]} {result}" for result in Result]
            if self._unfinished:
                totals.append(f"{self._unfinished} unfinished (run it again to go on)")
            out.print(f"{', '.join(totals)}.")

    def finished(self, call: PastCall, outcome: Outcome) -> None:
        self._counts[outcome.result] += 1
        self._unfinished -= 1
        self._bar.advance(self._task)
        if outcome.reason:
            console = err if outcome.result is Result.FAILED else out
            console.print(escaped(f"{call.place}: {outcome.result}. {outcome.reason}"))

    def notice(self, message: str) -> None:
        err.print(escaped(message))


def _description(call: PastCall) -> Iterator[str]:
    yield f"{call.place.path}: call {call.id}"
    for name, value in sorted(call.body.items()):
        if name not in {"call_id", "turns"} and value is not None:
            yield f"  {name}: {_in_words(name, value)}"
    for turn in call.body["turns"]:
        rest = {name: value for name, value in turn.items() if name not in {"role", "text"}}
        words = [turn.get("text"), json.dumps(rest, ensure_ascii=False) if rest else None]
        yield f"  {turn['role']:>8}> {' '.join(filter(None, words))}"


def _in_words(name: str, value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_in_words(key, part)}" for key, part in sorted(value.items()))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "(hidden)" if name.endswith("token") else str(value)
