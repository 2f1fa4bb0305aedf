"""kill -9 of a worker that is in the middle of every step of the saga, and of a commit."""

import asyncio
import os
import sys

from callmemory.deletion.state import Step
from tests.support.stack import caller, eventually
from workers.embedded.process import ChildProcess


async def test_everything_completes_once_and_no_receipt_comes_early(
    new_stack, production_settings, tmp_path
):
    given = await production_settings()
    async with new_stack(**given) as stack:
        api = await stack.api()
        users = [step.value for step in Step]
        for user in users:
            await api.call(user, "I own a cabin.", call_id=user)
            await api.request("PUT", f"/v1/calls/{user}/audio", content=b"audio")
        await api.call("ana", "Call me in the mornings.")
        await api.start("ana", call_id="change")
        await stack.stop_worker()

        given |= {
            name: getattr(stack.settings, name) for name in ("temporal_address", "task_queue")
        }
        variables = {
            f"CALLMEMORY_{name.upper()}": str(value) for name, value in given.items() if value
        }
        command = [sys.executable, "-m", "tests.support.stalling_worker", api.tenant]
        worker = ChildProcess(
            "worker", command, folder=tmp_path, environment=os.environ | variables
        )
        await worker.start()
        try:
            begun = [
                await api.post("/v1/deletions", {"user_id": user, "scope": "user"})
                for user in users
            ]
            await api.post(
                "/v1/calls/change/end",
                {"turns": [caller("Only call me in the evenings from now on.")]},
            )

            async def all_stalled():
                return worker.log.read_text().count("stalled at") == len(users) + 1

            await eventually(all_stalled, 120)
        finally:
            await worker.kill()

        states = [await api.get(f"/v1/deletions/{one['deletion_id']}") for one in begun]
        assert [user for user, state in zip(users, states, strict=True) if state["receipt"]] == [
            "receipt"
        ]
        assert await api.texts("ana") == ["Call me in the mornings"]

        await stack.start_worker()
        done = await asyncio.gather(*(api.deletion(one["deletion_id"]) for one in begun))
        assert [one["receipt"]["destroyed"]["audio"] for one in done] == [1] * len(users)
        assert await stack.gateway.audio.objects.list() == []
        actions = [entry["action"] for entry in (await api.get("/v1/audit"))["entries"]]
        assert actions.count("deletion.completed") == len(users)

        await api.settled("change")
        (memory,) = await api.memories("ana")
        assert ("evenings" in memory["text"], len(memory["revisions"])) == (True, 1)
