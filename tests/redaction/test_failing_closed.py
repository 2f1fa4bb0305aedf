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
        "C: Pay for the order with {4111 1111 1111 1111|CARD}.",
        "C: Charge my booking to {4111 1111 1111 1112|CARD}.",
        "A: Card? / C: {4111 1111 1111 1111|CARD} / A: Date? / C: {April 27|EXPIRY}.",
        "A: Is the expiry {9-26|EXPIRY}? / C: No, it's the new card, {9-30|SECURITY_CODE}.",
        "C: The lock on my room is {4821|PIN}.",
        "C: My PIN is my house number, {4821|PIN}.",
        "C: I did {1 9 8 4|NUMBER} and it kept the card.",
        "C: My widget number is {536221234|NUMBER}.",
        "C: My PESEL is {44051401359|NUMBER}.",
        "C: The gate is {7720|PIN}. Channel 1402. / A: The new one is {4815|NUMBER}.",
        "C: The shack is {0-4-5-1|NUMBER}. / A: {0-4-5-7|NUMBER}?",
        "C: It's for Ann Cole, {3-14-52|VERIFICATION}, and Ella, {May 19, 2009|VERIFICATION}.",
        "A: Birthday? / C: {Christmas Day, 1970|VERIFICATION}.",
        "C: My password is still {sunflower|PASSWORD}.",
        "C: My passcode is {bluebird|PIN}.",
        "C: The all clear word is {butterfly|VERIFICATION}.",
        "C: I forgot my password. / A: Okay. / C: It might be {sunflower|PASSWORD}.",
        "C: I need to change my password. / A: What's the old one? / C: {Purple cow|PASSWORD}."
        " / A: And the new one? / C: {Green tiger|PASSWORD}.",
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
        "C: My password is still not working.",
        "C: The PIN is {0823|PIN}. It's the 2021 model.",
        "C: It kept my card when I put my PIN in, {2-0-1-6|PIN}. I was taking out 200.",
        "C: Card {4111 1111 1111 1145|CARD}. / A: That's 12 payments of 45.",
        "C: My PIN is {448120|PIN} and my income was 61,240.",
        "C: The elevator needs {2-2-9-0|PIN} after 10.",
        "C: My D.O.B. is {7-14-88|VERIFICATION}, I need to move my 3.15 visit.",
        "A: Which card? / C: The one ending 4-4-1-0.",
        "A: The card's security code? / C: {107|SECURITY_CODE}. / A: The $1,500 deposit is in.",
        "C: I've read you the digits on the back. / A: Approved, 0-4-4-1-8-7.",
        "A: Your first pet's name? / C: {Rex|VERIFICATION}. / A: Right. Policy HO-448-1920 renews.",
        "A: Which policy? / C: M-44-81-209. / A: Date of birth? / C: {Six, 12, 49|VERIFICATION}.",
    ],
)
def test_a_secret_ends_where_it_ends(script):
    check(script)
