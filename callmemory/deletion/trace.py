"""Recognising a forgotten fact in any text, without keeping a word of it."""

import re
from collections.abc import Iterable, Sequence

from callmemory.calls.conversation import Speech, ToolUse, Turn
from callmemory.crypto import Key
from callmemory.extraction.screening import asked_to_forget
from callmemory.extraction.wording import topics
from callmemory.language.sentences import sentences
from callmemory.language.words import content_stems
from callmemory.values import Value

FORGOTTEN = "[FORGOTTEN]"

_REQUEST_WORDS = frozenset(content_stems("forget forgotten erase delete remove scratch disregard"))
# These frame a fact, or the request to forget it, and say nothing of what it is about.
_FRAMING_WORDS = _REQUEST_WORDS | frozenset(
    content_stems(
        "please actually remember said told mentioned earlier anything everything information "
        "caller customer user prefer like love want need own owner got get use"
    )
)
_CLAUSE_BREAK = re.compile(r"(?<=,)\s|\s(?=(?:and|but)\s)")


def topic_words(text: str) -> frozenset[str]:
    return frozenset(content_stems(text)) - _FRAMING_WORDS


def topic_to_forget(text: str) -> str | None:
    """What a request to forget names: empty for a bare "forget that", None if it is no request."""
    named = asked_to_forget(text)
    if named is None:
        return None if _REQUEST_WORDS.isdisjoint(content_stems(text)) or topic_words(text) else ""
    return " ".join(word for word in text.split() if topics(word) & named and topic_words(word))


def words_of(turn: Turn) -> str:
    if isinstance(turn, Speech):
        return turn.text
    return f"{turn.name} {turn.arguments or ''} {turn.result or ''}"


def blank(turn: Turn) -> Turn:
    """A stand-in that keeps the turn's place, since evidence cites turns by position."""
    if isinstance(turn, Speech):
        return Speech(role=turn.role, text=FORGOTTEN)
    return ToolUse(name=FORGOTTEN, status="error")


class Phrase(Value):
    words: frozenset[str]
    telling: frozenset[str]
    """Those of its words that no surviving memory uses."""

    def is_in(self, words: frozenset[str]) -> bool:
        if not self.telling:
            return self.words <= words
        return 2 * len(self.words & words) > len(self.words) and not self.telling.isdisjoint(words)


class Trace(Value):
    """The words of what was forgotten, as salted hashes."""

    salt_hex: str
    phrases: tuple[Phrase, ...]

    @classmethod
    def of(cls, forgotten: Iterable[str], surviving: Iterable[str] = ()) -> "Trace":
        salt = Key()
        common = frozenset().union(*map(topic_words, surviving))
        phrases = tuple(
            Phrase(words=_hashes(salt, words), telling=_hashes(salt, words - common))
            for words in dict.fromkeys(map(topic_words, forgotten))
            if words
        )
        return cls(salt_hex=salt.secret.hex(), phrases=phrases)

    def is_mentioned_in(self, text: str) -> bool:
        words = self._words(text)
        return any(phrase.is_in(words) for phrase in self.phrases)

    def is_hinted_at_in(self, text: str) -> bool:
        """The looser test, for a call that is known to have mentioned it."""
        words = self._words(text)
        return any(p.is_in(words) or not p.telling.isdisjoint(words) for p in self.phrases)

    def came_up_in(self, turns: Iterable[Turn]) -> bool:
        return any(self.is_mentioned_in(words_of(turn)) for turn in turns)

    def blank_turns(self, turns: Sequence[Turn]) -> tuple[Turn, ...]:
        return tuple(blank(t) if self.is_hinted_at_in(words_of(t)) else t for t in turns)

    def cut_clauses(self, turns: Iterable[Turn]) -> tuple[Turn, ...]:
        """For turns that have yet to be learned from: what else was said in them still counts."""
        kept, follows_a_cut = [], False
        for turn in turns:
            left = self._cut(turn)
            if isinstance(turn, Speech) and turn.role == "caller":
                # Left in, "forget that" would now point at whatever was said before.
                if follows_a_cut and topic_to_forget(turn.text) == "":
                    left = blank(turn)
                follows_a_cut = left is not turn or turn.text == FORGOTTEN
            kept.append(left)
        return tuple(kept)

    def _cut(self, turn: Turn) -> Turn:
        if not self.is_hinted_at_in(words_of(turn)):
            return turn
        if isinstance(turn, Speech):
            clauses = [
                c for sentence in sentences(turn.text) for c in _CLAUSE_BREAK.split(sentence)
            ]
            rest = " ".join(
                c for c in clauses if not self.is_hinted_at_in(c) and topic_to_forget(c) is None
            )
            if rest and not self.is_hinted_at_in(rest):
                return turn.model_copy(update={"text": re.sub(r"^(and|but) ", "", rest)})
        return blank(turn)

    def _words(self, text: str) -> frozenset[str]:
        return _hashes(Key(bytes.fromhex(self.salt_hex)), topic_words(text))


def _hashes(salt: Key, words: Iterable[str]) -> frozenset[str]:
    return frozenset(salt.hash(word)[:16] for word in words)
