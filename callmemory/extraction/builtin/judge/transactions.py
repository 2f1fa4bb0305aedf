"""Compares the lines that tools leave, such as "Booked table: Sino, date 2019-03-05"."""

import re
from dataclasses import dataclass

from callmemory.extraction.builtin.judge.findings import Finding, added_detail
from callmemory.extraction.builtin.judge.lexicon import PAST_VERBS
from callmemory.extraction.builtin.judge.stems import key_of, keys
from callmemory.extraction.port import Action

_LINE = re.compile(r"([A-Z][a-z]+)((?: [\w-]+){0,6}): (.+)")
_FIELD = re.compile(r"((?:[a-z_]+ )*)(.+)")
_CANCELS = keys("cancel delete remove close stop end terminate unsubscribe void")
_CHANGES = keys("change update reschedule modify move amend switch upgrade downgrade rebook edit")
_MAKES = keys("book buy make create schedule transfer pay send order add set rent open place")
_REFERENCES = keys("id reference ref confirmation code")
_ADJUSTABLE = keys("date time day seat size party person quantity amount start end status number")
_ARRANGEMENTS = keys("book appointment")


@dataclass(frozen=True)
class Transaction:
    heading: str
    verb: str
    subject: frozenset[str]
    fields: dict[str, str]
    """Values by their labels. The name of the thing has an empty label."""

    @property
    def references(self) -> frozenset[str]:
        return frozenset(value for label, value in self.fields.items() if _is_reference(label))


def _is_reference(label: str) -> bool:
    return label == "number" or (label.endswith(" number") or bool(keys(label) & _REFERENCES))


def read_transaction(text: str) -> Transaction | None:
    line = _LINE.fullmatch(text.strip().rstrip("."))
    if not line:
        return None
    word = line[1].lower()
    is_action = (
        word.endswith("ed") or word in PAST_VERBS or key_of(word) in _CANCELS | _CHANGES | _MAKES
    )
    if not is_action or word == "preferred" or (not line[2] and not word.endswith("ed")):
        return None
    fields: dict[str, str] = {}
    for field in filter(None, map(_FIELD.fullmatch, line[3].split(", "))):
        label = field[1].strip().removeprefix("new ")
        fields[label] = f"{fields[label]}, {field[2]}" if label in fields else field[2]
    return Transaction(line[1] + line[2], key_of(word), keys(line[2]), fields)


def compare_transactions(new: Transaction, old: Transaction) -> Finding | None:
    """Two transactions both stand, unless one repeats, cancels or changes the other."""
    if (new.verb, new.subject) == (old.verb, old.subject):
        if new.fields == old.fields:
            return Finding(Action.CONFIRM, "is the same transaction")
        if new.references and new.fields.items() > old.fields.items():
            return added_detail()
    if old.verb in _CANCELS or new.verb not in _CANCELS | _CHANGES or not _is_same_one(new, old):
        return None
    if new.verb in _CANCELS:
        return Finding(Action.RETIRE, "was cancelled")
    if "" in old.fields.keys() - new.fields.keys():
        return Finding(Action.UPDATE, "was changed", _merged(new, old))
    return Finding(Action.REPLACE, "was changed")


def _is_same_one(new: Transaction, old: Transaction) -> bool:
    if new.references and old.references:
        return bool(new.references & old.references)
    same_values = set(new.fields.values()) & set(old.fields.values())
    stands_for_it = bool(new.subject & _ARRANGEMENTS) and old.verb in _ARRANGEMENTS and same_values
    is_same_sort = new.subject and (new.subject <= old.subject or old.subject <= new.subject)
    if not (is_same_sort or stands_for_it):
        return False
    differing = [
        label for label, value in new.fields.items() if old.fields.get(label, value) != value
    ]
    if new.verb in _CANCELS:
        return not differing and (bool(same_values) or not new.references)
    is_setting = new.heading == old.heading and len(new.fields) == len(old.fields) == 1
    return is_setting or all(keys(label) & _ADJUSTABLE for label in differing)


def _merged(new: Transaction, old: Transaction) -> str:
    fields = (f"{label} {value}".strip() for label, value in (old.fields | new.fields).items())
    return f"{old.heading}: {', '.join(fields)}"
