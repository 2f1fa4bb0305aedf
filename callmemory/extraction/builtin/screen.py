"""What the built-in extractor leaves out, however much it looks like a fact."""

import re

from callmemory.extraction import screening
from callmemory.extraction.builtin.reading import REACH, CallReading
from callmemory.extraction.builtin.timing import HABITUAL
from callmemory.extraction.port import Fact
from callmemory.extraction.tools import fields, is_task
from callmemory.extraction.wording import topics
from callmemory.language import dates
from callmemory.language.patterns import pattern
from callmemory.language.words import words
from callmemory.memories.memory import Kind

_LONG_NUMBER = re.compile(r"(?<![\w$£€#@.,:/-])\d(?:[ -]?\d){3,}(?![\w%@]|[.,:]\d)")
_EXPLAINS_NOTHING = topics("""always usually normally never use pick choose chose type enter put try
    like prefer remember know think want keep number digit code usual favourite lucky same old""")
_ANSWERS_A_SLOT = pattern(r"""Asked "[^"]*\b(?:wh(?:at|ich|en|ere)|how (?:many|long|much)|or)\b""")
_STEERS = pattern(r"(?:find|search|look|help|give me|get me|show|play|rent|book|can I)\b")
_OF_AN_ERRAND = pattern(r"""\b(?:need|want|due for|interested in|would like|like (?:to|\d)|(?:leav|
    return|go|arriv|travell?)ing(?! to be)|prefe\w+ly|(?:has|have) to be|should be|bags?|of us)\b|
    'd like|^(?:Asked|For|By|No)\b""")


def is_fit(text: str, turn: int, call: CallReading) -> bool:
    """`turn` is where it was said. The caller may go on to ask that it be forgotten."""
    return not (
        screening.is_instruction(text)
        or screening.asked_to_forget(text) is not None
        or screening.needs_a_live_answer(text)
        or screening.is_redacted_away(text)
        or call.is_forgotten(text, turn)
    )


def is_fit_fact(fact: Fact, call: CallReading) -> bool:
    """Nor may it hold an unexplained number: "I always use 4821", unlike "My locker is 4821"."""
    days = dates.mentions(fact.text, call.today, months_and_years=True)
    for number in () if fact.field else _LONG_NUMBER.finditer(fact.text):
        if any(day.start <= number.start() < day.end for day in days):
            continue
        before, after = words(fact.text[: number.start()])[-4:], words(fact.text[number.end() :])
        is_named = topics(" ".join([*before, *after[:1]])) - _EXPLAINS_NOTHING
        is_too_long = len(re.sub(r"\D", "", number[0])) > 15
        if is_too_long or not is_named:
            return False  # It may be a card or a PIN.
    return is_fit(fact.text, fact.turns[0], call)


def serves_the_task(fact: Fact, call: CallReading) -> bool:
    """ "I'm leaving from Fresno on Friday", said to find a bus, is the tool's to record or not."""
    is_own = fact.field or fact.about or fact.starts_on or HABITUAL.search(fact.text)
    at, lasts = fact.turns[-1], not (fact.passing or fact.expires_on)
    is_a_need = fact.kind is Kind.CONSTRAINT and lasts and any(call.deeds_after(at))
    if is_own or ((is_a_need or fact.kind is Kind.ISSUE) and not _ANSWERS_A_SLOT.match(fact.text)):
        return False
    used = list(filter(is_task, call.turns[max(0, at - REACH) : at + REACH]))
    if used and (_ANSWERS_A_SLOT.match(fact.text) or _STEERS.match(fact.text)):
        return True
    given = " ".join(f"of {value}" for tool in used for _, value in fields(tool.arguments))
    shared = call.stated(fact.text) & call.stated(given)
    return bool(shared) and (fact.kind is Kind.COMMITMENT or bool(_OF_AN_ERRAND.search(fact.text)))
