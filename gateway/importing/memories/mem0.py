"""What Mem0's `get_all` returns: in Python or TypeScript, open source or from the platform."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import AliasGenerator, BaseModel, ConfigDict, Field, JsonValue, ValidationError
from pydantic.alias_generators import to_camel

from gateway.api import fields
from gateway.api.import_bodies import ImportedMemory
from gateway.importing.calls import Cell, DateOrder, is_bare_date
from gateway.importing.dates import moment_in
from gateway.importing.memories.batch import Batch
from gateway.importing.source import InputError, Place, schema_error

_DEFAULT_TOP_K = 20
_KEPT_IN_METADATA = ("categories", "run_id", "app_id", "actor_id")
_NOT_MEM0 = 'This is not from Mem0\'s get_all: it has no key "results" or "memory".'


@dataclass(frozen=True)
class Fallbacks:
    """For what a memory leaves unsaid."""

    user: str | None = None
    zone: ZoneInfo | None = None
    date_order: DateOrder | None = None


class _Memory(BaseModel):
    model_config = ConfigDict(
        alias_generator=AliasGenerator(validation_alias=to_camel),
        validate_by_name=True,
        loc_by_alias=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )

    id: str
    memory: fields.MemoryText
    created_at: str = Field(min_length=1)
    updated_at: str | None = None
    expiration_date: str | None = None
    user_id: fields.Id | None = None
    agent_id: str | None = None
    run_id: str | None = None
    app_id: str | None = None
    actor_id: str | None = None
    role: str | None = None
    attributed_to: str | None = None
    categories: list[str] | None = None
    metadata: dict[str, JsonValue] | None = None


def read(documents: Iterable[tuple[Place, JsonValue]], batch: Batch, fallbacks: Fallbacks) -> None:
    totals: dict[int, Place] = {}
    paged_items = 0
    for place, document in documents:
        pages = list(_pages(document))
        for page in pages:
            if isinstance(count := page.get("count", page.get("total")), int):
                totals.setdefault(count, place)
                paged_items += len(page["results"])
            elif len(page["results"]) == _DEFAULT_TOP_K:
                batch.warnings.append(f"{place} has 20 memories, get_all's default. Raise top_k.")
            if page.get("relations"):
                batch.skipped.append((place, "A graph's relations are not imported."))
        items = [item for page in pages for item in page["results"]]
        for number, item in enumerate(items, 1):
            try:
                _read_memory(item, replace(place, item=f"memory {number}"), batch, fallbacks)
            except InputError as fault:
                batch.faults.append(fault)
    if paged_items < sum(totals):
        most = max(totals)
        batch.warnings.append(
            f"Pages may be missing: {totals[most]} counts {most} memories, "
            f"and the pages hold {paged_items} of at least {sum(totals)}."
        )


def _pages(document: Any) -> Iterator[dict[str, Any]]:
    """Older releases give a bare list, or a page whose `results` are wrapped once more."""
    match document:
        case {"results": list()}:
            yield document
        case {"results": {"results": list()} as inner}:
            yield {**document, **inner}
        case [{"results": _} | list(), *_]:
            yield from (page for member in document for page in _pages(member))
        case _:
            yield {"results": document if isinstance(document, list) else [document]}


def _read_memory(item: JsonValue, place: Place, batch: Batch, fallbacks: Fallbacks) -> None:
    if not isinstance(item, dict) or "memory" not in item:
        raise InputError(place, _NOT_MEM0)
    try:
        given = _Memory.model_validate({n: v for n, v in item.items() if v not in (None, "")})
        user = given.user_id or fallbacks.user
        if "assistant" in {given.role, given.attributed_to}:
            batch.skipped.append((place, "The assistant said it, and not the user."))
        elif given.agent_id and not given.user_id:
            batch.skipped.append((place, "It is an agent's memory, and not a user's."))
        elif user is None:
            raise InputError(place, "It has no user_id. If the file is one user's, give --user.")
        else:
            memory = _translated(given, place, fallbacks)
            batch.users[user].memories.append((place, memory))
    except ValidationError as error:
        raise schema_error(place, error) from None


def _translated(given: _Memory, place: Place, fallbacks: Fallbacks) -> ImportedMemory:
    written = filter(None, [given.created_at, given.updated_at])
    moments = {_moment(Cell(text, place), fallbacks) for text in written}
    expiry = None
    if given.expiration_date:
        expiry = _moment(Cell(given.expiration_date, place), fallbacks, is_last_day=True)
    extra = {name: value for name in _KEPT_IN_METADATA if (value := getattr(given, name))}
    return ImportedMemory.model_validate(
        {
            "id": f"mem0:{given.id}",
            "text": given.memory,
            "evidence": [
                {"said_at": at, "source": "mem0", "agent_id": given.agent_id}
                for at in sorted(moments)
            ],
            "expires_at": expiry,
            "metadata": extra | (given.metadata or {}),
        }
    )


def _moment(cell: Cell, fallbacks: Fallbacks, *, is_last_day: bool = False) -> datetime:
    moment = moment_in(cell, fallbacks.date_order)
    if moment.tzinfo:
        return moment
    if is_last_day and is_bare_date(moment):
        return datetime.combine(moment, time.max, UTC)  # Mem0 serves it all that day.
    if fallbacks.zone is None and not is_bare_date(moment):
        raise InputError(cell.place, f"The time {cell.value} has no offset. Give --timezone.")
    return moment.replace(tzinfo=fallbacks.zone or UTC)
