import json

import pytest

from callmemory.calls.conversation import ToolUse
from callmemory.redaction import redact_json, redact_turns
from callmemory.tenants.policy import Policy
from tests.redaction.calls import speech


def tool(arguments=None, result=None, name="lookup"):
    return ToolUse(name=name, status="ok", arguments=arguments, result=result)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"cardNumber": "4111", "CVV": 123}, {"cardNumber": "[CARD]", "CVV": "[SECURITY_CODE]"}),
        (
            {"card": {"number": 4111111111111112, "expiry": "12/27", "brand": "visa"}},
            {"card": {"number": "[CARD]", "expiry": "[EXPIRY]", "brand": "visa"}},
        ),
        ([{"x": [4111111111111111, 4111111111111111.0]}], [{"x": ["[CARD]", "[CARD]"]}]),
        ({"groups": ["4111", "1111", "1111", "1111"]}, {"groups": ["[CARD]"] * 4}),
        ({"dob": {"year": 1980}}, {"dob": {"year": "[VERIFICATION]"}}),
        ({"name": "new_pin", "value": "4821"}, {"name": "new_pin", "value": "[PIN]"}),
        ({"note": "ssn 536-22-1234, call back"}, {"note": "ssn [NATIONAL_ID], call back"}),
        ({"url": "/pay?pin=4821&order=77812"}, {"url": "/pay?pin=[PIN]&order=77812"}),
        ({"body": json.dumps({"password": "x y"})}, {"body": '{"password": "[PASSWORD]"}'}),
        ({"4111111111111111": 1, "4242424242424242": 2}, {"[CARD]": 1, "[CARD] #1": 2}),
        ({"clinic": "Oncology", "floor": 2}, {"clinic": "[HEALTH]", "floor": 2}),
        ({"note": "<pin>4821</pin>"}, {"note": "<pin>[PIN]</pin>"}),
        ({"medications": ["Zorblatin"]}, {"medications": ["[HEALTH]"]}),
    ],
)
def test_secrets_go_by_key_and_by_value(value, expected):
    assert redact_json(value) == expected
    assert redact_json(expected) == expected


def test_ids_and_ordinary_fields_stay_exactly_as_they_were():
    value = {
        "evidence": ["D1:3", "D12:14"],
        "uuid": "41111111-1111-1111-8111-411111111111",
        "marker": "zq4111x9kv",
        "order_id": "4532015112830366",
        "created": 1798227665123,
        "latitude": 41.11111111111111,
        "pin_verified": True,
        "card_type": "visa",
        "last4": "4242",
        "condition": "new",
        "allergies": ["peanuts"],
        "raw": '{"a":1}',
        "none": None,
    }
    assert redact_json(value) == value


def test_health_fields_may_be_kept():
    assert redact_json({"diagnosis": "asthma"}, Policy(keep_health_details=True)) == {
        "diagnosis": "asthma"
    }


def test_what_was_redacted_in_speech_does_not_survive_in_a_payload():
    call = speech("""
        A: For security, your postcode?
        C: S W 1 A 1 A A
        A: Date of birth?
        C: the fourteenth of March nineteen eighty
        A: And your PIN?
        C: four eight
        C: two one
    """)
    arguments = {"a": "SW1A 1AA", "b": "1980-03-14", "c": 4821, "amount": 4821}
    assert redact_turns([*call, tool(arguments)])[-1].arguments == {
        "a": "[VERIFICATION]",
        "b": "[VERIFICATION]",
        "c": "[PIN]",
        "amount": 4821,
    }


def test_what_a_payload_calls_a_secret_does_not_survive_in_speech():
    redacted = redact_turns([*speech("C: Try four eight two one."), tool({"pin": "4821"})])
    assert redacted[0].text == "Try [PIN]."


def test_the_arguments_of_a_verifying_tool_are_proof():
    proof, delivery = redact_turns(
        [
            tool({"postcode": "N4 0DJ"}, name="verifyCaller"),
            tool({"postcode": "E1 6AN"}, name="set_delivery"),
        ]
    )
    assert proof.arguments == {"postcode": "[VERIFICATION]"}
    assert delivery.arguments == {"postcode": "E1 6AN"}


def test_keypad_digits_go_unless_the_question_explains_them():
    keyed = tool({"inputs": ["4", "8", "2", "1"]}, "Got 4 8 2 1", name="record_inputs")
    (unexplained,) = redact_turns([keyed])
    assert (unexplained.arguments, unexplained.result) == ({"inputs": ["[PIN]"] * 4}, "Got [PIN]")
    assert redact_turns([*speech("A: Enter your order number."), keyed])[-1] == keyed


def test_a_date_in_parts_goes_if_its_tool_or_the_call_makes_it_a_birth_date():
    parts = {"year": 1980, "month": 3, "day": 14}
    hidden = dict.fromkeys(parts, "[VERIFICATION]")
    named, said = redact_turns([tool(parts, name="update_dob"), *speech("A: March 14, 1980?")])
    assert (named.arguments, said.text) == (hidden, "[VERIFICATION]?")
    asked = speech("A: Date of birth? / C: 14 March 1980")
    assert redact_turns([*asked, tool(parts, name="save")])[-1].arguments == hidden
    visit = tool({"year": 2027, "month": 3, "day": 14}, name="book_visit")
    assert redact_turns([*asked, visit])[-1] == visit


def test_a_tool_turn_does_not_split_a_number():
    first, second = speech("C: 4111 1111 / C: 1111 1111")
    redacted = redact_turns([first, tool(), second])
    assert [redacted[0].text, redacted[1], redacted[2].text] == ["[CARD]", tool(), "[CARD]"]


def test_text_that_only_looks_like_json_is_read_as_text():
    text = "[" * 5000 + "\ud800 4111111111111111"
    assert redact_json(text).endswith(" [CARD]")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("add_allergy", {"substance": "penicillin"}),
        ("recordAllergy", {"medication": "penicillin"}),
        ("update_patient", {"allergies": ["penicillin", "codeine"]}),
        ("update_patient", {"allergies": [{"drug": "penicillin"}]}),
    ],
)
def test_an_allergy_to_a_medicine_stays(name, arguments):
    call = [*speech("C: I'm allergic to penicillin."), tool(arguments, name=name)]
    assert list(redact_turns(call)) == call


def test_an_allergy_stays_though_its_medicine_goes_elsewhere():
    said = speech("C: I'm allergic to penicillin.")
    call = [*said, tool({"medication": "penicillin", "allergy_note": "she has asthma"})]
    assert list(redact_turns(call)) == [
        *said,
        tool({"medication": "[HEALTH]", "allergy_note": "she has [HEALTH]"}),
    ]
