"""Each tenant must hear of every call and deletion, in events that hold no word."""

import re
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from sqlalchemy import select

from callmemory.records.database import open_database
from callmemory.records.tables import calls, deletions
from callmemory.tenants.access import Access
from callmemory.tenants.policy import Policy
from tests.chaos.callers import MARKER, PATIENCE_SECONDS
from tests.support.receiver import Receiver
from tests.support.stack import eventually

OPAQUE = re.compile("[0-9a-f]{32}")
OWED = ((calls, "call.consolidated", "call_ref"), (deletions, "deletion.finished", "deletion_id"))


@asynccontextmanager
async def checking_events(cluster, tally):
    """The check comes on the way out, once every call and deletion is done."""
    async with AsyncExitStack() as exits:
        receivers = {}
        async with open_database(cluster.settings) as database:
            access = Access(database)
            for name in cluster.keys:
                operator = await access.operator(name)
                receiver = await exits.enter_async_context(Receiver())
                await access.apply_policy(operator, Policy(events=receiver.policy))
                receivers[operator.tenant.id] = receiver
        yield
        async with open_database(cluster.settings) as database:
            for tenant_id, receiver in receivers.items():
                await _check(database, tenant_id, receiver, tally)
            # No straggler may go to a port that we have given up.
            for name in cluster.keys:
                await Access(database).apply_policy(await Access(database).operator(name), Policy())


async def _check(database, tenant_id, receiver, tally):
    owed = set()
    async with database.engine.reading() as connection:
        for table, kind, _ in OWED:
            done = select(table.c.id).filter_by(tenant_id=tenant_id, status="done")
            owed |= {(kind, row.id) for row in await connection.rows(done)}

    def heard():
        names = {kind: name for _, kind, name in OWED}
        told = (event for event in receiver.events if event["type"] in names)
        return {(event["type"], event["data"][names[event["type"]]]) for event in told}

    async def has_heard_all():
        return owed <= heard()

    with suppress(TimeoutError):
        await eventually(has_heard_all, PATIENCE_SECONDS)
    tally.violations += [f"event lost: {one}" for one in owed - heard()]
    tally.violations += [f"event foreign or untrue: {one}" for one in heard() - owed]
    values = {value for event in receiver.events for value in event["data"].values() if value}
    words = [
        *MARKER.findall("".join(receiver.wire)),
        *(v for v in values if not OPAQUE.fullmatch(v)),
    ]
    tally.violations += [f"an event holds {word}" for word in words]

    distinct = len({event["data"]["event_id"] for event in receiver.events})
    tally.counts["events"] += distinct
    tally.counts["repeated events"] += len(receiver.events) - distinct
