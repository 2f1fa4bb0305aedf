"""callmemory events"""

import json
from typing import Annotated
from urllib.parse import urlencode

import typer

from callmemory import limits
from callmemory.events.event import UNDELIVERED
from gateway.cli.api_request import call_api, path_segment
from gateway.cli.running import out

app = typer.Typer(no_args_is_help=True, help="The events that go to a tenant's receiver.")


@app.command("list")
def list_events(
    undelivered: Annotated[
        bool, typer.Option("--undelivered", help="Only those that are retrying or have failed.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, max=limits.LIST_PAGE)] = 50,
) -> None:
    """Print the newest events, and how the delivery of each stands."""
    query = {"limit": limit, "status": UNDELIVERED if undelivered else ()}
    page = call_api("GET", f"/v1/events?{urlencode(query, doseq=True)}")
    for event in page["events"]:
        line = f"{event['event_id']}  {event['timestamp'][:19]}Z  {event['type']:<18}"
        why = f" ({event['failure']} at attempt {event['attempts']})" if event["failure"] else ""
        out.print(f"{line}  {event['status']}{why}")
    if not page["events"]:
        out.print("There are none.")
    if page["next"]:
        out.print("There are older ones too.")


@app.command()
def show(event: Annotated[str, typer.Argument(metavar="EVENT_ID")]) -> None:
    """Print an event as JSON, with the user, call or memory that it stands for."""
    out.print(json.dumps(call_api("GET", f"/v1/events/{path_segment(event)}"), indent=2))


@app.command()
def resend(event: Annotated[str | None, typer.Argument(metavar="[EVENT_ID]")] = None) -> None:
    """Send one event again, or else all that are retrying or have failed."""
    path = "/v1/events/resend" if event is None else f"/v1/events/{path_segment(event)}/resend"
    out.print(f"Events to be sent again: {call_api('POST', path)['resent']:,}")
