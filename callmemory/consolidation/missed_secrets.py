"""Removing the secrets that redaction missed and a model pointed out."""

import re
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from callmemory.calls.call import Draft, Transcript
from callmemory.calls.conversation import Speech, Turn
from callmemory.extraction.port import Extraction, Secret
from callmemory.language.numbers import numerals, readings
from callmemory.redaction.markers import MARKER, Rule, Span, mask
from callmemory.tenants.redaction import Kind

_SHORTEST_REPEATED = 3
"""A shorter secret, such as one digit of several, is removed only from its own turn."""
_SHORTEST_NUMBER = 4
_LATIN = "0-9A-Za-zÀ-ɏ"


class MissedSecrets:
    def __init__(self, secrets: Sequence[Secret]) -> None:
        self._rules = [
            (
                _pattern(form),
                Kind(s.kind.upper()),
                s.turn if len(form) < _SHORTEST_REPEATED else None,
            )
            for s in secrets
            for form in _forms(s.words)
        ]

    def out_of(self, draft: Draft, extraction: Extraction) -> tuple[Draft, Extraction]:
        transcript = draft.transcript and Transcript(turns=self._turns(draft.transcript.turns))
        questions = tuple(map(self._text, draft.questions))
        cleaned = draft.model_copy(update={"transcript": transcript, "questions": questions})
        return cleaned, self._extraction(extraction)

    def _turns(self, turns: Sequence[Turn]) -> tuple[Turn, ...]:
        texts = self._speech(turns, "caller") | self._speech(turns, "agent")
        return tuple(
            turn.model_copy(
                update={"text": texts[at]}
                if isinstance(turn, Speech)
                else {part: self._json(getattr(turn, part)) for part in ("arguments", "result")}
            )
            for at, turn in enumerate(turns)
        )

    def _extraction(self, extraction: Extraction) -> Extraction:
        def cleaned(texts: dict[str, str | None], turns: Sequence[int]) -> dict[str, str]:
            return {
                name: self._text(text, turns if name == "quote" else ())
                for name, text in texts.items()
                if text
            }

        parts = {"text", "quote", "value", "about"}
        facts = (
            f.model_copy(update=cleaned(f.model_dump(include=parts), f.turns))
            for f in extraction.facts
        )
        requests = (
            r.model_copy(update=cleaned(r.model_dump(include=parts), [r.turn]))
            for r in extraction.requests
        )
        if paraphrase := extraction.paraphrase:
            said = paraphrase.conversation
            said = said.model_copy(update={"turns": self._turns(said.turns)})
            paraphrase = paraphrase.model_copy(update={"conversation": said})
        return extraction.model_copy(
            update={
                "paraphrase": paraphrase,
                "facts": tuple(facts),
                "requests": tuple(requests),
                "summary": self._text(extraction.summary),
                "secrets": (),
            }
        )

    def _speech(self, turns: Sequence[Turn], role: str) -> dict[int, str]:
        """One speaker's turns are searched as one text, since a secret may run over several."""
        said = {
            at: t.text for at, t in enumerate(turns) if isinstance(t, Speech) and t.role == role
        }
        spans = list(self._spans("\n".join(said.values())))
        cleaned, offset = {}, 0
        for at, text in said.items():
            own = [
                Span(max(start - offset, 0), min(end - offset, len(text)), kind, rule)
                for start, end, kind, rule in spans
                if start < offset + len(text) and end > offset
            ]
            cleaned[at] = self._text(mask(text, own), [at])
            offset += len(text) + 1
        return cleaned

    def _json(self, value: JsonValue) -> JsonValue:
        match value:
            case dict():
                return {self._text(key): self._json(item) for key, item in value.items()}
            case list():
                return [self._json(item) for item in value]
            case str() | int() | float() if (cleaned := self._text(str(value))) != str(value):
                return cleaned
            case _:
                return value

    def _text(self, text: str, turns: Sequence[int] = ()) -> str:
        return mask(text, self._spans(text, turns))

    def _spans(self, text: str, turns: Sequence[int] = ()) -> Iterator[Span]:
        # A password such as "pin" must not be found inside a marker.
        unmarked = MARKER.sub(lambda marker: " " * len(marker[0]), text)
        for pattern, kind, only_in in self._rules:
            if only_in is None or only_in in turns:
                yield from (Span(*m.span(), kind, Rule.MODEL) for m in pattern.finditer(unmarked))


def _forms(words: str) -> set[str]:
    """Its letters and digits as they were said and, for a number, as it would be written."""
    words = MARKER.sub(" ", words)
    forms = {"".join(re.findall(r"[^\W_]", words))}
    as_digits = (
        "".join(n.digits for n in numerals(words)),
        max(readings(words), key=len, default=""),
    )
    forms |= {
        digits for digits in as_digits if len(digits) >= _SHORTEST_NUMBER and _is_number(words)
    }
    return forms - {""}


def _is_number(words: str) -> bool:
    """Mostly numerals, unlike the password "summer 2026", whose year is no secret."""
    return 2 * sum(end - start for start, end, _ in numerals(words)) >= len(words)


def _pattern(form: str) -> re.Pattern[str]:
    """However it is spaced or punctuated, but not as part of a longer word or number."""
    body = r"[\W_]{0,3}".join(map(re.escape, form))
    before = f"(?<![{_LATIN}])" if re.match(f"[{_LATIN}]", form[0]) else ""
    after = f"(?![{_LATIN}])" if re.match(f"[{_LATIN}]", form[-1]) else ""
    return re.compile(before + body + after, re.IGNORECASE)
