"""Rewrites the tables and the plot of docs/benchmarks.md from benchmarks/results."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.results import HEADINGS, RESULTS, Result, Row, read_results

_DOCS = Path(__file__).parents[1] / "docs"
_TABLE = re.compile(r"(<!-- results: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_COLOURS = {"met": "#2a7f62", "missed": "#c8452d", "": "#9aa0a6"}


def with_tables(page: str, results: Path) -> str:
    """Between each pair of markers goes the table of the file that the first one names."""
    return _TABLE.sub(
        lambda found: f"{found[1]}{_table(read_results(results / f'{found[2]}.json'))}\n{found[3]}",
        page,
    )


def _table(results: Mapping[str, Result]) -> str:
    if not results:
        return "Not measured."
    rows = [
        (*row.cells, f"`{name}`{' (quick)' if result.quick else ''}")
        for name, result in results.items()
        for row in result.rows
    ]
    headings = (*HEADINGS, "`--only`")
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows)]
    occasions = sorted({f"{each.taken_on} on {each.machine}" for each in results.values()})
    return "\n".join([*lines, "", f"Taken {'; and '.join(occasions)}."])


def plot() -> Figure:
    hits = [row for row in _rows("quality-builtin") if row.name.startswith("LoCoMo")]
    ratios = [row for row in _rows("speed") if row.target and row.unit == "ratio"]
    panels = {"Finding the right memory": hits, "Speed, as a ratio within one run": ratios}
    panels = {title: rows for title, rows in panels.items() if rows}
    heights = [len(rows) + 2 for rows in panels.values()]
    figure = Figure(figsize=(9, 0.32 * sum(heights)), layout="constrained")
    grid = figure.add_gridspec(len(panels), height_ratios=heights)
    for place, (title, rows) in enumerate(panels.items()):
        _bars(figure.add_subplot(grid[place]), title, rows)
    return figure


def _rows(file: str) -> list[Row]:
    results = read_results(RESULTS / f"{file}.json")
    return [row for result in results.values() for row in result.rows]


def _bars(axes: Axes, title: str, rows: Sequence[Row]) -> None:
    for place, row in enumerate(rows):
        length, target = row.figure or 0, row.at_most or row.at_least
        axes.barh(row.name, length, height=0.65, color=_COLOURS[row.verdict])
        if target:
            axes.vlines(target, place - 0.45, place + 0.45, color="black")
        label = f"  {row.written}" + (f" (target: {row.target})" if target else "")
        axes.text(max(length, target or 0), place, label, va="center", fontsize=9)
    axes.set_title(title, loc="left", fontsize=11)
    axes.margins(x=0.55)
    axes.invert_yaxis()
    axes.set_xticks([])
    axes.tick_params(length=0, labelsize=9)
    axes.spines[["top", "right", "bottom"]].set_visible(False)


if __name__ == "__main__":
    path = _DOCS / "benchmarks.md"
    path.write_text(with_tables(path.read_text(encoding="utf-8"), RESULTS), encoding="utf-8")
    plot().savefig(
        _DOCS / "benchmarks.png", bbox_inches="tight", dpi=130, metadata={"Software": None}
    )
