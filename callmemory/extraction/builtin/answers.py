"""Makes a sentence of a short answer, with the help of the question."""

from callmemory.extraction.wording import topics
from callmemory.language.patterns import pattern

_ASKS_FOR = pattern(r"""\b(?:what(?:'s| is)|(?:can|could|may) I (?:have|get|take)|tell me) your
    [ ](?P<what>(?:[\w-]+ ){0,2}?[\w-]+)(?:,? please)?\W*$""")
_OF_THE_TASK = pattern(r"""\b(?:destination|departure|arrival|origin|date|time|day|budget|choice|
    preference|preferred|question|issue|problem|request|reason|location|city|point|pick-?up|plan|
    range|opinion|decision|answer)\b""")
_ANSWER = pattern(r"(?:it's |it is |that's |that would be )?(?P<value>.+)")
_NOT_AN_ANSWER = pattern(r"\b(?:I|my|you|why|not|no|n't|moment|second|sec|hold|hang|let|same)\b")

_OF_SOMEONE_ELSE = pattern(r"""\b(?:he|she|they|his|her|their|him|them|guests?|anyone|anybody|party|
    group|(?:for|does|do|would) (?:your|the))\b""")
_ASKS_OF_DIET = pattern(r"\b(?:diet\w*|allerg\w+|special meals?|meal preferences?)\b")
_DIET = pattern(r"""(?:just |only )?(?P<diet>(?:gluten|wheat|dairy|lactose|nut|egg|soya?|
    sugar)[- ]free|vegan|vegetarian|pescatarian|co?eliac|diabetic|lactose intolerant)""")
_ALWAYS = pattern(
    r"always (?P<after>[\w -]{1,30})|(?P<before>[\w -]{1,30}),? (?:always|every time)"
)
_ASKS_OF_SEATS = pattern(r"\b(?:seat\w*|sit|aisle)\b")
_SEAT = pattern(r"(?:an? |the )?(?P<place>aisle|window|middle)(?: seat)?")


def as_an_answer(said: str, asked: str) -> str | None:
    """None unless the words answer a question about the caller."""
    if value := _value(said, asked):
        return value
    if _OF_SOMEONE_ELSE.search(asked):
        return None
    if _ASKS_OF_DIET.search(asked) and (diet := _DIET.fullmatch(said)):
        return f"I'm {diet['diet'].lower()}"
    return _usual_seat(said) if _ASKS_OF_SEATS.search(asked) else None


def _value(said: str, asked: str) -> str | None:
    wanted, answer = _ASKS_FOR.search(asked), _ANSWER.fullmatch(said)
    if not wanted or not answer or _OF_THE_TASK.search(wanted["what"]):
        return None
    if _NOT_AN_ANSWER.search(said) or not topics(said) or " is " in answer["value"]:
        return None
    return f"My {wanted['what']} is {answer['value']}"


def _usual_seat(said: str) -> str | None:
    """Without its "always", the choice is only a detail of one booking."""
    habit = _ALWAYS.fullmatch(said)
    seat = _SEAT.fullmatch(habit["after"] or habit["before"]) if habit else None
    return f"I always prefer the {seat['place'].lower()} seat" if seat else None
