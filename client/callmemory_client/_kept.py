"""The context that a call keeps, and the rules for replacing it."""

from collections.abc import Callable

from callmemory_client._responses import Context

UNKNOWN = Context(degraded=True)


class Kept:
    """Requests to forget are numbered, so that an answer from before one can be told apart."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.watchers: list[Callable[[], None]] = []
        self.memory_refused = False
        self.forgets_served = 0
        self._forgets_asked = 0

    def forget(self) -> int:
        """Empty until `forgets_served` reaches the number returned."""
        self._forgets_asked += 1
        self.replace(Context())
        return self._forgets_asked

    def is_current(self, forgets_served: int) -> bool:
        """Whether an answer may be used, given `forgets_served` as its request set out."""
        return forgets_served == self._forgets_asked and not self.memory_refused

    def offer(self, fresh: Context) -> None:
        """Something is never given up for nothing, nor a full answer for a degraded one."""
        if not self.context.text or (fresh.text and (self.context.degraded or not fresh.degraded)):
            self.replace(fresh)

    def replace(self, context: Context) -> None:
        self.context = context
        for watcher in self.watchers:
            watcher()
