"""A call's writes, delivered in the background, in order, for as long as it takes."""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from tenacity import AsyncRetrying, RetryCallState, wait_random_exponential

from callmemory_client._log import describe, logger
from callmemory_client._payloads import whole_characters
from callmemory_client._responses import Outcome
from callmemory_client._transport import IF_RETRYABLE, CallMemoryError, Transport

Turn = dict[str, object]
Request = Callable[[], Awaitable[object]]

_BATCH = 100
_HOLD_SECONDS = 2
"""How long a turn waits for others to go with it, unless something needs it sooner."""
_GIVE_UP_SECONDS = 600
"""After the end of a call. While it lasts, delivery is never given up."""
_BLAMES_THE_BODY = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
}


@dataclass(frozen=True)
class _Errand:
    request: Request
    outcome: asyncio.Future[Outcome]


class Outbox:
    """Every request in it must be safe to repeat."""

    def __init__(self, transport: Transport, path: str, start: Request) -> None:
        self._transport = transport
        self._path = path
        self._waiting: deque[Turn | _Errand] = deque()
        self._due = asyncio.Event()
        self._holding: asyncio.TimerHandle | None = None
        self._closed: Outcome | None = None
        self.started: asyncio.Future[Outcome] = asyncio.Future()
        self.courier = asyncio.create_task(self._deliver_all(start), name="callmemory")

    @property
    def is_open(self) -> bool:
        return self._closed is None

    @property
    def has_started(self) -> bool:
        return self.started.done() and bool(self.started.result())

    def add_turn(self, turn: Turn) -> None:
        if self.is_open:
            written = json.dumps(turn, ensure_ascii=False, default=str)
            self._waiting.append(json.loads(whole_characters(written)))
            if self._holding is None:
                self._holding = self.courier.get_loop().call_later(_HOLD_SECONDS, self.flush)

    def flush(self) -> None:
        """Hold no longer what is waiting."""
        if self._holding:
            self._holding.cancel()
        self._holding = None
        self._due.set()

    def sent(self) -> asyncio.Future[Outcome]:
        """Done once all that is waiting now has been delivered."""
        return self.add(partial(asyncio.sleep, 0))

    def add(self, request: Request) -> asyncio.Future[Outcome]:
        outcome: asyncio.Future[Outcome] = asyncio.Future()
        if self._closed is None:
            self._waiting.append(_Errand(request, outcome))
            self.flush()
        else:
            outcome.set_result(self._closed)
        return outcome

    def close(self, end: Request) -> None:
        if self.is_open:
            self.add(end)
            self._closed = Outcome("call_ended")
            timer = asyncio.get_running_loop().call_later(_GIVE_UP_SECONDS, self.courier.cancel)
            self.courier.add_done_callback(lambda _: timer.cancel())

    async def _deliver_all(self, start: Request) -> None:
        try:
            self.started.set_result(await _delivered(start))
            if not self.has_started:
                # Nothing more may be sent: the id could be that of someone else's call.
                self._abandon(self.started.result())
            while self._waiting or self.is_open:
                await self._due.wait()
                while self._waiting:
                    await self._deliver_next()
                self._due.clear()
        except asyncio.CancelledError:
            logger.warning("Gave up on a call that the service has not received in full")
            self._abandon(Outcome("unavailable"))
            raise

    async def _deliver_next(self) -> None:
        if isinstance(errand := self._waiting[0], _Errand):
            errand.outcome.set_result(await _delivered(errand.request))
            self._waiting.popleft()
        else:
            turns: list[Turn] = []
            while self._waiting and len(turns) < _BATCH and isinstance(self._waiting[0], dict):
                turns.append(self._waiting[0])
                self._waiting.popleft()
            await self._deliver_turns(turns)

    async def _deliver_turns(self, turns: list[Turn]) -> None:
        """A refused batch is halved until the turn at fault stands alone."""
        try:
            await _persistently()(
                self._transport.send, "POST", f"{self._path}/turns", {"turns": turns}
            )
        except CallMemoryError as error:
            if len(turns) > 1 and error.status in _BLAMES_THE_BODY:
                await self._deliver_turns(turns[: len(turns) // 2])
                await self._deliver_turns(turns[len(turns) // 2 :])
            else:
                logger.warning("The service refused %d turn(s): %s", len(turns), describe(error))

    def _abandon(self, outcome: Outcome) -> None:
        self._closed = outcome
        for errand in self._waiting:
            if isinstance(errand, _Errand):
                errand.outcome.set_result(outcome)
        self._waiting.clear()


async def _delivered(request: Request) -> Outcome:
    try:
        async for attempt in _persistently():
            with attempt:
                await request()
    except CallMemoryError as error:
        logger.warning("The service refused a call's request: %s", describe(error))
        return Outcome(error.code)
    return Outcome()


def _persistently() -> AsyncRetrying:
    return AsyncRetrying(
        retry=IF_RETRYABLE,
        wait=wait_random_exponential(multiplier=0.1, max=3),
        before_sleep=_note_outage,
    )


def _note_outage(state: RetryCallState) -> None:
    if state.attempt_number == 1:
        logger.warning("The service is unavailable; a call's requests are kept and tried again")
