"""Has the verdicts that `verification` replays written afresh, by any model that can edit files.

`ask DIR` writes the product's second requests, `check DIR` tests the form of the replies, and
`collect DIR` stores them. Whoever writes the replies must not have seen the labelled calls.
"""

import argparse
import json
import sys
from pathlib import Path

from pydantic import ValidationError

from benchmarks import command
from benchmarks.datasets.call import Json
from benchmarks.harness.lab import isolate_environment, open_lab
from benchmarks.quality import verification
from benchmarks.quality.scripted_model import ScriptedModel, scripted_model
from callmemory.extraction.model.review import Findings

_INSTRUCTIONS = """\
You stand in for the model behind an API. Each file {folder}/requests/NNN.txt is one request: a user
message, sent with the system prompt below. Treat each on its own. Read it, and write your reply,
one JSON object that fits the schema below and nothing else, to {folder}/replies/NNN.json.

Judge each statement yourself, by reading. Open no file but this one and your requests.

To test the form of your replies, which says nothing of whether they are right:
    cd {root} && .venv/bin/python -m benchmarks.quality.record_verdicts check {folder} NNN...

======== SYSTEM PROMPT ========
{prompt}
======== SCHEMA ========
{schema}
"""


async def ask(folder: Path) -> None:
    isolate_environment()
    async with open_lab() as lab, scripted_model(lab) as model:
        calls = verification.read_lines(verification.CALLS)
        requests = [await _second_request(model, call) for call in calls]
    _write_requests(folder, requests)


async def _second_request(model: ScriptedModel, call: Json) -> Json:
    await model.consolidate(call, verification.first_reply(call), verification.all_sound)
    return model.exchanges[-1][0]


def _write_requests(folder: Path, requests: list[Json]) -> None:
    for name in ("requests", "replies"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, request in enumerate(requests, 1):
        path = folder / "requests" / f"{number:03}.txt"
        path.write_text(request["messages"][0]["content"] + "\n", encoding="utf-8")
    instructions = _INSTRUCTIONS.format(
        folder=folder,
        root=Path(__file__).parents[2],
        prompt=requests[0]["system"][0]["text"],
        schema=json.dumps(requests[0]["output_config"]["format"]["schema"]),
    )
    (folder / "INSTRUCTIONS.txt").write_text(instructions, encoding="utf-8")


def _exchange(folder: Path, number: int) -> tuple[Json, Findings]:
    """Fails as the product would on a reply of the wrong form."""
    document = json.loads((folder / "requests" / f"{number:03}.txt").read_bytes())
    reply = Findings.model_validate_json((folder / "replies" / f"{number:03}.json").read_bytes())
    if [v.claim for v in reply.verdicts] != [s["index"] for s in document["incoming"]]:
        raise ValueError("Give one verdict for each incoming statement, in order.")
    for v in reply.verdicts:
        is_kept = v.finding in {"sound", "reworded"}
        if (v.finding == "reworded") != (v.reworded is not None):
            raise ValueError(f"{v.claim}: `reworded` goes with that finding, and no other.")
        if not all(0 <= target < v.claim for target in v.targets):
            raise ValueError(f"{v.claim}: a target must be lower than `claim`.")
        if (v.action != "add" and not v.targets) if is_kept else v.action != "discard":
            raise ValueError(f"{v.claim}: the action lacks a target, or does not fit the finding.")
    return document, reply


def check(folder: Path, numbers: list[int]) -> None:
    faults = []
    for number in numbers or sorted(int(path.stem) for path in folder.glob("requests/*.txt")):
        try:
            _exchange(folder, number)
        except (OSError, ValidationError, ValueError) as fault:
            faults.append(f"{number:03}: {fault}")
    if faults:
        sys.exit("\n".join(faults))
    print("Every reply is well formed.")


def collect(folder: Path) -> None:
    lines = []
    for number, call in enumerate(verification.read_lines(verification.CALLS), 1):
        document, reply = _exchange(folder, number)
        names = verification.names_in(document, call)
        verdicts = {
            name: v.model_dump(mode="json", exclude={"claim"})
            | {"targets": [names[target] for target in v.targets]}
            for name, v in zip(names, reply.verdicts, strict=True)
        }
        lines.append(json.dumps(verdicts, ensure_ascii=False) + "\n")
    verification.VERDICTS.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["ask", "check", "collect"])
    parser.add_argument("folder", type=lambda name: Path(name).resolve(), metavar="DIR")
    parser.add_argument("numbers", type=int, nargs="*", metavar="NNN", help="check only these")
    options = parser.parse_args()
    if options.step == "ask":
        command.run(ask(options.folder))
    elif options.step == "check":
        check(options.folder, options.numbers)
    else:
        collect(options.folder)
