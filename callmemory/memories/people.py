"""Telling apart the people on one account, so that nobody's name or needs become another's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from callmemory.language.patterns import pattern
from callmemory.language.words import words
from callmemory.memories.memory import MATTERS, Memory, Statement
from callmemory.memories.policy import NAME_FIELD
from callmemory.memories.wording import look_alike

Person = str | None
"""As in `Statement.about`: None is the account holder."""

# A name that was stored with no field, as release 1.0.0 stored them all.
_NAME_IN_TEXT = pattern(r"""^(?:my |the caller's |caller's )?(?:full |first )?name(?: is|'s|:)[ ]
    (?P<name>[\w'-]+(?: [\w'-]+){0,2})(?:[,.;]|$| and )""")
_INTRODUCTION = pattern(r"""\b(?:my name(?: is|'s)|this is|it's|I'm|I am)[ ]
    (?P<name>[\w-]+)(?![\w'’-])""")
_RENAMING = pattern(r"""^(?:please |just |you can )*call me\b|^I go by\b|\b(?:changed my name|
    name (?:is now|has changed|wrong)|new name)\b""")
_RESPELLING = pattern(r"\b(?:not|spell(?:ed|t))\b|\b\w[ -]\w[ -]\w\b")
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("ph", "f"),
        ("(?<=[a-z])h", ""),
        ("ck?|q", "k"),
        ("z", "s"),
        ("(?:ie|ey|ee)$|y", "i"),
        (r"([a-z])\1", r"\1"),
        ("(?<=[aeiou][^aeiou])[aeiou](?=[nl]$)", "e"),
    )
]


def person_id(about: Person) -> str | None:
    return about and " ".join(words(about) or [about])


class People:
    """Those whom a caller's memories name, each with the names that they have gone by."""

    def __init__(self, memories: Iterable[Memory]) -> None:
        self._by_label: dict[str | None, Person] = {}
        self._names: defaultdict[Person, list[str]] = defaultdict(list)
        for memory in memories:
            if memory.about:
                self._by_label.setdefault(person_id(memory.about), memory.about)
            if memory.is_current_fact and _name_in(memory):
                names = map(_name_in, (memory, *memory.revisions))
                self._names[memory.about] += filter(None, names)

    def in_write(self, said: Statement) -> Statement:
        """A backend's word is taken as it is spelt. It may call the holder by their name."""
        if not said.about:
            self._names[None] += filter(None, [_name_in(said)])
            return said
        is_new = person_id(said.about) not in self._by_label and said.field != NAME_FIELD
        if is_new and any(words(said.about) in (words(n), words(n)[:1]) for n in self._names[None]):
            return _about(said, None)
        return _about(said, self._labelled(said.about))

    @property
    def holder_has_a_name(self) -> bool:
        return bool(self._names[None])

    def on_the_line(self, speaker: str | None) -> Person:
        """Whom the backend named. Until the holder has a name, anyone may be the holder."""
        return self.named(speaker) if speaker and self.holder_has_a_name else None

    def last_introduced(self, said: str, speaking: Person) -> Person:
        """The last known person to introduce themselves, or else whoever was `speaking`."""
        for introduction in _INTRODUCTION.finditer(said):
            speaking = next(iter(self._answering_to(introduction["name"])), speaking)
        return speaking

    def in_call(self, facts: Sequence[Statement], speaker: str | None) -> list[Statement]:
        """Each fact with its person. The phone may be handed over, so each name begins a part."""
        speaking = speaker and self.named(speaker)
        parts: list[tuple[int, Person]] = []
        for fact in sorted(facts, key=_turn):
            if fact.field == NAME_FIELD and fact.value and fact.about is None:
                speaking = self.introduced(fact.value, fact.evidence[-1].quote, speaking)
                self._names[speaking].append(fact.value)
                parts.append((_turn(fact), speaking))

        def person_of(fact: Statement) -> Person:
            if fact.about:
                return self.named(fact.about)
            if fact.kind in MATTERS:
                return None
            begun = [person for turn, person in parts if turn <= _turn(fact)]
            return begun[-1] if begun else parts[0][1] if parts else speaking

        return [_about(fact, person_of(fact)) for fact in facts]

    def introduced(self, name: str, quote: str, speaking: Person) -> Person:
        own = self._names[speaking]
        # A surname changes, and is often misheard, so the first name decides.
        if any(_sounds(name)[:1] == _sounds(known)[:1] for known in [*own, speaking or ""]):
            return speaking
        if others := self._answering_to(name):
            return others[0]
        if any(_sounds(name) == _sounds(known)[-1:] for known in own):
            return speaking  # "Baker here"
        is_renamed = _RENAMING.search(quote) or (
            _RESPELLING.search(quote) and any(look_alike(name, old) for old in own)
        )
        return speaking if not own or is_renamed else self._labelled(name)

    def named(self, label: str) -> Person:
        if person_id(label) not in self._by_label and len(found := self._answering_to(label)) == 1:
            return found[0]
        return self._labelled(label)

    def _labelled(self, label: str) -> Person:
        return self._by_label.setdefault(person_id(label), label)

    def _answering_to(self, name: str) -> list[Person]:
        return [
            person
            for person in dict.fromkeys([None, *self._by_label.values()])
            if any(_is_same_name(name, known) for known in [*self._names[person], person or ""])
        ]


def naming(memories: Iterable[Memory]) -> Iterator[Memory]:
    """The few from which `People` learns as much as from all of them."""
    seen: set[Person] = {None}
    for memory in memories:
        if memory.about not in seen or _name_in(memory):
            seen.add(memory.about)
            yield memory


def _name_in(statement: Statement) -> str | None:
    if statement.field:
        return statement.value if statement.field == NAME_FIELD else None
    stated = _NAME_IN_TEXT.match(statement.text)
    return stated["name"] if stated else None


def _is_same_name(one: str, other: str) -> bool:
    """Jon is John Baker. Priya Baker is not, and nor is a son a son in law."""
    shorter, longer = sorted(map(_sounds, (one, other)), key=len)
    if not shorter or shorter == longer:
        return bool(shorter)
    is_a_relation = not {"in", "of"}.isdisjoint(longer)
    return not is_a_relation and shorter[0] == longer[0] and set(shorter) < set(longer)


def _sounds(name: str) -> list[str]:
    """Its words, without the differences of spelling that a recogniser cannot hear."""
    heard = words(name)
    for spelling, sound in _SOUNDS:
        heard = [spelling.sub(sound, word) for word in heard]
    return heard


def _turn(fact: Statement) -> int:
    return max(fact.evidence[-1].turns, default=0)


def _about(said: Statement, person: Person) -> Statement:
    return said.model_copy(update={"about": person})
