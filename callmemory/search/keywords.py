"""The words that keyword search matches on."""

from collections.abc import Sequence

from callmemory.memories.memory import Statement

_PREFIX_LENGTH = 4


def with_prefixes(stems: Sequence[str]) -> list[str]:
    """Each stem and its first letters, so that "allergy" partly matches "allergic" or a typo."""
    return [*stems, *(f"{stem[:_PREFIX_LENGTH] if stem.isalpha() else stem}*" for stem in stems)]


def latest_quote(statement: Statement) -> str:
    """The newest quote in its evidence. Empty if there is none, or it equals the text."""
    quote = next((e.quote for e in reversed(statement.evidence) if e.quote), "")
    return "" if quote == statement.text else quote
