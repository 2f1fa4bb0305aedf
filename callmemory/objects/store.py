"""A folder or an S3 bucket, through obstore."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from obstore import exceptions
from obstore.store import LocalStore, ObjectStore, from_url

from callmemory.errors import SetupError, UnavailableError


class Objects:
    def __init__(self, location: str | Path) -> None:
        """`location` is a folder, a file:// address or an s3:// one."""
        self._store: ObjectStore
        try:
            if str(location).startswith("s3://"):
                # Temporal, or the client, is the layer that retries.
                quick = timedelta(seconds=5)
                self._store = from_url(
                    str(location), retry_config={"max_retries": 1, "retry_timeout": quick}
                )
            elif "://" in str(location):
                self._store = LocalStore.from_url(str(location), automatic_cleanup=True, mkdir=True)
            else:
                self._store = LocalStore(location, automatic_cleanup=True, mkdir=True)
        except (exceptions.BaseError, OSError, ValueError):
            message = (
                "The audio store and the ledger are each a writable folder or s3://BUCKET/PREFIX."
            )
            raise SetupError("bad_setting", message) from None

    async def put(self, path: str, content: bytes | AsyncIterator[bytes]) -> None:
        """Durable when it returns."""
        with _failures():
            await self._store.put_async(path, content, max_concurrency=2)
            if isinstance(self._store, LocalStore) and self._store.prefix:
                await asyncio.to_thread(_sync, Path(self._store.prefix), Path(path))

    async def stream(self, path: str) -> AsyncIterator[bytes]:
        with _failures():
            async for chunk in (await self._store.get_async(path)).stream(min_chunk_size=2**18):
                yield bytes(chunk)

    async def get(self, path: str) -> bytes:
        return b"".join([chunk async for chunk in self.stream(path)])

    async def list(self, prefix: str | None = None) -> list[str]:
        with _failures():
            return [item["path"] for item in await self._store.list(prefix).collect_async()]

    async def delete(self, path: str) -> None:
        with _failures():
            try:
                await self._store.delete_async(path)
            except FileNotFoundError:
                return


def _sync(folder: Path, path: Path) -> None:
    """obstore leaves a file, and the folders that name it, in the kernel's cache."""
    for part in (path, *path.parents):
        descriptor = os.open(folder / part, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except (exceptions.BaseError, OSError) as error:
        message = f"The object store failed to answer ({type(error).__name__})."
        raise UnavailableError("object_store_unavailable", message) from None
