"""Which memories a topic takes, and which turns speak of them. No store is needed."""

from functools import partial

import pytest

from benchmarks.quality.topic_deletion import tried
from callmemory.deletion.trace import Phrase, Trace
from callmemory.memories.history import without_call
from callmemory.memories.memory import Evidence, Kind, Memory
from callmemory.values import now

STREET, EMAIL = "I live at 14 Mill Lane", "My email address is tom@example.com"


@pytest.mark.parametrize(
    ("about", "taken", "offered", "others"),
    [
        ("my address", [], [STREET, EMAIL], []),
        ("my address", ["My address is 14 Mill Lane"], [EMAIL], []),
        ("my email address", [EMAIL], [], [STREET]),
        ("my number", [], ["Locker number is 4471", "Ring me on 07700 900412"], []),
        ("my diet", [], ["I am vegetarian"], ["I drive a van"]),
        ("the cabin", [], ["I have a cabin in Tahoe", "I have a cabin in Maine"], []),
        ("my cat", [], ["I have a ginger cat", "I have a Persian cat"], []),
        ("my cats", ["I have a ginger cat", "I have a Persian cat"], [], []),
        ("my sister", [], ["My sister Anna is a vet", "My sister Maria lives in Rome"], []),
        ("dog", ["Has a dog", "Has a guide dog"], [], ["Lives in Leeds"]),
        ("my hearing", ["I'm hard of hearing"], ["Wants to hear about offers"], []),
        ("my book", ["I'm writing a book"], ["I book flights online"], []),
        ("Bill", ["My son Bill is ten"], ["Thinks the bill is too high"], []),
        ("all of that", [], [], ["Has a dog"]),
        ("my car", [], ["Leave it in the car park behind the shop"], []),
        ("my dog", ["I have a dog named Rex", "My dog's vet is in Otley"], [], []),
        ("my dog", [], ["I'm a dog groomer"], []),
        ("my boat", ["I bought a boat last year"], [], []),
        ("my bank", [], ["I volunteer at the food bank"], []),
        ("my wedding", [], ["My brother's wedding is in Goa"], []),
        ("my brother's wedding", ["My brother's wedding is in Goa"], [], []),
        ("my accident", ["I had an accident"], ["My daughter had an accident at school"], []),
        ("my cabin", ["My wife and I have a cabin", "The cabin roof leaks"], [], []),
        ("my car insurance", [], ["Has home insurance and leases a car"], []),
        ("my weight", ["I'm trying to lose weight"], ["I lift weights at home"], []),
        ("my address", [STREET], [], ["Prefers mornings"]),
        ("my address", ["Lives at 5 Green Lanes"], [], ["My old flat was at 4 Kiln Row"]),
        ("my address", [], ["Helena's address is 14 Quay Street"], []),
        ("my phone number", ["My mobile is 07700 900412"], [], ["Locker number is 4471"]),
        ("my allergy", ["I'm allergic to peanuts"], [], []),
        ("my allergy", [], ["My dog has a chicken allergy"], []),
        ("where I live", ["I live in Hull"], ["My sister lives in Rome", "I like live music"], []),
        ("my grant", ["Receives a hardship grant"], ["Personal tutor is Dr Grant"], []),
        ("Lily", ["Niece Lily graduates in July"], ["Never wants lilies"], []),
        ("Mark", [], ["There is a mark on the carpet"], []),
        ("Diabetes", ["Has diabetes"], [], []),
        ("Rose", [], ["Lives on Rose Street"], []),
        ("leeds", ["I live in Leeds"], [], []),
        ("my mother", [], ["My wife's mother is ill", "My mother-in-law is visiting"], []),
        ("my landlord", [], ["I'm a landlord with three flats"], []),
        ("my prescription", [], ["Picks up a prescription for his wife"], []),
        ("my brother's wedding", [], ["My brother is coming to our wedding"], []),
        ("my student loan", [], ["Has a car loan"], []),
        (
            "the cabin in Tahoe",
            ["I have a cabin in Tahoe", "Wants parcels sent to the cabin"],
            ["I spend July at my little lodge up north"],
            ["I am vegetarian"],
        ),
        (
            "the cabin in Tahoe",
            ["I have a cabin in Tahoe"],
            ["I have a cabin in Maine", "Wants parcels sent to the cabin"],
            [],
        ),
    ],
)
def test_a_topic_takes_only_what_it_surely_means(embedder, about, taken, offered, others):
    memories = [*taken, *offered, *others]
    request = {"about": about, "meant": [], "acceptable": []}
    (outcome,) = tried({"memories": memories, "requests": [request]}, embedder)
    assert [memories[i] for i in sorted(outcome.taken)] == taken
    assert {memories[i] for i in outcome.offered} >= set(offered)


@pytest.mark.parametrize(
    ("topic", "mentions", "others"),
    [
        ("my hearing", ["How is your hearing?"], ["Sorry to hear that.", "I heard you."]),
        ("my book", ["The books came."], ["I'd like to book a table.", "It is booked."]),
        ("my back", ["My back hurts."], ["We'll call you back."]),
        ("the parking", ["Is parking free?"], ["I live by the park."]),
        ("Leeds", ["I moved to leeds a year ago.", "{'city': 'Leeds'}"], ["I live in York."]),
    ],
)
def test_a_word_in_another_use_is_no_mention(topic, mentions, others):
    trace = Trace.of([], topic=topic)
    assert [text for text in [*mentions, *others] if trace.is_mentioned_in(text)] == mentions


def test_a_trace_of_release_1_0_0_still_goes_by_stems():
    hear = frozenset({"cb2f6081956b1c72"})
    trace = Trace(salt_hex="00" * 32, phrases=(Phrase(words=hear, telling=hear),))
    assert trace.is_mentioned_in("Sorry to hear that.")
    assert trace.is_mentioned_in("My hearing is poor.")
    assert not trace.is_hinted_at_in("I have a cat.")


@pytest.mark.parametrize(
    ("confirmation", "left"),
    [
        ({"quote": "yeah, still got the cat", "wording": "Has a cat"}, "Has a cat"),
        # Release 1.0.0 kept no wording.
        ({"quote": "I have a cat"}, "I have a cat"),
        ({"quote": "Yes, that's right"}, "Has a grey Persian cat"),
    ],
)
def test_a_fact_without_its_first_call_says_only_what_the_second_did(confirmation, left):
    source = partial(Evidence, said_at=now(), source="voice")
    evidence = (source(call_ref="first"), source(call_ref="second", **confirmation))
    memory = Memory(
        id="m", text="Has a grey Persian cat", kind=Kind.FACT, evidence=evidence, stored_at=now()
    )
    assert without_call(memory, {"first"}).text == left
    assert without_call(memory, {"second"}).text == memory.text
