"""What is said around a number: its label, its unit, the question before it, and its shape."""

import re
from collections.abc import Sequence
from functools import cached_property

from callmemory.redaction import formats
from callmemory.redaction.cues import LINKING_WORDS
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.folding import fold
from callmemory.redaction.languages import any_of, phrases, words
from callmemory.redaction.lines import Line
from callmemory.redaction.numbers import trimmed
from callmemory.redaction.questions import OFFER_OF_HELP
from callmemory.redaction.runs import Form, Run, group_lengths
from callmemory.redaction.scanning import FORMATS, UNITS
from callmemory.redaction.surroundings import (
    NEARBY,
    WORD,
    count_other_words,
    is_a_qualifier,
    is_a_year,
    word_after,
)
from callmemory.tenants.redaction import Kind

SHORTEST = 4
LONGEST_CODE = 6
_LIKE_AN_SSN = (9, 10)
LIKE_A_CARD = re.compile(r"[2-6]\d{13,22}")  # Perhaps with its expiry and code.
TURNS_OF_A_TOPIC = 3
HINTED = {Kind.ONE_TIME_CODE: 4, Kind.PIN: 4, Kind.NATIONAL_ID: 6, Kind.BANK_ACCOUNT: 6}
"""The kinds that an everyday word can hint at, and how many digits it then takes."""
_HINT = re.compile(
    rf"\b(?=\w)(?:(?P<thing>{any_of('cue_reference')})|"
    + "".join(f"(?P<{k}>{any_of(f'cue_{k.lower()}', f'hint_{k.lower()}')})|" for k in HINTED)
    + rf"(?P<other_thing>{any_of('cue_thing')})|(?P<NUMBER>{any_of('secretive')}))(?:'s)?\b"
)
_A_CODE = re.compile(rf"(?:{any_of('cue_pin')}|{any_of('cue_some_code')})s?\b")
_OPENS_SOMETHING = re.compile(rf" {any_of('towards')} (?:\w+ )?{any_of('locked')}\b")
QUANTITY, NUMBER = phrases("quantity"), phrases("number")
_FOR_A_QUANTITY = phrases("quantity", "asks_how_much")
_REQUEST, _AGAIN = phrases("request", "new_question"), phrases("again")
_LABEL = re.compile(rf"([\w'-]+)(?:\W|\b{any_of('joins_a_label')}\b)*$")
_SAYS_NOTHING = LINKING_WORDS | words("common") | words("vague")
_SENTENCE_END = re.compile(r"[.?!;] ")
YEAR_OR_ROUND = re.compile(r"(?:19|20)\d\d|[1-9]\d{0,2}0{2,4}")
_QUANTITY_OR_RANGE = re.compile(
    r"(?:a )?[1-9]\d{0,4}|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d? \d{3}|[1-9]\d*[ .]?000"
    r"|[1-9]\d{0,3} (?:to|for|and) [1-9]\d{0,3}|\d+0-\d+0"
)
_OF_A_PLACE = re.compile(rf" (?:({any_of('of')}) (?:\w+ )?)?\w+{any_of('is')} $")
_AMOUNT = re.compile(r"\d{1,3}[.,]\d{3}(?:[.,]\d\d)?|\d{1,5}[.,]\d\d")


class NumberInContext:
    def __init__(self, dictation: Dictation, runs: Sequence[Run], lines: Sequence[Line]) -> None:
        self.pieces = [piece for run in runs for piece in run.pieces]
        self.dictation = dictation
        self.runs = runs
        self.lines = lines
        self.line = lines[runs[0].line]
        self.digits = "".join(run.digits for run in runs)

    @cached_property
    def hint(self) -> str:
        """The last telling word of the sentence, or else of the question. A label outranks both."""
        hints = list(_HINT.finditer(self.lead))
        if any(hint.lastgroup in HINTED for hint in hints):
            hints = [hint for hint in hints if not _has_its_number(hint)]
        since = self.lead[hints[-1].end() :] if hints else ""
        is_apart = QUANTITY.search(since) or any(map(is_content, WORD.findall(since)))
        if hints and not is_apart:
            # "The code I use is" says more than "I use".
            is_vague = hints[-1].lastgroup == Kind.NUMBER and len(hints) > 1
            return str(hints[-2 if is_vague and hints[-2].lastgroup in HINTED else -1].lastgroup)
        named = _telling([hint for hint in hints if hint.lastgroup != Kind.NUMBER])
        is_a_thing = bool(named) and str(named[-1].lastgroup).endswith("thing")
        # "I paid 1450 for the door" is a price, whatever else the sentence names.
        if QUANTITY.search(self.lead, max(len(self.lead) - 14, 0)):
            return ""
        # "The alarm for the shop is", and where adjectives follow, "o portão lateral é".
        place = _OF_A_PLACE.match(self.lead, named[-1].end()) if named else None
        if place and named[-1].lastgroup == Kind.PIN and (place[1] or self.line.languages):
            return Kind.PIN
        if not is_a_thing and _OPENS_SOMETHING.match(self.line.folded, self.runs[0].end):
            return Kind.PIN
        # A noun before a comma labels the number only if nothing better does.
        is_outranked = named and (self.lead.endswith(", ") or _A_CODE.match(named[-1][0]))
        if self.label and not (self.is_a_code or is_outranked):
            return ""
        hints = named or self._hints_of_the_question()
        return str(hints[-1].lastgroup) if hints else ""

    def _hints_of_the_question(self) -> list[re.Match[str]]:
        """The "phone" of "I pinged your phone. What do you see?" is not what is asked for."""
        asked_at = len(self.question) - len(_SENTENCE_END.split(self.question)[-1])
        hints = _telling(list(_HINT.finditer(self.question)))
        return [h for h in hints if h.start() >= asked_at or h.lastgroup != "other_thing"]

    @cached_property
    def lead(self) -> str:
        at, start = self.runs[0].line, self.runs[0].start
        lead = self.line.folded[max(start - NEARBY, 0) : start]
        # A pause may have cut the sentence into two turns.
        if at and not lead and self.lines[at - 1].by_agent == self.line.by_agent:
            lead = f"{self.lines[at - 1].folded[-NEARBY:]} "
        return _SENTENCE_END.split(lead)[-1]

    @property
    def is_a_code(self) -> bool:
        """An agent spells out every reference."""
        return self.is_spelled_out and not self.line.by_agent

    @cached_property
    def is_spelled_out(self) -> bool:
        """Nobody says a quantity so: digit by digit, in groups, or with a zero first."""
        pieces = trimmed(self.runs[0].pieces)
        written = self.line.folded[pieces[0].start : pieces[-1].end]
        is_thousands = pieces[-1].symbols == "1000"
        if is_thousands or len(self.runs[0].digits) < SHORTEST or self.is_formatted:
            return False
        if not any(map(str.isdigit, written)):
            return sum(len(piece.symbols) == 1 for piece in pieces) >= SHORTEST
        is_plain = len(pieces) > 3 or all(piece.form is Form.PLAIN for piece in pieces)
        return is_plain and not _QUANTITY_OR_RANGE.fullmatch(written)

    @cached_property
    def label(self) -> str:
        """Any noun explains a number, but one in a secret's shape needs "badge number is"."""
        if not self.noun or not self.is_a_code:
            return self.noun
        before, _, link = self.lead.rpartition(self.noun)
        length = len(self.digits)
        is_even = len(self.pieces) > 1 and len(set(group_lengths(self.pieces))) == 1
        is_shaped = length == SHORTEST or (length == LONGEST_CODE and is_even)
        is_shaped |= link != " " and LIKE_A_CARD.fullmatch(self.digits) is not None
        is_labelled = bool(NUMBER.search(before[-12:] + link))
        # An English recogniser regroups digits, loses or adds one, and mishears their name.
        if not self.line.languages:
            start = self.runs[0].start - len(link)
            is_shaped |= length in _LIKE_AN_SSN or (length <= LONGEST_CODE and link != " ")
            is_shaped |= self.line.text.endswith(self.noun.upper(), 0, start)
            is_labelled &= length != _LIKE_AN_SSN[0]
        return self.noun if is_labelled or not is_shaped else ""

    @cached_property
    def noun(self) -> str:
        """The "badge" of "my badge number is 4821"."""
        label = _LABEL.search(self.lead)
        return label[1] if label and is_content(label[1]) and label[1] not in UNITS else ""

    @cached_property
    def question(self) -> str:
        """What the other party last said, unless it would fit any answer."""
        at = self.runs[0].line
        earlier = reversed(self.lines[max(at - TURNS_OF_A_TOPIC, 0) : at])
        said = next((x.folded for x in earlier if x.by_agent != self.line.by_agent), "")
        said = said[-2 * NEARBY :]
        return "" if self.line.by_agent or OFFER_OF_HELP.search(said) else said

    @property
    def is_a_bare_answer(self) -> bool:
        """To a question that is not for an amount or a time."""
        is_bare = not (count_other_words(self.lead) or self.is_counted)
        return is_bare and self.is_asked_for and not _FOR_A_QUANTITY.search(self.question)

    @property
    def is_asked_for(self) -> bool:
        question = _SENTENCE_END.split(self.question)[-1]
        is_a_question = "?" in question or bool(_REQUEST.search(question))
        has_content = any(map(is_content, WORD.findall(question)))
        return is_a_question and has_content and not _AGAIN.search(question)

    @property
    def is_counted(self) -> bool:
        """As in "1450 Harbour Road" and "1100 kWh"."""
        following = word_after(self.runs[-1], self.lines[self.runs[-1].line].text)
        if self.is_a_code and not following.istitle():
            return False
        following = fold(following)
        return is_content(following) and following not in FORMATS

    @property
    def is_dated(self) -> bool:
        is_a_date = any(piece.form is Form.DATE for piece in self.pieces)
        # The "for" of "in 2022 for 799" is read as a digit.
        _, first = self.runs[0].split(lambda piece: piece.doubtful)[0]
        return is_a_date or is_a_year(first, self.line.folded)

    @property
    def is_formatted(self) -> bool:
        first = trimmed(self.runs[0].pieces)
        is_an_amount = _AMOUNT.fullmatch(self.line.folded, first[0].start, first[-1].end)
        return bool(is_an_amount) or not any(
            p.form is Form.PLAIN and not p.doubtful for p in self.pieces
        )

    @property
    def is_round(self) -> bool:
        is_spelled = self.is_a_code and sum(not piece.doubtful for piece in self.pieces) > 1
        return not is_spelled and YEAR_OR_ROUND.fullmatch(self.digits) is not None

    @property
    def is_a_phone_number(self) -> bool:
        is_local = any(language.phone.fullmatch(self.digits) for language in self.line.languages)
        is_shaped = is_local or formats.is_phone_number(self.pieces)
        is_short = not self.hint and group_lengths(self.pieces) == (3, 4)
        return is_short or (is_shaped and not self.hint.endswith(("ACCOUNT", "_ID")))


def _has_its_number(hint: re.Match[str]) -> bool:
    """True of the "room" of "the safe in room 512", which explains no later number."""
    return str(hint.lastgroup).endswith("thing") and hint.string[hint.end() + 1 :][:1].isdigit()


def _telling(hints: list[re.Match[str]]) -> list[re.Match[str]]:
    """Without what only says whose secret it is: "the padlock on unit 88"."""
    while len(hints) > 1 and hints[-2].lastgroup in HINTED:
        if not is_a_qualifier(hints[-1].string, hints[-1].start()):
            break
        hints = hints[:-1]
    return hints


def is_content(word: str) -> bool:
    says_nothing = word in _SAYS_NOTHING or word.partition("'")[0] in _SAYS_NOTHING
    return bool(word) and not (says_nothing or word.isdigit())
