"""Transactions on SQLite, when they meet another writer, a failure or a cancellation."""

import asyncio
import sqlite3
from contextlib import aclosing, closing

import pytest
from sqlalchemy import text

from callmemory.errors import UnavailableError
from callmemory.records.sqlite import SqliteEngine

ADD = text("INSERT INTO notes VALUES (:note)")
SLOW = text(
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000000)"
    " SELECT count(*) FROM n"
)


@pytest.fixture
async def engine(tmp_path):
    async with aclosing(SqliteEngine(str(tmp_path / "notes.db"), 2)) as engine:
        async with engine.writing() as connection:
            await connection.run(text("CREATE TABLE notes (note TEXT PRIMARY KEY)"))
        yield engine


async def add(engine, *notes):
    async with engine.writing() as connection:
        for note in notes:
            await connection.run(ADD, {"note": note})


async def stored(engine):
    async with engine.reading() as connection:
        return {row.note for row in await connection.rows(text("SELECT note FROM notes"))}


async def test_a_write_waits_for_another_process_while_reads_go_on(engine, tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        writing = asyncio.create_task(add(engine, "later"))
        await asyncio.sleep(0.05)
        assert await stored(engine) == set()
        assert not writing.done()
        other.rollback()
    await writing
    assert await stored(engine) == {"later"}


async def test_a_failed_write_leaves_nothing_and_names_no_value(engine):
    with pytest.raises(UnavailableError) as raised:
        await add(engine, "first", "secret", "secret")
    assert "secret" not in str(raised.value)
    await add(engine, "next")
    assert await stored(engine) == {"next"}


async def test_a_write_cancelled_in_a_slow_statement_gives_up_the_lock(engine, tmp_path):
    begun = asyncio.Event()

    async def write_slowly():
        async with engine.writing() as connection:
            await connection.run(ADD, {"note": "cancelled"})
            begun.set()
            await connection.rows(SLOW)

    def write_from_elsewhere():
        with closing(sqlite3.connect(tmp_path / "notes.db", 30)) as other, other:
            other.execute("INSERT INTO notes VALUES ('elsewhere')")

    writing = asyncio.create_task(write_slowly())
    await begun.wait()
    writing.cancel()
    await asyncio.gather(asyncio.to_thread(write_from_elsewhere), add(engine, "next"))
    assert writing.cancelled()
    assert await stored(engine) == {"elsewhere", "next"}


async def test_writes_cancelled_at_any_step_are_whole_or_absent(engine):
    for steps in range(40):
        writing = asyncio.create_task(add(engine, f"a{steps}", f"b{steps}"))
        for _ in range(steps):
            await asyncio.sleep(0)
        writing.cancel()
    await add(engine, "a", "b")
    notes = await stored(engine)
    assert {note[1:] for note in notes if note[0] == "a"} == {n[1:] for n in notes if n[0] == "b"}
