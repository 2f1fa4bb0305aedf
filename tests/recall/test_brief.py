"""What a greeting holds, and in which order."""

import random
from datetime import timedelta

from callmemory.memories.memory import Kind, Status
from callmemory.recall.brief import Brief
from callmemory.search.port import Hit
from tests.search.corpora import NOW, memory

DAY = timedelta(days=1)
NAME = memory("Is called Tom", field="name", value="Tom", days_ago=500)


def greeting(memories, relevant=(), limit=10):
    brief = Brief(memories, [Hit(m, 0.5) for m in relevant], NOW)
    return [hit.memory for hit in sorted(brief.by_importance()[:limit], key=brief.place)]


def many(kind, count=12):
    return [memory(f"{kind} {n}", kind=kind, days_ago=n / count) for n in range(count)]


def test_the_groups_come_in_order_however_the_memories_are_stored():
    wanted = memory("Prefers an aisle seat", days_ago=300)
    expected = [
        NAME,
        memory("Is a gold member", pinned=True, days_ago=400),
        memory("Cannot use stairs", kind=Kind.CONSTRAINT, days_ago=400),
        memory("A callback", kind=Kind.COMMITMENT, due_at=NOW - DAY, days_ago=3),
        memory("The line drops", kind=Kind.ISSUE, days_ago=2),
        memory("Rang about the line", kind=Kind.SUMMARY, days_ago=2),
        wanted,
        memory("Likes jazz", days_ago=1),
    ]
    for seed in range(5):
        shuffled = random.Random(seed).sample(expected, len(expected))
        assert greeting(shuffled, [wanted]) == expected


def test_the_facts_of_one_call_keep_the_order_in_which_they_were_said():
    said = [memory(f"Fact {9 - turn}", turns=(turn,)) for turn in range(7)]
    assert greeting(said[::-1]) == greeting(said) == said


def test_no_group_crowds_out_another():
    summary, wanted = memory("Rang", kind=Kind.SUMMARY), memory("Seat", days_ago=300)
    crowd = [*many(Kind.CONSTRAINT), *many(Kind.ISSUE), *many(Kind.FACT)]
    given = greeting([*crowd, NAME, summary, wanted], [wanted], limit=6)
    assert given == [NAME, crowd[0], crowd[12], summary, wanted, crowd[24]]
    assert sum(m.kind is Kind.FACT for m in greeting(crowd)) == 1


def test_what_has_closed_or_passed_is_left_out_even_if_the_intent_finds_it():
    over = [
        memory("An outage", kind=Kind.ISSUE, status=Status.CLOSED),
        memory("Cannot do tomorrow", kind=Kind.CONSTRAINT, passes_at=NOW - DAY, days_ago=3),
    ]
    assert greeting([NAME, *over], over) == [NAME]


def test_a_matter_that_nothing_closes_lapses_unless_the_backend_wrote_it():
    lapsed = [
        memory("A parcel is late", kind=Kind.ISSUE, days_ago=40),
        memory("Ticket 1", kind=Kind.ISSUE, key="ticket:1", days_ago=100),
    ]
    standing = [
        memory("Ticket 2", kind=Kind.ISSUE, key="ticket:2", days_ago=40),
        memory("A wedding", kind=Kind.COMMITMENT, passes_at=NOW + DAY, days_ago=200),
        memory("A claim", kind=Kind.ISSUE, call_ref=None, days_ago=300),
        memory("Likes jazz"),
    ]
    assert greeting([*lapsed, *standing]) == standing


def test_only_the_last_call_is_summed_up():
    summaries = many(Kind.SUMMARY, 3)
    assert greeting(summaries, summaries[1:]) == summaries[:1]
    later = memory("Likes jazz")
    assert greeting([memory("Rang", kind=Kind.SUMMARY, days_ago=90), later]) == [later]


def test_old_needs_do_not_crowd_out_what_the_last_call_told():
    needs = [memory(f"Need {n}", kind=Kind.CONSTRAINT, days_ago=100 + n) for n in range(12)]
    recent = [memory(f"Fact {turn}", turns=(turn,), days_ago=5) for turn in range(3)]
    recent.append(memory("My son plays chess", about="son", days_ago=5))
    assert greeting([NAME, *needs, *recent]) == [NAME, *needs[:5], *recent]


def test_a_line_that_repeats_another_is_the_first_to_go():
    problem = memory("No heat (job J-1)", kind=Kind.ISSUE, key="job:J-1", days_ago=2)
    wish = memory("Stop the marketing emails", kind=Kind.PREFERENCE, days_ago=30)
    old = memory("Likes jazz", days_ago=300)
    repeats = [
        memory("Nobody came (job J-1)", kind=Kind.ISSUE, days_ago=2),
        memory('Called about a problem: "No heat".', kind=Kind.SUMMARY, days_ago=2),
        memory("Set: marketing email no", kind=Kind.DECISION, confirmed_by="system", days_ago=30),
    ]
    assert greeting([*repeats, problem, wish, old], limit=3) == [problem, wish, old]
    assert len(greeting([*repeats, problem, wish, old])) == 6
