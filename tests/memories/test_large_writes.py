"""A write of many memories is a worker's work, and is answered as a small one is."""

import asyncio

from sqlalchemy import select

from callmemory.records.tables import writes
from callmemory.values import now
from tests.support.stack import eventually

PATH = "/v1/users/ana/memories"
TEXTS = [f"Has locker number {number}" for number in range(10, 40)]
BODY = {"memories": [{"text": text} for text in TEXTS], "reconcile": False}


async def waiting(stack):
    async with stack.gateway.database.engine.reading() as connection:
        return await connection.rows(select(writes))


async def test_a_worker_does_the_work_and_the_answer_is_whole(stack, api, monkeypatch):
    monkeypatch.setattr(stack.gateway.editor, "_reconciler", None)
    body = BODY | {"memories": [*BODY["memories"], {"text": "4111 1111 1111 1111"}]}
    first = await api.post(PATH, body, headers={"Idempotency-Key": "once"})
    again = await api.post(PATH, body, headers={"Idempotency-Key": "once"})

    assert [memory["text"] for memory in first["memories"]] == TEXTS
    assert [item["reason"] for item in first["discarded"]] == ["redacted"]
    assert again["memories"] == first["memories"]
    assert await api.texts("ana") == TEXTS
    assert not await waiting(stack)


async def test_a_worker_takes_a_large_import(stack, api, monkeypatch):
    monkeypatch.setattr(stack.gateway.writes, "_imports", None)
    evidence = [{"said_at": now().isoformat(), "source": "mem0"}]
    texts = [*TEXTS, "Pays with 4111 1111 1111 1111 at the gym"]
    body = {
        "memories": [
            {"id": str(number), "text": text, "evidence": evidence}
            for number, text in enumerate(texts)
        ]
    }
    tried = await api.post("/v1/users/ana/import", body | {"dry_run": True})
    assert tried["memories"][-1]["redacted"] == {"text": "Pays with [CARD] at the gym"}
    for result in ("imported", "unchanged"):
        taken = await api.post("/v1/users/ana/import", body)
        assert [one["result"] for one in taken["memories"]] == [result] * len(texts)
    assert set(await api.texts("ana")) > set(TEXTS)
    assert not await waiting(stack)


async def test_a_workers_refusal_reaches_the_sender(quick_api):
    stray = {"field": "shoe_size", "value": "9"}
    answer = await quick_api.http.post(PATH, json=BODY | {"memories": [*BODY["memories"], stray]})
    problem = answer.json()
    assert (answer.status_code, problem["code"]) == (422, "unknown_field")
    assert problem["field"] == "memories[30].field"


async def test_the_gateway_does_it_when_the_workers_have_gone(new_stack, monkeypatch):
    monkeypatch.setattr("gateway.outbox._CHECK_WORKER_SECONDS", 0.2)
    async with new_stack() as stack:
        api = await stack.api()
        await stack.stop_worker()
        assert len((await api.post(PATH, BODY))["memories"]) == len(TEXTS)
        assert not await waiting(stack)


async def test_a_deletion_takes_a_waiting_write_and_refuses_it(
    embedded_stack, quick_api, monkeypatch
):
    go_on, add = asyncio.Event(), embedded_stack.worker.editor.add

    async def slow(*given, **options):
        await go_on.wait()
        return await add(*given, **options)

    monkeypatch.setattr(embedded_stack.worker.editor, "add", slow)
    writing = asyncio.create_task(quick_api.http.post(PATH, json=BODY))
    try:
        (row,) = await eventually(lambda: waiting(embedded_stack))
        assert b"locker" not in row.sealed
        await quick_api.delete("ana", "topic", about="locker")
        assert not await waiting(embedded_stack)
    finally:
        go_on.set()
    assert (await writing).json()["code"] == "deleted_meanwhile"
    assert await quick_api.texts("ana") == []
