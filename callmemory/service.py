"""The core, wired together. A gateway and a worker each hold one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import httpx

from callmemory.access import Access
from callmemory.archive import Archive
from callmemory.audio import AudioStore
from callmemory.calls import CallLog
from callmemory.consolidation import Consolidation
from callmemory.deletion.destroyer import Destroyer
from callmemory.deletion.ledger import Ledger, ledger_location
from callmemory.deletion.requests import DeletionRequests
from callmemory.deletion.saga import Saga
from callmemory.directory import Directory
from callmemory.editing import Editor
from callmemory.extraction.builtin import BuiltinExtractor
from callmemory.extraction.port import Extractor
from callmemory.identity.codes import Codes
from callmemory.identity.verifier import Verifier
from callmemory.journal import Journal
from callmemory.learning import Learner
from callmemory.objects import Objects
from callmemory.recall import Recall
from callmemory.recordings import Recordings
from callmemory.records.database import Database, open_database
from callmemory.records.shard_registry import SqlShardRegistry
from callmemory.retention import Retention
from callmemory.search.embedding import Embedder
from callmemory.search.searcher import Searcher
from callmemory.settings import Settings
from callmemory.snapshots import Snapshots


class Service:
    def __init__(self, settings: Settings, database: Database, embedder: Embedder) -> None:
        self.settings = settings
        self.database = database
        self.embedder = embedder
        self.extractor = extractor = _extractor(settings, embedder)
        self.searcher = searcher = _searcher(settings, database, embedder)
        self.audio = audio = AudioStore(Objects(audio_location(settings)))
        self.ledger = Ledger(database, Objects(ledger_location(settings)))
        self._http = httpx.AsyncClient()

        self.access = access = Access(database)
        self.snapshots = snapshots = Snapshots(database, embedder)
        self.journal = Journal(database)
        self.directory = Directory(database, self.journal)
        self.calls = CallLog(database, access)
        self.codes = Codes(database, self._http)
        self.verifier = Verifier(database, access, self.codes)
        self.recall = Recall(database, snapshots, searcher, self.journal)
        self.archive = Archive(database, snapshots)
        self.recordings = Recordings(database, audio, self.archive)

        learner = Learner(database, snapshots, embedder, extractor)
        self.editor = Editor(database, snapshots, learner, embedder)
        self.consolidation = Consolidation(
            database, access, self.verifier, extractor, learner, audio
        )

        self.destroyer = destroyer = Destroyer(database, audio, searcher, embedder)
        self.deletions = DeletionRequests(database, snapshots, destroyer, embedder)
        self.saga = Saga(
            database, access, self.deletions, destroyer, snapshots, searcher, self.ledger
        )
        self.retention = Retention(
            database,
            destroyer,
            audio,
            searcher,
            self.ledger,
            self.consolidation,
            settings.shard_idle,
        )

    async def aclose(self) -> None:
        await self.journal.aclose()
        await self.snapshots.aclose()
        await self.searcher.close()
        await self.extractor.close()
        await self._http.aclose()


@asynccontextmanager
async def open_service(
    settings: Settings, embedder: Embedder | None = None
) -> AsyncIterator[Service]:
    """Pass an `embedder` to share one model among several services in a process."""
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings))
        embedder = embedder or await asyncio.to_thread(Embedder.load, settings.embedding_model)
        service = Service(settings, database, embedder)
        stack.push_async_callback(service.aclose)
        yield service


def audio_location(settings: Settings) -> str:
    return settings.audio_url or str(settings.in_data("audio", instead_of="AUDIO_URL"))


def _extractor(settings: Settings, embedder: Embedder) -> Extractor:
    if not settings.uses_claude:
        return BuiltinExtractor(embedder)
    # Imported here, as Weaviate's client is below: each costs a second and tens of megabytes.
    from callmemory.extraction.claude import ClaudeExtractor

    return ClaudeExtractor(**settings.claude_options)


def _searcher(settings: Settings, database: Database, embedder: Embedder) -> Searcher:
    if settings.index == "local":
        return Searcher(embedder, None)
    from callmemory.search.weaviate_index import WeaviateIndex

    index = WeaviateIndex(
        **settings.weaviate_options, registry=SqlShardRegistry(database), model=embedder.name
    )
    return Searcher(embedder, index)
