"""callmemory redact"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gateway.cli.importing import chosen_columns
from gateway.cli.running import err, out
from gateway.cli.terminal import escaped
from gateway.importing.calls import Options, PastCall

if TYPE_CHECKING:
    from callmemory.tenants.policy import Policy


def redact(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    policy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A tenant's policy. By default, none.")
    ] = None,
    caller: Annotated[
        list[str] | None, typer.Option(metavar="SPEAKER", help="The caller's label.")
    ] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="SPEAKER", help="An agent's label.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HEADING", help="A CSV column that has an unusual heading."),
    ] = None,
) -> None:
    """Show what redaction would remove from transcripts, and by which rule. Needs no service.

    Reads the formats that `import` does. It prints the secrets, and stores nothing.
    """
    from callmemory.tenants.policy import Policy
    from gateway.importing.readers import turn_rows
    from gateway.importing.reading import read_turns
    from gateway.policy_file import read_policy

    rules = read_policy(policy, current=None) if policy else Policy()
    speakers = {"caller": "|".join(caller or ()), "agent": "|".join(agent or ())}
    defaults = {role: labels for role, labels in speakers.items() if labels}
    columns = chosen_columns(column or (), turn_rows.HEADINGS)
    calls, faults = read_turns(files, Options(defaults, columns))
    for call in calls:
        out.print("\n".join(map(escaped, _description(call, rules))), end="\n\n")
    for fault in faults:
        err.print(escaped(f"{fault.place}: failed. {fault.reason}"))
    if faults:
        raise typer.Exit(1)


def _description(call: PastCall, policy: "Policy") -> Iterator[str]:
    from callmemory.calls.conversation import Speech
    from callmemory.redaction import redact_turns, removals
    from callmemory.redaction.markers import marker
    from gateway.api.requests import turns_in

    turns = turns_in(call.body["turns"])
    removed = removals(turns, policy)
    yield f"{call.place}: {len(removed) or 'nothing'} to remove."
    redacted, shown = redact_turns(turns, policy), None
    for removal in removed:
        if removal.turn != shown:
            shown, turn = removal.turn, redacted[removal.turn]
            said = turn.text if isinstance(turn, Speech) else turn.name
            yield f"  Turn {shown + 1}, {turn.role}: {said}"
        yield f'    {marker(removal.kind)} "{removal.text}", by {removal.rule}'
