"""Turns written values into calls, in seeded and varied ways. All wordings are model-written."""

from collections.abc import Iterator
from random import Random

from callmemory.calls.conversation import Speech

_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = [
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_HOMOPHONES = {"0": ["oh"], "1": ["won"], "2": ["to", "too"], "4": ["for"], "8": ["ate"]}
_PHONETIC = {
    word[0]: word
    for word in [
        "alpha",
        "bravo",
        "charlie",
        "delta",
        "echo",
        "foxtrot",
        "golf",
        "hotel",
        "india",
        "juliet",
        "kilo",
        "lima",
        "mike",
        "november",
        "oscar",
        "papa",
        "quebec",
        "romeo",
        "sierra",
        "tango",
        "uniform",
        "victor",
        "whiskey",
        "x-ray",
        "yankee",
        "zulu",
    ]
}
_QUESTIONS = {
    "CREDIT_CARD": [
        "What's the card number?",
        "Could you read me the long number on the front of the card?",
        "Go ahead with your Visa or Mastercard whenever you're ready.",
    ],
    "IBAN_CODE": ["What's your IBAN?", "Which bank account should the refund go to?"],
    "US_SSN": ["Can I have your social security number?", "And your social, please."],
}
_LISTENING = ["Mm-hm.", "Okay.", "uh huh", "Got it.", "Yes, go on.", "And the next part?", "Right"]
_RESUMING = ["", "", "", "um ", "then ", "and then ", "okay, ", "uh, it's "]

VERIFICATION_OPENINGS = [
    "I need to verify you first.",
    "Before we go on, a few security questions.",
    "Let me make sure I'm speaking with the account holder.",
    "For data protection I have to check some details.",
    "I just need to confirm your identity.",
    "Let's get you through security.",
    "So that I know it's really you, I have three quick questions.",
]
VERIFICATION_QUESTIONS = {
    "postcode": ["What's your postcode?", "Postcode, please.", "Can I take the post code?"],
    "name": ["And your full name?", "Who am I speaking with?", "Please state your name."],
    "dob": ["What is your date of birth?", "When were you born?", "Lastly, your birth date."],
}
REASKS = [
    "Sorry, could you repeat that?",
    "I didn't catch that.",
    "Could you spell that for me?",
    "That doesn't match what I have. One more time?",
    "The line broke up, say it again please.",
]


def caller(text: str) -> Speech:
    return Speech(role="caller", text=text)


def agent(text: str) -> Speech:
    return Speech(role="agent", text=text)


def dictate(value: str, entity: str, lead: str, random: Random) -> list[tuple[Speech, str]]:
    """A call that gives the value in parts. Each turn comes with the part of it that is secret.

    The value follows the agent's question, or the words that lead up to it in its own text.
    """
    turns: list[tuple[Speech, str]] = []
    if random.random() < 0.5:
        turns.append((agent(random.choice(_QUESTIONS[entity])), ""))
        lead = random.choice(["", "Sure, it's ", "yeah "])
    style = random.choice(["words", "words", "pairs", "homophones", "mixed", "digits"])
    for part in _parts(value, random):
        said = random.choice([" ", " ", ", ", "-"]).join(_say(part, style, random))
        turns.append((caller(lead + said), said))
        if random.random() < 0.2:
            heard = " ".join(_say(part, "words", random))
            turns.append((agent(f"{heard}, okay."), heard))
        elif random.random() < 0.8:
            turns.append((agent(random.choice(_LISTENING)), ""))
        lead = random.choice(_RESUMING)
    return turns


def _parts(value: str, random: Random) -> list[str]:
    if "-" in value:
        return value.split("-")
    size = random.choice([3, 4, 4, 4, 6, 8])
    return [value[at : at + size] for at in range(0, len(value), size)]


def _say(part: str, style: str, random: Random) -> Iterator[str]:
    at = 0
    while at < len(part):
        symbol, pair = part[at], part[at : at + 2]
        is_pair = len(pair) == 2 and pair.isdigit() and style not in ("digits", "mixed")
        if symbol.isalpha():
            yield _PHONETIC[symbol.lower()] if style in ("pairs", "mixed") else symbol
        elif is_pair and pair[0] == pair[1] and random.random() < 0.6:
            yield f"double {_DIGITS[int(symbol)]}"
            at += 1
        elif is_pair and style == "pairs" and symbol != "0":
            yield _say_pair(int(pair))
            at += 1
        elif style == "digits" or (style == "mixed" and random.random() < 0.5):
            yield symbol
        elif style == "homophones" and symbol in _HOMOPHONES and random.random() < 0.5:
            yield random.choice(_HOMOPHONES[symbol])
        else:
            yield _DIGITS[int(symbol)]
        at += 1


def _say_pair(number: int) -> str:
    tens, units = divmod(number, 10)
    if tens == 1:
        return _TEENS[units]
    return _TENS[tens - 2] + (f" {_DIGITS[units]}" if units else "")
