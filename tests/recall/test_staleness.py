"""What a greeting leaves out although nothing has closed it."""

from datetime import timedelta

import pytest

from callmemory.memories.memory import Kind, Revision, Statement, Status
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


def booking(days_ago, day, reference="R-3", text="Booked table", **state):
    state |= {"key": f"ref:{reference}", "passes_at": ago(-day)}
    return note(f"{text}: id {reference}", days_ago, Kind.COMMITMENT, **state)


def revised(old, text, days_ago, **state):
    earlier = Revision(
        **old.model_dump(include=set(Statement.model_fields)),
        ended_at=ago(days_ago),
        reason="replaced",
    )
    return note(text, days_ago, old.kind, revisions=(earlier,), **state)


@pytest.mark.parametrize(("kind", "stays"), [(Kind.PREFERENCE, False), (Kind.CONSTRAINT, True)])
def test_what_was_of_that_day_goes_with_the_next_call_unless_it_may_be_a_need(kind, stays):
    assert is_given(memory("Not too early", kind=kind, passing=True, days_ago=20), call(5)) is stays


def test_what_was_said_for_a_booking_goes_when_that_is_over_or_changed():
    party = memory("Twelve people", kind=Kind.CONSTRAINT, passing=True, days_ago=9)
    assert is_given(party, booking(9, 5))
    assert not is_given(party, booking(9, -1))
    assert not is_given(party, revised(booking(9, 5), "Changed", 2, key="a:1", passes_at=ago(-5)))
    assert is_given(memory("I'm away until June", passes_at=ago(-90), days_ago=9), booking(9, -1))


def test_a_remark_goes_with_the_ticket_that_its_call_closed():
    remark = memory("An engineer came round", passing=True, days_ago=2)
    assert is_given(remark, ticket(2))
    assert not is_given(remark, ticket(2).model_copy(update={"status": Status.CLOSED}))


def test_a_chased_promise_gives_way_to_what_that_call_arranged():
    first = memory("Renee will call", kind=Kind.COMMITMENT, due_at=ago(15), days_ago=20)
    evidence = (*first.evidence, first.evidence[0].model_copy(update={"said_at": ago(5)}))
    chased = first.model_copy(update={"evidence": evidence})
    assert is_given(chased)
    assert not is_given(chased, booking(5, 3))


def test_a_call_in_time_on_the_day_is_taken_for_the_promised_one():
    def promise(text):
        return memory(text, kind=Kind.COMMITMENT, due_at=ago(9.9), days_ago=12)

    assert not is_given(promise("Dr Shah will ring"), call(10))
    assert is_given(promise("A part will be posted"), call(10))


def test_good_news_in_other_words_takes_out_only_what_has_fallen_due():
    news = memory("Got it, thanks", kind=Kind.ISSUE, status=Status.CLOSED, days_ago=8)
    assert not is_given(note("Refund", 9, Kind.COMMITMENT, due_at=ago(2)), news)
    assert is_given(note("Refund", 9, Kind.COMMITMENT, due_at=ago(-2)), news)


@pytest.mark.parametrize(("deed", "stays"), [("Took payment", False), ("Sent update", True)])
def test_a_ticket_goes_once_a_later_call_has_paid_for_the_job(deed, stays):
    done = note(f"{deed}: job J-1", 5, Kind.COMMITMENT, status=Status.CLOSED)
    assert is_given(ticket(20), done) is stays


def test_a_ticket_whose_visit_is_over_goes_with_the_next_call_about_something_else():
    assert is_given(ticket(30), booking(30, -25))
    assert not is_given(ticket(30), booking(30, -25), call(10))


def test_a_booking_goes_when_it_is_moved_under_a_new_reference():
    old, moved = booking(20, 30), booking(5, 40, "R-9", "Rescheduled table")
    assert not is_given(old, moved)
    assert not is_given(old, booking(5, 40, "R-9", "Booked table: replaces R-3"))
    assert is_given(old, booking(5, 40, "R-9"))
    assert is_given(old, booking(5, 40, "R-9", "Rescheduled flight"))
    assert is_given(old, booking(19, 31, "R-4"), moved)


@pytest.mark.parametrize(
    ("old", "news", "stays"),
    [
        ("I've got a Hilux", memory("Sold the Hilux, got a Ranger"), False),
        ("I've got a Hilux", memory("I haven't sold the Hilux"), True),
        ("I've got a Hilux", memory("I sold the caravan"), True),
        ("My insurance is Delta", note("Updated insurance: MetLife", 1), False),
        ("My insurance is Delta", note("Updated vehicle: Kia", 1), True),
    ],
)
def test_what_the_caller_has_parted_with_is_left_out(old, news, stays):
    assert is_given(memory(old, days_ago=60), news) is stays


def test_a_new_wish_outdates_a_preference_on_its_subject_but_not_a_need():
    news = memory("Ground floor from now on", kind=Kind.PREFERENCE)
    assert not is_given(memory("I like a high floor", kind=Kind.PREFERENCE, days_ago=60), news)
    assert is_given(memory("I like a firm pillow", kind=Kind.PREFERENCE, days_ago=60), news)
    assert is_given(memory("No carpet on the floor", kind=Kind.CONSTRAINT, days_ago=60), news)


def test_the_callers_words_go_with_the_setting_that_was_made_for_them():
    wish = memory("Leave parcels in the porch", kind=Kind.PREFERENCE, days_ago=60)
    setting = note("Set safe place: porch", 60)
    assert is_given(wish, setting)
    assert not is_given(wish, revised(setting, "Set safe place: locker", 5))


def test_a_summary_goes_once_a_tool_has_done_anything_since():
    summary = memory("Froze card.", kind=Kind.SUMMARY, days_ago=20)
    assert is_given(summary, call(19))
    assert not is_given(summary, note("Unfroze card: debit", 19))


def test_the_bare_name_of_someone_else_goes_with_the_next_call_unless_they_are_speaking():
    name = memory("My name is Bisi", field="name", value="Bisi", about="Bisi", days_ago=30)
    assert is_given(name)
    assert not is_given(name, call(5))
    assert Brief([name, call(5)], [], NOW, "Bisi").by_importance()[0].memory is name


@pytest.mark.parametrize(
    "change", ["Changed days: from Mon, to Wed", "Changed course: level advanced, tutor Sandra"]
)
def test_an_enrolment_goes_when_one_of_its_values_is_changed(change):
    enrolment = note("Enrolled: level basic, tutor Keith, days Mon, id N-44", 90, key="ref:N-44")
    assert is_given(enrolment, note("Changed contact: name Bisi, type home", 10))
    assert not is_given(enrolment, note(change, 10))


def test_a_wish_goes_with_the_setting_that_was_made_for_it():
    wish = memory("Leave things with my neighbour", kind=Kind.PREFERENCE, days_ago=90)
    setting = note("Set safe place: neighbour at 19", 90)
    assert is_given(wish, setting)
    assert not is_given(wish, setting, note("Set safe place: Station locker", 10))


def test_a_need_for_the_future_outdates_a_wish_on_its_subject():
    wish = memory("I like a high floor", kind=Kind.PREFERENCE, days_ago=90)
    assert not is_given(wish, memory("Low floor in future", kind=Kind.CONSTRAINT, days_ago=10))


def test_how_a_visitor_is_related_goes_with_their_name():
    introduction = memory("I'm Olwen's nephew", about="Rhodri", days_ago=30)
    assert is_given(introduction)
    assert not is_given(introduction, call(10))


def test_a_problem_that_a_look_up_found_under_way_lasts_like_a_ticket():
    problem = memory("My case is missing (ref BG-5)", kind=Kind.ISSUE, days_ago=70)
    assert not is_given(problem)
    assert is_given(problem, note("Ref BG-5: status tracing", 70, Kind.ISSUE))
