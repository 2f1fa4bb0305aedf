"""CALLMEMORY_DATABASE_URL, as people write and mistype it."""

import pytest
from sqlalchemy import text

from callmemory.crypto import MasterKeys
from callmemory.errors import CallMemoryError, SetupError
from callmemory.records.address import address_of
from callmemory.records.database import install, open_database
from callmemory.settings import Settings
from tests.support.postgres import query

SERVER = "postgresql://ana:hunter2@127.0.0.1"


def settings(url, **others):
    return Settings(database_url=url, master_key=MasterKeys.generate(), **others)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("records.db", "must begin with"),
        ("mysql://ana:hunter2@127.0.0.1/records", "must begin with"),
        ("sqlite://records.db", "three slashes"),
        ("sqlite://data/records.db", "three slashes"),
        ("sqlite://", "three slashes"),
        ("sqlite:///:memory:", "must name a file"),
        ("sqlite:///absent/records.db", "no such folder"),
        (f"{SERVER}:54x2/records", "port"),
        (f"{SERVER}:70000/records", "port"),
        (f"{SERVER}/records?ssl_mode=require", "ssl_mode"),
        (f"{SERVER}/records?sslmode", "sslmode"),
        ("postgresql://ana:a@hunter2@127.0.0.1/records", "Percent-encode"),
        ("postgresql://ana:1/hunter2@127.0.0.1/records", "Percent-encode"),
        ("postgresql://ana:%hunter2@127.0.0.1/records", "Percent-encode"),
    ],
)
async def test_a_wrong_url_is_refused_with_its_cause(url, cause, tmp_path):
    with pytest.raises(SetupError, match=cause) as raised:
        await install(settings(url))
    assert "hunter2" not in str(raised.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("sslmode=requir", "wrong value for sslmode"),
        ("channel_binding=yes", "wrong value for channel_binding"),
        ("connect_timeout=soon", "wrong value for connect_timeout"),
        ("keepalives=yes", "wrong value for keepalives"),
        ("sslmode=require", "asks for TLS"),
        ("password=hunter2", "password is wrong"),
        ("dbname=recods", "no database of that name"),
    ],
)
async def test_a_connection_that_fails_names_its_cause(postgres_server, option, cause):
    with pytest.raises(CallMemoryError, match=cause):
        await install(settings(f"{await postgres_server.create_database()}?{option}"))


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+asyncpg"])
async def test_the_options_of_psql_work(postgres_server, scheme):
    rest = (await postgres_server.create_database()).removeprefix("postgresql")
    options = (
        "connect_timeout=5&keepalives=1&keepalives_idle=30&channel_binding=prefer&sslmode=prefer"
        "&target_session_attrs=read-write&application_name=ivr&options=-c%20work_mem%3D5MB"
    )
    asking = text("SELECT current_setting('application_name'), current_setting('work_mem')")
    async with (
        open_database(settings(f"{scheme}{rest}?{options}"), create=True) as database,
        database.engine.reading() as connection,
    ):
        assert await connection.rows(asking) == [("ivr", "5MB")]


@pytest.mark.parametrize(
    ("url", "parameters"),
    [
        ("postgresql://a:1,b:2/db", {"host": "a,b", "port": "1,2", "dbname": "db"}),
        ("postgresql:///db?host=/run/pg", {"host": "/run/pg", "dbname": "db"}),
        ("postgresql://a%40b:p%2F@[::1]", {"user": "a@b", "password": "p/", "host": "::1"}),
    ],
)
def test_the_other_forms_of_psql_are_read(url, parameters):
    assert address_of(settings(url)) == parameters


async def test_a_file_becomes_an_installation_only_when_asked_to(tmp_path):
    given = settings("sqlite:///recods.db", data=tmp_path)
    with pytest.raises(SetupError, match=r"no records at .*recods\.db.*callmemory migrate"):
        async with open_database(given):
            pass
    assert not list(tmp_path.iterdir())

    await install(given)
    async with open_database(given) as database, database.read() as records:
        assert not await records.tenants.all()


async def test_an_empty_database_is_refused_and_left_empty(postgres_server):
    url = await postgres_server.create_database()
    with pytest.raises(SetupError, match="callmemory migrate"):
        async with open_database(settings(url)):
            pass
    assert await query(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'") == []


async def test_a_file_of_another_kind_is_named_as_such(tmp_path):
    (tmp_path / "notes.txt").write_text("These are notes. " * 100)
    with pytest.raises(CallMemoryError, match="not a SQLite database"):
        await install(settings("sqlite:///notes.txt"))
