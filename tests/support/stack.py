"""A gateway and a worker in the test's own process, on real servers, reached over real HTTP."""

import asyncio
import secrets
from contextlib import AsyncExitStack, asynccontextmanager

import httpx

from callmemory.records.database import install
from callmemory.service import open_service
from callmemory.tenants.policy import Policy
from callmemory.tenants.tenant import Role
from gateway.app import open_gateway
from gateway.server import reserve, serving_http
from workers.queues import Queue
from workers.worker import connect_when_up, serving_queues

EVERYTHING = {"memory": True, "transcript": True, "audio": True}


def unique(prefix="id"):
    return f"{prefix}-{secrets.token_hex(6)}"


def caller(text, **more):
    return {"role": "caller", "text": text, **more}


def agent(text, **more):
    return {"role": "agent", "text": text, **more}


def tool(name, arguments=None, result=None, status="ok"):
    return {
        "role": "tool",
        "name": name,
        "status": status,
        "arguments": arguments,
        "result": result,
    }


async def eventually(check, seconds=60):
    """The first true result of an async `check`."""
    pause = 0.05
    async with asyncio.timeout(seconds):
        while not (result := await check()):
            await asyncio.sleep(pause)
            # On a busy machine, asking often would take the time that the answer needs.
            pause = min(1.3 * pause, 0.5)
    return result


class Api:
    """One tenant's view of a gateway. `http` is for raw requests; the rest must succeed."""

    def __init__(self, url, key, tenant):
        self.url, self.key, self.tenant = url, key, tenant
        headers = {"Authorization": f"Bearer {key}"}
        self.http = httpx.AsyncClient(
            base_url=url, headers=headers, timeout=60, verify=False, trust_env=False
        )

    async def request(self, method, path, body=None, **options):
        response = await self.http.request(method, path, json=body, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json()

    async def get(self, path, **params):
        return await self.request("GET", path, params=params)

    async def post(self, path, body=None, **options):
        return await self.request("POST", path, body, **options)

    async def start(self, user=None, **fields):
        """Begin a call that consents to everything, verified as `user` if one is given."""
        identity = {"identity": {"user_id": user, "method": "login"}} if user else {}
        return await self.post("/v1/calls", {"consent": EVERYTHING, **identity, **fields})

    async def say(self, call_id, *turns):
        """A bare string is the caller's."""
        turns = [caller(turn) if isinstance(turn, str) else turn for turn in turns]
        return await self.post(f"/v1/calls/{call_id}/turns", {"turns": turns})

    async def settled(self, call_id):
        async def state():
            call = await self.get(f"/v1/calls/{call_id}")
            return call if call["status"] in {"done", "failed"} else None

        return await eventually(state)

    async def finish(self, call_id):
        await self.post(f"/v1/calls/{call_id}/end")
        return await self.settled(call_id)

    async def call(self, user, *turns, **fields):
        """A whole call. Gives its state once it is done or has failed."""
        call_id = (await self.start(user, **fields))["call_id"]
        await self.say(call_id, *turns)
        return await self.finish(call_id)

    async def add(self, user, *texts, **fields):
        body = {"memories": [{"text": t} if isinstance(t, str) else t for t in texts], **fields}
        return (await self.post(f"/v1/users/{user}/memories", body))["memories"]

    async def memories(self, user):
        return (await self.get(f"/v1/users/{user}/memories"))["memories"]

    async def texts(self, user):
        return sorted(memory["text"] for memory in await self.memories(user))

    async def recall(self, user, query=None, **fields):
        return await self.post(f"/v1/users/{user}/recall", {"query": query, **fields})

    async def export(self, user):
        return await self.get(f"/v1/users/{user}/export")

    async def merge(self, old, into):
        """A whole merge. Gives its state once it is done."""
        return await self.merged(await self.post(f"/v1/users/{into}/merge", {"from_user_id": old}))

    async def merged(self, begun):
        async def state():
            merge = await self.get(f"/v1/merges/{begun['merge_id']}")
            return merge if merge["status"] == "done" else None

        return await eventually(state)

    async def deletion(self, deletion_id, status="done"):
        async def state():
            deletion = await self.get(f"/v1/deletions/{deletion_id}")
            return deletion if deletion["status"] == status else None

        return await eventually(state)

    async def delete(self, user, scope="user", **fields):
        """A whole deletion. Gives its state, with the receipt."""
        begun = await self.post("/v1/deletions", {"user_id": user, "scope": scope, **fields})
        return await self.deletion(begun["deletion_id"])


class Stack:
    """`gateway` and `worker` are separate Services, as they are in production."""

    def __init__(self, settings, gateway, worker, temporal, url):
        self.settings, self.gateway, self.worker = settings, gateway, worker
        self.temporal, self.url = temporal, url
        self._queues = AsyncExitStack()
        self._apis = []

    async def api(self, tenant=None, *, roles=tuple(Role), policy=None):
        """A key of a new tenant, or of the one named. `policy` is a dict, for a new tenant."""
        tenant = tenant or unique("tenant")
        api = Api(
            self.url, await self.gateway.access.create_key(tenant, list(map(Role, roles))), tenant
        )
        self._apis.append(api)
        if policy:
            await self.apply_policy(api, policy)
        return api

    async def has_one_shard(self, api, user):
        """Of those that the records name for the user, Weaviate has exactly one."""
        tenant = await self.gateway.access.tenant_named(api.tenant)
        profile_id = self.gateway.database.keyring.user_profile(tenant.id, user)
        async with self.gateway.database.read() as records:
            names = await records.shards.names_of(profile_id)
        return await self.gateway.searcher.count_shards(names) == 1

    async def apply_policy(self, api, policy):
        for service in (self.gateway, self.worker):
            await service.access.apply_policy(
                await service.access.operator(api.tenant), Policy.model_validate(policy)
            )

    async def start_worker(self, queues=tuple(Queue)):
        await self._queues.enter_async_context(serving_queues(self.worker, self.temporal, queues))

    async def stop_worker(self):
        await self._queues.aclose()

    async def aclose(self):
        for api in self._apis:
            await api.http.aclose()
        await self.stop_worker()
        await self.temporal.get_schedule_handle(f"{self.settings.task_queue}-retention").delete()


@asynccontextmanager
async def open_stack(settings, embedder):
    if settings.database_url:
        await install(settings)
    async with AsyncExitStack() as exits:
        gateway = await exits.enter_async_context(open_gateway(settings, embedder))
        worker = await exits.enter_async_context(open_service(settings, embedder))
        temporal = await connect_when_up(settings)
        url = await exits.enter_async_context(serving_http(gateway, reserve("127.0.0.1", 0)))
        stack = Stack(settings, gateway.service, worker, temporal, url)
        exits.push_async_callback(stack.aclose)
        await stack.start_worker()
        yield stack
