"""One pass over a call, which the rules then consult instead of searching it fact by fact."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from functools import cache, cached_property, partial

from callmemory.calls.conversation import Conversation
from callmemory.extraction.builtin.agreement import question_in
from callmemory.extraction.builtin.corrections import Correction, corrections
from callmemory.extraction.builtin.details import Detail, details
from callmemory.extraction.builtin.transactions import transactions
from callmemory.extraction.port import Fact
from callmemory.extraction.screening import asked_to_forget
from callmemory.extraction.speech import Utterance, utterances
from callmemory.extraction.wording import tidy, topics
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentences
from callmemory.language.words import squash

_CALLS_OFF = pattern(r"""\b(?:cancel|no need|don't (?:bother|need|want|call|send)|
    do not (?:call|send))\b(?P<what>.{0,60})""")
_REACH = 12
"""How many turns may lie between talk of a transaction and the tool call that makes it."""

_Requests = dict[str, list[tuple[int, frozenset[str]]]]


def _called_off(sentence: str) -> frozenset[str] | None:
    request = _CALLS_OFF.search(sentence.lower().replace("callback", "call"))
    return topics(request[0]) - topics("cancel need bother want") if request else None


def _stated(text: str, today: date) -> frozenset[Detail]:
    """The details of a text, and its topics as details of the kind `word`."""
    return frozenset([*details(text, today), *(Detail("word", topic) for topic in topics(text))])


class CallReading:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.turns = conversation.turns
        self.started_at = conversation.started_at
        self.today = conversation.started_at.date()
        self.speech = utterances(self.turns)
        self.transactions = transactions(self.turns, self.speech)
        self.transaction_at = {each.position: each for each in self.transactions}
        self._positions = list(self.transaction_at)
        self._spoken_in = {turn: at for at, said in enumerate(self.speech) for turn in said.turns}
        # One long turn may hold hundreds of facts, and must not be read again for each.
        self.stated = cache(partial(_stated, today=self.today))
        self.squash = cache(squash)
        self._to_forget = self._requests(asked_to_forget)
        self._called_off = self._requests(_called_off)

    def utterance(self, turn: int, offset: int = 0) -> Utterance | None:
        """The utterance that holds a turn, or the one `offset` places after that."""
        at = self._spoken_in.get(turn)
        if at is None or not 0 <= at + offset < len(self.speech):
            return None
        return self.speech[at + offset]

    def question_before(self, reply: Utterance) -> str:
        prompt = self.utterance(reply.turns[0], -1)
        closing = sentences(prompt.text[-300:])[-1:] if prompt else []
        return question_in(closing[0]) if closing else ""

    def as_corrected(self, fact: Fact) -> Fact | None:
        """With the caller's corrections made; None if they do not show what replaces what."""
        for correction in [each for at in fact.turns for each in self._corrections.get(at, [])]:
            if not self._overturns(correction, fact):
                continue
            if not (text := correction.applied_to(fact.text)):
                return None
            turns = tuple(sorted({*fact.turns, *correction.by.turns}))
            quote = tidy(correction.by.text)
            fact = fact.model_copy(update={"text": text, "quote": quote, "turns": turns})
        return fact

    def _overturns(self, correction: Correction, fact: Fact) -> bool:
        quoted, passage = self.squash(fact.quote), self.squash(correction.of.text)
        if not correction.new and quoted not in passage and passage not in quoted:
            return False
        stated = self.stated(fact.text)
        return not stated.isdisjoint(correction.old) and stated.isdisjoint(correction.new)

    def came_to_nothing(self, text: str, turn: int) -> bool:
        """Whether tools went on to try what the text describes, and none of it stands."""
        first, last = (bisect_left(self._positions, at) for at in (turn, turn + _REACH))
        tried = [
            deed
            for deed in self.transactions[first:last]
            if topics(text) & topics(f"{deed.verb} {deed.subject}".replace("callback", "call"))
        ]
        return bool(tried) and all(deed.failed or deed.superseded for deed in tried)

    def is_forgotten(self, text: str, turn: int) -> bool:
        """Whether the caller goes on to ask that this be forgotten."""
        about = topics(text)
        return any(
            at >= turn and 2 * len(asked & about) >= len(asked)
            for topic in about
            for at, asked in self._to_forget.get(topic, [])[-_REACH:]
        )

    def is_called_off(self, text: str, turn: int) -> bool:
        about = topics(text.lower().replace("callback", "call"))
        return any(at > turn for topic in about for at, _ in self._called_off.get(topic, [])[-1:])

    @cached_property
    def _corrections(self) -> dict[int, list[Correction]]:
        by_turn = defaultdict(list)
        for correction in corrections(self.speech, self.today):
            for turn in correction.of.turns:
                by_turn[turn].append(correction)
        return by_turn

    def _requests(self, read: Callable[[str], frozenset[str] | None]) -> _Requests:
        """What `read` finds in the caller's sentences, with its turn, under each of its topics."""
        by_topic = defaultdict(list)
        for position, turn in enumerate(self.turns):
            said = sentences(turn.text) if turn.role == "caller" else []
            for asked in filter(None, map(read, said)):
                for topic in asked:
                    by_topic[topic].append((position, asked))
        return by_topic
