"""The transactions of a call: which were tried, which went through, and which still stand."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from pydantic import JsonValue

from callmemory.calls.conversation import ToolUse, Turn
from callmemory.extraction import tools
from callmemory.extraction.builtin.agreement import CONFIRMING, objects
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import topics
from callmemory.language.patterns import pattern

_IDENTIFIER = pattern(r"""\b(?:id|ref|reference|confirmation|(?:booking|order|ticket|case|claim|
    tracking|reservation|invoice|receipt|confirmation) (?:number|no|code))$""")
_RECORD = pattern(r"order|ticket|case|claim|booking|reservation|invoice|pnr|rma")
_CODE = re.compile(r"[A-Z]{1,6}-\d[\w-]*|(?=.*\d)(?=.*[A-Z].*[A-Z])[A-Z][A-Z0-9]{4,19}")
DUE = pattern(r"\b(?:by|due|deadline|eta|expected|ships|arrives|ready)\b")
_OUTCOME = pattern(r"(?:paid|refund(?:ed)?|corrected \w+|outcome|finding|monthly|resolution)$")
_OF_THE_CALLER = pattern(
    r"^(?:user|customer|caller|account|member|client|session|call|request|policy)\b"
)
_SELECTS = pattern(r"^(?:key|field|setting|item|type)$")
_WHEN_OR_HOW_MUCH = pattern(r"(?<!created )(?<!response )\b(?:date|time|day|slot|amount)$")
_TOOK_EFFECT = pattern(r"\b(?:scheduled|queued|submitted|applied|accepted|saved|granted)\b")
_RECEIPT = pattern(r"\b(?:fare|total|confirmation|reference|booking|eta)\b")
_DEAL = pattern(r"""\b(?:book|reserv|purchas|bought|order|schedul|success|confirm|
    on (?:its|the|their) way)""")
_SECOND_THOUGHTS = pattern(r"\b(?:actually|instead|change|make (?:it|that)|move|I meant|switch)\b")
_ONE_MORE = pattern(r"\b(?:another|also|second|as well|too|more)\b")
_ANY_DEAL = topics("booking reservation appointment order request")
_LOOK_BACK = 20
_REPLY_TURNS = 6


class Transaction:
    def __init__(self, position: int, tool: ToolUse, reply: str = "") -> None:
        self.position, self.tool, self.verb = position, tool, tools.verb_of(tool)
        said = tools.name_words(tool.name)
        said = said[said.index(self.verb) + 1 :] if self.verb in said[:-1] else said
        self.subject = " ".join(w for w in said if w != self.verb and not w[-1].isdigit())
        """What was acted on, such as "bus ticket"."""
        self.values = _final_values(tool)
        self.given = {label for label, _ in tools.fields(tool.arguments)}
        self.failed = tools.failed(tool) or tools.failed_by_reply(tool, reply)
        stated = list(tools.fields([tool.arguments, tool.result]))
        statuses = [value for label, value in stated if label in ("outcome", "resolution")]
        statuses += [value for label, value in stated if label.endswith(("status", "state"))]
        self.status = statuses[-1].replace("_", " ") if statuses else ""
        self.inherits_from: tuple[int, ...] = ()
        """The earlier transactions that this one amended, and whose other values it carries on."""
        self.superseded = False

    @property
    def references(self) -> dict[str, str]:
        return {label: value for label, value in self.values.items() if is_reference(label, value)}


def is_reference(label: str, value: str) -> bool:
    names_a_record = _RECORD.fullmatch(label) and re.fullmatch(r"[\w-]*\d[\w-]*", value)
    is_one = _IDENTIFIER.search(label) or names_a_record or _CODE.fullmatch(value)
    return bool(is_one) and not _OF_THE_CALLER.match(label)


def transactions(turns: Sequence[Turn], speech: Sequence[Utterance]) -> list[Transaction]:
    starts = [utterance.turns[0] for utterance in speech]
    found: list[Transaction] = []
    for position, turn in enumerate(turns):
        if not isinstance(turn, ToolUse):
            continue
        following = bisect_left(starts, position)
        latest = Transaction(position, turn, _reply_to(position, turns))
        if not _acts(latest, speech[max(0, following - 3) : following + 1]):
            continue
        latest.verb = "book" if latest.verb == "get" else latest.verb
        for earlier in () if latest.failed else reversed(found[-_LOOK_BACK:]):
            next_said = bisect_left(starts, earlier.position)
            between = speech[next_said : min(following, next_said + 2)]
            if not earlier.failed and not earlier.superseded and _undoes(latest, earlier, between):
                _supersede(earlier, latest)
                break
        found.append(latest)
    return found


def _acts(deed: Transaction, nearby: Sequence[Utterance]) -> bool:
    tool = deed.tool
    if (purpose := tools.purpose(tool)) is not tools.Purpose.UNCLEAR or _is_a_list(tool):
        return purpose is tools.Purpose.ACT
    issued = [label for label in deed.references.keys() - deed.given if label != "id"]
    if deed.verb != "get" and (issued or _TOOK_EFFECT.search(deed.status)):
        return True
    # Agents read the details back before they commit to something, and seldom before a look-up.
    before = [utterance for utterance in nearby if utterance.turns[0] < deed.position]
    while before and before[-1].role == "agent":
        before.pop()
    if len(before) < 2:
        return False
    read_back, reply = before[-2].text, before[-1].text
    given = [value for _, value in tools.fields(tool.arguments)]
    echoed = topics(read_back) & topics(" ".join([*given, *tools.name_words(tool.name)]))
    if objects(reply) or not (echoed or CONFIRMING.search(read_back[-80:])):
        return False
    agent_said = " ".join(u.text for u in nearby if u.role == "agent")
    has_receipt = any(_RECEIPT.search(label) for label, _ in tools.fields(tool.result))
    return has_receipt or bool(echoed and _DEAL.search(agent_said))


def _is_a_list(tool: ToolUse) -> bool:
    return isinstance(tool.result, list) and len(tool.result) > 1


def _reply_to(position: int, turns: Sequence[Turn]) -> str:
    """What the agent says of a tool's result, before the caller answers or a tool acts again."""
    said = []
    for turn in turns[position + 1 : position + _REPLY_TURNS]:
        if isinstance(turn, ToolUse):
            if tools.purpose(turn) is tools.Purpose.ACT:
                break
        elif turn.role == "agent":
            said.append(turn.text)
        elif said:
            break
    return " ".join(said)


def _final_values(tool: ToolUse) -> dict[str, str]:
    """The arguments as the result leaves them, and any reference, by label."""
    values = _by_label(tool.arguments)
    says_when = any(map(_WHEN_OR_HOW_MUCH.search, values))
    for label, value in ({} if _is_a_list(tool) else _by_label(tool.result)).items():
        if label in values:
            overrules = label != "status" and not value.startswith(values[label])
            values[label] = value if overrules else values[label]
        elif value not in (*values.values(), "yes", "no") and (
            is_reference(label, value)
            or DUE.search(label)
            or _OUTCOME.match(label)
            or (label.endswith(("delivery", "collection", "pickup")) and value[0].isdigit())
            or (not says_when and _WHEN_OR_HOW_MUCH.search(label))
        ):
            values[label] = value
    return values


def _by_label(payload: JsonValue) -> dict[str, str]:
    grouped: dict[str, list[str]] = {}
    for label, value in tools.fields(payload):
        grouped.setdefault(label, []).append(value)
    return {label: " and ".join(values) for label, values in grouped.items()}


def _undoes(later: Transaction, earlier: Transaction, between: Sequence[Utterance]) -> bool:
    amends = later.verb in tools.CHANGES or later.verb in tools.CANCELS
    repeats = later.tool.name == earlier.tool.name
    is_the_same = set(later.references.values()) & set(earlier.references.values())
    if is_the_same and (amends or later.values == earlier.values):
        return True
    shared = later.values.keys() & earlier.values.keys()
    differing = {label for label in shared if later.values[label] != earlier.values[label]}
    if amends and (later.references or earlier.verb in tools.CANCELS):
        return False
    if any(map(_SELECTS.match, differing)) or (later.verb in tools.CANCELS and differing):
        return False
    if repeats and amends:
        return shared == earlier.values.keys()
    if repeats:
        said = " ".join(utterance.text for utterance in between if utterance.role == "caller")
        rethought = _SECOND_THOUGHTS.search(said) and not _ONE_MORE.search(said)
        return bool(rethought) and later.verb not in tools.ONE_OFFS
    about = topics(later.subject)
    booked = earlier.verb in tools.UNDERTAKINGS
    return amends and bool(about & topics(earlier.subject) or (booked and about <= _ANY_DEAL))


def _supersede(earlier: Transaction, later: Transaction) -> None:
    earlier.superseded = True
    changed = {label.removeprefix("new "): value for label, value in later.values.items()}
    # Unless every change lines up with an earlier value, a stale one could be carried on.
    lines_up = all(label in earlier.values or _IDENTIFIER.search(label) for label in changed)
    if later.verb in tools.CHANGES and lines_up:
        kept = {k: v for k, v in earlier.values.items() if v not in later.references.values()}
        later.values = kept | changed
        later.inherits_from = (*earlier.inherits_from[:1], earlier.position)
