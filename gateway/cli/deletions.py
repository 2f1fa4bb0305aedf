"""callmemory deletions"""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from callmemory.errors import ConflictError, InvalidError
from callmemory.memories.memory import DataClass
from gateway.cli.api_request import call_api, path_segment
from gateway.cli.deletion_preview import counted, start_as_previewed
from gateway.cli.replay import replay
from gateway.cli.running import HELD_STATUS, out, run

app = typer.Typer(no_args_is_help=True, help="Deletions, and their receipts.")

_POLL_SECONDS = 0.2
_WHOSE = "Whose"
_WHAT = "What (everything, unless one of these narrows it)"

DeletionId = Annotated[str, typer.Argument(metavar="ID")]
ReceiptOption = Annotated[
    Path | None,
    typer.Option("--receipt", metavar="FILE", dir_okay=False, help="Write the receipt here."),
]


def _option(name: str, metavar: str, panel: str, explanation: str) -> Any:
    return typer.Option(
        name, metavar=metavar, rich_help_panel=panel, help=explanation, case_sensitive=False
    )


@app.command()
def start(
    user: Annotated[str | None, _option("--user", "ID", _WHOSE, "A verified user.")] = None,
    guest_token: Annotated[
        str | None, _option("--guest-token", "TOKEN", _WHOSE, "A guest.")
    ] = None,
    phone: Annotated[
        str | None, _option("--phone", "NUMBER", _WHOSE, "A guest who is known by phone number.")
    ] = None,
    call: Annotated[
        str | None, _option("--call", "ID", _WHAT, "One call. No owner is needed.")
    ] = None,
    memories: Annotated[
        list[str] | None, _option("--memory", "ID", _WHAT, "A memory. Repeat it for several.")
    ] = None,
    about: Annotated[
        str | None, _option("--about", "TEXT", _WHAT, "A topic, such as 'the cabin'.")
    ] = None,
    classes: Annotated[
        list[DataClass] | None,
        _option("--class", "CLASS", _WHAT, f"{', '.join(DataClass)}. Repeat it for several."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    receipt: ReceiptOption = None,
) -> None:
    """Show what would go, ask, delete it, and wait for the receipt."""
    owner = {"user_id": user, "guest_token": guest_token, "phone": phone}
    request = _request(owner, {"call_id": call, "memory_ids": memories, "about": about}, classes)
    if receipt and not receipt.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {receipt.parent}", param_hint="--receipt")
    deletion = start_as_previewed(request, ask=not yes)
    out.print(f"Started {deletion['deletion_id']}. It goes on even if this command is stopped.")
    deletion = run(_follow(deletion))
    _show_outcome(deletion)
    if deletion["status"] != "done":
        raise typer.Exit(HELD_STATUS if deletion["status"] == "held" else 1)
    if receipt:
        _write_receipt(deletion, receipt)


@app.command()
def show(deletion_id: DeletionId, receipt: ReceiptOption = None) -> None:
    """Show how far a deletion has come."""
    deletion = call_api("GET", f"/v1/deletions/{path_segment(deletion_id)}")
    out.print(f"Deletion  {deletion['deletion_id']}")
    out.print(f"Status    {deletion['status']}")
    out.print(f"Scope     {deletion['scope']}: {', '.join(deletion['classes'])}")
    out.print(f"Asked at  {deletion['requested_at']}")
    out.print(f"Finished  {', '.join(deletion['finished_steps'])}")
    _show_outcome(deletion)
    if receipt:
        _write_receipt(deletion, receipt)


@app.command()
def cancel(deletion_id: DeletionId) -> None:
    """Cancel a deletion that has destroyed nothing yet, such as one that a hold has parked."""
    _show_outcome(call_api("POST", f"/v1/deletions/{path_segment(deletion_id)}/cancel"))


app.command()(replay)


def _request(
    owner: dict[str, Any], narrowing: dict[str, Any], classes: list[DataClass] | None
) -> dict[str, Any]:
    owners, narrowed = _given(owner), _given(narrowing)
    if len(narrowed) > 1:
        raise typer.BadParameter("give only one of --call, --memory and --about")
    scopes = {"call_id": "call", "memory_ids": "memories", "about": "topic"}
    scope = scopes[narrowed[0]] if narrowed else "user"
    if len(owners) > 1 or (not owners and scope != "call"):
        raise typer.BadParameter("give one of --user, --guest-token and --phone")
    if classes and scope not in {"user", "call"}:
        raise typer.BadParameter("--class does not go with --memory or --about")
    return {**owner, **narrowing, "scope": scope, "classes": classes}


def _given(options: dict[str, Any]) -> list[str]:
    """An empty value counts as given: --about "$UNSET" must not widen to the whole user."""
    return [name for name, value in options.items() if value is not None]


async def _follow(deletion: Any) -> Any:
    """Show each step as it finishes, until the deletion ends or is parked."""
    from gateway.cli.remote import connected

    path, shown = f"/v1/deletions/{deletion['deletion_id']}", 0
    async with connected() as remote:
        while True:
            for step in deletion["finished_steps"][shown:]:
                out.print(f"  {step:<12} done")
                shown += 1
            if deletion["status"] != "running":
                return deletion
            await asyncio.sleep(_POLL_SECONDS)
            deletion = (await remote.request("GET", path)).json()


def _show_outcome(deletion: Any) -> None:
    match deletion["status"]:
        case "done" if not deletion["matched"]:
            out.print("Nothing that was stored matched this request. The receipt says so.")
        case "done":
            destroyed = counted(deletion["receipt"]["destroyed"])
            out.print(f"Verified gone. Removed or edited: {destroyed}.")
        case "held":
            out.print("Parked by a legal hold. Nothing in scope is recalled, or destroyed yet.")
            out.print("To let it go on:  callmemory holds release USER")
            out.print(f"To undo it:       callmemory deletions cancel {deletion['deletion_id']}")
        case "waiting":
            spoken = deletion["spoken"]
            out.print(f"Heard in speech at {spoken['said_at']}. Nothing in scope is recalled.")
            out.print(f"It is destroyed after {spoken['destroy_after']}, unless it is cancelled.")
        case "cancelled":
            out.print("Cancelled. Nothing was destroyed.")
        case _:
            out.print(f"Under way, at the step {deletion['step']}.")


def _write_receipt(deletion: Any, file: Path) -> None:
    if not deletion["receipt"]:
        raise ConflictError("no_receipt", "Only a deletion that is done has a receipt.")
    try:
        file.write_text(json.dumps(deletion["receipt"], indent=2) + "\n")
    except OSError as error:
        again = f"callmemory deletions show {deletion['deletion_id']} --receipt FILE"
        message = f"Cannot write {file}: {error.strerror}. `{again}` fetches the receipt again."
        raise InvalidError("unwritable", message) from None
    out.print(f"The receipt is in {file}.")
