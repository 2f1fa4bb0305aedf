"""Waiting for shards, so that a measure of Weaviate is not one of the local index."""

import asyncio
from collections.abc import Sequence

from sqlalchemy import func, select

from benchmarks.harness.api import Api
from benchmarks.harness.lab import Store
from callmemory.records.tables import shards

_BUILT = select(func.count(shards.c.sealed))
_BUILD_SECONDS = 60


async def build_shards(api: Api, store: Store, users: Sequence[str]) -> None:
    """For users who have none. A first recall is answered in process, and begins the build."""
    async with store.opened() as database:

        async def built() -> int:
            async with database.engine.reading() as connection:
                return int((await connection.rows(_BUILT))[0][0])

        for count, user in enumerate(users, await built() + 1):
            await api.recall(user, "anything")
            async with asyncio.timeout(_BUILD_SECONDS):
                while await built() < count:  # noqa: ASYNC110 - another process sets no event
                    await asyncio.sleep(0.01)
