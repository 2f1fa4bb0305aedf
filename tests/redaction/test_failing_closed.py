import pytest

from callmemory.redaction import redact_turns
from tests.redaction.calls import check, speech


@pytest.mark.parametrize(
    "script",
    [
        "C: My password, {purple monkey dishwasher|PASSWORD}, is not working.",
        "C: my password {purple monkey dishwasher|PASSWORD} doesn't work",
        "C: My password isn't working, it's {salt and pepper|PASSWORD}.",
        "C: I use {sunshine|PASSWORD} as my password.",
        "C: {Purple monkey|PASSWORD} is my password.",
        "C: I can't log in with {Tigerlily99|PASSWORD}.",
        "C: I always use {hunter2|PASSWORD}.",
        "C: I always use {4821|NUMBER}.",
        "C: I always use {4111 1111 1111 1112|CARD}.",
        "C: My PIN was {0815|PIN}, then I changed it to {6402|PIN}.",
        "C: The side door is {5519|PIN} and we're number 58.",
        "C: To get in, put {4471|PIN} on the keypad.",
        "A: Where should the refund go? / C: {20-45-77, 31926819|BANK_ACCOUNT}",
        "C: It's Joe Bloggs, {3 April 1961|VERIFICATION}, and I need 2 more.",
        "A: What does the authenticator show? / C: {31.08.76|ONE_TIME_CODE}",
        "C: Use {5353 9292 8442 3831|CARD} / A: Which bank? / C: Ally. Then {312|SECURITY_CODE}",
    ],
)
def test_a_secret_goes_though_nobody_named_it_in_the_usual_way(script):
    check(script)


@pytest.mark.parametrize(
    ("script", "heard"),
    [
        ("C: Mine is 536221234.", "Mine is [NUMBER]."),
        ("A: How can I help? / C: It's four eight two one.", "It's [NUMBER]."),
        ("C: I've had 4821 since I was ten.", "I've had [NUMBER] since I was ten."),
        ("C: My badge is 4821.", "My badge is 4821."),
        ("A: Which gym locker? / C: 4821", "4821"),
        (
            "C: I live at 1234 Elm Street and earn 52750.",
            "I live at 1234 Elm Street and earn 52750.",
        ),
    ],
)
def test_a_number_that_nothing_explains_goes(script, heard):
    assert redact_turns(speech(script))[-1].text == heard


@pytest.mark.parametrize(
    "script",
    [
        "C: My card is {4111 1111 1111 1111|CARD} / A: fifty is paid / C: i've got two kids",
        "C: My card is {4111 1111 1111 11|CARD} / A: Okay. / C: i've got two kids",
        "C: My PIN is {4821|PIN} / A: Age? / C: Twenty six.",
        "C: The code is {88841|ONE_TIME_CODE}. Is that for my table at 745?",
        "C: Card ending 4242, charge 1250 on it.",
        "C: My social's {512 44 8093|NATIONAL_ID} and I make 52,000.",
        "A: Maiden name? / C: {Kowalski|VERIFICATION}. Send 300 to my son.",
        "A: Date of birth? / C: {March 4, 85|VERIFICATION}. Member 558812.",
        "C: I paid 1450 for the garage door.",
        "C: We married on 3 April 1961.",
        "C: We are closed from 22 November 2026 to 12 February 2027.",
        "A: Would you like to hear about your birthday offer? / C: No, I live alone now.",
        "A: You get a dessert on your birthday. / C: Lovely, my husband likes cheesecake.",
        "A: Let me check the zip code on your account. / C: My wife is a nurse.",
        "A: I have your date of birth, so how can I help? / C: Move my visit to 3 March.",
        "A: What's the order number on your account? / C: 88421377",
        "C: My password reset link is not working.",
        "C: I need a new password, it's urgent.",
    ],
)
def test_a_secret_ends_where_it_ends(script):
    check(script)
