"""Time order is code's business, whatever order the calls arrive in."""

from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from callmemory.consolidation.reconciliation import reconcile
from callmemory.consolidation.rulings import Incoming
from callmemory.extraction.port import Action, Verdict
from callmemory.memories.history import without_call
from callmemory.memories.memory import Evidence, Kind, Statement

NOW = datetime(2026, 12, 1, tzinfo=UTC)
arrivals = st.permutations(range(1, 6))


def said_in(month):
    evidence = Evidence(said_at=NOW.replace(month=month), source="voice", call_ref=f"call-{month}")
    return Incoming(Statement(text=f"value {month}", kind=Kind.FACT, evidence=(evidence,)))


def after(months, action):
    memories = []
    for month in months:
        verdict = Verdict(action=action, targets=(0,)) if memories else Verdict(action=Action.ADD)
        memories = (
            list(reconcile(memories, [said_in(month)], [verdict], NOW).changed.values()) or memories
        )
    return memories[0]


@settings(derandomize=True, max_examples=40)
@given(arrivals)
def test_the_latest_value_is_current_and_the_rest_are_history_in_order(months):
    memory = after(months, Action.REPLACE)
    assert [s.text for s in (*memory.revisions, memory)] == [f"value {n}" for n in range(1, 6)]


@settings(derandomize=True, max_examples=40)
@given(arrivals, st.sets(st.integers(1, 5), max_size=4))
def test_without_some_calls_it_is_as_if_they_never_came(months, gone):
    left = without_call(after(months, Action.REPLACE), {f"call-{month}" for month in gone})
    assert left.text == f"value {max(set(months) - gone)}"


@settings(derandomize=True, max_examples=40)
@given(arrivals)
def test_confirmations_span_first_to_last(months):
    memory = after(months, Action.CONFIRM)
    assert (memory.said_at.month, memory.confirmed_at.month, len(memory.evidence)) == (1, 5, 5)


def test_an_ending_from_before_the_last_confirmation_ends_nothing():
    assert after([3, 2], Action.RETIRE).retired_by is None
    assert after([2, 3], Action.RETIRE).retired_by.call_ref == "call-3"


def test_a_verdict_may_point_at_an_earlier_fact_of_the_same_batch():
    verdicts = [Verdict(action=Action.ADD), Verdict(action=Action.REPLACE, targets=(0,))]
    (memory,) = reconcile([], [said_in(1), said_in(1)], verdicts, NOW).changed.values()
    assert len(memory.revisions) == 1


def test_a_merged_detail_goes_with_the_call_that_gave_it():
    merge = Verdict(action=Action.UPDATE, targets=(0,), text="value 1 and value 2")
    (memory,) = reconcile([after([1], Action.ADD)], [said_in(2)], [merge], NOW).changed.values()
    assert without_call(memory, {"call-1"}).text == "value 2"
    assert without_call(memory, {"call-2"}).text == "value 1"


def test_a_date_in_the_future_does_not_freeze_a_memory():
    replace = Verdict(action=Action.REPLACE, targets=(0,))
    in_june = NOW.replace(month=6)
    (memory,) = reconcile(
        [after([11], Action.ADD)], [said_in(5)], [replace], in_june
    ).changed.values()
    assert memory.text == "value 5"
