"""One request to the running service, from a command."""

from typing import Any
from urllib.parse import quote

from gateway.cli.running import run


def call_api(method: str, path: str, body: object = None) -> Any:
    from gateway.cli.remote import connected

    async def main() -> Any:
        async with connected() as remote:
            return (await remote.request(method, path, body)).json()

    return run(main())


def path_segment(name: str) -> str:
    """An id as one segment. Dots are escaped too, or `..` would lead to another route."""
    return quote(name, safe="", errors="surrogateescape").replace(".", "%2E")
