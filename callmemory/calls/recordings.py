"""Who may store a call's recording, and who may hear it."""

from collections.abc import AsyncIterable, AsyncIterator

from callmemory.calls.call import Call, Recording
from callmemory.consolidation.drafting import Allowance
from callmemory.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from callmemory.memories.memory import DataClass
from callmemory.objects.audio import AudioStore
from callmemory.profiles.export import CallerData
from callmemory.records.database import Database, Records
from callmemory.tenants.tenant import Actor


class Recordings:
    def __init__(self, database: Database, audio: AudioStore, caller_data: CallerData) -> None:
        self._database = database
        self._audio = audio
        self._caller_data = caller_data

    async def upload(self, ref: str, content: AsyncIterable[bytes], content_type: str) -> Recording:
        async with self._database.read() as records:
            call = await records.calls.require(ref)
            await _require_allowed(records, call)
        recording = await self._audio.write(ref, content, content_type)
        try:
            if recording.size == 0:
                raise InvalidError("empty_audio", "The request's body, the recording, is empty.")
            # Again, since a deletion or a withdrawal may have come during the upload.
            async with self._database.write(lock=call.profile_id) as records:
                call = await records.calls.lock(ref)
                replaced = await _require_allowed(records, call)
                await records.parts.put(call, recording)
        except (ConflictError, ForbiddenError, InvalidError):
            await self._audio.objects.delete(recording.path)
            raise
        if replaced:
            await self._audio.objects.delete(replaced.path)
        return recording

    async def download(self, actor: Actor, ref: str) -> tuple[Recording, AsyncIterator[bytes]]:
        view = await self._caller_data.call(actor, ref, audited_as="audio.read")
        if view.recording is None:
            raise NotFoundError("no_audio", "No recording of this call is kept.")
        frames = self._audio.read(view.recording)
        first = await anext(frames)  # So that an outage is an error, not a broken download.

        async def whole() -> AsyncIterator[bytes]:
            yield first
            async for frame in frames:
                yield frame

        return view.recording, whole()


async def _require_allowed(records: Records, call: Call) -> Recording | None:
    """The recording that an upload would replace."""
    call.require_unshared_id()
    if DataClass.AUDIO not in (await Allowance.of(records, call)).allowed:
        raise ForbiddenError(
            "no_audio_consent",
            "Audio is kept only with consent, for a verified caller or a guest, and not after a "
            "deletion that covers the call.",
            field="consent.audio",
        )
    earlier = await records.parts.get(call, Recording)
    if earlier and call.profile_id and await records.holds.since(call.profile_id):
        raise ConflictError(
            "legal_hold", "The caller is on legal hold, so no recording may be replaced."
        )
    return earlier
