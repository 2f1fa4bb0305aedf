"""A look at the records that, unlike opening them, creates and migrates nothing."""

from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import make_url, select

from callmemory.errors import SetupError
from callmemory.records.engine import engine_for
from callmemory.records.tables import root_keys
from callmemory.settings import Settings


@dataclass(frozen=True)
class Installed:
    revision: str
    root_id: str
    wrapped_root: bytes


def known_revisions() -> list[str]:
    """Newest first."""
    scripts = ScriptDirectory(Path(__file__).with_name("migrations"))
    return [script.revision for script in scripts.walk_revisions()]


async def installed(settings: Settings) -> Installed:
    nothing = SetupError(
        "no_records",
        "There are no records here. Check --data or CALLMEMORY_DATABASE_URL; "
        "for a new installation, run `callmemory migrate`.",
    )
    if (file := _sqlite_file(settings)) and not file.is_file():
        raise nothing
    async with aclosing(engine_for(settings)) as engine, engine.reading() as connection:
        revision = await connection.run_sync(
            lambda blocking: MigrationContext.configure(blocking).get_current_revision()
        )
        if revision is None:
            raise nothing
        (root,) = await connection.rows(select(root_keys))
    return Installed(revision, root.id, root.wrapped_key)


def _sqlite_file(settings: Settings) -> Path | None:
    if settings.database_url is None:
        return settings.data and settings.data / "records.db"
    url = settings.database_url.get_secret_value()
    return Path(make_url(url).database or "") if url.startswith("sqlite") else None
