"""Fails closed: the numbers that no cue announced, and that nothing shows to be harmless.

No list holds every name of a secret, and a recogniser mishears those that it does hold. So the
question is turned round: a number stays if something explains it, such as the noun before it, the
unit after it or the question that it answers.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from callmemory.redaction import formats
from callmemory.redaction.cues import LINKING_WORDS
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.folding import fold
from callmemory.redaction.languages import OTHER, any_of, phrases, words
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import Rule
from callmemory.redaction.numbers import SecretNumber, trimmed
from callmemory.redaction.questions import OFFER_OF_HELP
from callmemory.redaction.runs import Form, Run, group_lengths
from callmemory.redaction.scanning import FORMATS, UNITS
from callmemory.redaction.surroundings import (
    MONTH_AND_YEAR,
    NEARBY,
    WORD,
    count_other_words,
    is_a_count,
    is_a_qualifier,
    is_a_year,
    word_after,
)
from callmemory.tenants.redaction import Kind

_SHORTEST = 4
_LONGEST_CODE = 6
_LIKE_AN_SSN = (9, 10)
_LIKE_A_CARD = re.compile(r"[2-6]\d{13,22}")  # Perhaps with its expiry and code.
_TURNS_AFTER_A_CARD = 4
_TURNS_OF_A_TOPIC = 3

_HINTED = {Kind.ONE_TIME_CODE: 4, Kind.PIN: 4, Kind.NATIONAL_ID: 6, Kind.BANK_ACCOUNT: 6}
"""The kinds that an everyday word can hint at, and how many digits it then takes."""
_HINT = re.compile(
    rf"\b(?=\w)(?:(?P<thing>{any_of('cue_reference')})|"
    + "".join(f"(?P<{k}>{any_of(f'cue_{k.lower()}', f'hint_{k.lower()}')})|" for k in _HINTED)
    + rf"(?P<other_thing>{any_of('cue_thing')})|(?P<NUMBER>{any_of('secretive')}))(?:'s)?\b"
)
_OF_A_CODE = phrases(
    "cue_pin", "cue_one_time_code", "cue_some_code", "password", "hint_pin", "hint_one_time_code"
)
_A_CODE = re.compile(rf"(?:{any_of('cue_pin')}|{any_of('cue_some_code')})s?\b")
_OPENS_SOMETHING = re.compile(rf" {any_of('towards')} (?:\w+ )?{any_of('locked')}\b")
_QUANTITY, _NUMBER = phrases("quantity"), phrases("number")
_NUMBER_OR_QUANTITY = phrases("number", "asks_how_much")
_FOR_A_QUANTITY = phrases("quantity", "asks_how_much")
_REQUEST, _AGAIN = phrases("request", "new_question"), phrases("again")
_LABEL = re.compile(rf"([\w'-]+)(?:\W|\b{any_of('joins_a_label')}\b)*$")
_SAYS_NOTHING = LINKING_WORDS | words("common") | words("vague")
_SENTENCE_END = re.compile(r"[.?!;] ")
_YEAR_OR_ROUND = re.compile(r"(?:19|20)\d\d|[1-9]\d{0,2}0{2,4}")
_QUANTITY_OR_RANGE = re.compile(
    r"(?:a )?[1-9]\d{0,4}|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d? \d{3}|[1-9]\d*[ .]?000"
    r"|[1-9]\d{0,3} (?:to|for|and) [1-9]\d{0,3}|\d+0-\d+0"
)
_GIVEN = re.compile(rf"\b{any_of('stands_for_a_code')}{any_of('is')} (?:\w{{2,3}} )?$")
_PAYS_WITH = re.compile(rf"\b{any_of('paying')}\b.* {any_of('of')} $")
_OF_A_PLACE = re.compile(rf" (?:({any_of('of')}) (?:\w+ )?)?\w+{any_of('is')} $")
_SAID = re.compile(r"[\d\0]")
_INITIALS = re.compile(r"(?:[OA] )?[A-Z]{2,4}(?![A-Za-z])")
_AMOUNT = re.compile(r"\d{1,3}[.,]\d{3}(?:[.,]\d\d)?|\d{1,5}[.,]\d\d")

Verdict = tuple[str, Rule]


def find_unexplained(
    dictations: Sequence[tuple[Dictation, Sequence[SecretNumber]]],
    lines: Sequence[Line],
    references: Container[str],
) -> Iterator[tuple[Dictation, SecretNumber]]:
    """`references` are the digits that the call's tools give as order numbers and the like."""
    card_ends_at = -_TURNS_AFTER_A_CARD - 1
    for dictation, found in sorted(dictations, key=lambda pair: pair[0].runs[0].pieces[0]):
        secrets = list(found)
        for runs in () if found else _numbers_in(dictation, lines, references):
            number = _Number(dictation, runs, lines)
            after_card = runs[0].line - card_ends_at <= _TURNS_AFTER_A_CARD
            echo = secrets and lines[runs[0].line].by_agent and (secrets[0].kind, Rule.REPEAT)
            if verdict := echo or number.verdict(after_card=after_card):
                secrets.append(SecretNumber(verdict[0], trimmed(number.pieces), verdict[1]))
                yield dictation, secrets[-1]
        if any(secret.kind in (Kind.CARD, Kind.EXPIRY) for secret in secrets):
            card_ends_at = dictation.runs[-1].line


def _numbers_in(
    dictation: Dictation, lines: Sequence[Line], references: Container[str]
) -> Iterator[list[Run]]:
    """What each party said with no other word between, unless a tool explains it."""
    for by_agent in (False, True):
        numbers: list[list[Run]] = []
        for run in (run for run in dictation.runs if lines[run.line].by_agent == by_agent):
            last = numbers[-1][-1] if numbers else None
            if last and _goes_on(last, run, lines[run.line].folded):
                numbers[-1].append(run)
            else:
                numbers.append([run])
        for runs in numbers:
            unknown = [run for run in runs if run.digits and run.digits not in references]
            digits = "".join(run.digits for run in unknown)
            if len(digits) >= 3 and digits not in references:
                yield unknown


def _goes_on(last: Run, run: Run, said: str) -> bool:
    if len(last.digits) < _SHORTEST < len(run.digits):
        return False
    between = said[last.end if last.line == run.line else max(run.start - NEARBY, 0) : run.start]
    is_aside = len(run.digits) <= 2 or _YEAR_OR_ROUND.fullmatch(run.digits)
    is_apart = (is_aside and len(last.digits) >= _SHORTEST) or _is_content(word_after(run, said))
    link = WORD.findall(between)
    is_a_remark = len(link) > 2 or count_other_words(between) > 1 or any(map(_is_content, link))
    is_a_quantity = is_a_count(run, said) or _QUANTITY.search(between)
    return not (is_a_remark or is_a_quantity or (link and is_apart))


class _Number:
    def __init__(self, dictation: Dictation, runs: Sequence[Run], lines: Sequence[Line]) -> None:
        self.pieces = [piece for run in runs for piece in run.pieces]
        self._dictation = dictation
        self._runs = runs
        self._lines = lines
        self._line = lines[runs[0].line]
        self._digits = "".join(run.digits for run in runs)

    def verdict(self, *, after_card: bool) -> Verdict | None:
        is_long_enough = len(self._digits) >= _SHORTEST
        if is_long_enough and any(OTHER in self._lines[run.line].languages for run in self._runs):
            return Kind.NUMBER, Rule.OTHER_LANGUAGE
        lead = f"{self._lead}to " if self.pieces[0].doubtful else self._lead
        if _PAYS_WITH.search(lead) and formats.looks_like_major_card(self._digits[:16]):
            return Kind.CARD, Rule.SUSPECT
        is_renamed = self._noun and self._hint in _HINTED and not self._dictation.is_named
        if self._dictation.is_reference and not is_renamed:
            return None
        if self._hint in _HINTED and self._fits(Kind(self._hint)):
            return Kind(self._hint), Rule.SUSPECT
        if self._hint.endswith("thing") and not formats.looks_like_major_card(self._digits):
            return None
        if not self._is_counted and formats.is_bank_details(self.pieces):
            return Kind.BANK_ACCOUNT, Rule.SHAPE
        if self._is_like_a_card():
            return Kind.CARD, Rule.SUSPECT
        if after_card and self._is_a_cards_detail():
            return Kind.SECURITY_CODE if len(self._digits) == 3 else Kind.EXPIRY, Rule.SUSPECT
        rule = self._rule_for_a_bare_number() if is_long_enough else None
        return (Kind.NUMBER, rule) if rule else None

    def _fits(self, kind: Kind) -> bool:
        length = max(len(self._digits), sum(len(p.symbols) for p in self.pieces if not p.doubtful))
        if length < _HINTED[kind] or self._is_dated or self._is_a_phone_number:
            return False
        if kind is not Kind.BANK_ACCOUNT and self._is_a_bare_answer:
            return True
        # "My PIN is 4821 and my income was 61,240."
        is_unlike = self._is_formatted or len(self._digits) > _LONGEST_CODE
        if _HINTED[kind] == _SHORTEST and self._label and is_unlike and _SAID.search(self._lead):
            return False
        is_a_sum = kind is Kind.BANK_ACCOUNT or self._is_round or _QUANTITY.search(self._lead[-12:])
        is_a_price = self._is_formatted and is_a_sum
        is_named = self._label and self._line.languages and not self._is_round
        is_a_count = self._is_counted and not is_named
        return not (is_a_price or is_a_count or (self._is_round and self._digits.endswith("000")))

    def _is_like_a_card(self) -> bool:
        """One that was misheard, and that nobody called a card."""
        is_dictated = self._runs[0].line not in self._dictation.in_passing or len(self._runs) < 3
        if not (is_dictated and _LIKE_A_CARD.fullmatch(self._digits)) or self._is_dated:
            return False
        if all(p.form is not Form.PLAIN for p in self.pieces):
            return False
        is_explained = (
            self._label or self._is_asked_for or formats.is_phone_number(self._runs[0].pieces)
        )
        card = self._digits[:16] if group_lengths(self.pieces)[:4] == (4,) * 4 else self._digits
        return not is_explained or formats.looks_like_major_card(card)

    def _is_a_cards_detail(self) -> bool:
        is_a_month = self.pieces[0].form is Form.DATE and len(self.pieces) > 1
        has_both = len(self._runs) == 2 and len(self._runs[1].digits) == 3
        if self._line.by_agent or len(self._digits) > (7 if is_a_month or has_both else 4):
            return False
        is_an_amount = self._is_counted or _QUANTITY.search(f"{self._question} {self._lead}")
        is_plain = all(piece.form is Form.PLAIN for piece in self.pieces) or bool(
            MONTH_AND_YEAR.fullmatch(self._line.folded, self.pieces[0].start, self.pieces[-1].end)
        )
        is_a_day = is_a_month and int(self._digits[-2:]) < 24
        is_an_expiry = is_a_month or has_both or int(self._digits[:2]) <= 12
        fits = is_an_expiry or len(self._digits) == 3 or bool(_NUMBER.search(self._question))
        return (is_plain or is_a_month) and fits and not (is_an_amount or is_a_day)

    def _rule_for_a_bare_number(self) -> Rule | None:
        if self._is_counted or self._is_dated or self._is_a_phone_number:
            return None
        if any(piece.symbols.isalpha() and not piece.doubtful for piece in self.pieces):
            return None
        is_a_quantity = self._is_formatted or self._is_round
        if self._hint == Kind.NUMBER:
            return Rule.UNEXPLAINED if self._is_formatted else Rule.SUSPECT
        is_given = _GIVEN.search(self._lead)
        if (self._label and not is_given) or is_a_quantity or self._dictation.kinds:
            return None
        if self._line.by_agent:
            is_a_code = is_given or (self._is_spelled_out and len(self.pieces) >= _SHORTEST)
            return Rule.SUSPECT if is_a_code and self._follows_talk_of_a_code() else None
        if not self._is_a_code and (self._is_asked_for or _QUANTITY.search(self._lead)):
            return None
        if self._is_asked_for and _NUMBER_OR_QUANTITY.search(self._question):
            return None
        if self._follows_talk_of_a_code():
            return Rule.SUSPECT
        # Initials name "ICE 1008". In English, those of a long number may be a misheard "SSN".
        may_be_named = len(self._digits) < _LONGEST_CODE or self._line.languages
        is_named = may_be_named and _INITIALS.match(self._line.text, self._runs[0].start)
        return None if is_named or _NUMBER.search(self._question) else Rule.UNEXPLAINED

    def _follows_talk_of_a_code(self) -> bool:
        at, start = self._runs[0].line, self._runs[0].start
        earlier = [
            line.folded[-2 * NEARBY :] for line in self._lines[max(at - _TURNS_OF_A_TOPIC, 0) : at]
        ]
        here = self._line.folded[max(start - 2 * NEARBY, 0) : start]
        return len(self._digits) <= 8 and any(map(_OF_A_CODE.search, [*earlier, here]))

    @cached_property
    def _hint(self) -> str:
        """The last telling word of the sentence, or else of the question. A label outranks both."""
        hints = list(_HINT.finditer(self._lead))
        if any(hint.lastgroup in _HINTED for hint in hints):
            hints = [hint for hint in hints if not _has_its_number(hint)]
        since = self._lead[hints[-1].end() :] if hints else ""
        is_apart = _QUANTITY.search(since) or any(map(_is_content, WORD.findall(since)))
        if hints and not is_apart:
            # "The code I use is" says more than "I use".
            is_vague = hints[-1].lastgroup == Kind.NUMBER and len(hints) > 1
            return str(hints[-2 if is_vague and hints[-2].lastgroup in _HINTED else -1].lastgroup)
        named = _telling([hint for hint in hints if hint.lastgroup != Kind.NUMBER])
        is_a_thing = bool(named) and str(named[-1].lastgroup).endswith("thing")
        # "I paid 1450 for the door" is a price, whatever else the sentence names.
        if _QUANTITY.search(self._lead, max(len(self._lead) - 14, 0)):
            return ""
        # "The alarm for the shop is", and where adjectives follow, "o portão lateral é".
        place = _OF_A_PLACE.match(self._lead, named[-1].end()) if named else None
        if place and named[-1].lastgroup == Kind.PIN and (place[1] or self._line.languages):
            return Kind.PIN
        if not is_a_thing and _OPENS_SOMETHING.match(self._line.folded, self._runs[0].end):
            return Kind.PIN
        # A noun before a comma labels the number only if nothing better does.
        is_outranked = named and (self._lead.endswith(", ") or _A_CODE.match(named[-1][0]))
        if self._label and not (self._is_a_code or is_outranked):
            return ""
        hints = named or self._hints_of_the_question()
        return str(hints[-1].lastgroup) if hints else ""

    def _hints_of_the_question(self) -> list[re.Match[str]]:
        """The "phone" of "I pinged your phone. What do you see?" is not what is asked for."""
        asked_at = len(self._question) - len(_SENTENCE_END.split(self._question)[-1])
        hints = _telling(list(_HINT.finditer(self._question)))
        return [h for h in hints if h.start() >= asked_at or h.lastgroup != "other_thing"]

    @cached_property
    def _lead(self) -> str:
        at, start = self._runs[0].line, self._runs[0].start
        lead = self._line.folded[max(start - NEARBY, 0) : start]
        # A pause may have cut the sentence into two turns.
        if at and not lead and self._lines[at - 1].by_agent == self._line.by_agent:
            lead = f"{self._lines[at - 1].folded[-NEARBY:]} "
        return _SENTENCE_END.split(lead)[-1]

    @property
    def _is_a_code(self) -> bool:
        """An agent spells out every reference."""
        return self._is_spelled_out and not self._line.by_agent

    @cached_property
    def _is_spelled_out(self) -> bool:
        """Nobody says a quantity so: digit by digit, in groups, or with a zero first."""
        pieces = trimmed(self._runs[0].pieces)
        written = self._line.folded[pieces[0].start : pieces[-1].end]
        is_thousands = pieces[-1].symbols == "1000"
        if is_thousands or len(self._runs[0].digits) < _SHORTEST or self._is_formatted:
            return False
        if not any(map(str.isdigit, written)):
            return sum(len(piece.symbols) == 1 for piece in pieces) >= _SHORTEST
        is_plain = len(pieces) > 3 or all(piece.form is Form.PLAIN for piece in pieces)
        return is_plain and not _QUANTITY_OR_RANGE.fullmatch(written)

    @cached_property
    def _label(self) -> str:
        """Any noun explains a number, but one in a secret's shape needs "badge number is"."""
        if not self._noun or not self._is_a_code:
            return self._noun
        before, _, link = self._lead.rpartition(self._noun)
        length = len(self._digits)
        is_even = len(self.pieces) > 1 and len(set(group_lengths(self.pieces))) == 1
        is_shaped = length == _SHORTEST or (length == _LONGEST_CODE and is_even)
        is_shaped |= link != " " and _LIKE_A_CARD.fullmatch(self._digits) is not None
        is_labelled = bool(_NUMBER.search(before[-12:] + link))
        # An English recogniser regroups digits, loses or adds one, and mishears their name.
        if not self._line.languages:
            start = self._runs[0].start - len(link)
            is_shaped |= length in _LIKE_AN_SSN or (length <= _LONGEST_CODE and link != " ")
            is_shaped |= self._line.text.endswith(self._noun.upper(), 0, start)
            is_labelled &= length != _LIKE_AN_SSN[0]
        return self._noun if is_labelled or not is_shaped else ""

    @cached_property
    def _noun(self) -> str:
        """The "badge" of "my badge number is 4821"."""
        label = _LABEL.search(self._lead)
        return label[1] if label and _is_content(label[1]) and label[1] not in UNITS else ""

    @cached_property
    def _question(self) -> str:
        """What the other party last said, unless it would fit any answer."""
        at = self._runs[0].line
        earlier = reversed(self._lines[max(at - _TURNS_OF_A_TOPIC, 0) : at])
        said = next((x.folded for x in earlier if x.by_agent != self._line.by_agent), "")
        said = said[-2 * NEARBY :]
        return "" if self._line.by_agent or OFFER_OF_HELP.search(said) else said

    @property
    def _is_a_bare_answer(self) -> bool:
        """To a question that is not for an amount or a time."""
        is_bare = not (count_other_words(self._lead) or self._is_counted)
        return is_bare and self._is_asked_for and not _FOR_A_QUANTITY.search(self._question)

    @property
    def _is_asked_for(self) -> bool:
        question = _SENTENCE_END.split(self._question)[-1]
        is_a_question = "?" in question or bool(_REQUEST.search(question))
        has_content = any(map(_is_content, WORD.findall(question)))
        return is_a_question and has_content and not _AGAIN.search(question)

    @property
    def _is_counted(self) -> bool:
        """As in "1450 Harbour Road" and "1100 kWh"."""
        following = word_after(self._runs[-1], self._lines[self._runs[-1].line].text)
        if self._is_a_code and not following.istitle():
            return False
        following = fold(following)
        return _is_content(following) and following not in FORMATS

    @property
    def _is_dated(self) -> bool:
        is_a_date = any(piece.form is Form.DATE for piece in self.pieces)
        # The "for" of "in 2022 for 799" is read as a digit.
        _, first = self._runs[0].split(lambda piece: piece.doubtful)[0]
        return is_a_date or is_a_year(first, self._line.folded)

    @property
    def _is_formatted(self) -> bool:
        first = trimmed(self._runs[0].pieces)
        is_an_amount = _AMOUNT.fullmatch(self._line.folded, first[0].start, first[-1].end)
        return bool(is_an_amount) or not any(
            p.form is Form.PLAIN and not p.doubtful for p in self.pieces
        )

    @property
    def _is_round(self) -> bool:
        is_spelled = self._is_a_code and sum(not piece.doubtful for piece in self.pieces) > 1
        return not is_spelled and _YEAR_OR_ROUND.fullmatch(self._digits) is not None

    @property
    def _is_a_phone_number(self) -> bool:
        is_local = any(language.phone.fullmatch(self._digits) for language in self._line.languages)
        is_shaped = is_local or formats.is_phone_number(self.pieces)
        is_short = not self._hint and group_lengths(self.pieces) == (3, 4)
        return is_short or (is_shaped and not self._hint.endswith(("ACCOUNT", "_ID")))


def _has_its_number(hint: re.Match[str]) -> bool:
    """True of the "room" of "the safe in room 512", which explains no later number."""
    return str(hint.lastgroup).endswith("thing") and hint.string[hint.end() + 1 :][:1].isdigit()


def _telling(hints: list[re.Match[str]]) -> list[re.Match[str]]:
    """Without what only says whose secret it is: "the padlock on unit 88"."""
    while len(hints) > 1 and hints[-2].lastgroup in _HINTED:
        if not is_a_qualifier(hints[-1].string, hints[-1].start()):
            break
        hints = hints[:-1]
    return hints


def _is_content(word: str) -> bool:
    says_nothing = word in _SAYS_NOTHING or word.partition("'")[0] in _SAYS_NOTHING
    return bool(word) and not (says_nothing or word.isdigit())
