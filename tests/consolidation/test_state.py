"""Keys, fields, pins and corrections hold whatever the extractor's verdict is."""

from datetime import timedelta

import pytest

from callmemory.consolidation.state import with_checked_state
from callmemory.extraction.port import Fact
from callmemory.memories.history import with_status, without_call
from callmemory.memories.memory import Kind, Status
from callmemory.tenants.policy import Policy
from tests.consolidation.account import NOW, START, Account, fact, name

DUE = START + timedelta(days=3)
OUTAGE = fact("Broadband is down, ticket INC-1", kind="issue", key="ticket:INC-1", due_at=DUE)
FIXED = fact("Closed ticket INC-1", key="TICKET:inc-1", status="closed", by="system")


@pytest.fixture
def account():
    return Account()


def address(value, *verdict, **more):
    return fact(f"I live at {value}", *verdict, field="address", value=value, **more)


def test_news_of_a_ticket_keeps_the_fault_its_kind_and_its_date(account):
    account.call(OUTAGE)
    account.call(fact("Escalated ticket INC-1", key="ticket:INC-1"))
    assert account.call(fact("Assigned an engineer", key="ticket:INC-1")) == ["update"]
    (issue,) = account.known
    assert issue.text == "Broadband is down, ticket INC-1. Assigned an engineer"
    assert issue.is_overdue(NOW)


def test_a_booking_that_is_moved_has_only_its_new_date(account):
    booking = {"kind": "commitment", "key": "booking:7"}
    account.call(fact("Table on Friday", passes_at=DUE, **booking))
    account.call(fact("Table on Sunday", passes_at=NOW, **booking))
    assert [(m.text, m.passes_at) for m in account.known] == [("Table on Sunday", NOW)]


def test_a_tool_closes_by_key_and_closes_once(account):
    account.call(OUTAGE)
    assert [*account.call(FIXED), *account.call(FIXED)] == ["close", "confirm"]
    (issue,) = account.known
    assert (issue.kind, issue.status) == ("issue", "closed")
    assert issue.text == "Broadband is down, ticket INC-1. Closed ticket INC-1"


def test_a_matter_opened_and_closed_in_one_call_is_one_closed_memory(account):
    assert account.call(OUTAGE, FIXED) == ["add", "close"]


def test_the_call_that_opened_a_matter_does_not_reopen_it_by_arriving_late(account):
    account.call(FIXED, day=5)
    account.call(OUTAGE, day=2)
    assert [memory.status for memory in account.known] == ["closed"]


def test_nor_does_a_call_that_began_before_a_person_closed_it(account):
    account.call(OUTAGE)
    account.known.put(with_status(account["down"], Status.CLOSED, START + timedelta(days=9)))
    account.call(OUTAGE, day=8)
    assert account["down"].status == "closed"
    account.call(OUTAGE, day=10)
    assert account["down"].status == "open"


@pytest.mark.parametrize("verdict", ["close", "confirm", "replace", "retire"])
def test_the_callers_word_closes_it(account, verdict):
    account.call(OUTAGE)
    assert account.call(fact("It works again", verdict, ["down"], status="closed")) == ["close"]
    assert account["down"].key == "ticket:INC-1"


def test_a_fault_that_comes_back_is_a_new_matter(account):
    account.call(OUTAGE, FIXED)
    account.call(fact("Broadband has gone again", "confirm", ["down"], kind="issue"))
    assert [memory.status for memory in account.known] == ["closed", "open"]


@pytest.mark.parametrize("verdict", ["confirm", "update", "replace", "close"])
def test_no_verdict_crosses_two_keys(account, verdict):
    account.call(OUTAGE)
    assert account.call(fact("Ticket INC-2", verdict, ["down"], key="ticket:INC-2")) == ["add"]


def test_the_same_words_give_a_memory_its_key(account):
    account.call(fact("The broadband in the loft is down", kind="issue"))
    account.write(fact("Broadband down", "confirm", ["loft"], key="ticket:INC-1"))
    assert account.call(FIXED) == ["close"]


def test_what_was_carried_from_a_deleted_call_goes_with_it(account):
    account.call(OUTAGE)
    account.call(fact("It works again", "close", ["down"]))
    left = without_call(account["down"], {"call-1"})
    assert (left.text, left.key, left.due_at) == ("It works again", None, None)
    assert without_call(account["down"], {"call-2"}).is_open(NOW)


def test_a_field_has_one_value(account):
    account.call(address("14 Mill Lane"))
    assert account.call(address("14 mill lane")) == ["confirm"]
    assert account.call(address("2 Oak Street")) == ["replace"]
    assert [memory.value for memory in account.known] == ["2 Oak Street"]


def test_a_field_takes_over_a_memory_that_was_stored_without_one(account):
    account.call(fact("I live at 14 Mill Lane"))
    account.call(address("14 Mill Lane", "confirm", ["Mill"]))
    account.call(address("2 Oak Street"))
    assert account.facts == {(None, "I live at 2 Oak Street")}


def test_a_value_does_not_outlive_the_text_that_stated_it(account):
    account.call(address("14 Mill Lane"))
    account.call(fact("I have moved to Leeds", "replace", ["Mill"]))
    assert account["Leeds"].value is None


def test_the_old_address_said_before_the_move_does_not_call_it_off(account):
    account.call(address("14 Mill Lane"))
    account.call(address("2 Oak Street", starts_at=NOW))
    account.call(address("14 Mill Lane"))
    assert account["Oak"].in_force(DUE).value == "14 Mill Lane"


@pytest.mark.parametrize("verdict", ["replace", "retire", "close"])
def test_a_call_does_not_change_what_is_pinned(account, verdict):
    account.write(fact("Never ring after six"), pinned=True)
    before = account["six"]
    assert account.call(fact("Ring me any time", verdict, ["six"])) == ["discard"]
    assert list(account.known) == [before]


def test_nor_does_it_by_key_or_field_though_the_backend_does(account):
    account.write(address("14 Mill Lane"), OUTAGE, pinned=True)
    assert account.call(address("2 Oak Street"), FIXED) == ["discard", "discard"]
    assert account.write(address("2 Oak Street"), FIXED) == ["replace", "close"]
    assert all(memory.pinned for memory in account.known)


def test_a_detail_is_kept_beside_what_is_pinned(account):
    account.write(fact("Allergic to nuts"), pinned=True)
    account.call(fact("Allergic to nuts and shellfish", "update", ["nuts"]))
    assert len(account.facts) == 2


@pytest.mark.parametrize("is_aimed", [True, False])
@pytest.mark.parametrize(
    ("wrong", "right", "heard"),
    [
        ("My name is Shaun", "My name is Sean", "my name is shaun"),
        ("I live at 14 Mill Lane", "I live at 40 Mill Lane", "I live at fourteen mill lane"),
        ("i keep bees", "I keep beans", "I keep bees"),
    ],
)
def test_a_correction_holds_against_the_same_mishearing(account, wrong, right, heard, is_aimed):
    account.call(fact(wrong))
    account.correct(wrong, right)
    assert account.call(fact(heard, *(("replace", [right]) if is_aimed else ()))) == ["discard"]


def test_a_misheard_name_is_not_taken_for_another_person(account):
    account.call(name("Shaun"))
    account.correct("Shaun", "My name is Sean", field="name", value="Sean")
    account.call(name("shaun"), fact("I work nights"))
    assert account.facts == {(None, "My name is Sean"), (None, "I work nights")}


@pytest.mark.parametrize(
    ("wrong", "right", "heard"),
    [
        ("I prefer mornings", "I prefer evenings", "I prefer mornings"),
        ("I live at 14 Mill Lane", "I live at 40 Mill Lane", "I live at 14 Oak Street"),
    ],
)
def test_a_correction_does_not_hold_against_a_change(account, wrong, right, heard):
    account.call(fact(wrong))
    account.correct(wrong, right)
    assert account.call(fact(heard, "replace", [right])) == ["replace"]


@pytest.mark.parametrize(
    "state",
    [
        {"field": "shoe_size", "value": "Tom"},
        {"field": "name", "value": "4821"},
        {"field": "name"},
        {"key": "card:4111 1111 1111 1111"},
    ],
)
def test_state_that_is_undeclared_unsaid_or_secret_is_dropped(state):
    plain = Fact(text="My name is Tom", turns=(0,), confirmed_by="caller")
    assert with_checked_state(plain.model_copy(update=state), Policy()) == plain


def test_a_promise_does_not_take_in_the_need_that_it_was_made_to_fit():
    account = Account()
    account.call(fact("After two, I work nights", kind=Kind.CONSTRAINT))
    promise = fact("A manager will call after two", "update", ["nights"], kind=Kind.COMMITMENT)
    assert account.call(promise) == ["add"]
    assert account["nights"].kind is Kind.CONSTRAINT
