"""Calls written as short scripts: a line is the caller's unless it starts with "A:"."""

from datetime import datetime
from zoneinfo import ZoneInfo

from callmemory.calls.conversation import Conversation, Speech, ToolUse

TUESDAY_NIGHT = datetime(2026, 3, 10, 23, 30, tzinfo=ZoneInfo("America/Los_Angeles"))


def call(*lines, **settings):
    return Conversation(turns=tuple(map(_turn, lines)), started_at=TUESDAY_NIGHT, **settings)


def tool(name, result=None, status="ok", /, **arguments):
    return ToolUse(name=name, status=status, arguments=arguments, result=result)


def _turn(line):
    if isinstance(line, ToolUse):
        return line
    if line.startswith("A: "):
        return Speech(role="agent", text=line.removeprefix("A: "))
    return Speech(role="caller", text=line)
