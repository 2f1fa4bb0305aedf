"""A tenant's policy as a YAML file: read strictly, and shown without its secrets."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from callmemory.errors import InvalidError
from callmemory.tenants.policy import Policy
from gateway.small_file import read_small
from gateway.yaml_document import Document, Place, Unquoted, read_yaml

_MASK = "********"
_DRY_RUN_SECRET = "whsec_" + "A" * 64
"""Replaces a masked secret when there is no stored one. It is valid in every field."""
_MOST_KIB = 256
_MOST_FAULTS = 20
_SECRET_ENDINGS = ("secret", "api_key")
_SHELL_VARIABLE = re.compile(r"\$\{[^}]*\}|\$[A-Z_]+")
_FLAG_OR_NUMBER = re.compile(r"true|false|-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_NOT_IN_A_NAME = re.compile(r"[,“”‘’]")
_SECTION_FAULTS = {"model_type", "dict_type"}
_SECTION = "must be a section, with each `name: value` on an indented line below it"
_NUMBER = "must be a plain number, such as 30 or 0.5, with no unit or comma"
_FLAG = "must be true or false"
_ADVICE = {
    **dict.fromkeys(_SECTION_FAULTS, _SECTION),
    **dict.fromkeys(("float_parsing", "float_type"), _NUMBER),
    **dict.fromkeys(("int_parsing", "int_type"), "must be a whole number, such as 3"),
    **dict.fromkeys(("bool_parsing", "bool_type"), _FLAG),
    "missing": "is missing. Add it",
    "string_type": "must be text. Put it in quotes",
    "string_pattern_mismatch": "must be a country or region code, such as DE or US-CA",
    "tuple_type": "must be a list, such as [one, two], or [] for none",
    "zoneinfo_str": "must be an IANA time zone with its capitals, such as Europe/London",
}


def read_policy(file: Path, current: Policy | None) -> Policy:
    """A masked secret takes its value from `current`. If that is None, never store the result."""
    document = read_yaml(read_small(file, most_kib=_MOST_KIB), str(file))
    if document.content is None:
        message = f"{file} is empty. To go back to the default policy, write {{}} in it."
        raise InvalidError("bad_policy", message)
    _type_platform_variables(document.content)
    faults = [*_doubtful(document.content), *_fill_in_secrets(document.content, current)]
    try:
        policy = _validated(document.content)
    except ValidationError as error:
        explained = {place for place, _ in faults}
        faults += [_fault(e) for e in error.errors()[:_MOST_FAULTS] if e["loc"] not in explained]
    if faults:
        raise InvalidError("bad_policy", _report(file, document, faults))
    return policy


def show_policy(policy: Policy) -> bytes:
    """In UTF-8 whatever the terminal's encoding, so that it can be saved and applied."""
    content = policy.model_dump(mode="json")
    for place, value in list(_leaves(content)):
        if _is_secret(place) and value is not None:
            _put(content, place, _MASK)
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return text.encode()


def changed_fields(before: Policy, after: Policy) -> list[str]:
    old, new = (dict(_leaves(policy.model_dump(mode="json"))) for policy in (before, after))
    return [_dotted(place) for place in new | old if old.get(place) != new.get(place)]


def _type_platform_variables(content: Any) -> None:
    """The schema gives a platform's variables no type, so `5` is a number and `'5'` is text."""
    for place, value in list(_leaves(content)):
        if isinstance(value, Unquoted) and place:
            is_typed = "variables" in place[:-1] and _FLAG_OR_NUMBER.fullmatch(value)
            _put(content, place, json.loads(value) if is_typed else str(value))


def _doubtful(content: Any) -> Iterator[tuple[Place, str]]:
    """What the schema would accept, though it was probably meant otherwise."""
    for place, value in _leaves(content):
        # The lists under `memory` hold sentences, and the others names.
        if isinstance(value, list) and place[:1] != ("memory",):
            for position, item in enumerate(value):
                if isinstance(item, str) and _NOT_IN_A_NAME.search(item):
                    yield (*place, position), "holds a comma or a curly quote. Write [one, two]"
        elif isinstance(value, str) and _THOUSANDS.fullmatch(value) and "variables" not in place:
            whole = value.replace(".", "")
            yield place, f"{value} is ambiguous. Write {whole}, or {value}0 for the fraction"


def _fill_in_secrets(content: Any, current: Policy | None) -> Iterator[tuple[Place, str]]:
    stored = dict(_leaves(current.model_dump(mode="json"))) if current else {}
    for place, value in list(_leaves(content)):
        if not _is_secret(place) or not isinstance(value, str):
            continue
        if _SHELL_VARIABLE.fullmatch(value):
            yield place, "names a variable, and those are not expanded. Write the secret itself"
        elif set(value) == set(_MASK):
            if kept := stored.get(place) if current else _DRY_RUN_SECRET:
                _put(content, place, kept)
            else:
                yield place, "is masked, but the tenant has none to keep. Write the secret itself"


def _validated(content: Any) -> Policy:
    try:
        return Policy.model_validate(content)
    except ValidationError as error:
        # A heading with nothing under it is a section with its defaults.
        for fault in error.errors():
            if fault["type"] in _SECTION_FAULTS and fault["input"] is None:
                _put(content, fault["loc"], {})
    return Policy.model_validate(content)


def _fault(error: ErrorDetails) -> tuple[Place, str]:
    place = tuple(part for part in error["loc"] if part != "[key]")
    if error["type"] == "extra_forbidden":
        return place, _unknown_field(place)
    if error["input"] is None:
        return place, "has no value. Give it one ([] is an empty list), or remove the line"
    said = re.sub(r"^(Value error,|Input|String|Tuple) ", "", error["msg"])
    return place, _ADVICE.get(error["type"], said)


def _unknown_field(place: Place) -> str:
    known = _fields_at(place[:-1])
    if close := get_close_matches(str(place[-1])[:80].lower(), known, n=1, cutoff=0.7):
        return f"is not a field. Did you mean {close[0]}?"
    return f"is not a field here. Check its indentation, or use one of {', '.join(known)}"


def _fields_at(place: Place) -> list[str]:
    section: type[BaseModel] = Policy
    for part in place:
        if field := section.model_fields.get(str(part)):
            kinds = (field.annotation, *get_args(field.annotation))
            section = next((k for k in kinds if isinstance(k, type(Policy))), section)
    return list(section.model_fields)


def _report(file: Path, document: Document, faults: list[tuple[Place, str]]) -> str:
    ordered = sorted(faults, key=lambda fault: document.line_of(fault[0]))
    lines = [
        f"{file}, line {document.line_of(place)}: {_dotted(place) or 'the policy'}: "
        + (advice if advice.endswith("?") else f"{advice}.")
        for place, advice in ordered[:_MOST_FAULTS]
    ]
    if len(lines) == _MOST_FAULTS:
        lines.append("There may be more.")
    return "\n".join(lines if len(lines) == 1 else ["The policy has faults.", *lines])


def _leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, (*place, name))
    else:
        yield place, value


def _put(content: Any, place: Place, value: object) -> None:
    reduce(getitem, place[:-1], content)[place[-1]] = value


def _is_secret(place: Place) -> bool:
    return bool(place) and str(place[-1]).endswith(_SECRET_ENDINGS)


def _dotted(place: Place) -> str:
    names = (str(part)[:80] for part in place)
    return ".".join(name if name.isprintable() else ascii(name) for name in names)


class _Dumper(yaml.SafeDumper):
    """As a person would write it: 30 rather than 30.0, and a PEM key as a block."""

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, float) and data.is_integer():
            return self.represent_int(int(data))
        if isinstance(data, str) and "\n" in data:
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="|")
        return super().represent_data(data)
