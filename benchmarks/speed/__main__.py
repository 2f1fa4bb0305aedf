"""make bench"""

import argparse

from benchmarks import command
from benchmarks.harness.lab import isolate_environment, open_lab
from benchmarks.speed.bench import Bench
from benchmarks.speed.calls import prepare, under_load, whole_calls
from benchmarks.speed.deleting import topic_deletion
from benchmarks.speed.neighbour import neighbour
from benchmarks.speed.recall import bounded_recall, recall

MEASURES = {
    measure.__name__: measure
    for measure in (
        recall,
        bounded_recall,
        prepare,
        whole_calls,
        under_load,
        neighbour,
        topic_deletion,
    )
}


async def bench(options: argparse.Namespace) -> None:
    isolate_environment()
    async with open_lab() as lab:
        await command.take(MEASURES, Bench(lab, quick=options.quick), options, "speed")


command.run(bench(command.parser_for("benchmarks.speed", MEASURES).parse_args()))
