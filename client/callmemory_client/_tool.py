"""The tool with which a model searches memory, and how adapters read other tools' results."""

from typing import Any, Final, TypedDict

from pydantic_core import from_json


class ToolDefinition(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


RECALL_TOOL: Final[ToolDefinition] = {
    "name": "recall_caller_memory",
    "description": (
        "Search what this caller said or settled in earlier conversations: preferences, "
        "constraints, decisions and commitments. Use it before asking them to repeat something."
    ),
    "parameters": {
        "type": "object",
        "properties": {"query": {"type": "string", "description": "What to look for."}},
        "required": ["query"],
        "additionalProperties": False,
    },
}
"""It names no user or tenant, so nothing that a model says can reach another caller."""

NOTHING_FOUND = "Nothing is remembered about that."
UNAVAILABLE = "Memory is unavailable just now. Ask the caller instead."


def decoded(payload: str) -> object:
    """The value in a string of JSON. Any other string stands for itself."""
    try:
        return from_json(payload.encode(errors="replace"))
    except ValueError:
        return payload


def reports_failure(result: object) -> bool:
    """Tools often return a failure rather than raise it, and a failure is no evidence."""
    match result:
        case {"error": error} if error:
            return True
        case {"ok": False} | {"success": False}:
            return True
        case {"status": str(text)} | str(text):
            return text.lstrip().lower().startswith(("error", "fail"))
    return False
