"""callmemory holds, and callmemory export"""

import json
from typing import Annotated

import typer

from gateway.cli.api_request import call_api, path_segment
from gateway.cli.running import out

holds = typer.Typer(no_args_is_help=True, help="Legal holds.")

UserId = Annotated[str, typer.Argument(metavar="USER", help="The user's id.")]


@holds.command()
def place(user: UserId) -> None:
    """Suspend a user's deletions and retention."""
    call_api("PUT", f"/v1/users/{path_segment(user)}/hold")
    out.print("The hold is in place. Nothing of this user is destroyed until it is released.")


@holds.command()
def release(user: UserId) -> None:
    """Release the hold. Deletions that it parked go on."""
    call_api("DELETE", f"/v1/users/{path_segment(user)}/hold")
    out.print("This user is not on hold now. Any parked deletions go on.")


def export(user: UserId) -> None:
    """Print everything held on a user, as JSON."""
    typer.echo(json.dumps(call_api("GET", f"/v1/users/{path_segment(user)}/export"), indent=2))
