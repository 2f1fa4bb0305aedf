"""Redacts JSON by the names of its fields and by their values, whatever shape they come in."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from pydantic import JsonValue
from pydantic_core import from_json

from callmemory.redaction import keys
from callmemory.redaction.folding import fold
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import OF_WORDS, Rule, marker
from callmemory.redaction.passage import Findings, Passage, Removed
from callmemory.tenants.redaction import Kind

Pending = Callable[[], JsonValue]
"""Gives the redacted value, once all of the call has been read for secrets."""

_DEEPEST_EMBEDDED_JSON = 32
_MOST_PARTS = 40
_PART = re.compile(r"[\d#*][\d#*,:. -]{0,80}")
_NUMBER = re.compile(r"\d[\d ./-]*")
_NAMING_KEYS = ("name", "key", "field", "label", "type", "slot", "question")
_CARD_DETAILS = {"exp", "expiry", "expires", "expiration", "expiry date", "expiration date"}
_ABOUT_A_SECRET = {"status", "type", "id", "verified", "valid", "attempts", "length"}


class _Place(NamedTuple):
    tool: str
    key: str = ""
    kind: str | None = None
    depth: int = 0


class Entry(NamedTuple):
    """Digits that a tool was given under no name. They are read as a turn of the caller's."""

    text: str
    keypad: bool


def read_payload(value: JsonValue, findings: Findings, *, tool: str = "") -> Pending:
    """`tool` is the name of the tool whose arguments these are."""
    name = keys.words_of(tool)
    is_bare = not isinstance(value, dict) and _parts(value)
    kind = keys.secret_kind(name, findings.rules) if is_bare else None
    return _Reader(findings).read(value, _Place(name, kind=kind))


def entries(tool: str, arguments: JsonValue, result: JsonValue) -> Iterator[Entry]:
    """As in `record_inputs(inputs=["4", "8", "2", "1"])`, which only the question explains."""
    name = keys.words_of(tool)
    for payload in () if keys.is_reference(name) else (arguments, result):
        for key, value in _fields(payload):
            is_keyed = keys.is_of_keypad(key) or (
                keys.is_of_keypad(name) and keys.says_nothing(key)
            )
            parts = _parts(value)
            is_spelled = len(parts) > 2 and all(len(part) == 1 for part in parts)
            is_given = payload is arguments and (is_spelled or keys.says_nothing(key))
            if (is_keyed or is_given) and len("".join(parts)) > 2:
                yield Entry(" ".join(parts), is_keyed)


def _fields(payload: JsonValue) -> list[tuple[str, JsonValue]]:
    if isinstance(payload, str):
        payload = _embedded_json(payload, 0) or payload
    if not isinstance(payload, dict):
        return [("", payload)]
    fields = [(keys.words_of(key), value) for key, value in payload.items()]
    is_one_value = all(keys.says_nothing(key) and not keys.is_of_keypad(key) for key, _ in fields)
    return [("", payload)] if is_one_value else fields


def _parts(value: JsonValue, depth: int = 2) -> list[str]:
    """The groups of digits that this value consists of. None, if it holds anything else."""
    if isinstance(value, str):
        value = _embedded_json(value, 0) or value
    if not isinstance(value, dict | list):
        return [str(value)] if _PART.fullmatch(str(value)) else []
    if not depth or len(value) > _MOST_PARTS:
        return []
    inner = [
        _parts(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value)
    ]
    return [part for parts in inner for part in parts] if all(inner) else []


class _Reader:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._rules = findings.rules
        self._passages: dict[str, Callable[[], Passage]] = {}

    def read(self, value: JsonValue, place: _Place) -> Pending:
        if value is None or isinstance(value, bool) or value == "":
            return lambda: value
        place = place._replace(depth=place.depth + 1)
        if isinstance(value, dict):
            return self._read_as_one(value, place, self._read_object(value, place))
        if isinstance(value, list):
            pending = [self.read(item, place) for item in value]
            return self._read_as_one(value, place, lambda: [item() for item in pending])
        if place.kind is not None and place.kind not in self._rules.kept:
            return self._read_secret(str(value), place.kind, place)
        if isinstance(value, str) and (embedded := _embedded_json(value, place.depth)) is not None:
            inner = self.read(embedded, place)
            return lambda: value if (new := inner()) == embedded else _dump(new)
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if len(text) <= _MOST_PARTS and (place.kind or keys.is_reference(place.key)):
            self._findings.references.update(map(_digits, [text, *_NUMBER.findall(text)]))
        redacted = self._read_text(text, keys.label_for(place.key))
        return lambda: value if (new := redacted()) == text else new

    def _read_object(self, fields: Mapping[str, JsonValue], place: _Place) -> Pending:
        names = {key: keys.words_of(key) for key in fields}
        owner = place.key or place.tool
        names |= {key: "allergen" for key, name in names.items() if keys.is_allergen(owner, name)}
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

    def _read_as_one(self, value: JsonValue, place: _Place, one_by_one: Pending) -> Pending:
        """A list of digits, or a date in parts, is one value."""
        parts = _parts(value)
        if len(parts) < 2 or len(max(parts, key=len)) > 8:
            return one_by_one
        text = " ".join(parts)
        kinds = {place.kind}
        if isinstance(value, dict):
            kinds = {self._kind_of(keys.words_of(key), place) for key in value}
        if len(kinds) == 1 and (kind := kinds.pop()) and kind not in self._rules.kept:
            self._remember(text, kind, place)
            return one_by_one
        passage = self._passage(text, keys.label_for(place.key))
        is_named = isinstance(value, dict) and any(map(keys.label_for, map(keys.words_of, value)))

        def redacted() -> JsonValue:
            secret = None if is_named else passage().first_secret(0)
            if secret is None or secret.end - secret.start < len(text.strip("#* ")):
                return one_by_one()
            self._findings.removed.append(Removed(text, secret.kind, secret.rule))
            return _filled(value, marker(secret.kind))

        return redacted

    def _kind_of(self, name: str, parent: _Place) -> str | None:
        kind = keys.secret_kind(f"{parent.key} {name}", self._rules)
        if kind is None and name not in _ABOUT_A_SECRET:
            kind = parent.kind
        if kind is None and not parent.key and keys.says_nothing(name):
            kind = keys.secret_kind(parent.tool, self._rules)  # update_dob(year, month, day)
        if kind is None and keys.is_proof(parent.tool, name):
            kind = Kind.VERIFICATION
        return kind

    def _read_secret(self, text: str, kind: str, place: _Place) -> Pending:
        if self._rules.markers.fullmatch(text):
            return lambda: text
        self._remember(text, kind, place)

        def redacted() -> str:
            self._findings.removed.append(Removed(text, kind, Rule.FIELD))
            return marker(kind)

        return redacted

    def _remember(self, text: str, kind: str, place: _Place) -> None:
        is_identity = kind is Kind.VERIFICATION and keys.is_proof(place.tool, place.key)
        is_identity = is_identity and keys.secret_kind(place.key, self._rules) is None
        known = self._findings.identity if is_identity else self._findings.secrets
        if kind in OF_WORDS:
            if not (place.key.endswith(("year", "month", "day")) and text.isalnum()):
                known.add_words(text, kind)
        elif kind is not Kind.EXPIRY:
            known.add_number("".join(filter(str.isalnum, fold(text))), kind)

    def _read_text(self, text: str, label: str) -> Callable[[], str]:
        """`label` is read as if it stood before the text."""
        passage = self._passage(text, label)
        return lambda: passage().redacted(0, since=len(label))

    def _passage(self, value: str, label: str) -> Callable[[], Passage]:
        """Search results repeat their values, so each distinct one is read once."""
        text = label + value
        if text not in self._passages:
            line = Line.of(text, self._rules.markers)._replace(is_a_field=bool(label))
            passage = Passage([line], self._findings, is_speech=False)

            def finished() -> Passage:
                passage.find_repeats()
                return passage

            self._passages[text] = cache(finished)
        return self._passages[text]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, fold(text)))


def _filled(value: JsonValue, filling: str) -> JsonValue:
    if isinstance(value, dict):
        return {key: _filled(item, filling) for key, item in value.items()}
    return [_filled(item, filling) for item in value] if isinstance(value, list) else filling


def _embedded_json(text: str, depth: int) -> JsonValue:
    if depth > _DEEPEST_EMBEDDED_JSON or not text.lstrip().startswith(("{", "[")):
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
