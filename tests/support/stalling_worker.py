"""A worker that stalls in the middle of its work, for a test to kill.

Each deletion stalls at the step whose name is its user's id, after the step's work and before
Temporal hears of it. A consolidation stalls inside its commit, with the memory already rewritten.
"""

import asyncio
import sys

from temporalio import activity

from callmemory.consolidation import pipeline as consolidation
from callmemory.service import open_service
from callmemory.settings import Settings
from workers import heartbeats
from workers.worker import connect_when_up, serving_queues

STEPS = {
    "raise_fence": "fence",
    "pass_hold": "hold",
    "verify_gone": "verify",
    "issue_receipt": "receipt",
}


async def stall(where):
    print(f"stalled at {where}", flush=True)
    await asyncio.Event().wait()


def stall_deletions(service, tenant_id):
    beating = heartbeats.Heartbeats.intercept_activity

    def intercept(self, inner):
        execute = inner.execute_activity

        async def then_stall(request):
            result = await execute(request)
            given = request.args[0] if request.args else None
            step = getattr(given, "store", None) or STEPS.get(activity.info().activity_type)
            if step:
                deletion = await service.deletions.get(given.deletion_id)
                if deletion.profile_id == service.database.keyring.user_profile(tenant_id, step):
                    await stall(step)
            return result

        inner.execute_activity = then_stall
        return beating(self, inner)

    heartbeats.Heartbeats.intercept_activity = intercept


async def main(tenant):
    settings = Settings.load()
    async with open_service(settings) as service:
        stall_deletions(service, (await service.access.tenant_named(tenant)).id)
        consolidation._keep = lambda *_: stall("commit")
        async with serving_queues(service, await connect_when_up(settings)):
            await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
