"""Whose vectors and shards a reindex has to make again."""

from sqlalchemy import select

from callmemory.records.engine import Engine
from callmemory.records.tables import memories, shards


async def profiles_with_other_models(engine: Engine, model: str) -> list[str]:
    outdated = select(memories.c.profile_id).where(memories.c.model != model).distinct()
    async with engine.reading() as connection:
        return list(await connection.scalars(outdated))


async def profiles_with_shards(engine: Engine) -> list[str]:
    async with engine.reading() as connection:
        return list(await connection.scalars(select(shards.c.profile_id).distinct()))
