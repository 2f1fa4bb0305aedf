"""Removes secrets from a call before a model sees it or anything is kept.

The whole call is read before anything is replaced, since a number is said over several turns and
a secret that is named in one turn may be repeated without its name in another.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import JsonValue

from callmemory.calls.conversation import Turn
from callmemory.redaction.call import Removal, redact_call
from callmemory.redaction.lines import Line
from callmemory.redaction.passage import Findings, Passage
from callmemory.redaction.payloads import read_payload
from callmemory.redaction.rules import Rules
from callmemory.redaction.speakers import own_words
from callmemory.tenants.policy import Policy

__all__ = ["for_extraction", "has_marker", "redact_json", "redact_text", "redact_turns", "removals"]

_T = TypeVar("_T")
_MOST_PASSES = 4
_DEFAULT = Policy()


def redact_turns(turns: Sequence[Turn], policy: Policy = _DEFAULT) -> tuple[Turn, ...]:
    """The same turns in the same order, with a marker such as `[CARD]` for each secret."""
    return _until_unchanged(tuple(turns), lambda call, found: redact_call(call, found)[0], policy)


def for_extraction(redacted: Sequence[Turn]) -> tuple[Turn, ...]:
    """Redacted turns without markup or a bystander's words."""
    return own_words(redacted)


def removals(turns: Sequence[Turn], policy: Policy = _DEFAULT) -> list[Removal]:
    """All that `redact_turns` replaces by a marker, turn by turn."""
    found: list[Removal] = []

    def redact(call: tuple[Turn, ...], findings: Findings) -> tuple[Turn, ...]:
        call, removed = redact_call(call, findings)
        found.extend(removed)
        return call

    _until_unchanged(tuple(turns), redact, policy)
    return sorted(found, key=lambda removal: removal.turn)


def redact_text(text: str, policy: Policy = _DEFAULT) -> str:
    """Redact a text that stands alone, such as a memory or a summary."""
    return _until_unchanged(text, _redact_line, policy)


def redact_json(value: JsonValue, policy: Policy = _DEFAULT) -> JsonValue:
    """Redact a JSON value that stands alone, such as metadata."""
    return _until_unchanged(value, lambda value, found: read_payload(value, found)(), policy)


def has_marker(text: str, policy: Policy = _DEFAULT) -> bool:
    """Whether something was redacted from this text."""
    return Rules.of(policy).markers.search(text) is not None


def _until_unchanged(value: _T, redact: Callable[[_T, Findings], _T], policy: Policy) -> _T:
    """Taking one secret out can change how its neighbours read, so go on until nothing changes."""
    for _ in range(_MOST_PASSES):
        before, value = value, redact(value, Findings(Rules.of(policy)))
        if value == before:
            break
    return value


def _redact_line(text: str, findings: Findings) -> str:
    passage = Passage([Line.of(text, findings.rules.markers)], findings, is_speech=False)
    passage.find_repeats()
    return passage.redacted(0)
