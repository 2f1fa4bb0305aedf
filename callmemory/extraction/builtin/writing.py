"""Writes speech down as a note: with capitals, apostrophes, digits and calendar dates."""

import re
from datetime import date

from callmemory.extraction.wording import capitalised
from callmemory.language import dates
from callmemory.language.calendar import MONTHS, WEEKDAYS
from callmemory.language.numbers import CARDINALS
from callmemory.language.patterns import pattern
from callmemory.language.words import words

_LOST_APOSTROPHE = pattern(r"""\b(?:(?:do|does|did|is|are|was|were|has|have|had|could|would|should|
    ca|wo)n(?=t\b)|(?:i|you|they)(?=ve\b)|we(?=ve\b)|i(?=m\b)|(?:you|they)(?=(?:re|ll)\b)|(?:he|she|
    that|there|what)(?=s\b)|(?:that|it)(?=ll\b)|(?<!\bfeel )(?<!\bbeen )i(?=ll (?:get|have|call|
    ring|phone|send|post|e?mail|ask|be|bring|need|pay)\b)|i(?=d (?:like|rather|love|prefer)\b))""")
_OPENING_CONTRACTION = re.compile(
    r"(?:^|(?<=\band )|(?<=\bbut )|(?<=\bso )|(?<=\bokay )|(?<=\bright )|(?<=\bsorry )|(?<=\bnow ))"
    r"(?:i(?=ll \w)|it(?=s \w)|we(?=re (?:\w+ing|on|at|in|away)\b)|"
    r"we(?=ll (?:call|ring|phone|e?mail|send|post|text|be|have|get|refund|ship|come)\b))"
)
_CALENDAR_NAME = re.compile(
    rf"\b(?:{'|'.join(n.lower() for n in (*WEEKDAYS, *MONTHS) if n not in ('May', 'March'))})s?\b"
)
_DIGIT = {word: value for word, value in CARDINALS.items() if value < 10} | {"oh": 0}
_ONE_DIGIT = f"(?:(?:double )?(?:{'|'.join(_DIGIT)}))"
_DIGITS = pattern(rf"\b{_ONE_DIGIT}(?: {_ONE_DIGIT}\b(?: hundred\b)?){{2,}}")
_TURNED = {"you are": "I am", "you're": "I'm", "you were": "I was", "your": "my", "yours": "mine"}
_TURNED |= {"you'd": "I'd", "you'll": "I'll", "you've": "I've"}
_BEFORE_A_SUBJECT = pattern(r"(?:^|\b(?:and|that|so|if|when|once|until|soon as) |[,:] )$")
SECOND_PERSON = pattern(r"\byou(?: are| were|'re|'d|'ll|'ve|rs?)?\b")


def with_apostrophes(text: str) -> str:
    """Some recognisers write "im" and "dont"."""
    return _OPENING_CONTRACTION.sub(r"\g<0>'", _LOST_APOSTROPHE.sub(r"\g<0>'", text))


def written_up(text: str, today: date) -> str:
    text = re.sub(r"\bi\b(?![ .]\w\b[ .]\w\b)", "I", dates.resolve(text, today))
    text = re.sub(r"(?<=n't )(do|make) on ", r"\1 ", text)
    text = _CALENDAR_NAME.sub(lambda name: name[0].title(), text)
    return capitalised(_DIGITS.sub(_in_digits, text))


def _in_digits(run: re.Match[str]) -> str:
    said = words(re.sub(r"double (\w+)", r"\1 \1", run[0].lower().replace("hundred", "oh oh")))
    return "".join(str(_DIGIT[word]) for word in said)


def turned(said: str) -> str:
    """From the agent's "you" to the caller's "I"."""

    def turn(you: re.Match[str]) -> str:
        is_subject = _BEFORE_A_SUBJECT.search(said[: you.start()])
        return _TURNED.get(you[0].lower()) or ("I" if is_subject else "me")

    return SECOND_PERSON.sub(turn, said)
