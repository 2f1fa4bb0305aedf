"""What a greeting leaves out although nothing has closed it."""

from datetime import timedelta

import pytest

from callmemory.memories.memory import Kind, Status
from callmemory.recall.brief import Brief
from tests.search.corpora import NOW, memory


def is_given(wanted, *others):
    return any(hit.memory is wanted for hit in Brief([wanted, *others], [], NOW).by_importance())


def ago(days):
    return NOW - timedelta(days=days)


def call(days_ago):
    return memory("I like jazz", days_ago=days_ago)


def note(text, days_ago, kind=Kind.DECISION, **fields):
    return memory(text, kind=kind, days_ago=days_ago, confirmed_by="system", **fields)


def ticket(days_ago):
    return memory("No heat (job J-1)", kind=Kind.ISSUE, key="job:J-1", days_ago=days_ago)


def test_an_overdue_promise_goes_once_the_caller_has_rung_and_not_chased_it():
    promise = memory("An adviser will call", kind=Kind.COMMITMENT, due_at=ago(15), days_ago=25)
    assert is_given(promise)
    assert is_given(promise, call(18))
    assert is_given(promise, call(14))
    assert not is_given(promise, call(5))


def test_a_ticket_outlasts_one_call_about_something_else():
    assert is_given(ticket(30), call(20))
    assert not is_given(ticket(30), call(20), call(10))
    assert not is_given(ticket(50), call(20))


def test_news_of_a_reference_keeps_its_problem_in_view():
    chased = memory("Nobody came (job J-1)", kind=Kind.ISSUE, days_ago=10)
    assert is_given(ticket(50), call(20), chased)


def test_good_news_in_other_words_takes_a_ticket_out_but_not_a_later_one():
    news = memory("We're toasty again", kind=Kind.ISSUE, status=Status.CLOSED, days_ago=10)
    assert not is_given(ticket(20), news)
    assert is_given(ticket(10), news)


def test_a_tools_note_does_not_repeat_its_problem():
    order = note("Ordered part: id PO-6", 2, Kind.COMMITMENT, key="order:PO-6")
    assert is_given(order)
    assert not is_given(order, memory("It leaks (order PO-6)", kind=Kind.ISSUE, days_ago=2))


def test_a_problem_goes_once_its_visit_is_over_unless_it_is_raised_again():
    def visit(days_ago, text="Booked workshop: job J-4"):
        return note(text, 30, Kind.COMMITMENT, key="job:J-4", passes_at=ago(days_ago))

    problem = memory("The brakes grind (job J-4)", kind=Kind.ISSUE, days_ago=30)
    assert is_given(problem, visit(2))
    assert not is_given(problem, visit(10))
    assert is_given(problem, visit(10, "Ordered part: eta 2026-03-01, job J-4"))
    assert is_given(memory(problem.text, kind=Kind.ISSUE, days_ago=5), visit(10))


def test_an_extra_goes_with_its_booking():
    def booking(**state):
        return note("Reserved: id R-3", 30, Kind.COMMITMENT, key="ref:R-3", **state)

    cake = note("Added order: item cake, id R-3", 20)
    assert is_given(cake, booking(passes_at=ago(-1)))
    assert not is_given(cake, booking(passes_at=ago(1)))
    assert not is_given(cake, booking(passes_at=ago(-1), status=Status.CLOSED))


@pytest.mark.parametrize(("found", "holds"), [("on hold, owner Sam", True), ("approved", False)])
def test_a_status_goes_when_a_later_look_up_finds_another(found, holds):
    first = note("Claim C-1: status on hold", 9, Kind.ISSUE)
    again = {"said_at": ago(2), "wording": f"Claim C-1: status {found}"}
    evidence = (*first.evidence, first.evidence[0].model_copy(update=again))
    assert is_given(first.model_copy(update={"evidence": evidence})) is holds


def test_a_line_that_says_nothing_alone_is_left_out_unless_it_is_a_need():
    assert not is_given(memory("I never buy those", kind=Kind.PREFERENCE))
    assert is_given(memory("I like it when you text", kind=Kind.PREFERENCE))
    assert is_given(memory("I can't carry it", kind=Kind.CONSTRAINT))


def test_what_a_later_tool_removed_is_left_out():
    added = note("Added driver: name Luke", 90)
    assert not is_given(added, note("Removed driver: name Luke", 5))
    assert is_given(added, note("Removed vehicle: Polo", 5))


@pytest.mark.parametrize(("kind", "days"), [(Kind.FACT, 14), (Kind.CONSTRAINT, 45)])
def test_what_was_of_that_day_fades(kind, days):
    assert is_given(memory("I'm in a hotel", kind=kind, passing=True, days_ago=days - 1))
    assert not is_given(memory("I'm in a hotel", kind=kind, passing=True, days_ago=days + 1))
    assert is_given(memory("I'm in a hotel", kind=kind, days_ago=400))


def test_what_is_said_to_be_for_a_while_fades_unless_the_backend_wrote_it():
    text = "Can only do afternoons at the moment"
    assert not is_given(memory(text, kind=Kind.CONSTRAINT, days_ago=100))
    assert is_given(memory(text, kind=Kind.CONSTRAINT, days_ago=100, call_ref=None))


@pytest.mark.parametrize(
    ("old", "news"),
    [
        ("I pay by cheque", note("Set payment method: direct debit", 5)),
        ("I usually come in the morning", memory("I go in the evenings these days")),
        ("My dad does pick ups", memory("My dad's not doing pick ups any more")),
    ],
)
def test_a_new_habit_takes_the_place_of_the_old(old, news):
    assert not is_given(memory(old, days_ago=15), news)
    assert is_given(memory(old, days_ago=15, about="Ana"), news)


def test_a_need_gives_way_only_to_new_hours():
    hours = memory("Don't knock before noon", kind=Kind.CONSTRAINT, days_ago=90)
    assert not is_given(hours, memory("Evenings are best now", kind=Kind.PREFERENCE))
    assert is_given(hours, memory("I swim in the mornings now"))
    print_size = memory("I need my bills in large print", kind=Kind.CONSTRAINT, days_ago=90)
    assert is_given(print_size, memory("Send my bills by post now", kind=Kind.PREFERENCE))


def test_a_summary_goes_with_the_booking_that_it_tells_of():
    summary = memory("Booked the table.", kind=Kind.SUMMARY, days_ago=20)
    assert is_given(summary, note("Booked table", 20, Kind.COMMITMENT, passes_at=ago(-1)))
    assert not is_given(summary, note("Booked table", 20, Kind.COMMITMENT, passes_at=ago(1)))


def test_a_summary_that_is_only_a_promise_lapses_like_one():
    told = 'Was told: "The agent will ring me".'
    assert is_given(memory(told, kind=Kind.SUMMARY, days_ago=40))
    assert not is_given(memory(told, kind=Kind.SUMMARY, days_ago=50))
