"""Finds the words that a speaker gives as a secret, as in "my password is sunshine"."""

import re
from collections.abc import Iterator, Sequence

from callmemory.language.sentences import ends_sentence
from callmemory.redaction.dates import birth_dates
from callmemory.redaction.folding import BLANK
from callmemory.redaction.languages import any_of, phrases, words
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import Rule, Span
from callmemory.redaction.questions import VERIFYING, Item
from callmemory.redaction.rules import Rules
from callmemory.redaction.scanning import find_runs
from callmemory.redaction.surroundings import WORD

_LONGEST_STATED = 200
_MOST_WORDS = 4
_PASSWORD, _SECURITY_ANSWER = any_of("password"), any_of("security_answer")
_COMMON, PASSWORD_TALK = words("common"), words("password_talk")

_IS = (
    rf"(?: {any_of('of')} (?:[\w'-]+ ){{0,3}}?[\w'-]+)??"
    rf"(?:(?:,(?: [\w']+){{2,4}},|,)?{any_of('is')}\b[:,]?"
    rf"|[,?]? {any_of('it_is')}\b|\"? ?[:=]| -(?= )|>)"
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
_ENDS_IN_IS = re.compile(rf"(?:{any_of('is')}|:)$")
_NAMES_SOMETHING = phrases("signing_in", "password", "user_name", "thing", "message")
_NOT_A_VALUE = re.compile(rf"{any_of('not_a_value')}(?:\s|[.,!?]*$|[.,!?] )")
_BEFORE_A_VALUE = re.compile(rf"(?:[^\w\0?#$@*!]|{any_of('before_a_value')}\b)*+")
_CLAUSE_END = re.compile(
    rf"[.!?;](?=\s|$)(?! \d{{1,4}}(?:[.!]|$))"
    rf"|, (?={any_of('cue_thing')}{any_of('is')}? (?:\w+ ){{0,2}}\d)"
    r"|(?<=\d), (?=(?:[a-z']{2,} ){1,4}\d)|, (?=(?P<next>[a-z']+) [a-z']{2,})"
    rf"|(?<! [a-z]) {any_of('and')} (?=(?P<after>[\w']+))|\n|&(?=\w+=)|$"
)

_BEFORE_AN_ANSWER = re.compile(rf"(?:\W|(?:{any_of('small_talk')}|{any_of('it_is')})\b)*+")
_NO_VALUE = re.compile(rf"{any_of('goes_on_about_it')}\b")


def find_statements(line: Line, *, verifying: bool) -> Iterator[tuple[int, int, Item]]:
    """Where each value starts and ends. It is empty if the line breaks off before it."""
    said, is_checked = line.folded, verifying
    for statement in _STATEMENT.finditer(said):
        item = Item[str(statement.lastgroup)]
        if item.is_everyday and not is_checked:
            verifying, is_checked = VERIFYING.search(said) is not None, True
        if not item.is_everyday or (verifying and not line.by_agent):
            is_stated = _ENDS_IN_IS.search(statement[0]) is not None
            values = value_after(line, statement.end(), item, is_called_one=is_stated)
            yield from ((*span, item) for span in values)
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
            for start, end in value_after(line, position, None):
                value = Line.of(line.text[start:end])
                is_words = start < end and not any(run.digits for run in find_runs(value, 0))
                if is_words and is_a_value(value.folded) and value.folded.count(" ") < 4:
                    yield Finding(index, Span(start, end, name, rule))


def without_punctuation(said: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    value = said[start:end].rstrip(" \n.,;?")
    if any(character.isalnum() for character in value):
        yield start, start + len(value)


def value_after(
    line: Line, position: int, item: Item | None, *, is_called_one: bool = False
) -> Iterator[tuple[int, int]]:
    said = line.folded
    skipped = _BEFORE_A_VALUE.match(said, position, position + _LONGEST_STATED)
    start = skipped.end() if skipped else position
    if start == len(said):
        yield start, start
    elif said[start] not in (BLANK, "?"):
        end = _end_of_clause(line, start + 1)
        may_be_a_password = item is Item.PASSWORD and is_called_one
        if not _NOT_A_VALUE.match(said, start) or (
            may_be_a_password and _is_unlike_a_remark(said[start:end])
        ):
            end += item is Item.PASSWORD and said[end : end + 1] == "!"
            yield from without_punctuation(said, start, end)


def _is_unlike_a_remark(clause: str) -> bool:
    """True of "wrong way round" and "never give up", and false of "not working any more"."""
    said = WORD.findall(clause)
    if not 1 < len(said) <= _MOST_WORDS + said[-1].isdigit() or BLANK in clause:
        return False
    telling = [word for word in said if word not in _COMMON or word in PASSWORD_TALK]
    is_talk = (word in PASSWORD_TALK or _NAMES_SOMETHING.fullmatch(word) for word in telling)
    return not (telling and all(is_talk))


def _end_of_clause(line: Line, start: int) -> int:
    """A clause opens with a common word: "salt and pepper" is one password, "salt and I" is not."""
    for end in _CLAUSE_END.finditer(line.folded, start, start + _LONGEST_STATED):
        if opener := end["next"] or end["after"]:
            if opener in _COMMON or opener.partition("'")[0] in _COMMON:
                return end.start()
        elif not end[0] or ends_sentence(line.text, end.start()):
            return end.start()
    return start


def is_a_value(said: str) -> bool:
    first = re.split(r"[ ,']", said, maxsplit=1)[0]
    is_talk = first in _COMMON or _BEFORE_AN_ANSWER.fullmatch(said) or _NO_VALUE.match(said)
    return not (is_talk or _NOT_A_VALUE.match(said))
