"""A proposed fact's key, field and person, made fit to be stored."""

from callmemory import limits
from callmemory.extraction.port import Fact
from callmemory.memories.wording import terms
from callmemory.redaction import has_marker, redact_text
from callmemory.tenants.policy import Policy


def with_checked_state(fact: Fact, policy: Policy) -> Fact:
    """Its text is redacted already, so a value that is not in the text may be a secret."""
    value, key, about = ((part or "").strip() for part in (fact.value, fact.key, fact.about))
    is_stated = value.casefold() in fact.text.casefold() or terms(fact.text) >= terms(value) > set()
    is_field = (
        fact.field in policy.memory.fields and value and is_stated and not has_marker(value, policy)
    )
    # Two keys that were redacted alike would name one memory.
    is_key = len(key) <= limits.ID_CHARACTERS and not has_marker(redact_text(key, policy), policy)
    return fact.model_copy(
        update={
            "field": fact.field if is_field else None,
            "value": value if is_field else None,
            "key": key if key and is_key else None,
            "about": redact_text(about, policy)[: limits.NAME_CHARACTERS] or None,
        }
    )
