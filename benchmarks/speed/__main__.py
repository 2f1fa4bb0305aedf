"""make bench"""

import argparse

from benchmarks import command
from benchmarks.harness.lab import isolate_environment, open_lab
from benchmarks.speed.bench import Bench
from benchmarks.speed.busy import busy
from benchmarks.speed.calls import prepare, whole_calls
from benchmarks.speed.deleting import topic_deletion
from benchmarks.speed.growth import large_profile, long_call
from benchmarks.speed.recall import first_recall, many_callers, recall
from benchmarks.speed.resident import resident

MEASURES = {
    measure.__name__: measure
    for measure in (
        *(recall, first_recall, prepare, whole_calls, many_callers),
        *(busy, long_call, large_profile, topic_deletion, resident),
    )
}


async def bench(options: argparse.Namespace) -> None:
    isolate_environment()
    async with open_lab() as lab:
        await command.take(MEASURES, Bench(lab, quick=options.quick), options, "speed")


command.run(bench(command.parser_for("benchmarks.speed", MEASURES).parse_args()))
