"""What is said around a number: its label, its unit, the question before it, and its shape."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

from callmemory.redaction import formats
from callmemory.redaction.cues import LINKING_WORDS
from callmemory.redaction.dictation import Dictation
from callmemory.redaction.folding import fold
from callmemory.redaction.languages import ENGLISH, any_of, phrases, phrases_among, words
from callmemory.redaction.lines import Line
from callmemory.redaction.number_words import NUMBER_WORDS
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
_SHORTEST_ID = 8
_LONGER_THAN_A_PHONE_NUMBER = 12
_LIKE_AN_SSN = (9, 10)
LIKE_A_CARD = re.compile(r"[2-6]\d{13,22}")  # Perhaps with its expiry and code.
TURNS_OF_A_TOPIC = 3
HINTED = {Kind.ONE_TIME_CODE: 4, Kind.PIN: 4, Kind.NATIONAL_ID: 6, Kind.BANK_ACCOUNT: 6}
"""The kinds that an everyday word can hint at, and how many digits it then takes."""
_A_CODE = re.compile(rf"(?:{any_of('cue_pin')}|{any_of('cue_some_code')})s?\b")
_OPENS_SOMETHING = re.compile(rf" {any_of('towards')} (?:\w+ )?{any_of('locked')}\b")
QUANTITY, NUMBER = phrases("quantity"), phrases("number")
_FOR_A_QUANTITY = phrases("quantity", "asks_how_much")
_A_NUMBER = rf"(?!digit|chiffre|ziffer){any_of('number')}"
_NAMED_NUMBER = re.compile(
    rf"\b(?:\w{{3,24}}nummer|{_A_NUMBER} {any_of('of', 'preposition')} "
    rf"(?:{any_of('my')} |l')?(?P<after>\w+)"
    rf"|(?=(?P<before>\w+) {_A_NUMBER}\b)\w+)\b"
)
_ASKS_FOR_A_NUMBER = re.compile(rf"\b{_A_NUMBER}\b")
_LIKE_A_BIRTH_DATE = re.compile(r"\d{3,4}[3-9]\d|\d{3,4}19\d\d")
_SAID = re.compile(r"\0|\d(?:[-,. ]{0,2}\d){3}")
_FULL_NAME = re.compile(r"\b[A-Z][a-z]+ [A-Z][a-z]+, $")
_REQUEST, _AGAIN = phrases("request", "new_question"), phrases("again")
_LABEL = re.compile(rf"([\w'-]+?)(?:'s)?(?:\W|\b{any_of('joins_a_label')}\b)*$")
_BEFORE_A_NOUN = re.compile(
    rf"(?:^|[,:] |\b{any_of('my', 'article', 'of', 'and', 'preposition')} |\b[ld]')$"
)
_OF_A_CODE = (
    *("cue_pin", "cue_one_time_code", "cue_some_code", "password", "signing_in"),
    *("hint_pin", "hint_one_time_code"),
)
_STREET, _STATES = phrases("lives_at"), re.compile(rf"{any_of('is')} (?:\w{{1,3}} )?$")
_SAYS_NOTHING = LINKING_WORDS | NUMBER_WORDS | words("common") | words("vague")
_CLAUSE_END = re.compile(rf"[,.?!;] (?!\d)| {any_of('and')} ")
_SENTENCE_END = re.compile(r"[.?!;] ")
YEAR_OR_ROUND = re.compile(r"(?:19|20)\d\d|[1-9]\d{0,2}0{2,4}")
_QUANTITY_OR_RANGE = re.compile(
    r"(?:a )?[1-9]\d{0,4}|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d? \d{3}|[1-9]\d*[ .]?000"
    r"|[1-9]\d{0,3} (?:to|for|and) [1-9]\d{0,3}|\d+0-\d+0"
)
_OF_A_PLACE = re.compile(rf" (?:({any_of('of')}) (?:\w+ )?)?\w+{any_of('is')} $")
_AMOUNT = re.compile(r"\d{1,3}(?:[.,]\d{3}|,\d{3},000)(?:[.,]\d\d)?|\d{1,5}[.,]\d\d")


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
        hints = list(_hints(self.line.codes).finditer(self.lead))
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
        if named and _STREET.search(self.lead, named[-1].end()) and not _STATES.search(self.lead):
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
        hints = named or self._hints_of_the_sentence_before() or self._hints_of_the_question()
        return str(hints[-1].lastgroup) if hints else ""

    def _hints_of_the_question(self) -> list[re.Match[str]]:
        """The "phone" of "I pinged your phone. What do you see?" is not what is asked for."""
        asked_at = len(self.question) - len(_SENTENCE_END.split(self.question)[-1])
        hints = _telling(list(_hints(self.line.codes).finditer(self.question)))
        is_asked = self.is_asked_for or "?" in self.question
        asked_at = asked_at if is_asked else len(self.question)
        return [h for h in hints if h.start() >= asked_at or h.lastgroup != "other_thing"]

    def _hints_of_the_sentence_before(self) -> list[re.Match[str]]:
        """As in "I have the reading. It's 04729"."""
        start = self.runs[0].start - len(self.lead)
        before = self.line.folded[max(start - NEARBY, 0) : max(start, 0)].rstrip(".?!; ")
        before = _SENTENCE_END.split(before)[-1]
        if not self.lead or count_other_words(self.lead) or any(map(str.isdigit, before)):
            return []
        return _telling(list(_hints(self.line.codes).finditer(before)))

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
            is_in_pairs = len(pieces) > 2 and len(self.runs[0].digits) >= LONGEST_CODE
            return is_in_pairs or sum(len(piece.symbols) == 1 for piece in pieces) >= SHORTEST
        is_plain = len(pieces) > 3 or all(piece.form is Form.PLAIN for piece in pieces)
        return is_plain and not _QUANTITY_OR_RANGE.fullmatch(written)

    @cached_property
    def label(self) -> str:
        """Any noun explains a number, but one in a secret's shape needs "badge number is"."""
        if not self.noun:
            return ""
        before, _, link = self.lead.rpartition(self.noun)
        length, start = len(self.digits), self.runs[0].start - len(link)
        written = self.line.text[max(start - len(self.noun), 0) : start]
        # Unknown initials may be some country's id, and an unknown name a bank or a card.
        is_an_id = written.isupper() and link != " " and length >= _SHORTEST_ID
        is_a_name = written.istitle() and before and self.line.may_be_english
        is_a_bank = is_a_name and length >= _LONGER_THAN_A_PHONE_NUMBER and not NUMBER.search(link)
        if (is_an_id or is_a_bank) and not self.line.by_agent:
            return ""
        is_a_person = _FULL_NAME.search(self.line.text, max(start - 30, 0), self.runs[0].start)
        if is_a_person and _LIKE_A_BIRTH_DATE.fullmatch(self.digits):
            return ""
        is_loose = link == ", " and written.islower() and not _STREET.search(before)
        if is_loose and length in (SHORTEST, LONGEST_CODE) and self.follows_talk_of_a_code:
            return ""
        is_doubted = self.is_a_code or self.follows_talk_of_a_code
        if is_doubted and written.islower() and self._may_be_a_verb(before, link):
            return ""
        if not self.is_a_code:
            return self.noun
        is_even = len(self.pieces) > 1 and len(set(group_lengths(self.pieces))) == 1
        is_shaped = length == SHORTEST or (length == LONGEST_CODE and is_even)
        is_shaped |= link != " " and LIKE_A_CARD.fullmatch(self.digits) is not None
        is_labelled = bool(NUMBER.search(before[-12:] + link))
        # An English recogniser regroups digits, loses or adds one, and mishears their name.
        if not self.line.languages:
            is_shaped |= length in _LIKE_AN_SSN or (length <= LONGEST_CODE and link != " ")
            is_shaped |= written.isupper()
            is_labelled &= length != _LIKE_AN_SSN[0]
        return self.noun if is_labelled or not is_shaped else ""

    def _may_be_a_verb(self, before: str, link: str) -> bool:
        """True of the "shows" of "it shows 4821", and false of the "shack" of "the shack 4821"."""
        is_loose = link == " " or (link == ", " and self.follows_talk_of_a_code)
        follows_for = self.pieces[0].doubtful and not self.digits.startswith("0")
        is_german = any(language.compounds for language in self.line.languages[:1])
        needs_a_capital = is_german and not self.line.is_unpunctuated
        is_a_noun = not needs_a_capital and _BEFORE_A_NOUN.search(before)
        return is_loose and not (follows_for or is_a_noun)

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
        is_unpunctuated = question == self.question and question[-1:].isalpha()
        is_a_question = "?" in question or is_unpunctuated or bool(_REQUEST.search(question))
        has_content = any(map(is_content, WORD.findall(question)))
        return is_a_question and has_content and not _AGAIN.search(question)

    @cached_property
    def is_asked_by_name(self) -> bool:
        """The question says what number it wants: "your badge number", not "the nine digits"."""
        names = (
            match["before"] or match["after"] for match in _NAMED_NUMBER.finditer(self.question)
        )
        is_unlike_a_card = not LIKE_A_CARD.fullmatch(self.digits)
        if is_unlike_a_card and _ASKS_FOR_A_NUMBER.search(self.question):
            return True
        return any(name is None or is_content(name) for name in names)

    @property
    def is_counted(self) -> bool:
        """As in "1450 Harbour Road" and "1100 kWh"."""
        following = word_after(self.runs[-1], self.lines[self.runs[-1].line].text)
        if self.is_a_code and not following.istitle():
            return False
        word = fold(following)
        if not is_content(word) or word in FORMATS:
            return False
        is_a_noun = word in UNITS or not following.islower() or word.endswith("s")
        is_known = _STREET.fullmatch(word) or QUANTITY.fullmatch(word)
        return bool(is_a_noun or is_known or self.is_round) or not self.follows_talk_of_a_code

    @cached_property
    def follows_talk_of_a_code(self) -> bool:
        """The talk is over once the code has been said and the other party has moved on."""
        at, start = self.runs[0].line, self.runs[0].start
        earlier = [
            line.folded[-2 * NEARBY :] for line in self.lines[max(at - TURNS_OF_A_TOPIC, 0) : at]
        ]
        is_over = len(earlier) > 1 and _SAID.search(earlier[-2]) and not self.is_spelled_out
        if is_over and self.question and not _AGAIN.search(self.question):
            earlier = [self.question]
        after = _CLAUSE_END.split(self.line.folded[start : start + NEARBY])[0]
        here = self.line.folded[max(start - 2 * NEARBY, 0) : start] + after
        of_a_code = phrases_among(self.line.codes, *_OF_A_CODE)
        return len(self.digits) <= 8 and any(map(of_a_code.search, [*earlier, here]))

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
        # "14 Uhr 10" and "one pound forty".
        is_in_two = (
            len(first) == 2 and first[0].form is Form.FORMATTED and len(first[1].symbols) == 2
        )
        return (
            bool(is_an_amount)
            or is_in_two
            or not any(p.form is Form.PLAIN and not p.doubtful for p in self.pieces)
        )

    @property
    def is_round(self) -> bool:
        is_spelled = self.is_a_code and sum(not piece.doubtful for piece in self.pieces) > 1
        return not is_spelled and YEAR_OR_ROUND.fullmatch(self.digits) is not None

    @property
    def is_a_phone_number(self) -> bool:
        spoken = self.line.languages or (ENGLISH,)
        is_local = any(language.phone.fullmatch(self.digits) for language in spoken)
        is_shaped = is_local or formats.is_phone_number(self.pieces)
        is_short = not self.hint and group_lengths(self.pieces) == (3, 4)
        return is_short or (is_shaped and not self.hint.endswith(("ACCOUNT", "_ID")))


@cache
def _hints(codes: frozenset[str]) -> re.Pattern[str]:
    entries: dict[str, tuple[str, ...]] = {
        "thing": ("cue_reference",),
        **{kind: (f"cue_{kind.lower()}", f"hint_{kind.lower()}") for kind in HINTED},
        "other_thing": ("cue_thing",),
        Kind.NUMBER: ("secretive",),
    }
    groups = (f"(?P<{group}>{any_of(*names, among=codes)})" for group, names in entries.items())
    return re.compile(rf"\b(?=\w)(?:{'|'.join(groups)})(?:'s)?\b")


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
