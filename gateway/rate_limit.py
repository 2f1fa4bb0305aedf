"""How many requests one key may make of one gateway in a second."""

import time
from collections import Counter

from callmemory.errors import RateLimitedError
from callmemory.tenants.tenant import Actor


class RateLimit:
    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._second = 0
        self._counts: Counter[tuple[str, str]] = Counter()

    def admit(self, actor: Actor) -> Actor:
        if (second := int(time.monotonic())) != self._second:
            self._second = second
            self._counts.clear()
        sender = (actor.tenant.id, actor.call_ref or actor.name)
        self._counts[sender] += 1
        if self._counts[sender] > self._per_second:
            message = f"This key is past its limit of {self._per_second} requests a second."
            raise RateLimitedError("rate_limited", message, retry_after=1)
        return actor
