"""Where the master key comes from, and rewrapping the records' keys under a new one."""

import os
from pathlib import Path

from sqlalchemy import Table, select, update

from callmemory.crypto import MasterKeys
from callmemory.errors import SetupError
from callmemory.records.engine import Engine
from callmemory.records.tables import calls, profiles, root_keys
from callmemory.settings import Settings

_BATCH = 500


def key_file(settings: Settings) -> Path:
    return settings.in_data("master.key", instead_of="MASTER_KEY")


def load_master_keys(settings: Settings, *, may_create: bool) -> MasterKeys:
    if settings.master_key:
        return MasterKeys.parse(settings.master_key.get_secret_value())
    file = key_file(settings)
    if not file.exists():
        if not may_create:
            raise SetupError("missing_master_key", f"{file} is missing, and the records need it.")
        write_key_file(file, MasterKeys.generate())
    return MasterKeys.parse(file.read_text())


def write_key_file(file: Path, text: str) -> None:
    """Atomically and durably: to lose this file is to lose every record."""
    draft = file.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("w") as out:
        out.write(f"{text.strip()}\n")
        out.flush()
        os.fsync(out.fileno())
    draft.replace(file)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


async def rewrap_all(engine: Engine, master: MasterKeys) -> int:
    """Safe beside running services, and to run again. Says how many keys it rewrapped."""
    total = sum([await _rewrap(engine, master, table) for table in (profiles, calls, root_keys)])
    await engine.flush_log()
    return total


async def _rewrap(engine: Engine, master: MasterKeys, table: Table) -> int:
    rewrapped, last = 0, ""
    while True:
        batch = select(table.c.id, table.c.wrapped_key).where(table.c.id > last)
        async with engine.reading() as connection:
            rows = await connection.rows(batch.order_by(table.c.id).limit(_BATCH))
        if not rows:
            return rewrapped
        last = rows[-1].id
        async with engine.writing() as connection:
            for owner, wrapped in rows:
                if wrapped is not None and not master.is_current(wrapped):
                    fresh = master.wrap(master.unwrap(wrapped, owner), owner)
                    # Matching the old value keeps a key that was destroyed meanwhile destroyed.
                    same = update(table).filter_by(id=owner, wrapped_key=wrapped)
                    rewrapped += await connection.run(same.values(wrapped_key=fresh))
