"""Recognising a forgotten fact in any text, without keeping a word of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property

from callmemory.calls.conversation import Speech, ToolUse, Turn
from callmemory.crypto import Key
from callmemory.deletion.terms import REQUEST_WORDS, Word, read, terms, topic_stems, topic_words
from callmemory.extraction.screening import asked_to_forget
from callmemory.extraction.wording import topics
from callmemory.language.sentences import sentences
from callmemory.language.words import content_stems
from callmemory.values import Value

FORGOTTEN = "[FORGOTTEN]"

_CLAUSE_BREAK = re.compile(r"(?<=,)\s|\s(?=(?:and|but)\s)")


def topic_to_forget(text: str) -> str | None:
    """What a request to forget names: empty for a bare "forget that", None if it is no request."""
    named = asked_to_forget(text)
    if named is None:
        return None if REQUEST_WORDS.isdisjoint(content_stems(text)) or topic_words(text) else ""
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
    """Its terms."""
    telling: frozenset[str]
    """Those of them that no surviving memory uses."""
    hints: frozenset[str] = frozenset()
    """The stems that no surviving memory uses."""

    def is_in(self, words: frozenset[str]) -> bool:
        if not self.telling:
            return self.words <= words
        return 2 * len(self.words & words) > len(self.words) and not self.telling.isdisjoint(words)


class _Matcher:
    """Looks a text's terms up, so that its cost does not grow with the number of phrases."""

    def __init__(self, salt: Key, phrases: Sequence[Phrase]) -> None:
        self._stems_of = cache(topic_stems)
        self._hash = cache(lambda term: _hash(salt, term))
        self._hints = frozenset().union(*(p.telling | p.hints for p in phrases))
        uses = Counter(term for phrase in phrases for term in phrase.words)
        self._by_term = defaultdict[str, list[Phrase]](list)
        for phrase in phrases:
            for term in phrase.telling or [min(phrase.words, key=uses.__getitem__)]:
                self._by_term[term].append(phrase)

    def finds(self, text: str, *, hints: bool) -> bool:
        found = frozenset(map(self._hash, terms(read(text, self._stems_of))))
        if hints and not self._hints.isdisjoint(found):
            return True
        return any(p.is_in(found) for term in found for p in self._by_term.get(term, ()))


class Trace(Value):
    """The words of what was forgotten, as salted hashes."""

    salt_hex: str
    phrases: tuple[Phrase, ...]

    @classmethod
    def of(
        cls,
        forgotten: Iterable[str],
        surviving: Iterable[str] = (),
        topic: str = "",
        things: Collection[Word] = (),
    ) -> "Trace":
        """`things` are those that a later "the cabin" would mean, unless another one survives."""
        salt, stems_of = Key(), cache(topic_stems)
        kept = [terms(read(text, stems_of)) for text in surviving]
        common = frozenset().union(*kept)
        readings = [read(text, stems_of) for text in forgotten]
        # A topic that a surviving memory fits as well would take that memory's turns.
        sought = {word.sought for word in read(topic)}
        readings += [] if any(sought <= each for each in kept) else [read(topic)]
        stems = {frozenset(w.sought for w in words): {w.stem for w in words} for words in readings}
        stems |= {frozenset({w.as_known_thing}): set() for w in things if w.as_thing not in common}

        def hashed(words: Iterable[str]) -> frozenset[str]:
            return frozenset(_hash(salt, word) for word in words)

        phrases = tuple(
            Phrase(words=hashed(words), telling=hashed(words - common), hints=hashed(bare - common))
            for words, bare in stems.items()
            if words
        )
        return cls(salt_hex=salt.secret.hex(), phrases=phrases)

    @cached_property
    def _matcher(self) -> _Matcher:
        return _Matcher(Key(bytes.fromhex(self.salt_hex)), self.phrases)

    def is_mentioned_in(self, text: str) -> bool:
        return self._matcher.finds(text, hints=False)

    def is_hinted_at_in(self, text: str) -> bool:
        """The looser test, for a call that is known to have mentioned it."""
        return self._matcher.finds(text, hints=True)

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


def _hash(salt: Key, term: str) -> str:
    return salt.hash(term)[:16]
