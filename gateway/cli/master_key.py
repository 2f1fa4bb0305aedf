"""callmemory master-key"""

import typer

from callmemory.errors import SetupError
from callmemory.settings import Settings
from gateway.cli.installation import existing_settings
from gateway.cli.running import DataOption, out, run

app = typer.Typer(no_args_is_help=True, help="The master key, which wraps every other key.")


@app.command()
def generate() -> None:
    """Print a new key for CALLMEMORY_MASTER_KEY."""
    from callmemory.crypto import MasterKeys

    out.print(MasterKeys.generate())


@app.command()
def rotate(data: DataOption = None) -> None:
    """Rewrap every key under a new master key. If it is interrupted, run it again."""
    settings = existing_settings(data)
    if settings.master_key:
        _rotate_variable(settings, settings.master_key.get_secret_value())
    else:
        _rotate_file(settings)
    out.print("Backups made before now still need the old key.")


def _rotate_variable(settings: Settings, keys: str) -> None:
    if len(set(_split(keys))) < 2:
        raise SetupError(
            "no_new_key",
            'Set CALLMEMORY_MASTER_KEY="NEW,OLD", for the services first and then here. '
            "`callmemory master-key generate` makes NEW.",
        )
    out.print(f"Keys rewrapped under the first master key: {run(_rewrap(settings))}.")
    out.print("Once every service wraps with it too, and this says 0, drop the other keys.")


def _rotate_file(settings: Settings) -> None:
    """At every moment, the file holds each key that some record is wrapped under."""
    from callmemory.crypto import MasterKeys
    from callmemory.records.master_keys import key_file, load_master_keys, write_key_file
    from gateway.dev import folder_lock

    file = key_file(settings)
    lock = folder_lock(file.parent)
    try:
        load_master_keys(settings, may_create=False)
        keys = _split(file.read_text())
        if len(keys) == 1:
            keys.insert(0, MasterKeys.generate())
            write_key_file(file, "\n".join(keys))
        else:
            out.print("Finishing a rotation that was interrupted.")
        rewrapped = run(_rewrap(settings))
        write_key_file(file, keys[0])
    finally:
        lock.release()
    out.print(f"Keys rewrapped: {rewrapped}. The new master key is in {file}; back it up.")


async def _rewrap(settings: Settings) -> int:
    from callmemory.records.database import open_database
    from callmemory.records.master_keys import rewrap_all

    async with open_database(settings) as database:
        return await rewrap_all(database.engine, database.keyring.master)


def _split(keys: str) -> list[str]:
    return keys.replace(",", " ").split()
