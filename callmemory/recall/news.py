"""What later calls have put in the place of a memory, where reconciliation kept both."""

from collections.abc import Sequence
from datetime import datetime

from callmemory.extraction import tools
from callmemory.language.patterns import pattern
from callmemory.memories.memory import WISHES, Kind, Memory
from callmemory.memories.wording import terms
from callmemory.recall.subjects import names, references, things

NEWS_READ = 40
"""Only this many of the newest memories are read for changes, so that a greeting stays quick."""

_CHANGES = pattern(r"""\b(?:now|nowadays|these days|instead|any ?more|no longer|switched|changed|
    in (?:the )?future|going forward)\b""")
_CEASES = pattern(r"\b(?:any ?more|no longer|has left)\b")
_PARTS_WITH = pattern(r"""\b(?<!n't )(?<!not )(?:sold|traded(?: in)?|part.exchanged|got rid of|
    stopped|g[ai]ven? up|(?:pulled|moved) out of|instead of|remove) (?P<what>\S+(?: \S+)?)""")
_HOLDS = pattern(r"(?:my|our) (?P<slot>\w+) is ")
_TIMES = (
    pattern(r"""\b(?:(?:morning|afternoon|evening|night|lunchtime)s?|noon|any time|whenever|
        (?:before|after) (?:half )?(?:\d|three|four|five|six|nine|ten))\b"""),
    pattern(r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends|(?:any|\w+y) day)\b"),
)
_ARRANGEMENTS = (
    pattern(r"\b(?:pays? (?:by|in|with)|direct.debit|standing.order|auto.?pay|payment method)\b"),
    pattern(r"\b(?:plan|tariff|tier)\b"),
    pattern(r"\b(?:invoices|bills|statements?|paperless)\b"),
    pattern(r"\b(?:aisle|window seat)\b"),
    pattern(r"\b(?:(?<!mail )address|(?<!high )street|road|lane|avenue)\b"),
)
"""With the times, these are the subjects on which a caller has one habit at a time."""
_UNDOES = terms(" ".join(tools.CANCELS | tools.SETTINGS | {"replace", "swap"}))
_ANY_NOTES_LABELS = terms("name type id ref amount monthly reason")
_MOVES = terms("move rebook reschedule change")
_REPLACES = pattern(r"\b(?:replaces|old|previous|original)\b")


class News:
    """`heard` is what calls have left, newest first."""

    def __init__(self, heard: Sequence[Memory], at: datetime) -> None:
        news = [m for m in heard[:NEWS_READ] if m.kind not in (Kind.SUMMARY, Kind.ISSUE)]
        changes = [
            memory
            for memory in news
            if memory.has_started(at) and not memory.passes_at
            if memory.kind is not Kind.COMMITMENT
            if memory.is_a_tools or memory.field or _CHANGES.search(memory.text)
        ]
        self._new_habits = [
            (habit, memory)
            for memory in changes
            for habit in (*_TIMES, *_ARRANGEMENTS)
            if habit.search(memory.text)
        ]
        self._new_wishes = [(things(m.text), m) for m in changes if m.kind in WISHES]
        self._endings = [(terms(m.text), m) for m in news if _CEASES.search(m.text)]
        self._partings = [
            (things(gone["what"]), m) for m in news if (gone := _PARTS_WITH.search(m.text))
        ]
        self._old_settings = [
            (things(old.text) - things("" if memory.is_over(at) else memory.text), old.said_at)
            for memory in news
            for old in memory.revisions[-1:]
            if old.kind is Kind.DECISION
        ]
        # A note with earlier values found the memory that it changes, and changes no other.
        self._undoings = [
            (deed - _UNDOES, memory)
            for memory in news
            if not memory.revisions and (deed := _deed(memory)) & _UNDOES
        ]
        settings = (m for m in news if m.kind is Kind.DECISION and self._is_changed(m))
        self._old_settings += [
            (things(old.text.partition(": ")[2]), old.said_at) for old in settings
        ]
        bookings = [m for m in news if m.is_a_tools and m.passes_at and m.kind is Kind.COMMITMENT]
        self._rebooked = {old.id for new in bookings if (old := _booking_before(new, bookings))}

    def undoes(self, note: Memory) -> bool:
        """A later tool changed or removed the same sort of thing, without saying which."""
        return note.id in self._rebooked or self._is_changed(note)

    def _is_changed(self, note: Memory) -> bool:
        if not self._undoings or not note.is_a_tools:
            return False
        return any(
            _is_changed_by(note, subject, later)
            and later.confirmed_at > note.confirmed_at
            and not (later.key and note.key)
            for subject, later in self._undoings
        )

    def outdates(self, memory: Memory) -> bool:
        """To lose a need is worse than to repeat an old one, so only new hours outdate it."""
        is_a_need = memory.kind is Kind.CONSTRAINT
        for habit, news in self._new_habits:
            outweighs = not is_a_need or (habit in _TIMES and news.kind in WISHES)
            if outweighs and _follows(news, memory) and habit.search(memory.text):
                return True
        return not is_a_need and (self._has_ended(memory) or self._is_an_old_wish(memory))

    def _has_ended(self, memory: Memory) -> bool:
        if held := _HOLDS.match(memory.text):
            slot = terms(held["slot"])
            if any(slot == subject and _follows(m, memory) for subject, m in self._undoings):
                return True  # "Updated insurance", after "My insurance is Delta"
        return any(
            _follows(news, memory) and sum(term in memory.text.lower() for term in ended) > 1
            for ended, news in self._endings
        ) or any(_follows(news, memory) and names(memory, gone) for gone, news in self._partings)

    def _is_an_old_wish(self, memory: Memory) -> bool:
        """The caller has a new wish on its subject, or the setting made for it has been changed."""
        if any(at == memory.confirmed_at and names(memory, old) for old, at in self._old_settings):
            return True
        return memory.kind is Kind.PREFERENCE and any(
            _follows(news, memory) and names(memory, wish) for wish, news in self._new_wishes
        )


def _is_changed_by(note: Memory, subject: frozenset[str], change: Memory) -> bool:
    """ "Changed days" and "Changed course: level 2, tutor Jo" both change an enrolment's values."""
    if subject and subject <= _deed(note):
        return True
    if note.kind is not Kind.DECISION:
        return False
    labels, changed = _labels(note), _labels(change) - _ANY_NOTES_LABELS
    return bool(subject and subject <= labels) or (len(changed) > 1 and changed <= labels)


def _booking_before(new: Memory, bookings: Sequence[Memory]) -> Memory | None:
    """Some systems give a booking a new reference when it is moved."""
    standing = [b for b in bookings if b.said_at < new.said_at and not b.is_over(new.said_at)]
    if (deed := _deed(new)) & _MOVES and not new.revisions:
        alike = [booking for booking in standing if deed - _MOVES <= _deed(booking)]
        return alike[0] if len(alike) == 1 else None
    named = (b for b in standing if references(b) & references(new) and _deed(b) == deed)
    return next((booking for booking in named if _REPLACES.search(new.text)), None)


def _follows(news: Memory, old: Memory) -> bool:
    """What a tool did follows all that was said in the same call."""
    order = [(memory.confirmed_at, memory.is_a_tools) for memory in (old, news)]
    return order[0] < order[1] and news.about == old.about


def _deed(note: Memory) -> frozenset[str]:
    """The words of a tool's heading, such as "Removed driver"."""
    heading, colon, _ = note.text.partition(": ")
    return terms(heading) if colon and note.is_a_tools else frozenset()


def _labels(note: Memory) -> frozenset[str]:
    """The word that each of a tool's values begins with."""
    values = note.text.partition(": ")[2].split(", ")
    return terms(" ".join(value.partition(" ")[0] for value in values))
