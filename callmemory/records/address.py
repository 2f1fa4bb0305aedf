"""Which database the settings name. No message quotes the URL, which may hold a password."""

import re
from pathlib import Path
from urllib.parse import unquote

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from callmemory.errors import SetupError
from callmemory.settings import Settings

Address = Path | dict[str, str]
"""A SQLite file, or libpq's parameters for PostgreSQL."""


def address_of(settings: Settings) -> Address:
    if settings.database_url is None:
        if settings.data is None:
            raise SetupError("missing_setting", "Set CALLMEMORY_DATABASE_URL, or give --data DIR.")
        return settings.data / "records.db"
    scheme, _, rest = settings.database_url.get_secret_value().strip().partition("://")
    match scheme.lower().partition("+")[0]:
        case "sqlite":
            return _sqlite_file(rest)
        case "postgres" | "postgresql":
            return _libpq_parameters(f"postgresql://{rest}")
    raise bad_url("must begin with postgresql:// or sqlite:///")


def bad_url(fault: str) -> SetupError:
    return SetupError("bad_setting", f"CALLMEMORY_DATABASE_URL {fault}.")


def _sqlite_file(rest: str) -> Path:
    host, _, file = rest.partition("?")[0].partition("/")
    if host or file in ("", ":memory:"):
        raise bad_url(
            "must name a file after three slashes, "
            "as in sqlite:///records.db or sqlite:////var/lib/callmemory/records.db"
        )
    return Path(unquote(file)).absolute()


def _libpq_parameters(url: str) -> dict[str, str]:
    malformed = "is malformed. Percent-encode any @, /, ?, % or space in the user or the password"
    try:
        parameters = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (ProgrammingError, UnicodeError) as error:
        if option := re.search(r'URI query parameter: "(\w+)"', str(error)):
            raise bad_url(f"has an option that is unknown or has no value: {option[1]}") from None
        raise bad_url(malformed) from None
    # libpq takes the rest of such a password for the host's name, or for the database's.
    if "@" in parameters.get("host", "")[1:] or re.match(r"\w+://[^/@]*/[^?]*@", url):
        raise bad_url(malformed)
    ports = filter(None, parameters.get("port", "").split(","))
    if not all(port.isdecimal() and 0 < int(port) < 2**16 for port in ports):
        raise bad_url("has a port that is not a number from 1 to 65535")
    return parameters
