"""callmemory consent"""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from gateway.cli.api_request import call_api, path_segment
from gateway.cli.running import out
from gateway.cli.users import UserId

app = typer.Typer(no_args_is_help=True, help="A user's consent, for all of their calls.")

_CLASSES = ("memory", "transcript", "audio")


@app.command()
def show(user: UserId) -> None:
    """Print what the user has agreed to, and what they have refused."""
    _print(call_api("GET", _path(user)))


@app.command("set")
def change(
    user: UserId,
    memory: Annotated[bool | None, typer.Option(help="Memories and summaries.")] = None,
    transcript: Annotated[bool | None, typer.Option(help="Transcripts.")] = None,
    audio: Annotated[bool | None, typer.Option(help="Recordings.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before deleting.")] = False,
) -> None:
    """Record a yes or a no. A no also deletes what is kept of that class."""
    answers = dict(zip(_CLASSES, (memory, transcript, audio), strict=True))
    if all(answer is None for answer in answers.values()):
        raise typer.BadParameter("Give at least one answer, such as --memory or --no-audio.")
    if not yes and (refused := [name for name, answer in answers.items() if answer is False]):
        typer.confirm(f"This deletes all of the user's {' and '.join(refused)}. Go on?", abort=True)
    consent = call_api("PUT", _path(user), answers)
    _print(consent)
    if deletion_id := consent["deletion_id"]:
        out.print(f"A deletion has begun. To follow it: callmemory deletions show {deletion_id}")


def _path(user: str) -> str:
    return f"/v1/users/{path_segment(user)}/consent"


def _print(consent: Mapping[str, Any]) -> None:
    for name in _CLASSES:
        answer = "no standing answer"
        if consent[name] is not None:
            answer = f"{'yes' if consent[name] else 'no'}, since {consent['since'][name]}"
        aloud = " (said in a call)" if name in consent["heard_in_speech"] else ""
        out.print(f"{name:<11} {answer}{aloud}")
