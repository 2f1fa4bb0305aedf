"""Fails closed: the numbers that no cue announced, and that nothing shows to be harmless.

No list holds every name of a secret, and a recogniser mishears those that it does hold. So the
question is turned round: a number stays if something explains it, such as the noun before it, the
unit after it or the question that it answers.
"""

import re
from collections.abc import Container, Iterator, Sequence

from callmemory.redaction import formats
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.languages import OTHER, any_of, phrases
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import Rule
from callmemory.redaction.number_context import (
    HINTED,
    LIKE_A_CARD,
    LONGEST_CODE,
    NUMBER,
    QUANTITY,
    SHORTEST,
    YEAR_OR_ROUND,
    NumberInContext,
    is_content,
)
from callmemory.redaction.numbers import SecretNumber, trimmed
from callmemory.redaction.runs import Form, Run, group_lengths
from callmemory.redaction.surroundings import (
    MONTH_AND_YEAR,
    NEARBY,
    WORD,
    count_other_words,
    is_a_count,
    word_after,
)
from callmemory.tenants.redaction import Kind

_TURNS_AFTER_A_CARD = 4
_WHOLE_BY_ITSELF = 9
_TURNS_AFTER_A_BRANCH = 2
_OF_A_BRANCH = (5, 6, 9)
"""The lengths of transit numbers, sort codes and routing numbers. An account comes next."""
_QUANTITY_ASKED = phrases("asks_how_much", "measure")
_GIVEN = re.compile(rf"\b{any_of('stands_for_a_code')}{any_of('is')} (?:\w{{2,3}} )?$")
_PAYS_WITH = re.compile(rf"\b{any_of('paying')}\b.* {any_of('of')} $")
_OF, _IS = (
    re.compile(rf"\b{any_of('of')} $"),
    re.compile(rf"{any_of('is')} (?!\d|{any_of('my')}\b)"),
)
_TIME_OR_SUM = re.compile(r"1[0-2](?:15|30|45)|[1-9]\d+00")
_MIXED = re.compile(r"[a-z]\d+[a-z]+\d")
_LAST_FOUR = phrases("asks_other_detail")
_SAID = re.compile(r"[\d\0]")
_INITIALS = re.compile(r"(?:[OA] )?[A-Z]{2,4}(?![A-Za-z])")

Verdict = tuple[str, Rule]


def find_unexplained(
    dictations: Sequence[tuple[Dictation, Sequence[SecretNumber]]],
    lines: Sequence[Line],
    references: Container[str],
) -> Iterator[tuple[Dictation, SecretNumber]]:
    """`references` are the digits that the call's tools give as order numbers and the like."""
    card_ends_at = branch_at = -_TURNS_AFTER_A_CARD - 1
    for dictation, found in sorted(dictations, key=lambda pair: pair[0].runs[0].pieces[0]):
        secrets = list(found)
        for runs in () if found else _numbers_in(dictation, lines, references):
            number = _Number(dictation, runs, lines)
            after_card = runs[0].line - card_ends_at <= _TURNS_AFTER_A_CARD
            echo = secrets and lines[runs[0].line].by_agent and (secrets[0].kind, Rule.REPEAT)
            after_branch = runs[0].line - branch_at <= _TURNS_AFTER_A_BRANCH
            if verdict := echo or number.verdict(after_card=after_card, after_branch=after_branch):
                secrets.append(SecretNumber(verdict[0], trimmed(number.pieces), verdict[1]))
                yield dictation, secrets[-1]
        if any(secret.kind in (Kind.CARD, Kind.EXPIRY) for secret in secrets):
            card_ends_at = dictation.runs[-1].line
        if secrets and secrets[0].kind is Kind.BANK_ACCOUNT and dictation.said in _OF_A_BRANCH:
            branch_at = dictation.runs[-1].line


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
            is_spelled = len(digits) == 2 and len(unknown[0].pieces) > SHORTEST
            if (len(digits) >= 3 or is_spelled) and digits not in references:
                yield unknown


def _goes_on(last: Run, run: Run, said: str) -> bool:
    if len(last.digits) < SHORTEST < len(run.digits):
        return False
    between = said[last.end if last.line == run.line else max(run.start - NEARBY, 0) : run.start]
    are_whole = min(len(last.digits), len(run.digits)) >= _WHOLE_BY_ITSELF
    is_aside = are_whole or len(run.digits) <= 2 or YEAR_OR_ROUND.fullmatch(run.digits)
    is_apart = (is_aside and len(last.digits) >= SHORTEST) or is_content(word_after(run, said))
    link = WORD.findall(between)
    is_a_remark = len(link) > 2 or count_other_words(between) > 1 or any(map(is_content, link))
    is_a_quantity = is_a_count(run, said) or QUANTITY.search(between)
    return not (is_a_remark or is_a_quantity or (link and is_apart))


class _Number(NumberInContext):
    def verdict(self, *, after_card: bool, after_branch: bool) -> Verdict | None:
        is_long_enough = len(self.digits) >= SHORTEST
        if is_long_enough and any(OTHER in self.lines[run.line].languages for run in self.runs):
            return Kind.NUMBER, Rule.OTHER_LANGUAGE
        lead = f"{self.lead}to " if self.pieces[0].doubtful else self.lead
        if _PAYS_WITH.search(lead) and formats.looks_like_major_card(self.digits[:16]):
            return Kind.CARD, Rule.SUSPECT
        may_be_another = self.noun or (self.hint == Kind.ONE_TIME_CODE and len(self.digits) <= 8)
        is_renamed = may_be_another and self.hint in HINTED and not self.dictation.is_named
        if self.dictation.is_reference and not is_renamed:
            return None
        if self.hint in HINTED and self._fits(Kind(self.hint)):
            return Kind(self.hint), Rule.SUSPECT
        is_an_ending = len(self.digits) == SHORTEST and _LAST_FOUR.search(self.question)
        is_a_things = self.hint.endswith("thing") and not formats.looks_like_major_card(self.digits)
        if is_a_things or is_an_ending:
            return None
        return self._verdict_by_shape(after_card=after_card, after_branch=after_branch)

    def _verdict_by_shape(self, *, after_card: bool, after_branch: bool) -> Verdict | None:
        if not self.is_counted and formats.is_bank_details(self.pieces):
            return Kind.BANK_ACCOUNT, Rule.SHAPE
        if after_branch and self._may_be_an_account():
            return Kind.BANK_ACCOUNT, Rule.SUSPECT
        if self._is_like_a_card():
            return Kind.CARD, Rule.SUSPECT
        if after_card and self._is_a_cards_detail():
            return Kind.SECURITY_CODE if len(self.digits) == 3 else Kind.EXPIRY, Rule.SUSPECT
        if self._is_a_code_with_letters():
            return Kind.NUMBER, Rule.SUSPECT
        rule = self._rule_for_a_bare_number() if len(self.digits) >= SHORTEST else None
        return (Kind.NUMBER, rule) if rule else None

    def _fits(self, kind: Kind) -> bool:
        length = max(len(self.digits), sum(len(p.symbols) for p in self.pieces if not p.doubtful))
        if length < HINTED[kind] or self.is_dated or self.is_a_phone_number:
            return False
        if kind is not Kind.BANK_ACCOUNT and self.is_a_bare_answer:
            return True
        # "My PIN is 4821 and my income was 61,240."
        is_unlike = self.is_formatted or len(self.digits) > LONGEST_CODE
        if HINTED[kind] == SHORTEST and self.label and is_unlike and _SAID.search(self.lead):
            return False
        is_a_sum = kind is Kind.BANK_ACCOUNT or self.is_round or QUANTITY.search(self.lead[-12:])
        # "The door on 1204 is stuck."
        if _OF.search(self.lead) and _IS.match(self.line.folded, self.runs[0].end):
            return False
        is_a_price = self.is_formatted and is_a_sum
        is_named = self.label and self.line.languages and not self.is_round
        is_a_count = self.is_counted and not is_named
        return not (is_a_price or is_a_count or (self.is_round and self.digits.endswith("000")))

    def _may_be_an_account(self) -> bool:
        is_explained = self.label or self.is_formatted or self.is_counted or self.is_asked_by_name
        return len(self.digits) > LONGEST_CODE and not (is_explained or self.line.by_agent)

    def _is_a_code_with_letters(self) -> bool:
        """As in "G 7 K 2 9 P", after talk of a message or a password."""
        symbols = "".join(piece.symbols for piece in self.pieces)
        is_mixed = _MIXED.search(symbols) and SHORTEST < len(symbols) <= 2 * LONGEST_CODE
        is_offered = is_mixed and not (self.line.by_agent or self.dictation.kinds)
        is_labelled = self.noun and NUMBER.search(self.lead[-20:])
        return bool(is_offered and not is_labelled) and self.follows_talk_of_a_code

    def _is_like_a_card(self) -> bool:
        """One that was misheard, and that nobody called a card."""
        is_dictated = self.runs[0].line not in self.dictation.in_passing or len(self.runs) < 3
        if not (is_dictated and LIKE_A_CARD.fullmatch(self.digits)) or self.is_dated:
            return False
        if all(p.form is not Form.PLAIN for p in self.pieces):
            return False
        is_explained = (
            self.label or self.is_asked_by_name or formats.is_phone_number(self.runs[0].pieces)
        )
        card = self.digits[:16] if group_lengths(self.pieces)[:4] == (4,) * 4 else self.digits
        return not is_explained or formats.looks_like_major_card(card)

    def _is_a_cards_detail(self) -> bool:
        is_a_month = self.pieces[0].form is Form.DATE and len(self.pieces) > 1
        has_both = len(self.runs) == 2 and len(self.runs[1].digits) == 3
        if (
            self.line.by_agent
            or len(self.digits) < 3
            or len(self.digits) > (7 if is_a_month or has_both else 4)
        ):
            return False
        is_an_amount = self.is_counted or QUANTITY.search(f"{self.question} {self.lead}")
        is_plain = all(piece.form is Form.PLAIN for piece in self.pieces) or bool(
            MONTH_AND_YEAR.fullmatch(self.line.folded, self.pieces[0].start, self.pieces[-1].end)
        )
        is_a_day = is_a_month and int(self.digits[-2:]) < 24
        is_an_expiry = is_a_month or has_both or int(self.digits[:2]) <= 12
        fits = is_an_expiry or len(self.digits) == 3 or bool(NUMBER.search(self.question))
        return (is_plain or is_a_month) and fits and not (is_an_amount or is_a_day)

    def _rule_for_a_bare_number(self) -> Rule | None:
        if self.is_counted or self.is_dated or self.is_a_phone_number:
            return None
        if any(piece.symbols.isalpha() and not piece.doubtful for piece in self.pieces):
            return None
        is_a_quantity = self.is_formatted or self.is_round
        if self.hint == Kind.NUMBER:
            return self._rule_for_one_that_is_used()
        is_given = _GIVEN.search(self.lead)
        # Too few digits for what was announced are its last ones, if they come straight after.
        is_an_ending = self.dictation.is_named or self.dictation.is_asked or not self.is_a_code
        if (
            (self.label and not is_given)
            or is_a_quantity
            or (self.dictation.kinds and is_an_ending)
        ):
            return None
        if self.line.by_agent:
            is_a_code = is_given or (self.is_spelled_out and len(self.pieces) >= SHORTEST)
            return Rule.SUSPECT if is_a_code and self.follows_talk_of_a_code else None
        near = self.lead[-12:] if self.follows_talk_of_a_code else self.lead
        if not self.is_a_code and QUANTITY.search(near):
            return None
        if (self.is_asked_for and self.is_asked_by_name) or self._answers_how_much():
            return None
        if self.follows_talk_of_a_code:
            return Rule.SUSPECT
        if self.is_asked_for and not self.is_a_code:
            return None
        # Initials name "ICE 1008". In English, those of a long number may be a misheard "SSN".
        may_be_named = len(self.digits) < LONGEST_CODE or self.line.languages
        is_named = may_be_named and _INITIALS.match(self.line.text, self.runs[0].start)
        is_short = len(self.digits) < LONGEST_CODE and NUMBER.search(self.question)
        return None if is_named or is_short or self.is_asked_by_name else Rule.UNEXPLAINED

    def _answers_how_much(self) -> bool:
        is_asked = self.is_asked_for or (self.question.endswith("?") and not self.is_a_code)
        return is_asked and _QUANTITY_ASKED.search(self.question) is not None

    def _rule_for_one_that_is_used(self) -> Rule | None:
        """There is a time in "make it 1230", and a sum in "set it to 1500"."""
        is_ordinary = _TIME_OR_SUM.fullmatch(self.digits) and not self.is_a_code
        if is_ordinary and not self.follows_talk_of_a_code:
            return None
        return Rule.UNEXPLAINED if self.is_formatted else Rule.SUSPECT
