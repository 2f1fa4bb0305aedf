"""Telling workflows what the records already know.

Every change is in SQL first, with a time at which to send it again. A message that the workflow
engine misses is therefore only late: a gateway resends it, which starts the workflow if need be.
"""

import asyncio
import logging
from datetime import timedelta
from typing import Protocol

from callmemory.background import Background
from callmemory.calls.call import Call, CallStatus
from callmemory.calls.consent import Answers
from callmemory.deletion.state import Deletion
from callmemory.memories.large_writes import WriteWorkflows
from callmemory.merging.merge import Merge
from callmemory.recall.serving import Selection
from callmemory.records.database import Database
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

logger = logging.getLogger(__name__)

SEND_TIMEOUT = timedelta(seconds=3)
RESEND_AFTER = timedelta(seconds=3)
"""How long a workflow has to act on a change before it is sent again."""
RESEND_HEARD_AFTER = timedelta(minutes=2)
"""The same once the engine has taken it, in case the engine loses the workflow."""
_POLL_SECONDS = 1
_RESENT_AT_ONCE = 50


class Workflows(WriteWorkflows, Protocol):
    """Each `send` says whether the engine took the message within `SEND_TIMEOUT`."""

    async def prepare(
        self, tenant: Tenant, call: Call, *, first: bool, seconds: float
    ) -> Selection | None:
        """Have the call's workflow verify the caller and choose memories. None if it is late."""

    async def send_call(self, tenant: Tenant, call: Call) -> bool: ...

    async def send_consent(self, call: Call, answers: Answers) -> bool: ...

    async def send_merge(self, tenant: Tenant, merge: Merge) -> bool: ...

    async def send_deletion(self, tenant: Tenant, deletion: Deletion) -> bool: ...

    async def send_events(self, tenant: Tenant) -> bool: ...


class Outbox:
    """A process without `workflows`, such as a worker, leaves its changes for a gateway to send."""

    def __init__(self, database: Database, access: Access, workflows: Workflows | None) -> None:
        self._database = database
        self._access = access
        self._workflows = workflows
        self._background = Background()
        if workflows:
            self._background.start(self._keep_resending(workflows))

    async def aclose(self) -> None:
        await self._background.close()

    def send_call(self, tenant: Tenant, call: Call) -> None:
        if self._workflows and call.status is CallStatus.CONSOLIDATING:
            self._background.start(self._workflows.send_call(tenant, call))

    def send_consent(self, call: Call, answers: Answers) -> None:
        if self._workflows and call.status is CallStatus.LIVE:
            self._background.start(self._workflows.send_consent(call, answers))

    def send_merge(self, tenant: Tenant, merge: Merge) -> None:
        if self._workflows:
            self._background.start(self._workflows.send_merge(tenant, merge))

    def send_deletion(self, tenant: Tenant, deletion: Deletion) -> None:
        if self._workflows:
            self._background.start(self._workflows.send_deletion(tenant, deletion))

    async def _keep_resending(self, workflows: Workflows) -> None:
        while True:
            # A task for each round, so that whatever ends one is logged and the next still comes.
            rounds = (self._resend_all_due(workflows), self._send_events(workflows))
            await asyncio.wait([self._background.start(one) for one in rounds])
            await asyncio.sleep(_POLL_SECONDS)

    async def _send_events(self, workflows: Workflows) -> None:
        async with self._database.read() as records:
            due = await records.events.tenants_due()
        tenants = [await self._access.tenant(tenant_id) for tenant_id in due]
        await asyncio.gather(*map(workflows.send_events, tenants))

    async def _resend_all_due(self, workflows: Workflows) -> None:
        while await self._resend_some(workflows):
            pass

    async def _resend_some(self, workflows: Workflows) -> bool:
        """Whether there may be more to do at once."""
        again_at = now() + RESEND_AFTER + SEND_TIMEOUT
        async with self._database.write() as records:
            calls = await records.calls.take_due(again_at, _RESENT_AT_ONCE)
            deletions = await records.deletions.take_due(again_at, _RESENT_AT_ONCE)
            merges = await records.merges.take_due(again_at, _RESENT_AT_ONCE)
        owners = {one.tenant_id for due in (calls, deletions, merges) for one in due}
        if not owners:
            return False
        tenants = {tenant_id: await self._access.tenant(tenant_id) for tenant_id in owners}
        reached = await asyncio.gather(
            *(workflows.send_call(tenants[call.tenant_id], call) for call in calls),
            *(workflows.send_deletion(tenants[d.tenant_id], d) for d in deletions),
            *(workflows.send_merge(tenants[m.tenant_id], m) for m in merges),
        )
        if not all(reached):
            logger.warning("Temporal is not answering", extra={"count": reached.count(False)})
            return False
        async with self._database.write() as records:
            await records.calls.postpone(calls, again_at, now() + RESEND_HEARD_AFTER)
            await records.deletions.postpone(deletions, again_at, now() + RESEND_HEARD_AFTER)
            await records.merges.postpone(merges, again_at, now() + RESEND_HEARD_AFTER)
        return True
