"""Finds requests to forget, or to stop remembering or recording, with no model.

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
from callmemory.language.sentences import sentence_spans, sentences
from callmemory.language.words import squash, words

_REACH = 240
"""How many characters on each side of a verb are read."""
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
    polite: bool = True
    start: int = 0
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
    agent, previous = (" . ".join(map(_plain, sentences(each))) for each in (agent, previous))
    last_request = None
    for at, (start, end) in enumerate(spans):
        sentence, before = said[at], " . ".join(said[max(at - 2, 0) : at])[-_REACH:]
        if grammar.TAKES_BACK.match(sentence):
            yield None
        asks = list(_asks(sentence, " ".join(said[at + 1 : at + 2])[:_REACH]))
        quote = utterance.spoken[start:end].strip()
        for ask in asks or _replies("" if at else agent, sentence[:_REACH]):
            earlier = f"{before} . {sentence[max(ask.start - _REACH, 0) : ask.start]}"
            meant = _meaning(ask, _Scene(earlier, agent, previous))
            refused = _record_refused(ask)
            # "Don't record this" after a confidence is about the confidence.
            if refused and not (meant and meant[1] and ask.verb.startswith("record")):
                meant = refused, ""
            # In "Forget my cabin. Delete it.", the pronoun only repeats the request.
            if meant and not (meant[0] is Meaning.FORGET_THAT and last_request in {at - 1, at}):
                last_request = at
                turn = utterance.turns_of(utterance.spoken.index(quote, start), end)[0]
                yield SpokenRequest(means=meant[0], turn=turn, quote=quote, about=meant[1])


def _replies(agent: str, sentence: str) -> Iterator[_Ask]:
    """A request whose verb the agent has said: "Shall I keep notes?" "Please don't." """
    if (offer := grammar.OFFERS_TO_KEEP.search(agent)) and grammar.DECLINES.match(sentence):
        yield _Ask("keep", "my data . " if offer["all"] else "that on file . ", negated=True)
    elif grammar.ASKS_WHAT_TO_FORGET.search(agent):
        yield _Ask("forget", f"{sentence} . ", negated=False)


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
        rest = f"{sentence[verb.end() : verb.end() + _REACH]} . {following}"
        frame = _frame(lead, verb)
        if frame is None or not _is_meant(lead := lead[: frame.start()], rest):
            continue
        name, asking, keeps = verb[0], frame[0], bool(verb["keep"] or verb["within"])
        if verb["place"]:
            name, rest = "keep" if keeps else "remove", f" {name}{rest}"
        if frame.re in grammar.PASSIVES:
            asking, rest = asking.replace(frame["thing"] or "", ""), (frame["thing"] or "me") + rest
        negated = len(grammar.NEGATION.findall(asking)) % 2 == 1
        # "Keep nothing" and "keep it off your records" forbid without a "not".
        if keeps == (negated or (keeps and bool(grammar.NEGATIVE_OBJECT.match(rest.lstrip())))):
            is_wish = frame.re is not grammar.COMMANDS
            polite = is_wish or "please" in f"{lead[-10:]} {asking} {rest}"
            direct = is_wish or bool(grammar.OPENS_A_CLAUSE.search(lead))
            yield _Ask(name, rest.lstrip(), keeps, polite, offset + frame.start(), direct)
    for paraphrase, verb_meant, thing in grammar.PARAPHRASES:
        for said in paraphrase.finditer(sentence):
            start, end = said.span()
            if _is_meant(sentence[max(start - _REACH, 0) : start], sentence[end : end + _REACH]):
                rest = f"{said.expand(thing)} . {following}"
                yield _Ask(verb_meant, rest, verb_meant == "keep", start=start)


def _frame(lead: str, verb: re.Match[str]) -> re.Match[str] | None:
    """The words before a verb that make it a command or a wish."""
    if grammar.ENQUIRES.search(lead):
        return None
    if grammar.PAST.match(verb[0]) and not lead.endswith(("if you ", "rather you ", "prefer you ")):
        return grammar.PASSIVES[0].search(lead) or grammar.PASSIVES[1].search(lead)
    command = grammar.COMMANDS.search(lead)
    if command and grammar.NOUN.match(verb[0]) and not command["negated"]:
        command = None  # "Deleting it" commands nothing, but "stop saving it" does.
    if command and not grammar.SUBJECT.search(lead, 0, command.start()):
        return command
    # "I want to forget my ex" asks nothing of the agent.
    is_own = (verb["keep"] or "forg" in verb[0]) and not grammar.OF_THE_AGENT.search(lead[-60:])
    return None if is_own else grammar.ASKS.search(lead)


def _is_meant(lead: str, rest: str) -> bool:
    """Not supposed, reported, asked about or put off."""
    return not grammar.ONLY_MENTIONS.search(lead) and not grammar.NOT_NOW.match(rest)


def _record_refused(ask: _Ask) -> Meaning | None:
    asked = f"{ask.verb} {ask.thing}"
    said = grammar.RECORD_OF_THIS_CALL.match(asked)
    if not (said := said or (grammar.SOME_RECORD.match(asked) if ask.direct else None)):
        return None
    return Meaning.NO_TRANSCRIPT if grammar.IN_WRITING.search(said[0]) else Meaning.NO_RECORDING


def _meaning(ask: _Ask, scene: _Scene) -> tuple[Meaning, str] | None:
    parts = grammar.OBJECT.match(ask.thing)
    if parts is None or not (thing := parts["thing"].strip()):
        return None
    place, rest = parts["place"] or "", parts["rest"]
    # "Get my address from your records" means the opposite of "out of your records".
    is_out = place.startswith(("off", "out")) or (place and ask.verb.endswith("out"))
    fits = place or "notes" in thing if ask.negated else is_out
    if grammar.NEEDS_A_PLACE.fullmatch(ask.verb) and not fits:
        return None
    # A bare "don't remember that" is as often an answer that has dropped its "I".
    is_sure = ask.polite or thing == "me" or bool(grammar.SPEAKS_OF_MEMORY.search(scene.agent))
    remembers = ask.verb.startswith("remember") and (is_sure or ask.verb != "remember")
    # That verb, or a place such as "your notes", makes any object information.
    in_memory = bool(place) or remembers
    changes = not ask.negated and grammar.CHANGES_THE_ORDER.search(ask.thing)
    if not in_memory and (changes or grammar.ELSEWHERE.search(thing)):
        return None
    if _is_everything(thing, rest, ask, scene, in_memory=in_memory):
        means = Meaning.STOP if ask.negated else Meaning.FORGET_EVERYTHING
        return None if grammar.EXCEPTION.match(rest) else (means, "")
    is_vague = grammar.PRONOUN.fullmatch(thing) and not in_memory
    if is_vague and not _points_at_information(thing, rest, ask, scene):
        return None
    named = grammar.INFORMATION_ON.fullmatch(thing)
    topic = named["topic"] if named else thing.removeprefix("about ")
    if grammar.LAST_WORDS.fullmatch(thing) or grammar.PRONOUN.fullmatch(topic):
        return Meaning.FORGET_THAT, _referent(scene)
    is_topic = named or (remembers and thing[:3] != "to ") or _is_a_topic(thing, place, ask)
    return (Meaning.FORGET_TOPIC, topic) if is_topic else None


def _is_everything(thing: str, rest: str, ask: _Ask, scene: _Scene, *, in_memory: bool) -> bool:
    is_last, is_held = grammar.NOTHING_MORE.match(rest), grammar.AGENT_HOLDS.search(scene.agent)
    if grammar.PRONOUN.fullmatch(thing):
        is_all = "all" in thing.split() and (is_held or grammar.ALL_AS_ANTECEDENT.search(rest))
        return bool(is_all or grammar.ALL_AS_ANTECEDENT.search(scene.earlier))
    if grammar.THE_CALLER.fullmatch(thing):
        return in_memory or bool(grammar.OF_A_PERSON.search(ask.verb) and (ask.polite or is_last))
    erases = grammar.OF_MEMORY.match(ask.verb) or (is_held and grammar.ERASES.match(ask.verb))
    is_ours = in_memory or (is_last and erases)
    return bool((is_ours and grammar.ALL.fullmatch(thing)) or grammar.ALL_INFORMATION.match(thing))


def _points_at_information(pronoun: str, rest: str, ask: _Ask, scene: _Scene) -> bool:
    """Tells "don't save that" after a confidence from "don't keep it" about an add-on."""
    around, declines = f"{scene.agent} . {scene.earlier}", grammar.OFFERS.search(scene.agent)
    about_memory, is_it = bool(grammar.SPEAKS_OF_MEMORY.search(around)), "it" in pronoun.split()
    if ask.negated:
        notes = bool(grammar.OF_MEMORY.match(ask.verb)) or ask.verb.startswith(("writ", "record"))
        notes = notes or (ask.verb.startswith(("ke", "hold on")) and not is_it)
        return ask.verb not in {"remember", "know"} and (about_memory or (notes and not declines))
    if not grammar.NOTHING_MORE.match(rest) and not ask.polite:
        return False  # "Scratch that, Saturday" is a correction.
    confided = not is_it and grammar.CONFIDES.search(f"{scene.previous} . {scene.earlier}")
    if not is_it and grammar.OF_MEMORY.match(ask.verb):
        return about_memory or (not declines and bool(ask.polite or confided))
    erases = confided and grammar.ERASES.match(ask.verb)
    return bool(about_memory or erases) and not grammar.BUSINESS.search(around)


def _is_a_topic(thing: str, place: str, ask: _Ask) -> bool:
    """Tells "forget my birthday" from "forget the muffin", which means "never mind"."""
    if grammar.BUSINESS.search(thing):
        return "memor" in place or "remember" in place
    if grammar.OF_THE_CALLER.match(thing):
        return bool(place or grammar.OF_MEMORY.match(ask.verb) or grammar.A_DETAIL.search(thing))
    asks_to_forget = ask.polite and ask.verb.startswith("forg") and thing.startswith("about ")
    return asks_to_forget or bool(re.search("you|notes|profile|memory", place))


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
