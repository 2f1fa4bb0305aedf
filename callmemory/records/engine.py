"""Which database the settings name."""

from sqlalchemy import make_url

from callmemory.errors import SetupError
from callmemory.records.connection import Engine
from callmemory.records.postgres import PostgresEngine
from callmemory.records.sqlite import SqliteEngine
from callmemory.settings import Settings


def engine_for(settings: Settings) -> Engine:
    """It connects when it is first used."""
    size = settings.database_connections
    if settings.database_url is None:
        return SqliteEngine(str(settings.in_data("records.db", instead_of="DATABASE_URL")), size)
    scheme, _, rest = settings.database_url.get_secret_value().partition("://")
    match scheme.partition("+")[0]:
        case "sqlite":
            return SqliteEngine(make_url(f"sqlite://{rest}").database or "", size)
        case "postgres" | "postgresql":
            return PostgresEngine(f"postgresql://{rest}", size)
    raise SetupError(
        "bad_setting", "CALLMEMORY_DATABASE_URL must begin with postgresql:// or sqlite://."
    )
