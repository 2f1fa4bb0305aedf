"""What a good model would make of the workload's calls: two statements, a booking, a summary."""

from itertools import pairwise

from benchmarks.datasets.call import Json
from benchmarks.harness.model import document_in
from benchmarks.speed.workload import INVITATION

_UNSET = dict.fromkeys(("about", "field", "value", "starts_on", "expires_on", "due_at", "key"))


def reply_to(body: Json) -> Json:
    document = document_in(body)
    return _findings(document) if "incoming" in document else _notes(document["turns"])


def _notes(turns: list[Json]) -> Json:
    facts = [
        _fact(turn, f"Said: {turn['text']}", turn["text"], "caller")
        for before, turn in pairwise(turns)
        if before.get("text") == INVITATION
    ]
    booking = next(turn for turn in turns if turn["role"] == "tool")
    booked = turns[-1]["text"].replace("You're booked", "Booked")
    return {
        "language": "en",
        "secrets": [],
        "requests": [],
        "facts": [*facts, _fact(booking, booked, booking["name"], "system")],
        "summary_turns": [booking["turn"], turns[-1]["turn"]],
        "summary": f"Rang about a hotel. {booked}",
        "resolved": True,
    }


def _fact(turn: Json, text: str, quote: str, confirmed_by: str) -> Json:
    citation = {"turns": [turn["turn"]], "quote": quote, "confirmed_by": confirmed_by}
    return {"text": text, "kind": "fact", "status": "open", **citation, **_UNSET}


def _findings(document: Json) -> Json:
    sound = {"finding": "sound", "reworded": None}
    new: Json = {"action": "add", "targets": [], "merged": None, "reason": "new"}
    return {
        "verdicts": [{"claim": claim["index"], **sound, **new} for claim in document["incoming"]],
        "summary": document.get("summary", {}).get("text", ""),
    }
