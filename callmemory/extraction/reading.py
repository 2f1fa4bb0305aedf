"""One pass over a call, which the rules then consult instead of searching it fact by fact."""

import weakref
from bisect import bisect_left
from collections import defaultdict
from datetime import date
from functools import cache, cached_property, partial

from callmemory.calls.conversation import Conversation, Speech, Turn
from callmemory.extraction import tools
from callmemory.extraction.corrections import Correction, corrections
from callmemory.extraction.details import Detail, Grounds, details
from callmemory.extraction.screening import asked_to_forget
from callmemory.extraction.speech import Utterance, utterances
from callmemory.extraction.transactions import Transaction, transactions
from callmemory.extraction.wording import topics
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentences
from callmemory.language.words import squash

_CALLS_OFF = pattern(r"""\b(?:cancel|no need|don't (?:bother|need|want|call|send)|
    do not (?:call|send))\b(?P<what>.{0,60})""")
_REACH = 12
"""How many turns may lie between talk of a transaction and the tool call that makes it."""

_readings: dict[int, "CallReading"] = {}


def reading_of(conversation: Conversation) -> "CallReading":
    """Made once for each conversation, and kept no longer than the conversation is."""
    key = id(conversation)
    if key not in _readings:
        _readings[key] = CallReading(conversation)
        weakref.finalize(conversation, _readings.pop, key, None)
    return _readings[key]


def text_of(turn: Turn) -> str:
    if isinstance(turn, Speech):
        return turn.text
    stated = (*tools.fields(turn.arguments), *tools.fields(turn.result))
    name = " ".join(tools.name_words(turn.name))
    return "; ".join([name, *(f"{label} {value}" for label, value in stated)])


def _stated(text: str, today: date) -> frozenset[Detail]:
    """The details of a text, and its topics as details of the kind `word`."""
    return frozenset([*details(text, today), *(Detail("word", topic) for topic in topics(text))])


class CallReading:
    def __init__(self, conversation: Conversation) -> None:
        self.turns = conversation.turns
        self.today = conversation.started_at.date()
        self.speech = utterances(self.turns)
        self.transactions = transactions(self.turns, self.speech)
        self.transaction_at = {each.position: each for each in self.transactions}
        self._positions = list(self.transaction_at)
        self._spoken_in = {turn: at for at, said in enumerate(self.speech) for turn in said.turns}
        # One long turn may hold hundreds of facts, and must not be read again for each.
        self.grounds = cache(partial(Grounds, today=self.today))
        self.stated = cache(partial(_stated, today=self.today))
        self.squash = cache(squash)
        self.topics = cache(topics)

    def utterance(self, turn: int, offset: int = 0) -> Utterance | None:
        """The utterance that holds a turn, or the one `offset` places after that."""
        at = self._spoken_in.get(turn)
        if at is None or not 0 <= at + offset < len(self.speech):
            return None
        return self.speech[at + offset]

    def corrections_of(self, turn: int) -> list[Correction]:
        return self._corrections.get(turn, [])

    def attempts_at(self, text: str, turn: int) -> list[Transaction]:
        """The transactions around a turn that try to do what the text describes."""
        first = bisect_left(self._positions, turn - _REACH)
        last = bisect_left(self._positions, turn + _REACH)
        stated = self.stated(text)
        return [each for each in self.transactions[first:last] if self._matches(each, stated)]

    def _matches(self, transaction: Transaction, stated: frozenset[Detail]) -> bool:
        name = f"{transaction.verb} {transaction.subject}".replace("callback", "callback call")
        if stated & self.stated(name):
            return True
        values = " ".join(f"of {value}" for value in transaction.values.values())
        shared = stated & self.stated(values)
        return len({detail.value for detail in shared}) >= min(2, len(transaction.values) or 1)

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
        return any(self._called_off.get(topic, -1) > turn for topic in about)

    @cached_property
    def _corrections(self) -> dict[int, list[Correction]]:
        by_turn = defaultdict(list)
        for correction in corrections(self.speech, self.today):
            for turn in correction.of.turns:
                by_turn[turn].append(correction)
        return by_turn

    @cached_property
    def _caller_sentences(self) -> list[tuple[int, str]]:
        return [
            (position, sentence)
            for position, turn in enumerate(self.turns)
            if turn.role == "caller"
            for sentence in sentences(turn.text)
        ]

    @cached_property
    def _to_forget(self) -> dict[str, list[tuple[int, frozenset[str]]]]:
        by_topic = defaultdict(list)
        for position, sentence in self._caller_sentences:
            asked = asked_to_forget(sentence) or frozenset()
            for topic in asked:
                by_topic[topic].append((position, asked))
        return by_topic

    @cached_property
    def _called_off(self) -> dict[str, int]:
        return {
            topic: position
            for position, sentence in self._caller_sentences
            if (request := _CALLS_OFF.search(sentence.lower().replace("callback", "call")))
            for topic in topics(request[0]) - topics("cancel need bother want")
        }
