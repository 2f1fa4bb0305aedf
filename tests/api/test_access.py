"""Every route, with each wrong role, with a call token, and with another tenant's key."""

import pytest

from callmemory.tenants.tenant import Role
from gateway.app import Gateway
from tests.support.receiver import subscribed
from tests.support.stack import eventually

IDENTITY = {"identity": {"user_id": "ana", "method": "login"}}
ERASE = {"user_id": "ana", "scope": "user"}
VOICE, TOKEN, DATA, COMPLIANCE = {"voice"}, {"voice", "call token"}, {"data"}, {"compliance"}
ROUTES = {
    ("POST", "/v1/calls"): (VOICE, {"call_id": "c1", **IDENTITY}),
    ("POST", "/v1/imports"): (VOICE, {"call_id": "c2", "turns": [], **IDENTITY}),
    ("GET", "/v1/users"): (DATA | COMPLIANCE, None),
    ("GET", "/v1/calls"): (DATA | COMPLIANCE, None),
    ("GET", "/v1/deletions"): (COMPLIANCE, None),
    ("GET", "/v1/calls/{call_id}"): (VOICE | DATA | COMPLIANCE, None),
    ("POST", "/v1/calls/{call_id}/turns"): (TOKEN, {"turns": []}),
    ("POST", "/v1/calls/{call_id}/recall"): (TOKEN, {}),
    ("POST", "/v1/calls/{call_id}/end"): (TOKEN, {}),
    ("POST", "/v1/calls/{call_id}/verify"): (VOICE, IDENTITY),
    ("POST", "/v1/calls/{call_id}/code"): (VOICE, {"user_id": "ana"}),
    ("POST", "/v1/calls/{call_id}/consent"): (VOICE, {"consent": {"memory": False}}),
    ("POST", "/v1/calls/{call_id}/forget"): (VOICE, {"about": "cabin"}),
    ("POST", "/v1/calls/{call_id}/retry"): (VOICE, None),
    ("PUT", "/v1/calls/{call_id}/audio"): (VOICE, "audio"),
    ("GET", "/v1/calls/{call_id}/audio"): (COMPLIANCE, None),
    ("POST", "/v1/users/{user_id}/recall"): (DATA, {}),
    ("GET", "/v1/users/{user_id}/memories"): (DATA, None),
    ("GET", "/v1/users/{user_id}/profile"): (DATA, None),
    ("POST", "/v1/users/{user_id}/memories"): (DATA, {"memories": [{"text": "Has a cat"}]}),
    ("PATCH", "/v1/users/{user_id}/memories/{memory_id}"): (
        DATA | COMPLIANCE,
        {"text": "Has a cat"},
    ),
    ("POST", "/v1/users/{user_id}/import"): (DATA, {}),
    ("POST", "/v1/users/{user_id}/merge"): (DATA | COMPLIANCE, {"from_user_id": "ben"}),
    ("GET", "/v1/merges/{merge_id}"): (DATA | COMPLIANCE, None),
    ("GET", "/v1/users/{user_id}/export"): (COMPLIANCE, None),
    ("GET", "/v1/users/{user_id}/consent"): (VOICE | DATA | COMPLIANCE, None),
    ("PUT", "/v1/users/{user_id}/consent"): (VOICE | COMPLIANCE, {"memory": False}),
    ("PUT", "/v1/users/{user_id}/hold"): (COMPLIANCE, None),
    ("DELETE", "/v1/users/{user_id}/hold"): (COMPLIANCE, None),
    ("POST", "/v1/deletions"): (COMPLIANCE, ERASE),
    ("POST", "/v1/deletions/preview"): (COMPLIANCE, ERASE),
    ("GET", "/v1/deletions/{deletion_id}"): (COMPLIANCE, None),
    ("POST", "/v1/deletions/{deletion_id}/cancel"): (COMPLIANCE, None),
    ("GET", "/v1/receipt-key"): (COMPLIANCE, None),
    ("GET", "/v1/audit"): (COMPLIANCE, None),
    ("POST", "/mcp"): ({"call token"}, {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    ("GET", "/v1/events"): (DATA | COMPLIANCE, None),
    ("GET", "/v1/events/{event_id}"): (DATA | COMPLIANCE, None),
    ("POST", "/v1/events/resend"): (DATA | COMPLIANCE, None),
    ("POST", "/v1/events/{event_id}/resend"): (DATA | COMPLIANCE, None),
}
# These authenticate in their vendors' ways, and have such tests of their own.
OTHER_WAYS_IN = ("/v1/webhooks/", "/v1/Stores/")


@pytest.fixture
async def owner(stack, api):
    """A tenant with one of everything, and the ids that name them."""
    async with subscribed(stack, api):
        (memory,) = await api.add("ana", "Owns a cabin")
    token = (await api.start("ana", call_id="c1", metadata={"topic": "cabin"}))["call_token"]
    await api.request("PUT", "/v1/calls/c1/audio", content=b"cabin")
    await api.request("PUT", "/v1/users/ben/hold")
    deletion = await api.post("/v1/deletions", ERASE | {"user_id": "ben"})
    await api.add("old", "Owns a van")
    ids = {
        "merge_id": (await api.merge("old", into="new"))["merge_id"],
        "call_id": "c1",
        "user_id": "ana",
        "memory_id": memory["id"],
        "event_id": (await api.get("/v1/events"))["events"][0]["event_id"],
        "deletion_id": deletion["deletion_id"],
    }
    return api, ids, token


async def holdings(api, ids):
    export = await api.export("ana")
    return export | {"exported_at": None}, (await api.get(f"/v1/deletions/{ids['deletion_id']}"))[
        "status"
    ]


async def send(api, key, route, ids):
    headers = {"Authorization": f"Bearer {key}"}
    return await api.http.request(
        route[0], route[1].format(**ids), json=ROUTES[route][1], headers=headers
    )


def test_the_table_has_every_route():
    paths = {
        p: methods
        for p, methods in Gateway().openapi()["paths"].items()
        if not p.startswith(OTHER_WAYS_IN)
    }
    assert {(method.upper(), path) for path, methods in paths.items() for method in methods} == set(
        ROUTES
    )


async def test_each_wrong_role_is_refused_everywhere(stack, owner):
    api, ids, token = owner
    keys = {
        role: (await stack.api(api.tenant, roles=[role])).key for role in Role if role != Role.ADMIN
    }
    before = await holdings(api, ids)
    for route, (allowed, _) in ROUTES.items():
        for role, key in (keys | {"call token": token}).items():
            if role not in allowed:
                assert (await send(api, key, route, ids)).json()["code"] == "role_missing", (
                    route,
                    role,
                )
        for key in ("cmk_unknown", token[:-1] + ("0" if token[-1] != "0" else "1")):
            assert (await send(api, key, route, ids)).status_code == 401, route
    assert await holdings(api, ids) == before


async def test_a_call_token_that_was_cut_short_is_not_called_an_api_key(owner):
    api, ids, token = owner
    refusal = (await send(api, token[:-5], ("POST", "/mcp"), ids)).json()
    assert "call token was altered" in refusal["detail"]


async def test_another_tenants_key_reaches_nothing(stack, owner):
    api, ids, _ = owner
    before = await holdings(api, ids)
    for route in ROUTES:
        response = await send(api, (await stack.api()).key, route, ids)
        assert "cabin" not in response.text, route
        if route[1] == "/mcp":  # It takes no key. tests/mcp tries another tenant's token.
            assert response.status_code == 403
            continue
        assert ids["event_id"] not in response.text, route
        names_ours = any(
            f"{{{name}}}" in route[1]
            for name in ("call_id", "memory_id", "deletion_id", "event_id")
        )
        names_ours |= "merge" in route[1]
        assert response.status_code == 404 if names_ours else response.is_success, route
    assert await holdings(api, ids) == before


async def test_a_call_token_reaches_its_own_live_call_only(owner):
    api, ids, token = owner
    await api.start("ana", call_id="c2")
    recall, end = (("POST", f"/v1/calls/{{call_id}}/{name}") for name in ("recall", "end"))
    assert "cabin" in (await send(api, token, recall, ids)).text
    assert (await send(api, token, recall, {"call_id": "c2"})).json()["code"] == "another_call"
    assert (await send(api, token, end, ids)).status_code == 202
    assert (await send(api, token, recall, ids)).json()["code"] == "call_ended"


async def test_a_revoked_key_stops_working(embedded_stack, quick_api):
    access = embedded_stack.gateway.access
    await access.revoke_key((await access.authenticate(quick_api.key)).name)

    async def is_refused():
        return (await quick_api.http.get("/v1/audit")).status_code == 401

    await eventually(is_refused)
