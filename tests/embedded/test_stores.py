import os

import obstore
import psycopg
import pytest
from obstore.exceptions import PermissionDeniedError
from obstore.store import S3Store

from tests.support.postgres import PostgresServer, query

MEGABYTE = 2**20


def open_bucket(server, bucket, secret_key):
    return S3Store(
        bucket,
        endpoint=server.endpoint,
        access_key_id=server.access_key,
        secret_access_key=secret_key,
        region="us-east-1",
        client_options={"allow_http": True},
    )


async def test_postgres_keeps_commits_through_a_kill_and_a_stop(tmp_path):
    async with PostgresServer(tmp_path) as server:
        url = await server.create_database()
        await query(url, "CREATE TABLE notes AS SELECT 'képt' AS text")
        for end in server.kill, server.stop:
            await end()
            await server.start()
            assert await query(url, "SELECT text FROM notes") == [("képt",)]


async def test_postgres_wants_its_password(postgres_server):
    url = await postgres_server.create_database()
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        await query(f"{url}?password=wrong", "SELECT 1")


async def test_s3_takes_a_streamed_upload_in_parts(s3_server):
    store = open_bucket(s3_server, await s3_server.create_bucket(), s3_server.secret_key)
    chunks = [os.urandom(MEGABYTE) for _ in range(11)]

    async def stream():
        for chunk in chunks:
            yield chunk

    await obstore.put_async(store, "calls/audio", stream(), use_multipart=True)
    stored = await obstore.get_async(store, "calls/audio")
    assert bytes(await stored.bytes_async()) == b"".join(chunks)
    assert [each["path"] for each in await obstore.list(store).collect_async()] == ["calls/audio"]
    await obstore.delete_async(store, "calls/audio")
    assert await obstore.list(store).collect_async() == []


async def test_s3_wants_its_secret_key(s3_server):
    store = open_bucket(s3_server, await s3_server.create_bucket(), "wrong")
    with pytest.raises(PermissionDeniedError):
        await obstore.put_async(store, "audio", b"sound")
