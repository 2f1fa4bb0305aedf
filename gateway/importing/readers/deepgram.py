"""Deepgram's response for recorded audio. With several channels, each channel is a speaker."""

from collections.abc import Iterator

from pydantic import BaseModel, JsonValue

from gateway.importing.calls import Transcript, Utterance
from gateway.importing.source import InputError, Place

_PAUSE_SECONDS = 0.8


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
    segments = sorted(results.utterances or _from_words(results), key=lambda s: s.start)
    by_channel = len(results.channels) > 1 or any(segment.channel for segment in segments)
    if not by_channel and any(segment.speaker is None for segment in segments):
        raise InputError(place, "No speakers are marked. Transcribe with diarize or multichannel.")
    utterances = [
        Utterance(
            f"channel {s.channel}" if by_channel else f"speaker {s.speaker}", s.transcript, place
        )
        for s in segments
    ]
    return Transcript(place, utterances)


def _from_words(results: _Results) -> Iterator[_Segment]:
    """Words with no pause between them share a start, so that crosstalk splits no sentence."""
    for number, channel in enumerate(results.channels):
        start, last = 0.0, None
        for word in channel.alternatives[0].words if channel.alternatives else ():
            if last is None or word.start - last.end > _PAUSE_SECONDS:
                start = word.start
            text = word.punctuated_word or word.word
            yield _Segment(transcript=text, start=start, channel=number, speaker=word.speaker)
            last = word
