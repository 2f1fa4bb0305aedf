"""The output of a plain Amazon Transcribe job. With several channels, each is a speaker."""

from collections.abc import Callable, Iterable

from pydantic import BaseModel, Field, JsonValue

from gateway.importing.calls import Transcript
from gateway.importing.readers.words import Word, in_spoken_order
from gateway.importing.source import InputError, Place


class _Alternative(BaseModel):
    content: str


class _Label(BaseModel):
    start_time: float | None = None
    speaker_label: str | None = None


class _Item(_Label):
    """A word or, if it has no times, a punctuation mark."""

    end_time: float | None = None
    alternatives: list[_Alternative] = Field(min_length=1)


class _Segment(BaseModel):
    speaker_label: str
    items: list[_Label] = []


class _Speakers(BaseModel):
    segments: list[_Segment] = []


class _Channel(BaseModel):
    channel_label: str
    items: list[_Item] = []


class _Channels(BaseModel):
    channels: list[_Channel] = []


class _Results(BaseModel):
    items: list[_Item] = []
    speaker_labels: _Speakers | None = None
    channel_labels: _Channels | None = None


class _Job(BaseModel):
    results: _Results


def read(document: JsonValue, place: Place) -> Transcript:
    results = _Job.model_validate(document).results
    channels = results.channel_labels.channels if results.channel_labels else []
    words = list(map(_of_channel, channels)) if len(channels) > 1 else [_of_speakers(results)]
    utterances = in_spoken_order(words, place)
    if not all(utterance.speaker for utterance in utterances):
        reason = (
            "No speakers are marked. Transcribe with ShowSpeakerLabels or ChannelIdentification."
        )
        raise InputError(place, reason)
    return Transcript(place, utterances)


def _of_channel(channel: _Channel) -> list[Word]:
    return _words(channel.items, lambda _: channel.channel_label)


def _of_speakers(results: _Results) -> list[Word]:
    """Older jobs name the speakers only in a list of their own, by each word's start."""
    segments = results.speaker_labels.segments if results.speaker_labels else []
    by_start = {i.start_time: segment.speaker_label for segment in segments for i in segment.items}
    return _words(results.items, lambda i: i.speaker_label or by_start.get(i.start_time, ""))


def _words(items: Iterable[_Item], speaker_of: Callable[[_Item], str]) -> list[Word]:
    words = []
    for item in items:
        text = item.alternatives[0].content
        if item.start_time is not None:
            end = item.end_time or item.start_time
            words.append(Word(speaker_of(item), text, item.start_time, end))
        elif words:
            words[-1].text += text
    return words
