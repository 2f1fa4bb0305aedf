"""Reads a statement: who it is about, what it says of them, and how it is meant."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.classes import CLASS_OF, CLASS_WORDS
from callmemory.extraction.builtin.judge.cues import Cue, take_cues
from callmemory.extraction.builtin.judge.phrasing import rephrase
from callmemory.extraction.builtin.judge.stems import key_of, keys
from callmemory.extraction.builtin.judge.terms import NAME, PLAIN, Term, split_words, terms_of
from callmemory.language.patterns import vocabulary


class Stance(Enum):
    """How the subject stands to the rest."""

    IS = auto()
    HAS = auto()
    LIKES = auto()
    WANTS = auto()
    DOES = auto()


_STANCES = {"have": Stance.HAS, "own": Stance.HAS, "like": Stance.LIKES, "want": Stance.WANTS}
_STATES = vocabulary("insured married based employed registered enrolled engaged subscribed")
_LONGEST_SUBJECT = 6
_KNOWN_WORDS = (
    lexicon.VERBS | lexicon.SINGLE_VALUED | lexicon.SINGLING | lexicon.PEOPLE | lexicon.PURPOSES
    | lexicon.OCCASIONS | lexicon.WEAK | CLASS_OF.keys()
)  # fmt: skip
_BEFORE_VERB = lexicon.FILLERS - {"own"} | lexicon.CALLER | lexicon.AUXILIARIES | {","}

_ASIDE = re.compile(
    r",? \b(?:because|since|due to|so that|as (?=I |it |my )|so (?=I |please )|"
    r"for (?:\w+ (?:years|months|reasons)|ages|years)\b|"
    r"last (?:week|month|year|night|spring|summer|autumn|winter)|yesterday|\w+ \w+ ago\b).*",
    re.IGNORECASE,
)
_REJECTED = (
    re.compile(
        r",? \b(?:instead of|rather than|(?<=for me )than|(?<=better )than|(?:, |and |"
        r"but )not) ([^,;]+)",
        re.IGNORECASE,
    ),
    re.compile(r", not ([^,;]+)", re.IGNORECASE),
    re.compile(r"(?:(?<=ed)|(?<=switch)|(?<=change)) from ([^,;]{1,40}?)(?= to )", re.IGNORECASE),
)
_COMPARED = re.compile(
    r"(\bprefers? (?!to )[\w -]{1,30}?) (?:to|over) (?!be |my |the )(\w+)"
    r"(?= now$| these days$| nowadays$|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reading:
    text: str
    cues: Cue
    stance: Stance
    subject: tuple[Term, ...]
    """Empty when the subject is the caller."""
    verb: Term | None
    """The main verb, where the stance does not say it all."""
    rest: tuple[Term, ...]
    aside: frozenset[str]
    """The keys of a reason or a "since": detail that does not change what is claimed."""
    rejected: frozenset[str]
    """The keys of what it turns down, as in "instead of email"."""
    is_past: bool

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        terms = (*self.subject, *([self.verb] if self.verb else []), *self.rest)
        return tuple(term for term in terms if not term.is_weak)

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_of(self.terms)

    @cached_property
    def broader(self) -> frozenset[str]:
        return frozenset(lexicon.BROADER[key] for key in self.keys if key in lexicon.BROADER)

    @cached_property
    def implied(self) -> frozenset[str]:
        """Its keys, and the more general words that go without saying."""
        classes = (CLASS_WORDS.get(term.kind, frozenset()) for term in self.terms)
        return self.keys.union(self.broader, *classes)

    @cached_property
    def who(self) -> frozenset[str]:
        """The other person, or the pet, that it is about."""
        return keys_of(t for t in self.subject if t.kind == NAME or t.key in lexicon.PEOPLE)

    @cached_property
    def is_negative(self) -> bool:
        return self.has(Cue.NOT | Cue.ENDING)

    def has(self, cue: Cue) -> bool:
        return bool(self.cues._value_ & cue._value_)  # Several times quicker than on the flags.

    def continuing(self, first: "Reading") -> "Reading":
        """This clause, with the subject of the first where it names none of its own."""
        if self.subject or re.match(r"(?:I|we|please)\b", self.text, re.IGNORECASE):
            return self
        return replace(self, subject=first.subject)

    def values(self, kind: str) -> frozenset[str]:
        return keys_of(term for term in self.terms if term.kind == kind)

    def beyond(self, other: "Reading") -> tuple[Term, ...]:
        """The terms that the other neither says nor implies."""
        return tuple(term for term in self.terms if term.key not in other.implied)

    def clashing_kinds(self, other: "Reading") -> set[str]:
        """The kinds of term of which each has a value that the other lacks."""
        return kinds_of(self.beyond(other)) & kinds_of(other.beyond(self))


def keys_of(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset(term.key for term in terms)


def kinds_of(terms: Iterable[Term]) -> set[str]:
    return {term.kind for term in terms}


def read(text: str) -> Reading:
    core, rejected = _take_rejected(text)
    core = rephrase(core)
    core, also_rejected = _take_rejected(core)
    aside = _ASIDE.search(core)
    cues, core = take_cues(core[: aside.start()] if aside else core)
    if text.rstrip().endswith("?"):
        cues |= Cue.HEDGE
    words = _with_plain_start(split_words(core))
    start, end = _find_verb(words)
    stance, verb, rest = _predicate(words[start:end], words[end:], is_bare=start == 0)
    subject = tuple(terms_of(words[:start]))
    if stance is Stance.IS and _says_wish(words[end:]):
        stance = Stance.WANTS
    describes_job = stance is Stance.IS or (verb is not None and verb.key == key_of("work"))
    return Reading(
        text=text,
        cues=cues,
        stance=stance,
        subject=_without_occupations(subject),
        verb=verb,
        rest=rest if describes_job else _without_occupations(rest),
        aside=_keys_in(aside[0] if aside else ""),
        rejected=_keys_in(f"{rejected} {also_rejected}"),
        is_past=_is_past(words[start:end]),
    )


def _without_occupations(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """The dentist in "my dentist" is somebody else's job."""
    return tuple(replace(t, kind=PLAIN) if t.kind == "occupation" else t for t in terms)


def _take_rejected(text: str) -> tuple[str, str]:
    text = text.rstrip(". ")
    if compared := _COMPARED.search(text):
        return text[: compared.end(1)] + text[compared.end() :], compared[2]
    for pattern in _REJECTED:
        if found := pattern.search(text):
            return text[: found.start()] + text[found.end() :], found[1]
    return text, ""


def _keys_in(text: str) -> frozenset[str]:
    words = split_words(text) if text.strip() else []
    return keys_of(term for term in terms_of(words) if not term.is_weak)


def _with_plain_start(words: list[str]) -> list[str]:
    """Drops the capital that only marks the start of the sentence, and keeps that of a name."""
    if not words:
        return words
    following = words[1] if len(words) > 1 else "is"
    acts = following in {"'s", "and"} or _is_finite(following) or following.istitle()
    is_bare_noun = not words[0].endswith(("s", "ed", "ing", "ly"))
    acts |= is_bare_noun and _could_be_verb(following) and not _precedes_copula(words, 1)
    is_name = acts and key_of(words[0]) not in _KNOWN_WORDS and not _opens_note(words[0], following)
    is_name &= words[0].lower() not in _BEFORE_VERB | lexicon.ARTICLES | lexicon.LINKS
    return words if is_name else [words[0].lower(), *words[1:]]


def _opens_note(word: str, following: str) -> bool:
    """Whether it is a verb without its subject, as in "Supports Arsenal"."""
    return word.endswith(("s", "ed")) and following.istitle()


def _is_finite(word: str) -> bool:
    inflected = word.endswith(("s", "ed")) and key_of(word) in lexicon.VERBS
    return inflected or word in lexicon.AUXILIARIES | lexicon.PAST_VERBS | {"has", "have"}


def _find_verb(words: Sequence[str]) -> tuple[int, int]:
    """Where the subject ends, and where the verb and its auxiliaries do."""
    start = _subject_length(words)
    end = start
    while end < len(words) and (words[end].lower() in _BEFORE_VERB or _is_perfect(words[end:])):
        end += 1
    lead = {word.lower() for word in words[start:end]}
    if end == len(words) or words[end].lower() in (lexicon.ARTICLES | lexicon.LINKS) - {"like"}:
        return start, end
    word = words[end]
    is_copular = lead & (lexicon.COPULAS | {"been"}) or (start == end == 0 and word[0].isdigit())
    is_participle = word.endswith(("ing", "ed")) and key_of(word) in lexicon.VERBS
    is_value = not word.islower() or (
        key_of(word) in CLASS_OF and key_of(word) not in lexicon.VERBS
    )
    return start, end + (0 if is_value or (is_copular and not is_participle) else 1)


def _is_perfect(words: Sequence[str]) -> bool:
    following = words[1] if len(words) > 1 else ""
    is_participle = following in lexicon.PAST_VERBS | {"been"} or following.endswith("ed")
    return words[0] in {"have", "has"} and (is_participle or following in lexicon.FILLERS - {"own"})


def _subject_length(words: Sequence[str]) -> int:
    first = words[0].lower() if words else "i"
    if first in _BEFORE_VERB or first in {"has", "have"}:
        return 0
    opens_with_verb = first == words[0] and key_of(first) in lexicon.VERBS
    for position, word in enumerate(words[1 : _LONGEST_SUBJECT + 1], 1):
        if word.lower() in lexicon.CALLER | {"me"} or (
            opens_with_verb and word in lexicon.ARTICLES
        ):
            break
        if word in lexicon.AUXILIARIES - {"be"} and (not opens_with_verb or word in {"is", "are"}):
            return position
        follows_noun = words[position - 1].lower() not in lexicon.ARTICLES | lexicon.LINKS | {"'s"}
        names_someone = key_of(words[position - 1]) in lexicon.PEOPLE or words[0].istitle()
        is_verb = _is_finite(word) or (names_someone and _could_be_verb(word))
        if (
            is_verb
            and follows_noun
            and not opens_with_verb
            and not _precedes_copula(words, position)
        ):
            return position
    return 0


def _could_be_verb(word: str) -> bool:
    return word.islower() and (
        key_of(word) in lexicon.VERBS or re.search(r"\w\w(s|ed)$", word) is not None
    )


def _precedes_copula(words: Sequence[str], position: int) -> bool:
    return not lexicon.AUXILIARIES.isdisjoint(words[position + 1 : position + 2]) and (
        words[position] not in {"has", "have"}
    )


def _predicate(
    lead: Sequence[str], tail: Sequence[str], *, is_bare: bool
) -> tuple[Stance, Term | None, tuple[Term, ...]]:
    rest = tuple(terms_of(tail))
    last = lead[-1].lower() if lead else "is"
    asks = not {"please", "should", "must", "rather"}.isdisjoint(word.lower() for word in lead)
    if last in _BEFORE_VERB:
        return (Stance.WANTS if asks else Stance.IS), None, rest
    key = key_of(last)
    if key in _STANCES:
        return _STANCES[key], None, rest
    has_no_subject = is_bare and lexicon.CALLER.isdisjoint(word.lower() for word in lead)
    is_order = has_no_subject and key in lexicon.REQUEST_VERBS and not last.endswith(("s", "ed"))
    verb = Term(last, key, "channel" if CLASS_OF.get(key) == "channel" else PLAIN, "", "", False)
    return (Stance.WANTS if asks or is_order else Stance.DOES), verb, rest


def _says_wish(words: Sequence[str]) -> bool:
    return not keys("best better preferred fine easiest").isdisjoint(map(key_of, words))


def _is_past(lead: Sequence[str]) -> bool:
    if not lead or not {"am", "is", "are", "have", "has", "be"}.isdisjoint(lead):
        return False
    if lead[-1] in _STATES:
        return False
    return lead[-1] in lexicon.PAST_VERBS or re.search(r"[^e]ed$", lead[-1]) is not None
