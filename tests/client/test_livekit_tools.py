"""Which of a LiveKit session's tool calls count as something done for the caller."""

import asyncio
import sys

import pytest
from livekit.agents import RunContext, ToolError, function_tool, mcp
from livekit.agents.beta.toolsets import ToolProxyToolset
from livekit.agents.llm import ToolFlag

from tests.client import restaurant_mcp
from tests.client.line import call_from, learned, transcript
from tests.client.livekit_sessions import ScriptedModel, session_of

BOOK = ("book_table", {"day": "Friday"})


async def tools_of(memory, call):
    return [turn for turn in await transcript(memory, call) if turn[0] not in {"caller", "agent"}]


@pytest.mark.parametrize(
    ("ending", "recorded"),
    [
        (ToolError("Full"), ("error", "Full")),
        (OSError("db.internal refused"), ("error", "An internal error occurred")),
        ({"isError": True}, ("error", {"isError": True})),
        (False, ("error", False)),
        ({"table": 4}, ("ok", {"table": 4})),
    ],
    ids=str,
)
async def test_a_tool_that_reports_progress_is_judged_by_how_it_ends(memory, ending, recorded):
    @function_tool
    async def book_table(ctx: RunContext, day: str):
        """Book a table."""
        await ctx.update("Checking")
        await may_end.wait()
        if isinstance(ending, Exception):
            raise ending
        return ending

    call, may_end, ended = call_from(memory), asyncio.Event(), asyncio.Event()
    async with session_of(call, ScriptedModel(BOOK, "One moment."), [book_table]) as session:
        await session.run(user_input="Hello.")
        session.on("tool_execution_updated", lambda _: ended.set())
        may_end.set()
        await ended.wait()
        await session.wait_for_idle()
    assert await tools_of(memory, call) == [("book_table", *recorded)]
    assert len(await learned(memory, call)) == (recorded[0] == "ok")


async def test_a_duplicate_that_is_turned_away_and_a_cancelled_call_book_nothing(memory):
    @function_tool(on_duplicate="reject", flags=ToolFlag.CANCELLABLE)
    async def book_table(ctx: RunContext, day: str):
        """Book a table."""
        await ctx.update("Checking")
        await asyncio.Future()

    call = call_from(memory)
    model = ScriptedModel(BOOK, "Wait.", BOOK, "Wait.", ("lk_agents_cancel_task", {"call_id": "1"}))
    async with session_of(call, model, [book_table]) as session:
        for text in ("Hello.", "Again.", "Stop."):
            await session.run(user_input=text)
    assert [turn[:2] for turn in await tools_of(memory, call)] == [
        ("book_table", "error"),
        ("book_table", "error"),
        ("lk_agents_cancel_task", "ok"),
    ]
    assert await learned(memory, call) == []


async def test_a_tool_behind_a_proxy_is_recorded_as_itself(memory):
    @function_tool
    async def book_table(day: str):
        """Book a table."""
        return {"table": 4}

    call = call_from(memory)
    model = ScriptedModel(("call_tool", {"name": BOOK[0], "parameters": BOOK[1]}))
    async with session_of(call, model, [ToolProxyToolset(id="all", tools=[book_table])]) as session:
        await session.run(user_input="Hello.")
    assert await tools_of(memory, call) == [("book_table", "ok", {"table": 4})]
    assert len(await learned(memory, call)) == 1


async def test_an_mcp_servers_booking_counts_and_its_refusal_does_not(memory):
    server = mcp.MCPServerStdio(
        sys.executable, [restaurant_mcp.__file__], client_session_timeout_seconds=60
    )
    call, model = call_from(memory), ScriptedModel(BOOK, ("book_table", {"day": "Sunday"}))
    async with session_of(call, model, [mcp.MCPToolset(id="mcp", mcp_server=server)]) as session:
        await session.run(user_input="Hello.")
    (booking,) = await learned(memory, call)
    assert "Sunday" in booking
