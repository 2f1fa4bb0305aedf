"""The output of Amazon Connect Contact Lens and of Amazon Transcribe Call Analytics."""

from pydantic import BaseModel, ConfigDict, JsonValue
from pydantic.alias_generators import to_pascal

from gateway.importing.calls import Cell, Transcript, Utterance
from gateway.importing.source import InputError, Place


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal, coerce_numbers_to_str=True)


class _Participant(_Shape):
    participant_id: str | None = None
    """Call Analytics has none: its turns name the role themselves."""
    participant_role: str


class _Segment(_Shape):
    content: str
    participant_id: str | None = None
    participant_role: str | None = None
    begin_offset_millis: float | None = None


class _Metadata(_Shape):
    contact_id: str | None = None


class _Analysis(_Shape):
    transcript: list[_Segment]
    participants: list[_Participant] = []
    customer_metadata: _Metadata | None = None


def read(document: JsonValue, place: Place) -> Transcript:
    analysis = _Analysis.model_validate(document)
    roles = {party.participant_id: party.participant_role for party in analysis.participants}
    segments = analysis.transcript
    if all(segment.begin_offset_millis is not None for segment in segments):
        segments = sorted(segments, key=lambda segment: segment.begin_offset_millis or 0)
    utterances = []
    for segment in segments:
        party = segment.participant_id or ""
        if not (speaker := segment.participant_role or roles.get(party, party)):
            raise InputError(place, "A turn has neither a ParticipantRole nor a ParticipantId.")
        utterances.append(Utterance(speaker, segment.content, place))
    contact_id = analysis.customer_metadata and analysis.customer_metadata.contact_id
    details = {"call_id": Cell(contact_id.strip(), place)} if contact_id else {}
    return Transcript(place, utterances, details)
