"""The Weaviate client, as operations on shards. A shard is one Weaviate tenant."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit
from uuid import UUID

import grpc
import httpx
from weaviate import WeaviateAsyncClient
from weaviate.classes.config import Configure, DataType, Property, StopwordsPreset, Tokenization
from weaviate.classes.data import DataObject
from weaviate.classes.init import AdditionalConfig, Auth, GrpcConfig
from weaviate.classes.query import Filter, HybridFusion, HybridVector, NearVector, TargetVectors
from weaviate.collections import CollectionAsync
from weaviate.connect import ConnectionParams, ProtocolParams
from weaviate.exceptions import UnexpectedStatusCodeError, WeaviateBaseError

from callmemory.background import Background
from callmemory.errors import SetupError, UnavailableError
from callmemory.search.keywords import BM25_B, BM25_K1
from callmemory.search.port import Statistics, Vector
from callmemory.search.shortlist import Candidate, Probe

logger = logging.getLogger(__name__)

# Left alone, the client retries a lost connection for a minute.
_REQUEST_SECONDS = 5
_RECONNECT_SECONDS = 0.25
_VECTOR_SHARE = 0.5
_VECTOR = "default"
_MOST_RESULTS = 10_000
_DROP_BATCH = 100
_DEFAULT_GRPC_PORT = 50051
_CLOUD = ".weaviate.cloud"
_FAILURES = (WeaviateBaseError, httpx.HTTPError, grpc.RpcError, OSError)


class ShardMissingError(UnavailableError):
    """The shard is not yet made, or has been dropped."""

    def __init__(self) -> None:
        super().__init__("index_unavailable", "The caller's shard is not in Weaviate.")


@dataclass(frozen=True)
class Item(Candidate):
    owner: str
    vector: Vector


class WeaviateStore:
    """Connects when first used, and looks the server over again after any failure."""

    def __init__(
        self, *, url: str, grpc_address: str | None, api_key: str | None, collection: str
    ) -> None:
        backoff = int(_RECONNECT_SECONDS * 1000)
        options = [(f"grpc.{bound}_reconnect_backoff_ms", backoff) for bound in ("initial", "max")]
        self._client = WeaviateAsyncClient(
            connection_params(url, grpc_address),
            auth_client_secret=Auth.api_key(api_key) if api_key else None,
            additional_config=AdditionalConfig(grpc_config=GrpcConfig(channel_options=options)),
            skip_init_checks=True,  # one of them asks a package index for the latest version
        )
        self._name = collection
        self._background = Background()
        self._opening: asyncio.Task[None] | None = None
        self._opened_at = 0.0
        self._healthy = False

    async def ready(self) -> None:
        """Connected, with the collection made. All who wait share one attempt."""
        if not self._healthy:
            await self._look_over()

    async def _look_over(self) -> None:
        task = self._opening
        if task is None or (task.done() and not self._has_just_failed(task)):
            self._opened_at = time.monotonic()
            task = self._opening = self._background.start(self._open())
        await asyncio.shield(task)

    async def check(self) -> None:
        await self._look_over()
        async with self._collection() as collection:
            await collection.tenants.get_by_names(["nobody"])  # goes by gRPC, as searches do

    async def ping(self) -> None:
        """One request, over HTTP, where a refused connection fails at once."""
        await self.exists("nobody")

    async def close(self) -> None:
        await self._background.close()
        await self._client.close()

    async def create(self, shard: str) -> None:
        async with self._collection() as collection:
            await collection.tenants.create(shard)

    async def drop(self, shards: Sequence[str]) -> None:
        for start in range(0, len(shards), _DROP_BATCH):
            async with self._collection() as collection:
                await collection.tenants.remove(list(shards[start : start + _DROP_BATCH]))

    async def shards(self) -> set[str]:
        async with self._collection() as collection:
            return set(await collection.tenants.get())

    async def exists(self, shard: str) -> bool:
        async with self._collection() as collection:
            return await collection.tenants.exists(shard)

    async def add(self, shard: str, items: Sequence[Item]) -> None:
        objects = [
            DataObject(
                {"owner": i.owner, "memory": i.memory_id, "keywords": i.keywords},
                i.id,
                i.vector.tolist(),
            )
            for i in items
        ]
        async with self._collection(shard) as collection:
            result = await collection.data.insert_many(objects)
        if result.has_errors:
            raise UnavailableError("index_unavailable", "Weaviate refused part of a write.")

    async def size(self, shard: str, among: Sequence[Item] = ()) -> int:
        """Its objects, with or without their vectors."""
        named = Filter.by_id().contains_any([item.id for item in among]) if among else None
        async with self._collection(shard) as collection:
            totals = await collection.aggregate.over_all(filters=named, total_count=True)
        return totals.total_count or 0

    async def is_indexing(self, shard: str) -> bool:
        async with self._collection(shard) as collection:
            states = await collection.config.get_shards()
        # Their `vector_queue_size` is always 0 on Weaviate 1.35.
        return any(state.status == "INDEXING" for state in states)

    async def with_vectors(self, shard: str, items: Sequence[Item]) -> set[UUID]:
        """Those that a vector search finds. After a crash, an object can be there without one."""
        async with self._collection(shard) as collection:
            reply = await collection.query.near_vector(
                items[0].vector.tolist(),
                filters=Filter.by_id().contains_any([item.id for item in items]),
                limit=len(items),
                return_properties=False,
            )
        return {found.uuid for found in reply.objects}

    async def has_vectors(self, shard: str, count: int, statistics: Statistics) -> bool:
        """Whether a vector search finds that many. Only their number is sent back."""
        count = min(count, _MOST_RESULTS)
        async with self._collection(shard) as collection:
            totals = await collection.aggregate.near_vector(
                statistics.centre_vector.tolist(), object_limit=count, total_count=True
            )
        return totals.total_count == count

    async def search(self, shard: str, probe: Probe) -> list[tuple[object, Candidate]]:
        """Each hit of a hybrid search, after its stored owner."""
        first, *others = probe.vectors.tolist()
        several = {_VECTOR: NearVector.list_of_vectors(first, *others)}
        tagged = [Filter.by_property("keywords").contains_any(list(tags)) for tags in probe.tags]
        async with self._collection(shard) as collection:
            reply = await collection.query.hybrid(
                probe.keywords,
                vector=HybridVector.near_vector(several) if others else first,
                target_vector=TargetVectors.minimum([_VECTOR]) if others else None,
                alpha=_VECTOR_SHARE,
                fusion_type=HybridFusion.RELATIVE_SCORE,
                query_properties=["keywords"],
                filters=Filter.all_of(tagged) if tagged else None,
                limit=probe.limit,
                return_properties=["owner", "memory", "keywords"],
            )
        hits = ((found.uuid, found.properties) for found in reply.objects)
        return [
            (hit["owner"], Candidate(uuid, str(hit.get("memory")), str(hit["keywords"])))
            for uuid, hit in hits
        ]

    @asynccontextmanager
    async def _collection(self, shard: str | None = None) -> AsyncIterator[CollectionAsync]:
        await self.ready()
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                yield self._handle.with_tenant(shard) if shard else self._handle
        except _FAILURES as error:
            # The client has no classes for these.
            if "tenant not found" in str(error):
                raise ShardMissingError from None
            self._healthy = False
            if f"could not find class {self._name}".lower() in str(error).lower():
                raise ShardMissingError from None
            raise _unavailable(error) from None
        except asyncio.CancelledError:
            # Perhaps in the client's wait between retries. A look over HTTP fails at once.
            self._healthy = False
            raise

    @cached_property
    def _handle(self) -> CollectionAsync:
        return self._client.collections.use(self._name, skip_argument_validation=True)

    def _has_just_failed(self, task: asyncio.Task[None]) -> bool:
        recent = time.monotonic() - self._opened_at < _RECONNECT_SECONDS
        return recent and task.exception() is not None

    async def _open(self) -> None:
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                await self._client.connect()
                # Asked first because `is_ready` prints its errors instead of raising them.
                exists = await self._client.collections.exists(self._name)
                if not await self._client.is_ready():
                    raise UnavailableError("index_unavailable", "Weaviate is not ready.")
                await (self._upgrade_collection() if exists else self._create_collection())
        except _FAILURES as error:
            raise _unavailable(error) from None
        self._healthy = True

    async def _create_collection(self) -> None:
        try:
            await self._client.collections.create(
                self._name,
                properties=[
                    _text_property("owner", searchable=False),
                    _text_property("memory", searchable=False),
                    _text_property("keywords", searchable=True),
                ],
                vector_config=Configure.Vectors.self_provided(
                    vector_index_config=Configure.VectorIndex.flat()
                ),
                inverted_index_config=Configure.inverted_index(
                    bm25_k1=BM25_K1, bm25_b=BM25_B, stopwords_preset=StopwordsPreset.NONE
                ),
                # Or a late write would bring a dropped shard back.
                multi_tenancy_config=Configure.multi_tenancy(auto_tenant_creation=False),
            )
        except UnexpectedStatusCodeError:
            # Another process may have got there first.
            if not await self._client.collections.exists(self._name):
                raise

    async def _upgrade_collection(self) -> None:
        """One that release 1.0.0 made lacks a property."""
        if await self._has_memory_ids():
            return
        try:
            await self._handle.config.add_property(_text_property("memory", searchable=False))
        except WeaviateBaseError:
            if not await self._has_memory_ids():
                raise

    async def _has_memory_ids(self) -> bool:
        config = await self._handle.config.get(simple=True)
        return any(one.name == "memory" for one in config.properties)


def connection_params(url: str, grpc_address: str | None) -> ConnectionParams:
    """The gRPC address defaults to Weaviate Cloud's on its hosts, and else to the usual port."""
    try:
        # Weaviate Cloud's console shows its endpoint without a scheme.
        http = urlsplit(f"https://{url}" if "//" not in url and url.endswith(_CLOUD) else url)
        host, secure = http.hostname or "", {"http": False, "https": True}[http.scheme]
        address = grpc_address or _usual_grpc_address(host)
        rpc = urlsplit(address if "//" in address else f"//{address}")
        usual_port = 443 if secure else _DEFAULT_GRPC_PORT
        return ConnectionParams(
            http=ProtocolParams(
                host=host, port=http.port or (443 if secure else 80), secure=secure
            ),
            grpc=ProtocolParams(
                host=rpc.hostname or "", port=rpc.port or usual_port, secure=secure
            ),
        )
    except (KeyError, ValueError):
        raise SetupError(
            "weaviate_address_invalid",
            "Give Weaviate's URL as http://HOST:PORT or https://HOST, and its gRPC address as "
            "HOST:PORT, on another host or port.",
        ) from None


def _usual_grpc_address(host: str) -> str:
    if host.endswith(_CLOUD):
        return f"grpc-{host}"
    if host.endswith(".weaviate.network"):
        return host.replace(".", ".grpc.", 1)
    return f"{host}:{_DEFAULT_GRPC_PORT}"


def _text_property(name: str, *, searchable: bool) -> Property:
    return Property(
        name=name,
        data_type=DataType.TEXT,
        tokenization=Tokenization.WHITESPACE,
        index_searchable=searchable,
        index_filterable=False,
    )


def _unavailable(error: Exception) -> UnavailableError:
    status = error.status_code if isinstance(error, UnexpectedStatusCodeError) else None
    cause = "the API key was refused" if status in (401, 403) else type(error).__name__
    logger.warning("Weaviate is unavailable: %s", cause)
    return UnavailableError("index_unavailable", f"Weaviate is unavailable: {cause}.")
