"""Reading a tool's arguments and result, as frameworks hand them over."""

from pydantic_core import from_json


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
