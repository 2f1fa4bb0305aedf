"""Redacts JSON by the names of its fields and by their values."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from pydantic import JsonValue
from pydantic_core import from_json

from callmemory.redaction import keys
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import MARKER, Kind
from callmemory.redaction.passage import Findings, Passage

Pending = Callable[[], JsonValue]
"""Gives the redacted value, once all of the call has been read for secrets."""

_DEEPEST_EMBEDDED_JSON = 32
_NAMING_KEYS = ("name", "key", "field", "label", "type", "slot", "question")
_CARD_DETAILS = {"exp", "expiry", "expires", "expiration", "expiry date", "expiration date"}
_ABOUT_A_SECRET = {"status", "type", "id", "verified", "valid", "attempts", "length"}


class _Place(NamedTuple):
    tool: str
    key: str = ""
    kind: Kind | None = None
    depth: int = 0


def read_payload(value: JsonValue, findings: Findings, *, tool: str = "") -> Pending:
    return _Reader(findings).read(value, _Place(keys.words_of(tool)))


class _Reader:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._passages: dict[tuple[str, str], Callable[[], str]] = {}

    def read(self, value: JsonValue, place: _Place) -> Pending:
        if value is None or isinstance(value, bool) or value == "":
            return lambda: value
        place = place._replace(depth=place.depth + 1)
        if isinstance(value, dict):
            return self._read_object(value, place)
        if isinstance(value, list):
            return self._read_list(value, place)
        if place.kind is not None:
            return self._read_secret(str(value), place.kind, place)
        if isinstance(value, str) and (embedded := _embedded_json(value, place)) is not None:
            inner = self.read(embedded, place)
            return lambda: value if (new := inner()) == embedded else _dump(new)
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        redacted = self._read_text(text, keys.label_for(place.key))
        return lambda: value if (new := redacted()) == text else new

    def _read_object(self, fields: Mapping[str, JsonValue], place: _Place) -> Pending:
        names = {key: keys.words_of(key) for key in fields}
        kinds = {key: self._kind_of(name, place) for key, name in names.items()}
        if "value" in fields:  # {"name": "pin", "value": "4821"}
            named = (keys.words_of(str(fields[key])) for key in _NAMING_KEYS if key in fields)
            kinds["value"] = next(
                filter(None, (self._kind_of(n, place) for n in named)), kinds["value"]
            )
        if Kind.CARD in kinds.values() or Kind.SECURITY_CODE in kinds.values():
            kinds |= {key: Kind.EXPIRY for key, name in names.items() if name in _CARD_DETAILS}
        pending = [
            (
                self._read_key(key),
                self.read(value, place._replace(key=names[key], kind=kinds[key])),
            )
            for key, value in fields.items()
        ]
        return lambda: _object([(key(), value()) for key, value in pending])

    def _read_key(self, key: str) -> Callable[[], str]:
        return self._read_text(key, "") if any(map(str.isdigit, key)) else lambda: key

    def _read_list(self, items: list[JsonValue], place: _Place) -> Pending:
        pending = [self.read(item, place) for item in items]
        groups = [str(item) for item in items if isinstance(item, str | int)]
        if 3 <= len(groups) == len(items) <= 19 and all(map(str.isdigit, groups)):
            whole = self._read_text(" ".join(groups), keys.label_for(place.key))
            return lambda: [
                Kind.CARD.marker if whole() == Kind.CARD.marker else item() for item in pending
            ]
        return lambda: [item() for item in pending]

    def _kind_of(self, name: str, parent: _Place) -> Kind | None:
        kind = keys.secret_kind(f"{parent.key} {name}")
        if kind is None and name not in _ABOUT_A_SECRET:
            kind = parent.kind
        if kind is None and keys.is_proof(parent.tool, name):
            kind = Kind.VERIFICATION
        return None if kind is Kind.HEALTH and self._findings.keep_health else kind

    def _read_secret(self, text: str, kind: Kind, place: _Place) -> Pending:
        if MARKER.fullmatch(text):
            return lambda: text
        is_identity = kind is Kind.VERIFICATION and keys.secret_kind(place.key) is None
        known = self._findings.identity if is_identity else self._findings.secrets
        if kind is Kind.PASSWORD or kind is Kind.VERIFICATION or kind is Kind.HEALTH:
            known.add_words(text, kind)
        elif kind is not Kind.EXPIRY:
            known.add_number("".join(filter(str.isalnum, Line.of(text).folded)), kind)
        return lambda: kind.marker

    def _read_text(self, text: str, label: str) -> Callable[[], str]:
        """Search results repeat their values, so each distinct one is read once."""
        if (text, label) not in self._passages:
            passage = Passage([Line.of(text)], self._findings, label=label)
            self._passages[text, label] = cache(lambda: next(passage.redacted()))
        return self._passages[text, label]


def _embedded_json(text: str, place: _Place) -> JsonValue:
    if place.depth > _DEEPEST_EMBEDDED_JSON or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        parsed: JsonValue = from_json(text.encode())
    except ValueError:
        return None
    return parsed


def _dump(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False)


def _object(fields: list[tuple[str, JsonValue]]) -> JsonValue:
    """Keys that were redacted to the same marker are told apart by their position."""
    result: dict[str, JsonValue] = {}
    for position, (key, value) in enumerate(fields):
        result[f"{key} #{position}" if key in result else key] = value
    return result
