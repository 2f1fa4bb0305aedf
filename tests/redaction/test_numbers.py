import pytest

from tests.redaction.calls import check


def test_a_tracking_number_stays_and_the_card_said_after_it_goes():
    check("""
        C: My tracking number is 1234 5678 9012 3456.
        C: And please charge {four one one one one one one one|CARD}
        A: Mm-hm.
        C: {one one one one one one one one|CARD}.
    """)


@pytest.mark.parametrize(
    "card",
    [
        "4111111111111111",
        "4111-1111-1111-1111",
        "4111.1111.1111.1111",
        "4111/1111/1111/1111",
        "4111_1111_1111_1111",
        "４１１１ １１１１ １１１１ １１１１",
        "٤١١١ ١١١١ ١١١١ ١١١١",
        "3782 822463 10005",
        "forty two forty two, forty-two forty-two, forty two forty two, forty two forty two",
        "double five double five, triple five five, um, double 5 55, four for four four",
        "forty one eleven, eleven eleven, 1111, uh, one won one one",
        "four thousand, oh five six six, five five six six, five five five six",
        "fifty one oh five, ten fifty one, zero five ten, fifty one hundred",
        "for to for too four two 4 2 four two four two four two four two",
        "4111 1111 1112, sorry, I mean 1111 1111",
        "4111 1111 1111 1111 12 27 123",
        "41111111111111111227123",
        "4111 1111 1111 1111, December twenty twenty seven, one two three",
    ],
)
def test_a_card_goes_with_nothing_to_announce_it(card):
    check(f"C: Just put it through on {{{card}|CARD}} today.")


@pytest.mark.parametrize(
    "script",
    [
        "A: What's the card number? / C: {4111 1111 1111 1112|CARD}",
        "A: Card number? / C: Hang on, I have 2 of them. / A: Sure. / C: {4111 111 1111 1111|CARD}",
        "C: My card is {4111|CARD} / A: {4111|CARD}, yes / C: {1111|CARD} / A: And the next four?"
        " / C: the dog is barking, sorry, {1111 1111|CARD} / A: Thanks. How many tickets? / C: 120",
        "C: {4111 1111|CARD} / A: And the rest of the card number? / C: {1111 1112|CARD}",
        "C: It's {4111111111111111|CARD} / A: I have {four one one one, 1111 1111 1111|CARD}?",
        "C: Card {4111111111111111|CARD}, expires {12/27|EXPIRY}, CVV {123|SECURITY_CODE}.",
        "A: When does the card expire? / C: {March twenty eight|EXPIRY}"
        " / A: And the three digits on the back? / C: {oh four two|SECURITY_CODE}",
        "C: The security code on my card is {737|SECURITY_CODE}.",
        "C: Card {4111111111111111|CARD}, $45.50, on 2027-03-04 at 10:30.",
        "C: Card {4111 1111 1111 1111|CARD}, forty five dollars please.",
        "C: Card {4111 1111 1111 1111|CARD}, 3 pizzas please.",
        "C: Card {4111 1111 1111 1111|CARD}, 415 555 0132 is my phone.",
        "C: Card {4111 1111 1111 1111|CARD} and order number 55512345.",
        "C: Order 12345, {4111 1111 1111 1111|CARD}",
        "A: What's the order number? / C: {4111 1111 1111 1111|CARD}",
        "C: Send it to {GB82 WEST 1234 5698 7654 32|BANK_ACCOUNT} today.",
        "C: Send it to {de89370400440532013000|BANK_ACCOUNT} today.",
        "C: use {gb82 west 1234 5698 7654 33|BANK_ACCOUNT}",
        "C: {G as in golf, B for boy, eight two|BANK_ACCOUNT} / A: Okay."
        " / C: {whiskey echo sierra tango|BANK_ACCOUNT} / C: {12345698765432|BANK_ACCOUNT}",
        "C: My IBAN is {GB10 LORI|BANK_ACCOUNT} / A: {L O R I|BANK_ACCOUNT}, okay."
        " / C: it's {2028|BANK_ACCOUNT}"
        " / C: {8482 5940 42|BANK_ACCOUNT}",
        "C: Sort code {20-45-67|BANK_ACCOUNT}, account number {31926819|BANK_ACCOUNT}.",
        "A: Your routing number? / C: {oh two one, triple oh, oh two one|BANK_ACCOUNT}",
        "C: You can use {536-22-1234|NATIONAL_ID} for that.",
        "A: The last four of your social? / C: {six seven eight nine|NATIONAL_ID}",
        "C: My national insurance number is {AB 12 34 56 C|NATIONAL_ID}.",
        "C: Es {12345678Z|NATIONAL_ID}, gracias.",
        "C: Change my PIN to {4821|PIN} for me.",
        "C: {4821|PIN} is my PIN.",
        "C: The pin I use with the phone app is {four eight two one|PIN}.",
        "A: What's the PIN for your card? / C: {4812, no wait, 4821|PIN}",
        "A: PIN? / C: {4821|PIN} / A: How can I help? / C: You keep refusing {4821|PIN} online.",
        "A: PIN? / C: {4821|PIN} / A: How can I help? / C: Where is order 4821?",
        "A: I've texted you a code. What is it? / C: {nine one eight|ONE_TIME_CODE}"
        " / C: {two two seven|ONE_TIME_CODE}",
        "A: Read me the confirmation code we just sent. / C: {918227|ONE_TIME_CODE}",
        "A: Enter your PIN. / K: {4|PIN} / K: {8|PIN} / K: {2|PIN} / K: {1|PIN} / K: #",
        "K: {4111111111111111|CARD}#",
        "C: Card {4111 1111 1111 111|CARD} / A: Yes? / C: um, {won|CARD}",
        "A: Go ahead. / K: {90817|PIN}",
    ],
)
def test_secret_numbers_go_and_their_neighbours_stay(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: My order number is 4532015112830367.",
        "C: The parcel is 9400 1000 0000 0000 0000 00.",
        "C: I lost my card, call me on 415 555 0132.",
        "C: I lost my card. / A: i've blocked the card what is your phone number / C: 715 139 0787",
        "C: Use the card ending in 4242.",
        "C: I forgot my PIN in 2019 and I live at 1234 Elm Street.",
        "C: My gift card number is 6035 7100 1234.",
        "C: I paid by card. My subscription expires 12/27.",
        "A: Do you have a promo code? / C: Yes, the code is 552211.",
        "A: Your PIN was reset. What year did you join? / C: 2019",
        "A: Your confirmation code is 884213.",
        "A: Press 1 for sales. / K: 1 / A: Enter your order number. / K: 88421377#",
        "C: Call +44 7700 900123 or +49 30 901820.",
        "C: A table for two at 7:30 for four to six people.",
    ],
)
def test_other_numbers_stay(script):
    check(script)


@pytest.mark.parametrize("turn", ["Turn {}", "This is stop {} of the tour.", "{} boxes arrived"])
def test_numbers_that_come_up_in_passing_are_not_joined_into_a_card(turn):
    check(" / ".join(f"C: {turn.format(number)}" for number in range(150)))


@pytest.mark.parametrize(
    "script",
    [
        "C: It's {4111|CARD} / C: and then {1111|CARD} / C: um {1111|CARD} / C: it's {1111|CARD}",
        "C: Put it on {4111 1111|CARD} / C: and then {1111 1111|CARD}",
        "C: I'll pay. / C: Try {4111 1111|CARD} / C: then comes {1111 1111|CARD}",
        "C: Try {4111 1111|CARD} / C: then comes {1111 1111|CARD} / A: Is that a Visa?",
    ],
)
def test_a_card_in_parts_goes_if_one_part_is_dictated_or_the_call_suggests_a_card(script):
    check(script)
