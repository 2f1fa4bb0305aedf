"""Taking turns at the processor."""

import asyncio

import pytest

from callmemory.background import Processor, off_the_processor

FOR_EVER = 3600


async def test_work_computes_one_at_a_time_and_waits_side_by_side():
    processor, all_waiting = Processor(FOR_EVER), asyncio.Barrier(6)
    steps = []

    async def compute(name):
        steps.append(name)
        await asyncio.sleep(0.01)
        steps.append(name)

    async def work(name):
        async with processor.in_use():
            await compute(name)
            await asyncio.gather(*(off_the_processor(all_waiting.wait()) for _ in range(2)))
            await compute(name)

    await asyncio.gather(*map(work, "abc"))
    assert len(steps) == 12
    assert steps[::2] == steps[1::2]


async def test_work_that_is_stuck_does_not_stop_the_next():
    processor, next_has_run = Processor(0.01), asyncio.Event()

    async def stuck():
        async with processor.in_use():
            await next_has_run.wait()

    async def following():
        async with processor.in_use():
            next_has_run.set()

    await asyncio.gather(stuck(), following())
    assert not processor.lock.locked()


async def test_work_that_fails_or_is_cancelled_leaves_it_free():
    processor = Processor(FOR_EVER)

    async def refused():
        raise ConnectionError

    async def work(wait):
        async with processor.in_use():
            await off_the_processor(wait())

    with pytest.raises(ConnectionError):
        await work(refused)
    async with processor.in_use():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(work(refused), 0.01)
    assert not processor.lock.locked()
