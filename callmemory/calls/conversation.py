"""What was said and done in a call."""

from datetime import datetime
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from callmemory.memories.policy import MemoryPolicy
from callmemory.values import Value

MANY_TURNS = 100
"""More than this are converted, sealed and opened in a thread."""


class Speech(Value):
    role: Literal["caller", "agent"]
    text: str
    keypad: bool = False
    """The caller pressed these keys rather than spoke."""


class ToolUse(Value):
    role: Literal["tool"] = "tool"
    name: str
    status: Literal["ok", "error"]
    arguments: JsonValue = None
    result: JsonValue = None
    # Not written when false, so that a call stored without it still equals its repeat.
    builtin: bool = Field(default=False, exclude_if=lambda builtin: not builtin)
    """The voice platform's own tool, such as a hand-off. Redaction reads it; it is no evidence."""


Turn = Annotated[Speech | ToolUse, Field(discriminator="role")]


class Conversation(Value):
    """A whole call, redacted, as an extractor sees it. A turn is cited by its position."""

    turns: tuple[Turn, ...]
    started_at: datetime
    """In the call's own time zone, so that "tomorrow" is the caller's tomorrow."""
    authoritative_tools: tuple[str, ...] = ("*",)
    """Shell-style patterns for the tools whose success counts as evidence."""
    speaker: str | None = None
    """Who on the account is speaking, if the backend said. It is data, like the turns."""
    memory: MemoryPolicy = MemoryPolicy()

    def is_authoritative(self, tool: ToolUse) -> bool:
        is_listed = any(fnmatchcase(tool.name, pattern) for pattern in self.authoritative_tools)
        return is_listed and not tool.builtin
