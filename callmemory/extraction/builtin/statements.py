"""What callers say of themselves, in their own words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from callmemory.extraction import tools
from callmemory.extraction.agreement import CONFIRMING, is_question, objects
from callmemory.extraction.builtin import forms
from callmemory.extraction.builtin.answers import as_an_answer
from callmemory.extraction.builtin.checks import overturns
from callmemory.extraction.builtin.clauses import Clause, clauses
from callmemory.extraction.builtin.forms import Form
from callmemory.extraction.builtin.lists import parts
from callmemory.extraction.details import Detail, details
from callmemory.extraction.port import Fact
from callmemory.extraction.reading import CallReading
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import capitalised, tidy, topics
from callmemory.language import dates
from callmemory.language.numbers import CARDINALS
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentences
from callmemory.language.words import words
from callmemory.memories.memory import Kind

_REFERENT = pattern(r"""\b(?:an?|my|our|the) (?:(?:new|old|little|young|
    \w+-year-old) )?(?P<noun>[\w-]+(?: (?!(?:is|was|has|named|called|and|in|at|on|from|for|who|that|
    last|this|to|with|yesterday|today|now|\w+s|\w+ed)\b)[a-z-]+)?)""")
_PRONOUN = pattern(r"(?:(?P<owner>his|her|its)|(?P<person>he|she)|it)(?P<short>'s)? (?P<rest>.+)")
_INTRODUCES = pattern(r"(?:my|our)\b|.{0,30}\b(?:have|got|own|adopted|with) (?:an?|my|our)\b")
_NAMING = pattern(r"(?:called|named|an?|is (?:called|named|an?))\b")
_OPEN_INVITATION = pattern(r"\b(?:help|assist|else|anything|for you|about you|going on)\b")
_REQUEST = pattern(r"^(?:(?:can|could|would|will) you |please,? |kindly ){1,2}")
_ASKS_TO_HAVE = pattern(r"^(?:can|could|may) I (?:get|have|receive)\b")
_PARTY = pattern(r"\b(?:bags?|luggage|people|of us|passengers|tickets?)\b")
_OWN_NAME = re.compile(r"(?<=^[Mm]y name is )[a-z]+(?: [a-z]+){0,2}$")
_DIGIT = {word: value for word, value in CARDINALS.items() if value < 10} | {"oh": 0}
_DIGITS = pattern(rf"\b(?:{'|'.join(_DIGIT)})(?: (?:{'|'.join(_DIGIT)})\b){{2,}}")
_RESTARTED_NAME = re.compile(r"(?:(?<=[Ii]t's )|(?<= is ))([A-Z]\w+), (?=\1 [A-Z]|[A-Z]\w+ \1$)")
_ASKS_WHO = pattern(r"\bwho(?:'s| is| am I) (?:calling|speaking|talking)\b")
_NICKNAME = re.compile(r"\bcalls? me [A-Z](?!\w+day)")
_SPELLING = pattern(r",? (?:that's|that is|spelt|spelled)(?: \w\b){2,}")


def statements(call: CallReading) -> Iterator[Fact]:
    task = _given_to_tools(call)
    for utterance in call.speech:
        if utterance.role != "caller":
            continue
        prompt = call.utterance(utterance.turns[0], -1)
        closing = sentences(prompt.text[-300:])[-1] if prompt else ""
        asked = closing if is_question(closing) else ""
        steering = _steers_a_task(utterance, prompt, asked)
        for clause, turns in _self_contained(utterance, asked):
            for fact, form in _facts(clause, turns):
                is_passing = _is_passing(fact, form, call)
                if task is not None and is_passing and (steering or _serves(task, fact, call)):
                    continue
                repaired = _repaired(fact, call)
                yield repaired.model_copy(update={"text": _written_up(repaired.text, call)})


def _written_up(text: str, call: CallReading) -> str:
    text = re.sub(r"^im\b", "I'm", text)
    text = re.sub(r"\bi\b(?![ .]\w\b)", "I", dates.resolve(text, call.today))
    text = _OWN_NAME.sub(lambda name: name[0].title(), text)
    text = _DIGITS.sub(lambda run: "".join(str(_DIGIT[word]) for word in words(run[0])), text)
    return capitalised(text)


def _given_to_tools(call: CallReading) -> set[Detail] | None:
    """The details of the tasks in hand; None in a call where tools play no part."""
    used = [turn for turn in call.turns if tools.is_task(turn)]
    given = (value for tool in used for _, value in tools.fields(tool.arguments))
    return {detail for value in given for detail in call.stated(f"of {value}")} if used else None


def _is_passing(fact: Fact, form: Form, call: CallReading) -> bool:
    """Despite their form, "I have two bags" and "I like 4 pm" only describe a booking."""
    picks = fact.text.lower().startswith(("i like", "i love")) and any(
        detail.kind in ("day", "number") for detail in details(fact.text, call.today)
    )
    picks = picks or fact.text.lower().startswith("i like to ")
    return form is Form.PASSING or picks or bool(_PARTY.search(fact.text))


def _serves(task: set[Detail], fact: Fact, call: CallReading) -> bool:
    """Amid a task, a passing remark is part of it, unless it is a liking or has its own date."""
    stated = call.stated(fact.text)
    stands_apart = fact.kind is Kind.PREFERENCE or any(detail.kind == "day" for detail in stated)
    return bool(stated & task) or not stands_apart


def _steers_a_task(utterance: Utterance, prompt: Utterance | None, asked: str) -> bool:
    """Whether the caller is answering a question about the task, or mending its details."""
    if asked and not _OPEN_INVITATION.search(asked):
        return True
    return bool(prompt and (objects(utterance.text) or CONFIRMING.search(prompt.text[-80:])))


def _self_contained(utterance: Utterance, asked: str) -> Iterator[tuple[Clause, tuple[int, ...]]]:
    """Each clause, with a short answer or a pronoun filled out, and the turns that it draws on."""
    before: Clause | None = None
    introducing = bool(_ASKS_WHO.search(asked) or _NICKNAME.search(utterance.text))
    for position, clause in enumerate(clauses(utterance)):
        said = _RESTARTED_NAME.sub("", clause.text)
        text = _SPELLING.sub("", said)
        turns = clause.turns
        if position == 0 and not clause.asks and (answer := as_an_answer(said, asked)):
            text = answer
        elif name := forms.name_given(text, expected=introducing and position == 0):
            text = text if "call me" in text.lower() else f"My name is {name}"
            clause = replace(clause, noted=True)
        elif before and (named := _with_referent(text, before.text)):
            text, turns = named, (*before.turns, *turns)
        before = replace(clause, text=text)
        yield before, turns


def _with_referent(text: str, before: str) -> str | None:
    """After "I have a dog", "his name is Rex" becomes "My dog's name is Rex"."""
    pronoun, referents = _PRONOUN.fullmatch(text), _REFERENT.findall(before)
    if not pronoun or len(referents) != 1 or not forms.form_of(before):
        return None
    if not _INTRODUCES.match(before) and (pronoun["person"] or pronoun["owner"]):
        return None
    noun = referents[0].partition("'")[0]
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
                text=_ASKS_TO_HAVE.sub("I'd like", _REQUEST.sub("", text)),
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
    return all(len(text[a.end : b.start]) <= 1 for a, b in pairwise(found))
