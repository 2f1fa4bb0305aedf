"""Finding callers by the start of an id, a day's calls, and failed calls with their causes."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import callmemory
from callmemory.calls.call import LEGAL_HOLD, TURNS_EXPIRED, CallStatus
from callmemory.calls.waiting import PROVIDER_FAULTS
from gateway.console import failures
from tests.console.visitors import call_path


@pytest.fixture
def short_pages(monkeypatch):
    for module in ("lists", "finding"):
        monkeypatch.setattr(f"gateway.console.{module}.PAGE_SIZE", 2)


async def next_page(visitor, page):
    (link,) = (link for link in page.links if "cursor=" in link)
    return await visitor.get(page.path.removeprefix("/console") + link)


async def test_callers_are_found_by_the_start_of_an_id_that_no_address_holds(
    admin, visit, quick_api, short_pages
):
    users = ["quokka", "quokka-2", "Quokka-3"]
    for user in (*users, "wombat"):
        await quick_api.add(user, "Has a cat")
    assert "wombat" in (await admin.get("/callers")).text

    first = await admin.post("/callers", who="quokka")
    second = await next_page(admin, first)
    listed = [re.findall("<bdi>(.*?)</bdi>", page.response.text) for page in (first, second)]
    assert (listed[0][0], sorted(listed[0] + listed[1])) == ("quokka", sorted(users))
    assert "quokka" not in str(second.response.url)

    colleague = await visit(quick_api)
    copied = await colleague.get(f"/callers?{first.response.url.query.decode()}")
    assert "Newest users" in copied.text


async def test_a_day_is_the_tenants_own(visit, embedded_stack):
    api = await embedded_stack.api(policy={"timezone": "America/New_York"})
    # The clocks went forward on the 8th, so it had 23 hours.
    starts = {"eve": "08T04:59", "first": "08T05:00", "last": "09T03:59", "after": "09T04:00"}
    for user, start in starts.items():
        await api.start(user, started_at=f"2026-03-{start}:00Z")
    visitor = await visit(api)
    page = await visitor.get("/calls?day=2026-03-08&status=")
    assert re.findall("<bdi>(.*?)</bdi>", page.response.text) == ["last", "first"]
    assert page.offers("?day=2026-03-07&status=")
    for query in ("day=yesterday", "day=0001-01-01", "status=lost", "cursor=x"):
        assert (await visitor.get(f"/calls?{query}")).status == 422


async def test_failed_calls_come_in_pages_with_each_code_explained(
    admin, embedded_stack, quick_api, short_pages
):
    for code in ("model_billing", "KeyError", "timed_out", None):
        call_id = (await quick_api.start("ana"))["call_id"]
        path = await call_path(embedded_stack, quick_api, call_id)
        async with embedded_stack.gateway.database.write() as records:
            call = await records.calls.lock(path.rpartition("/")[2])
            if code:
                failed = replace(call, status=CallStatus.FAILED, failure=code)
                await records.calls.save(failed, send_at=None)
    assert (await admin.get()).offers("/calls?status=failed")
    first = await admin.get("/calls?status=failed")
    assert "timed_out No worker finished it in time" in first.text
    assert "KeyError Something unexpected failed" in first.text
    second = await next_page(admin, first)
    assert "model_billing The model's account is out of credit" in second.text
    assert ("Next page" in second.text, second.offers("?status=failed")) == (False, True)


def test_every_failure_of_a_model_has_an_explanation():
    sources = (Path(callmemory.__file__).parent / "extraction/model").glob("*.py")
    raised = {code for f in sources for code in re.findall(r'\("(model_\w+)", ', f.read_text())}
    assert raised > PROVIDER_FAULTS
    codes = {*raised, LEGAL_HOLD, TURNS_EXPIRED}
    assert [code for code in codes if failures.explanation(code) == failures.UNEXPECTED] == []


async def test_a_calls_row_and_page_show_its_user_and_summary(admin, embedded_stack, quick_api):
    await quick_api.call(
        "ana", "I'd like to book a table.", call_id="c1", metadata={"queue": "vip"}
    )
    summary = (await quick_api.get("/v1/calls/c1"))["summary"]
    assert f"ana {summary}" in (await admin.get("/calls")).text
    page = await admin.get(await call_path(embedded_stack, quick_api, "c1"))
    assert all(shown in page.text for shown in (summary, '"queue": "vip"'))
    assert "ana" in page.between("Call id", "Channel")
