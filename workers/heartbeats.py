"""An activity beats only while it makes progress, so Temporal retries one that is dead or stuck."""

import asyncio
import time
from typing import Any

from temporalio import activity
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from callmemory.background import Progress, watching_progress

LONGEST_STEP_SECONDS = 150
"""A little more than a request to the model may take, which is the slowest single step."""


class Heartbeats(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:  # noqa: A002
        return _Beating(next)


class _Beating(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:  # noqa: A002
        timeout = activity.info().heartbeat_timeout
        if not timeout:
            return await self.next.execute_activity(input)
        with watching_progress() as progress:
            async with asyncio.timeout(None) as stall:
                beating = asyncio.create_task(_beat(progress, timeout.total_seconds() / 4, stall))
                try:
                    return await self.next.execute_activity(input)
                finally:
                    beating.cancel()


async def _beat(progress: Progress, every_seconds: float, stall: asyncio.Timeout) -> None:
    await asyncio.sleep(every_seconds)
    while time.monotonic() - progress.last_step_at < LONGEST_STEP_SECONDS:
        activity.heartbeat()
        await asyncio.sleep(every_seconds)
    # Falling silent would get it retried too, but this attempt would keep its slot on the worker.
    stall.reschedule(0)
