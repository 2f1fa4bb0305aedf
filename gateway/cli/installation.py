"""The records of an installation that already exists."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from callmemory.errors import SetupError
from callmemory.settings import Settings

if TYPE_CHECKING:
    from callmemory.records.database import Database


def existing_settings(data: Path | None) -> Settings:
    """Opening a mistyped folder would make new records there, and answer from those."""
    settings = Settings.load(data)
    if not settings.database_url and settings.data and not (settings.data / "records.db").exists():
        message = f"{settings.data} holds no callmemory records. Check the folder's name."
        raise SetupError("no_records", message)
    return settings


@asynccontextmanager
async def existing_database(data: Path | None) -> AsyncIterator["Database"]:
    from callmemory.records.database import open_database

    async with open_database(existing_settings(data)) as database:
        yield database
