"""The overview's queries, on both databases."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from callmemory.calls.call import Call, CallerStatus, CallStatus
from callmemory.recall.serving import Measures
from callmemory.values import new_id, now
from tests.console.visitors import caller_path


async def add_call(stack, api, at, measures=None, **fields):
    """A row as a past call would have left it."""
    tenant = await stack.gateway.access.tenant_named(api.tenant)
    call = Call(
        new_id(), tenant.id, None, CallerStatus.ANONYMOUS, CallStatus.DONE, at, at, at, None
    )
    async with stack.gateway.database.write() as records:
        await records.calls.add(replace(call, **fields), send_at=now() + timedelta(days=1))
        if measures:
            await records.servings.save_measures(call.ref, measures)
    return f"/calls/{call.ref}"


async def test_measures_are_summed_by_the_tenants_own_days(visit, stack):
    zone = ZoneInfo("Asia/Kolkata")
    api = await stack.api(policy={"timezone": zone.key})
    visitor = await visit(api)
    empty = await visitor.get()
    assert "0 calls in the last 30 days" in empty.text
    assert "Nothing has failed" in empty.text

    day = now().astimezone(zone).date() - timedelta(days=3)
    midnight, eve = datetime.combine(day, time(), zone), day - timedelta(days=1)
    await add_call(stack, api, midnight, Measures(6, 1, 3, 0, degraded=True), resolved=True)
    await add_call(stack, api, midnight, Measures(2, 1, 2, 1, degraded=False), resolved=False)
    await add_call(stack, api, midnight - timedelta(seconds=1), resolved=True)
    await add_call(stack, api, midnight - timedelta(days=40), Measures(9, 9, 9, 9, degraded=True))
    await add_call(stack, api, now(), resolved=True, started_at=midnight - timedelta(days=40))
    await add_call(stack, await stack.api(), midnight, Measures(9, 9, 9, 9, degraded=True))

    text = (await visitor.get()).text
    assert "3 calls in the last 30 days" in text
    assert "Stale recalls 25% 2 of 8" in text
    assert "Calls resolved 66.7% 2 of 3" in text
    assert f"{day.day} {day:%b} 25% 2 of 8 20% 1 of 5 50% 1 of 2 50% 1 of 2" in text
    assert f"{eve.day} {eve:%b} No data No data No data 100% 1 of 1" in text
    assert ("one gateway process" in text) == (stack.settings.index == "weaviate")


async def test_what_is_failed_or_overdue_is_listed(visit, stack, api, monkeypatch):
    earlier = now() - timedelta(hours=1)
    for _ in range(11):
        failed = await add_call(stack, api, now(), status=CallStatus.FAILED, failure="timed_out")
    slow = await add_call(stack, api, earlier, status=CallStatus.CONSOLIDATING, ended_at=earlier)
    await add_call(stack, api, now(), status=CallStatus.CONSOLIDATING, ended_at=now())
    await api.request("PUT", "/v1/users/held/hold")
    deletion = await api.post("/v1/deletions", {"user_id": "held", "scope": "user"})
    await api.add("ana", "Owns a cabin")
    await stack.apply_policy(api, {"retention_days": {"memory": 1e-9}})
    visitor = await visit(api)
    assert "Past due" not in (await visitor.get()).text  # The next sweep is not late yet.

    monkeypatch.setattr(stack.gateway.overview, "_sweep_interval", timedelta())
    page = await visitor.get()
    assert "Failed or waiting calls 11" in page.text
    assert page.text.count("timed_out") == 10
    assert "Calls slow to consolidate 1" in page.text
    assert "Callers with memories or summaries 1" in page.text
    assert all(map(page.offers, (failed, slow, deletion["deletion_id"])))
    for user in ("ana", "held"):
        assert (await visitor.get(await caller_path(stack, api, user))).status == 200
