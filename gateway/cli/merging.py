"""callmemory merge"""

import time
from typing import Annotated

import typer

from gateway.cli.api_request import call_api, path_segment
from gateway.cli.running import out

_POLL_SECONDS = 0.5


def merge(
    old: Annotated[str, typer.Argument(metavar="USER", help="The id that is to lead elsewhere.")],
    into: Annotated[str, typer.Option(metavar="USER", help="The id that stays.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    wait: Annotated[bool, typer.Option(help="Wait until the memories are reconciled.")] = True,
) -> None:
    """Make two users one. What either has refused, or had forgotten, is deleted from both."""
    if not yes:
        typer.confirm(f"Merging {old} into {into} cannot be undone. Go on?", abort=True)
    state = call_api("POST", f"/v1/users/{path_segment(into)}/merge", {"from_user_id": old})
    out.print(f"{old} now leads to {into}. The merge is {state['merge_id']}.")
    for deletion_id in state["deletion_ids"]:
        out.print(f"It began a deletion. To follow it: callmemory deletions show {deletion_id}")
    while wait and state["status"] != "done":
        time.sleep(_POLL_SECONDS)
        state = call_api("GET", f"/v1/merges/{state['merge_id']}")
    done = state["status"] == "done"
    out.print(f"Their memories {'have been' if done else 'are being'} reconciled.")
