"""Lists of users, calls and deletions: what they show, what they hide, and how they page."""

from contextvars import ContextVar

import pytest
from sqlalchemy import event, update

from callmemory.profiles import paging
from callmemory.records.tables import profiles
from tests.support.stack import caller, eventually

BOOKING = "I'd like to book a table."


async def pages(api, name, **query):
    found = [await api.get(f"/v1/{name}", **query)]
    while found[-1]["next"]:
        found.append(await api.get(f"/v1/{name}", **query, cursor=found[-1]["next"]))
    return [page[name] for page in found]


async def ids(api, name, **query):
    return [one[f"{name[:-1]}_id"] for page in await pages(api, name, **query) for one in page]


async def held_deletion(api, user, scope="user", **fields):
    await api.request("PUT", f"/v1/users/{user}/hold")
    body = {"user_id": user, "scope": scope, **fields}
    return (await api.post("/v1/deletions", body))["deletion_id"]


async def test_a_user_is_found_by_the_start_of_their_id(stack, api):
    long = "x" * 70
    users = ["ana", "Anabel", "an%", "ben", "Straße/7", f"{long}a", f"{long}b"]
    for user in users:
        await api.add(user.replace("%", "%25"), "Has a cat", reconcile=False)
    await api.start(phone="+14155550123")
    await (await stack.api()).add("anatole", "Has a cat")

    assert await ids(api, "users", limit=3, q="") == users[::-1]
    assert await ids(api, "users", q="ANA", limit=1) == ["ana", "Anabel"]
    assert sorted(await ids(api, "users", q="a", limit=2)) == ["Anabel", "an%", "ana"]
    for start, found in {"an%": "an%", "STRASSE/": "Straße/7", f"{long}b": f"{long}b"}.items():
        assert await ids(api, "users", q=start) == [found]
    assert await ids(api, "users", q="na") == []


async def test_users_who_were_stored_without_a_search_key_are_found(stack, api):
    await api.add("ana", "Has a cat")
    (user,) = (await api.get("/v1/users"))["users"]
    async with stack.gateway.database.engine.writing() as connection:
        keyless = update(profiles).filter_by(id=user["profile_id"]).values(search_key=None)
        await connection.run(keyless)
    assert await ids(api, "users", q="a") == ["ana"]


async def test_calls_are_filtered_and_paged_without_loss_while_others_come_and_go(api):
    for call_id, user, day in ("aA1", "bB2", "cA2", "dB2", "eA3"):
        await api.start(user, call_id=call_id, started_at=f"2026-03-0{day}T10:00:00Z")
    await api.finish("c")

    everything = await ids(api, "calls", limit=2)
    assert (everything[0], sorted(everything[1:4]), everything[4:]) == ("e", list("bcd"), ["a"])
    second_day = {"since": "2026-03-02T11:00:00+01:00", "until": "2026-03-03T10:00:00Z"}
    assert await ids(api, "calls", **second_day, limit=1) == everything[1:4]
    assert await ids(api, "calls", user_id="A", limit=1) == list("eca")
    assert await ids(api, "calls", user_id="A", status="live", until="2026-03-03") == ["a"]
    assert await ids(api, "calls", status="done") == ["c"]
    assert await ids(api, "calls", user_id="nobody") == []

    first = await api.get("/v1/calls", limit=1)
    await api.start("A", call_id="newer")
    await api.delete("A", "call", call_id="e")
    rest = await api.get("/v1/calls", cursor=first["next"])
    assert [call["call_id"] for call in rest["calls"]] == everything[1:]


async def test_a_call_shows_its_user_and_summary_only_to_those_who_may_read(stack, api):
    await api.start("ana", call_id="c1", metadata={"crm": "lead-7"})
    await api.post("/v1/calls/c1/end", {"turns": [caller(BOOKING)], "resolved": True})
    state = await api.settled("c1")
    (summary,) = (await api.export("ana"))["summaries"]
    (listed,) = (await api.get("/v1/calls"))["calls"]
    shown = {"user_id": "ana", "summary": summary["text"], "resolved": True}
    shown["metadata"] = {"crm": "lead-7"}
    assert shown.items() <= state.items()
    assert shown.items() <= listed.items()
    voice = await stack.api(api.tenant, roles=["voice"])
    unread = shown | {"user_id": None, "summary": None}
    assert unread.items() <= (await voice.get("/v1/calls/c1")).items()

    await stack.apply_policy(api, {"retention_days": {"summary": 1e-9}})
    assert (await api.get("/v1/calls"))["calls"][0]["summary"] is None


async def test_what_is_fenced_or_erased_is_in_no_list(api):
    for user in ("ana", "anna"):
        await api.call(user, BOOKING, call_id=user, metadata={"crm": user})
    deletion_id = await held_deletion(api, "ana")

    async def listed():
        queries = (("users", {}), ("users", {"q": "an"}), ("calls", {}))
        assert await pages(api, "calls", user_id="ana") == [[]]
        state = await api.get("/v1/calls/ana")
        assert (state["user_id"], state["summary"], state["metadata"]) == (None, None, {})
        return [await ids(api, name, limit=1, **query) for name, query in queries]

    assert await listed() == [["anna"]] * 3
    await api.request("DELETE", "/v1/users/ana/hold")
    await api.deletion(deletion_id)
    assert await listed() == [["anna"]] * 3

    deletion_id = await held_deletion(api, "anna", classes=["memory", "summary"])
    (call,) = (await api.get("/v1/calls"))["calls"]
    assert (call["user_id"], call["summary"], call["metadata"]) == ("anna", None, {})
    await api.post(f"/v1/deletions/{deletion_id}/cancel")
    (call,) = (await api.get("/v1/calls"))["calls"]
    assert call["summary"]
    assert call["metadata"] == {"crm": "anna"}


async def test_an_expired_guests_call_is_not_listed(embedded_stack):
    api = await embedded_stack.api(policy={"guests": {"hours": 1e-4}})
    await api.start(phone="+14155550123")

    async def is_gone():
        return await ids(api, "calls") == []

    await eventually(is_gone, seconds=5)


async def test_a_long_run_of_hidden_rows_ends_the_page_but_not_the_list(quick_api, monkeypatch):
    monkeypatch.setattr(paging, "_MOST_PASSED_OVER", 2)
    for call_id, user in ("aA", "bB", "cB"):
        await quick_api.start(user, call_id=call_id)
    await held_deletion(quick_api, "B")
    assert list(map(len, await pages(quick_api, "calls", limit=1))) == [0, 1]


async def test_deletions_are_filtered_and_paged(api):
    done = await api.delete("ana")
    held = await held_deletion(api, "ben")
    assert await ids(api, "deletions", limit=1) == [held, done["deletion_id"]]
    assert await pages(api, "deletions", user_id="ana") == [[done]]
    assert await ids(api, "deletions", status="held") == [held]
    assert await ids(api, "deletions", until=done["requested_at"]) == []
    assert await ids(api, "deletions", since=done["requested_at"], status="done") == [
        done["deletion_id"]
    ]


async def test_each_read_is_in_the_log_of_each_caller_whom_it_showed(quick_api):
    for user in ("ana", "ben"):
        await quick_api.start(user, call_id=user)
    await held_deletion(quick_api, "ana", classes=["audio"])
    after = (await quick_api.get("/v1/audit"))["entries"][-1]["number"]
    for path in ("users", "calls", "deletions", "calls/ana"):
        await quick_api.get(f"/v1/{path}")
    await quick_api.get("/v1/users", q="nobody")

    async def actions(**only):
        return [
            e["action"] for e in (await quick_api.get("/v1/audit", after=after, **only))["entries"]
        ]

    both = ["users.listed", "calls.listed"]
    assert await actions(user_id="ben") == both
    assert await actions(user_id="ana") == [*both, "deletions.listed", "call.read"]
    assert (await actions())[-1] == "users.listed"


@pytest.mark.parametrize(
    "query",
    [
        *({"cursor": cursor} for cursor in ("x", "é", "A" * 60, "A" * 2000)),
        *({"limit": limit} for limit in (0, 201)),
        {"user_id": ""},
        {"user": "ana"},
        {"status": "lost"},
        {"status": ["done", "failed"]},
        {"user_id": ["ana", "ben"]},
        *({"since": since} for since in ("2026-03-02T10:00:00", "20260302", "2026")),
    ],
    ids=lambda query: str(query)[:30],
)
async def test_a_bad_query_names_its_fault(quick_api, query):
    response = await quick_api.http.get("/v1/calls", params=query)
    assert (response.status_code, response.json()["field"]) == (422, *query)


async def test_a_cursor_serves_only_its_own_list(embedded_stack, quick_api):
    for user in ("ana", "anna"):
        await quick_api.add(user, "Has a cat")
    cursor = (await quick_api.get("/v1/users", limit=1))["next"]
    other = await embedded_stack.api()
    for api, path in ((other, "users?"), (quick_api, "calls?"), (quick_api, "users?q=a&")):
        assert (await api.http.get(f"/v1/{path}cursor={cursor}")).json()["code"] == "bad_cursor"


async def test_no_statement_of_a_list_reads_through_a_tenants_rows(
    embedded_stack, quick_api, monkeypatch
):
    for user in ("ana", "ana", "anna"):
        await quick_api.start(user)
        await held_deletion(quick_api, user, classes=["audio"])
    engine, statements = embedded_stack.gateway.database.engine, {}

    is_paging = ContextVar("is_paging", default=False)  # The gateway's own loops read too.

    async def page_of(*arguments):
        token = is_paging.set(True)
        page = await paging.page_of(*arguments)
        is_paging.reset(token)
        return page

    def note(_connection, _cursor, statement, values, *_):
        if is_paging.get():
            statements[statement] = values

    monkeypatch.setattr("callmemory.profiles.lists.page_of", page_of)
    filters = ({}, {"user_id": "ana"}, {"since": "2020-01-01", "until": "2100-01-01"})
    event.listen(engine._readers.sync_engine, "before_cursor_execute", note)
    for only in ({}, {"q": "an"}):
        await pages(quick_api, "users", limit=1, **only)
    for name, status in (("calls", "live"), ("deletions", "held")):
        for only in (*filters, *({**one, "status": status} for one in filters)):
            await pages(quick_api, name, limit=1, **only)
    event.remove(engine._readers.sync_engine, "before_cursor_execute", note)

    assert len(statements) > 20
    async with engine.reading() as connection:
        for statement, values in statements.items():
            plan = await connection.run_sync(
                lambda sync, s=statement, v=values: str(
                    sync.exec_driver_sql(f"EXPLAIN QUERY PLAN {s}", v).all()
                )
            )
            assert "SCAN" not in plan, statement
            if "LIMIT" in statement:
                assert "TEMP B-TREE" not in plan, statement
            else:
                assert "tenant_id=" not in plan, statement
