"""A summary is not served while a memory contradicts it."""

import pytest

from callmemory.memories.history import with_status, without_call
from callmemory.memories.memory import Status
from tests.consolidation.account import NOW, Account, fact

BOOKING = {"kind": "commitment", "key": "booking:7"}
CONFIRMED, CALLED_OFF = "Has a reservation for Friday.", "Cancelled the table for Friday."


@pytest.fixture
def account():
    return Account()


@pytest.fixture
def booked(account):
    account.call(fact("Booked a table on Friday", **BOOKING), summary=CONFIRMED)
    return account


def test_only_the_cancellation_is_told_until_its_call_is_deleted(booked):
    booked.call(fact("Cancelled", status="closed", **BOOKING), summary=CALLED_OFF)
    assert booked.summaries == [CALLED_OFF]
    booked.known.put(without_call(booked["table"], {"call-2"}))
    assert CONFIRMED in booked.summaries


def test_a_person_who_closes_a_matter_sets_its_summary_aside(booked):
    booked.known.put(with_status(booked["table"], Status.CLOSED, NOW))
    assert booked.summaries == []


def test_a_booking_that_is_moved(booked):
    booked.call(fact("Booked a table on Sunday", **BOOKING), summary="Moved Friday to Sunday.")
    assert booked.summaries == ["Moved Friday to Sunday."]


def test_a_matter_opened_and_closed_in_one_call_keeps_its_summary(account):
    booking = fact("Booked a table on Friday", **BOOKING)
    account.call(booking, fact("Cancelled", status="closed", **BOOKING), summary=CALLED_OFF)
    assert account.summaries == [CALLED_OFF]


@pytest.mark.parametrize(
    ("wrong", "right", "summary", "is_served"),
    [
        ("I live at 14 Mill Lane", "I live at 40 Mill Lane", "Wants it sent to 14 Mill Ln.", False),
        ("I live at fourteen Mill Lane", "I live at 40 Mill Lane", "Is at 14 Mill Lane.", False),
        ("I have a dog", "I do not have a dog", "Asked about cover for their dog.", False),
        ("I live at 14 Mill Lane", "I live at 40 Mill Lane", "Asked about the bill.", True),
        ("I live at 14 Mill Lane", "I live at 14 Mill Lane, Leeds", "Is at 14 Mill Lane.", True),
        ("I live in Leeds", "Is based in York", "Asked about live television.", True),
    ],
)
def test_after_a_correction(account, wrong, right, summary, is_served):
    account.call(fact(wrong), summary=summary)
    account.correct(wrong, right)
    assert account.summaries == [summary] * is_served


def test_other_calls_summaries_must_state_the_old_value(account):
    account.call(fact("I live at 14 Mill Lane"))
    account.call(summary="Asked for a visit to 14 Mill Lane.")
    account.call(summary="Disputed a charge of 14 pounds.")
    account.call(fact("I live at 2 Oak Street", "replace", ["Mill"]))
    account.call(summary="Asked for post to 14 Mill Lane to be forwarded.")
    assert [text.split()[0] for text in account.summaries] == ["Disputed", "Asked"]
    assert "forwarded" in account.summaries[1]


def test_what_has_ended(account):
    account.call(fact("I own a van"), summary="Asked about insuring their van.")
    account.call(fact("I sold the van", "retire", ["van"]), summary="Has sold the van.")
    assert account.summaries == ["Has sold the van."]
