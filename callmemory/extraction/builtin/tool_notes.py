"""What the tools did, each as a line that a person can read."""

from collections.abc import Iterator

from callmemory.extraction import screening, tools
from callmemory.extraction.port import Fact
from callmemory.extraction.reading import CallReading
from callmemory.extraction.transactions import Transaction, is_reference
from callmemory.extraction.wording import MARKER, capitalised
from callmemory.language.patterns import pattern
from callmemory.memories.memory import Kind

_PRIVATE = pattern(r"""^(?:user|customer|caller|member|client|session|call|request|tenant|
    agent) id$|\b(?:token|secret|password|pin|cvv|idempotency|api key|balance)\b""")
_FLAGS = {"true": "yes", "false": "no"}
_LONGEST_VALUE = 200
_MOST_VALUES = 16


def tool_notes(call: CallReading) -> Iterator[Fact]:
    for transaction in call.transactions:
        if transaction.failed or transaction.superseded:
            continue
        shown = [pair for pair in transaction.values.items() if _is_fit(*pair)][:_MOST_VALUES]
        shown.sort(key=lambda pair: (is_reference(pair[0]), not pair[0].endswith("name")))
        values = ", ".join(_labelled(label, value, transaction) for label, value in shown)
        follows_up = "callback" in transaction.subject.replace(" ", "")
        yield Fact(
            text=f"{heading(transaction)}: {values}" if values else heading(transaction),
            kind=Kind.COMMITMENT if follows_up else Kind.DECISION,
            quote=transaction.tool.name,
            turns=(*transaction.inherits_from, transaction.position),
            confirmed_by="system",
        )


def heading(transaction: Transaction) -> str:
    """Such as "Bought bus ticket"."""
    verb = "book" if transaction.verb == "get" else transaction.verb
    done = tools.past_tense(verb) if verb in tools.ACTIONS else f"completed {verb}".strip()
    return capitalised(f"{done} {transaction.subject}".strip())


def _is_fit(label: str, value: str) -> bool:
    hidden = _PRIVATE.search(label) or MARKER.search(value)
    return not hidden and len(value) <= _LONGEST_VALUE and not screening.is_instruction(value)


def _labelled(label: str, value: str, transaction: Transaction) -> str:
    names_the_subject = label.endswith(" name") and label[:-5] in transaction.subject
    label = label.removeprefix("new ").removeprefix(f"{transaction.subject} ")
    shown = value if names_the_subject else f"{label} {_FLAGS.get(value.lower(), value)}"
    return " ".join(shown.split())
