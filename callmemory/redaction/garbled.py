"""Finds the digits of a secret that a recogniser wrote as words: "Aid 41" for "eight four one"."""

import re
from collections.abc import Iterator, Sequence

from callmemory.language.sentences import sentence_spans
from callmemory.redaction.answers import skip_lead_in
from callmemory.redaction.cues import CUE, LINKING_WORDS, Topic, find_cues
from callmemory.redaction.dates import MONTH_NUMBERS
from callmemory.redaction.formats import length_of
from callmemory.redaction.languages import any_of, phrases, words
from callmemory.redaction.lines import Finding, Line
from callmemory.redaction.markers import Rule, Span
from callmemory.redaction.rules import Rules
from callmemory.redaction.scanning import find_runs
from callmemory.redaction.surroundings import NEARBY, WORD, is_a_qualifier
from callmemory.tenants.redaction import Kind

_ORDINARY = LINKING_WORDS.union(*map(words, ("common", "vague", "units"))) - words("like_a_symbol")
_NAMES_SOMETHING = phrases(
    "secretive", "not_a_value", "hint_pin", "hint_national_id", "hint_bank_account"
)
_CODES = (Kind.PIN, Kind.ONE_TIME_CODE, Kind.SECURITY_CODE, Kind.EXPIRY)
_KINDS: dict[str | Topic, Kind] = {Topic.SOME_CODE: Kind.ONE_TIME_CODE, **{k: k for k in _CODES}}
_YES_OR_NO = re.compile(rf"\W*{any_of('yes_or_no')}\b")
_OTHER_EXPIRING = phrases("other_expiring")
_CLAUSE = re.compile(r"[^\s,.;?!].*?(?=[,.;?!](?:\s|$)|$)")
_MOST_MISHEARD = 2
_MAY_BE_A_WORD = re.compile(r"\b(?:pin|passcode)(?: is| was|'s),? $")
_A_STATE = re.compile(rf"(?:ed|ing|ly|ble|\b(?:{'|'.join(sorted(words('password_talk')))}))\b")
_IS = re.compile(rf"(?:{any_of('is')}|(?<=s)),? ")

_KEY_BEFORE = re.compile(rf"\b{any_of('keypad_symbol')}[,.]? $")
_KEY_AFTER = re.compile(rf",? {any_of('keypad_symbol')}\b")
_BEFORE_AN_EXPIRY = re.compile(
    rf"\b(?:end of|(?:next )?(?:{'|'.join(MONTH_NUMBERS)})(?:,? (?:so|of))?,?) $"
)
_WORD_BEFORE = re.compile(r"(?<![\w'])(?=^|[a-z]+[ -]$)([a-z]+)[,.]?[ -]$")
_WORD_AFTER = re.compile(r",?[ -]([a-z]+)(?=[,.?!]|$|[ -]\d)")


def find_garbled_answers(lines: Sequence[Line], rules: Rules) -> Iterator[Finding]:
    """What follows a code's name or the question for it goes, until it is as long as the code."""
    for index, line in enumerate(lines):
        if line.by_agent or not line.may_be_english:
            continue
        links = ((cue, _IS.match(line.folded, cue.end)) for cue in find_cues(line.folded, rules))
        places = [(_KINDS.get(cue.label), link.end()) for cue, link in links if link]
        if index and lines[index - 1].by_agent:
            places.append((_code_asked_for(lines[index - 1], rules), 0))
        for kind, start in places:
            if kind and kind not in rules.kept and (span := _garbled_code(line, kind, start)):
                yield Finding(index, span)


def with_misheard_words(
    found: Sequence[Finding], lines: Sequence[Line], *, is_short: bool
) -> Iterator[Finding]:
    """Where a secret `is_short` of digits, the odd words in and beside it stand for the rest."""
    for at, (index, span) in enumerate(found):
        said, start, end = lines[index].folded, span.start, span.end
        since = max(start - NEARBY, 0)
        if span.kind is Kind.PIN and (key := _KEY_BEFORE.search(said, since, start)):
            start = key.start()
        if span.kind is Kind.EXPIRY and (month := _BEFORE_AN_EXPIRY.search(said, since, start)):
            start = month.start()
        if span.kind is Kind.PIN and (key := _KEY_AFTER.match(said, end)):
            end = key.end()
        if is_short and lines[index].may_be_english:
            if (before := _WORD_BEFORE.search(said, since, start)) and _is_odd(before[1]):
                start = before.start()
            if (after := _WORD_AFTER.match(said, end)) and _is_odd(after[1]):
                end = after.end()
        for line, rest in found[at + 1 : at + 2]:
            between = WORD.findall(said, span.end, rest.start) if line == index else []
            is_odd = 0 < len(between) <= _MOST_MISHEARD and all(map(_is_odd, between))
            if lines[index].may_be_english and (is_odd or (is_short and len(between) == 1)):
                end = rest.end
        yield Finding(index, span._replace(start=start, end=end))


def _code_asked_for(line: Line, rules: Rules) -> Kind | None:
    if not line.folded.endswith("?"):
        return None
    *_, (start, end) = sentence_spans(line.text)
    question = line.folded[max(start, end - 2 * NEARBY) : end]
    cues = find_cues(question, rules)
    is_for_one = cues and all(is_a_qualifier(question, cue.start) for cue in cues[1:])
    if not is_for_one or _YES_OR_NO.match(question) or _OTHER_EXPIRING.search(question):
        return None
    return _KINDS.get(cues[0].label)


def _garbled_code(line: Line, kind: Kind, after_cue: int) -> Span | None:
    said = line.folded
    start = end = after_cue or skip_lead_in(said, 0)
    digits = misheard = 0
    for clause in _CLAUSE.finditer(said, start, start + NEARBY):
        runs = find_runs(Line.of(line.text[clause.start() : clause.end()]), 0)
        others = [
            word[0]
            for word in WORD.finditer(clause[0])
            if not any(run.start <= word.start() < run.end for run in runs)
        ]
        is_talk = "\0" in clause[0] or not all(map(_is_odd, others))
        if is_talk or digits >= length_of(kind).usual or misheard + len(others) > _MOST_MISHEARD:
            break
        digits += sum(len(run.symbols) for run in runs)
        misheard += len(others)
        end = clause.end()
    if after_cue:
        may_be_a_word = not digits and _MAY_BE_A_WORD.search(said, max(start - 16, 0), start)
        is_a_word = may_be_a_word and not _A_STATE.search(said, start, end)
        is_a_code = misheard and (is_a_word or 1 < digits < length_of(kind).usual)
    elif misheard:
        # Only a passcode may be a word and nothing else.
        is_a_code = (digits or kind is Kind.PIN) and digits <= length_of(kind).usual
    else:
        is_a_code = 1 < digits < length_of(kind).least
    return Span(start, end, kind, Rule.NAMED if after_cue else Rule.ANSWER) if is_a_code else None


def _is_odd(word: str) -> bool:
    return not (word in _ORDINARY or _NAMES_SOMETHING.fullmatch(word) or CUE.fullmatch(word))
