"""Recordings as objects: streamed, and sealed in frames under a key of their own."""

from collections.abc import AsyncIterable, AsyncIterator

from callmemory import limits
from callmemory.calls.call import Recording
from callmemory.crypto import SEALING_BYTES, Key
from callmemory.errors import TooLargeError, UnavailableError
from callmemory.objects.store import Objects
from callmemory.values import new_id

_FRAME_BYTES = 256 * 1024


def audio_too_large() -> TooLargeError:
    return TooLargeError(
        "audio_too_large", f"A recording is at most {limits.AUDIO_BYTES // 2**20} MiB."
    )


class AudioStore:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects

    async def write(self, ref: str, content: AsyncIterable[bytes], content_type: str) -> Recording:
        key, path, size = Key(), f"{ref}/{new_id()}", 0

        async def sealed() -> AsyncIterator[bytes]:
            nonlocal size
            async for frame in _frames(content, _FRAME_BYTES):
                if size + len(frame) > limits.AUDIO_BYTES:
                    raise audio_too_large()
                yield key.seal(frame, str(size))
                size += len(frame)

        await self.objects.put(path, sealed())
        return Recording(path=path, key_hex=key.secret.hex(), content_type=content_type, size=size)

    async def read(self, recording: Recording) -> AsyncIterator[bytes]:
        key, size = Key(bytes.fromhex(recording.key_hex)), 0
        async for sealed in _frames(
            self.objects.stream(recording.path), _FRAME_BYTES + SEALING_BYTES
        ):
            frame = key.open(sealed, str(size))
            size += len(frame)
            yield frame
        if size != recording.size:
            raise UnavailableError("audio_cut_short", "The store gave only part of the recording.")

    async def count(self, ref: str) -> int:
        return len(await self.objects.list(ref))

    async def delete(self, ref: str) -> None:
        """Every object of the call, including any that an interrupted upload left."""
        for path in await self.objects.list(ref):
            await self.objects.delete(path)


async def _frames(chunks: AsyncIterable[bytes], size: int) -> AsyncIterator[bytes]:
    buffer = bytearray()
    async for chunk in chunks:
        buffer += chunk
        while len(buffer) >= size:
            yield bytes(buffer[:size])
            del buffer[:size]
    if buffer:
        yield bytes(buffer)
