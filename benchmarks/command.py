"""What the two commands share: their options, and taking each measure in turn."""

import argparse
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from pathlib import Path
from typing import Any, TypeVar

import uvloop
from rich.console import Console
from rich.table import Table
from rich.text import Text

from benchmarks.results import HEADINGS, RESULTS, Result, Row, record
from callmemory.errors import SetupError

Setting = TypeVar("Setting")
Measure = Callable[[Setting], Awaitable[list[Row]]]

_COLOURS = {"met": "green", "missed": "red"}
_out = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 200)


def parser_for(program: str, measures: Mapping[str, object]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m {program}")
    parser.add_argument(
        "--only",
        action="extend",
        nargs="+",
        choices=list(measures),
        metavar="NAME",
        help=f"take only these of: {', '.join(measures)}",
    )
    parser.add_argument(
        "--quick", action="store_true", help="a small run, which only shows that the measures work"
    )
    parser.add_argument(
        "--json",
        type=Path,
        metavar="FILE",
        help="by default in benchmarks/results, or for a quick run in the temporary folder",
    )
    return parser


async def take(
    measures: Mapping[str, Measure[Setting]],
    setting: Setting,
    options: argparse.Namespace,
    file_name: str,
) -> None:
    """Each result is printed and written as it comes, so a run that is cut short keeps them."""
    folder = Path(tempfile.gettempdir(), "callmemory-quick") if options.quick else RESULTS
    path = options.json or folder / f"{file_name}.json"
    for name in options.only or measures:
        began = time.monotonic()
        rows = await measures[name](setting)
        result = Result(rows=rows, seconds=round(time.monotonic() - began), quick=options.quick)
        record(path, name, result, list(measures))
        _out.print(_table(name, result))
    _out.print(f"The figures are in {path}.")
    if path.parent == RESULTS:
        _out.print("`python -m benchmarks.page` puts them in docs/benchmarks.md.")


def run(work: Coroutine[Any, Any, None]) -> None:
    try:
        uvloop.run(work)
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _table(name: str, result: Result) -> Table:
    title = f"{name} ({result.seconds} s{', quick' if result.quick else ''})"
    table = Table(*HEADINGS, title=title, title_justify="left")
    for row in result.rows:
        table.add_row(*(Text(cell, style=_COLOURS.get(cell, "")) for cell in row.cells))
    return table
