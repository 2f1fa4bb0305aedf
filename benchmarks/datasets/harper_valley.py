"""Harper Valley (Wu, Nafziger, Scodary and Maas; CC BY 4.0): role-played calls to a bank."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from benchmarks.datasets.call import Call


def read_harper_valley(
    folder: Path, kind: Literal["human_transcript", "transcript"] = "human_transcript"
) -> list[Call]:
    """One turn for each segment, as people or the recogniser transcribed it."""
    calls = []
    for path in sorted((folder / "transcript").glob("*.json")):
        segments = json.loads(path.read_bytes())
        started_at = datetime.fromtimestamp(segments[0]["start_timestamp_ms"] / 1000, UTC)
        turns = [{"role": s["speaker_role"], "text": s[kind]} for s in segments if s[kind].strip()]
        calls.append(Call(path.stem, started_at, turns))
    return calls
