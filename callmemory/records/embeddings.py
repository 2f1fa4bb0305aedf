"""Whose vectors and shards a reindex has to make again."""

from sqlalchemy import select

from callmemory.records.engine import Engine
from callmemory.records.tables import memories, shards


async def profiles_with_other_models(engine: Engine, model: str) -> list[str]:
    outdated = select(memories.c.profile_id).where(memories.c.model != model).distinct()
    async with engine.reading() as connection:
        return [row.profile_id for row in await connection.rows(outdated)]


async def profiles_with_shards(engine: Engine) -> list[str]:
    owners = select(shards.c.profile_id).distinct()
    async with engine.reading() as connection:
        return [row.profile_id for row in await connection.rows(owners)]
