"""The core, wired together. A gateway and a worker each hold one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

from callmemory.calls.consent_changes import ConsentChanges
from callmemory.calls.greeting import Greetings
from callmemory.calls.imports import Imports
from callmemory.calls.lifecycle import Lifecycle
from callmemory.calls.outbox import Outbox, Workflows
from callmemory.calls.recordings import Recordings
from callmemory.consolidation.pipeline import Consolidation
from callmemory.consolidation.reconciler import Reconciler
from callmemory.deletion.destroyer import Destroyer
from callmemory.deletion.holds import LegalHolds
from callmemory.deletion.in_call import InCallForgetting
from callmemory.deletion.ledger import Ledger, ledger_location
from callmemory.deletion.ledger_writer import LedgerWriter
from callmemory.deletion.requests import DeletionRequests
from callmemory.deletion.retention import Retention
from callmemory.deletion.saga import Saga
from callmemory.deletion.spoken import SpokenDeletions
from callmemory.events.delivery import Delivery
from callmemory.events.log import EventLog
from callmemory.events.sender import Sender
from callmemory.extraction.builtin import BuiltinExtractor
from callmemory.extraction.model.extractor import ModelExtractor
from callmemory.extraction.port import Extractor
from callmemory.identity.codes import Codes
from callmemory.identity.verifier import Verifier
from callmemory.memories.cache import MemoryCache
from callmemory.memories.editing import Editor
from callmemory.memories.importing import MemoryImports
from callmemory.memories.large_writes import Writes
from callmemory.merging.reconciling import MergeReconciler
from callmemory.merging.requests import MergeRequests
from callmemory.objects.audio import AudioStore
from callmemory.objects.store import Objects
from callmemory.profiles.directory import Directory
from callmemory.profiles.export import CallerData
from callmemory.profiles.finding import Finder
from callmemory.profiles.lists import Lists
from callmemory.recall.excerpts import Excerpts
from callmemory.recall.read_audit import ReadAudit
from callmemory.recall.read_log import ReadLog
from callmemory.recall.retrieval import Recall
from callmemory.recall.shards import CallerShards
from callmemory.records.database import Database, open_database
from callmemory.records.shard_registry import SqlShardRegistry
from callmemory.search.embedding import Embedder
from callmemory.search.reindexing import Reindexing
from callmemory.search.searcher import Searcher
from callmemory.settings import Settings
from callmemory.tenants.access import Access
from callmemory.tenants.overview import TenantOverview
from callmemory.tenants.sessions import Sessions


class Service:
    """Each use case has one owner here. The ways in only translate, call it, and translate back."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        embedder: Embedder,
        workflows: Workflows | None,
    ) -> None:
        self.settings = settings
        self.database = database
        self.embedder = embedder
        self.extractor = extractor = _extractor(settings, embedder)
        self.searcher = searcher = _searcher(settings, database, embedder)
        self.audio = audio = AudioStore(Objects(audio_location(settings)))
        self.ledger = ledger = Ledger(database, Objects(ledger_location(settings)))
        self.ledger_writer = LedgerWriter(database, ledger.objects, keeps_up=workflows is not None)
        self._sender = Sender(settings.event_networks or ())

        self.access = access = Access(database)
        self.sessions = Sessions(database, access)
        self.overview = TenantOverview(database, timedelta(minutes=settings.sweep_minutes))
        self.outbox = outbox = Outbox(database, access, workflows)
        self.codes = Codes(database, self._sender.post)
        self.verifier = verifier = Verifier(database, access, self.codes)

        self.cache = cache = MemoryCache(database, embedder)
        self.read_log = read_log = ReadLog(database)
        self.read_audit = audit = ReadAudit(database)
        excerpts = Excerpts(database, embedder)
        self.shards = shards = CallerShards(database, cache, excerpts, searcher, embedder.name)
        self.recall = Recall(database, cache, excerpts, shards, searcher, read_log, audit)
        self.reindexing = Reindexing(
            database, access, shards, searcher, embedder, settings.shard_idle
        )

        self.delivery = Delivery(database, access, cache, self._sender)

        self.finder = Finder(database, verifier)
        self.directory = Directory(database, audit)
        self.caller_data = CallerData(database, cache, read_log, audit)
        self.lists = Lists(database, audit)
        self.events = EventLog(database, cache, self.lists, audit)

        self.destroyer = destroyer = Destroyer(database, audio, searcher, embedder)
        self.deletions = deletions = DeletionRequests(
            database, cache, destroyer, embedder, outbox, self.ledger_writer
        )
        self.forgetting = InCallForgetting(database, verifier, deletions)
        self.holds = LegalHolds(database, outbox, self.ledger_writer)
        self.saga = Saga(database, access, deletions, destroyer, cache, searcher, ledger)
        self.retention = Retention(
            database, destroyer, audio, searcher, ledger, settings.shard_idle
        )

        reconciler = Reconciler(database, cache, embedder, extractor)
        self.consolidation = Consolidation(
            database,
            access,
            verifier,
            extractor,
            reconciler,
            audio,
            SpokenDeletions(database, deletions),
        )
        self.editor = Editor(database, cache, reconciler, embedder)
        imports = MemoryImports(database, cache, self.editor, embedder)
        self.writes = Writes(database, access, self.editor, imports, workflows)
        self.merges = MergeRequests(database, outbox, self.ledger_writer)
        self.merge_reconciler = MergeReconciler(database, access, cache, embedder, extractor)

        self.calls = calls = Lifecycle(database, access, outbox, read_log)
        self.consents = ConsentChanges(
            database, calls, verifier, deletions, outbox, self.ledger_writer, audit
        )
        self.greetings = Greetings(
            settings, calls, verifier, self.consents, self.recall, searcher, workflows
        )
        self.imports = Imports(database, calls, verifier, self.consents, outbox)
        self.recordings = Recordings(database, audio, self.caller_data)

    async def check_ready(self) -> None:
        """Only the database counts: without Temporal or Weaviate, answers are merely degraded."""
        async with self.database.read() as records:
            await records.profiles.get("")

    async def aclose(self) -> None:
        await self.outbox.aclose()
        await self.ledger_writer.aclose()
        await self.read_log.aclose()
        await self.read_audit.aclose()
        await self.shards.aclose()
        await self.cache.aclose()
        await self.searcher.close()
        await self.extractor.close()
        self._sender.close()


@asynccontextmanager
async def open_service(
    settings: Settings, embedder: Embedder | None = None, workflows: Workflows | None = None
) -> AsyncIterator[Service]:
    """Pass an `embedder` to share one model among several services in a process."""
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings))
        embedder = embedder or await asyncio.to_thread(Embedder.load, settings.embedding_model)
        service = Service(settings, database, embedder, workflows)
        stack.push_async_callback(service.aclose)
        yield service


def audio_location(settings: Settings) -> str:
    return settings.audio_url or str(settings.in_data("audio", instead_of="AUDIO_URL"))


def _extractor(settings: Settings, embedder: Embedder) -> Extractor:
    # Imported here, as Weaviate's client is below: each costs a second and tens of megabytes.
    if settings.chosen_extractor == "claude":
        from callmemory.extraction.model.claude import Claude

        return ModelExtractor(Claude(**settings.claude_options))
    if settings.chosen_extractor == "openai":
        from callmemory.extraction.model.openai_compatible import OpenAICompatible

        return ModelExtractor(OpenAICompatible(**settings.openai_options))
    return BuiltinExtractor(embedder)


def _searcher(settings: Settings, database: Database, embedder: Embedder) -> Searcher:
    if settings.index == "local":
        return Searcher(embedder, None)
    from callmemory.search.weaviate_index import WeaviateIndex

    index = WeaviateIndex(
        **settings.weaviate_options, registry=SqlShardRegistry(database), model=embedder.name
    )
    return Searcher(embedder, index)
