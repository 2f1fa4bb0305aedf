"""`consent show` and `consent set`."""

from functools import partial

from tests.cli.commands import as_client, callmemory


async def test_a_refusal_is_confirmed_and_then_deletes(quick_api):
    consent = partial(callmemory, "consent", env=as_client(quick_api))
    await quick_api.add("ana", "Has a cat")
    assert "at least one answer" in await consent("set", "ana", status=2)
    await consent("set", "ana", "--no-memory", typed="n\n", status=1)
    assert await quick_api.texts("ana") == ["Has a cat"]

    assert "deletions show" in await consent("set", "ana", "--no-memory", "--audio", "--yes")
    assert await quick_api.texts("ana") == []
    shown = [line.partition(",")[0].split() for line in (await consent("show", "ana")).splitlines()]
    assert shown == [["memory", "no"], ["transcript", "no", "standing", "answer"], ["audio", "yes"]]
