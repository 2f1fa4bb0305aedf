"""Plain words for the codes, counts and times that the records hold."""

import unicodedata
from datetime import datetime

from callmemory.calls.call import CallDetails
from callmemory.deletion.erasure import ALL_CLASSES, Erasure, Scope
from callmemory.deletion.state import Step
from callmemory.extraction.evidence import Rejection
from callmemory.extraction.port import Action
from callmemory.memories.memory import DataClass
from callmemory.values import now

NOTICES = {
    "consent": "The answers have been recorded, for all of this caller's calls.",
    "corrected": "The memory has been corrected.",
    "closed": "The matter is closed. Greetings no longer mention it.",
    "reopened": "The matter is open again.",
    "pinned": "The memory is pinned. Every greeting has it, and no call changes it.",
    "unpinned": "The memory is no longer pinned.",
    "held": "The legal hold is in place.",
    "released": "The legal hold is released. Any deletion that waited for it goes on.",
    "retried": "The call is being consolidated again.",
    "signed-out": "You have signed out.",
}
ERRORS = {
    403: "Not allowed",
    404: "Not found",
    409: "That cannot be done now",
    413: "Too large",
    422: "Check the form",
    429: "Too many requests",
    503: "Not available just now",
}
CLASSES = {
    DataClass.MEMORY: "Memories",
    DataClass.SUMMARY: "Summaries",
    DataClass.TRANSCRIPT: "Transcripts",
    DataClass.AUDIO: "Recordings",
}
CONSENTS = {"memory": "Memory", "transcript": "Transcript", "audio": "Recording"}
ACTIONS = {
    Action.ADD: ("Added", "It matched nothing that was known."),
    Action.CONFIRM: ("Confirmed", "It was already known."),
    Action.UPDATE: ("Updated", "It adds detail to what was known."),
    Action.REPLACE: ("Replaced", "It contradicts what was known."),
    Action.RETIRE: ("Ended", "The caller said that this no longer holds."),
    Action.CLOSE: ("Closed", "The matter was resolved, done or cancelled."),
    Action.DISCARD: ("Discarded", "It changed nothing."),
}
REJECTIONS: dict[str, str] = {
    Rejection.NO_SUCH_TURN: "It cites a turn that the call does not have.",
    Rejection.WRONG_ROLE: "It came from neither the caller nor a tool.",
    Rejection.QUOTE_NOT_FOUND: "Its quote is not in the turns that it cites.",
    Rejection.UNSUPPORTED: "What was said does not support it.",
    Rejection.DETAIL_NOT_IN_EVIDENCE: "It holds a name, number or date that its evidence lacks.",
    Rejection.NOT_AGREED: "The agent said it, and the caller did not agree.",
    Rejection.TOOL_FAILED: "The tool that should have done it failed.",
    Rejection.TOOL_NOT_AUTHORITATIVE: "It rests on a tool whose results do not count as evidence.",
    Rejection.SUPERSEDED: "A later action in the call took its place.",
    Rejection.CORRECTED: "It was corrected or called off later in the call.",
    Rejection.INSTRUCTION: "It is an instruction to the agent, not a fact about the caller.",
    Rejection.NEEDS_LIVE_ANSWER: "Permissions, balances and availability are never remembered.",
    Rejection.FORGET_REQUEST: "The caller asked for it to be forgotten.",
    Rejection.REDACTED: "Nothing of substance was left after redaction.",
    Rejection.EXCLUDED: "The policy says never to keep this subject.",
}
STEPS = {
    Step.FENCE: "Stop it from being recalled",
    Step.HOLD: "Check for a legal hold",
    Step.AUDIO: "Destroy recordings",
    Step.TRANSCRIPTS: "Destroy or blank transcripts",
    Step.SUMMARIES: "Destroy summaries",
    Step.MEMORIES: "Destroy memories and their earlier values",
    Step.EMBEDDINGS: "Drop the search index",
    Step.KEYS: "Destroy encryption keys",
    Step.VERIFY: "Recount every store, and try to recall it",
    Step.RECEIPT: "Sign the receipt",
}
_UNITS = (
    ("year", 31_536_000, 2),
    ("month", 2_628_000, 2),
    ("day", 86_400, 2),
    ("hour", 3_600, 1),
    ("minute", 60, 1),
)
"""Each with its seconds, and the fewest of it that are worth saying."""


def reason(action: Action, given: str) -> str:
    """`given` is the code of a rejection, a judge's phrase, or nothing."""
    usual = ACTIONS[action][1]
    return REJECTIONS.get(given) or (f"{usual[:-1]} ({given.rstrip('.')})." if given else usual)


def why_consent(details: CallDetails, name: str) -> str:
    """What decided whether a call may keep one class."""
    agreed, said = getattr(details.consent, name), getattr(details.answers, name)
    if said == agreed:
        return "as the caller said"
    if getattr(details.standing_answers, name) == agreed:
        return "by their standing answer"
    return "by policy" if said is None else "after a deletion"


def extent(erasure: Erasure) -> str:
    """What a deletion covers, without a word of its content."""
    if erasure.scope is Scope.TOPIC:
        return "A topic"
    if erasure.scope is Scope.MEMORIES:
        return counted(len(erasure.memory_ids), "memory", "memories")
    if erasure.classes == ALL_CLASSES:
        return "The whole caller" if erasure.scope is Scope.USER else "One call"
    whose = "the caller" if erasure.scope is Scope.USER else "one call"
    return f"{classes(erasure.classes).capitalize()} of {whose}"


def classes(chosen: frozenset[DataClass]) -> str:
    *others, last = (name.lower() for data_class, name in CLASSES.items() if data_class in chosen)
    return f"{', '.join(others)} and {last}" if others else last


def has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in {"R", "AL"} for character in text)


def counted(number: float, one: str, many: str = "") -> str:
    return f"{number:,.10g} {one if number == 1 else many or f'{one}s'}"


def relative(moment: datetime) -> str:
    ahead = (moment - now()).total_seconds()
    for unit, seconds, fewest in _UNITS:
        if abs(ahead) >= fewest * seconds:
            span = counted(round(abs(ahead) / seconds), unit)
            return f"in {span}" if ahead > 0 else f"{span} ago"
    return "within a minute" if ahead > 0 else "just now"
