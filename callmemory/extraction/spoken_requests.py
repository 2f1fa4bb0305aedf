"""Finds requests to forget, or to stop remembering or recording, in English and with no model.

A request has three parts, and a look-alike lacks one of them. The agent is asked, now, by the
caller ("I forgot my PIN" asks nothing). The verb takes away, or is a negated verb of keeping
("don't forget" is neither). The object is information ("delete the booking" is an errand).
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from callmemory.calls.conversation import Turn
from callmemory.extraction import request_grammar as grammar
from callmemory.extraction.port import Meaning, SpokenRequest
from callmemory.extraction.speech import Utterance, utterances
from callmemory.extraction.wording import MARKER, topics
from callmemory.language.sentences import sentence_spans
from callmemory.language.words import squash, words

_REACH = 240
"""How many characters on each side of a verb are read."""
_STORES = ("sav", "stor", "retain", "log", "not")
_QUOTED = re.compile(r'["“][^"“”]{0,300}["”]')
_PAUSE = re.compile(r"[,;:—–]|\s-\s|\.\.\.")


@dataclass(frozen=True)
class _Scene:
    """What a pronoun can point at."""

    earlier: str
    """The caller's words just before the request."""
    agent: str
    previous: str
    """The caller's utterance before the agent's."""


@dataclass(frozen=True)
class _Ask:
    verb: str
    thing: str
    """The object, and what follows it."""
    negated: bool
    polite: bool
    start: int
    direct: bool = False
    """Nobody but the agent can be its subject."""


def requests_in(turns: Sequence[Turn]) -> list[SpokenRequest]:
    """In the order spoken, without those that the caller took back."""
    found: list[SpokenRequest] = []
    agent = previous = ""
    recent = 0
    for utterance in utterances(turns):
        if utterance.role == "agent":
            agent = utterance.text[-_REACH:]
            continue
        known = len(found)
        for request in _read(utterance, agent, previous):
            if request:
                found.append(request)
            elif len(found) > recent:
                found.pop()
        recent, previous = min(known, len(found)), utterance.text[-_REACH:]
    return found


def is_quoted(request: SpokenRequest, turns: Sequence[Turn]) -> bool:
    """Whether the caller said the quote, in the utterance that holds the turn which is cited."""
    quote = squash(request.quote)
    return bool(quote) and any(
        said.role == "caller" and request.turn in said.turns and quote in squash(said.text)
        for said in utterances(turns)
    )


def _read(utterance: Utterance, agent: str, previous: str) -> Iterator[SpokenRequest | None]:
    """None stands for taking the last request back."""
    text = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), utterance.text)
    spans = sentence_spans(text)
    said = [_plain(text[start:end]) for start, end in spans]
    agent, previous = _plain_sentences(agent), _plain_sentences(previous)
    last_request = None
    for at, (start, end) in enumerate(spans):
        sentence, before = said[at], " . ".join(said[max(at - 2, 0) : at])[-_REACH:]
        if grammar.TAKES_BACK.match(sentence):
            yield None
        asks = list(_asks(sentence, " ".join(said[at + 1 : at + 2])))
        if not asks and at == 0 and grammar.ASKS_WHAT_TO_FORGET.search(agent):
            asks = [_Ask("forget", f"{sentence[:_REACH]} . ", negated=False, polite=True, start=0)]
        quote = utterance.spoken[start:end].strip()
        for ask in asks:
            earlier = f"{before} . {sentence[max(ask.start - _REACH, 0) : ask.start]}"
            meant = _meaning(ask, _Scene(earlier, agent, previous))
            refused = _record_refused(ask)
            # "Don't record this" after a confidence is about the confidence.
            if refused and not (meant and meant[1] and ask.verb == "record"):
                meant = refused, ""
            # In "Forget my cabin. Delete it.", the pronoun only repeats the request.
            if meant and not (meant[0] is Meaning.FORGET_THAT and last_request in {at - 1, at}):
                last_request = at
                turn = utterance.turns_of(utterance.spoken.index(quote, start), end)[0]
                yield SpokenRequest(means=meant[0], turn=turn, quote=quote, about=meant[1])


def _plain_sentences(text: str) -> str:
    return " . ".join(_plain(text[start:end]) for start, end in sentence_spans(text))


def _plain(sentence: str) -> str:
    """Lower case, with contractions in full, no stammer, and a comma for each pause."""
    clauses = (words(clause) for clause in _PAUSE.split(MARKER.sub(" redacted ", sentence)))
    plain = " , ".join(
        " ".join(grammar.IN_FULL.get(word.replace("'", ""), word) for word in clause)
        for clause in clauses
        if clause
    )
    return re.sub(r"\b(\w+)(?: \1\b)+", r"\1", plain)


def _asks(sentence: str, following: str) -> Iterator[_Ask]:
    """Each place where the agent is asked to take something away, or not to keep it."""
    for verb in grammar.VERB.finditer(sentence):
        offset = max(verb.start() - _REACH, 0)
        lead = sentence[offset : verb.start()]
        rest = f"{sentence[verb.end() : verb.end() + _REACH].strip()} . {following[:_REACH]}"
        if frame := grammar.FORBIDS.search(lead):
            is_bare, is_request = bool(frame["bare"]), bool(verb["keep"])
        elif frame := grammar.ASKS.search(lead):
            # "Keep nothing" and "keep it off your records" forbid without a "not".
            is_bare = not frame["asker"]
            is_request = not verb["keep"] or bool(grammar.NEGATIVE_OBJECT.match(rest))
        else:
            continue
        lead = lead[: frame.start()]
        if is_request and _is_meant(lead, rest) and not (is_bare and grammar.SUBJECT.search(lead)):
            polite = not is_bare or "please" in f"{lead[-10:]} {frame[0]} {rest}"
            direct = "you" in frame[0] or (is_bare and bool(grammar.OPENS_A_CLAUSE.search(lead)))
            yield _Ask(verb[0], rest, bool(verb["keep"]), polite, offset + frame.start(), direct)
    for paraphrase, verb_meant, thing in grammar.PARAPHRASES:
        for said in paraphrase.finditer(sentence):
            start, end = said.span()
            if _is_meant(sentence[max(start - _REACH, 0) : start], sentence[end : end + _REACH]):
                rest = f"{said.expand(thing)} . {following[:_REACH]}"
                yield _Ask(verb_meant, rest, verb_meant == "keep", polite=True, start=start)


def _is_meant(lead: str, rest: str) -> bool:
    """Not supposed, reported, asked about or put off."""
    return not grammar.ONLY_MENTIONS.search(lead) and not grammar.NOT_NOW.match(rest)


def _record_refused(ask: _Ask) -> Meaning | None:
    asked = f"{ask.verb} {ask.thing.lstrip()}"
    said = grammar.RECORD_OF_THIS_CALL.match(asked)
    if said is None and ask.direct:
        said = grammar.SOME_RECORD.match(asked)
    if said is None:
        return None
    return Meaning.NO_TRANSCRIPT if grammar.IN_WRITING.search(said[0]) else Meaning.NO_RECORDING


def _meaning(ask: _Ask, scene: _Scene) -> tuple[Meaning, str] | None:
    parts = grammar.OBJECT.match(ask.thing)
    if parts is None or not (thing := parts["thing"].strip()):
        return None
    place, rest = parts["place"] or "", parts["rest"]
    fetches = not ask.negated and grammar.FETCHES.fullmatch(ask.verb)
    if (fetches and not place.startswith(("off", "out"))) or (
        not place and grammar.NEEDS_A_PLACE.fullmatch(ask.verb) and not thing.startswith("notes")
    ):
        return None
    # A bare "don't remember that" is as often an answer that has dropped its "I".
    remembers = ask.verb == "remembering" or (
        ask.verb == "remember"
        and (ask.polite or thing == "me" or bool(grammar.SPEAKS_OF_MEMORY.search(scene.agent)))
    )
    # That verb, or a place such as "your notes", makes any object information.
    in_memory = bool(place) or remembers
    if not in_memory and (
        grammar.ELSEWHERE.search(thing)
        or (not ask.negated and grammar.CHANGES_THE_ORDER.search(rest))
    ):
        return None
    if _is_everything(thing, rest, ask, scene, in_memory=in_memory):
        means = Meaning.STOP if ask.negated else Meaning.FORGET_EVERYTHING
        return None if grammar.EXCEPTION.match(rest) else (means, "")
    if grammar.PRONOUN.fullmatch(thing):
        is_meant = in_memory or _points_at_information(thing, rest, ask, scene)
        return (Meaning.FORGET_THAT, _referent(scene)) if is_meant else None
    named = grammar.INFORMATION_ON.fullmatch(thing)
    if grammar.LAST_WORDS.fullmatch(thing) or (named and grammar.PRONOUN.fullmatch(named["topic"])):
        return Meaning.FORGET_THAT, _referent(scene)
    if named:
        return Meaning.FORGET_TOPIC, named["topic"]
    if _is_a_topic(thing, place, ask, remembers=remembers):
        return Meaning.FORGET_TOPIC, thing.removeprefix("about ")
    return None


def _is_everything(thing: str, rest: str, ask: _Ask, scene: _Scene, *, in_memory: bool) -> bool:
    forgets = ask.verb.startswith("forget")
    stores = ask.verb.startswith(_STORES)
    is_last = bool(grammar.NOTHING_MORE.match(rest))
    if grammar.PRONOUN.fullmatch(thing):
        return bool(
            grammar.ALL_AS_ANTECEDENT.search(scene.earlier)
            or ("all" in thing.split() and grammar.AGENT_HOLDS_NOTES.search(scene.agent))
        )
    if grammar.THE_CALLER.fullmatch(thing):
        return in_memory or "track" in ask.verb or (forgets and (ask.polite or is_last))
    if grammar.ALL.fullmatch(thing) and (in_memory or (is_last and (forgets or stores))):
        return True
    return bool(grammar.ALL_INFORMATION.fullmatch(thing))


def _points_at_information(pronoun: str, rest: str, ask: _Ask, scene: _Scene) -> bool:
    """Tells "don't save that" after a confidence from "don't keep it" about an add-on."""
    about_memory = bool(grammar.SPEAKS_OF_MEMORY.search(f"{scene.agent} . {scene.earlier}"))
    declines = bool(grammar.OFFERS.search(scene.agent))
    if ask.negated:
        if ask.verb.startswith(("remember", "know", "make")) and "note" not in ask.verb:
            return False
        return about_memory or not (declines or (ask.verb in {"keep", "hold"} and pronoun == "it"))
    if not grammar.NOTHING_MORE.match(rest) and not ask.polite:
        return False  # "Scratch that, Saturday" is a correction.
    if not ask.verb.startswith("forget"):
        return about_memory
    confided = grammar.CONFIDES.search(f"{scene.previous} . {scene.earlier}")
    return "it" not in pronoun.split() and bool(
        about_memory or (not declines and (ask.polite or confided))
    )


def _is_a_topic(thing: str, place: str, ask: _Ask, *, remembers: bool) -> bool:
    """Tells "forget my birthday" from "forget the muffin", which means "never mind"."""
    if remembers or "memor" in place or "remember" in place:
        return True
    if grammar.BUSINESS.search(thing):
        return False
    if place:
        return True
    is_personal = bool(grammar.OF_THE_CALLER.match(thing))
    if ask.verb.startswith("forget"):
        return is_personal or (ask.polite and thing.startswith("about "))
    return is_personal and ask.verb.startswith(_STORES)


def _referent(scene: _Scene) -> str:
    """What "that" points at: the last thing of substance, said or read out from memory."""
    recalled = grammar.READ_FROM_MEMORY.search(scene.agent)
    for words_said in (scene.earlier, recalled["topic"] if recalled else "", scene.previous):
        for sentence in reversed(words_said.split(" . ")):
            if "redacted" in sentence.split():
                return ""  # It is gone already, and what came before it was not meant.
            subject = grammar.FRAMING.sub("", sentence).strip(" ,")
            if topics(subject):
                return subject
    return ""
