"""What the name of a field in a payload says about its value."""

import re

from callmemory.redaction.folding import fold
from callmemory.redaction.languages import any_of, phrases
from callmemory.redaction.markers import KINDS
from callmemory.redaction.rules import Rules
from callmemory.tenants.redaction import Kind

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_LONGEST_NAME = 100

_SUFFIX = r"s?(?: (?:number|num|no|code|value|digits|entered|input|confirm|confirmation|\d))?$"
_SECRET_KEY = re.compile(
    r"\b(?:" + "|".join(f"(?P<{k}>{any_of(f'key_{k.lower()}')})" for k in KINDS) + f"){_SUFFIX}"
)
_ENDS_KEY = re.compile(_SUFFIX)
_VERIFYING_TOOL = re.compile(r"\b(?:verify|authenticate|identity|verification|security)\b")
_NOT_A_PERSON = re.compile(r"\b(?:address|order|booking|availability|coverage|stock|delivery)\b")
_PROOF_KEY = re.compile(r"\b(?:answers?|code|postcode|zip|zipcode|surname|name|last ?(?:4|four))$")
_REFERENCE_KEY = re.compile(
    rf"\b{any_of('key_reference')}s?(?: (?:id|number|no|code|ref|reference|cents))?$"
)
_SHORT_KEY = phrases("short_thing")
_OTHER_REFERENCE_KEY = re.compile(
    rf"\b(?:ids?|ref|{any_of('cue_thing')}|{any_of('cue_reference')})\b"
)
_ALLERGY = re.compile(r"\b(?:allerg|intoleranc)")
_ALLERGEN_KEY = re.compile(r"substance|agent|drug|medicine|medication|name|to|value")
_KEYPAD_KEY = re.compile(r"\b(?:dtmf|keypad|key ?press(?:es)?|digits?|inputs?|keys|tones)\b")
_NAMELESS_KEY = re.compile(
    r"(?:(?:new|old|current|user|caller|repeated|entered) )?"
    r"(?:value|entry|number|code|answer|response|text|data|parts?|groups?|date|year|month|day)?"
)


def words_of(key: str) -> str:
    """Both "cardNumber" and "card_number" as "card number"."""
    return fold(_WORD_BREAK.sub(" ", key[-_LONGEST_NAME:])).strip()


def secret_kind(path: str, rules: Rules) -> str | None:
    """The secret under this key. The path begins with the parent's key: "card number"."""
    for name, cue in rules.extra_cues(path):
        if _ENDS_KEY.match(path, cue.end()):
            return name
    match = _SECRET_KEY.search(path)
    return Kind(str(match.lastgroup)) if match else None


def is_proof(tool: str, key: str) -> bool:
    """Whether this argument is what a tool such as `verify_caller` checks."""
    is_check = _VERIFYING_TOOL.search(tool) and not _NOT_A_PERSON.search(tool)
    return bool(is_check and _PROOF_KEY.search(key))


def is_allergen(owner: str, key: str) -> bool:
    """Whether this key of that tool or field holds what someone is allergic to."""
    return bool(_ALLERGY.search(owner) and _ALLERGEN_KEY.fullmatch(key))


def is_of_keypad(key: str) -> bool:
    return _KEYPAD_KEY.search(key) is not None


def says_nothing(key: str) -> bool:
    """Whether only the tool's name or the call can say what is under this key."""
    return is_of_keypad(key) or _NAMELESS_KEY.fullmatch(key) is not None


def is_reference(key: str) -> bool:
    return bool(_REFERENCE_KEY.search(key) or _OTHER_REFERENCE_KEY.search(key))


def label_for(key: str) -> str:
    """The cue words that stand for this key, so that its value is read like speech."""
    if _REFERENCE_KEY.search(key):
        return "phone number: " if _SHORT_KEY.search(key) else "order number: "
    if key.endswith(("card", "bank account", "routing")):
        return f"{key}: "
    return "allergic to " if _ALLERGY.search(key) else ""
