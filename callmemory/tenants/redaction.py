"""The kinds of secret, and the `redaction` section of a tenant's policy."""

import re
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from callmemory.values import Value


class Kind(StrEnum):
    CARD = "CARD"
    SECURITY_CODE = "SECURITY_CODE"
    EXPIRY = "EXPIRY"
    BANK_ACCOUNT = "BANK_ACCOUNT"
    NATIONAL_ID = "NATIONAL_ID"
    PIN = "PIN"
    PASSWORD = "PASSWORD"
    ONE_TIME_CODE = "ONE_TIME_CODE"
    VERIFICATION = "VERIFICATION"
    HEALTH = "HEALTH"
    NUMBER = "NUMBER"
    """It may be a secret, and nothing shows that it is not."""


def _as_marker(name: object) -> object:
    """Both "record number" and "[RECORD_NUMBER]" as RECORD_NUMBER."""
    return re.sub(r"[\s_-]+", "_", name.strip("[] ")).upper() if isinstance(name, str) else name


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Z_]{1,30}", name):
        raise ValueError("must be 2 to 31 letters, spaces or underscores, such as RECORD_NUMBER")
    return name


def _checked_cue(cue: str) -> str:
    if re.search(r"[\\|*+?^$()\[\]{}]", cue) or not re.search(r"[^\W\d_]", cue):
        raise ValueError("must be words as they are said, such as record number, not a pattern")
    return cue.strip()


class ExtraSecret(Value):
    model_config = ConfigDict(extra="forbid")

    name: Annotated[str, BeforeValidator(_as_marker), AfterValidator(_checked_name)]
    """Its marker, without the brackets."""
    cues: tuple[Annotated[str, Field(max_length=100), AfterValidator(_checked_cue)], ...] = Field(
        min_length=1, max_length=50
    )


class RedactionPolicy(Value):
    model_config = ConfigDict(extra="forbid")

    extra: tuple[ExtraSecret, ...] = Field((), max_length=50)
    keep: tuple[Annotated[Kind, BeforeValidator(_as_marker)], ...] = ()
