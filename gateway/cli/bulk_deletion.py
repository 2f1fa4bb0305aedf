"""Erasing each user of a list, and collecting the receipts."""

import asyncio
import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

import typer

from callmemory.errors import InvalidError
from callmemory.memories.memory import DataClass
from gateway.cli.deletion_list import DeletionList, Request
from gateway.cli.deletion_preview import counted
from gateway.cli.receipt import save_receipt
from gateway.cli.remote import Remote, connected
from gateway.cli.running import HELD_STATUS, err, out, progress_bar, run
from gateway.cli.terminal import escaped
from gateway.importing.source import Place

_POLL_SECONDS = 0.2
_QUIET_SECONDS = 15


class Result(StrEnum):
    ERASED = "erased"
    NOTHING_MATCHED = "matched nothing"
    HELD = "held"
    FAILED = "failed"


class BulkDeletion:
    def __init__(self, listed: DeletionList, classes: Sequence[DataClass] | None) -> None:
        self._listed = listed
        self._classes = sorted(set(classes)) if classes else None
        self._counts = Counter({Result.FAILED: len(listed.faults)})

    def run(self, receipts: Path | None, *, ask: bool) -> int:
        """The exit status. With no folder for receipts, it is a dry run."""
        for fault in self._listed.faults:
            err.print(escaped(f"{fault.place}: failed. {fault.reason}"))
        for place, first in self._listed.repeats:
            out.print(escaped(f"{place}: the same request as line {first.line}."))
        if ask or receipts is None:
            run(self._preview())
        if receipts and self._listed.requests:
            if ask:
                typer.confirm("This cannot be undone. Erase them?", abort=True)
            self._erase_with_totals(receipts)
        if self._counts[Result.FAILED]:
            return 1
        return HELD_STATUS if self._counts[Result.HELD] else 0

    def _erase_with_totals(self, receipts: Path) -> None:
        try:
            receipts.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"cannot make the folder {receipts}: {error.strerror}"
            raise typer.BadParameter(message, param_hint="--receipts") from None
        try:
            run(self._erase(receipts.resolve()))
        finally:
            totals = [f"{self._counts[result]} {result}" for result in Result]
            rows = len(self._listed.requests) + len(self._listed.faults)
            if unfinished := rows - self._counts.total():
                totals.append(f"{unfinished} unfinished (run it again to go on)")
            out.print(f"{', '.join(totals)}.")

    async def _preview(self) -> None:
        stored = 0
        async with connected() as remote:
            for request, place in self._each("Previewing"):
                preview = await self._previewed(remote, request)
                stored += preview["matched"]
                found = counted(preview["counts"]) if preview["matched"] else "nothing is stored"
                held = " A legal hold is in place." if preview["held"] else ""
                out.print(escaped(f"{place}: {_named(request)}: {found}.{held}"))
        out.print(
            f"{stored} to erase, {len(self._listed.requests) - stored} with nothing stored, "
            f"{len(self._listed.faults)} failed. Nothing has been deleted."
        )

    async def _erase(self, receipts: Path) -> None:
        async with connected() as remote:
            # Every user is hidden before the first receipt is waited for.
            started = {
                request: await self._start(remote, request, receipts)
                for request, _ in self._each("Starting")
            }
            for request, place in self._each("Erasing"):
                result, note = await self._finish(remote, request, started[request], receipts)
                self._counts[result] += 1
                console = err if result is Result.FAILED else out
                console.print(escaped(f"{place}: {_named(request)}: {result}. {note}"))

    async def _start(self, remote: Remote, request: Request, receipts: Path) -> Any:
        """The same row and folder give the same deletion, wherever the row is in its list."""
        body = self._body(request)
        key = hashlib.sha256(json.dumps([str(receipts), body]).encode()).hexdigest()
        return (await remote.request("POST", "/v1/deletions", body, idempotency_key=key)).json()

    async def _finish(
        self, remote: Remote, request: Request, started: Any, receipts: Path
    ) -> tuple[Result, str]:
        deletion = await _ended_or_parked(remote, started)
        deletion_id = deletion["deletion_id"]
        if deletion["status"] == "held":
            return (
                Result.HELD,
                f"Hidden by {deletion_id}. Run this again once the hold is released.",
            )
        anew = "To erase them now, give another reference or another folder for the receipts."
        if deletion["status"] != "done":
            return Result.FAILED, f"The deletion {deletion_id} was cancelled. {anew}"
        file = receipts / f"{deletion_id}.json"
        try:
            save_receipt(deletion, file)
        except InvalidError as error:
            return Result.FAILED, str(error)
        result = Result.ERASED if deletion["matched"] else Result.NOTHING_MATCHED
        if started["status"] == "done" and (await self._previewed(remote, request))["matched"]:
            since = f"What has been stored since {deletion['requested_at'][:10]} stays. {anew}"
            # Without a reference, this may as well be a new request from the same user.
            return result if request.reference else Result.FAILED, f"Receipt: {file}. {since}"
        return result, f"Receipt: {file}"

    async def _previewed(self, remote: Remote, request: Request) -> Any:
        return (await remote.request("POST", "/v1/deletions/preview", self._body(request))).json()

    def _body(self, request: Request) -> dict[str, Any]:
        return {**request.model_dump(), "scope": "user", "classes": self._classes}

    def _each(self, doing: str) -> Iterator[tuple[Request, Place]]:
        with progress_bar() as bar:
            yield from bar.track(self._listed.requests.items(), description=doing)


async def _ended_or_parked(remote: Remote, deletion: Any) -> Any:
    path, noticed_at = f"/v1/deletions/{deletion['deletion_id']}", time.monotonic()
    while (deletion := (await remote.request("GET", path)).json())["status"] == "running":
        if time.monotonic() - noticed_at > _QUIET_SECONDS:
            noticed_at = time.monotonic()
            err.print(f"Still at the step {deletion['step']}. Is a worker running?")
        await asyncio.sleep(_POLL_SECONDS)
    return deletion


def _named(request: Request) -> str:
    return f"{request.user_id} ({request.reference})" if request.reference else request.user_id
