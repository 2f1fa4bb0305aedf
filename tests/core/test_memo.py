"""What is reused within a piece of work, and that nothing outlasts it."""

import asyncio
import weakref

from callmemory.memo import once, reusing


class Reading:
    def __init__(self, text):
        self.text = text


async def test_a_result_is_shared_with_threads_but_not_between_texts():
    with reusing():
        first = await asyncio.to_thread(once, Reading, "tea")
        assert once(Reading, "tea") is first
        assert once(Reading, "coffee").text == "coffee"
        assert once(str.upper, "tea") == "TEA"


def test_nothing_is_kept_afterwards():
    with reusing():
        inside = weakref.ref(once(Reading, "tea"))
        assert inside() is not None
    outside = weakref.ref(once(Reading, "tea"))
    assert inside() is outside() is None


async def test_work_at_the_same_time_shares_nothing():
    async def read():
        with reusing():
            await asyncio.sleep(0)
            return once(Reading, "tea")

    one, other = await asyncio.gather(read(), read())
    assert one is not other
