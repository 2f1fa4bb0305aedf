"""Showing what one deletion would take, and starting it only while that still holds."""

from typing import Any

import typer

from callmemory.errors import ConflictError
from gateway.cli.api_request import call_api
from gateway.cli.running import out
from gateway.cli.terminal import escaped

_MOST_PREVIEWS = 3
_MOST_TURNS = 50
_WHOSE = {"user_id": "User", "phone": "Guest", "call_id": "Call"}
_MEMORIES = {
    "memories": "Memories that go:",
    "summaries": "Summaries that go:",
    "restored": "Earlier values that become current again:",
    "edited": "Memories that stay, less a quote, an earlier value or metadata:",
}


def start_as_previewed(request: dict[str, Any], *, ask: bool, shown: int = 0) -> Any:
    preview = show_preview(request)
    if ask:
        typer.confirm("This cannot be undone. Delete it?", abort=True)
    try:
        return call_api("POST", "/v1/deletions", request | {"preview_id": preview["preview_id"]})
    except ConflictError as refusal:
        if refusal.code != "preview_outdated" or shown + 1 == _MOST_PREVIEWS:
            raise
    out.print("What this would take has changed, so nothing was deleted. It is now:")
    return start_as_previewed(request, ask=ask, shown=shown + 1)


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{store} {count}" for store, count in counts.items() if count) or "nothing"


def show_preview(request: dict[str, Any]) -> Any:
    preview = call_api("POST", "/v1/deletions/preview", request)
    for name, label in _WHOSE.items():
        if request[name]:
            out.print(f"{label}: {escaped(request[name])}")
    if preview["matched"]:
        out.print(f"Scope: {request['scope']}, {', '.join(request['classes'] or ['every class'])}.")
        out.print(f"To be removed or edited: {counted(preview['counts'])}.")
    else:
        out.print("Nothing is stored in this scope. If you expected more, check what you typed.")
    for name, heading in _MEMORIES.items():
        lines = [f"{m['confirmed_at'][:10]}  {m['kind']:<10}  {m['text']}" for m in preview[name]]
        _list(heading, lines)
    _list("Calls that go whole:", [_call(call) for call in preview["calls"]])
    turns = [
        f"{_call(t)}  {t['role']}: {t['text'] or '(not yet redacted)'}" for t in preview["turns"]
    ]
    if len(turns) > _MOST_TURNS:
        turns[_MOST_TURNS:] = [f"and {len(turns) - _MOST_TURNS:,} more"]
    _list("Turns that go:", turns)
    _list("Recordings that go:", [_call(recording) for recording in preview["recordings"]])
    if preview["hidden"]:
        out.print(f"Also {preview['hidden']:,} that are past due, or hidden by another deletion.")
    _list(
        "These stay, but may be meant. To delete one, name it with --memory:",
        [f"{memory['id']}  {memory['text']}" for memory in preview["candidates"]],
    )
    if preview["held"]:
        out.print("A legal hold is in place: this will be hidden, and destroyed on its release.")
    return preview


def _call(item: Any) -> str:
    return f"{item['started_at'][:10]}  {item['call_id']}"


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        out.print(heading)
    for line in lines:
        out.print(f"  {escaped(line)}")
