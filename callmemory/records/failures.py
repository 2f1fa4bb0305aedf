"""The drivers' errors as ours. Their own text can quote a stored value, so it is never shown."""

import re

from sqlalchemy import exc

from callmemory.errors import CallMemoryError, StatementError, UnavailableError
from callmemory.records.address import bad_url

FAILURES = (exc.StatementError, exc.TimeoutError, OSError)

# How the codes begin of those failures that are no fault of the statement's.
_OUTAGES = (
    "08",  # connection
    "25006",  # read-only, as during a failover
    "40",  # deadlock or serialization
    "53",  # disk, memory or connections
    "55P03",  # lock timeout
    "57",  # shutdown or statement timeout
    "58",  # input and output
    "SQLITE_BUSY",
    "SQLITE_CANTOPEN",
    "SQLITE_FULL",
    "SQLITE_IOERR",
    "SQLITE_LOCKED",
    "SQLITE_NOMEM",
    "SQLITE_PROTOCOL",
    "SQLITE_READONLY",
)
# libpq gives a failure to connect no code, only words.
_BAD_OPTION = re.compile(
    r'invalid "?(\w+)"? value: |for connection option "(\w+)"|bad value for (\w+)'
)
_REFUSALS = {
    "authentication failed|no password supplied": "the user or the password is wrong",
    r'role ".*" does not exist': "there is no such user",
    r'database ".*" does not exist|no such database': "there is no database of that name",
    "pg_hba.conf": "its pg_hba.conf does not admit this connection",
    "channel binding": "channel_binding cannot be met",
    "does not support SSL": "sslmode asks for TLS, which the server does not offer",
    "certificate": "a TLS certificate is missing or not trusted; see sslrootcert",
    "resolve host|translate host": "the host's name is unknown",
    "Connection refused": "nothing listens at that host and port",
    "timeout expired": "it did not answer within connect_timeout",
    "too many (clients|connections)|slots are reserved": "it has too many connections",
    "not a database": "the file is not a SQLite database",
    "unable to open database file": "its file cannot be opened; check the path and permissions",
}


def failure_to_connect(error: Exception) -> CallMemoryError:
    said = str(getattr(error, "orig", ""))
    if option := _BAD_OPTION.search(said):
        return bad_url(f"has a wrong value for {''.join(option.groups(''))}")
    causes = (cause for words, cause in _REFUSALS.items() if re.search(words, said))
    message = f"Cannot connect to the database: {next(causes, _name(error))}."
    return UnavailableError("database_unavailable", message)


def failure_of_statement(error: Exception) -> CallMemoryError:
    is_lost = isinstance(error, exc.DBAPIError) and error.connection_invalidated
    if is_lost or isinstance(error, OSError) or _code(error).startswith(_OUTAGES):
        message = f"The database failed to answer ({_name(error)})."
        return UnavailableError("database_unavailable", message)
    return StatementError("statement_failed", f"The database refused a statement ({_name(error)}).")


def _code(error: Exception) -> str:
    cause = getattr(error, "orig", None)
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")


def _name(error: Exception) -> str:
    return f"{type(getattr(error, 'orig', error)).__name__} {_code(error)}".strip()
