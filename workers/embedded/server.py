"""What all embedded servers share: a folder, remembered ports and secrets, and a life cycle."""

import logging
import secrets
from abc import ABC, abstractmethod
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import ClassVar, Self

import httpx
from pydantic import BaseModel, Field, ValidationError

from callmemory.errors import SetupError
from workers.embedded.ports import PortBlock
from workers.embedded.process import ChildProcess, PidFile

logger = logging.getLogger(__name__)


class _Remembered(BaseModel):
    first_port: int | None = Field(default=None, ge=1024, le=65_000)
    secrets: dict[str, str] = {}


class EmbeddedServer(ABC):
    """A server whose state is all in `folder`. Its addresses are known once it has started.

    It comes back on the same ports, unless another program has taken one: then it moves.
    """

    name: ClassVar[str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._file = self.folder / f"{self.name}.json"
        self._remembered = _Remembered()
        self._block: PortBlock | None = None
        self._process: ChildProcess | None = None

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()
        if self._block:
            self._block.release()

    @property
    def pid(self) -> int:
        return self._started().pid

    async def start(self) -> None:
        """Return once the server answers. Does nothing if it is running."""
        if self._process and self._process.running:
            return
        await self.kill()
        # A leftover server would hold the remembered ports, so it goes before they are checked.
        with await PidFile(self.folder / f"{self.name}.pid").take_over():
            self._remembered = self._load()
            self._claim_ports()
            self._process = await self._prepare()
            self._save()
        await self._process.start()
        ready = False
        try:
            await self._process.wait_until_ready(self._is_ready)
            ready = True
        finally:
            if not ready:
                await self.kill()

    async def stop(self) -> None:
        if self._process:
            await self._process.stop()

    async def kill(self) -> None:
        """End the server at once, as a crash would."""
        if self._process:
            await self._process.kill()

    async def wait(self) -> int:
        """Wait for the server to exit, and return its status."""
        return await self._started().wait()

    @abstractmethod
    async def _prepare(self) -> ChildProcess:
        """Find the program and return its process, not yet started."""

    @abstractmethod
    async def _is_ready(self) -> bool: ...

    def _port(self, index: int) -> int:
        if self._block is None:
            raise RuntimeError(f"{self.name} has not been started")
        return self._block.ports[index]

    def _secret(self, purpose: str) -> str:
        if self._block is None:
            raise RuntimeError(f"{self.name} has not been started")
        return self._remembered.secrets.setdefault(purpose, secrets.token_hex(24))

    def _started(self) -> ChildProcess:
        if self._process is None:
            raise RuntimeError(f"{self.name} has not been started")
        return self._process

    def _claim_ports(self) -> None:
        if self._block:
            self._block.release()
        first = self._remembered.first_port
        if first and (block := PortBlock(first)).is_free():
            block.claim()
        else:
            block = PortBlock.claim_any()
            if first:
                logger.warning("A port of %s has been taken, so it moves to others", self.name)
        self._block = block
        self._remembered.first_port = block.first

    def _load(self) -> _Remembered:
        if not self._file.exists():
            return _Remembered()
        try:
            return _Remembered.model_validate_json(self._file.read_bytes())
        except ValidationError:
            raise SetupError(
                "damaged_file", f"{self._file} is damaged. Delete it to get new ports and secrets."
            ) from None

    def _save(self) -> None:
        with NamedTemporaryFile("w", dir=self.folder, delete=False) as draft:  # mode 600
            draft.write(self._remembered.model_dump_json())
        Path(draft.name).replace(self._file)


async def fetch(url: str, *, method: str = "GET", json: object = None) -> httpx.Response | None:
    """The response of a server on this machine, if it is a success. No proxy setting applies."""
    # Loopback is plain HTTP, and loading certificates for each poll would cost more than the poll.
    async with httpx.AsyncClient(trust_env=False, verify=False) as client:
        try:
            response = await client.request(method, url, json=json)
        except httpx.TransportError:
            return None
    return response if response.is_success else None
