"""What callers say of themselves, in their own words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from callmemory.extraction import dates, tools
from callmemory.extraction.agreement import CONFIRMING, is_question, objects
from callmemory.extraction.builtin import forms
from callmemory.extraction.builtin.clauses import Clause, clauses
from callmemory.extraction.builtin.forms import Form
from callmemory.extraction.builtin.lists import parts
from callmemory.extraction.details import Detail, details
from callmemory.extraction.evidence import overturns
from callmemory.extraction.port import Fact
from callmemory.extraction.reading import CallReading
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import capitalised, pattern, sentences, tidy, topics

_REFERENT = pattern(r"""\b(?:an?|my|our|the) (?:(?:new|old|little|young|\w+-year-old) )?
    (?P<noun>[\w-]+(?: (?!(?:is|was|has|named|called|and|in|at|on|from|for|who|that|last|this|to|with|
    yesterday|today|now|\w+s|\w+ed)\b)[a-z-]+)?)""")
_PRONOUN = pattern(r"(?:(?P<owner>his|her|its)|(?P<person>he|she)|it)(?P<short>'s)? (?P<rest>.+)")
_NAMING = pattern(r"(?:called|named|an?|is (?:called|named|an?))\b")
_ASKS_FOR = pattern(r"""\b(?:what(?:'s| is)|(?:can|could|may) I (?:have|get|take)|tell me) your
    [ ](?P<what>(?:[\w-]+ ){0,2}?[\w-]+)(?:,? please)?\W*$""")
_OF_THE_TASK = pattern(r"""\b(?:destination|departure|arrival|origin|date|time|day|budget|choice|
    preference|preferred|question|issue|problem|request|reason|location|city|point|pick-?up|plan|
    range|opinion|decision|answer)\b""")
_ANSWER = pattern(r"(?:it's |it is |that's |that would be )?(?P<value>.+)")
_NOT_AN_ANSWER = pattern(r"\b(?:I|my|you|why|not|no|n't|moment|second|sec|hold|hang|let|same)\b")
_OPEN_INVITATION = pattern(r"\b(?:help|assist|else|anything|for you|about you|going on)\b")
_REQUEST = pattern(r"^(?:(?:can|could|would|will) you |please,? |kindly ){1,2}")
_SPELLING = pattern(r",? (?:that's|that is|spelt|spelled)(?: \w\b){2,}")


def statements(call: CallReading) -> Iterator[Fact]:
    task = _given_to_tools(call)
    for utterance in call.speech:
        if utterance.role != "caller":
            continue
        prompt = call.utterance(utterance.turns[0], -1)
        question = sentences(prompt.text[-300:])[-1:] if prompt else []
        asked = question[0] if question and is_question(question[0]) else ""
        steered = bool(task) and _steers_a_task(utterance, prompt, asked)
        for clause, turns in _self_contained(utterance, asked):
            for fact, form in _facts(clause, turns):
                stated = call.stated(fact.text)
                if (form is Form.PASSING or _is_a_count(fact.text)) and (steered or stated & task):
                    continue
                repaired = _repaired(fact, call)
                text = capitalised(dates.resolve(repaired.text, call.today))
                yield repaired.model_copy(update={"text": re.sub(r"\bi\b(?![ .]\w\b)", "I", text)})


def _given_to_tools(call: CallReading) -> set[Detail]:
    given = (
        value
        for turn in call.turns
        if turn.role == "tool" and tools.purpose(turn) is not tools.Purpose.HOUSEKEEPING
        for _, value in [("", ""), *tools.fields(turn.arguments)]
    )
    return {detail for value in given for detail in call.stated(f"of {value or 'task'}")}


def _steers_a_task(utterance: Utterance, prompt: Utterance | None, asked: str) -> bool:
    """Whether the caller is answering a question about the task, or mending its details."""
    if asked and not _OPEN_INVITATION.search(asked):
        return True
    return bool(prompt and (objects(utterance.text) or CONFIRMING.search(prompt.text[-80:])))


def _is_a_count(text: str) -> bool:
    """As in "I have two bags" or "we are four": often the size of a booking."""
    return bool(re.search(r"(?i)\b(?:bags?|luggage|people|of us|passengers|tickets?)\b", text))


def _self_contained(utterance: Utterance, asked: str) -> Iterator[tuple[Clause, tuple[int, ...]]]:
    """Each clause, with a short answer or a pronoun filled out, and the turns that it draws on."""
    before: Clause | None = None
    for position, clause in enumerate(clauses(utterance)):
        text = _SPELLING.sub("", clause.text)
        turns = clause.turns
        if position == 0 and (answer := _as_an_answer(clause, asked)):
            text = answer
        elif name := forms.name_given(text):
            text = text if "call me" in text.lower() else f"My name is {name}"
            clause = replace(clause, noted=True)
        elif before and (named := _with_referent(text, before.text)):
            text, turns = named, (*before.turns, *turns)
        before = replace(clause, text=text)
        yield before, turns


def _as_an_answer(clause: Clause, asked: str) -> str | None:
    wanted, answer = _ASKS_FOR.search(asked), _ANSWER.fullmatch(clause.text)
    if not wanted or not answer or clause.asks or _OF_THE_TASK.search(wanted["what"]):
        return None
    if _NOT_AN_ANSWER.search(clause.text) or not topics(clause.text) or " is " in answer["value"]:
        return None
    return f"My {wanted['what']} is {answer['value']}"


def _with_referent(text: str, before: str) -> str | None:
    """After "I have a dog", "his name is Rex" becomes "My dog's name is Rex"."""
    pronoun, referent = _PRONOUN.fullmatch(text), _REFERENT.search(before)
    if not pronoun or not referent or not forms.form_of(before):
        return None
    noun = referent["noun"].partition("'")[0]
    if pronoun["owner"]:
        return f"My {noun}'s {pronoun['rest']}"
    if not pronoun["person"] and not forms.is_trouble(text) and not _NAMING.match(pronoun["rest"]):
        return None
    verb = "has " if pronoun["rest"].startswith(("been", "got")) else "is "
    return f"My {noun} {verb if pronoun['short'] else ''}{pronoun['rest']}"


def _facts(clause: Clause, turns: tuple[int, ...]) -> Iterator[tuple[Fact, Form]]:
    if clause.asks and not forms.wish_form(clause.text):
        return
    pieces = parts(clause.text)
    for text, said in pieces:
        form = forms.form_of(text)
        if clause.noted and len(topics(text)) > 1 and not forms.is_hedged(text):
            form = Form.STANDING
        if form:
            quote = said if len(pieces) > 1 and said in clause.quote else clause.quote
            fact = Fact(
                text=_REQUEST.sub("", text),
                kind=forms.kind_of(text),
                quote=quote,
                turns=tuple(dict.fromkeys(turns)),
                confirmed_by="caller",
            )
            yield fact, form


def _repaired(fact: Fact, call: CallReading) -> Fact:
    """The fact with the caller's corrections made, where it is plain what replaces what."""
    pending = [correction for at in fact.turns for correction in call.corrections_of(at)]
    for correction in pending:
        if not correction.new or not overturns(correction, fact, call):
            continue
        new = correction.by.text[correction.new[0].start : correction.new[-1].end]
        stale = [detail for detail in details(fact.text, call.today) if detail in correction.old]
        if correction.new[0].kind == "word" and len(new.split()) <= 2:
            start, end = fact.text.rfind(" ") + 1, len(fact.text)
        elif stale and _are_adjacent(stale, fact.text):
            start, end = stale[0].start, stale[-1].end
        else:
            continue
        text = f"{fact.text[:start]}{tidy(new)}{fact.text[end:]}"
        turns = tuple(sorted({*fact.turns, *correction.by.turns}))
        fact = fact.model_copy(
            update={"text": text, "quote": tidy(correction.by.text), "turns": turns}
        )
    return fact


def _are_adjacent(found: list[Detail], text: str) -> bool:
    return all(len(text[a.end : b.start]) <= 1 for a, b in zip(found, found[1:], strict=False))
