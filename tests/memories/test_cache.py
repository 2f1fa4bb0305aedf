"""The cache of callers' memories: its bound, and what it lets go of."""

import weakref

from callmemory.memories.cache import MemoryCache
from tests.support.stack import eventually


async def test_a_caller_larger_than_the_cache_is_cached_alone(
    embedded_stack, quick_api, monkeypatch
):
    monkeypatch.setattr("callmemory.memories.cache._MOST_ENTRIES", 1)
    service = embedded_stack.gateway
    cache = MemoryCache(service.database, service.embedder)
    tenant = await service.access.tenant_named(quick_api.tenant)
    for user in ("ana", "ben"):
        await quick_api.add(user, "Has a cat")

    async def snapshot_of(user):
        return await cache.get(tenant, service.database.keyring.user_profile(tenant.id, user))

    first = await snapshot_of("ana")
    assert [memory.text for memory in first.memories] == ["Has a cat"]
    assert await snapshot_of("ana") is first
    await snapshot_of("ben")
    assert await snapshot_of("ana") is not first


async def test_an_idle_cache_lets_go_of_what_was_deleted(embedded_stack, quick_api, monkeypatch):
    monkeypatch.setattr("callmemory.memories.cache._CHECK_SECONDS", 0.05)
    service = embedded_stack.gateway
    cache = MemoryCache(service.database, service.embedder)
    tenant = await service.access.tenant_named(quick_api.tenant)
    cached = {}
    for user in ("ana", "ben", "cai"):
        await quick_api.add(user, "Has a cat")
        profile_id = service.database.keyring.user_profile(tenant.id, user)
        cached[user] = weakref.ref(await cache.get(tenant, profile_id))
    await quick_api.delete("ana")
    await quick_api.delete("ben", "topic", about="the cat")

    async def only_cai_is_left():
        return [user for user, snapshot in cached.items() if snapshot()] == ["cai"]

    assert await eventually(only_cai_is_left, 10)
    await cache.aclose()
