"""Ports for embedded servers, handed out in blocks."""

import random
import socket

from callmemory.errors import SetupError

LOOPBACK = "127.0.0.1"
BLOCK_SIZE = 12

# Below the range that Linux and macOS give to outgoing connections, one of which could otherwise
# take the port of a server while it is down.
_FIRST_PORTS = range(20_000, 30_000, BLOCK_SIZE)


class PortBlock:
    """Consecutive ports. This process listens on the first, which keeps other stacks off the rest
    before the server has bound them and while it is down."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.ports = range(first + 1, first + BLOCK_SIZE)
        self._marker: socket.socket | None = None

    @classmethod
    def claim_any(cls) -> "PortBlock":
        for first in random.SystemRandom().sample(_FIRST_PORTS, len(_FIRST_PORTS)):
            block = cls(first)
            if block.claim() and block.is_free():
                return block
            block.release()
        raise SetupError(
            "no_free_ports",
            f"No ports are free from {_FIRST_PORTS.start} to {_FIRST_PORTS.stop}. "
            "Stop some of the programs that listen there.",
        )

    def claim(self) -> bool:
        self._marker = self._marker or _listen(LOOPBACK, self.first)
        return self._marker is not None

    def release(self) -> None:
        if self._marker:
            self._marker.close()
            self._marker = None

    def is_free(self) -> bool:
        return all(_is_free(port) for port in self.ports)


def _is_free(port: int) -> bool:
    listener = _listen(LOOPBACK, port)
    if listener:
        listener.close()
    return listener is not None


def _listen(host: str, port: int) -> socket.socket | None:
    try:
        return socket.create_server((host, port))
    except OSError:
        return None
