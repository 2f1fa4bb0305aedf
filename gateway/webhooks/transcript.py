"""A platform's account of a call, made into turns that are honest and within the limits."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import JsonValue
from pydantic_core import to_json

from callmemory import limits
from callmemory.calls.conversation import Speech, ToolUse, Turn
from callmemory.calls.turn_buffer import NewTurn
from callmemory.errors import InvalidError
from callmemory.extraction.tools import failed, says_done
from callmemory.redaction import redact_turns
from callmemory.tenants.policy import Policy
from gateway.bodies import parse_json

TOOL_PREFIX = "callmemory_"
"""Marks our own tools, which are left out of a transcript."""

_BLOCK_START = "<caller_memory"
_BLOCK = re.compile(rf"{_BLOCK_START}.*?(?:</caller_memory>|\Z)", re.DOTALL)
_TOO_LARGE = "[too large to keep]"
_BARE_ACKNOWLEDGEMENT = re.compile(r"\W*success\w*\W*", re.IGNORECASE)


class Transcript:
    """Told each entry in order. A tool has failed until a result says otherwise."""

    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._keys: list[str] = []
        self._awaited: dict[str | None, tuple[int, ToolUse]] = {}

    def say(self, role: Literal["caller", "agent"], text: str | None) -> None:
        if said := _BLOCK.sub("", text or "").strip():
            self._add(Speech(role=role, text=said))

    def press(self, keys: str | None) -> None:
        """Keys pressed one after another make one turn."""
        if keys:
            self._keys.append(keys)

    def call_tool(
        self,
        request_id: str | None,
        name: str | None,
        arguments: JsonValue,
        *,
        builtin: bool = False,
    ) -> None:
        name = (name or "unnamed")[: limits.ID_CHARACTERS]
        tool = ToolUse(name=name, status="error", arguments=decoded(arguments), builtin=builtin)
        self._add(tool)
        self._awaited[request_id] = (len(self._turns) - 1, tool)

    def answer_tool(
        self,
        request_id: str | None,
        result: JsonValue,
        *,
        succeeded: bool | None,
        builtin: bool = False,
    ) -> None:
        """`succeeded` is the platform's own flag, if it has one."""
        if request_id not in self._awaited:
            return
        position, asked = self._awaited.pop(request_id)
        tool = asked.model_copy(update={"status": "ok", "result": decoded(result)})
        if succeeded is None:
            succeeded = _shows_success(tool.result)
        status = "ok" if succeeded and not failed(tool) else "error"
        outcome = {"status": status, "builtin": builtin or asked.builtin}
        self._turns[position] = tool.model_copy(update=outcome)

    def turns(self, policy: Policy) -> list[NewTurn]:
        self._end_keys()
        kept = [piece for turn in self._turns if not _is_ours(turn) for piece in _fitted(turn)]
        # The end of a call corrects its beginning, so it is the beginning that may be lost.
        kept = kept[-limits.TURNS_PER_CALL :]
        if codes := [code for turn in self._turns if (code := _code_given_in(turn))]:
            # Only our tool's arguments show that these digits are a secret, and they are not kept.
            kept = list(redact_turns([*kept, *codes], policy)[: len(kept)])
        return [NewTurn(turn) for turn in kept]

    def _add(self, turn: Turn) -> None:
        self._end_keys()
        self._turns.append(turn)

    def _end_keys(self) -> None:
        if self._keys:
            self._turns.append(Speech(role="caller", text="".join(self._keys), keypad=True))
            self._keys.clear()


def decoded(payload: JsonValue) -> JsonValue:
    """Platforms put a tool's JSON in a string, where they may also put plain words."""
    try:
        return parse_json(payload.encode()) if isinstance(payload, str) else payload
    except InvalidError:
        return payload


def _shows_success(result: JsonValue) -> bool:
    if not isinstance(result, str):
        return bool(result)
    # Vapi writes a bare "Success." for a tool whose answer it did not wait for.
    return says_done(result) and not _BARE_ACKNOWLEDGEMENT.fullmatch(result)


def _is_ours(turn: Turn) -> bool:
    """Recalled memory is known by its block too, in case the tool was given another name."""
    return isinstance(turn, ToolUse) and (
        turn.name.startswith(TOOL_PREFIX) or _BLOCK_START.encode() in to_json(turn.result)
    )


def _code_given_in(turn: Turn) -> ToolUse | None:
    match turn:
        case ToolUse(arguments={"code": str() | int() as code}) if _is_ours(turn):
            secret = str(code)[: limits.ID_CHARACTERS]
            return ToolUse(name=turn.name, status="ok", arguments={"one_time_code": secret})
    return None


def _fitted(turn: Turn) -> Iterator[Turn]:
    if isinstance(turn, Speech):
        yield from (turn.model_copy(update={"text": text}) for text in _pieces(turn.text))
    else:
        payloads = {"arguments": turn.arguments, "result": turn.result}
        too_large = (n for n, p in payloads.items() if len(to_json(p)) > limits.TOOL_PAYLOAD_BYTES)
        yield turn.model_copy(update=dict.fromkeys(too_large, _TOO_LARGE))


def _pieces(text: str) -> Iterator[str]:
    """Cut after a sentence if possible, or else after a word."""
    start = 0
    while (limit := start + limits.TURN_CHARACTERS) < len(text):
        cut = text.rfind(". ", start, limit) + 1 or text.rfind(" ", start + 1, limit) + 1 or limit
        yield text[start:cut]
        start = cut
    yield text[start:]
