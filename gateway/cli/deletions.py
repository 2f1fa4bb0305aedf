"""callmemory deletions"""

import asyncio
from pathlib import Path
from typing import Annotated, Any

import typer

from callmemory.memories.memory import DataClass
from gateway.cli.api_request import call_api, path_segment
from gateway.cli.deletion_preview import counted, show_preview, start_as_previewed
from gateway.cli.importing import chosen_columns
from gateway.cli.receipt import save_receipt
from gateway.cli.replay import replay
from gateway.cli.running import HELD_STATUS, out, run

app = typer.Typer(no_args_is_help=True, help="Deletions, and their receipts.")

_POLL_SECONDS = 0.2
_WHOSE = "Whose"
_WHAT = "What (everything, unless one of these narrows it)"
_LIST = "A list of users"

Once = list[str] | None
"""Read as a list, since the last of a repeated option would otherwise win in silence."""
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
    user: Annotated[Once, _option("--user", "ID", _WHOSE, "A verified user.")] = None,
    guest_token: Annotated[Once, _option("--guest-token", "TOKEN", _WHOSE, "A guest.")] = None,
    phone: Annotated[
        Once, _option("--phone", "NUMBER", _WHOSE, "A guest who is known by phone number.")
    ] = None,
    call: Annotated[Once, _option("--call", "ID", _WHAT, "One call. No owner is needed.")] = None,
    memories: Annotated[
        list[str] | None, _option("--memory", "ID", _WHAT, "A memory. Repeat it for several.")
    ] = None,
    about: Annotated[Once, _option("--about", "TEXT", _WHAT, "A topic: 'the cabin'.")] = None,
    classes: Annotated[
        list[DataClass] | None,
        _option("--class", "CLASS", _WHAT, f"{', '.join(DataClass)}. Repeat it for several."),
    ] = None,
    users_file: Annotated[
        Once, _option("--from", "FILE", _LIST, "CSV with the columns user_id and reference.")
    ] = None,
    receipts: Annotated[
        Path | None, _option("--receipts", "DIR", _LIST, "Write the receipts here.")
    ] = None,
    column: Annotated[
        list[str] | None, _option("--column", "NAME=HEADING", _LIST, "An unusual heading.")
    ] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your case number, signed into the receipt.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    receipt: ReceiptOption = None,
) -> None:
    """Show what would go, ask, delete it, and wait for the receipt."""
    owner = {
        "user_id": _once("--user", user),
        "guest_token": _once("--guest-token", guest_token),
        "phone": _once("--phone", phone),
    }
    narrowing = {
        "call_id": _once("--call", call),
        "memory_ids": memories,
        "about": _once("--about", about),
    }
    if (file := _once("--from", users_file)) is None:
        if receipts or column:
            raise typer.BadParameter("--receipts and --column go only with --from")
        request = _request(owner, narrowing, classes) | {"reference": reference}
        _delete_one(request, receipt, ask=not yes, dry_run=dry_run)
        return
    if _given(owner | narrowing) or receipt:
        raise typer.BadParameter("--from names its own users, and only --class narrows it")
    if receipts is None and not dry_run:
        raise typer.BadParameter("--from needs --receipts DIR, or --dry-run")
    from gateway.cli.bulk_deletion import BulkDeletion
    from gateway.cli.deletion_list import HEADINGS, read_list

    listed = read_list(Path(file), chosen_columns(column or (), HEADINGS), reference)
    raise typer.Exit(BulkDeletion(listed, classes).run(None if dry_run else receipts, ask=not yes))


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


def _once(option: str, values: Once) -> str | None:
    if values and len(values) > 1:
        message = "give it once. To erase several users, list them in a file for --from"
        raise typer.BadParameter(message, param_hint=option)
    return values[0] if values else None


def _delete_one(request: dict[str, Any], receipt: Path | None, *, ask: bool, dry_run: bool) -> None:
    if receipt and not receipt.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {receipt.parent}", param_hint="--receipt")
    if dry_run:
        show_preview(request)
        return
    deletion = start_as_previewed(request, ask=ask)
    out.print(f"Started {deletion['deletion_id']}. It goes on even if this command is stopped.")
    deletion = run(_follow(deletion))
    _show_outcome(deletion)
    if deletion["status"] != "done":
        raise typer.Exit(HELD_STATUS if deletion["status"] == "held" else 1)
    if receipt:
        _write_receipt(deletion, receipt)


def _request(
    owner: dict[str, Any], narrowing: dict[str, Any], classes: list[DataClass] | None
) -> dict[str, Any]:
    owners, narrowed = _given(owner), _given(narrowing)
    if len(narrowed) > 1:
        raise typer.BadParameter("give only one of --call, --memory and --about")
    scopes = {"call_id": "call", "memory_ids": "memories", "about": "topic"}
    scope = scopes[narrowed[0]] if narrowed else "user"
    if len(owners) > 1 or (not owners and scope != "call"):
        raise typer.BadParameter("give one of --user, --guest-token, --phone and --from")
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
    save_receipt(deletion, file)
    out.print(f"The receipt is in {file}.")
