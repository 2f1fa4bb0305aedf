"""The endpoint is a route of the gateway, with its limits and errors."""

import subprocess
import sys

import pytest

from callmemory import limits
from gateway.rate_limit import RateLimit
from tests.support.mcp import MODES, mcp_client

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture
async def token(quick_api):
    return (await quick_api.start("ana", call_id="c1"))["call_token"]


@pytest.fixture
def post(quick_api, token):
    def post(*, token=token, headers=(), **body):
        headers = {"Authorization": f"Bearer {token}", **dict(headers)}
        return quick_api.http.post("/mcp", headers=headers, **body or {"json": LIST})

    return post


@pytest.mark.parametrize("mode", MODES)
async def test_it_works_behind_a_real_host_name(quick_api, token, mode):
    async with mcp_client(quick_api.url, token, mode, Host="memory.example.com") as client:
        assert (await client.list_tools()).tools


async def test_a_request_needs_no_session_and_gets_none(quick_api, post):
    response = await post()
    assert response.json()["result"]["tools"]
    assert "mcp-session-id" not in response.headers
    assert (await quick_api.http.get("/mcp")).status_code == 405


async def test_a_grant_cannot_be_written_into_a_token(post, token):
    claims, _, signature = token.rpartition(".")
    response = await post(token=f"{claims}.forget.{signature}")
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


async def test_a_grant_opens_no_other_route(quick_api):
    started = await quick_api.start("ana", call_id="c1", token_grants=["forget", "consent"])
    headers = {"Authorization": f"Bearer {started['call_token']}"}
    for action, body in ("forget", {"about": "cabin"}), ("consent", {"consent": {"memory": True}}):
        response = await quick_api.http.post(f"/v1/calls/c1/{action}", json=body, headers=headers)
        assert response.json()["code"] == "role_missing"


async def test_bad_requests_get_the_gateways_errors(post):
    for code, request in {
        "body_too_large": {"content": b" " * (limits.BODY_BYTES + 1)},
        "nested_too_deeply": {"content": b"[" * 40 + b"]" * 40},
        "malformed_json": {"content": b"{"},
        "invalid_request": {"json": [LIST]},
        "another_origin": {"headers": {"Origin": "https://elsewhere.example"}},
    }.items():
        assert (await post(**request)).json()["code"] == code


async def test_the_rate_limit_applies(post, monkeypatch):
    admit = RateLimit.admit
    monkeypatch.setattr(RateLimit, "admit", lambda _, actor: admit(RateLimit(0), actor))
    response = await post()
    assert (response.status_code, response.headers["retry-after"]) == (429, "1")


def test_no_command_or_gateway_loads_the_sdk_as_it_starts():
    program = (
        "import sys, gateway.cli.main, gateway.app as app; "
        "app.Gateway(); sys.exit('mcp' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
