"""What each role may see and do, and that another tenant's ids are as good as unknown."""

import re

import pytest

from tests.console.visitors import call_path, caller_path, last_step
from tests.support.stack import EVERYTHING

BOTH, DATA, COMPLIANCE = {"data", "compliance"}, {"data"}, {"compliance"}
CONFIRMED = {"once": "1" * 32, "preview_id": "2" * 32}
ERASE = {"scope": "user", "classes": ["memory", "summary", "transcript", "audio"], **CONFIRMED}


def requests(caller, call, memory, deletion):
    """Each address that holds an id, with the roles that reach it, and its form if it takes one."""
    return [
        (caller, BOTH, None),
        (f"{caller}/memories/{memory}", BOTH, None),
        (f"{caller}/memories/{memory}", BOTH, {"text": "Is vegan", "kind": "fact"}),
        (f"{caller}/memories/{memory}/state", BOTH, {"to": "pinned"}),
        (f"{caller}/recall", DATA, None),
        (f"{caller}/recall", DATA, {"query": "food"}),
        (call, BOTH, None),
        (f"{call}/retry", DATA, {}),
        (f"{call}/recording", COMPLIANCE, None),
        (deletion, COMPLIANCE, None),
        (f"{deletion}/receipt", COMPLIANCE, None),
        (f"{deletion}/cancel", COMPLIANCE, {}),
        (f"{caller}/export", COMPLIANCE, {}),
        (f"{caller}/release", COMPLIANCE, {}),
        (f"{caller}/hold", COMPLIANCE, {}),
        (f"{caller}/consent", COMPLIANCE, {"audio": "yes"}),
        (f"{caller}/preview", COMPLIANCE, None),
        (f"{caller}/preview", COMPLIANCE, ERASE),
        (f"{caller}/forget", COMPLIANCE, ERASE),
    ]


async def send(visitor, path, form):
    return await (visitor.get(path) if form is None else visitor.post(path, **form))


@pytest.fixture
async def ids(embedded_stack, quick_api, ana):
    """A caller on hold, with a recorded call, a memory, and a deletion that is waiting."""
    kept, unwanted = await quick_api.add("ana", "Is vegetarian", "Owns a cabin", reconcile=False)
    await quick_api.start("ana", call_id="first", consent=EVERYTHING)
    await quick_api.request("PUT", "/v1/calls/first/audio", content=b"RIFF")
    await quick_api.request("PUT", "/v1/users/ana/hold")
    request = {"user_id": "ana", "scope": "memories", "memory_ids": [unwanted["id"]]}
    deletion = (await quick_api.post("/v1/deletions", request))["deletion_id"]
    call = await call_path(embedded_stack, quick_api, "first")
    return ana, call, kept["id"], f"/deletions/{deletion}"


@pytest.mark.parametrize("role", ["data", "compliance"])
async def test_a_role_is_offered_and_allowed_only_its_own(
    visit, embedded_stack, quick_api, ids, role
):
    visitor = await visit(await embedded_stack.api(quick_api.tenant, roles=[role]))
    caller, call = await visitor.get(ids[0]), await visitor.get(ids[1])
    assert "Is vegetarian" in caller.text
    assert caller.offers(f"/memories/{ids[2]}")
    assert caller.offers("/recall") == (role == "data")
    offers = [
        *map(caller.offers, ("/export", "/release", "/consent", "/preview", "/deletions", ids[3])),
        *map(call.offers, ("/preview", "/recording")),
        (await visitor.get()).offers(ids[3]),
    ]
    assert set(offers) == {role == "compliance"}

    lists = [("/callers", BOTH, None), ("/calls", BOTH, None)]
    lists += [("/deletions", COMPLIANCE, None), ("/receipt-key", COMPLIANCE, None)]
    for path, roles, form in [*lists, *requests(*ids)]:
        status = (await send(visitor, path, form)).status
        allowed = 404 if last_step(path) == "receipt" else 200  # A held deletion has none yet.
        assert status == (allowed if role in roles else 403), path


async def test_nobody_reaches_anything_without_a_session(visit, quick_api, ids):
    visitor = await visit(quick_api, signed_in=False)
    await visitor.get()
    for path, _, form in requests(*ids):
        assert (await send(visitor, path, form)).status == 401, path


async def test_another_tenants_id_is_exactly_an_unknown_one(visit, embedded_stack, quick_api, ids):
    before = await quick_api.export("ana")
    outsider = await visit(await embedded_stack.api())
    for path, _, form in requests(*ids):
        theirs = await send(outsider, path, form)
        unknown = await send(outsider, re.sub("[0-9a-f]{32}", "f" * 32, path), form)
        assert (theirs.status, theirs.response.text) == (404, unknown.response.text), path
    for who in ("ana", "first", last_step(ids[0]), last_step(ids[1])):
        assert "No caller or call has this id" in (await outsider.post("/callers", who=who)).text
    for path in ("", "/callers", "/calls", "/deletions"):
        assert not any(map((await outsider.get(path)).offers, ids))
    assert await quick_api.export("ana") | {"exported_at": ""} == before | {"exported_at": ""}


async def test_ones_own_caller_is_no_way_to_another_tenants_things(visit, embedded_stack, ids):
    other = await embedded_stack.api()
    await other.add("bob", "Likes tea")
    outsider, bob = await visit(other), await caller_path(embedded_stack, other, "bob")
    for path, form in [
        (f"{bob}/memories/{ids[2]}", {"text": "Is vegan", "kind": "fact"}),
        (f"{bob}/forget", {"scope": "memories", "memory_id": ids[2], **CONFIRMED}),
        (f"{bob}/forget", ERASE | {"scope": "call", "call_ref": last_step(ids[1])}),
    ]:
        assert (await outsider.post(path, **form)).status == 404


async def test_reads_are_audited(admin, quick_api, ids):
    seen = len((await quick_api.get("/v1/audit"))["entries"])
    for path in (ids[0], ids[1], f"{ids[1]}/recording"):
        await admin.get(path)
    await admin.post(f"{ids[0]}/recall")
    await admin.post(f"{ids[0]}/export")
    entries = (await quick_api.get("/v1/audit", after=seen))["entries"]
    expected = {"user.read", "call.read", "audio.read", "memories.recalled", "user.exported"}
    assert expected <= {e["action"] for e in entries if e["subject"] == last_step(ids[0])}
