"""What redaction removes, and what it leaves."""

import csv
import json
import re
from collections.abc import Container, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.datasets import spoken as speech
from benchmarks.datasets.call import Call
from benchmarks.datasets.harper_valley import read_harper_valley
from benchmarks.datasets.secret_calls import LabelledCall, read_secret_calls
from benchmarks.datasets.sgd import read_sgd
from benchmarks.quality.trial import Trial
from benchmarks.results import Row
from callmemory.calls.conversation import Speech, ToolUse, Turn
from callmemory.language.markup import plain
from callmemory.language.patterns import vocabulary
from callmemory.redaction import for_extraction, redact_text, redact_turns
from callmemory.redaction.markers import MARKER
from callmemory.tenants.policy import Policy

_ENTITIES = {"CREDIT_CARD": "cards", "IBAN_CODE": "IBANs", "US_SSN": "SSNs"}
_LABELLED = {
    "recognised": ("recognised English speech", 0.98),
    "es": ("Spanish", 0.95),
    "fr": ("French", 0.95),
    "de": ("German", 0.95),
    "pt": ("Portuguese", 0.95),
}
_JOINING_WORDS = vocabulary("the of and de del el la le du et y do da der die das am und")
"""Left by themselves, they tell nothing of "the 3rd of May"."""
_RENDERINGS = 20
_WORD = re.compile(r"\w+")


async def redaction(trial: Trial) -> list[Row]:
    """In this process, on the functions that consolidation calls: there are thousands of calls."""
    random = Random(0)
    texts = [
        text for path in sorted(trial.folder("presidio").glob("*.json")) for text in _load(path)
    ]
    answers = _verification_answers(trial.folder("evi") / "turns.tsv", random)
    outcomes = {}
    for entity, name in _ENTITIES.items():
        outcomes[f"{name} removed, written"] = _written(texts, entity)
        outcomes[f"{name} removed, spoken"] = _spoken(texts, entity, random)
    outcomes |= {
        "EVI verification answers removed": answers,
        "Presidio texts without a secret, changed": _needless_changes(texts),
        "SGD turns changed": _changes(read_sgd(trial.folder("sgd"))),
        "Harper Valley turns changed": _changes(
            read_harper_valley(trial.folder("harper_valley"), "transcript")
        ),
    }
    return [Row.share(f"Redaction: {name}", list(each)) for name, each in outcomes.items()]


async def secrets(_trial: Trial) -> list[Row]:
    """On the held-out half of each set. Redaction is not told the language."""
    rows: list[Row] = []
    for name, (title, target) in _LABELLED.items():
        calls = read_secret_calls(name, "held_out")
        removed = [gone for call in calls for gone in secrets_removed(call)]
        kept = [whole for call in calls for whole in harmless_kept(call)]
        rows += (
            Row.share(f"Redaction, {title}: secrets removed", removed, at_least=target),
            Row.share(f"Redaction, {title}: harmless numbers kept", kept, at_least=target),
        )
    return rows


def secrets_removed(call: LabelledCall) -> Iterator[bool]:
    """From the transcript, which loses less than what an extractor reads."""
    redacted = redact_turns(call.turns)
    for secret in call.secrets:
        original, after = call.turns[secret.turn].text, _text(redacted[secret.turn])
        yield _is_gone(secret.text, original, after, ignored=_JOINING_WORDS)


def harmless_kept(call: LabelledCall) -> Iterator[bool]:
    """In what an extractor reads, which loses more than the transcript."""
    heard = for_extraction(redact_turns(call.turns))
    return (plain(label.text).text in _text(heard[label.turn]) for label in call.harmless)


def _changes(calls: Iterable[Call]) -> Iterator[bool]:
    for call in calls:
        turns = [(ToolUse if turn["role"] == "tool" else Speech)(**turn) for turn in call.turns]
        yield from (before != after for before, after in _before_and_after(turns))


def _load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _before_and_after(call: list[Turn]) -> Iterator[tuple[Turn, Turn]]:
    return zip(call, redact_turns(call), strict=True)


def _values(texts: list[Any], entity: str) -> Iterator[tuple[str, str, str]]:
    """Each value of this type, between the text before it and the text after it."""
    for text in texts:
        for span in text["spans"]:
            if span["entity_type"] == entity:
                whole, start, end = text["full_text"], span["start_position"], span["end_position"]
                yield whole[:start], whole[start:end], whole[end:]


def _is_gone(secret: str, original: str, redacted: str, ignored: Container[str] = ()) -> bool:
    """No word of the secret is left, beyond those that the rest of the text has too."""
    rest = _WORD.findall(original.replace(secret, " "))
    left = _WORD.findall(MARKER.sub(" ", redacted))
    telling = (word for word in _WORD.findall(secret) if word.lower() not in ignored)
    return all(left.count(word) <= rest.count(word) for word in telling)


def _text(turn: Turn) -> str:
    assert isinstance(turn, Speech)
    return turn.text


def _written(texts: list[Any], entity: str) -> Iterator[bool]:
    for before, value, after in _values(texts, entity):
        yield _is_gone(value, before + value + after, redact_text(before + value + after))


def _spoken(texts: list[Any], entity: str, random: Random) -> Iterator[bool]:
    for before, value, _ in _values(texts, entity):
        for _ in range(_RENDERINGS):
            call = speech.dictate(value, entity, before, random)
            redacted = redact_turns([turn for turn, _ in call])
            yield all(
                _is_gone(secret, turn.text, _text(after))
                for (turn, secret), after in zip(call, redacted, strict=True)
                if secret
            )


def _needless_changes(texts: list[Any]) -> Iterator[bool]:
    secret_types = {*_ENTITIES, "US_DRIVER_LICENSE"}
    for text in texts:
        if secret_types.isdisjoint(span["entity_type"] for span in text["spans"]):
            yield (
                redact_text(text["full_text"], Policy(keep_health_details=True))
                != text["full_text"]
            )


def _verification_answers(path: Path, random: Random) -> Iterator[bool]:
    """One opening, then each item is asked for and asked again. A whole answer must go."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for _, dialogue in groupby(rows, key=lambda row: row["dialogue_id"]):
        call: list[Turn] = []
        opening = random.choice(speech.VERIFICATION_OPENINGS) + " "
        for item, attempts in groupby(dialogue, key=lambda row: row["item"]):
            question = opening + random.choice(speech.VERIFICATION_QUESTIONS[item])
            for attempt in attempts:
                call += speech.agent(question), speech.caller(attempt["transcription"])
                opening, question = "", random.choice(speech.REASKS)
        for before, after in list(_before_and_after(call))[1::2]:
            if _WORD.search(_text(before)):
                yield _is_gone(_text(before), _text(before), _text(after))
