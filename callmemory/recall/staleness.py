"""What has probably stopped being so, though nothing has closed it.

These are guesses, so they only keep a memory out of the brief. It is stored as it was, a search
still finds it, and it comes back as soon as a caller speaks of it again.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from callmemory.extraction import tools
from callmemory.language.patterns import pattern
from callmemory.memories.memory import MATTERS, Kind, Memory, Status
from callmemory.memories.wording import terms

_SAME_EPISODE = timedelta(days=3)
"""A call this soon after another does not show that the caller has moved on."""
_REMARK_LASTS = timedelta(days=14)
_PASSING_NEED_LASTS = timedelta(days=45)
_MATTER_LASTS = timedelta(days=45)
_TICKET_LASTS = timedelta(days=90)
_NEWS_READ = 40
"""Only this many of the newest memories are read for changes, so that a greeting stays quick."""

_REFERENCE = re.compile(r"[\w-]*\d[\w-]*")
_STATUS = re.compile(r"\w+ [\w-]+: status ([^,]+)")
_SAYS_NOTHING_ALONE = pattern(r"(?:I|we)\b[\w']*(?: [\w']+){1,2} (?:it|them|those|that|her|him)")
_IS_ON_ITS_WAY = pattern(r"\b(?:eta|arriv|ship|deliver|order)")
_FOR_A_WHILE = pattern(r"""\b(?:(?:at|for) the (?:moment|minute|time being)|for (?:now|a while|
    a bit|a (?:few|couple of) (?:days|weeks))|temporar\w+|while (?:my|our|the|I'm (?:in|away))|
    this (?:time|once|trip|week|month|term|semester|spring|summer|autumn|winter)|(?:staying|
    stopping) (?:at|with)|(?:I'm|we're) (?:away|abroad|visiting|off to|going to (?!need|want|have))|
    on crutches|recovering|laid up|can't (?:pay|afford) (?:the|this|that))\b""")
_CHANGES = pattern(r"\b(?:now|nowadays|these days|instead|any ?more|no longer|switched|changed)\b")
_CEASES = pattern(r"\b(?:any ?more|no longer|stopped|given up|instead of|has left)\b")
_TIMES = (
    pattern(r"""\b(?:(?:morning|afternoon|evening|night|lunchtime)s?|noon|any time|whenever|
        (?:before|after) (?:half )?(?:\d|three|four|five|six|nine|ten))\b"""),
    pattern(r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends|(?:any|\w+y) day)\b"),
)
_ARRANGEMENTS = (
    pattern(r"\b(?:pays? (?:by|in|with)|direct.debit|standing.order|auto.?pay|payment method)\b"),
    pattern(r"\b(?:plan|tariff|tier)\b"),
    pattern(r"\b(?:invoices|bills|statements)\b"),
    pattern(r"\b(?:(?<!mail )address|(?<!high )street|road|lane|avenue)\b"),
)
"""With the times, these are the subjects on which a caller has one habit at a time."""
_WISHES = (Kind.PREFERENCE, Kind.CONSTRAINT)
_UNDOES = terms(" ".join(tools.CANCELS | tools.SETTINGS))


class Staleness:
    """`newest` is all of a caller's memories, newest first.

    `call_times` are the starts of their last calls, which need not have left a memory.
    """

    def __init__(
        self, newest: Sequence[Memory], at: datetime, call_times: Iterable[datetime] = ()
    ) -> None:
        self._at = at
        heard = [memory for memory in newest if _is_from_a_call(memory)]
        matters = [memory for memory in heard if memory.kind in MATTERS]
        self._calls = sorted({*call_times, *(memory.confirmed_at for memory in heard)})
        self._by_reference: defaultdict[str, list[Memory]] = defaultdict(list)
        for matter in matters:
            for reference in _references(matter):
                self._by_reference[reference].append(matter)
        self._good_news_at = next((m.confirmed_at for m in matters if _is_good_news(m)), None)
        self._matters = matters
        news = [m for m in heard[:_NEWS_READ] if m.kind not in (Kind.SUMMARY, Kind.ISSUE)]
        self._new_habits = [
            (habit, memory)
            for memory in news
            if memory.has_started(at) and not memory.passes_at
            if _is_a_tools(memory) or memory.field or _CHANGES.search(memory.text)
            for habit in (*_TIMES, *_ARRANGEMENTS)
            if memory.kind is not Kind.COMMITMENT and habit.search(memory.text)
        ]
        self._endings = [(terms(m.text), m) for m in news if _CEASES.search(m.text)]
        # A note with earlier values found the memory that it changes, and changes no other.
        self._undoings = [
            (deed - _UNDOES, memory)
            for memory in news
            if not memory.revisions and (deed := _deed(memory)) & _UNDOES
        ]

    def covers(self, memory: Memory) -> bool:
        """What the backend wrote is for the backend to end."""
        if not _is_from_a_call(memory) or memory.expires_at or memory.field:
            return False
        if memory.kind is Kind.SUMMARY:
            return self._is_old_news(memory)
        if self._is_undone(memory) or _is_an_old_status(memory):
            return True
        if memory.passes_at:
            return False
        if self._has_outlived_its_booking(memory):
            return True
        if memory.kind in MATTERS:
            return self._has_lapsed(memory) or self._only_repeats(memory)
        return self._has_faded(memory) or self._is_an_old_habit(memory)

    def _is_old_news(self, summary: Memory) -> bool:
        """A later call may have left no summary, and what this one arranged may be over."""
        if summary.text.startswith("Was told") and self._at - summary.confirmed_at > _MATTER_LASTS:
            return True  # It holds nothing but a promise, which lapses like any other.
        left = (m for m in self._matters if m.confirmed_at == summary.confirmed_at)
        return self._calls_after(summary.confirmed_at + _SAME_EPISODE) > 0 or any(
            m.is_over(self._at) if m.passes_at else self._has_lapsed(m)
            for m in left
            if m.status is Status.OPEN and (m.key or m.passes_at or m.kind is Kind.ISSUE)
        )

    def _has_lapsed(self, matter: Memory) -> bool:
        """Callers seldom say that a problem has gone away. They just stop asking about it."""
        related = self._related(matter)
        tickets = [m for m in related if m.key and m.kind is Kind.ISSUE]
        if any(t.status is Status.CLOSED and t.changed_at > matter.confirmed_at for t in tickets):
            return True
        # A promise with a date must be chased in its own right.
        is_promise = matter.kind is Kind.COMMITMENT and matter.due_at
        clocks = [matter] if is_promise else [m for m in related if m.status is Status.OPEN]
        since = max(map(_last_expected, clocks))
        age, silent_calls = self._at - since, self._calls_after(since + _SAME_EPISODE)
        if not tickets and any(self._was_seen_to(matter, visit) for visit in related):
            return True
        if is_promise or not tickets:
            is_on_record = matter.key and is_promise
            return silent_calls > 0 or age > (_TICKET_LASTS if is_on_record else _MATTER_LASTS)
        if silent_calls > 1 or (self._good_news_at and self._good_news_at > since):
            return True
        return age > (_MATTER_LASTS if silent_calls else _TICKET_LASTS)

    def _was_seen_to(self, problem: Memory, visit: Memory) -> bool:
        """The visit that was booked for it is over, and the caller did not ring straight back."""
        if problem.kind is not Kind.ISSUE or not visit.passes_at:
            return False
        is_over = problem.confirmed_at < visit.passes_at < self._at - _SAME_EPISODE
        return is_over and not _IS_ON_ITS_WAY.search(visit.text)

    def _has_outlived_its_booking(self, note: Memory) -> bool:
        """An extra, such as a seat or a cake, goes with the booking that it was added to."""
        if not _is_a_tools(note) or note.key or note.due_at or note.kind is Kind.ISSUE:
            return False
        bookings = [m for m in self._related(note) if m.key and m.passes_at]
        return bool(bookings) and all(booking.is_over(self._at) for booking in bookings)

    def _only_repeats(self, note: Memory) -> bool:
        """A tool's undated note adds nothing to the problem that names its reference."""
        if not _is_a_tools(note) or note.due_at:
            return False
        problems = (m for m in self._related(note) if m.kind is Kind.ISSUE and m.is_open(self._at))
        return any(not _is_a_tools(m) or (m.key and not note.key) for m in problems)

    def _is_undone(self, note: Memory) -> bool:
        """A later tool changed or removed the same sort of thing, without saying which."""
        if not self._undoings or not _is_a_tools(note):
            return False
        deed = _deed(note)
        return any(
            subject
            and subject <= deed
            and later.confirmed_at > note.confirmed_at
            and not (later.key and note.key)
            for subject, later in self._undoings
        )

    def _has_faded(self, memory: Memory) -> bool:
        """It told of the day or the errand, and no later call has said it again."""
        if memory.kind is not Kind.CONSTRAINT and _SAYS_NOTHING_ALONE.fullmatch(memory.text):
            return True
        age = self._at - _last_expected(memory)
        if memory.evidence[-1].passing and memory.kind is Kind.FACT:
            return age > _REMARK_LASTS
        is_passing = memory.evidence[-1].passing or _FOR_A_WHILE.search(memory.text)
        return bool(is_passing) and age > _PASSING_NEED_LASTS

    def _is_an_old_habit(self, memory: Memory) -> bool:
        is_a_need = memory.kind is Kind.CONSTRAINT
        for habit, news in self._new_habits:
            # Only new hours for reaching the caller can outdate a need.
            outweighs = not is_a_need or (habit in _TIMES and news.kind in _WISHES)
            if outweighs and _follows(news, memory) and habit.search(memory.text):
                return True
        return not is_a_need and any(
            _follows(news, memory) and sum(term in memory.text.lower() for term in ended) > 1
            for ended, news in self._endings
        )

    def _related(self, matter: Memory) -> list[Memory]:
        """Itself, and the newest of those that share a reference with it."""
        shared = (self._by_reference[each][:_NEWS_READ] for each in _references(matter))
        return [matter, *(memory for memories in shared for memory in memories)]

    def _calls_after(self, moment: datetime) -> int:
        return len(self._calls) - bisect_right(self._calls, moment)


def _is_from_a_call(memory: Memory) -> bool:
    return bool(memory.evidence[-1].call_ref)


def _is_a_tools(memory: Memory) -> bool:
    return memory.evidence[0].confirmed_by == "system"


def _is_an_old_status(note: Memory) -> bool:
    """A later look-up of the same reference counts as a mention, whatever status it found."""
    then, since = (_STATUS.match(text or "") for text in (note.text, note.evidence[-1].wording))
    return bool(then and since and then[1] != since[1])


def _is_good_news(matter: Memory) -> bool:
    """The caller said that something is settled, and it was not clear which ticket that is."""
    by_caller = matter.evidence[-1].confirmed_by == "caller"
    return by_caller and matter.status is Status.CLOSED and not matter.key


def _follows(news: Memory, old: Memory) -> bool:
    """What a tool did follows all that was said in the same call."""
    order = [(memory.confirmed_at, _is_a_tools(memory)) for memory in (old, news)]
    return order[0] < order[1] and news.about == old.about


def _last_expected(memory: Memory) -> datetime:
    """Until then, silence about it means nothing."""
    dates = [memory.confirmed_at, memory.due_at, memory.starts_at, memory.passes_at]
    return max(filter(None, dates))


def _references(matter: Memory) -> set[str]:
    """Dates and amounts are not references: those have a letter, or come from a key."""
    named = {word for word in _REFERENCE.findall(matter.text) if word[0].isupper()}
    if matter.key:
        named.add(matter.key.partition(":")[2] or matter.key)
    return {reference.casefold() for reference in named}


def _deed(note: Memory) -> frozenset[str]:
    """The words of a tool's heading, such as "Removed driver"."""
    heading, colon, _ = note.text.partition(": ")
    return terms(heading) if colon and _is_a_tools(note) else frozenset()
