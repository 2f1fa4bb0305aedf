"""An AssemblyAI transcript. Where it was redacted, the redacted words are the ones read."""

from pydantic import BaseModel, ConfigDict, JsonValue

from gateway.importing.calls import Transcript, Utterance
from gateway.importing.source import InputError, Place, quoted


class _Utterance(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str
    start: float
    speaker: str | None = None
    channel: str | None = None


class _Response(BaseModel):
    status: str = "completed"
    utterances: list[_Utterance] | None = None


def read(document: JsonValue, place: Place) -> Transcript:
    response = _Response.model_validate(document)
    if response.status.strip().lower() != "completed":
        raise InputError(place, f"The transcript's status is {quoted(response.status)}.")
    utterances = [
        Utterance(said.speaker or said.channel or "", said.text, place)
        for said in sorted(response.utterances or [], key=lambda said: said.start)
    ]
    if not utterances or not all(utterance.speaker for utterance in utterances):
        reason = (
            "No utterances name their speakers. Transcribe with speaker_labels or multichannel."
        )
        raise InputError(place, reason)
    return Transcript(place, utterances)
