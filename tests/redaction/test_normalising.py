"""Markup, spacing, a recogniser's formatting and the shape of a payload change nothing."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from callmemory.calls.conversation import Speech, ToolUse
from callmemory.redaction import for_extraction, redact_turns
from tests.redaction.calls import check, speech

GAPS = [" ", "  ", "\n", "\t", "\u00a0", " [pause] ", " (long pause) ", " [slowly] "]
GAPS += ['<break time="0.5s"/>', ' <break strength="weak" /> ']
WRAPPINGS = ["{}", "<speak>{}</speak>", "<S1>{}</S1>", "@S1: {}", "[Speaker 1] {}", " {} "]
ORDINALS = {"1": "1st", "2": "2nd", "3": "3rd"}
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def digits(count):
    return st.text("123456789", min_size=count, max_size=count)


cards = digits(14).map(lambda middle: f"4{middle}{luhn.calc_check_digit('4' + middle)}")
announced = st.one_of(
    st.tuples(st.just(("What is your PIN?", "My PIN is")), digits(4)),
    st.tuples(st.just(("And the security code?", "The security code is")), digits(3)),
    st.tuples(st.just(("Your social security number, please.", "My social is")), digits(9)),
    st.tuples(st.just(("What is the card number?", "My card number is")), cards),
    st.tuples(st.just(("Wie lautet Ihre Geheimzahl?", "Meine Geheimzahl ist")), digits(4)),
)
harmless = st.tuples(st.just(("What is the order number?", "My order number is")), digits(8))


def renderings(group):
    """What a recogniser may write for these digits."""
    forms = [group, " ".join(group), "-".join(group), f"${group}"]
    if len(group) == 1:
        forms.append(ORDINALS.get(group, f"{group}th"))
    if len(group) > 2:
        head, tail = group[:-2], group[-2:]
        forms += f"{head}:{tail}", f"${head}.{tail}", f"{head}.{tail}", f"{head}, {tail}"
    return forms


@st.composite
def formatted(draw, number):
    groups = []
    while number:
        size = draw(st.integers(1, 4))
        groups.append(draw(st.sampled_from(renderings(number[:size]))))
        number = number[size:]
    return " ".join(groups)


@st.composite
def marked_up(draw, text):
    spaced = re.sub(" ", lambda _: draw(st.sampled_from(GAPS)), text)
    return draw(st.sampled_from(WRAPPINGS)).format(spaced)


def digits_left(call):
    """In the transcript, apart from those of its markup."""
    text = " ".join(turn.text for turn in redact_turns(call))
    return re.sub(r"\D", "", re.sub(r"0\.5s|S1|Speaker 1", "", text))


@seeded
@given(st.data(), st.booleans(), st.booleans())
def test_how_a_number_is_written_never_changes_whether_it_goes(data, is_secret, is_asked):
    (question, lead), number = data.draw(announced if is_secret else harmless)
    written = data.draw(formatted(number))
    said = [("agent", question), ("caller", written)]
    said = said if is_asked else [("caller", f"{lead} {written}.")]
    call = [Speech(role=role, text=data.draw(marked_up(text))) for role, text in said]
    assert digits_left(call) == ("" if is_secret else number)


@seeded
@given(st.data(), st.sampled_from(["My password is {}.", "Tengo {}.", "My maiden name is {}."]))
def test_markup_never_hides_a_secret_in_words(data, sentence):
    said = data.draw(marked_up(sentence.format("diabetes tipo dos")))
    (redacted,) = redact_turns([Speech(role="caller", text=said)])
    assert not re.search("diabetes|tipo|dos", redacted.text)


def shapes(number):
    halves = [number[:2], number[2:]]
    return [
        number,
        int(number),
        " ".join(number),
        list(number),
        [int(digit) for digit in number],
        [*number, "#"],
        [{"digit": digit} for digit in number],
        json.dumps(list(number)),
        *([halves, {"a": halves[0], "b": halves[1]}] if len(number) < 10 else []),
    ]


@seeded
@given(st.data(), st.booleans(), st.sampled_from(["inputs", "digits", "value"]))
def test_the_shape_of_a_payload_never_changes_whether_it_goes(data, is_secret, key):
    (question, _), number = data.draw(announced if is_secret else harmless)
    arguments = {key: data.draw(st.sampled_from(shapes(number)))}
    call = [*speech(f"A: {question}"), ToolUse(name="record", status="ok", arguments=arguments)]
    left = re.sub(r"\D", "", json.dumps(for_extraction(redact_turns(call))[1].arguments))
    assert left == ("" if is_secret else number)


@pytest.mark.parametrize(
    "script",
    [
        "C: My PIN is {12:34|PIN}.",
        "C: My social is {5:12 four four 8:09 three|NATIONAL_ID}.",
        "A: And the security code? / C: {$7.31|SECURITY_CODE}",
        "A: Your PIN? / C: I think I made it something like {48:21|PIN} last time.",
        "A: PIN? / C: {1234|PIN} / A: I have {12:34|PIN}. Your slot is at 10:30.",
        'A: That is {4111<break time="0.5s"/>1111 [pause] 1111 [pause] 1111|CARD}, right?',
        'A: Your PIN is <say-as interpret-as="digits">{4821|PIN}</say-as>.',
        "C: My PIN was blocked at 10:30.",
        "C: The balance on my checking account is $1,250.00.",
        "C: The limit on my card is $12,500.00.",
        "C: I was charged $45.50 on my card at 10:30 on 12/03/2026.",
    ],
)
def test_a_time_or_price_goes_only_where_a_secret_was_awaited(script):
    check(script)


@pytest.mark.parametrize(
    ("script", "heard"),
    [
        ("C: <S1>I'm vegetarian.</S1>", ["I'm vegetarian."]),
        ("C: @S1: hello @S2: I'm allergic to nuts", ["hello"]),
        ("C: A: hello B: I'm allergic to nuts", ["hello"]),
        ("C: Speaker 0: hello / C: Speaker 1: I'm vegan / C: Speaker 1: really", ["hello", "", ""]),
        ("C: <PASSIVE><S2>I'm vegan</S2></PASSIVE> <S1>Hi</S1>", ["Hi"]),
        (
            "C: @S1: the news / A: Hi. / C: @S2: It's Ana / A: Yes? / C: @S2: I moved",
            ["", "Hi.", "It's Ana", "Yes?", "I moved"],
        ),
        ("C: @S1: card 4111 1111 @S2: 1111 1111 and I'm vegan", ["card [CARD]"]),
        ('A: <speak>Hello.<break time="1s"/>Ana?</speak>', ["Hello. Ana?"]),
        ("C: Plan B: write to ana@example.com", ["Plan B: write to ana@example.com"]),
    ],
)
def test_an_extractor_reads_neither_markup_nor_a_bystander(script, heard):
    assert [turn.text for turn in for_extraction(redact_turns(speech(script)))] == heard
