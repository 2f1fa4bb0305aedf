"""The bound on the cache of callers' memories."""

from callmemory.memories.cache import MemoryCache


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
