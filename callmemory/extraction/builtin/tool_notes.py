"""What the tools did, each as a line that a person can read, with the state that it implies."""

import re
from collections.abc import Iterator
from datetime import timedelta

from callmemory.extraction import screening, tools
from callmemory.extraction.builtin import timing
from callmemory.extraction.builtin.agreement import objects
from callmemory.extraction.builtin.answers import is_open_invitation
from callmemory.extraction.builtin.classifier import Stage
from callmemory.extraction.builtin.judge.closing import ENDS_NOTHING, STATUS_NEWS
from callmemory.extraction.builtin.reading import CallReading
from callmemory.extraction.builtin.transactions import DUE, Transaction, is_reference
from callmemory.extraction.port import Fact
from callmemory.extraction.wording import MARKER, capitalised, topics
from callmemory.language.patterns import pattern, vocabulary
from callmemory.memories.memory import Kind, Status

_PRIVATE = pattern(r"""^(?:user|customer|caller|member|client|session|call|request|tenant|
    agent) id$|\b(?:token|secret|password|pin|cvv|idempotency|api key|balance)\b""")
_FLAGS = {"true": "yes", "false": "no"}
_SWITCHES = vocabulary("true false yes no on off")
_LONGEST_VALUE, _MOST_VALUES = 200, 16
_CITED_TURNS = 8

_BOOKED = pattern(r"confirmed|booked|scheduled|reserved")
_NO_NEWS = pattern(rf"|ok|success\w*|found|valid|active|available|\d+|{_BOOKED.pattern}")
_OF_A_PROBLEM = pattern(r"""\b(?:ticket|case|complaint|dispute|claim|issue|incident|fault|outage|
    trace|appeal|investigation|problem|escalation|lost|repair|job|report)s?\b""")
_IS_OWED = pattern(r"call ?back|follow ?up|refund|task|replacement|exchange")
_SIGNS_UP = pattern(r"enrol|(?:open|create|start) .*(?:account|membership|subscription|schedule)$")
_ARRIVES = pattern(r"eta|arriv|ship|deliver|ready")
_FORMER = pattern(r"(?:old|previous|current|former)\b")
_ENDS = pattern(r"\b(?:until|through|ends?|to date)\b")
_FIELD = pattern(r"(?:new |home |contact |mobile )?(address|email|phone)(?: address| number)?")
_MOVES_HOME = pattern(r"""(?:Moved (?:service|home|house)|(?:Booked|Scheduled) (?:home )?move):
    .*\bto (?:flat )?\d[\w/]*,? (?:\d+ )?[a-z]{3,} [a-z]""")
_IS_THE_VALUE = pattern(r"new|to|value|(?:new )?(?:line ?1?|street)")
_RECORDS = vocabulary("ticket case claim complaint order booking reservation appointment")
_ASKS_FOR = pattern(r"\b(?:need|want|wanna|like to|(?:can|could) (?:I|we|you)|take it)\b")
_NO_TYPE = vocabulary("id ref reference confirmation conf number no code")


def tool_notes(call: CallReading) -> Iterator[Fact]:
    for position, turn in enumerate(call.turns):
        if not tools.is_task(turn) or not call.conversation.is_authoritative(turn):
            continue
        if not (deed := call.transaction_at.get(position)):
            yield from _news(Transaction(position, turn), call)
        elif not deed.failed and not deed.superseded:
            cited = (*_asked_for_in(deed, call), *deed.inherits_from, position)
            yield from _notes(deed, tuple(sorted(cited)), call)


def reference_in(note: Fact) -> str:
    """Such as "ticket INC-1"; empty unless the note has a key or tells a look-up's news."""
    if looked_up := STATUS_NEWS.match(note.text):
        return looked_up[1][0].lower() + looked_up[1][1:]
    return (note.key or "").replace(":", " ", 1)


def _notes(deed: Transaction, turns: tuple[int, ...], call: CallReading) -> Iterator[Fact]:
    shown, stage = _shown(deed), call.classifier.stage(deed.status)
    is_bare = shown.keys() <= ({"from"} if deed.verb in tools.SETTINGS else set())
    if is_bare and not (deed.subject and deed.verb in tools.UNDERTAKINGS | tools.CANCELS):
        return  # "Booked taxi" says something. "Changed plan" does not, even with the old plan.
    heading = capitalised(f"{deed.verb and tools.past_tense(deed.verb)} {deed.subject}".strip())
    note = _note(deed, f"{heading}: {_listed(shown, deed)}".removesuffix(": "), turns)
    given, issued = _keys(deed)
    has_ended = stage is Stage.ENDED and not ENDS_NOTHING.match(note.text)
    if given and (deed.verb in tools.CLOSINGS or has_ended):
        yield note.model_copy(update={"key": given, "status": Status.CLOSED})
        # A cancellation may leave a refund owing.
        if (state := _dates(deed, call)).get("due_at"):
            owed = {label: value for label, value in shown.items() if label not in deed.given}
            text = f"Owed after {given.replace(':', ' ', 1)}: {_listed(owed, deed)}"
            state |= {"key": f"owed:{given.partition(':')[2]}", "kind": Kind.COMMITMENT}
            yield note.model_copy(update={"text": text, **state})
        return
    amends = deed.verb in tools.CHANGES or bool(deed.inherits_from)
    state = {"key": issued or (given if amends else None)} | _state(deed, stage, call)
    if _MOVES_HOME.match(note.text) and (home := shown.get("to")):
        state |= {"text": f"Address after the move: {home}", "field": "address", "value": home}
        state |= {"kind": Kind.FACT, "starts_on": state.pop("expires_on", None)}
    if (state := state | _field(deed, shown, call)).get("kind") is Kind.DECISION:
        if MARKER.search(next(iter(deed.values.values()), "")):
            return  # With its object redacted, "Added allergy: reaction hives" only misleads.
        state["passing"] = call.classifier.odds_of_passing(note.text) > 1
    yield note.model_copy(update=state)


def _news(found: Transaction, call: CallReading) -> Iterator[Fact]:
    """A look-up that finds a matter ended closes it. Any other status only mentions it."""
    key = next(filter(None, _keys(found)), None)
    if found.failed or not isinstance(found.tool.result, dict) or not key:
        return
    stage = call.classifier.stage(found.status)
    is_a_matter = _is_a_problem(found) or _is_a_record(key)
    is_news = is_a_matter and _is_fit("", found.status) and not _NO_NEWS.fullmatch(found.status)
    if stage is Stage.OTHER and not is_news:
        return
    told = {label: value for label, value in _shown(found).items() if value not in key}
    text = f"{key.replace(':', ' ', 1)}: {_listed({'status': found.status} | told, found)}"
    state = {"key": key, "status": Status.CLOSED} if stage is Stage.ENDED else _dates(found, call)
    yield _note(found, capitalised(text), (found.position,)).model_copy(update=state)


def _note(deed: Transaction, text: str, turns: tuple[int, ...]) -> Fact:
    kind = Kind.ISSUE if _is_a_problem(deed) else Kind.COMMITMENT
    return Fact(text=text, kind=kind, quote=deed.tool.name, turns=turns, confirmed_by="system")


def _is_a_problem(deed: Transaction) -> bool:
    """A bus ticket is bought, and a support ticket raised."""
    is_bought = deed.verb in tools.UNDERTAKINGS or _BOOKED.fullmatch(deed.status)
    is_raised = not is_bought and deed.verb not in tools.ONE_OFFS - {"submit"}
    is_a_complaint = deed.verb in ("escalate", "dispute", "report")
    return is_a_complaint or bool(is_raised and _OF_A_PROBLEM.search(deed.subject))


def _state(deed: Transaction, stage: Stage, call: CallReading) -> dict[str, object]:
    dated, name = _dates(deed, call), deed.subject
    if stage is Stage.ENDED and not dated and deed.verb not in tools.SETTINGS:
        return {"status": Status.CLOSED}
    if _is_a_problem(deed):
        return {"due_at": dated.get("due_at")}
    if _SIGNS_UP.match(f"{deed.verb} {name}") and not dated:
        return {"kind": Kind.DECISION}
    if stage is Stage.UNDER_WAY:
        is_awaited = dated or _IS_OWED.search(name) or deed.verb in tools.UNDERTAKINGS | {"send"}
        return dated if is_awaited else {"kind": Kind.ISSUE}
    if dated or deed.verb in tools.UNDERTAKINGS or re.search("call ?back", name):
        return dated
    if deed.verb in tools.ONE_OFFS or (name == "payment" and deed.verb not in tools.SETTINGS):
        return {"status": Status.CLOSED}
    given, issued = _keys(deed)
    is_a_record = _is_a_record(given) if deed.verb in tools.SETTINGS else issued
    return {} if is_a_record or deed.inherits_from else {"kind": Kind.DECISION}


def _dates(deed: Transaction, call: CallReading) -> dict[str, object]:
    """What is owed falls due. What is booked, or on its way, passes by itself."""
    moments = {}
    for label, value in deed.values.items():
        spoken = re.search("date|day|when", label) and timing.deadline(value, call.started_at)
        if (stated := timing.moment(value) or spoken) and stated.date() >= call.today:
            moments[label] = stated
    runs_on = any(DUE.search(label) or label in ("to", "until") for label in moments)
    if not moments or (deed.verb in tools.ONE_OFFS and not runs_on):
        return {}
    label = max(moments, key=lambda label: moments[label].date())
    is_owed = _IS_OWED.search(deed.subject) or (DUE.search(label) and not _ARRIVES.search(label))
    is_a_visit = deed.verb == "book" and "call" not in deed.subject
    if is_owed and not is_a_visit and "extension" not in deed.subject:
        return {"due_at": moments[label]}
    nights = deed.values.get("nights") or deed.values.get("number of days") or ""
    stay = int(nights) if re.fullmatch(r"[0-9]{1,3}", nights) else 0
    return {"expires_on": moments[label].date() + timedelta(stay)}


def _field(deed: Transaction, shown: dict[str, str], call: CallReading) -> dict[str, object]:
    for label, value in (pair for pair in shown.items() if pair[1].lower() not in _SWITCHES):
        named = _FIELD.fullmatch(deed.subject if _IS_THE_VALUE.fullmatch(label) else label)
        sets_own = deed.verb in tools.SETTINGS and not deed.references  # not one order's address
        if named and (sets_own or label.startswith("new ")) and not any(map(_ENDS.search, shown)):
            starts = _dates(deed, call).get("expires_on")
            dates = {"expires_on": None, "starts_on": starts if starts != call.today else None}
            return {"kind": Kind.FACT, "field": named[1], "value": value, "key": None, **dates}
    return {}


def _keys(deed: Transaction) -> tuple[str | None, str | None]:
    """For the reference that the tool was given, and for one that it issued."""
    keys = {}
    for label, value in reversed(deed.references.items()):
        if _is_fit(label, value):
            named = [word for word in deed.subject.split() if word in _RECORDS]
            named += [word for word in label.split() if word not in _NO_TYPE and len(word) > 2]
            keys[label in deed.given] = f"{named[-1] if named else 'ref'}:{value}"
    return keys.get(True), keys.get(False)


def _is_a_record(key: str | None) -> bool:
    return (key or "").partition(":")[0] in _RECORDS


def _shown(deed: Transaction) -> dict[str, str]:
    """Without the value that a change did away with."""
    replaces = deed.verb in tools.SETTINGS
    fit = [
        (label, value)
        for label, value in deed.values.items()
        if _is_fit(label, value) and not (replaces and _FORMER.match(label))
    ][:_MOST_VALUES]
    return dict(sorted(fit, key=lambda pair: (is_reference(*pair), not pair[0].endswith("name"))))


def _is_fit(label: str, value: str) -> bool:
    hidden = _PRIVATE.search(label) or MARKER.search(value)
    return not hidden and len(value) <= _LONGEST_VALUE and not screening.is_instruction(value)


def _listed(values: dict[str, str], deed: Transaction) -> str:
    listed = []
    for label, value in values.items():
        names_the_subject = label.endswith(" name") and label[:-5] in deed.subject
        label = label.removeprefix("new ").removeprefix(f"{deed.subject} ")
        is_implied = label != "status" and label in ("new", *deed.subject.split()[-1:])
        label = "" if is_implied and not is_reference(label, value) else label
        value = re.sub(r"^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::00)?", r"\1 \2", value)
        listed.append(value if names_the_subject else f"{label} {_FLAGS.get(value.lower(), value)}")
    return ", ".join(" ".join(each.split()) for each in listed)


def _asked_for_in(deed: Transaction, call: CallReading) -> Iterator[int]:
    """The caller's turns that asked for it, gave the tool its values, or agreed to them."""
    values = call.stated(" ".join(f"of {value}" for value in deed.values.values()))
    is_last = True
    for at in range(deed.position - 1, max(deed.position - _CITED_TURNS, 0) - 1, -1):
        turn = call.turns[at]
        if at + 1 < deed.position and at in call.transaction_at:
            return
        if turn.role != "caller" or not (said := call.utterance(at)):
            continue
        offer = call.utterance(at, -1)
        is_offered = offer and (is_last or values & call.stated(offer.text))
        agrees = is_offered and not objects(turn.text) and call.classifier.accepts(turn.text)
        answers = topics(turn.text) and not is_open_invitation(call.question_before(said))
        if agrees or answers or _ASKS_FOR.search(turn.text) or values & call.stated(turn.text):
            yield at
        is_last = False
