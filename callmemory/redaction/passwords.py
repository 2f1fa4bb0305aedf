"""Finds the passwords that are given in other ways than "my password is"."""

import re
from collections.abc import Iterator
from itertools import groupby

from callmemory.redaction.cues import CUE
from callmemory.redaction.dates import MONTH_NUMBERS, NUMERAL
from callmemory.redaction.languages import ENGLISH, LANGUAGES, any_of, phrases, phrases_among, words
from callmemory.redaction.lines import Line
from callmemory.redaction.questions import Item
from callmemory.redaction.statements import (
    PASSWORD_TALK,
    is_a_value,
    value_after,
    without_punctuation,
)

_PASSWORD = any_of("password")
_COMMON = words("common")
_LETTERS = {word for x in LANGUAGES.values() if x is not ENGLISH for word in x.doubtful}
_NUMERAL = re.compile(NUMERAL)
_MOST_WORDS = 6

_NAMES_A_PASSWORD = re.compile(rf"\b(?=\w){_PASSWORD}s?\b")
OF_A_PASSWORD = re.compile(rf"{_NAMES_A_PASSWORD.pattern}|{phrases('resets_it').pattern}")
_MENTIONS_A_PASSWORD = phrases("password", "secretive", "hint_pin")
_GIVES_A_PASSWORD, _RECALLS = phrases("gives_a_password"), phrases("recalls_it")
_FEW_WORDS = r"(?P<value>[^\s\0,.?]+(?:,? [^\s\0,.?]+){0,7}?)"
_APART = rf"(?:,| -)? (?!{any_of('guessing')},)[(\"“]?{_FEW_WORDS}[)\"”]?(?:,| -)?"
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
_SPACE = re.compile(" ")
"""Folding makes one of an underscore."""
_WITH_A_SYMBOL = re.compile(r"[A-ZÀ-Ý][a-zà-ÿ]\w+(?:[!@#$%&*_]\d+|\d[!@#$%&*])[\w!]*[.,]?")
_NAME_OF_USER = rf"\b{any_of('user_name', 'address_of_user')}{any_of('is')}?[:,]? "
_USER_NAME = re.compile(rf"{_NAME_OF_USER}$")
_AFTER_A_USER_NAME = re.compile(
    rf"\b{any_of('user_name')}{any_of('is')}?[:,]? (?:[^\s,]{{1,40}} ){{0,4}}?[^\s,]{{1,40}}"
    rf"(?:,|,? {any_of('with_a_password')}) (?:{any_of('with_a_password')} ){{0,2}}"
)
_USED = re.compile(rf"\b{any_of('before_a_password', 'typing')} $")
_TYPED = re.compile(rf"\b{any_of('typing')},? ")
_USED_TO_SIGN_IN = re.compile(
    rf"\b{any_of('before_a_password')} {_FEW_WORDS} {any_of('to_sign_in')}\b"
)
_WITH_AN_ENDING = re.compile(rf"\b(?P<value>[a-z]{{3,24}}),? {any_of('with_an_ending')}\b")
_USED_IN_WORDS = re.compile(
    rf"(?:\b(?i:{any_of('before_a_password')})(?: in)?,? |(?<=[a-z,] )(?=[A-Z])"
    r"|(?:^|(?<=[.!?] ))(?:(?P<opener>[A-Z][a-z]{2,20}) (?=[A-Z])|(?=[A-Z]\w+ \d+[,.])))"
    r"(?P<value>(?P<words>(?:[A-Za-z][a-z]{2,20} ){1,3}?)"
    rf"(?:\d(?:-?\d){{0,3}}(?![-:.,]?\d)"
    rf"|(?:oh )?{NUMERAL}(?:[ -]{NUMERAL}){{0,3}}(?! {NUMERAL}\b)))\b"
    rf"(?:,? {any_of('keypad_symbol', 'password_symbol')}\b)?"
)
"""A recogniser writes "Tigerlily9" as "Tiger Lily 9"."""
_BEFORE_A_NAME = re.compile(rf"\b(?!to |para |a ){any_of('my', 'of', 'article', 'preposition')} $")
_LABELS = re.compile(
    rf"{CUE.pattern}|\b(?:{'|'.join(MONTH_NUMBERS)}|{any_of('signing_in', 'user_name')})\b"
)
_SYMBOL = phrases("password_symbol")
_TOKEN = re.compile(rf"(?P<symbol>{_SYMBOL.pattern})|[\w']+|[.?;\0]")
_OF_AN_ADDRESS = re.compile(
    r"@\w+\.|\b(?:at|arroba|arobase) \w+[ .](?:dot|p[ou]nto|point|punkt|com)"
)


def speaks_of_signing_in(line: Line) -> bool:
    return phrases_among(line.codes, "signing_in", "user_name").search(line.folded) is not None


def find_passwords(line: Line, *, is_named: bool, is_signing_in: bool) -> Iterator[tuple[int, int]]:
    """The flags tell what this turn and the last few spoke of."""
    if _MENTIONS_A_PASSWORD.search(line.folded):
        yield from _beside_its_name(line)
    for lead in _RECALLS.finditer(line.folded) if is_named and not line.by_agent else ():
        values = value_after(line, lead.end(), Item.PASSWORD)
        yield from ((start, end) for start, end in values if is_a_value(line.folded[start:end]))
    is_likely = is_named or (is_signing_in and not line.by_agent)
    yield from _letters_and_digits(line, is_likely=is_named or is_signing_in)
    if is_likely:
        yield from _words_and_a_number(line)
    if is_named or is_signing_in:
        yield from _spelled(line.folded)
    if is_likely and not line.by_agent:
        yield from _typed(line)


def _beside_its_name(line: Line) -> Iterator[tuple[int, int]]:
    said = line.folded
    for lead in _GIVES_A_PASSWORD.finditer(said):
        yield from (s for s in value_after(line, lead.end(), Item.PASSWORD) if s[0] < s[1])
    for pattern in _BESIDE_ITS_NAME if not line.by_agent and _NAMES_A_PASSWORD.search(said) else ():
        yield from (m.span("value") for m in pattern.finditer(said) if is_a_value(m["value"]))
    for found in _AFTER_A_COMMA.finditer(said):
        if is_a_value(found["value"]) and _COMMON.isdisjoint(found["value"].split()):
            yield found.span("value")


def _letters_and_digits(line: Line, *, is_likely: bool) -> Iterator[tuple[int, int]]:
    """Words such as "hunter2". One in capitals is more likely a reference."""
    said = line.folded
    joined = _SPACE.sub(lambda gap: line.text[gap.start()], said) if "_" in line.text else said
    for word in _LETTERS_AND_DIGITS.finditer(joined):
        start, end = word.span()
        written, since = line.text[start:end], max(start - 30, 0)
        is_odd = is_likely or _WITH_A_SYMBOL.fullmatch(written)
        is_one = _USED.search(said, since, start) or (
            is_odd and not _USER_NAME.search(said, since, start)
        )
        if is_one and not written.isupper():
            yield from without_punctuation(said, start, end)


def _words_and_a_number(line: Line) -> Iterator[tuple[int, int]]:
    said = line.folded
    # Every German noun has a capital.
    has_capitals = any(language.compounds for language in line.languages)
    for used in () if has_capitals else _USED_IN_WORDS.finditer(line.text):
        is_a_name = _BEFORE_A_NAME.search(said, max(used.start() - 12, 0), used.start())
        if _is_made_up(said[used.start("words") : used.end("words")]) and not is_a_name:
            # A sentence's first word has its capital anyway, so it may or may not be a part.
            is_a_part = used["opener"] and _is_made_up(used["opener"].lower())
            yield used.start("opener" if is_a_part else "value"), used.end()


def _spelled(said: str) -> Iterator[tuple[int, int]]:
    """As in "capital W, winter, underscore, seven": all around a symbol, up to ordinary words."""
    if not _SYMBOL.search(said):
        return
    for is_a_part, group in groupby(_TOKEN.finditer(said), _is_a_part):
        parts = list(group)
        start, end = parts[0].start(), parts[-1].end()
        symbols = sum(part["symbol"] is not None for part in parts)
        if is_a_part and symbols and len(parts) > symbols + 1:
            is_a_name = _USER_NAME.search(said, max(start - 30, 0), start)
            if not (is_a_name or _OF_AN_ADDRESS.search(said, start, end + 30)):
                yield start, end


def _is_a_part(match: re.Match[str]) -> bool:
    token = match[0]
    if match["symbol"]:
        return True
    if len(token) == 1 or token in _LETTERS or _NUMERAL.fullmatch(token):
        return token.isalnum()
    is_talk = token in _COMMON or token in PASSWORD_TALK or "'" in token or CUE.fullmatch(token)
    return not (is_talk or _TYPED.fullmatch(f"{token} ") or _NAMES_A_PASSWORD.fullmatch(token))


def _typed(line: Line) -> Iterator[tuple[int, int]]:
    """Plain words, where only a password would be: "my login is Jane and sunflower"."""
    said = line.folded
    leads = (*_TYPED.finditer(said), *_AFTER_A_USER_NAME.finditer(said))
    values = [span for lead in leads for span in value_after(line, lead.end(), Item.PASSWORD)]
    values += (word.span("value") for word in _WITH_AN_ENDING.finditer(said))
    values += (used.span("value") for used in _USED_TO_SIGN_IN.finditer(said))
    for start, end in values:
        value = said[start:end]
        is_words = value[:1].isalpha() and value.count(" ") < _MOST_WORDS
        if is_words and _is_made_up(value) and not _OF_AN_ADDRESS.search(value):
            yield start, end


def _is_made_up(said: str) -> bool:
    first, *rest = said.split()
    is_talk = first in PASSWORD_TALK or not _COMMON.isdisjoint(rest)
    return is_a_value(said) and not (is_talk or _LABELS.match(said))
