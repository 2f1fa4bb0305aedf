"""Results that are reused within one piece of work, and are let go with it.

A lasting cache would hold callers' words after they were forgotten.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")

_results: ContextVar[dict[Hashable, Any]] = ContextVar("results")


@contextmanager
def reusing() -> Iterator[None]:
    """Reaches into `asyncio.to_thread` too."""
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def once(work: Callable[[str], Result], text: str) -> Result:
    """`work(text)`. Inside `reusing` the result is shared, so it must not be changed."""
    results = _results.get({})
    if (work, text) not in results:
        results[work, text] = work(text)
    result: Result = results[work, text]
    return result
