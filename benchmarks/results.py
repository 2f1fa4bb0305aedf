"""Figures with their targets, and the files that keep them."""

import math
import platform
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal, Self

import psutil
from pydantic import BaseModel, Field, TypeAdapter, field_validator

RESULTS = Path(__file__).parent / "results"

_FORMATS = {
    "ratio": "{:.2f}x",
    "share": "{:.1%}",
    "score": "{:.3f}",
    "count": "{:,.0f}",
    "ms": "{:.1f} ms",
    "MB": "{:.0f} MB",
    "dollars": "${:.4f}",
}
Unit = Literal["ratio", "share", "score", "count", "ms", "MB", "dollars"]


class Row(BaseModel):
    name: str
    figure: float | None
    """None if too many answers were degraded or failed for there to be one."""
    unit: Unit
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @field_validator("figure")
    @classmethod
    def _only_finite(cls, figure: float | None) -> float | None:
        return figure if figure is not None and math.isfinite(figure) else None

    @classmethod
    def share(cls, name: str, outcomes: Sequence[bool], **targets: float) -> Self:
        return cls.fraction(name, sum(outcomes), len(outcomes), **targets)

    @classmethod
    def fraction(cls, name: str, part: int, whole: int, **targets: float) -> Self:
        figure = part / whole if whole else None
        return cls(
            name=name, figure=figure, unit="share", detail=f"{part:,} of {whole:,}", **targets
        )

    @property
    def target(self) -> str:
        if self.at_most is not None:
            return f"at most {self._in_unit(self.at_most)}"
        return "" if self.at_least is None else f"at least {self._in_unit(self.at_least)}"

    @property
    def verdict(self) -> Literal["met", "missed", ""]:
        if not self.target:
            return ""
        lowest = -math.inf if self.at_least is None else self.at_least
        highest = math.inf if self.at_most is None else self.at_most
        return "met" if self.figure is not None and lowest <= self.figure <= highest else "missed"

    @property
    def written(self) -> str:
        return "none" if self.figure is None else self._in_unit(self.figure)

    @property
    def cells(self) -> tuple[str, ...]:
        return self.name, self.target, self.written, self.verdict, self.detail

    def _in_unit(self, value: float) -> str:
        return _FORMATS[self.unit].format(value)


HEADINGS = ("Measure", "Target", "Figure", "Result", "Detail")


def _this_machine() -> str:
    gigabytes = psutil.virtual_memory().total / 2**30
    return (
        f"{platform.system()} {platform.machine()}, {psutil.cpu_count()} cores, "
        f"{gigabytes:.0f} GB, Python {platform.python_version()}"
    )


class Result(BaseModel):
    """Of one measure."""

    rows: list[Row]
    seconds: int
    quick: bool
    taken_on: date = Field(default_factory=lambda: datetime.now(UTC).date())
    machine: str = Field(default_factory=_this_machine)


_FILE = TypeAdapter(dict[str, Result])


def read_results(path: Path) -> dict[str, Result]:
    return _FILE.validate_json(path.read_bytes()) if path.exists() else {}


def record(path: Path, measure: str, result: Result, order: Sequence[str]) -> None:
    """Replace this measure's result, and keep those of the others."""
    results = read_results(path) | {measure: result}
    ordered = {name: results[name] for name in order if name in results}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_FILE.dump_json(ordered, indent=2) + b"\n")
