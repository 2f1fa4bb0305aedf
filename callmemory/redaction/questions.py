"""Works out which of the caller's turns answer a question whose answer is a secret."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from callmemory.language.sentences import sentence_spans
from callmemory.redaction.folding import BLANK
from callmemory.redaction.languages import any_of, phrases
from callmemory.redaction.lines import Line
from callmemory.redaction.needs import asks_only_for_allergies
from callmemory.tenants.redaction import Kind


class Item(Enum):
    """What a question asks for. Where a sentence names two, the earlier here counts."""

    PASSWORD = auto()
    SECURITY_ANSWER = auto()
    BIRTH_DATE = auto()
    HEALTH = auto()
    ADDRESS = auto()
    NAME = auto()
    OTHER_DETAIL = auto()

    @property
    def kind(self) -> Kind:
        return {Item.PASSWORD: Kind.PASSWORD, Item.HEALTH: Kind.HEALTH}.get(self, Kind.VERIFICATION)

    @property
    def is_everyday(self) -> bool:
        """It is a secret only when it is given to verify the caller."""
        return self in (Item.ADDRESS, Item.NAME, Item.OTHER_DETAIL)


class Context(NamedTuple):
    """Where the call stands at one line."""

    asked: Item | None = None
    """What the caller is answering, or what the agent may be reading back."""
    verifying: bool = False


_ITEMS = {item: phrases(f"asks_{item.name.lower()}") for item in Item}
_ANY_ITEM = phrases(*(f"asks_{item.name.lower()}" for item in Item))
VERIFYING = phrases("verifying")
_VERIFY = phrases("verify")
_ANNOUNCES_CHECK = phrases("announces_a_check")
_CHECKING = phrases("checking")
_VERIFIED = phrases("verified")
_ACCEPTED = phrases("accepted")
_OTHER_PURPOSE = phrases("other_purpose")
_REQUEST = re.compile(rf"\?|{phrases('request').pattern}")
_TELLING = phrases("telling")
_ABOUT_A_PASSWORD = phrases("about_a_password")
_WANTS_A_PASSWORD = phrases("wants_a_password")
_AGAIN = phrases("again")
_LISTENING = re.compile(rf"(?:\W|\b{any_of('listening')}\b)*+")
_OPEN_QUESTION = phrases("open_question")
OFFER_OF_HELP = phrases("offer_of_help")
_NUMBER_QUESTION = phrases("number_question")
_OBJECTION = phrases("objection")
_VERIFICATION_TURNS = 3
"""How many agent turns that ask for nothing end a verification."""


def follow(lines: Sequence[Line]) -> list[Context]:
    """The context of each line."""
    asks = [_asked_for(line) if line.by_agent else None for line in lines]
    proven = _proven_by_what_follows(lines, asks)
    contexts: list[Context] = []
    asked: Item | None = None
    turns_left, reply = 0, ""
    for line, item, is_proven in zip(lines, asks, proven, strict=True):
        if not line.by_agent:
            contexts.append(Context(asked, turns_left > 0))
            reply = line.folded
            continue
        said, previous = line.folded, asked
        turns_left = _turns_left_after(said, item, turns_left, is_proven)
        if item is not None:
            asked = item if turns_left or not item.is_everyday else None
        elif turns_left == _VERIFICATION_TURNS and _asks_own_question(said):
            asked = Item.SECURITY_ANSWER
        elif asked is not None and (_holds_question_open(said) or _responds_to(reply, said)):
            turns_left = turns_left and _VERIFICATION_TURNS
        else:
            asked = None
        contexts.append(Context(previous, turns_left > 0))
    return contexts


def _turns_left_after(said: str, item: Item | None, turns_left: int, is_proven: bool) -> int:
    if item is None and (turns_left == 0 or _VERIFIED.search(said) or OFFER_OF_HELP.search(said)):
        begins = VERIFYING.search(said) or _ANNOUNCES_CHECK.search(said)
        return _VERIFICATION_TURNS if begins and not _VERIFIED.search(said) else 0
    if VERIFYING.search(said) and not _VERIFIED.search(said):
        return _VERIFICATION_TURNS
    if item is None:
        return turns_left if _LISTENING.fullmatch(said) else turns_left - 1
    if _OTHER_PURPOSE.search(said) and not _VERIFY.search(said):
        return 0
    is_check = turns_left or is_proven or item is Item.SECURITY_ANSWER or _CHECKING.search(said)
    return _VERIFICATION_TURNS if is_check and not _VERIFIED.search(said) else 0


def _asked_for(line: Line) -> Item | None:
    """What the agent's turn asks for. A later question overrides an earlier one."""
    if not _ANY_ITEM.search(line.folded):
        return None
    asked = None
    for start, end in sentence_spans(line.text):
        sentence = line.folded[start:end]
        item = next((item for item, pattern in _ITEMS.items() if pattern.search(sentence)), None)
        if item is Item.PASSWORD and _ABOUT_A_PASSWORD.search(sentence):
            item = item if _WANTS_A_PASSWORD.search(sentence) else None
        if item is Item.HEALTH and asks_only_for_allergies(sentence.rstrip()):
            item = None
        is_request = _REQUEST.search(sentence) or _AGAIN.search(line.folded, end, end + 200)
        offer = OFFER_OF_HELP.search(sentence)
        if offer and not _ANY_ITEM.search(sentence, offer.end()):
            asked = None
        elif item is not None and (is_request or (asked is None and _is_bare_prompt(sentence))):
            asked = item
    return asked


def _is_bare_prompt(sentence: str) -> bool:
    """As in "Date of birth." or "For security, your postcode"."""
    return not _TELLING.search(sentence) and BLANK not in sentence


def _asks_own_question(said: str) -> bool:
    """As in "For security, which branch did you open the account at?"."""
    if not VERIFYING.search(said) or _NUMBER_QUESTION.search(said):
        return False
    return "?" in said and _OPEN_QUESTION.search(VERIFYING.sub("", said)) is not None


def _holds_question_open(said: str) -> bool:
    if OFFER_OF_HELP.search(said) or _VERIFIED.search(said) or _OTHER_PURPOSE.search(said):
        return False
    is_reask = _AGAIN.search(said) and not _NUMBER_QUESTION.search(said)
    return bool(is_reask or _LISTENING.fullmatch(said))


def _responds_to(reply: str, said: str) -> bool:
    """Whether the agent meets an objection to the question, or says the answer back."""
    if "?" not in said:
        return _OBJECTION.search(reply) is not None
    words = re.findall(r"\w+", said)
    repeated = set(words) & set(re.findall(r"\w+", reply))
    return 2 * len(repeated) > len(words) or (not words and BLANK in said)


def _proven_by_what_follows(lines: Sequence[Line], asks: Sequence[Item | None]) -> list[bool]:
    """Marks each run of questions that ends in "you're verified" or asks address and birth date."""
    proven = [False] * len(lines)
    run: list[int] = []
    for index, line in enumerate([*lines, Line.of("anything else")._replace(by_agent=True)]):
        if not line.by_agent:
            continue
        item = asks[index] if index < len(asks) else None
        is_accepted = bool(run) and item is None and _ACCEPTED.search(line.folded)
        is_verified = is_accepted or (run and _VERIFIED.search(line.folded))
        if not is_verified and (item or (run and _holds_question_open(line.folded))):
            run.append(index)
            continue
        if is_verified or {Item.ADDRESS, Item.BIRTH_DATE} <= {asks[member] for member in run}:
            for member in run:
                proven[member] = True
        run = []
    return proven
