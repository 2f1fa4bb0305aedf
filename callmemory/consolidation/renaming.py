"""A new surname, which a call often gives without the rest of the name."""

from dataclasses import replace

from callmemory.consolidation.known import Known
from callmemory.consolidation.rulings import Incoming
from callmemory.language.patterns import pattern
from callmemory.memories.memory import Kind
from callmemory.memories.policy import NAME_FIELD

_SURNAME = "(?:surname|last name|family name)"
_NAME = r"(?P<name>(?-i:(?:[a-z]{2,3} ){0,2}[A-Z][\w'-]+(?: [A-Z][\w'-]+){0,2}))"
# A patient or a contact may be someone else, so only the account's own record counts.
_CHANGED = "(?:Updated|Changed|Corrected|Set)(?: (?:customer|account|member|profile|details|name))*"
_NEW_SURNAME = [
    pattern(rf"""{_CHANGED}(?: {_SURNAME}:|: (?:field )?{_SURNAME},?)(?: value| to)? {_NAME}
        (?:, reason \w+)?"""),
    pattern(rf"(?=.*\b(?:now|new)\b)My (?:new )?{_SURNAME}(?: is|'s)(?: now)? {_NAME}(?: now)?"),
    pattern(rf"(?:I(?:'ve| have)? changed my {_SURNAME}|My {_SURNAME} has changed) to {_NAME}"),
]
_NEW_NAME = pattern(rf"{_CHANGED}(?:(?<=name):(?: from [^,]+,)?(?: to)?|: (?:full )?name) {_NAME}")


def renaming(fact: Incoming, known: Known) -> Incoming | None:
    """The fact as its person's whole new name, if it changes a name that is known."""
    said = fact.statement
    if fact.is_direct or said.field or said.kind is Kind.SUMMARY:
        return None
    as_name = said.model_copy(update={"field": NAME_FIELD, "key": None, "kind": Kind.FACT})
    old = next((memory.value for memory in known.holders(as_name)), None)
    if not old or not (name := _changed(old.split(), said.text)):
        return None
    # The first name is another call's, and `unmerged` is what is left if that one is deleted.
    whole = {"text": f"My name is {name}", "unmerged": said.text, "value": name}
    return replace(fact, statement=as_name.model_copy(update=whole))


def _changed(old: list[str], text: str) -> str | None:
    if whole := _NEW_NAME.fullmatch(text):
        first, *rest = whole["name"].split()
        return whole["name"] if rest and first == old[0] else None
    surname = next(filter(None, (form.fullmatch(text) for form in _NEW_SURNAME)), None)
    return f"{old[0]} {surname['name']}" if surname else None
