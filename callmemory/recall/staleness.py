"""What has probably stopped being so, though nothing has closed it.

These are guesses, so they only keep a memory out of the brief. It is stored as it was, a search
still finds it, and it comes back as soon as a caller speaks of it again.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from callmemory.language.patterns import pattern
from callmemory.language.relatives import RELATION
from callmemory.memories.memory import MATTERS, WISHES, Kind, Memory, Status
from callmemory.memories.people import Person
from callmemory.recall.news import NEWS_READ, News
from callmemory.recall.repeats import only_introduces
from callmemory.recall.subjects import references

_SAME_EPISODE = timedelta(days=3)
"""A call this soon after another does not show that the caller has moved on."""
_REMARK_LASTS = timedelta(days=14)
_PASSING_NEED_LASTS = timedelta(days=45)
_MATTER_LASTS = timedelta(days=45)
_TICKET_LASTS = timedelta(days=90)

_STATUS = re.compile(r"\w+ [\w-]+: status ([^,]+)")
_SAYS_NOTHING = pattern(rf"""(?:I|we)\b[\w']*(?: [\w']+){{1,2}} (?:it|them|those|that|her|him)
    (?: (?:by|in|off|back|over|one)\b.*)?|(?:my|our)(?: {RELATION})+""")
_IS_A_CALL = pattern(r"\b(?:call|ring|phone)")
_IS_ON_ITS_WAY = pattern(r"\b(?:eta|arriv|ship|deliver|order)")
_FOR_A_WHILE = pattern(r"""\b(?:(?:at|for) the (?:moment|minute|time being)|for (?:now|a while|
    a bit|a (?:few|couple of) (?:days|weeks))|temporar\w+|while (?:my|our|the)|
    this (?:time|once|trip|week|month|term|semester|spring|summer|autumn|winter)|staying (?:at|
    with)|on crutches|recovering)\b""")


class Staleness:
    """`newest` is all of a caller's memories, newest first.

    `call_times` are the starts of their last calls, which need not have left a memory.
    """

    def __init__(
        self,
        newest: Sequence[Memory],
        at: datetime,
        speaker: Person,
        call_times: Iterable[datetime],
    ) -> None:
        self._at = at
        self._speaker = speaker
        heard = [memory for memory in newest if _is_from_a_call(memory)]
        matters = [memory for memory in heard if memory.kind in MATTERS]
        self._calls = sorted({*call_times, *(memory.confirmed_at for memory in heard)})
        self._by_reference: defaultdict[str, list[Memory]] = defaultdict(list)
        for matter in matters:
            for reference in references(matter):
                self._by_reference[reference].append(matter)
        self._good_news_at = next((m.confirmed_at for m in matters if _is_good_news(m)), None)
        self._matters = matters
        self._by_call: defaultdict[datetime, list[Memory]] = defaultdict(list)
        for matter in matters:
            for statement in (matter, *matter.revisions):
                self._by_call[statement.said_at].append(matter)
        self._last_deed_at = next((m.said_at for m in heard if m.is_a_tools), None)
        self._news = News(heard, at)

    def covers(self, memory: Memory) -> bool:
        """What the backend wrote is for the backend to end."""
        if not _is_from_a_call(memory) or memory.expires_at:
            return False
        if only_introduces(memory) and memory.about != self._speaker:
            return self._calls_after(memory.confirmed_at + _SAME_EPISODE) > 0
        if memory.field:
            return False
        if memory.kind is Kind.SUMMARY:
            return self._is_old_news(memory)
        if self._news.undoes(memory) or _is_an_old_status(memory):
            return True
        if _says_nothing_alone(memory) or self._has_outlived_its_errand(memory):
            return True
        if memory.passes_at:
            return False
        if self._has_outlived_its_booking(memory):
            return True
        if memory.kind in MATTERS and not memory.evidence[-1].passing:
            rules = (self._has_lapsed, self._only_repeats, self._was_made_good)
            return any(rule(memory) for rule in rules)
        return self._has_faded(memory) or self._news.outdates(memory)

    def _is_old_news(self, summary: Memory) -> bool:
        """A later call may have left no summary, and what this one arranged may be over."""
        if summary.text.startswith("Was told") and self._at - summary.confirmed_at > _MATTER_LASTS:
            return True  # It holds nothing but a promise, which lapses like any other.
        if self._last_deed_at and self._last_deed_at > summary.confirmed_at:
            return True
        left = (m for m in self._matters if m.confirmed_at == summary.confirmed_at)
        return self._calls_after(summary.confirmed_at + _SAME_EPISODE) > 0 or any(
            m.is_over(self._at) if m.passes_at else self._has_lapsed(m)
            for m in left
            if m.status is Status.OPEN and (m.key or m.passes_at or m.kind is Kind.ISSUE)
        )

    def _has_lapsed(self, matter: Memory) -> bool:
        """Callers seldom say that a problem has gone away. They just stop asking about it."""
        related = self._related(matter)
        if any(_has_settled(later, matter) for later in related):
            return True
        # A promise with a date must be chased in its own right.
        if matter.kind is Kind.COMMITMENT and matter.due_at:
            return self._has_promise_lapsed(matter, matter.due_at)
        since = max(_last_expected(m) for m in related if m.status is Status.OPEN)
        age, silent_calls = self._at - since, self._calls_after(since + _SAME_EPISODE)
        last_told = max(m.confirmed_at for m in related)
        if since < self._at and self._has_good_news_since(last_told):
            return True
        if not (tickets := list(filter(_is_a_ticket, related))):
            was_seen_to = any(self._was_seen_to(matter, visit) for visit in related)
            return was_seen_to or silent_calls > 0 or age > _MATTER_LASTS
        visits = self._by_call.get(tickets[0].confirmed_at, [])
        if silent_calls > 1 or (
            silent_calls and any(self._was_seen_to(tickets[0], v) for v in visits)
        ):
            return True
        return age > (_MATTER_LASTS if silent_calls else _TICKET_LASTS)

    def _has_promise_lapsed(self, promise: Memory, due_at: datetime) -> bool:
        since = _last_expected(promise)
        if self._calls_after(since + _SAME_EPISODE):
            return True
        later = self._calls[bisect_right(self._calls, promise.confirmed_at) :]
        days = {call.astimezone(due_at.tzinfo).date() for call in later if call < due_at}
        if due_at.date() in days and _IS_A_CALL.search(promise.text):
            return True  # That call was very likely the one that was promised.
        if due_at < self._at and self._has_good_news_since(promise.confirmed_at):
            return True
        return self._at - since > (_TICKET_LASTS if promise.key else _MATTER_LASTS)

    def _has_good_news_since(self, moment: datetime) -> bool:
        return self._good_news_at is not None and self._good_news_at > moment

    def _was_made_good(self, promise: Memory) -> bool:
        """It was chased, and that call arranged something in its place."""
        is_chased = promise.due_at and promise.confirmed_at > promise.due_at
        if not is_chased or promise.kind is not Kind.COMMITMENT or promise.is_a_tools:
            return False
        arranged = self._by_call.get(promise.confirmed_at, [])
        return any(m.kind is Kind.COMMITMENT and not _STATUS.match(m.text) for m in arranged)

    def _has_outlived_its_errand(self, remark: Memory) -> bool:
        """What was said about a booking or a ticket, such as who is coming, goes with it."""
        if remark.is_a_tools or remark.kind in MATTERS:
            return False
        errands = [m for m in self._by_call.get(remark.confirmed_at, []) if m.key]
        if remark.kind in WISHES:
            errands = [errand for errand in errands if errand.passes_at]
        is_of_that_day = remark.passes_at and remark.passes_at in {e.passes_at for e in errands}
        are_gone = (e.is_over(self._at) or e.said_at > remark.confirmed_at for e in errands)
        return bool(errands and (remark.evidence[-1].passing or is_of_that_day)) and all(are_gone)

    def _was_seen_to(self, problem: Memory, visit: Memory) -> bool:
        """The visit that was booked for it is over, and the caller did not ring straight back."""
        if problem.kind is not Kind.ISSUE or not visit.passes_at:
            return False
        is_over = problem.confirmed_at < visit.passes_at < self._at - _SAME_EPISODE
        return is_over and not _IS_ON_ITS_WAY.search(visit.text)

    def _has_outlived_its_booking(self, note: Memory) -> bool:
        """An extra, such as a seat or a cake, goes with the booking that it was added to."""
        if not note.is_a_tools or note.key or note.due_at or note.kind is Kind.ISSUE:
            return False
        bookings = [m for m in self._related(note) if m.key and m.passes_at]
        return bool(bookings) and all(booking.is_over(self._at) for booking in bookings)

    def _only_repeats(self, note: Memory) -> bool:
        """A tool's undated note adds nothing to the problem that names its reference."""
        if not note.is_a_tools or note.due_at:
            return False
        problems = (m for m in self._related(note) if m.kind is Kind.ISSUE and m.is_open(self._at))
        return any(not m.is_a_tools or (m.key and not note.key) for m in problems)

    def _has_faded(self, memory: Memory) -> bool:
        """It told of the day or the errand, and no later call has said it again."""
        since, is_passing = _last_expected(memory), memory.evidence[-1].passing
        has_rung_again = self._calls_after(since + _SAME_EPISODE) > 0
        if is_passing and has_rung_again and memory.kind is not Kind.CONSTRAINT:
            return True
        age = self._at - since
        if is_passing and memory.kind not in WISHES:
            return age > _REMARK_LASTS
        return bool(is_passing or _FOR_A_WHILE.search(memory.text)) and age > _PASSING_NEED_LASTS

    def _related(self, matter: Memory) -> list[Memory]:
        """Itself, and the newest of those that share a reference with it."""
        shared = (self._by_reference[each][:NEWS_READ] for each in references(matter))
        return [matter, *(memory for memories in shared for memory in memories)]

    def _calls_after(self, moment: datetime) -> int:
        return len(self._calls) - bisect_right(self._calls, moment)


def _is_from_a_call(memory: Memory) -> bool:
    return bool(memory.evidence[-1].call_ref)


def _is_a_ticket(matter: Memory) -> bool:
    """One that a look-up found under way has no key, but is on record all the same."""
    return matter.kind is Kind.ISSUE and bool(matter.key or _STATUS.match(matter.text))


def _says_nothing_alone(memory: Memory) -> bool:
    is_needed = memory.kind in (Kind.CONSTRAINT, Kind.ISSUE)
    return not is_needed and bool(_SAYS_NOTHING.fullmatch(memory.text))


def _is_an_old_status(note: Memory) -> bool:
    """A later look-up of the same reference counts as a mention, whatever status it found."""
    then, since = (_STATUS.match(text or "") for text in (note.text, note.evidence[-1].wording))
    return bool(then and since and then[1] != since[1])


def _has_settled(later: Memory, matter: Memory) -> bool:
    """Its ticket was closed, or a tool did something final with it, such as take the payment."""
    is_final = later.is_a_tools or (later.key and later.kind is Kind.ISSUE)
    is_over = later.status is Status.CLOSED and later.changed_at > matter.confirmed_at
    return bool(is_final) and is_over and not later.text.startswith(("Sent", "Resent"))


def _is_good_news(matter: Memory) -> bool:
    """The caller said that something is settled, and it was not clear which ticket that is."""
    by_caller = matter.evidence[-1].confirmed_by == "caller"
    return by_caller and matter.status is Status.CLOSED and not matter.key


def _last_expected(memory: Memory) -> datetime:
    """Until then, silence about it means nothing."""
    dates = [memory.confirmed_at, memory.due_at, memory.starts_at, memory.passes_at]
    return max(filter(None, dates))
