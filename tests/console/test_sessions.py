"""Signing in and out, and what guards every request."""

from datetime import timedelta

import pytest

from callmemory import limits
from callmemory.tenants import sessions
from gateway.app import open_gateway
from gateway.console.sessions import COOKIE
from gateway.server import reserve, serving_http
from tests.console.visitors import Page, Visitor


def asks_for_a_key(page):
    return page.offers("/sign-in") and not page.offers("/sign-out")


async def test_signing_in_leads_to_the_page_that_was_wanted(visit, quick_api):
    visitor = await visit(quick_api, signed_in=False)
    assert (await visitor.get()).status == 200
    assert (await visitor.get("/deletions")).status == 401
    assert (await visitor.sign_in(f" {quick_api.key}\n", "/deletions")).path == "/console/deletions"


@pytest.mark.parametrize(
    "wanted", ["//127.0.0.1/x", "/v1/audit", "/console/../v1", "/console/\r\n"]
)
async def test_signing_in_leads_nowhere_outside_the_console(visit, quick_api, wanted):
    visitor = await visit(quick_api, signed_in=False)
    action, hidden = (await visitor.get()).form("/sign-in")
    data = hidden | {"key": quick_api.key, "wanted": wanted}
    response = await visitor.http.post(action, data=data, follow_redirects=False)
    assert response.headers["location"] == "/console"


async def test_a_wrong_key_a_voice_key_and_a_call_token_stay_out(visit, embedded_stack):
    voice = await embedded_stack.api(roles=["voice"])
    token = (await voice.start("ana"))["call_token"]
    visitor = await visit(voice, signed_in=False)
    for key, status in [("cmk_wrong", 401), ("é\0", 401), (voice.key, 403), (token, 403)]:
        page = await visitor.sign_in(key)
        assert page.status == status
        assert key not in page.response.text
        assert asks_for_a_key(await visitor.get("/callers"))


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_the_cookie_is_guarded_and_holds_no_key(visit, quick_api, scheme):
    visitor = await visit(quick_api, signed_in=False)
    action, hidden = (await visitor.get()).form("/sign-in")
    response = await visitor.http.post(
        action,
        data=hidden | {"key": quick_api.key},
        headers={"X-Forwarded-Proto": scheme},
        follow_redirects=False,
    )
    value, *attributes = response.headers["set-cookie"].split("; ")
    assert quick_api.key.removeprefix("cmk_") not in value
    assert {"HttpOnly", "SameSite=lax", "Path=/console"} <= set(attributes)
    assert ("Secure" in attributes) == (scheme == "https")


async def test_a_session_holds_on_another_gateway(admin, embedded_stack, embedder):
    async with (
        open_gateway(embedded_stack.settings, embedder) as other,
        serving_http(other, reserve("127.0.0.1", 0)) as url,
    ):
        admin.http.base_url = url
        assert "No caller or call has this id" in (await admin.post("/callers", who="ana")).text


async def test_an_edited_cookie_is_no_session(admin):
    key_id, nonce, expiry, signature = admin.http.cookies[COOKIE].split(".")
    admin.http.headers["Cookie"] = f"{COOKIE}={key_id}.{nonce}.{int(expiry) + 1}.{signature}"
    assert asks_for_a_key(await admin.get())


async def test_a_session_expires(visit, quick_api, monkeypatch):
    monkeypatch.setattr(sessions, "LIFE", timedelta(0))
    page = await (await visit(quick_api, signed_in=False)).sign_in(quick_api.key)
    assert asks_for_a_key(page)
    assert "session has ended" in page.text


async def test_revoking_the_key_ends_its_session_at_once(admin, quick_api, embedded_stack):
    access = embedded_stack.gateway.access
    await access.revoke_key((await access.authenticate(quick_api.key)).name)
    assert asks_for_a_key(await admin.get())


async def test_signing_out_ends_every_copy_of_that_session_and_no_other(admin, visit, quick_api):
    colleague, copy = await visit(quick_api), admin.http.cookies[COOKIE]
    assert "You have signed out" in (await admin.post("/sign-out")).text
    admin.http.headers["Cookie"] = f"{COOKIE}={copy}"
    assert asks_for_a_key(await admin.get())
    assert not asks_for_a_key(await colleague.get())


async def test_no_form_is_taken_without_its_own_sessions_token(admin, visit, quick_api, ana):
    await quick_api.add("ana", "Is vegetarian")
    others = (await visit(quick_api)).token
    some = "0" * 32
    actions = ("preview", "forget", "export", "hold", "release", "recall", f"memories/{some}")
    paths = [
        *("/sign-in", "/sign-out", "/callers", f"/calls/{some}/retry", f"/deletions/{some}/cancel"),
        *(f"{ana}/{action}" for action in actions),
    ]
    for path in paths:
        for token in ("", "é", others):
            page = await admin.post(path, form_token=token, key=quick_api.key)
            assert (page.status, "out of date" in page.text) == (403, True), path
    assert (await quick_api.export("ana"))["held_since"] is None


async def test_sign_in_is_refused_without_the_cookie_or_from_another_site(visit, quick_api):
    visitor = await visit(quick_api, signed_in=False)
    form = await visitor.get()
    visitor.http.headers["Sec-Fetch-Site"] = "same-site"
    assert (await visitor.submit(form, "/sign-in", key=quick_api.key)).status == 403
    stranger = await visit(quick_api, signed_in=False)
    assert (await stranger.submit(form, "/sign-in", key=quick_api.key)).status == 403
    assert not stranger.http.cookies


@pytest.mark.parametrize(
    ("path", "status", "kind"),
    [
        ("", 200, "text/html"),
        ("/", 200, "text/html"),
        ("/console.css", 200, "text/css"),
        ("/receipt-key", 200, "text/plain"),
        ("/nowhere", 404, "text/html"),
        ("/callers/%00", 404, "text/html"),
        ("/sign-out", 404, "text/html"),
    ],
)
async def test_every_answer_forbids_scripts_frames_and_caching(admin, path, status, kind):
    page = await admin.get(path)
    headers = page.response.headers
    assert (page.status, headers["content-type"].partition(";")[0]) == (status, kind)
    policy = headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "frame-ancestors 'none'", "form-action 'self'"} <= set(policy)
    assert not any("script" in rule or "unsafe" in rule for rule in policy)
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")


async def test_an_unexpected_failure_is_a_page_that_tells_nothing(
    admin, quick_api, ana, embedded_stack, monkeypatch
):
    async def broken(*_, **__):
        raise KeyError("something private")

    await quick_api.add("ana", "Is vegetarian")
    monkeypatch.setattr(embedded_stack.gateway.caller_data, "export", broken)
    page = await admin.get(ana)
    assert (page.status, page.response.headers["cache-control"]) == (500, "no-store")
    assert "Something went wrong" in page.text
    assert "private" not in page.text
    assert (await quick_api.http.get("/v1/users/ana/export")).json()["code"] == "internal_error"


@pytest.mark.parametrize("body", [b"a" * (limits.BODY_BYTES + 1), b"a=1&" * 100], ids=len)
async def test_an_oversized_form_is_refused(admin, body):
    page = Page(await admin.http.post("/console/sign-in", content=body))
    assert (page.status, "Too large" in page.text) == (413, True)


async def test_the_keys_rate_limit_holds(new_stack):
    async with new_stack(requests_per_second=1) as stack:
        visitor = Visitor(stack.url)
        async with visitor.http:
            await visitor.sign_in((await stack.api()).key)
            pages = [await visitor.get("/nowhere") for _ in range(20)]
    refused = next(page for page in pages if page.status == 429)
    assert "Too many requests" in refused.text
    assert refused.response.headers["retry-after"] == "1"


async def test_the_console_is_not_part_of_the_api(quick_api):
    assert not [
        path for path in (await quick_api.get("/openapi.json"))["paths"] if "console" in path
    ]
