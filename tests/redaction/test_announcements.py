import pytest

from callmemory.redaction import redact_json
from tests.redaction.calls import check


@pytest.mark.parametrize("link", ["'s", "’s", " was", " would be", " should be", ":", ",", ""])
@pytest.mark.parametrize(
    ("name", "secret"),
    [
        ("PIN", "{1984|PIN}"),
        ("PIN", "{four four seven one|PIN}"),
        ("gate code", "{4471|PIN}"),
        ("card number", "{4111 1111 1111 1112|CARD}"),
        ("CVV", "{737|SECURITY_CODE}"),
        ("card's expiry", "{12/27|EXPIRY}"),
        ("sort code", "{20-45-77|BANK_ACCOUNT}"),
        ("account number", "{31926819|BANK_ACCOUNT}"),
        ("SSN", "{536221234|NATIONAL_ID}"),
        ("passport", "{533380006|NATIONAL_ID}"),
        ("verification code", "{882 140|ONE_TIME_CODE}"),
        ("password", "{hunter2|PASSWORD}"),
        ("password", "{sunshine|PASSWORD}"),
        ("mother's maiden name", "{Okafor|VERIFICATION}"),
        ("date of birth", "{4 May 1984|VERIFICATION}"),
        ("diagnosis", "{diabetes|HEALTH}"),
    ],
)
def test_a_secret_goes_whatever_joins_it_to_its_name(name, link, secret):
    check(f"C: My {name}{link} {secret}.")


@pytest.mark.parametrize(
    "script",
    [
        "C: The PIN for my card's {1984|PIN}.",
        "C: The alarm code is {9021|PIN}.",
        "C: The key safe code is {4471|PIN}",
        "C: The code for the back door is {4471|PIN}, flat 12.",
        "C: The code to get in is {4471|PIN}.",
        "C: It's locker 214 and the padlock combination's {three nine one|PIN}.",
        "A: Is there an entry code? / C: Yes, {4471|PIN}.",
        "C: I got a text, it says {882 140|ONE_TIME_CODE}",
        "C: A message just came through. It reads, um, {four four seven one|ONE_TIME_CODE}.",
        "C: I got a text. / A: What does it say? / C: {882140|ONE_TIME_CODE}",
        "C: They just texted me {88214077|ONE_TIME_CODE}.",
        "C: Account {31926819|BANK_ACCOUNT}, sort code {20-45-77|BANK_ACCOUNT}.",
        "C: I pay by direct debit, sort code {twenty, forty five, seventy seven|BANK_ACCOUNT},"
        " account {31926819|BANK_ACCOUNT}.",
    ],
)
def test_access_codes_texted_codes_and_bank_details_go(script):
    check(script)


@pytest.mark.parametrize("last", range(10))
def test_bank_details_that_pass_luhn_by_chance_are_no_card(last):
    check(f"C: Sort code {{40-45-77|BANK_ACCOUNT}}, account {{3192681{last}|BANK_ACCOUNT}}.")


@pytest.mark.parametrize("link", [" is", "'s"])
@pytest.mark.parametrize(
    "name",
    [
        *(f"{of} code" for of in ("post", "zip", "area", "promo", "voucher", "error", "booking")),
        "locker number",
        "flat number",
    ],
)
def test_codes_that_open_nothing_stay(name, link):
    check(f"C: I forgot the gate code. The {name}{link} 4471.")


@pytest.mark.parametrize(
    "script",
    [
        "C: I got a text, it says order 882140 is late.",
        "C: I got a text, it says 1200 pounds.",
        "C: I got a text, it says 415 555 0132.",
        "C: I got an error message, it says 5003.",
        "C: The meter says 48213.",
        "C: I left a message, I said 1500.",
        "C: I changed my password, 2 days ago.",
        "C: My password expired.",
        "C: My password, please.",
        "C: I forgot my password, sadly.",
        "C: My first pet died.",
        "C: My PIN's blocked and my card's 3 years old.",
    ],
)
def test_lookalikes_stay(script):
    check(script)


def test_an_access_code_goes_from_a_payload():
    payload = {"gateCode": "4471", "promo_code": "5520"}
    assert redact_json(payload) == {"gateCode": "[PIN]", "promo_code": "5520"}
