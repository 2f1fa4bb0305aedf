"""Finds the words that a speaker gives as a secret, as in "my password is sunshine"."""

import re
from collections.abc import Iterator, Sequence

from callmemory.language.sentences import ends_sentence
from callmemory.redaction.cues import CUE
from callmemory.redaction.dates import MONTH_NUMBERS, birth_dates
from callmemory.redaction.folding import BLANK
from callmemory.redaction.languages import any_of, phrases, words
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import Rule, Span
from callmemory.redaction.questions import VERIFYING, Item
from callmemory.redaction.rules import Rules
from callmemory.redaction.scanning import find_runs

_LONGEST_STATED = 200
_PASSWORD, _SECURITY_ANSWER = any_of("password"), any_of("security_answer")
_COMMON = words("common")

_IS = (
    rf"(?: {any_of('of')} (?:[\w'-]+ ){{0,3}}?[\w'-]+)??"
    rf"(?:,?{any_of('is')}\b[:,]?|[,?]? {any_of('it_is')}\b|\"? ?[:=]| -(?= )|>)"
)
_OPENING = r"(?:^|(?<=[.,!?] )|(?<=\band ))(?:my |(?=mother))(?:\w+'s )?"
_VERB = r"is|was|\w+n't|\w{3,}ed|died|broke|works|fails|again"
_LONE_WORD = rf",?(?= (?!(?:{any_of('small_talk')}|{_VERB})\b)[\w'-]+(?:[.!](?:\s|$)|$))"
"""With no verb, only a sentence such as "My password, sunshine." states a value."""
_STATED = {
    Item.PASSWORD: rf"{_PASSWORD}(?:{_IS}|(?:,(?= \S{{4}}))? (?=\S*\d))"
    rf"|{_OPENING}{_PASSWORD}{_LONE_WORD}",
    Item.SECURITY_ANSWER: rf"{_SECURITY_ANSWER}(?:{_IS}| as\b|s(?= \w+[,.]))(?: called| named)?"
    rf"|{_OPENING}{_SECURITY_ANSWER}{_LONE_WORD}",
    Item.ADDRESS: rf"{any_of('address')}(?:{_IS}|,?(?= [a-z]{{0,2}}\d))",
    Item.NAME: rf"{any_of('name')}{_IS}|{_OPENING}{any_of('name')}{_LONE_WORD}",
}
_STATEMENT = re.compile(
    r"\b(?=\w)(?:" + "|".join(f"(?P<{item.name}>{said})" for item, said in _STATED.items()) + ")"
)
_STATES = re.compile(_IS)
_NOT_A_VALUE = re.compile(rf"{any_of('not_a_value')}(?:\s|[.,!?]*$|[.,!?] )")
_BEFORE_A_VALUE = re.compile(rf"(?:[^\w\0?#$@*!]|{any_of('before_a_value')}\b)*+")
_CLAUSE_END = re.compile(
    rf"[.!?;](?=\s|$)(?! \d{{1,4}}(?:[.!]|$))"
    rf"|, (?={any_of('cue_thing')}{any_of('is')}? (?:\w+ ){{0,2}}\d)"
    r"|(?<=\d), (?=(?:[a-z']{2,} ){1,4}\d)|, (?=(?P<next>[a-z']+) [a-z']{2,})"
    rf"|(?<! \w) {any_of('and')} (?=(?P<after>[\w']+))|\n|&(?=\w+=)|$"
)

_MENTIONS_A_PASSWORD = phrases("password", "secretive", "hint_pin")
NAMES_A_PASSWORD = re.compile(rf"\b(?=\w){_PASSWORD}s?\b")
_GIVES_A_PASSWORD, _RECALLS = phrases("gives_a_password"), phrases("recalls_it")
_FEW_WORDS = r"(?P<value>[^\s\0,.?]+(?:,? [^\s\0,.?]+){0,7}?)"
_APART = rf"(?:,| -)? [(\"“]?{_FEW_WORDS}[)\"”]?(?:,| -)?"
_BESIDE_ITS_NAME = (
    re.compile(rf"\b{_PASSWORD}{_APART} {any_of('goes_on_about_it')}\b"),
    re.compile(rf"\b{any_of('before_a_password')} {_FEW_WORDS},? {any_of('names_a_password')}\b"),
    re.compile(rf"(?:^|(?<=[.,!?] )){_FEW_WORDS},? {any_of('names_a_password')}\b"),
)
_AFTER_A_COMMA = re.compile(
    rf"\b{any_of('my')} {_PASSWORD}, (?!\d\d? ){_FEW_WORDS}(?:[.!](?:\s|$)|$)"
)
_LETTERS_AND_DIGITS = re.compile(
    r"(?<!\S)(?=\S{0,30}[a-z]{3})(?=\S{0,30}\d)"
    r"(?!\d+-?[a-z]+\W?(?!\S))(?!\S{1,30}@\w+\.\w)[^\s\0/=]{6,40}(?!\S)"
)
_USER_NAME = re.compile(rf"\b{any_of('user_name')}{any_of('is')}?[:,]? $")
_USED = re.compile(rf"\b{any_of('before_a_password')} $")
_USED_IN_WORDS = re.compile(
    rf"(?:\b(?i:{any_of('before_a_password')})(?: in)?,? |(?<=[a-z,] )(?=[A-Z])"
    r"|(?:^|(?<=[.!?] ))(?P<opener>[A-Z][a-z]{2,20}) (?=[A-Z]))"
    r"(?P<value>(?:[A-Za-z][a-z]{2,20} ){1,3}\d(?:-?\d){0,3})(?![-:.,]?\d)\b"
)
"""A recogniser writes "Tigerlily9" as "Tiger Lily 9"."""
_LABELS = re.compile(rf"{CUE.pattern}|\b(?:{'|'.join(MONTH_NUMBERS)})\b")

_BEFORE_AN_ANSWER = re.compile(rf"(?:\W|(?:{any_of('small_talk')}|{any_of('it_is')})\b)*+")
_NO_VALUE = re.compile(rf"{any_of('goes_on_about_it')}\b")


def find_statements(
    line: Line, *, verifying: bool, of_passwords: bool
) -> Iterator[tuple[int, int, Item]]:
    """Where each value starts and ends. It is empty if the line breaks off before it."""
    said, is_checked = line.folded, verifying
    for statement in _STATEMENT.finditer(said):
        item = Item[str(statement.lastgroup)]
        if item.is_everyday and not is_checked:
            verifying, is_checked = VERIFYING.search(said) is not None, True
        if not item.is_everyday or (verifying and not line.by_agent):
            yield from ((*span, item) for span in _value_after(line, statement.end(), item))
    if _MENTIONS_A_PASSWORD.search(said):
        yield from ((*span, Item.PASSWORD) for span in _other_passwords(line))
    yield from ((*span, Item.PASSWORD) for span in _like_passwords(line, of_passwords=of_passwords))
    yield from ((*span, Item.BIRTH_DATE) for span in birth_dates(line))


def find_tenants_words(lines: Sequence[Line], rules: Rules) -> Iterator[Finding]:
    """The few words given for a secret of the tenant's own. A number is found as a dictation."""
    asked = None
    for index, line in enumerate(lines if rules.extra else ()):
        cues = list(rules.extra_cues(line.folded))
        stated = ((name, _STATES.match(line.folded, cue.end())) for name, cue in cues)
        values = [(name, link.end(), Rule.NAMED) for name, link in stated if link]
        if asked and not (line.by_agent or cues):
            lead_in = _BEFORE_AN_ANSWER.match(line.folded)
            values.append((asked, lead_in.end() if lead_in else 0, Rule.ANSWER))
        asked = cues[-1][0] if cues and line.by_agent and line.folded.endswith("?") else None
        for name, position, rule in values:
            for start, end in _value_after(line, position, None):
                value = Line.of(line.text[start:end])
                is_words = start < end and not any(run.digits for run in find_runs(value, 0))
                if is_words and _is_a_value(value.folded) and value.folded.count(" ") < 4:
                    yield Finding(index, Span(start, end, name, rule))


def without_punctuation(said: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    value = said[start:end].rstrip(" \n.,;?")
    if any(character.isalnum() for character in value):
        yield start, start + len(value)


def _value_after(line: Line, position: int, item: Item | None) -> Iterator[tuple[int, int]]:
    said = line.folded
    skipped = _BEFORE_A_VALUE.match(said, position, position + _LONGEST_STATED)
    start = skipped.end() if skipped else position
    if start == len(said):
        yield start, start
    elif not (_NOT_A_VALUE.match(said, start) or said[start] in (BLANK, "?")):
        end = _end_of_clause(line, start + 1)
        end += item is Item.PASSWORD and said[end : end + 1] == "!"
        yield from without_punctuation(said, start, end)


def _end_of_clause(line: Line, start: int) -> int:
    """A clause opens with a common word: "salt and pepper" is one password, "salt and I" is not."""
    for end in _CLAUSE_END.finditer(line.folded, start, start + _LONGEST_STATED):
        if opener := end["next"] or end["after"]:
            if opener in _COMMON or opener.partition("'")[0] in _COMMON:
                return end.start()
        elif not end[0] or ends_sentence(line.text, end.start()):
            return end.start()
    return start


def _other_passwords(line: Line) -> Iterator[tuple[int, int]]:
    """Those that are given in other ways than "my password is"."""
    said = line.folded
    for lead in _GIVES_A_PASSWORD.finditer(said):
        yield from (s for s in _value_after(line, lead.end(), Item.PASSWORD) if s[0] < s[1])
    for pattern in _BESIDE_ITS_NAME if not line.by_agent and NAMES_A_PASSWORD.search(said) else ():
        yield from (m.span("value") for m in pattern.finditer(said) if _is_a_value(m["value"]))
    for found in _AFTER_A_COMMA.finditer(said):
        if _is_a_value(found["value"]) and _COMMON.isdisjoint(found["value"].split()):
            yield found.span("value")


def _like_passwords(line: Line, *, of_passwords: bool) -> Iterator[tuple[int, int]]:
    """Words such as "hunter2". One in capitals is more likely a reference."""
    said = line.folded
    for used in _USED_IN_WORDS.finditer(line.text) if of_passwords and not line.languages else ():
        if _is_made_up(said[used.start("value") : used.end()]):
            # A sentence's first word has its capital anyway, so it may or may not be a part.
            is_a_part = used["opener"] and _is_made_up(used["opener"].lower())
            yield used.start("opener" if is_a_part else "value"), used.end()
    for lead in _RECALLS.finditer(said) if of_passwords and not line.by_agent else ():
        values = _value_after(line, lead.end(), Item.PASSWORD)
        yield from ((start, end) for start, end in values if _is_a_value(said[start:end]))
    for word in _LETTERS_AND_DIGITS.finditer(said):
        is_used = _USED.search(said, max(word.start() - 20, 0), word.start())
        is_a_name = _USER_NAME.search(said, max(word.start() - 30, 0), word.start())
        if (is_used or (of_passwords and not is_a_name)) and not line.text[
            word.start() : word.end()
        ].isupper():
            yield from without_punctuation(said, *word.span())


def _is_made_up(said: str) -> bool:
    return _is_a_value(said) and _COMMON.isdisjoint(said.split()) and not _LABELS.match(said)


def _is_a_value(said: str) -> bool:
    first = re.split(r"[ ,']", said, maxsplit=1)[0]
    is_talk = first in _COMMON or _BEFORE_AN_ANSWER.fullmatch(said) or _NO_VALUE.match(said)
    return not (is_talk or _NOT_A_VALUE.match(said))
