"""Which of a Pipecat pipeline's tool calls count as something done for the caller."""

import asyncio
import sys

import pytest
from mcp import StdioServerParameters
from pipecat.adapters.llm.schemas.direct_function import tool_options
from pipecat.flows import FlowManager
from pipecat.frames import frames
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.mcp_service import MCPClient

from tests.client import restaurant_mcp
from tests.client.line import call_from, learned, transcript
from tests.client.pipecat_pipelines import ScriptedModel, pipeline

BOOK = ("book_table", {"day": "Friday"})


async def test_an_mcp_servers_refusal_is_no_booking_though_only_its_words_arrive(memory):
    server = StdioServerParameters(command=sys.executable, args=[restaurant_mcp.__file__])
    call = call_from(memory)
    model = ScriptedModel(
        BOOK, "I'm sorry, we are full.", ("book_table", {"day": "Sunday"}), "See you then."
    )
    async with (
        MCPClient(server) as mcp,
        pipeline(call, model, (await mcp.tools()).standard_tools) as phone,
    ):
        await phone.say("Is there a table?")
        await phone.say("Try another day too.")
    assert ("book_table", "ok", "The restaurant is full") in await transcript(memory, call)
    (booking,) = await learned(memory, call)
    assert "Sunday" in booking


@pytest.mark.parametrize(
    "result", [{"isError": True}, {"is_error": True}, '{"success": false}', "not offered"], ids=str
)
async def test_a_failure_that_is_returned_is_a_failure(memory, result):
    async def book_table(params: FunctionCallParams, day: str):
        """Book a table."""
        await params.result_callback(result)

    call = call_from(memory)
    tools = [] if result == "not offered" else [book_table]
    async with pipeline(call, ScriptedModel(BOOK), tools) as phone:
        await phone.say("Hello.")
    assert (await transcript(memory, call))[1][:2] == ("book_table", "error")


async def test_a_result_for_which_the_model_never_asked_is_not_recorded(memory):
    call = call_from(memory)
    async with pipeline(call, ScriptedModel()) as phone:
        await phone.heard(frames.FunctionCallResultFrame("book_table", "9", {}, {"table": 4}))
        await phone.say("Hello.")
    assert await transcript(memory, call) == [("caller", "Hello."), ("agent", "Noted.")]


async def test_stopping_a_running_tool_cancels_no_booking(memory):
    @tool_options(cancel_on_interruption=False, cancellable_by_llm=True)
    async def book_table(params: FunctionCallParams, day: str):
        """Book a table."""
        await params.result_callback(
            "Looking", properties=frames.FunctionCallResultProperties(is_final=False)
        )
        await asyncio.Future()

    call, model = call_from(memory), ScriptedModel(BOOK, "One moment.", ("cancel_book_table", {}))
    async with pipeline(call, model, [book_table]) as phone:
        await phone.say("Hello.")
        await phone.say("Stop.")
    assert "cancel_book_table" in str(await transcript(memory, call))
    assert await learned(memory, call) == []


async def test_a_flows_move_to_another_node_is_no_booking(memory):
    async def book_table(flow_manager: FlowManager, day: str):
        """Go on to take the booking's details."""
        return None, {"name": "details", "task_messages": []}

    call, model = call_from(memory), ScriptedModel(BOOK)
    async with pipeline(call, model) as phone:
        flow = FlowManager(worker=phone.worker, llm=model, context_aggregator=phone.aggregators)
        await flow.initialize({"name": "start", "task_messages": [], "functions": [book_table]})
        await phone.send()
    assert ("book_table", "ok", {"status": "acknowledged"}) in await transcript(memory, call)
    assert await learned(memory, call) == []
