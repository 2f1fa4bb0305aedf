"""Other ways that a call could have been said, transcribed or already redacted."""

import re
from collections.abc import Sequence
from random import Random

from callmemory.redaction.lines import Line
from callmemory.redaction.markers import OF_WORDS, marker
from callmemory.redaction.scanning import find_runs
from callmemory.tenants.redaction import Kind
from training.tagger.calls import Call, Stretch

_PUNCTUATION = re.compile(r"[¿¡\"]|[.,;:?!…]+(?=\s|$)")
_GROUPED_DIGITS = re.compile(r"\d[\d ,-]{2,}\d")
_LONG_WORD = re.compile(r"\b[^\W\d]{5,}\b")
_GROUP_SIZES = ((1,), (2,), (3,), (4,), (1, 2, 3, 4))
_SEPARATORS = ("", " ", "-", ", ")


class Variants:
    """`vocabulary` has the words that may turn up in place of a harmless one."""

    def __init__(self, vocabulary: Sequence[str], chance: Random) -> None:
        self._vocabulary = vocabulary
        self._chance = chance

    def of(self, call: Call) -> Call:
        is_bare, is_regrouped = self._chance.random() < 0.4, self._chance.random() < 0.7
        share_redacted = self._chance.choice((0, 0, 0.7, 1))

        def varied(text: str, kind: Kind | None) -> Stretch:
            if kind and self._chance.random() < share_redacted:
                return Stretch(marker(kind))
            if is_regrouped and kind not in OF_WORDS:
                text = self._regrouped(text, is_secret=kind is not None)
            if kind is None:
                text = _LONG_WORD.sub(self._perhaps_another, text)
            return Stretch(_PUNCTUATION.sub("", text).lower() if is_bare else text, kind)

        return [
            said._replace(stretches=[varied(*each) for each in said.stretches]) for said in call
        ]

    def _perhaps_another(self, word: re.Match[str]) -> str:
        """So that a word is not taken for a secret just because it is unusual."""
        is_capital = word[0].istitle()
        if self._chance.random() > (0.2 if is_capital else 0.07):
            return word[0]
        another = self._chance.choice(self._vocabulary)
        return another.title() if is_capital else another

    def _regrouped(self, text: str, *, is_secret: bool) -> str:
        """A secret or a long reference may come in any groups. A price or a year would not."""
        for run in reversed(find_runs(Line.of(text), 0)):
            certain = [piece for piece in run.pieces if not piece.doubtful]
            is_digits = certain and run.is_plain and run.symbols == run.digits
            is_dictated = len(certain) > 3 or _GROUPED_DIGITS.fullmatch(text, run.start, run.end)
            if is_digits and (is_secret or (is_dictated and len(run.digits) > 4)):
                text = text[: run.start] + self._in_groups(run.digits) + text[run.end :]
        return text

    def _in_groups(self, digits: str) -> str:
        sizes, groups = self._chance.choice(_GROUP_SIZES), []
        while digits:
            size = self._chance.choice(sizes)
            groups.append(digits[:size])
            digits = digits[size:]
        return self._chance.choice(_SEPARATORS).join(groups)
