"""The examples for each head, made from the model-written, model-labelled files beside this."""

import csv
import random
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from callmemory.extraction.builtin import heads
from callmemory.extraction.builtin.classifier import Label, Stage
from callmemory.extraction.builtin.heads import Features, bare
from callmemory.extraction.builtin.statements import STANDING
from callmemory.search.port import Vector

Embed = Callable[[str], Vector]

_CLAUSES = Path(__file__).with_name("clauses.tsv")
_DURATIONS = Path(__file__).with_name("durations.tsv")
_LABELS: dict[str, Collection[str]] = {
    "clause": set(Label),
    "promise": {"promise", "talk"},
    "reply": {"accepts", "declines"},
    "status": set(Stage),
    "word": {"name", "word"},
}
_COMMON_WORDS = 250
_RUNS_OF_EACH_ROW = 3
_SHORTEST_CLAUSE = 4
_JOINING_WORDS = ("",) * 8 + ("and", "and", "but", "so", "oh and", "also", "yeah", "okay")
_SENTENCE_OR_SUBJECT = re.compile(
    r"[.?!] |, (?=(?:(?:and|but|so) )?(?:I|we|he|she|it|they|that|there|you|my|the)\b)"
    r"| (?=(?:and|but|so) (?:I|we|he|she|it|they)\b)"
)


class Row(NamedTuple):
    label: str
    clause: str
    question: str = ""


class Example(NamedTuple):
    label: str
    features: Features
    group: int
    """Examples made from one row stay on the same side of a cross-validation."""


def read_rows() -> list[Row]:
    rows = _read(_CLAUSES)
    if unknown := {row.label for row in rows}.difference(*_LABELS.values()):
        raise SystemExit(f"{_CLAUSES} has labels that no head knows: {sorted(unknown)}")
    return rows


def common_words(rows: Sequence[Row]) -> list[str]:
    said = [row for row in rows if row.label not in _LABELS["status"]]
    return [word for word, _ in _word_counts(said).most_common(_COMMON_WORDS)]


def examples(rows: Sequence[Row], embed: Embed) -> dict[str, list[Example]]:
    common = set(common_words(rows))
    by_head = {
        head: list(_clauses([row for row in rows if row.label in _LABELS[head]], embed, common))
        for head in ("clause", "promise", "reply", "status")
    }
    spoken = [row for row in rows if row.label not in {*_LABELS["word"], *Stage}]
    return by_head | {
        "duration": list(_clauses(_durations(rows), embed, common)),
        "word": list(_words(rows, embed)),
        "boundary": list(_boundaries(spoken, common)),
    }


def _read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return [Row(**row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def _durations(rows: Sequence[Row]) -> list[Row]:
    """Only a fact, a preference or a constraint lasts, and `durations.tsv` has the last word."""
    said = (row for row in rows if row.label in _LABELS["clause"])
    labels = {row.clause: "lasting" if row.label in STANDING else "passing" for row in said}
    labels |= {row.clause: row.label for row in _read(_DURATIONS)}
    return [Row(label, clause) for clause, label in labels.items()]


def _word_counts(rows: Sequence[Row]) -> Counter[str]:
    return Counter(word for row in rows for word in bare(row.clause).split())


def _clauses(rows: Sequence[Row], embed: Embed, common: Collection[str]) -> Iterator[Example]:
    for group, (label, clause, question) in enumerate(rows):
        text, asked = bare(clause), embed(bare(question)) if question else None
        yield Example(label, heads.clause_features(text, embed(text), asked, common), group)


def _words(rows: Sequence[Row], embed: Embed) -> Iterator[Example]:
    """The listed names and words, and all words that recur in cased rows without a capital."""
    listed = {row.clause: row.label for row in rows if row.label in _LABELS["word"]}
    proper = {bare(word) for row in rows for word in re.findall(r"(?<=\w )[A-Z]\w+", row.clause)}
    cased = _word_counts([row for row in rows if row.clause[0].isupper()])
    plain = {w: "word" for w, count in cased.items() if count > 1 and w not in proper}
    for group, (word, label) in enumerate((plain | listed).items()):
        yield Example(label, heads.word_features(word, embed(word)), group)


def _boundaries(rows: Sequence[Row], common: Collection[str]) -> Iterator[Example]:
    """Punctuated rows are run together and stripped, so where each clause starts is known."""
    chance = random.Random(0)
    written = [_SENTENCE_OR_SUBJECT.split(row.clause) for row in rows if row.clause[0].isupper()]
    # A short answer would teach that any noun may start a clause.
    whole = [parts for parts in written if len(parts[0].split()) >= _SHORTEST_CLAUSE]
    for group, first in enumerate(written):
        for _ in range(_RUNS_OF_EACH_ROW):
            following, *rest = chance.choice(whole)
            said: list[str] = []
            starts = set()
            for clause in (*first, f"{chance.choice(_JOINING_WORDS)} {following}", *rest):
                starts.add(len(said))
                said += bare(clause).split()
            own = len(bare(" ".join(first)).split())
            for at in range(1, min(own + 3, len(said))):
                label = "start" if at in starts else "inside"
                yield Example(label, heads.boundary_features(said, at, common), group)
