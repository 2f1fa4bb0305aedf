"""Calls written as short scripts: a line is the caller's unless it starts with "A:"."""

from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

from callmemory.calls.conversation import Conversation, Speech, ToolUse
from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.builtin.extractor import read_call
from callmemory.search.embedding import Embedder

TUESDAY_NIGHT = datetime(2026, 3, 10, 23, 30, tzinfo=ZoneInfo("America/Los_Angeles"))


def call(*lines, **settings):
    return Conversation(turns=tuple(map(_turn, lines)), started_at=TUESDAY_NIGHT, **settings)


def tool(name, result=None, status="ok", /, **arguments):
    return ToolUse(name=name, status=status, arguments=arguments, result=result)


@cache
def embedder():
    return Embedder.load()


@cache
def classifier():
    return Classifier(embedder())


def extracted(*lines, **settings):
    return read_call(call(*lines, **settings), classifier())


def remembered(*lines, **settings):
    return [fact.text for fact in extracted(*lines, **settings).facts]


def _turn(line):
    if isinstance(line, ToolUse):
        return line
    if line.startswith("A: "):
        return Speech(role="agent", text=line.removeprefix("A: "))
    return Speech(role="caller", text=line)
