from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from callmemory.calls.conversation import Speech
from callmemory.redaction import has_marker, redact_text, redact_turns
from callmemory.redaction.folding import fold

FRAGMENTS = [
    *("my card is", "PIN", "order number", "for security", "what's your name?", "password is"),
    *("date of birth", "4111 1111", "4821", "four", "double", "to", "oh", "hundred", "sorry,"),
    *("GB82", "B", "March", "1980", "twenty", "first", "asthma", "[PIN]", "mm-hm.", "Smith", "?"),
]
turns = st.builds(
    Speech,
    role=st.sampled_from(["caller", "agent"]),
    text=st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=8).map(" ".join),
)
seeded = settings(derandomize=True, deadline=None, max_examples=200)


@seeded
@given(st.lists(turns, max_size=6))
def test_any_call_keeps_its_turns_and_is_redacted_once_and_for_all(call):
    redacted = redact_turns(call)
    assert [turn.role for turn in redacted] == [turn.role for turn in call]
    assert redact_turns(redacted) == redacted


@seeded
@given(st.text("0123456789", min_size=14, max_size=14), st.sets(st.integers(1, 15), max_size=6))
def test_a_card_goes_wherever_it_is_split(middle, cuts):
    card = f"4{middle}{luhn.calc_check_digit('4' + middle)}"
    edges = [0, *sorted(cuts), 16]
    call = []
    for start, end in pairwise(edges):
        call += Speech(role="caller", text=card[start:end]), Speech(role="agent", text="Mm-hm.")
    assert all(has_marker(turn.text) for turn in redact_turns(call)[::2])


def test_folding_moves_no_character():
    text = "".join(map(chr, range(0x20000)))
    assert len(fold(text)) == len(text)


def test_a_very_long_number_is_handled():
    assert redact_text("card " + "4" * 10_000) == "card [CARD]"


def test_only_our_markers_are_markers():
    assert has_marker("It is [CARD].")
    assert not has_marker("[noise] [URGENT]")
