"""What a call token's holder can do, through the official client."""

import json

import pytest
from mcp import MCPError

from callmemory_client import CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL
from tests.support.mcp import MODES, mcp_client

RECALL, FORGET, CONSENT = (tool["name"] for tool in (RECALL_TOOL, FORGET_TOOL, CONSENT_TOOL))


async def token_for(api, user, *grants, call_id="c1"):
    return (await api.start(user, call_id=call_id, token_grants=grants))["call_token"]


async def use(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    answer = json.loads(result.content[0].text)
    assert (result.structured_content, result.is_error) == (answer, not answer["ok"])
    return answer


async def recalled(client):
    return (await use(client, RECALL, query="What do they own?"))["caller_memory"]


@pytest.mark.parametrize("mode", MODES)
async def test_a_plain_token_recalls_its_own_caller_and_does_nothing_else(quick_api, mode):
    await quick_api.add("ana", "Owns a cabin")
    await quick_api.add("ben", "Owns a boat")
    async with mcp_client(quick_api.url, await token_for(quick_api, "ana"), mode) as client:
        (tool,) = (await client.list_tools()).tools
        assert (tool.name, tool.annotations.read_only_hint) == (RECALL, True)
        block = await recalled(client)
        assert "cabin" in block
        assert "boat" not in block
        assert await use(client, RECALL, query="boat", user_id="ben") == {
            "ok": False,
            "message": "user_id: Extra inputs are not permitted",
        }
        for name, arguments in (FORGET, {"everything": True}), (CONSENT, {"memory": False}):
            with pytest.raises(MCPError, match="no such tool"):
                await client.call_tool(name, arguments)
    assert await quick_api.texts("ana") == ["Owns a cabin"]


@pytest.mark.parametrize(("grant", "tool"), [("forget", FORGET_TOOL), ("consent", CONSENT_TOOL)])
async def test_a_grant_adds_its_own_tool_as_the_client_defines_it(quick_api, grant, tool):
    async with mcp_client(quick_api.url, await token_for(quick_api, "ana", grant)) as client:
        listed = (await client.list_tools()).tools
    assert [(one.name, list(one.input_schema["properties"])) for one in listed] == [
        (one["name"], list(one["parameters"]["properties"])) for one in (RECALL_TOOL, tool)
    ]


async def test_another_tenants_token_for_the_same_ids_reaches_nothing(embedded_stack, quick_api):
    (memory,) = await quick_api.add("ana", "Owns a cabin")
    await token_for(quick_api, "ana")
    other = await embedded_stack.api()
    async with mcp_client(other.url, await token_for(other, "ana", "forget")) as client:
        assert await recalled(client) == ""
        assert not (await use(client, FORGET, memory_ids=[memory["id"]]))["ok"]
    assert await quick_api.texts("ana") == ["Owns a cabin"]


async def test_the_token_reaches_an_account_only_once_it_is_verified(quick_api):
    await quick_api.add("ana", "Owns a cabin")
    async with mcp_client(quick_api.url, await token_for(quick_api, None)) as client:
        assert await recalled(client) == ""
        identity = {"user_id": "ana", "method": "login"}
        await quick_api.post("/v1/calls/c1/verify", {"identity": identity})
        assert "cabin" in await recalled(client)


async def test_forgetting_takes_the_topic_and_is_audited(api):
    await api.add("ana", "Owns a cabin", "Owns a violin")
    async with mcp_client(api.url, await token_for(api, "ana", "forget")) as client:
        assert (await use(client, FORGET, about="my cabin"))["matched"]
        assert "cabin" not in await recalled(client)
    assert await api.texts("ana") == ["Owns a violin"]
    entries = (await api.get("/v1/audit", user_id="ana"))["entries"]
    assert any(e["actor"] == "call_token" and e["action"].startswith("deletion") for e in entries)


async def test_the_backends_fixed_yes_does_not_lift_a_refusal_that_it_never_saw(quick_api):
    await quick_api.add("ana", "Owns a cabin")
    async with mcp_client(quick_api.url, await token_for(quick_api, "ana", "forget")) as client:
        assert (await use(client, FORGET, everything=True))["ok"]
    assert await quick_api.texts("ana") == []
    assert not (await quick_api.start("ana"))["consent"]["memory"]


async def test_consent_is_recorded_while_the_call_is_live_and_not_after(quick_api):
    token = await token_for(quick_api, "ana", "consent", "forget")
    async with mcp_client(quick_api.url, token) as client:
        assert not (await use(client, CONSENT, audio="no"))["ok"]
        assert "record this call" not in (await use(client, CONSENT, audio=False))["message"]
        await quick_api.post("/v1/calls/c1/end")
        for name, given in (RECALL, {}), (CONSENT, {"audio": True}), (FORGET, {"about": "cabin"}):
            assert (await use(client, name, **given))["message"] == "The call has already ended."
    consent = (await quick_api.get("/v1/calls/c1"))["consent"]
    assert consent == {"memory": True, "transcript": True, "audio": False}
