"""Which tool calls count as something done for the caller."""

import pytest

from callmemory.calls.conversation import ToolUse
from tests.extraction.scripts import remembered


def is_kept(result, reply="Anything else?", name="book_table", **more):
    tool = ToolUse(name=name, status="ok", arguments={"guests": 4}, result=result, **more)
    return bool(remembered("A table for four, please.", tool, f"A: {reply}"))


@pytest.mark.parametrize("flag", ["isError", "is_error", "hasError", "has_errors"])
def test_an_error_flag_is_read_however_it_is_spelt(flag):
    content = [{"type": "text", "text": "Table 4"}]
    assert not is_kept({flag: True, "content": content})
    assert is_kept({flag: False, "content": content})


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
    assert not is_kept(result, reply)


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
    assert is_kept(result, reply)


def test_a_platforms_own_tool_is_no_evidence_whatever_its_name():
    assert not is_kept({"status": "confirmed"}, builtin=True)


@pytest.mark.parametrize(
    "name", ["agent_swap", "update_state", "notify_condition_1_met", "confirm_dob"]
)
def test_the_well_known_ones_need_no_flag(name):
    assert not is_kept({"status": "success"}, name=name)
