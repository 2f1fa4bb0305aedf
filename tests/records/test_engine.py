"""Transactions on both databases, when they meet another writer, a failure or a cancellation."""

import asyncio
import sqlite3
from contextlib import aclosing, asynccontextmanager, closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import Column, MetaData, Table, insert, select, text

from callmemory.errors import RetryableError, StatementError, UnavailableError
from callmemory.records.address import address_of
from callmemory.records.engine import Engine
from callmemory.records.tables import Moment
from callmemory.settings import Settings
from callmemory.telemetry.logs import JsonFormatter
from tests.support.link import linked
from tests.support.postgres import query

ADD = text("INSERT INTO notes VALUES (:note)")
SLOW = text(
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500000)"
    " SELECT count(*) FROM n"
)
OTHER_SESSIONS = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


@asynccontextmanager
async def notes_at(url):
    """With one connection in each pool, so that a leak stops the test."""
    async with aclosing(Engine(address_of(Settings(database_url=url)), 1)) as engine:
        async with engine.writing() as connection:
            await connection.run(text("CREATE TABLE IF NOT EXISTS notes (note TEXT PRIMARY KEY)"))
        yield engine


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/notes.db"


@pytest.fixture
async def postgres_url(postgres_server):
    return await postgres_server.create_database()


@pytest.fixture(
    params=["sqlite_url", pytest.param("postgres_url", marks=pytest.mark.servers)],
    ids=["embedded", "production"],
)
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def engine(url):
    async with notes_at(url) as engine:
        yield engine


async def add(engine, *notes):
    async with engine.writing("notes") as connection:
        for note in notes:
            await connection.run(ADD, {"note": note})


async def stored(engine):
    async with engine.reading() as connection:
        return {row.note for row in await connection.rows(text("SELECT note FROM notes"))}


async def test_a_write_waits_for_another_process_while_reads_go_on(engine, url):
    async with notes_at(url) as other, other.writing("notes"):
        writing = asyncio.create_task(add(engine, "later"))
        await asyncio.wait([writing], timeout=0.05)
        assert await stored(engine) == set()
        assert not writing.done()
    await writing
    assert await stored(engine) == {"later"}


async def test_a_failed_write_leaves_nothing_and_names_no_value(engine, caplog):
    with pytest.raises(StatementError) as raised:
        await add(engine, "first", "secret", "secret")
    assert "secret" not in f"{raised.value} {JsonFormatter().format(caplog.records[0])}"
    await add(engine, "next")
    assert await stored(engine) == {"next"}


@pytest.mark.parametrize(
    "statement", ["SELECT absent FROM notes", "SELECT 1 FROM absent", "SELEC 1", "SELECT :unbound"]
)
async def test_a_wrong_statement_is_a_logged_failure_and_no_outage(engine, caplog, statement):
    with pytest.raises(StatementError) as raised:
        async with engine.reading() as connection:
            await connection.rows(text(statement))

    assert not isinstance(raised.value, RetryableError)
    (line,) = map(JsonFormatter().format, caplog.records)
    assert "statement_failed" in line
    assert "test_engine.py" in line


async def test_a_write_cancelled_in_a_slow_statement_gives_up_the_lock(engine, url):
    begun = asyncio.Event()

    async def write_slowly():
        async with engine.writing("notes") as connection:
            await connection.run(ADD, {"note": "cancelled"})
            begun.set()
            await connection.rows(SLOW)

    async with notes_at(url) as other:
        writing = asyncio.create_task(write_slowly())
        await begun.wait()
        writing.cancel()
        await add(other, "elsewhere")
    await add(engine, "next")
    assert writing.cancelled()
    assert await stored(engine) == {"elsewhere", "next"}


async def test_work_cancelled_at_any_step_is_whole_or_absent_and_leaks_nothing(engine, caplog):
    for steps in range(150):
        tasks = [
            asyncio.create_task(work)
            for work in (add(engine, f"a{steps}", f"b{steps}"), stored(engine))
        ]
        for _ in range(steps):
            await asyncio.sleep(0)
        for task in tasks * 2:
            task.cancel()
            await asyncio.sleep(0)
        await add(engine)
    await add(engine, "a", "b")
    notes = await stored(engine)
    assert {note[1:] for note in notes if note[0] == "a"} == {n[1:] for n in notes if n[0] == "b"}
    assert not caplog.records


async def test_a_time_comes_back_the_same_in_any_time_zone(url, monkeypatch):
    monkeypatch.setenv("PGTZ", "Asia/Kolkata")
    times, then = Table("times", MetaData(), Column("at", Moment)), datetime(2026, 1, 1, tzinfo=UTC)
    async with notes_at(url) as engine, engine.writing() as connection:
        await connection.run_sync(times.create)
        assert await connection.run(insert(times).values(at=then)) == 1
        ((found,),) = await connection.rows(select(times))
    assert found.isoformat() == then.isoformat()


async def test_sqlite_commits_durably_and_keeps_nothing_of_a_deleted_row(sqlite_url, tmp_path):
    async with notes_at(sqlite_url) as engine:
        await add(engine, "secret")
        async with engine.writing() as connection:
            assert await connection.rows(text("PRAGMA synchronous")) == [(2,)]
            await connection.run(text("DELETE FROM notes"))
        await engine.flush_log()
        assert not any(b"secret" in file.read_bytes() for file in tmp_path.glob("notes.db*"))


async def test_a_locked_sqlite_is_an_outage(sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setattr("callmemory.records.engine._WAIT_SECONDS", 0.2)
    async with notes_at(sqlite_url) as engine:
        with closing(sqlite3.connect(tmp_path / "notes.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(UnavailableError, match="SQLITE_BUSY"):
                await add(engine, "later")


async def test_a_hanging_server_holds_up_no_deadline(postgres_url):
    async with linked(postgres_url) as (link, url), notes_at(url) as engine:
        await stored(engine)
        sessions = await query(url, f"SELECT pid FROM {OTHER_SESSIONS} ORDER BY pid")
        async with engine.reading() as reader, engine.writing() as writer:
            with link.hanging():
                waiting = [reader.rows(SLOW), writer.rows(SLOW), stored(engine), add(engine, "a")]
                tasks = [asyncio.create_task(work) for work in waiting]
                await asyncio.wait(tasks, timeout=0.05)
                for task in tasks:
                    task.cancel()
                await asyncio.sleep(0)
                await asyncio.sleep(0)
                assert all(task.cancelled() for task in tasks)
        await add(engine, "b")
        assert await stored(engine) == {"b"}
        working = await query(url, f"SELECT pid FROM {OTHER_SESSIONS} AND state = 'idle'")
        assert len(working) == 2
        assert set(working) <= set(sessions)


async def test_connections_that_the_server_closed_while_idle_fail_nothing(postgres_url):
    async with notes_at(postgres_url) as engine:
        await stored(engine)
        await query(postgres_url, f"SELECT pg_terminate_backend(pid, 5000) FROM {OTHER_SESSIONS}")
        await add(engine, "after")
        assert await stored(engine) == {"after"}


async def test_a_connection_lost_within_a_transaction_is_an_outage(postgres_url):
    async with linked(postgres_url) as (link, url), notes_at(url) as engine:

        async def write_through_a_cut():
            async with engine.writing() as connection:
                with link.cut():
                    await connection.run(ADD, {"note": "lost"})

        with pytest.raises(UnavailableError):
            await write_through_a_cut()
        await add(engine, "after")
        assert await stored(engine) == {"after"}


async def test_nothing_outlives_a_transaction_in_its_session_as_pgbouncer_needs(postgres_url):
    kept = text(
        "SELECT name FROM pg_prepared_statements"
        " UNION SELECT name FROM pg_settings WHERE source = 'session'"
        " UNION SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"
    )
    async with notes_at(postgres_url) as engine:
        for number in range(10):
            await add(engine, str(number))
            await stored(engine)
        for borrow in engine.reading, engine.writing:
            async with borrow() as connection:
                assert await connection.rows(kept) == []
