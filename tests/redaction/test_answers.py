import pytest

from tests.redaction.calls import check


@pytest.mark.parametrize(
    "question",
    [
        "For security, what's your postcode?",
        "To verify your identity, please tell me your postcode.",
        "Can you confirm your postcode?",
        "What's the postcode on the account?",
        "Please verify your zip code.",
        "So I can be sure it's you, may I have the post code?",
        "Security check: postcode please",
        "I need to make sure I have the right person. Your postcode?",
        "before i can access your account i'll need your postcode",
        "Which postal code do we have on file for you?",
        "Before I send that out, I need to verify your postcode.",
    ],
)
def test_a_postcode_asked_for_as_proof_goes(question):
    check(f"A: {question} / C: Sure, {{it's SW1A 1AA|VERIFICATION}}.")


def test_a_run_of_questions_with_reasks_and_read_backs():
    check("""
        A: I need to verify you first.
        C: Sure.
        A: Your postcode?
        C: {w20 a b|VERIFICATION}
        A: Sorry, could you repeat that?
        C: {whiskey 2 0 alpha bravo|VERIFICATION}
        A: Thanks. And your name?
        C: {Katie Marshall|VERIFICATION}
        A: Could you spell that?
        C: {k i CI e narsi h|VERIFICATION}
        A: Thank you, {Katie|VERIFICATION}. When were you born?
        C: {27th of the 9th|VERIFICATION}
        C: {1979|VERIFICATION}, and I'd like to move my delivery to 3 March.
        A: {September twenty seventh, nineteen seventy nine|VERIFICATION}, correct?
        C: Yes.
        A: You're verified. What's the delivery address?
        C: 12 Elm Street, SW1A 1AA
    """)


@pytest.mark.parametrize(
    "script",
    [
        "A: Your mother's maiden name? / C: Why do you need that? / A: It's for security."
        " / C: {Kowalski|VERIFICATION}",
        "A: Mother's maiden name? / C: {Kowalski|VERIFICATION}. I'm vegetarian, by the way.",
        "A: What was the name of your first pet? / C: {Biscuit|VERIFICATION}",
        "A: For security, which branch did you join at? / C: {Leeds|VERIFICATION}",
        "A: Your name? / C: {Ann Lee|VERIFICATION} / A: Thanks, you're verified.",
        "A: Please verify your name. / C: {Will I Am|VERIFICATION}",
        "A: For security, your name? / C: {Ann Lee|VERIFICATION} / A: {Ann Lee|VERIFICATION}?"
        " / C: No, {Anne Leigh|VERIFICATION} / A: Okay. / C: The thing is, my parcel is late.",
        "A: Date of birth? / K: {03141980|VERIFICATION}",
        "A: I have to verify you. / C: My postcode is {N4 0DJ|VERIFICATION} and I need a refund.",
        "A: For security, your postcode? / C: {N4 0DJ|VERIFICATION}"
        " / A: That matches. And your name? / C: {Ann Lee|VERIFICATION}",
        "C: I was born on {14 March 1980|VERIFICATION} and I like tea.",
        "C: DOB: {03/14/1980|VERIFICATION}. Book me for 03/14/2027.",
        "A: Is your date of birth the {fourth of May 1961|VERIFICATION}? / C: Yes.",
        "C: My mother's maiden name is {O'Neil|VERIFICATION}, if that helps.",
        "C: My password is {hunter2|PASSWORD} and it won't work.",
        "C: Change my password to {blue horse battery|PASSWORD}.",
        "C: my password is / A: mm-hm / C: {tiger lily 9|PASSWORD}",
        "A: What's your password? / C: {Tr0ub4dor&3|PASSWORD} / A: {Tr0ub4dor&3|PASSWORD}, thanks.",
    ],
)
def test_answers_go_and_the_rest_of_the_turn_stays(script):
    check(script)


@pytest.mark.parametrize(
    "script",
    [
        "C: Me llamo Paloma Blanco y vivo en Calle del Río.",
        "C: Deliver to 12 Elm Street, SW1A 1AA.",
        "A: Hello, my name is Sam. Can I take your name? / C: Paloma Blanco",
        "A: What name is the booking under? / C: Blanco / A: Spell that? / C: B L A N C O",
        "A: Can you confirm your postcode for the delivery? / C: SW1A 1AA",
        "A: Please verify: a table for 2 at 7 pm. Is that right? / C: Yes, by the window.",
        "A: I can reset your password. Shall I send the link by email? / C: By text, please.",
        "C: My password is not working.",
        "C: My birthday is March 3rd.",
        "C: I was born in Leeds.",
    ],
)
def test_names_and_addresses_given_for_other_ends_stay(script):
    check(script)
