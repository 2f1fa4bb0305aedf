"""The tagger's second opinion. None of the sentences that it must find is in its training calls."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.datasets.secret_calls import read_secret_calls
from callmemory.calls.conversation import Speech, ToolUse
from callmemory.redaction import redact_text, redact_turns, removals
from callmemory.redaction.markers import Rule
from tests.redaction.calls import check, speech
from tests.redaction.test_normalising import marked_up
from training.tagger.calls import read_calls

UNNAMED = [
    ("My digits for the hole in the wall are {}.", "5520", "PIN"),
    ("I unlock my phone with {}.", "290514", "PIN"),
    ("I get into my account with {}.", "velvet otter", "PASSWORD"),
    ("To unlock the phone you swipe up and do {}.", "258013", "PIN"),
    ("She has {}.", "myasthenia", "HEALTH"),
    ("Ich habe einen {}.", "Ermüdungsbruch", "HEALTH"),
    ("Para abrir el trastero pon {}.", "7730", "PIN"),
]


@pytest.mark.parametrize(("sentence", "secret", "kind"), UNNAMED)
def test_a_secret_that_no_rule_knows_goes(sentence, secret, kind):
    (removal,) = removals(speech(f"C: {sentence.format(secret)}"))
    assert removal[1:] == (secret, kind, Rule.TAGGER)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.data(), st.sampled_from(UNNAMED))
def test_markup_hides_nothing_from_it(data, case):
    sentence, secret, _ = case
    said = data.draw(marked_up(sentence.format(secret)))
    (redacted,) = redact_turns([Speech(role="caller", text=said)])
    assert not re.search(secret.replace(" ", "|"), redacted.text)


def test_what_it_finds_goes_from_a_payload_too():
    tool = ToolUse(name="add_note", status="ok", arguments={"note": "tried velvet otter"})
    call = [*speech("C: I get into my account with velvet otter."), tool]
    assert redact_turns(call)[1].arguments == {"note": "tried [PASSWORD]"}


def test_it_leaves_a_kind_that_the_tenant_keeps():
    check("C: I unlock my phone with 290514.", redaction={"keep": ["PIN"]})
    check("C: She has myasthenia.", keep_health_details=True)
    check("A: What's the memorable word? / C: Tangerine", redaction={"keep": ["VERIFICATION"]})


@pytest.mark.parametrize(
    "script",
    [
        "A: I've issued a store credit, the code is SC-919.",
        "C: The dashboard shows the code P0302.",
        "A: Geburtsdatum? / C: {Dritter Mai 1961|VERIFICATION}. Bestellt sind 500 Flyer für uns.",
    ],
)
def test_it_keeps_what_a_rule_would_take_in_error(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: I work at Lloyds and I live in Harrogate with my wife Oluwaseun.",
        "C: My daughter does taekwondo and plays oboe.",
        "C: I'm allergic to amoxicillin and latex.",
        "C: Jeg bor i Trondheim og har en hund som heter Bamse.",
    ],
)
def test_an_unusual_word_is_no_secret(script):
    check(script)


def test_it_clears_no_part_of_a_dictated_card():
    check(
        "C: What is the limit for card {double four five for|CARD}"
        " / A: {four four five four|CARD}, okay. / C: then {seven-nine-for-five|CARD}"
        " / C: {one-one-three-nine|CARD} / C: okay, {oh, nine, double three|CARD}"
    )


def test_it_reads_all_of_a_long_call():
    small_talk = "A: Is there anything else? / C: Yes, I would like to ask about the delivery. / "
    check(f"{small_talk * 8}C: I unlock my phone with {{290514|PIN}}. / " * 6 + "A: Goodbye.")


def test_a_text_that_nobody_spoke_is_left_to_the_rules():
    assert redact_text("My password is [PASSWORD] and I am locked out").endswith("locked out")


def test_no_training_call_is_one_that_the_benchmark_holds_out():
    trained = {
        tuple("".join(stretch.text for stretch in said.stretches) for said in call)
        for call in read_calls()
    }
    sets = ("recognised", "es", "fr", "de", "pt")
    held_out = (call for name in sets for call in read_secret_calls(name, "held_out"))
    assert trained.isdisjoint(tuple(turn.text for turn in call.turns) for call in held_out)
