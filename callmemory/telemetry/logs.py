"""JSON logs that cannot leak: an exception shows as its type and frames, never as its text."""

import json
import logging
import re
import sys
import traceback
from datetime import UTC, datetime
from typing import TextIO

from callmemory.errors import CallMemoryError

_OURS = ("activities", "callmemory", "gateway", "workers", "workflows")
_FIELDS = ("call_ref", "deletion_id", "tenant", "code", "count", "address", "route")
_FRAME = re.compile(r'File "(.+)", line (\d+), in (.+)')


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            # asyncio puts the repr of a failed task, exception text and all, on later lines.
            "message": record.getMessage().partition("\n")[0],
        }
        line |= {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            if isinstance(error, CallMemoryError):
                line |= {"code": error.code, "detail": str(error)}
            else:
                frames = traceback.extract_tb(error.__traceback__)
                line["frames"] = [
                    f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames
                ]
        if record.stack_info:
            line["frames"] = [f"{f}:{n} {name}" for f, n, name in _FRAME.findall(record.stack_info)]
        return json.dumps(line, default=str)


def configure_logging(level: str, stream: TextIO | None = None) -> None:
    """Libraries stay at WARNING whatever the level: below it, several of them log requests."""
    handler = logging.StreamHandler(stream or sys.stderr)
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in _OURS:
        logging.getLogger(package).setLevel(level)
