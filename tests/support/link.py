"""A loopback TCP relay in front of a real server, which a test can cut or make hang."""

import asyncio
from contextlib import asynccontextmanager, contextmanager, suppress


class Link:
    def __init__(self, port):
        self._target = port
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._is_cut = False
        self._writers = set()

    @contextmanager
    def cut(self):
        self._is_cut = True
        self._drop_connections()
        try:
            yield
        finally:
            self._is_cut = False

    @contextmanager
    def hanging(self):
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def _drop_connections(self):
        for writer in self._writers:
            writer.transport.abort()

    async def _relay(self, client_reader, client_writer):
        if self._is_cut:
            client_writer.transport.abort()
            return
        reader, writer = await asyncio.open_connection("127.0.0.1", self._target)
        self._writers |= {client_writer, writer}
        await asyncio.gather(self._pipe(client_reader, writer), self._pipe(reader, client_writer))
        self._writers -= {client_writer, writer}

    async def _pipe(self, reader, writer):
        with suppress(ConnectionError):
            while (data := await reader.read(2**16)) and not self._is_cut:
                await self._flowing.wait()
                writer.write(data)
                await writer.drain()
        writer.close()


@asynccontextmanager
async def linked(address):
    """The link, and `address` with the relay's port in place of the server's."""
    port = address.partition("127.0.0.1:")[2][:5].rstrip("/?")
    link = Link(int(port))
    async with await asyncio.start_server(link._relay, "127.0.0.1", 0) as server:
        yield link, address.replace(f":{port}", f":{server.sockets[0].getsockname()[1]}")
        link._drop_connections()
