"""Which tool calls count as something done for the caller."""

from datetime import UTC, datetime

import pytest

from callmemory.calls.conversation import Conversation, Speech, ToolUse
from callmemory.extraction.builtin import checks
from callmemory.extraction.port import Fact
from callmemory.memories.memory import Kind


def verdict(result, reply="Anything else?", name="book_table", **more):
    """What the evidence check makes of a fact that rests on the tool alone."""
    turns = (
        Speech(role="caller", text="A table for four, please."),
        ToolUse(name=name, status="ok", arguments={"guests": 4}, result=result, **more),
        Speech(role="agent", text=reply),
    )
    fact = Fact(
        text="Booked table: guests 4",
        kind=Kind.DECISION,
        quote=name,
        turns=(1,),
        confirmed_by="system",
    )
    call = Conversation(turns=turns, started_at=datetime(2026, 3, 10, tzinfo=UTC))
    checked = checks.check(fact, call)
    return "kept" if isinstance(checked, Fact) else checked


@pytest.mark.parametrize("flag", ["isError", "is_error", "hasError", "has_errors"])
def test_an_error_flag_is_read_however_it_is_spelt(flag):
    content = [{"type": "text", "text": "Table 4"}]
    assert verdict({flag: True, "content": content}) == "tool_failed"
    assert verdict({flag: False, "content": content}) == "kept"


@pytest.mark.parametrize(
    ("result", "reply"),
    [
        ("The restaurant is full", "I'm sorry, we are full that night."),
        ("All tables are booked", "I'm afraid that Friday is booked."),
        ("Closed on Mondays", "We don't open then. Would Tuesday do?"),
        ("Nothing before 22:00", "Would ten o'clock work instead?"),
        ("Das Restaurant ist voll", "Das geht leider nicht."),
    ],
)
def test_a_result_of_bare_words_has_failed_if_the_agent_says_so(result, reply):
    assert verdict(result, reply) == "tool_failed"


@pytest.mark.parametrize(
    ("result", "reply"),
    [
        ("Table 12, by the window", "You're booked. Sorry, there is no parking."),
        ("Table 12, by the window", "Sorry for the wait. No problem, see you then."),
        ("The table is reserved", "Don't forget that we close at ten."),
        ({"table": 12}, "I'm sorry, could you repeat that?"),
    ],
)
def test_an_apology_for_something_else_undoes_no_booking(result, reply):
    assert verdict(result, reply) == "kept"


def test_a_platforms_own_tool_is_no_evidence_whatever_its_name():
    assert verdict({"status": "confirmed"}, builtin=True) == "tool_not_authoritative"


@pytest.mark.parametrize(
    "name", ["agent_swap", "update_state", "notify_condition_1_met", "confirm_dob"]
)
def test_the_well_known_ones_need_no_flag(name):
    assert verdict({"status": "success"}, name=name) == "tool_not_authoritative"
