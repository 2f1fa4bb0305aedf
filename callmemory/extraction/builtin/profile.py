"""Who is speaking, and the profile fields that a statement fills."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.speech import Utterance
from callmemory.extraction.wording import topics
from callmemory.language.calendar import MONTHS, WEEKDAYS
from callmemory.language.patterns import pattern, vocabulary
from callmemory.language.relatives import RELATION, USUAL_WORD

_WORD = r"[^\W\d][\w'-]*"
_INTRODUCTION = pattern(r"""\b(?:(?P<plainly>(?:my (?:full |first )?|the |(?<![\w'] )|(?<=and ))
    name(?: is|'?s)(?! on\b)(?: now)?|I(?:'m| am) called|me llamo|mi nombre es|je m'appelle|
    mon nom est|ich hei(?:ß|ss)e|mein name ist|mi chiamo|meu nome é|me chamo|ik heet)|
    (?P<anothers>(?:my|our|his|her|their|your|the)(?: [\w']+)? )?name(?: is|'?s)|
    this is|it'?s|it is|I'?m|I am|myself)[ \n]+(?=\w)""")
_NAME = re.compile(rf"(?:(?i:mrs?|ms|miss|mister|dr|doctor)\.? )?{_WORD}(?: +{_WORD}){{0,3}}")
_SIGNS_ON = pattern(rf"(?:^|[,.] |\b(?:hi|hello|yeah) )(?=(?:{_WORD} ){{1,2}}(?:here|speaking)\b)")
_STANDS_ALONE = pattern(rf"""^\W*(?:(?:hi|hiya|hello|hey|g'?day|yeah|yes|good|morning|afternoon|
    evening|myself)\W+)*(?={_WORD} (?!lane|road|street)\w)""")
_AT_ONCE = re.compile(r"^\s*")
_AFTER_NAME = pattern(r"(?: +(?:here|speaking|calling|again)\b)?")
_RESTART = re.compile(r", ([A-Z][\w'-]+ [A-Z][\w'-]+)")
_TITLES = vocabulary("mr mrs ms miss mister dr doctor")
_PARTICLES = vocabulary("de del della van von der den da di al el bin la le")
_CALENDAR = frozenset(name.lower() for name in (*MONTHS, *WEEKDAYS))
_ASKS_WHO = pattern(r"""\bwho(?:'?s| is| am I) (?:calling|speaking|talking|this)\b|
    \byour (?:full |first )?name\b|\b(?:what|which|the) name\W*$|\btake a name\b""")
_SPELLED = pattern(r"(?<!\w')\b[a-z](?:(?:[ ,.-]+)(?:double )?[a-z]\b(?!')){2,}")
_SPELLING = pattern(
    rf",? ?(?:(?:that'?s|it'?s|that is|spel(?:t|led)) )+{_SPELLED.pattern}|^{_SPELLED.pattern}"
)
_SAME_NAME = 0.4
_OPENING = 40
_OF_A_RELATIVE = pattern(rf"""(?:my|our) (?:little |eldest |youngest )?(?P<relation>{RELATION})
    (?:'s)?\b,?(?: (?P<name>(?-i:[A-Z][a-z]+)))?(?!,? and (?:I|me)\b)""")

_SOMEONE_ELSES = pattern(rf"""\b(?:{RELATION}|his|her|their|work|office|business|billing|old|
    previous|used to|not|isn't|don't|no longer)\b""")
_EMAIL = pattern(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_SPOKEN_EMAIL = pattern(r"""(?:(?<=\bis )|(?<=\bto )|(?<='s )|(?<=\bits ))\w+(?: (?:dot|underscore|
    dash) \w+){0,3} at \w+(?: dot \w+){1,3}""")
_SIGNS = {" dot ": ".", " underscore ": "_", " dash ": "-", " at ": "@"}
_PHONE = re.compile(r"(?<![\w-])\+?\(?\d(?:[ ()-]{0,2}\d){6,14}(?![ -]?\d)")
_NAMES_A_PHONE = pattern(r"""\b(?:(?:phone|mobile|cell|landline|telephone)\b|(?:my|new|best|contact|
    callback) number|(?:call|ring|reach|text|get) me\b)""")
_WHEN = rf"""(?:now|on|from|since|last|next|this|today|tomorrow|yesterday|soon|after|before|until|
    starting|as of|at the (?:end|start|beginning)|(?:a few|\w+) \w+ ago|in (?:early |mid-? ?|
    late )?(?:{"|".join(MONTHS)}|(?:\w+ )?\d{{4}}|the (?:spring|summer|autumn|fall|winter|new year)|
    (?:\w+ ){{1,3}}(?:day|week|fortnight|month)s?))"""
_ADDRESS = pattern(rf"""\b(?:(?:my|our|new|home) address(?: is|'s)(?: now)?|
    (?:I|we)(?:'m|'re|'ve| am| are| have)? (?:now |just )?(?:live|living|moved|moving)(?: house)?
    (?: from [^,]{{1,40}}?)? (?:at|to|in|into)) (?P<value>(?:flat |apartment |number )?(?:\d+\w?|
    \w+(?:teen|ty(?: \w+)?)|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve),? .+?)
    (?= {_WHEN}\b|$)""")


@dataclass(frozen=True)
class Introduction:
    start: int
    end: int
    name: str


def introductions(
    said: Utterance, asked: str, classifier: Classifier, *, opens_call: bool
) -> Iterator[Introduction]:
    """ "It's" and "I'm" lead to a name only at the start of a call, or when one was asked for."""
    text, is_asked = said.text, bool(_ASKS_WHO.search(asked))
    cues = [m for m in _INTRODUCTION.finditer(text) if not m["anothers"]]
    cues += _SIGNS_ON.finditer(text)
    cues += (_STANDS_ALONE if cues or not is_asked else _AT_ONCE).finditer(text[: 2 * _OPENING])
    for cue in cues:
        name_at, plainly = cue.end(), cue.lastgroup == "plainly"
        start = cue.start() if cue.re is _INTRODUCTION else name_at
        is_expected = plainly or is_asked or " name" in text[max(0, start - 30) : start]
        parts = _name_at(text, name_at, classifier, plainly=plainly)
        # One name after "hello" may be the agent's, and one after a late "it's" may be anything.
        least = 2 if cue.re is _STANDS_ALONE or (start > _OPENING and not is_expected) else 1
        if cue.re is _STANDS_ALONE and sum(map(classifier.is_name, parts)) < least:
            continue
        is_a_relative = re.match(rf"(?i)\w+s {RELATION}\b", text[name_at : name_at + 60])
        if len(parts) < least or is_a_relative or not (is_expected or opens_call):
            continue
        if parts[1:] and re.search(rf"(?i)\b{re.escape(parts[-1])}(?<=s) {RELATION}\b", text):
            parts.pop()  # "amira haddad yusufs mum"
        end = text.index(parts[-1], name_at + len(" ".join(parts[:-1]))) + len(parts[-1])
        if (again := _RESTART.match(text, end)) and parts[0] in again[1].split():
            parts, end = again[1].split(), again.end()
        closing = _AFTER_NAME.match(text, end)
        while parts[2:] and (is_titled(parts[0]) or parts[0] == parts[-1]):
            del parts[0]  # "mister dhillon harjit dhillon"
        name = " ".join(part.title() if "".join(parts).islower() else part for part in parts)
        yield Introduction(start, closing.end() if closing else end, name)


def is_titled(name: str) -> bool:
    return name.split()[0].lower().rstrip(".") in _TITLES


def _name_at(text: str, start: int, classifier: Classifier, *, plainly: bool) -> list[str]:
    said = found[0].split() if (found := _NAME.match(text, start)) else []
    title = said[:1] if said and is_titled(said[0]) else []
    said = said[len(title) :]
    is_cased = bool(said) and said[0][0].isupper()
    is_written = text.rstrip().endswith((".", "!", "?")) and text.lstrip()[:1].isupper()
    is_full = len(said) > 1 and said[1].istitle() and is_cased and classifier.is_name(said[1])

    def belongs(placed: tuple[int, str]) -> bool:
        at, word = placed
        if word.endswith("'s") or (at and word.lower() in _CALENDAR) or re.match(r"I\b", word):
            return False
        if is_cased and (at or plainly or title or is_full):
            return word[0].isupper() or word in _PARTICLES
        if is_written and word.islower() and not plainly:
            return False
        if not topics(word) or word.lower() in _CALENDAR - {"april", "june", "august"}:
            return False
        return (not at and (plainly or bool(title))) or classifier.is_name(word)

    parts = [word for _, word in takewhile(belongs, enumerate(said))]
    while parts and parts[-1] in _PARTICLES:
        parts.pop()
    return [*title, *parts] if parts else []


def as_spelled(name: str, later: str) -> str:
    """The name, with each part as the caller went on to spell it."""
    parts = name.split()
    for letters in _SPELLED.findall(later):
        spelled = re.sub(r"\W", "", re.sub(r"(?i)double (\w)", r"\1\1", letters)).title()
        likeness = [SequenceMatcher(None, part, spelled).ratio() for part in parts]
        if max(likeness) >= _SAME_NAME and spelled.lower() != "".join(parts).lower():
            parts[likeness.index(max(likeness))] = spelled
    return " ".join(parts)


def without_spelling(text: str) -> str:
    return _SPELLING.sub("", text)


def person_in(statement: str) -> str | None:
    """Whom a statement is about, if it is one of the caller's people."""
    if not (related := _OF_A_RELATIVE.match(statement)):
        return None
    relation = related["relation"].lower()
    return related["name"] or USUAL_WORD.get(relation, relation)


def with_email_written(text: str) -> str:
    def written(spoken: re.Match[str]) -> str:
        return re.sub("|".join(_SIGNS), lambda sign: _SIGNS[sign[0]], spoken[0].lower())

    return _SPOKEN_EMAIL.sub(written, text)


def field_in(statement: str) -> dict[str, str]:
    """The caller's own `field` and `value`, if the statement gives one."""
    if _SOMEONE_ELSES.search(_EMAIL.sub("", statement)):
        return {}
    if email := _EMAIL.search(statement):
        return {"field": "email", "value": email[0]}
    if _NAMES_A_PHONE.search(statement) and (phone := _PHONE.search(statement)):
        return {"field": "phone", "value": phone[0]}
    address = _ADDRESS.search(statement)
    return {"field": "address", "value": address["value"].rstrip(",")} if address else {}
