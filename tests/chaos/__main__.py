"""make chaos"""

import argparse
import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

from tests.chaos.run import run

UNDEGRADED = 0.8
"""A run in which most calls take the fallback would say little of the usual path."""

parser = argparse.ArgumentParser(prog="python -m tests.chaos")
parser.add_argument("--calls", type=int, default=1000)
parser.add_argument("--faults", type=int, default=100)
parser.add_argument(
    "--pause", type=float, default=1.0, help="mean seconds between a call's requests"
)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument(
    "--unguarded", action="store_true", help="take the fence out; the run must fail"
)
options = parser.parse_args()

folder = Path(tempfile.mkdtemp(prefix="callmemory-chaos-"))
print(f"Logs are in {folder} until the run has passed.")
tally = asyncio.run(
    run(
        folder,
        calls=options.calls,
        faults=options.faults,
        seed=options.seed,
        pause=options.pause,
        entry_point="tests.chaos.unguarded" if options.unguarded else "gateway.cli.main",
        report=lambda line: print(line, flush=True),
    )
)
print(*(f"{count:6} {name}" for name, count in sorted(tally.counts.items())), sep="\n")
for down, count in tally.degraded.most_common():
    print(f"{count:6} greetings degraded with {down} down")
print(f"{tally.undegraded_share:6.0%} of greetings undegraded, of the {UNDEGRADED:.0%} required")
print(*tally.violations[:20], f"{len(tally.violations):6} violations", sep="\n")
if tally.violations or tally.undegraded_share < UNDEGRADED:
    sys.exit(1)
shutil.rmtree(folder)
