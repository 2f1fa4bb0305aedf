"""Deepgram's response for recorded audio. With several channels, each channel is a speaker."""

from pydantic import BaseModel, JsonValue

from gateway.importing.calls import Transcript, Utterance
from gateway.importing.readers.words import Word, in_spoken_order
from gateway.importing.source import InputError, Place


class _Segment(BaseModel):
    transcript: str
    start: float
    channel: int = 0
    speaker: int | None = None


class _Word(BaseModel):
    word: str
    start: float
    end: float
    punctuated_word: str | None = None
    speaker: int | None = None


class _Alternative(BaseModel):
    words: list[_Word] = []


class _Channel(BaseModel):
    alternatives: list[_Alternative] = []


class _Results(BaseModel):
    utterances: list[_Segment] | None = None
    channels: list[_Channel] = []


class _Response(BaseModel):
    results: _Results


def read(document: JsonValue, place: Place) -> Transcript:
    results = _Response.model_validate(document).results
    segments = sorted(results.utterances or (), key=lambda segment: segment.start)
    by_channel = len(results.channels) > 1 or any(segment.channel for segment in segments)

    def label(channel: int, speaker: int | None) -> str:
        if not by_channel and speaker is None:
            reason = "No speakers are marked. Transcribe with diarize or multichannel."
            raise InputError(place, reason)
        return f"channel {channel}" if by_channel else f"speaker {speaker}"

    if segments:
        said = [Utterance(label(s.channel, s.speaker), s.transcript, place) for s in segments]
        return Transcript(place, said)
    channels = [
        [
            Word(
                label(number, word.speaker), word.punctuated_word or word.word, word.start, word.end
            )
            for word in channel.alternatives[0].words
        ]
        for number, channel in enumerate(results.channels)
        if channel.alternatives
    ]
    return Transcript(place, in_spoken_order(channels, place))
