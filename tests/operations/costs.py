"""What one call costs each process: `python -m tests.operations.costs [CALLS]`."""

import asyncio
import random
import sys
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import psutil
from temporalio.api.enums.v1 import EventType
from temporalio.client import Client

from tests.operations.deployment import new_secrets, open_deployment
from tests.support.postgres import PostgresServer, query
from tests.support.s3 import S3Server
from tests.support.stack import agent, caller
from workers.embedded.temporal import TemporalServer
from workers.embedded.weaviate import WeaviateServer
from workflows.names import SEARCH_ATTRIBUTES

CALLS_PER_CALLER, EXCHANGES, AT_ONCE = 3, 10, 10
STATEMENTS = (
    "I prefer a window seat when I fly.",
    "I live in Lisbon, near the river.",
    "I work as a nurse at the city hospital.",
    "I am vegetarian, so no meat please.",
    "I have two daughters in primary school.",
    "I always pay by invoice at the end of the month.",
    "I drive a red van for deliveries.",
    "I prefer to be contacted by email.",
)


async def one_call(api, user, chance):
    call_id = (await api.start(user))["call_id"]
    said = chance.sample(STATEMENTS, 2)
    said += [f"Could you look at booking {chance.randrange(9999)}?" for _ in range(EXCHANGES - 2)]
    for number, words in enumerate(said):
        await api.say(call_id, caller(words), agent("Of course, one moment while I look that up."))
        if number % 5 == 2:
            await api.post(f"/v1/calls/{call_id}/recall", {"query": chance.choice(STATEMENTS)})
    await api.post(f"/v1/calls/{call_id}/end")


async def calls(api, temporal, users):
    """Waits on Temporal, since asking the gateway would be counted as part of a call."""
    for _ in range(CALLS_PER_CALLER):
        for first in range(0, len(users), AT_ONCE):
            await asyncio.gather(
                *(one_call(api, user, random.Random()) for user in users[first : first + AT_ONCE])
            )
        async for running in temporal.list_workflows("WorkflowType = 'CallWorkflow'"):
            await temporal.get_workflow_handle(running.id).result()


def cpu_seconds(pid):
    family = [psutil.Process(pid), *psutil.Process(pid).children()]
    return sum(sum(process.cpu_times()[:4]) for process in family)


async def table_bytes(url):
    """Of live rows, without indexes."""
    tables = await query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    sizes = Counter()
    for (table,) in tables:
        [(sizes[table],)] = await query(
            url, f"SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM {table} t"
        )
    return sizes


async def measure(exits, folder, count):
    servers = {
        "postgres": PostgresServer(folder / "postgres"),
        "s3": S3Server(folder / "s3"),
        "temporal": TemporalServer(folder / "temporal", keyword_attributes=SEARCH_ATTRIBUTES),
        "weaviate": WeaviateServer(folder / "weaviate"),
    }
    await asyncio.gather(*map(exits.enter_async_context, servers.values()))
    secrets = await new_secrets(folder)
    deployment = await exits.enter_async_context(open_deployment(folder, secrets, **servers))
    api, temporal = await deployment.up(), await Client.connect(servers["temporal"].address)
    url = deployment.variables("gateway")["CALLMEMORY_DATABASE_URL"]
    pids = {name: process.pid for name, process in (servers | deployment.processes).items()}
    await calls(api, temporal, ["warm", "up"])

    users = [f"user-{number}" for number in range(count // CALLS_PER_CALLER)]
    count = len(users) * CALLS_PER_CALLER
    stored, used = await table_bytes(url), {name: cpu_seconds(pid) for name, pid in pids.items()}
    await calls(api, temporal, users)

    for name, pid in pids.items():
        seconds, resident = cpu_seconds(pid) - used[name], psutil.Process(pid).memory_info().rss
        print(f"{name}: {1000 * seconds / count:.0f} ms of CPU a call, {resident >> 20} MB")
    print("Bytes a call:", {t: n // count for t, n in (await table_bytes(url) - stored).items()})
    last = await anext(temporal.list_workflows("WorkflowType = 'CallWorkflow'"))
    events = (await temporal.get_workflow_handle(last.id).fetch_history()).events
    print("History:", sum(event.ByteSize() for event in events), "bytes")
    print(dict(Counter(EventType.Name(event.event_type) for event in events)))


async def main(count):
    async with AsyncExitStack() as exits:
        await measure(exits, Path(exits.enter_context(tempfile.TemporaryDirectory())), count)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 90))
