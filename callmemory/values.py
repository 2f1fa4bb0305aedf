"""The base of every value type, and the two things that they all need: ids and the time."""

import secrets
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable, and silent about its content when validation fails."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


def new_id() -> str:
    return secrets.token_hex(16)


def now() -> datetime:
    return datetime.now(UTC)
