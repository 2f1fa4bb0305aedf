import pytest

from callmemory.redaction import redact_json
from tests.redaction.calls import check


@pytest.mark.parametrize(
    "script",
    [
        "A: What's your mother's made in name? / C: {Kowalski|VERIFICATION}.",
        "C: The security coat is {604|SECURITY_CODE}.",
        "C: My tax file numbers {123-456-782|NATIONAL_ID}.",
        "A: Can I take the pen on the account? / C: It's {4-471|PIN}.",
        "A: And the CV-V? / C: {Aid 41|SECURITY_CODE}.",
        "A: What's the expiration? / C: {September 20, 27|EXPIRY}.",
        "A: What are digits one and four of your PIN? / C: {7 and 2|PIN}.",
        "C: The gate code is {pound 2214|PIN}.",
        "C: The padlock on unit 88 is {0-4-5-1|PIN}.",
        "C: The shack is {0-4-5-1|NUMBER}.",
        "C: The lock box is {7 for 19|PIN}.",
        "C: My phone number is {4111 1111 1111 1111|CARD}.",
        "C: The CVV is {Aid 41|SECURITY_CODE}.",
        "C: My PIN is {or eight two one|PIN}.",
        "A: NI number? / C: {An R, 44, 81, 20, be|NATIONAL_ID}.",
        "A: I need your S.S.N. for the check. / C: {5.12.44.8093|NATIONAL_ID}.",
        "C: Her birthday's the {9th of February, 1970 to|VERIFICATION}.",
        "C: The passwords {Tiger Lily 9|PASSWORD}.",
        "A: Your password has been reset. / C: {Tiger Lily 9|PASSWORD}",
        "A: Your password has been reset. / C: Okay {Tiger Lily 9|PASSWORD}",
    ],
)
def test_a_secret_goes_though_it_or_its_name_was_misheard(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: My basket is 1450 and my rent is 1,675.",
        "C: My allotment number is 0-4-5-1.",
        "A: I sent a code to the number ending 4410. / C: {739 204|ONE_TIME_CODE}",
        "A: Did you get the code? / C: Nothing arrived.",
        "C: I bought it in 2022 for 799.",
        "C: It's a toll notice, 7-7-4-1-0-9-2-2.",
        "C: Is anything on it? / A: There's $14.25 left.",
    ],
)
def test_what_only_resembles_a_secret_stays(script):
    check(script)


@pytest.mark.parametrize("key", ["phone", "mobile_number", "amount"])
def test_a_card_goes_from_a_field_that_no_such_number_fits(key):
    assert redact_json({key: "4111 1111 1111 1111"}) == {key: "[CARD]"}
    assert redact_json({key: "+44 20 7946 0958"}) == {key: "+44 20 7946 0958"}
