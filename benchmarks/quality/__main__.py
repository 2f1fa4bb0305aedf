"""make eval"""

import argparse
import tempfile
from contextlib import aclosing
from pathlib import Path

from benchmarks import command
from benchmarks.datasets.folders import require
from benchmarks.harness.lab import isolate_environment, open_lab
from benchmarks.quality.brief import brief
from benchmarks.quality.citing import citing
from benchmarks.quality.locomo import inferred, locomo, mem0
from benchmarks.quality.longmemeval import longmemeval
from benchmarks.quality.model_cost import model_cost
from benchmarks.quality.reconciliation import reconciliation
from benchmarks.quality.redaction import redaction, secrets
from benchmarks.quality.remembered import remembered
from benchmarks.quality.sgd import sgd
from benchmarks.quality.spoken_requests import spoken_requests
from benchmarks.quality.topic_deletion import topic_deletion
from benchmarks.quality.trial import Trial
from benchmarks.quality.verification import verification
from callmemory.settings import Settings

_READS: dict[command.Measure[Trial], list[str]] = {
    locomo: ["locomo"],
    mem0: ["locomo"],
    inferred: ["locomo"],
    brief: [],
    sgd: ["sgd"],
    reconciliation: [],
    citing: [],
    verification: [],
    model_cost: [],
    topic_deletion: [],
    spoken_requests: [],
    longmemeval: ["longmemeval"],
    redaction: ["presidio", "evi", "sgd", "harper_valley"],
    secrets: [],
    remembered: ["harper_valley", "sgd"],
}
MEASURES = {measure.__name__: measure for measure in _READS}


async def evaluate(options: argparse.Namespace) -> None:
    chosen = [MEASURES[name] for name in options.only or MEASURES]
    require(options.data, {folder for measure in chosen for folder in _READS[measure]})
    isolate_environment()
    settings = Settings.load()
    extractor = settings.chosen_extractor
    print(f"Extractor: {settings.model_name or extractor}")
    async with open_lab() as lab:
        data = options.data or Path()
        trial = Trial(lab, data, options.quick, settings.model_name or "", options.remembered)
        async with aclosing(trial):
            await command.take(MEASURES, trial, options, f"quality-{extractor}")


parser = command.parser_for("benchmarks.quality", MEASURES)
parser.add_argument("data", type=Path, nargs="?", metavar="DIR", help="holds the public data sets")
parser.add_argument(
    "--remembered",
    type=Path,
    metavar="FILE",
    default=Path(tempfile.gettempdir(), "callmemory-remembered.md"),
    help="where the measure `remembered` writes every memory; %(default)s by default",
)
command.run(evaluate(parser.parse_args()))
