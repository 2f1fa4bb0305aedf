"""The way to the records: `async with database.read() as records`, or `.write()`."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

import sqlalchemy
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import insert, select

from callmemory.background import note_progress
from callmemory.crypto import Key, Keyring
from callmemory.errors import SetupError
from callmemory.records.address import Address, address_of, bad_url
from callmemory.records.audit import Audit
from callmemory.records.call_content import Parts, Turns
from callmemory.records.calls import Calls
from callmemory.records.challenges import Challenges
from callmemory.records.connection import Connection
from callmemory.records.consents import Consents
from callmemory.records.deletions import Deletions
from callmemory.records.engine import Engine
from callmemory.records.events import Events, Reminders
from callmemory.records.inspection import existing_address, revision_of
from callmemory.records.ledger_queue import LedgerQueue
from callmemory.records.listing import Listing
from callmemory.records.master_keys import load_master_keys
from callmemory.records.memories import Memories
from callmemory.records.merges import Merges
from callmemory.records.overdue import Overdue
from callmemory.records.overview import Overview
from callmemory.records.profiles import Holds, Identifiers, Profiles
from callmemory.records.requests import Requests
from callmemory.records.servings import Servings
from callmemory.records.shards import Shards
from callmemory.records.tables import root_keys
from callmemory.records.tenants import ApiKeys, Tenants
from callmemory.records.writes import WaitingWrites
from callmemory.settings import Settings

_ROOT = "root"
_FILLED_AT_ONCE = 100


class Records:
    """Every store, on one connection."""

    def __init__(self, connection: Connection, keyring: Keyring) -> None:
        shared = (connection, keyring)
        self.api_keys = ApiKeys(*shared)
        self.audit = Audit(*shared)
        self.calls = Calls(*shared)
        self.challenges = Challenges(*shared)
        self.consents = Consents(*shared)
        self.deletions = Deletions(*shared)
        self.events = Events(*shared)
        self.holds = Holds(*shared)
        self.identifiers = Identifiers(*shared)
        self.ledger_queue = LedgerQueue(*shared)
        self.listing = Listing(*shared)
        self.memories = Memories(*shared)
        self.merges = Merges(*shared)
        self.overdue = Overdue(*shared)
        self.overview = Overview(*shared)
        self.parts = Parts(*shared)
        self.profiles = Profiles(*shared)
        self.reminders = Reminders(*shared)
        self.requests = Requests(*shared)
        self.servings = Servings(*shared)
        self.shards = Shards(*shared)
        self.tenants = Tenants(*shared)
        self.turns = Turns(*shared)
        self.writes = WaitingWrites(*shared)


class Database:
    def __init__(self, engine: Engine, keyring: Keyring) -> None:
        self.engine = engine
        self.keyring = keyring

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Records]:
        async with self.engine.reading() as connection:
            yield Records(connection, self.keyring)
        note_progress()

    async def resolve(self, profile_id: str) -> str:
        """What an id from outside goes through, since its user may have been merged away."""
        async with self.read() as records:
            return await records.merges.resolve(profile_id)

    @asynccontextmanager
    async def write(self, lock: str | None = None) -> AsyncIterator[Records]:
        """One transaction. Locks are taken in one order: profile (`lock`), call, audit log."""
        async with self.engine.writing(lock) as connection:
            yield Records(connection, self.keyring)
        note_progress()

    async def fill_search_keys(self, tenant_id: str) -> None:
        """Release 1.0.0 made profiles without one, and goes on doing so while it is replaced."""
        while True:
            async with self.read() as records:
                lacking = await records.profiles.without_search_key(tenant_id, _FILLED_AT_ONCE)
            if not lacking:
                return
            async with self.write() as records:
                await records.profiles.add_search_keys(lacking)


@asynccontextmanager
async def open_database(settings: Settings, *, create: bool = False) -> AsyncIterator[Database]:
    """Bring the schema up to date and unlock the keyring. Many processes may do so at once.

    A data folder gets new records if it has none. A URL does only with `create`, since a mistyped
    one would otherwise become a second, empty installation.
    """
    create = create or settings.database_url is None
    address = _new_address(settings) if create else existing_address(settings)
    async with aclosing(Engine(address, settings.database_connections)) as engine:
        async with engine.writing(lock="setup") as connection:
            if not create:
                await revision_of(connection)
            await connection.run_sync(_migrate)
            wrapped = next((r.wrapped_key for r in await connection.rows(select(root_keys))), None)
            master = load_master_keys(settings, may_create=wrapped is None)
            if wrapped is None:
                wrapped = master.wrap(Key(), _ROOT)
                await connection.run(insert(root_keys).values(id=_ROOT, wrapped_key=wrapped))
        yield Database(engine, Keyring(master, master.unwrap(wrapped, _ROOT)))


async def install(settings: Settings) -> None:
    """Make the records, or bring them up to date."""
    async with open_database(settings, create=True):
        pass


def _new_address(settings: Settings) -> Address:
    if settings.database_url is None:
        return settings.in_data("records.db", instead_of="DATABASE_URL")
    address = address_of(settings)
    if isinstance(address, Path) and not address.parent.is_dir():
        raise bad_url(f"names a file in {address.parent}, and there is no such folder")
    return address


def _migrate(connection: sqlalchemy.Connection) -> None:
    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        message = "A later release of callmemory wrote these records. Upgrade this one."
        raise SetupError("records_too_new", message) from None
