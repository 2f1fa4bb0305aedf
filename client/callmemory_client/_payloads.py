"""Reading texts and tools' payloads, as frameworks hand them over."""

from pydantic_core import from_json


def whole_characters(text: str) -> str:
    """Without half an emoji, which a cut in UTF-16 leaves, and which UTF-8 cannot carry."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def decoded(payload: str) -> object:
    """The value in a string of JSON. Any other string stands for itself."""
    try:
        return from_json(payload.encode(errors="replace"))
    except ValueError:
        return payload


def reports_failure(result: object) -> bool:
    """Tools often return a failure rather than raise it, and a failure is no evidence."""
    match decoded(result) if isinstance(result, str) else result:
        case {"error": error} if error:
            return True
        case False | {"ok": False} | {"success": False} | {"isError": True} | {"is_error": True}:
            return True
        case {"status": str(text)} | str(text):
            return text.lstrip().lower().startswith(("error", "fail"))
    return False
