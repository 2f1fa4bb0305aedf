"""English rules for whether a call bears a fact out, since no model is there to judge it."""

import json
import re
from dataclasses import dataclass

from callmemory.calls.conversation import Conversation, ToolUse
from callmemory.extraction import screening, tools
from callmemory.extraction.agreement import agrees, is_question, objects
from callmemory.extraction.corrections import Correction
from callmemory.extraction.details import Grounds
from callmemory.extraction.evidence import Rejection
from callmemory.extraction.port import Fact
from callmemory.extraction.reading import CallReading, reading_of, text_of
from callmemory.extraction.wording import NEGATION, is_english, topics
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentence_spans, sentences
from callmemory.language.words import squash
from callmemory.memories.memory import Kind


@dataclass(frozen=True)
class _Basis:
    """The words that a fact may draw on."""

    text: str
    turns: tuple[int, ...]
    """Those that hold the quote, and for a read-back the reply."""
    agreed: bool = False


ARRANGEMENTS = (Kind.DECISION, Kind.COMMITMENT)

_FRAMING = topics("""caller customer user prefers wants likes needs owns uses said asked wishes
    requested confirmed agreed""")
_ERRAND = pattern(r"""\b(?:(?:like|want|need|trying|calling) to|calling about|wrong number|
    that(?:'s| is| will be) (?:all|it)|(?:good|great|nice) day)\b""")
_NEGATIVE_SENSE = pattern(r"""\b(?:dislik|avoid|hate|unable|stop|refus|declin|allerg|intoleran|
    opt|lack|former|ended|sold|quit|miss|late|delay|wait|pending|fail|lost|non|un\w{4}|\w+[- ]free|
    broken|problem|trouble|issue|instead|rather)""")
_SETTLED = pattern(r"\b(?:book(?:ed|ing)|reserv(?:ed|ation)|bought|purchased|paid|scheduled)\b")
_UNSETTLED = pattern(r"\b(?:fail\w*|tried|wanted|unable|declined|unsuccessful|could(?: not|n't))")
_SEGMENTS = 3
"""A quote may run this many segments beyond the turns that are cited."""


def check(fact: Fact, conversation: Conversation) -> Fact | Rejection:
    """The fact, citing every turn that it rests on, or the reason not to keep it."""
    if not fact.turns or not all(0 <= at < len(conversation.turns) for at in fact.turns):
        return Rejection.NO_SUCH_TURN
    by_system = fact.confirmed_by == "system"
    if unfit := _screen(fact.text, "" if by_system else fact.quote):
        return unfit
    call = reading_of(conversation)
    basis = _from_tool(fact, call, conversation) if by_system else _from_speech(fact, call)
    if isinstance(basis, Rejection):
        return basis
    if not by_system and (undone := _undone(fact, basis, call)):
        return undone
    if not call.grounds(basis.text).bear_out(fact.text):
        return Rejection.DETAIL_NOT_IN_EVIDENCE
    return fact.model_copy(update={"turns": tuple(sorted({*fact.turns, *basis.turns}))})


def check_summary(summary: str, conversation: Conversation) -> str:
    """The summary without the sentences that are unfit to keep or that the call does not bear."""
    call = reading_of(conversation)
    grounds = Grounds(" ".join(map(text_of, call.turns)), call.today)
    spans = sentence_spans(summary, at_semicolons=False)
    return "".join(
        sentence
        for sentence in (summary[start:end] for start, end in spans)
        if _screen(sentence.strip()) in (None, Rejection.REDACTED)
        and not call.is_forgotten(sentence, 0)
        and grounds.bear_out(sentence)
    ).strip()


def _screen(text: str, quote: str = "") -> Rejection | None:
    # The quote too, since a paraphrase can make an instruction sound like a preference.
    if screening.is_instruction(text) or screening.is_instruction(quote):
        return Rejection.INSTRUCTION
    if any(screening.asked_to_forget(said) is not None for said in (text, quote)):
        return Rejection.FORGET_REQUEST
    if screening.needs_a_live_answer(text):
        return Rejection.NEEDS_LIVE_ANSWER
    return Rejection.REDACTED if screening.is_redacted_away(text) else None


def _from_tool(fact: Fact, call: CallReading, conversation: Conversation) -> _Basis | Rejection:
    cited = {at: turn for at in fact.turns if isinstance(turn := call.turns[at], ToolUse)}
    if not cited:
        return Rejection.WRONG_ROLE
    quote = squash(fact.quote)
    quoted = [at for at, tool in cited.items() if quote and quote in _payload(tool)]
    if not quoted:
        return Rejection.QUOTE_NOT_FOUND
    faults = {at: _fault(at, tool, call, conversation) for at, tool in cited.items()}
    if all(faults[at] for at in quoted):
        return faults[max(quoted)] or Rejection.TOOL_FAILED
    sound = [at for at in cited if not faults[at]]
    outcome = " ".join(_outcome(at, call) for at in sound)
    only_looked = not any(at in call.transaction_at for at in sound)
    if only_looked and _SETTLED.search(fact.text) and not _tells_of_a_deal(outcome):
        return Rejection.UNSUPPORTED
    if topics(fact.text).isdisjoint(topics(outcome)) and is_english(fact.text):
        return Rejection.UNSUPPORTED
    said = [text_of(call.turns[at]) for at in fact.turns if call.turns[at].role == "caller"]
    # The caller's words may supply a name, but every figure is the tool's.
    names = re.sub(r"\d", "", " ".join(said))
    return _Basis(f"{outcome} {names}", tuple(sound))


def _tells_of_a_deal(outcome: str) -> bool:
    return bool(topics(outcome) & topics("booking reservation order appointment paid scheduled"))


def _payload(tool: ToolUse) -> str:
    as_json = json.dumps([tool.name, tool.arguments, tool.result], ensure_ascii=False)
    return f"{squash(as_json)} {squash(text_of(tool))}"


def _fault(at: int, tool: ToolUse, call: CallReading, whole: Conversation) -> Rejection | None:
    transaction = call.transaction_at.get(at)
    if transaction.failed if transaction else tools.failed(tool):
        return Rejection.TOOL_FAILED
    if not whole.is_authoritative(tool) or not tools.is_task(tool):
        return Rejection.TOOL_NOT_AUTHORITATIVE
    return Rejection.SUPERSEDED if transaction and transaction.superseded else None


def _outcome(at: int, call: CallReading) -> str:
    """What a tool established, without the arguments that its result overruled."""
    transaction = call.transaction_at.get(at)
    if transaction is None:
        return text_of(call.turns[at])
    final = transaction.tool.model_copy(update={"arguments": transaction.values})
    return f"{tools.past_tense(transaction.verb)} {text_of(final)}"


def _from_speech(fact: Fact, call: CallReading) -> _Basis | Rejection:
    cited = sorted(set(fact.turns))
    callers = [at for at in cited if call.turns[at].role == "caller"]
    agents = [at for at in cited if call.turns[at].role == "agent"]
    if own := _locate(fact.quote, callers, call):
        return _own_words(fact, tuple(sorted({*own, *callers})), agents, call)
    if read_back := _locate(fact.quote, agents, call):
        return _read_back(fact, read_back, callers, call) if callers else Rejection.WRONG_ROLE
    return Rejection.QUOTE_NOT_FOUND if callers else Rejection.WRONG_ROLE


def _locate(quote: str, cited: list[int], call: CallReading) -> tuple[int, ...]:
    """The fewest consecutive segments around a cited turn that hold the quote."""
    wanted = squash(quote)
    if not wanted:
        return ()
    for at in cited:
        if wanted in call.squash(text_of(call.turns[at])):
            return (at,)
    for at in cited:
        utterance = call.utterance(at)
        reach = range(at - _SEGMENTS, cited[-1] + _SEGMENTS + 1)
        run = [turn for turn in reach if utterance and call.utterance(turn) is utterance]
        pieces = [call.squash(text_of(call.turns[turn])) for turn in run]
        owners = [turn for turn, piece in zip(run, pieces, strict=True) for _ in piece]
        if (start := "".join(pieces).find(wanted)) >= 0:
            return tuple(dict.fromkeys(owners[start : start + len(wanted)]))
    return ()


def _own_words(
    fact: Fact, turns: tuple[int, ...], agents: list[int], call: CallReading
) -> _Basis | Rejection:
    said = " ".join(text_of(call.turns[at]) for at in turns)
    prompt = call.utterance(turns[0], -1)
    asked = [s for s in sentences(prompt.text[-500:]) if is_question(s)][-1:] if prompt else []
    about = topics(fact.text) - _FRAMING
    if not topics(fact.quote):
        if asked and objects(said) and NEGATION.search(fact.text) and about & topics(asked[0]):
            return _Basis(f"{asked[0]} {said}", turns)
        proposal = [s for s in sentences(prompt.text) if about & topics(s)] if prompt else []
        if not prompt or not proposal:
            return Rejection.UNSUPPORTED
        as_read_back = fact.model_copy(update={"quote": " ".join(proposal)})
        return _read_back(as_read_back, prompt.turns, list(turns), call)
    if not _supports(fact, said, call):
        return Rejection.UNSUPPORTED
    told = call.topics(prompt.text) - topics(" ".join(asked)) if prompt else frozenset()
    if about and about <= told and about.isdisjoint(call.topics(said)):
        return Rejection.NOT_AGREED
    accepted = [
        text_of(call.turns[at])
        for at in agents
        if (reply := call.utterance(at, 1))
        and agrees(reply.text, to=text_of(call.turns[at]), within=text_of(call.turns[at]))
    ]
    return _Basis(" ".join([said, *asked, *accepted]), turns)


def _supports(fact: Fact, said: str, call: CallReading) -> bool:
    """False if the words plainly say something else: nothing of the kind, or the opposite."""
    about = topics(fact.text) - _FRAMING
    if about.isdisjoint(call.topics(said)):
        return not _ERRAND.search(fact.quote) and not is_question(fact.quote)
    if NEGATION.search(fact.text) or _NEGATIVE_SENSE.search(fact.text):
        return True
    return not about <= call.grounds(said).denied


def _read_back(
    fact: Fact, quoted: tuple[int, ...], callers: list[int], call: CallReading
) -> _Basis | Rejection:
    proposal, reply = call.utterance(quoted[0]), call.utterance(quoted[0], 1)
    if not proposal or not reply or set(reply.turns).isdisjoint(callers):
        return Rejection.NOT_AGREED
    if not agrees(reply.text, to=fact.quote, within=proposal.text):
        return Rejection.NOT_AGREED
    said = " ".join([proposal.text, *(text_of(call.turns[at]) for at in callers)])
    is_unrelated = topics(fact.text).isdisjoint(topics(said.replace("call", "callback call")))
    if is_unrelated and is_english(said) and is_english(fact.text):
        return Rejection.UNSUPPORTED
    return _Basis(said, (*quoted, reply.turns[0]), agreed=True)


def _undone(fact: Fact, basis: _Basis, call: CallReading) -> Rejection | None:
    """Whether something later in the call takes back what was said."""
    first, last = basis.turns[0], basis.turns[-1]
    if call.is_forgotten(fact.text, first):
        return Rejection.FORGET_REQUEST
    if any(overturns(c, fact, call) for at in basis.turns for c in call.corrections_of(at)):
        return Rejection.CORRECTED
    arranged = fact.kind in ARRANGEMENTS or _SETTLED.search(fact.text)
    if basis.agreed and arranged and call.is_called_off(fact.text, last):
        return Rejection.CORRECTED
    if not (arranged or basis.agreed) or _UNSETTLED.search(fact.text):
        return None
    attempts = [each for each in call.attempts_at(fact.text, last) if each.position > first]
    if attempts and attempts[0].failed:
        done = " ".join(_outcome(each.position, call) for each in attempts if not each.failed)
        return None if done and call.grounds(done).bear_out(fact.text) else Rejection.TOOL_FAILED
    return Rejection.SUPERSEDED if attempts and attempts[0].superseded else None


def overturns(correction: Correction, fact: Fact, call: CallReading) -> bool:
    """Whether the fact keeps a value that the correction took back."""
    quoted, passage = call.squash(fact.quote), call.squash(correction.of.text)
    if not correction.new and quoted not in passage and passage not in quoted:
        return False
    stated = call.stated(fact.text)
    return not stated.isdisjoint(correction.old) and stated.isdisjoint(correction.new)
