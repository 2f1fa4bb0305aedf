import re
from datetime import date, datetime, time

import pytest

from callmemory.extraction.builtin.classifier import Stage
from callmemory.extraction.builtin.judge.verdicts import judge_claims
from callmemory.extraction.port import Action
from callmemory.memories.memory import Kind, Status
from tests.extraction.scripts import classifier, embedder, extracted, tool
from training.examples import read_rows

MANAGER = "A: A manager will call you back by noon tomorrow."
TICKET = tool("create_ticket", {"ticket_id": "INC-1", "status": "open"}, summary="No service")
OUTAGE = ["My broadband is down.", TICKET, MANAGER, "Okay, thanks."]


def in_march(day, hour, minute=0):
    return datetime.combine(date(2026, 3, day), time(hour, minute))


def only_fact(*lines, **settings):
    (fact,) = extracted(*lines, **settings).facts
    return fact


def on(day, lines):
    return [f.model_copy(update={"said_on": date(2026, 3, day)}) for f in extracted(*lines).facts]


def closed_by(lines, *earlier_calls):
    known = [fact for day, earlier in enumerate(earlier_calls, 1) for fact in on(day, earlier)]
    verdicts = judge_claims(on(20, lines), known, embedder())
    targets = [t for verdict in verdicts if verdict.action is Action.CLOSE for t in verdict.targets]
    return [known[target].text for target in sorted(targets) if target < len(known)]


@pytest.mark.parametrize(
    "reply",
    ["Okay, but not before ten.", "Thanks.", "right you are", "Fine. Make sure they do.", "lovely"],
)
def test_a_promise_accepted_in_any_way_is_a_commitment_that_falls_due(reply):
    fact = only_fact(MANAGER, reply)
    assert fact.text.startswith("A manager will call me back by noon on 11 March 2026")
    assert (fact.kind, fact.due_at) == (Kind.COMMITMENT, in_march(11, 12))


def test_the_terms_of_an_acceptance_belong_to_the_promise():
    assert only_fact(MANAGER, "Okay, but not before ten.").text.endswith('"not before ten")')


@pytest.mark.parametrize("reply", [["I'll believe it when I see it."], ["Yeah, right."], []])
def test_a_promise_that_nobody_took_up_is_only_in_the_summary(reply):
    extraction = extracted("Hello.", MANAGER, *reply)
    assert extraction.facts == ()
    assert "A manager will call me back by noon on 11 March 2026" in extraction.summary


@pytest.mark.parametrize(
    ("said", "due"),
    [
        ("ill ring you by five on thursday", in_march(12, 17)),
        ("We'll email you the result within five working days.", in_march(17, 23, 59)),
        ("You'll have the refund by the end of the month.", in_march(31, 23, 59)),
        ("We'll call you when the part is in.", None),
    ],
)
def test_a_promise_is_due_when_its_words_say(said, due):
    assert only_fact(f"A: {said}", "Okay.").due_at == due


def test_a_problem_and_its_ticket_are_one_open_matter():
    fact = only_fact("My broadband is down.", TICKET)
    assert fact.text == "My broadband is down (ticket INC-1: No service)"
    assert (fact.kind, fact.status, fact.key) == (Kind.ISSUE, Status.OPEN, "ticket:INC-1")


@pytest.mark.parametrize(
    "lines",
    [
        [tool("close_ticket", ticket_id="INC-1")],
        [tool("get_ticket", {"status": "resolved"}, id="INC-1")],
        [tool("update_ticket", ticket_id="INC-1", status="closed")],
        [tool("get_ticket", {"status": "connection_restored"}, id="INC-1")],
        [tool("update_ticket", ticket_id="INC-1", resolution="cable repaired")],
        ["The internet is working again."],
        ["That's all sorted now."],
    ],
)
def test_closing_a_problem_closes_what_was_promised_about_it(lines):
    assert len(closed_by(lines, OUTAGE)) == 2


@pytest.mark.parametrize(
    "lines",
    [
        [tool("get_ticket", {"status": "open"}, ticket_id="INC-1")],
        [tool("get_ticket", {"status": "not yet resolved"}, ticket_id="INC-1")],
        [tool("get_ticket", {"status": "with field team"}, ticket_id="INC-1")],
        [tool("get_ticket", {"status": "engineer booked"}, ticket_id="INC-1")],
        [tool("get_ticket", {"status": "refund requested"}, ticket_id="INC-1")],
        [tool("get_ticket", {"status": "past due"}, ticket_id="INC-1")],
        [tool("close_ticket", ticket_id="INC-2")],
        [tool("close_ticket", None, "error", ticket_id="INC-1")],
        [tool("take_payment", {"status": "completed"}, amount=20)],
        ["The broadband still isn't fixed."],
        ["My parcel turned up."],
        ["My oven won't heat up.", "A: Try the fuse.", "That fixed it."],
    ],
)
def test_other_news_leaves_a_problem_open(lines):
    assert closed_by(lines, OUTAGE) == []


@pytest.mark.parametrize(
    "lines",
    [["The manager rang me back, thanks."], ["A: I'm ringing back as promised.", "Oh, hello."]],
)
def test_a_callback_that_was_made_closes_only_the_promise(lines):
    (closed,) = closed_by(lines, OUTAGE)
    assert closed.startswith("A manager will call")


def test_news_of_one_missing_thing_is_not_news_of_another():
    assert closed_by(["My parcel has turned up."], ["My refund never turned up."]) == []
    refund, parcel = on(1, ["My refund never came."]), on(9, ["My parcel never came."])
    assert judge_claims(parcel, refund, embedder())[0].action is Action.ADD


@pytest.mark.parametrize(("name", "status"), [("send_receipt", "done"), ("take_payment", "paid")])
def test_a_receipt_or_a_payment_does_not_end_its_order(name, status):
    order = [tool("place_order", {"order_id": "SO-8"}, item="chair")]
    assert closed_by([tool(name, {"status": status}, order_id="SO-8")], order) == []


@pytest.mark.parametrize(
    ("name", "status", "texts"),
    [
        ("get_claim", "offer_made", ["Claim X-5: status offer made"]),
        ("get_claim", "ok", []),
        ("get_customer", "gold", []),
        ("reissue_invoice", "queued", ["Reissue invoice: id X-5"]),
    ],
)
def test_a_status_shows_whether_a_tool_has_news(name, status, texts):
    facts = extracted(tool(name, {"status": status}, id="X-5")).facts
    assert [fact.text for fact in facts] == texts


def test_chasing_a_matter_confirms_it():
    (verdict,) = judge_claims(on(9, ["Nobody rang."]), on(1, OUTAGE), embedder())
    assert (verdict.action, verdict.targets) == (Action.CONFIRM, (1,))


def test_every_status_that_the_head_was_taught_is_read_as_taught():
    """A wrong reading closes a matter, or leaves it open for good."""
    rows = [row for row in read_rows() if row.label in set(Stage)]
    assert [row for row in rows if classifier().stage(row.clause) != row.label] == []


def test_vague_good_news_closes_neither_of_two_problems():
    assert closed_by(["That's all sorted now."], OUTAGE, ["My parcel is late."]) == []


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("I can't do tomorrow.", {"expires_on": date(2026, 3, 11)}),
        ("I'm away until the end of April.", {"expires_on": date(2026, 4, 30)}),
        ("I'm away for two weeks from Monday.", {"expires_on": date(2026, 3, 30)}),
        ("I can't do the ninth.", {"expires_on": date(2026, 4, 9)}),
        ("im not around the twentieth", {"expires_on": date(2026, 3, 20)}),
        ("I'm getting married October tenth.", {"expires_on": date(2026, 10, 10)}),
        ("I can never do Fridays.", {}),
        ("My birthday is the 4th of July.", {}),
        ("I retired today.", {}),
        ("We're moving to Leeds next month.", {"starts_on": date(2026, 4, 1)}),
        (tool("book_table", date="2026-03-14"), {"expires_on": date(2026, 3, 14)}),
        (
            tool("place_order", {"delivery": "2026-03-20"}, item="chair"),
            {"expires_on": date(2026, 3, 20)},
        ),
        (tool("book_hotel", check_in="2026-04-01", nights=3), {"expires_on": date(2026, 4, 4)}),
        (
            tool("issue_refund", {"status": "pending", "expected_by": "2026-03-17"}, amount=20),
            {"due_at": in_march(17, 23, 59)},
        ),
    ],
)
def test_dates_say_when_a_fact_starts_passes_or_falls_due(line, state):
    dates = only_fact(line).model_dump(include={"expires_on", "starts_on", "due_at"})
    assert {name: value for name, value in dates.items() if value} == state


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("I live at 14 Mill Lane.", "address", "14 Mill Lane"),
        ("We're moving to 9 Oak Road on the 1st of April.", "address", "9 Oak Road"),
        ("We're moving to 9 Oak Road in April.", "address", "9 Oak Road"),
        ("We're moving to 9 Oak Road in Leeds in two weeks.", "address", "9 Oak Road in Leeds"),
        ("We moved to 9 Oak Road three weeks ago.", "address", "9 Oak Road"),
        ("my email is jo dot marsh at example dot com", "email", "jo.marsh@example.com"),
        ("My mobile is 07700 900123.", "phone", "07700 900123"),
        (tool("update_address", old="7 Elm Road", new="2 Ash Way"), "address", "2 Ash Way"),
        (tool("change_address", line1="9 Kings Court"), "address", "9 Kings Court"),
        (tool("set_marketing", email=True), None, None),
        (tool("set_address", address="8 Birch Lane", until="2026-05-31"), None, None),
        ("My wife's email is sam@example.com.", None, None),
        ("My work address is 3 Dock Street.", None, None),
    ],
)
def test_a_fact_fills_the_callers_own_field(line, field, value):
    fact = only_fact(line)
    assert (fact.field, fact.value) == (field, value)


@pytest.mark.parametrize(
    ("lines", "about"),
    [
        (["My husband Col uses a wheelchair."], "Col"),
        (["My daughter is allergic to nuts."], "daughter"),
        (["Hi, it's his wife.", "I work nights."], "wife"),
        (["Olga's brother here.", "I work nights."], "brother"),
        (["hello olgas cousin speaking", "I work nights."], "cousin"),
        (["I'm the account holder's caregiver.", "I work nights."], "caregiver"),
        (["I'm a sales assistant.", "I work nights."], None),
        (["My wife and I run a bakery."], None),
        (["I work nights."], None),
    ],
)
def test_a_fact_says_whose_it_is(lines, about):
    assert extracted(*lines).facts[-1].about == about


@pytest.mark.parametrize(
    ("used", "kind", "status"),
    [
        (tool("open_account", {"status": "open"}, type="ISA"), Kind.DECISION, Status.OPEN),
        (tool("buy_package", {"status": "paid"}, lessons=10), Kind.COMMITMENT, Status.CLOSED),
        (tool("take_payment", {"reference": "P-991"}, amount=40), Kind.COMMITMENT, Status.CLOSED),
        (tool("amend_delivery", order_id="W-6", to="12 Beck Row"), Kind.COMMITMENT, Status.OPEN),
        (tool("refill_rx", {"status": "processing"}, drug="statin"), Kind.COMMITMENT, Status.OPEN),
        (tool("change_ticket", {"status": "confirmed"}, day="2026-04-10"), Kind.COMMITMENT, "open"),
    ],
)
def test_an_ordinary_errand_is_no_open_problem(used, kind, status):
    fact = only_fact("Yes please.", used)
    assert (fact.kind, fact.status) == (kind, status)


def test_a_change_is_not_kept_with_only_its_old_value():
    assert extracted(tool("change_class", **{"from": "Yoga", "to": "[HEALTH] swim"})).facts == ()


def test_a_booked_visit_passes_and_is_never_overdue():
    fact = only_fact("Yes please.", tool("book_exchange", {"job_id": "MX-4"}, date="2026-03-20"))
    assert (fact.expires_on, fact.due_at) == (date(2026, 3, 20), None)


def test_what_is_said_just_before_a_ticket_is_its_problem():
    fact = only_fact("My flat is on the ninth floor.", TICKET)
    assert (fact.kind, fact.key) == (Kind.ISSUE, "ticket:INC-1")


def test_a_problem_that_is_put_right_in_other_words_is_closed():
    lines = ["i cant get into the app", "A: try reinstalling it", "hang on yep that did it im in"]
    assert only_fact(*lines).status is Status.CLOSED


@pytest.mark.parametrize(
    "line",
    ["Now.", "your man did the fan but nobodys looked at the broadband", "ive been made redundant"],
)
def test_words_that_only_sound_like_an_ending_close_nothing(line):
    promise = ["A: The crew will come back within two working days.", "Okay."]
    assert closed_by([line], OUTAGE, promise) == []


def test_you_were_is_not_we_are():
    fact = only_fact("hi you were going to send the xray results over and ive not had them")
    assert fact.text.startswith("You were going to send")


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("hello grace lindqvist the sofa came with a tear", ["Grace Lindqvist"]),
        ("Good afternoon, Margaret Ellery. I'm retiring in June.", ["Margaret Ellery"]),
        ("hi its amira haddad yusufs mum", ["Amira Haddad"]),
        ("hi its colette lorettas daughter", ["Colette"]),
        ("kwabena ofori theres mould in the bathroom", ["Kwabena Ofori"]),
        ("So Paolo never called.", []),
        ("My suitcase is missing. Gray Samsonite.", []),
        ("hi its mister dhillon harjit dhillon", ["Harjit Dhillon"]),
        ("good afternoon doctor anselm richter i require a room", ["Anselm Richter"]),
        ("two seats to lisbon name is siobhan mulqueen", ["Siobhan Mulqueen"]),
        ("two seats to lisbon her name is siobhan mulqueen", []),
        ("bianca did call she said i had to give you my new insurance its aetna now", []),
        ("hello sarah the sofa came with a tear", []),
        ("Hi, Virgin Media told me to ring.", []),
        ("The Austin conference got called off.", []),
    ],
)
def test_a_full_name_after_a_greeting_is_the_callers(line, names):
    assert [fact.value for fact in extracted(line).facts if fact.field == "name"] == names


def test_a_summary_is_never_only_its_outcome():
    story = "My boiler is leaking " + "all over the kitchen floor " * 5
    assert extracted(story).summary == ""


@pytest.mark.parametrize(
    ("said", "passing"),
    [
        ("We're redecorating the kitchen.", True),
        ("I work as a nurse on a ward of the big hospital in Leeds.", False),
        ("I have a theremin.", False),
        ("I just got a puppy.", False),
        ("we just got a hamster", False),
        ("I need a ramp to get in.", False),
        ("I live in Leeds.", False),
        ("I work at the library.", False),
        ("My boiler is a Vaillant.", False),
        ("My car is a Skoda Octavia.", False),
        ("I've got two cats.", False),
        ("We've bought an electric car.", False),
        ("Vivo en Madrid.", False),
        ("I'm using a wheelchair.", False),
        ("I'm hard of hearing.", False),
    ],
)
def test_a_remark_about_the_day_is_told_from_what_lasts(said, passing):
    assert only_fact(said).passing is passing


@pytest.mark.parametrize(
    ("then", "odds", "passing"),
    [
        ("A: Okay.", 0.5, False),
        (tool("order_part", item="ramp"), 0.5, True),
        ("A: Okay.", 2, True),
        (tool("update_profile", needs="ramp"), 2, False),
        ("A: A ramp, noted.", 2, False),
    ],
)
def test_what_the_agent_does_decides_whether_a_doubtful_need_lasts(
    monkeypatch, then, odds, passing
):
    monkeypatch.setattr(classifier(), "odds_of_passing", lambda _: odds)
    facts = extracted("I can't get in without a ramp.", then).facts
    assert [fact.passing for fact in facts if fact.kind is Kind.CONSTRAINT] == [passing]


@pytest.mark.parametrize(
    ("used", "passing"),
    [
        (tool("set_letter_format", format="audio"), False),
        (tool("create_membership", {"id": "GM-2"}, plan="Anytime"), False),
        (tool("add_travel_note", country="Peru", days=10), True),
        (tool("open_gate", gate="north"), True),
    ],
)
def test_a_setting_lasts_and_a_deed_of_the_day_does_not(used, passing):
    fact = only_fact(used)
    assert (fact.kind, fact.passing) == (Kind.DECISION, passing)


def test_a_setting_whose_object_was_redacted_is_not_kept():
    assert extracted(tool("add_allergy", substance="[HEALTH]", reaction="hives")).facts == ()


def test_a_need_and_its_reason_are_one_fact():
    assert only_fact("I use a cane, I can't manage the driveway.").kind is Kind.CONSTRAINT
    assert len(extracted("My son is deaf, I can't do mornings.").facts) == 2


@pytest.mark.parametrize(
    ("used", "status"),
    [
        (tool("change_plan", {"status": "active"}, to="Fast"), Status.CLOSED),
        (tool("get_refund", {"status": "completed"}, refund_id="RF-1"), Status.CLOSED),
        (tool("get_order", {"status": "completed"}, order_id="SO-1"), Status.OPEN),
    ],
)
def test_a_problem_is_closed_by_what_a_tool_then_does_or_finds(used, status):
    assert extracted("My internet is too slow.", used).facts[0].status is status


def test_vague_good_news_does_not_close_the_ticket_that_was_just_raised():
    raised = on(20, [TICKET, "That's sorted then."])
    assert Action.CLOSE not in {v.action for v in judge_claims(raised, [], embedder())}


@pytest.mark.parametrize(
    "said",
    [
        "ive a guide dog called bramble so a driver who doesnt mind and he must come to the door",
        "I have a dog. The driver is fine. He must come to the door.",
        "I have a cat. I booked the gas engineer. She must ring before she comes.",
        "My son is at home. Your plumber knows us. He has to use the side gate.",
    ],
)
def test_a_pronoun_that_could_mean_someone_else_is_left_as_it_was_said(said):
    texts = [fact.text for fact in extracted(said).facts]
    assert not any(re.match(r"My \w+ (?:must|has to)", text) for text in texts)


def test_a_thing_does_not_come_between_a_pronoun_and_its_noun():
    facts = extracted("I have a dog in the garden. He is scared of men.").facts
    assert facts[-1].text == "My dog is scared of men"


def test_a_need_of_the_household_keeps_its_reason():
    fact = only_fact("my husband is on a ventilator we cant be without power")
    assert (fact.kind, fact.about) == (Kind.CONSTRAINT, "husband")


def test_a_lasting_need_outlives_the_booking_that_met_it():
    booking = tool("book_visit", date="2026-03-20", interpreter="Czech")
    need, _ = extracted("I need a Czech interpreter for visits.", booking).facts
    assert (need.kind, need.passing, need.expires_on) == (Kind.CONSTRAINT, False, None)


@pytest.mark.parametrize("name", ["move_service", "book_move", "schedule_home_move"])
def test_a_booked_move_is_the_address_from_its_day(name):
    fact = only_fact(tool(name, {"id": "MV-3"}, to="4 Quarry Close", date="2026-04-02"))
    assert (fact.field, fact.value, fact.key) == ("address", "4 Quarry Close", "ref:MV-3")
    assert (fact.starts_on, fact.expires_on) == (date(2026, 4, 2), None)


@pytest.mark.parametrize("to", ["2026-04-02", "2 April 2026", "Friday"])
def test_a_service_that_is_moved_to_another_day_is_no_address(to):
    assert only_fact(tool("move_service", ref="SV-2", to=to)).field is None


@pytest.mark.parametrize("name", ["enroll", "start_subscription", "create_schedule"])
def test_a_standing_arrangement_is_not_a_promise_that_lapses(name):
    assert only_fact(tool(name, {"id": "SB-7"}, frequency="monthly")).kind is Kind.DECISION


def test_a_summary_does_not_invent_what_a_tool_acted_on():
    summary = extracted("I'd like off peak membership.", tool("join", plan="Off-Peak")).summary
    assert summary.endswith("membership. Joined.")
