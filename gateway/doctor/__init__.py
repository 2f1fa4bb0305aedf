"""Checks of everything that callmemory depends on.

A check returns its finding, or raises a CallMemoryError. No other exception's text is shown,
since it could quote a secret.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

from callmemory.errors import CallMemoryError, SetupError
from callmemory.settings import Settings
from gateway.doctor import local, stores, temporal, vendors


@dataclass(frozen=True)
class Finding:
    subject: str
    passed: bool
    text: str


@dataclass(frozen=True)
class _Check:
    subject: str
    run: Callable[[Settings], Awaitable[str]]
    remedy: str
    """Shown unless the error is a SetupError, which names its own remedy."""
    seconds: float = 10


_S3 = "the AWS_* variables, and that the bucket exists and may be written, read and deleted from."
_TEMPORAL = "Check that it runs, and the CALLMEMORY_TEMPORAL_* variables."
_WEAVIATE = "Check that it runs, and CALLMEMORY_WEAVIATE_URL, _GRPC_ADDRESS and _API_KEY."
# The checks of a round run together. Running all at once would time out on a busy machine.
_ROUNDS = (
    [
        _Check("Settings", local.spelling, "See docs/configuration.md."),
        _Check("Database", stores.database, "Check that it runs, and CALLMEMORY_DATABASE_URL."),
        _Check("Master key", stores.master_key, "Check CALLMEMORY_MASTER_KEY."),
    ],
    # A longer limit, since the first use downloads the model.
    [_Check("Embedding model", local.embedding_model, "Check CALLMEMORY_EMBEDDING_MODEL.", 60)],
    [
        _Check("Audio store", stores.audio, f"Check CALLMEMORY_AUDIO_URL, {_S3}"),
        _Check("Ledger", stores.ledger, f"Check CALLMEMORY_LEDGER_URL, {_S3}"),
    ],
    [
        _Check("Temporal", temporal.namespace, _TEMPORAL),
        _Check("Search attributes", temporal.search_attributes, _TEMPORAL),
        _Check("Workers", temporal.workers, _TEMPORAL),
        _Check("Retention", temporal.retention, _TEMPORAL),
    ],
    [_Check("Weaviate", vendors.weaviate, _WEAVIATE)],
)


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    subject = "Model server" if settings.chosen_extractor == "openai" else "Claude"
    # A longer limit, since a server may first have to load the model.
    model = _Check(subject, vendors.model, vendors.model_remedy(settings), 120)
    for checks in (*_ROUNDS, [model]):
        outcomes = await asyncio.gather(
            *(asyncio.wait_for(check.run(settings), check.seconds) for check in checks),
            return_exceptions=True,
        )
        for check, outcome in zip(checks, outcomes, strict=True):
            yield Finding(check.subject, isinstance(outcome, str), _in_words(check, outcome))


def _in_words(check: _Check, outcome: str | BaseException) -> str:
    match outcome:
        case str() | SetupError():
            return str(outcome)
        case CallMemoryError():
            return f"{outcome} {check.remedy}"
        case TimeoutError():
            return f"No answer in {check.seconds:g} s. {check.remedy}"
        case _:
            return f"It failed with {type(outcome).__name__}. {check.remedy}"
