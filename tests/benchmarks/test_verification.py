"""The replayed verdicts are matched to facts by name, and a fact is scored by what became of it."""

import json

from benchmarks.quality import verification
from callmemory.extraction.model.facts import Notes


def facts(*texts):
    cited = {"kind": "fact", "turns": [0], "quote": "", "confirmed_by": "caller"}
    return [{"text": text} | cited for text in texts]


CALL = {
    "language": "en",
    "started_at": "2026-03-10T09:00:00Z",
    "facts": facts("Owns a van", "Lives in Leeds", "Keeps bees"),
    "wrong": facts("Wants autopay", "Has a red dog", "Plays the tuba"),
}


class Product:
    """Loses the fact about Leeds before the second request, and obeys the verdicts on the rest."""

    async def consolidate(self, call, _first, second):
        texts = [f["text"] for f in call["facts"] + call["wrong"] if "Leeds" not in f["text"]]
        verdicts = second({"incoming": [{"text": text} for text in texts]})["verdicts"]
        dropped = [texts[v["claim"]] for v in verdicts if v["action"] == "discard"]
        return {"status": "done", "discarded": [{"text": text} for text in dropped]}, []


async def test_a_fact_with_no_recorded_verdict_counts_against_the_product():
    verdicts = {
        "true 0": verification.SOUND,
        "wrong 0": verification.SOUND | {"finding": "unsupported", "action": "discard"},
        "wrong 1": verification.SOUND | {"finding": "reworded", "reworded": {"text": "Has a dog"}},
    }

    rows = verification.score(await verification.fates(Product(), CALL, verdicts))

    assert [row.detail for row in rows] == ["1 of 3"] * 3 + ["0 of 3", "1 of 3", "0 of 3"]


def test_a_first_reply_fits_the_products_schema_and_hides_the_labels():
    for call in verification.read_lines(verification.TUNING_CALLS):
        reply = json.dumps(verification.first_reply(call))
        assert len(Notes.model_validate_json(reply).facts) == len(call["facts"] + call["wrong"])
        assert '"fault":' not in reply
