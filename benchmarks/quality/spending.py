"""How a set of calls went: how many failed, and what the model used and cost."""

from collections.abc import Sequence

from benchmarks.datasets.call import Json
from benchmarks.results import Row
from callmemory.extraction.port import Usage

# Dollars for a million tokens in and out. Cached input is priced in full, as usage does not
# tell it apart.
PRICES = {
    "claude-haiku-5-5": (0.10, 0.50),
    "claude-sonnet-5-5": (2.0, 10.0),
    "claude-sonnet-5-6": (2.0, 10.0),
}


def spending(name: str, states: Sequence[Json], model: str) -> list[Row]:
    failed = sum(state["status"] == "failed" for state in states)
    rows = [Row.fraction(f"{name}: calls that failed", failed, len(states))] if failed else []
    usage = sum((Usage(**state["usage"]) for state in states), Usage())
    if not usage.requests:
        return rows
    tokens = Row(
        name=f"{name}: tokens a call",
        figure=(usage.input_tokens + usage.output_tokens) / len(states),
        unit="count",
        detail=f"{usage.input_tokens:,} in and {usage.output_tokens:,} out, "
        f"in {usage.requests:,} requests for {len(states):,} calls",
    )
    return [*rows, tokens, _cost(f"{name}: cost of 1,000 calls", usage, len(states), model)]


def _cost(name: str, usage: Usage, calls: int, model: str) -> Row:
    if model not in PRICES:
        return Row(name=name, figure=None, unit="dollars", detail=f"no price is known for {model}")
    price_in, price_out = PRICES[model]
    dollars = (usage.input_tokens * price_in + usage.output_tokens * price_out) / 1e6
    detail = f"{model}; this run cost ${dollars:.4f}"
    return Row(name=name, figure=1000 * dollars / calls, unit="dollars", detail=detail)
