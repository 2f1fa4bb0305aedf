"""A look at the records that, unlike opening them, creates and migrates nothing."""

from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select

from callmemory.errors import SetupError
from callmemory.records.address import Address, address_of
from callmemory.records.connection import Connection
from callmemory.records.engine import Engine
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
    engine = Engine(existing_address(settings), connections=1)
    async with aclosing(engine), engine.reading() as connection:
        revision = await revision_of(connection)
        (root,) = await connection.rows(select(root_keys))
    return Installed(revision, root.id, root.wrapped_key)


def existing_address(settings: Settings) -> Address:
    """Connecting to a SQLite file that is missing would make it."""
    address = address_of(settings)
    if isinstance(address, Path) and not address.is_file():
        raise _no_records(f"at {address}")
    return address


async def revision_of(connection: Connection) -> str:
    """Refuses a database that has no records."""
    revision = await connection.run_sync(
        lambda blocking: MigrationContext.configure(blocking).get_current_revision()
    )
    if revision is None:
        raise _no_records("in this database")
    return revision


def _no_records(place: str) -> SetupError:
    return SetupError(
        "no_records",
        f"There are no records {place}. Check --data or CALLMEMORY_DATABASE_URL; "
        "for a new installation, run `callmemory migrate`.",
    )
