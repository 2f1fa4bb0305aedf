"""One pass over a call, which the rules then consult instead of searching it fact by fact."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from callmemory.calls.conversation import Conversation
from callmemory.extraction.builtin.agreement import question_in
from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.builtin.corrections import corrections
from callmemory.extraction.builtin.details import Detail, details
from callmemory.extraction.builtin.transactions import Transaction, transactions
from callmemory.extraction.port import Fact
from callmemory.extraction.screening import asked_to_forget
from callmemory.extraction.speech import Utterance, utterances
from callmemory.extraction.wording import tidy, topics
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentences
from callmemory.language.words import squash

_CALLS_OFF = pattern(r"""\b(?:cancel|no need|don't (?:bother|need|want|call|send)|
    do not (?:call|send))\b(?P<what>.{0,60})""")
REACH = 12
"""How many turns may lie between talk of a transaction and the tool call that makes it."""


def _called_off(sentence: str) -> frozenset[str]:
    request = _CALLS_OFF.search(sentence.lower().replace("callback", "call"))
    return topics(request[0]) - topics("cancel need bother want") if request else frozenset()


class CallReading:
    def __init__(self, conversation: Conversation, classifier: Classifier) -> None:
        self.conversation, self.classifier = conversation, classifier
        self.turns = conversation.turns
        self.started_at = conversation.started_at
        self.today = conversation.started_at.date()
        self.speech = utterances(self.turns)
        self.transactions = transactions(self.turns, self.speech)
        self.transaction_at = {each.position: each for each in self.transactions}
        self._spoken_in = {turn: at for at, said in enumerate(self.speech) for turn in said.turns}
        # One long turn may hold hundreds of facts, and must not be read again for each.
        self.stated = cache(self._stated)
        self.squash = cache(squash)
        self._corrections = defaultdict(list)
        for correction in corrections(self.speech, self.today):
            for at in correction.of.turns:
                self._corrections[at].append(correction)
        self._to_forget = defaultdict(list)
        self._last_called_off: dict[str, int] = {}
        for at, turn in enumerate(self.turns):
            for sentence in sentences(turn.text) if turn.role == "caller" else ():
                self._last_called_off |= dict.fromkeys(_called_off(sentence), at)
                for topic in (asked := asked_to_forget(sentence) or frozenset()):
                    self._to_forget[topic].append((at, asked))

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
            quoted, passage = self.squash(fact.quote), self.squash(correction.of.text)
            if not correction.new and quoted not in passage and passage not in quoted:
                continue
            stated = self.stated(fact.text)
            if stated.isdisjoint(correction.old) or not stated.isdisjoint(correction.new):
                continue
            if not (text := correction.applied_to(fact.text)):
                return None
            turns = tuple(sorted({*fact.turns, *correction.by.turns}))
            quote = tidy(correction.by.text)
            fact = fact.model_copy(update={"text": text, "quote": quote, "turns": turns})
        return fact

    def _stated(self, text: str) -> frozenset[Detail]:
        """The details of a text, and its topics as details of the kind `word`."""
        return frozenset([*details(text, self.today), *(Detail("word", t) for t in topics(text))])

    def deeds_after(self, turn: int) -> Iterator[Transaction]:
        return filter(None, map(self.transaction_at.get, range(turn, turn + REACH)))

    def came_to_nothing(self, text: str, turn: int) -> bool:
        """Whether tools went on to try what the text describes, and none of it stands."""
        tried = [
            deed
            for deed in self.deeds_after(turn)
            if topics(text) & topics(f"{deed.verb} {deed.subject}".replace("callback", "call"))
        ]
        return bool(tried) and all(deed.failed or deed.superseded for deed in tried)

    def is_forgotten(self, text: str, turn: int) -> bool:
        """Whether the caller goes on to ask that this be forgotten."""
        about = topics(text)
        return any(
            at >= turn and 2 * len(asked & about) >= len(asked)
            for topic in about
            for at, asked in self._to_forget.get(topic, [])[-REACH:]
        )

    def is_called_off(self, text: str, turn: int) -> bool:
        about = topics(text.lower().replace("callback", "call"))
        return any(self._last_called_off.get(topic, turn) > turn for topic in about)
