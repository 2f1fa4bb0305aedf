"""Measures what redaction removes and what it leaves: `python -m benchmarks.redaction DATA_DIR`."""

import argparse
import csv
import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks import redaction_speech as speech
from callmemory.conversation import Speech, ToolUse, Turn
from callmemory.redaction import redact_text, redact_turns
from callmemory.redaction.markers import MARKER

_ENTITIES = {"CREDIT_CARD": "cards", "IBAN_CODE": "IBANs", "US_SSN": "SSNs"}
_RENDERINGS = 20
_WORD = re.compile(r"\w+")


class Rate(NamedTuple):
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterator[bool]) -> "Rate":
        results = list(outcomes)
        return cls(sum(results), len(results))

    @property
    def share(self) -> float:
        return self.hits / self.total


def measure(data: Path, seed: int = 0) -> dict[str, Rate]:
    random = Random(seed)
    texts = [text for path in sorted(data.glob("presidio/*.json")) for text in _load(path)]
    rates: dict[str, Rate] = {}
    for entity, name in _ENTITIES.items():
        rates[f"{name} removed, written"] = Rate.of(_written(texts, entity))
        rates[f"{name} removed, spoken"] = Rate.of(_spoken(texts, entity, random))
    rates["presidio texts without a secret changed"] = Rate.of(_needless_changes(texts))
    rates["evi answers removed"] = Rate.of(_verification_answers(data / "evi/turns.tsv", random))
    sgd = [pair for call in _sgd_calls(data / "sgd") for pair in _before_and_after(call)]
    for name, kind in (("speech", Speech), ("tool", ToolUse)):
        rates[f"sgd {name} turns changed"] = Rate.of(a != b for a, b in sgd if isinstance(a, kind))
    rates["harper valley turns changed"] = Rate.of(
        a != b for call in _bank_calls(data / "harper_valley") for a, b in _before_and_after(call)
    )
    return rates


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


def _is_gone(secret: str, original: str, redacted: str) -> bool:
    """No word of the secret is left, beyond those that the rest of the text has too."""
    rest = _WORD.findall(original.replace(secret, " "))
    left = _WORD.findall(MARKER.sub(" ", redacted))
    return all(left.count(word) <= rest.count(word) for word in _WORD.findall(secret))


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
            yield redact_text(text["full_text"], keep_health=True) != text["full_text"]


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


def _sgd_calls(folder: Path) -> Iterator[list[Turn]]:
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield [turn for raw in json.loads(line)["turns"] for turn in _sgd_turns(raw)]


def _sgd_turns(raw: Any) -> Iterator[Turn]:
    for frame in raw["frames"]:
        if call := frame.get("service_call"):
            arguments, result = call["parameters"], frame.get("service_results")
            yield ToolUse(name=call["method"], status="ok", arguments=arguments, result=result)
    yield (speech.caller if raw["speaker"] == "USER" else speech.agent)(raw["utterance"])


def _bank_calls(folder: Path) -> Iterator[list[Turn]]:
    for path in sorted(folder.glob("transcript/*.json")):
        yield [Speech(role=part["speaker_role"], text=part["transcript"]) for part in _load(path)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds presidio/, evi/, sgd/ and harper_valley/")
    parser.add_argument("--seed", type=int, default=0, help="chooses the spoken renderings")
    arguments = parser.parse_args()
    for name, rate in measure(arguments.data, arguments.seed).items():
        print(f"{name:<42}{rate.share:>8.2%}  ({rate.hits} of {rate.total})")


if __name__ == "__main__":
    main()
