"""What the data folder holds, and where each part is published."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from callmemory.errors import SetupError


class Source(NamedTuple):
    files: str
    published: str


SOURCES = {
    "locomo": Source("*.json", "data/locomo10.json of github.com/snap-research/locomo"),
    "sgd": Source(
        "*.jsonl",
        "dev/dialogues_*.json of github.com/google-research-datasets/"
        "dstc8-schema-guided-dialogue, one dialogue to a line",
    ),
    "longmemeval": Source("*.json", "the oracle split of github.com/xiaowu0162/LongMemEval"),
    "harper_valley": Source(
        "transcript/*.json",
        "data/transcript of github.com/cricketclub/gridspace-stanford-harper-valley",
    ),
    "presidio": Source(
        "*.json", "data/synth_dataset_v2.json of github.com/microsoft/presidio-research"
    ),
    "evi": Source(
        "turns.tsv",
        "the English turns of github.com/PolyAI-LDN/evi-paper, with the columns dialogue_id, "
        "transcription and item (postcode, name or dob)",
    ),
}


def require(data: Path | None, names: Collection[str]) -> None:
    missing = [
        f"  {Path(data or 'DIR', name, source.files)}: {source.published}"
        for name, source in SOURCES.items()
        if name in names and (data is None or not any((data / name).glob(source.files)))
    ]
    if missing:
        opening = "The evaluation reads public data from a folder: make eval DATA=DIR. Missing:"
        raise SetupError("missing_data", "\n".join([opening, *missing]))
