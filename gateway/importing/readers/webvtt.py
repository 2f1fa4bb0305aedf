"""WebVTT, with speakers as `<v Name>` or as a `Name:` before the words.

Not read with webvtt-py: it silently drops text outside a valid cue, and gives a cue with two
voices to the first.
"""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from gateway.importing.calls import Cell, Transcript, Utterance
from gateway.importing.source import InputError, Place, read_text
from gateway.importing.speakers import speaker_key

Cue = Sequence[Cell]
_TIMING = re.compile(r"[\d:.,]{5,16}\s*-->")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?\s([^<>]{1,200})>", re.IGNORECASE)
_TAG = re.compile(
    r"</?(?:[cibuv]|lang|ruby|rt)(?:[.\s][^<>]{0,200})?>|<[\d:.]{5,16}>", re.IGNORECASE
)
_PREFIX = re.compile(r"(?:- ?|>> ?)?([^:]{1,60}):(?:\s|$|(?=[^\W\d]))")


def read(path: Path) -> Transcript:
    lines = [
        Cell(line.strip(), Place(path, number))
        for number, line in enumerate(read_text(path).split("\n"), 1)
    ]
    blocks = [list(block) for filled, block in groupby(lines, lambda c: bool(c.value)) if filled]
    if not blocks[0][0].value.upper().startswith("WEBVTT"):
        raise InputError(blocks[0][0].place, "A WebVTT file begins with the line WEBVTT.")
    cues = [cue for block in blocks for cue in _cues(block) if cue]
    if any(_VOICE.search(line.value) for cue in cues for line in cue):
        return Transcript(Place(path), [said for cue in cues for said in _by_voice(cue)])
    speakers = {speaker_key(m[1]) for cue in cues if (m := _PREFIX.match(_plain(cue[0].value)))}
    return Transcript(Place(path), [said for cue in cues for said in _by_prefix(cue, speakers)])


def _cues(block: Sequence[Cell]) -> list[Cue]:
    """Usually one, but a timing line begins a cue even with no empty line before it."""
    starts = [position for position, line in enumerate(block) if _TIMING.match(line.value)]
    has_at_most_an_id = starts and starts[0] <= 1
    if not has_at_most_an_id and not _NOT_A_CUE.match(block[0].value):
        reason = "This text is in no cue. It needs a line such as 00:01.000 --> 00:04.000 above it."
        raise InputError(block[0].place, reason)
    ends = [*starts[1:], len(block)]
    return [block[start + 1 : end] for start, end in zip(starts, ends, strict=False)]


def _by_voice(cue: Cue) -> Iterator[Utterance]:
    speaker = None
    for line in cue:
        before, *voices = _VOICE.split(line.value)
        if words := _plain(before):
            yield _said(speaker, words, line.place)
        for name, text in zip(voices[::2], voices[1::2], strict=True):
            speaker = html.unescape(name).strip()
            yield _said(speaker, _plain(text), line.place)


def _by_prefix(cue: Cue, speakers: set[str]) -> Iterator[Utterance]:
    speaker = None
    for line in cue:
        words = _plain(line.value)
        # Further down a cue, a colon may be part of the speech: "the address is: 5 Elm Road".
        prefix = _PREFIX.match(words)
        if prefix and (speaker_key(prefix[1]) in speakers or _is_a_name(prefix[1])):
            speaker, words = prefix[1].strip(), words[prefix.end() :]
        yield _said(speaker, words, line.place)


def _is_a_name(label: str) -> bool:
    return label.istitle() or label.isupper()


def _plain(text: str) -> str:
    return html.unescape(_TAG.sub("", text)).strip()


def _said(speaker: str | None, words: str, place: Place) -> Utterance:
    if not speaker:
        raise InputError(place, 'The cue names no speaker. Mark each with <v Name> or "Name:".')
    return Utterance(speaker, words, place)
