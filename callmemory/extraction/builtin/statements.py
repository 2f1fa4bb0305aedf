"""What callers say of themselves, in their own words."""

from collections.abc import Iterator

from callmemory.extraction.builtin import answers, profile, timing
from callmemory.extraction.builtin.classifier import Label
from callmemory.extraction.builtin.clauses import clauses
from callmemory.extraction.builtin.lasting import is_passing
from callmemory.extraction.builtin.lists import parts
from callmemory.extraction.builtin.picking import Pick, picks
from callmemory.extraction.builtin.reading import CallReading
from callmemory.extraction.builtin.writing import written_up
from callmemory.extraction.port import Fact
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import capitalised, is_english, tidy, topics
from callmemory.language.patterns import pattern
from callmemory.memories.memory import Kind, Status
from callmemory.memories.policy import NAME_FIELD

STANDING = {label: Kind(label) for label in (Label.FACT, Label.PREFERENCE, Label.CONSTRAINT)}
_MATTERS = {Label.ISSUE: Kind.ISSUE, Label.RESOLVED: Kind.ISSUE, Label.PLAN: Kind.COMMITMENT}
_REQUEST = pattern(r"^(?:(?:can|could|would|will) you |please,? |kindly ){1,2}")
_ASKS_TO_HAVE = pattern(r"^(?:can|could|may) I (?:get|have|receive)\b")
_OPENING_UTTERANCES = 3
_SPELLING_REACH = (0, 2, 4)


def statements(call: CallReading) -> Iterator[Fact]:
    said_so_far = ""
    for position, utterance in enumerate(call.speech):
        if utterance.role != "caller":
            continue
        asked = call.question_before(utterance)
        is_early = position < _OPENING_UTTERANCES and len(topics(said_so_far)) < 3
        opens_call = is_early and answers.is_open_invitation(asked)
        named = list(
            profile.introductions(utterance, asked, call.classifier, opens_call=opens_call)
        )
        if named:
            yield _name(max(named, key=lambda each: len(each.name.split())), utterance, call)
        spans = [(each.start, each.end) for each in named]
        said = list(clauses(utterance, call.classifier, spans))
        for pick in picks(said, "" if named else asked, said_so_far, call.classifier):
            yield from _facts(pick, call)
        said_so_far = f"{said_so_far} {utterance.text}"[-600:]


def _name(given: profile.Introduction, utterance: Utterance, call: CallReading) -> Fact:
    name, turns = given.name, utterance.turns_of(given.start, given.end)
    for offset in _SPELLING_REACH:
        later = call.utterance(turns[0], offset)
        if later and (spelled := profile.as_spelled(name, later.text)) != name:
            name, turns = spelled, (*turns, *later.turns)
    quote = tidy(utterance.spoken[given.start : given.end])
    turns = tuple(dict.fromkeys(turns))
    fact = Fact(text=f"I gave my name as {name}", quote=quote, turns=turns, confirmed_by="caller")
    text = f"My name is {name}" if is_english(quote) or name not in quote else capitalised(quote)
    whole = {"text": text, "field": NAME_FIELD, "value": name}
    # "Mr Baker" may well be the Tom Baker who is known, so it must not count as another person.
    return fact if profile.is_titled(name) else fact.model_copy(update=whole)


def _facts(pick: Pick, call: CallReading) -> Iterator[Fact]:
    clause, kind = pick.clause, (STANDING | _MATTERS)[pick.label]
    pieces = [(pick.text, pick.text)] if pick.label in _MATTERS else parts(pick.text)
    for piece, said in pieces:
        text = profile.with_email_written(profile.without_spelling(piece))
        text = _ASKS_TO_HAVE.sub("I'd like", _REQUEST.sub("", text))
        fact = Fact(
            text=text,
            kind=kind,
            status=Status.CLOSED if pick.label is Label.RESOLVED else Status.OPEN,
            quote=said if len(pieces) > 1 and said in clause.quote else clause.quote,
            turns=tuple(dict.fromkeys((*pick.leans_on, *clause.turns))),
            confirmed_by="caller",
        )
        if corrected := call.as_corrected(fact):
            yield with_state(corrected, call)


def with_state(fact: Fact, call: CallReading) -> Fact:
    text = written_up(fact.text, call.today)
    state: dict[str, object] = {"text": text}
    if fact.kind is Kind.COMMITMENT:
        state["expires_on"] = timing.last_day(fact.text, call.today)
        state["passing"] = not state["expires_on"]
    elif fact.kind is not Kind.ISSUE:
        state |= timing.lifetime(fact.text, call.today)
        state |= {} if "expires_on" in state else profile.field_in(text)
        state["about"] = profile.person_in(text)
        if fact.kind in STANDING.values() and is_english(text):
            state["passing"] = is_passing(fact, call)
    return fact.model_copy(update=state)
