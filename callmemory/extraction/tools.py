"""What one tool call was for and what came of it, judged from its name and payload."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import TypeGuard

from pydantic import JsonValue

from callmemory.calls.conversation import ToolUse, Turn
from callmemory.language.patterns import pattern, vocabulary


class Purpose(Enum):
    ACT = auto()
    LOOK_UP = auto()
    UNCLEAR = auto()
    """`GetRide` books a ride and `GetWeather` books nothing: only the conversation can tell."""
    HOUSEKEEPING = auto()
    """Verification, memory and call control, which say nothing about the caller."""


CHANGES = vocabulary("update change modify edit amend reschedule rebook move extend correct")
CANCELS = vocabulary("cancel delete remove void undo revoke end drop terminate discontinue")
SETTINGS = CHANGES | vocabulary("set switch upgrade downgrade save")
CLOSINGS = CANCELS | vocabulary("close resolve settle complete activate")
UNDERTAKINGS = vocabulary("""buy book reserve purchase order schedule rent arrange request hire
    reorder refill ship dispatch reschedule rebook""")
ONE_OFFS = vocabulary("""pay send resend transfer refund credit apply submit restart reset play
    share email notify charge deposit withdraw redeem waive reverse release sell make unlock unblock
    block freeze take process top issue award""")
_IRREGULAR_PAST = dict(
    pair.replace("_", " ").split("/")
    for pair in vocabulary("""buy/bought pay/paid send/sent resend/resent make/made set/set put/put
    reset/reset freeze/froze unfreeze/unfroze sell/sold hold/held withdraw/withdrew undo/undid
    cancel/cancelled transfer/transferred submit/submitted stop/stopped log/logged ship/shipped
    swap/swapped flag/flagged drop/dropped skip/skipped enrol/enrolled checkout/checked_out
    top/topped_up take/took""")
)
_ACTIONS = vocabulary("""add create open place return replace renew register enroll subscribe accept
    unsubscribe deactivate enable disable lock file report raise escalate pause resume suspend
    confirm assign start record exchange dispute initiate sign invite join post approve lodge grant
    mark install""").union(SETTINGS, CLOSINGS, UNDERTAKINGS, ONE_OFFS, _IRREGULAR_PAST)
_LOOK_UPS = vocabulary("""find search lookup look list check fetch query read retrieve show view
    browse describe calculate compute estimate compare count track recommend suggest load locate
    is has can preview""")
_RECORDS = vocabulary("""balance balances availability available status info information details
    fare fares cost total history hours price prices quote rate rates
    eligibility faq policy weather forecast slots""")
_KEPT_RECORDS = vocabulary("""order orders booking bookings reservation reservations appointment
    appointments account customer user profile invoice bill shipment delivery""")
_ALSO_NOUNS = vocabulary("order transfer return refund purchase dispute report charge credit email")
_HOUSEKEEPING = pattern(r"""\b(?:verif\w+|validate|auth|authenticat\w+|identify|identity|otp|2fa|
    login|(?:send|check|confirm) (?:\w+ )?(?:code|pin)|(?:call)?memory|memories|mem0|remember|
    recall|forget|(?:end|transfer|forward|hold|log|record) (?:the )?(?:call|conversation|session)|
    hang ?up|hand ?(?:off|over)|transfer to (?:\w+ )?(?:agent|human|number|operator)|dtmf|
    voicemail|end chat|skip turn|language detection|consent)\b|
    ^(?:agent swap|update state|notify condition \d+ met|(?:confirm|update) dob)$""")

_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
_FAILURE = pattern(r"""\b(?:error|fail(?:ed|ure)?|declined|denied|rejected|refused|unsuccessful|
    unavailable|invalid|timed? ?out|insufficient|unable to|could(?: not|n't)|cannot|sold out|
    fully booked|no availability|not (?:found|available|possible|allowed|booked|confirmed))\b""")
_DONE = pattern(r"""\b(?:success\w*|succeeded|confirm(?:ed|ation)|booked|reserved|(?:re)?scheduled|
    cancell?ed|created|updated|changed|saved|added|removed|placed|ordered|paid|refunded|sent|
    submitted|completed|done|all set)\b""")
_DOUBT = pattern(r"""\b(?:no|not|never|already|pending|queued|fully booked|
    booked (?:up|out|solid))\b|n't\b""")
_APOLOGY = pattern(r"""\b(?:(?:sorry|apolog\w+)\b(?! (?:for|about|to (?!say)))|afraid|unfortunately|
    sadly|lo siento|lamentablemente|désolée?|malheureusement|leider|desculpe|infelizmente)""")
_SETBACK = pattern(r"""\b(?:no(?! (?:problem|worries))|not(?! a problem)|unable|cannot|instead|
    (?:another|a different) (?:time|day|date))\b|n't\b""")
_SUCCESS_FLAGS = vocabulary("ok success successful succeeded confirmed booked approved completed")
_ERROR_FIELDS = vocabulary("error errors failed failure exception declined")
_OUTCOME_FIELDS = vocabulary("status state outcome result message")
_EMPTY = vocabulary("false no none null 0")


def name_words(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PART.findall(name)]


def purpose(tool: ToolUse) -> Purpose:
    said = name_words(tool.name)
    if tool.builtin or _HOUSEKEEPING.search(" ".join(said)):
        return Purpose.HOUSEKEEPING
    if said[:2] in (["check", "in"], ["check", "out"]):
        return Purpose.ACT
    verb = verb_of(tool)
    if verb in _LOOK_UPS or (verb not in CHANGES and verb != "set" and _RECORDS.intersection(said)):
        return Purpose.LOOK_UP
    if verb in _ACTIONS:
        return Purpose.ACT
    return Purpose.LOOK_UP if verb == "get" and _KEPT_RECORDS & set(said) else Purpose.UNCLEAR


def is_task(turn: Turn) -> TypeGuard[ToolUse]:
    """Whether the turn is a tool's work on what the caller rang about."""
    return isinstance(turn, ToolUse) and purpose(turn) is not Purpose.HOUSEKEEPING


def verb_of(tool: ToolUse) -> str:
    """The verb of `cancel_order`, `OrderCancel` or `shop.order.cancel`; empty if none is known."""
    said = name_words(re.split(r"[./:]|__", tool.name)[-1]) or [""]
    verbs = [word for word in said if word in _ACTIONS or word in _LOOK_UPS or word == "get"]
    if said[0] not in verbs and said[-1] in ("hold", "credit", "charge", "report", "request"):
        return ""
    if not verbs:
        return next((word for word in name_words(tool.name) if word in _LOOK_UPS), "")
    # In `book_home_move` the last word is a noun, but in `order_cancel` the first is.
    may_trail = _LOOK_UPS | {"get"} | (CHANGES | CANCELS if verbs[0] in _ALSO_NOUNS else set())
    trailing = verbs[-1] == said[-1] and said[-1] in may_trail
    return verbs[-1] if trailing and (verbs[0] in _KEPT_RECORDS or "list" not in said) else verbs[0]


def past_tense(verb: str) -> str:
    return _IRREGULAR_PAST.get(verb) or re.sub(r"(?<=[^aeiou])y$", "i", verb).rstrip("e") + "ed"


def fields(payload: JsonValue, label: str = "") -> Iterator[tuple[str, str]]:
    """Each value in a payload, as written there, under its innermost key in plain words."""
    match payload:
        case dict():
            for key, value in payload.items():
                yield from fields(value, " ".join(name_words(key)))
        case list():
            for value in payload:
                yield from fields(value, label)
        case bool():
            yield label, "yes" if payload else "no"
        case str() | int() | float() if payload != "":
            yield label, str(payload)


def failed(tool: ToolUse) -> bool:
    """By its status, or because an `ok` only means that a refusal was delivered."""
    if tool.status == "error" or (result := tool.result) is False:
        return True
    if isinstance(result, dict) and isinstance(error := result.get("error"), dict) and error:
        return True
    for label, value in fields(result):
        last, empty = label.rpartition(" ")[2], value.lower() in _EMPTY
        flag = re.sub(r"^(?:is|has|was) ", "", label)
        if flag in _SUCCESS_FLAGS if empty else flag.partition(" ")[0] in _ERROR_FIELDS:
            return True
        if (not label or last in _OUTCOME_FIELDS) and _FAILURE.search(value.replace("_", " ")):
            return True
        if label in ("status", "status code", "http status") and re.fullmatch(r"[45]\d\d", value):
            return True
    return False


def says_done(text: str) -> bool:
    """Whether these words say that something was done, with nothing to cast doubt on it."""
    return bool(_DONE.search(text)) and not _DOUBT.search(text)


def failed_by_reply(tool: ToolUse, reply: str) -> bool:
    """Some MCP clients pass on only the words of a refusal. The agent's reply then shows it."""
    match tool.result:
        case str(words) if " " in words and not words.startswith(("{", "[")):
            sign = _APOLOGY.search(reply) or (None if says_done(words) else _SETBACK.search(reply))
            return sign is not None and not says_done(reply[: sign.start()])
    return False
