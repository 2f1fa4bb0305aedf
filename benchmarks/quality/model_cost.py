"""What extraction by a model costs, from the size of the product's real requests.

The replies are scripted, and tokens are estimated from bytes: Claude's tokenizer is not public.
"""

import json

from benchmarks.datasets.call import Json
from benchmarks.quality import verification
from benchmarks.quality.scripted_model import scripted_model
from benchmarks.quality.spending import PRICES
from benchmarks.quality.trial import Trial
from benchmarks.results import Row

_BYTES_IN_A_TOKEN = 3
_KNOWN_MEMORIES = 15
_CACHED_PRICE = 0.1
"""As a share of the price of input."""
_MODELS = ("claude-haiku-5-5", "claude-sonnet-5-6")


async def model_cost(trial: Trial) -> list[Row]:
    every = verification.read_lines(verification.TUNING_CALLS)
    known = [fact["text"] for call in every for fact in call["facts"]][-_KNOWN_MEMORIES:]
    calls = trial.some(every)
    async with scripted_model(trial.lab) as model:
        for call in calls:
            await model.consolidate(call, _first_reply(call), verification.all_sound, known)

    def tokens(texts: list[object]) -> float:
        written = (t if isinstance(t, str) else json.dumps(t, ensure_ascii=False) for t in texts)
        return sum(len(text.encode()) for text in written) / _BYTES_IN_A_TOKEN / len(calls)

    bodies = [body for body, _ in model.exchanges]
    fixed = tokens([b["system"][0]["text"] for b in bodies] + [b["output_config"] for b in bodies])
    own = tokens([body["messages"][0]["content"] for body in bodies])
    out = tokens([reply for _, reply in model.exchanges])
    turns = sum(len(call["turns"]) for call in calls) / len(calls)
    rows = [
        Row(
            name="Model: tokens a call, estimated",
            figure=fixed + own + out,
            unit="count",
            detail=f"{fixed:,.0f} of fixed prompts, {own:,.0f} other input and {out:,.0f} out; "
            f"{len(bodies)} requests for {len(calls)} calls of {turns:.0f} turns",
        )
    ]
    for name in _MODELS:
        price_in, price_out = PRICES[name]
        rest = own * price_in + out * price_out
        cached = (fixed * price_in * _CACHED_PRICE + rest) / 1000
        rows.append(
            Row(
                name=f"Model: 1,000 calls with {name}, estimated",
                figure=(fixed * price_in + rest) / 1000,
                unit="dollars",
                detail=f"${cached:.2f} with prompts cached",
            )
        )
    return rows


def _first_reply(call: Json) -> Json:
    """Two of its facts stand in for the summary."""
    summary = " ".join(fact["text"] for fact in call["facts"][:2])
    return verification.first_reply({**call, "wrong": []}) | {"summary": summary}
