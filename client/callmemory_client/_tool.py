"""The tool with which a model searches memory."""

from typing import Any, Final, TypedDict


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
