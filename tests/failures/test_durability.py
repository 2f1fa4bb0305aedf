"""What is answered is already on disk, so that a crash just afterwards loses nothing."""

import os

from callmemory.errors import UnavailableError
from callmemory.objects.store import Objects
from callmemory.records.audit import Audit


async def test_a_recall_that_cannot_be_audited_gives_nothing(quick_api, monkeypatch):
    async def refuse(*_):
        raise UnavailableError("database_unavailable", "The database is away.")

    await quick_api.add("ana", "Has a cat")
    with monkeypatch.context() as patch:
        patch.setattr(Audit, "append", refuse)
        context = await quick_api.recall("ana")
    assert (context["text"], context["degraded"]) == ("", True)
    assert "cat" in (await quick_api.recall("ana"))["text"]
    assert (await quick_api.get("/v1/audit"))["entries"][-1]["action"] == "memories.recalled"


async def test_a_file_is_synced_with_the_folders_that_name_it(tmp_path, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    await Objects(tmp_path).put("call/take", b"RIFF")
    assert synced >= {(tmp_path / part).stat().st_ino for part in ("call/take", "call", ".")}


async def test_a_held_deletion_reaches_a_ledger_that_was_away(
    embedded_stack, quick_api, monkeypatch
):
    async def refuse(*_):
        raise UnavailableError("objects_unavailable", "The store is away.")

    gateway = embedded_stack.gateway
    await gateway.ledger_writer.catch_up()
    before = set(await gateway.ledger.objects.list())
    with monkeypatch.context() as patch:
        patch.setattr(gateway.ledger.objects, "put", refuse)
        await quick_api.request("PUT", "/v1/users/ana/hold")
        begun = await quick_api.post("/v1/deletions", {"user_id": "ana", "scope": "user"})
    await gateway.ledger_writer.catch_up()
    added = set(await gateway.ledger.objects.list()) - before
    assert sum(path.endswith(".standing") for path in added) == 1
    assert f"{begun['deletion_id']}.deletion" in added
