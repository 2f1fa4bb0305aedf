"""Reading a file that someone names on the command line."""

from pathlib import Path

from callmemory.errors import InvalidError, TooLargeError


def read_small(file: Path, *, most_kib: int) -> bytes:
    try:
        with file.open("rb") as stream:
            content = stream.read(most_kib * 1024 + 1)
    except OSError as error:
        raise InvalidError("unreadable", f"Cannot read {file}: {error.strerror}.") from None
    if len(content) > most_kib * 1024:
        message = f"{file} is over the limit of {most_kib} KiB. Is it the right file?"
        raise TooLargeError("file_too_large", message)
    return content
