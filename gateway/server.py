"""Serving the gateway over HTTP."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from callmemory.errors import SetupError
from gateway.app import Gateway

_FINISH_SECONDS = 10
_KEEP_ALIVE_SECONDS = 75  # Longer than load balancers keep theirs, so they close first.


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.listening = asyncio.Event()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.listening.set()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The process handles signals, since it has more than this server to stop."""
        yield


def reserve(host: str, port: int) -> socket.socket:
    """Bound but not yet listening, so that a taken port is found before anything has started."""
    reserved = socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        reserved.bind((host, port))
    except OSError as error:
        reserved.close()
        raise SetupError(
            "port_unusable", f"Cannot listen on {host}:{port}: {error.strerror}."
        ) from None
    return reserved


@asynccontextmanager
async def serving_http(app: Gateway, reserved: socket.socket) -> AsyncIterator[str]:
    """Gives the address. On the way out, requests in flight get a few seconds to finish."""
    host, port = reserved.getsockname()[:2]
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # Paths hold user ids.
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_FINISH_SECONDS,
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([reserved]))
    serving.add_done_callback(lambda _: server.listening.set())
    try:
        await server.listening.wait()
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.should_exit = True
        await serving
