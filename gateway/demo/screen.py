"""How the demo looks: labelled rows under ruled headings, in a terminal or a pipe."""

import json
import textwrap
from collections.abc import Iterable

from rich.text import Text

from callmemory.calls.conversation import Speech, Turn
from gateway.api.responses import Context
from gateway.cli.running import out

_WIDEST = 100
_NARROWEST = 40
_LABEL = 13
_SPEAKERS = {"caller": "bold", "agent": "dim"}


def heading(title: str) -> None:
    rule = "─" * (_width() - len(title) - 4)
    out.print()
    out.print(Text.assemble(("── ", "dim"), (title, "bold"), (f" {rule}", "dim")))
    out.print()


def gap() -> None:
    out.print()


def row(label: str, text: str, style: str = "cyan") -> None:
    """Long words, such as keys and addresses, stay whole so that they can be copied."""
    lines = textwrap.wrap(
        text, _width() - _LABEL - 2, break_long_words=False, break_on_hyphens=False
    )
    for line in lines:
        out.print(Text.assemble((f"{label:>{_LABEL}}", style), "  ", line))
        label = ""


def note(text: str) -> None:
    for line in textwrap.wrap(text, _width(), break_long_words=False, break_on_hyphens=False):
        out.print(line)


def dialogue(turns: Iterable[Turn]) -> None:
    for turn in turns:
        if isinstance(turn, Speech):
            row(turn.role, turn.text, _SPEAKERS[turn.role])
        else:
            row("tool", f"{turn.name} {json.dumps(turn.arguments)}", "magenta")
            row("", f"→ {turn.status} {json.dumps(turn.result)}")


def context(given: Context) -> None:
    """The block as the agent's prompt gets it. Long lines wrap with an indent."""
    if not given.text:
        row("context", "empty")
        return
    row("context", f"{given.tokens} tokens for the agent's prompt, before it says a word:")
    gap()
    for line in given.text.splitlines():
        for part in textwrap.wrap(line, _width(), subsequent_indent="    ", break_on_hyphens=False):
            out.print(part, style="yellow")


def _width() -> int:
    return max(_NARROWEST, min(out.width, _WIDEST))
