"""Where a caller takes something back: "sorry, I meant 4417", "make it 8", "scratch that"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from callmemory.extraction.builtin.details import Detail, details
from callmemory.extraction.screening import UNSAYING
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import tidy, topics
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentence_spans
from callmemory.language.words import words

_STRONG_CUE = r"""I meant?(?: to say)?(?!,)|(?<![^s']s )(?<!ll )(?<!n't )(?:make|change|move|
    switch) (?:it|that)(?: to| for)?|correction|no,? wait|wait,? no|no,? sorry|sorry,? no|or rather|
    my mistake|I misspoke|on second thoughts?"""
_RETRACTION = r"""(?<!n't )(?<!never )(?:scratch|strike|ignore|disregard|forget|cancel) (?:that|it|
    what I (?:just )?said)(?=\s?(?:$|[,.!;]| I\b| please))|never ?mind|(?:just|only) (?:kidding|
    joking)|I take that back|I(?:'ve| have)? changed my mind"""
_CUE = pattern(rf"""\b(?:(?P<retraction>{_RETRACTION}|{UNSAYING})|(?P<strong>{_STRONG_CUE})|
    actually|sorry|oops|wait|nope|no(?=,| it| that| \d|$))\b""")
_TRAILING_CUE = pattern(r"\b(?:instead|actually|rather than|, not)\b")
_DENIES = pattern(r"(?:\bnot|instead of|rather than|n't) (?:on |at |in |for |the |do |make )?$")
_ADDS = pattern(r"\b(?:also|too|as well|another|and)\b")
_WORDS_OF_CORRECTING = topics("""mean meant say said change move switch correction wait rather
    mistake misspoke second thought instead oops better prefer like want need try work number time
    day date o'clock pm""")
_WORDS_OF_RETRACTING = topics("""scratch strike ignore forget never mind know remember keep save
    store record note write log down off""")
_STRENGTHS = ("", "weak", "strong", "retraction")
_NEAR = 4
"""How many passages back a correction that names no topic can reach."""
_FAR = 40
_LONGEST = 300


class Passage:
    """A sentence, or the part of one from a cue onwards."""

    def __init__(self, utterance: Utterance, start: int, end: int, today: date) -> None:
        self.role, self.today = utterance.role, today
        self.text = utterance.text[start : min(end, start + _LONGEST)]
        self.turns = utterance.turns_of(start, start + len(self.text))
        self.details = details(self.text, today)
        stated = topics(" ".join(self.text[d.start : d.end] for d in self.details))
        self.topics = topics(self.text) - stated - _WORDS_OF_CORRECTING
        """What it is about, apart from its details."""


@dataclass(frozen=True)
class Correction:
    of: Passage
    by: Passage
    old: frozenset[Detail]
    new: tuple[Detail, ...]
    """Empty if the old was simply withdrawn."""

    def applied_to(self, text: str) -> str | None:
        """None unless it is plain which words of the text give way."""
        if not self.new:
            return None
        new = self.by.text[self.new[0].start : self.new[-1].end]
        stale = [detail for detail in details(text, self.by.today) if detail in self.old]
        if self.new[0].kind == "word" and len(new.split()) <= 2:
            start, end = text.rfind(" ") + 1, len(text)
        elif stale and all(b.start - a.end <= 1 for a, b in pairwise(stale)):
            start, end = stale[0].start, stale[-1].end
        else:
            return None
        return f"{text[:start]}{tidy(new)}{text[end:]}"


def corrections(speech: Sequence[Utterance], today: date) -> Iterator[Correction]:
    earlier: list[Passage] = []
    cued = ""
    for passage in _passages(speech, today):
        if passage.role == "caller":
            cue = _CUE.match(passage.text.lstrip())
            strength = (cue.lastgroup or "weak") if cue else ""
            cued = max(cued, strength, key=_STRENGTHS.index)
            if cued == "retraction":
                yield from _retracted(passage, earlier)
                cued = "weak"
            elif cued or _TRAILING_CUE.search(passage.text):
                yield from _corrected(passage, earlier[-_FAR:], strong=cued == "strong")
        if passage.details or passage.topics - _WORDS_OF_RETRACTING:
            earlier.append(passage)
            cued = ""
        elif passage.role == "agent":
            cued = ""


def _passages(speech: Sequence[Utterance], today: date) -> Iterator[Passage]:
    for utterance in speech:
        for start, end in sentence_spans(utterance.text):
            cues = _CUE.finditer(utterance.text, start, end) if utterance.role == "caller" else ()
            # "I actually live in York" is one passage: its "actually" interrupts nothing.
            cuts = [
                cue.start()
                for cue in cues
                if cue[0].lower() != "actually" or utterance.text.endswith(", ", 0, cue.start())
            ]
            for first, last in zip([start, *cuts], [*cuts, end], strict=True):
                if first < last:
                    yield Passage(utterance, first, last, today)


def _retracted(by: Passage, earlier: list[Passage]) -> Iterator[Correction]:
    recent = earlier[-_NEAR:][::-1]
    named = [passage for passage in recent if passage.topics & by.topics - _WORDS_OF_RETRACTING]
    stated = [p for p in recent if p.role == "caller" or p.details]
    for passage in (named or stated)[:1]:
        old = frozenset(Detail("word", topic) for topic in topics(passage.text))
        yield Correction(passage, by, old, ())


def _corrected(by: Passage, earlier: list[Passage], *, strong: bool) -> Iterator[Correction]:
    denied = {d for d in by.details if _DENIES.search(by.text[: d.start])}
    offered = [detail for detail in by.details if detail not in denied]
    if strong and not by.details:
        yield from _reworded(by, earlier)
    for kind in sorted({detail.kind for detail in by.details}):
        new = tuple(detail for detail in offered if detail.kind == kind)
        for distance, passage in enumerate(reversed(earlier)):
            old = {detail for detail in passage.details if detail.kind == kind}
            if old & denied:
                yield Correction(passage, by, frozenset(old & denied), new)
            elif old and new and _is_about(by, passage, distance, strong=strong):
                if old - set(new) and set(new) - old:
                    yield Correction(passage, by, frozenset(old - set(new)), new)
                # The agent may only have been repeating the caller, who is then corrected too.
                if passage.role == "caller":
                    break


def _is_about(by: Passage, passage: Passage, distance: int, *, strong: bool) -> bool:
    if not strong and _ADDS.search(by.text.partition(" and I")[0]) and by.topics:
        return False
    shared, fresh = by.topics & passage.topics, by.topics - passage.topics
    if shared:
        return not fresh or strong or "instead" in by.text
    return distance < _NEAR and len(fresh) <= strong


def _reworded(by: Passage, earlier: list[Passage]) -> Iterator[Correction]:
    """A correction of a plain word, as in "I'm vegetarian. Sorry, I mean vegan"."""
    own = [passage for passage in earlier[-2:] if passage.role == "caller"]
    if not own or not by.topics or _ADDS.search(by.text):
        return
    cue = _CUE.match(by.text.lstrip())
    offered = tidy(by.text.lstrip()[cue.end() if cue else 0 :])
    passage, said, start = own[-1], words(own[-1].text), by.text.find(offered)
    is_parallel = len(words(offered)) <= 2 or " ".join(words(offered)[:2]) in " ".join(said)
    if is_parallel and (old := topics(said[-1]) - by.topics):
        new = (Detail("word", t, start, start + len(offered)) for t in by.topics - passage.topics)
        yield Correction(passage, by, frozenset(Detail("word", word) for word in old), tuple(new))
