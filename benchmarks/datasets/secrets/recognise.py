# /// script
# requires-python = ">=3.11"
# dependencies = ["faster-whisper==1.2.1", "piper-tts==1.8.0", "torch", "transformers"]
# ///
"""Makes the recognised calls from their scripts: Piper speaks and Whisper transcribes.

Its argument is a folder that keeps the converted model and each transcript, so a run that was
stopped carries on where it was. README.md has the command and the method.
"""

import hashlib
import io
import json
import re
import sys
import wave
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import onnxruntime
from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig

FOLDER = Path(__file__).parent
SPEAKERS = ("ljspeech", "john")
LABELS = ("secrets", "harmless")
# A word or one digit, so that "four one" lines up with "41".
TOKEN = re.compile(r"[a-z']+|\d", re.IGNORECASE)
DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
DIGITS = {name: str(digit) for digit, name in enumerate(DIGIT_NAMES)} | {"oh": "0"}


def load_voice(speaker: str) -> PiperVoice:
    name = f"en/en_US/{speaker}/medium/en_US-{speaker}-medium.onnx"
    config = Path(hf_hub_download("rhasspy/piper-voices", f"{name}.json")).read_bytes()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download("rhasspy/piper-voices", name), options)
    return PiperVoice(session=session, config=PiperConfig.from_dict(json.loads(config)))


class Recogniser:
    def __init__(self, cache: Path) -> None:
        model = cache / "whisper-base"
        if not model.exists():
            converter = TransformersConverter("openai/whisper-base", copy_files=["tokenizer.json"])
            converter.convert(str(model), quantization="int8")
        self._cache = cache
        self._whisper = WhisperModel(str(model), device="cpu", compute_type="int8", cpu_threads=1)
        self._voices = {speaker: load_voice(speaker) for speaker in SPEAKERS}

    def hear(self, text: str, speaker: str) -> str:
        kept = self._cache / hashlib.sha256(f"{speaker}: {text}".encode()).hexdigest()
        if not kept.exists():
            segments, _ = self._whisper.transcribe(
                self._speak(text, speaker),
                language="en",
                beam_size=1,
                temperature=0,
                without_timestamps=True,
                max_new_tokens=100,
            )
            kept.write_text("".join(segment.text for segment in segments).strip(), "utf-8")
        return kept.read_text("utf-8")

    def _speak(self, text: str, speaker: str) -> io.BytesIO:
        # Without Piper's random variation, a text always gives the same sound.
        steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
        clip = io.BytesIO()
        with wave.open(clip, "wb") as writer:
            self._voices[speaker].synthesize_wav(text, writer, steady)
        clip.seek(0)
        return clip


def tokens(text: str) -> list[str]:
    return [DIGITS.get(token, token) for token in TOKEN.findall(text.lower())]


def align(item: str, said: str, heard: str) -> str:
    """The part of `heard` that stands where `item` stood in `said`."""
    start = len(tokens(said[: said.index(item)]))
    end = start + len(tokens(item))
    places = list(TOKEN.finditer(heard))
    landed: list[re.Match[str]] = []
    matcher = SequenceMatcher(None, tokens(said), tokens(heard), autojunk=False)
    for change, said_from, said_to, heard_from, heard_to in matcher.get_opcodes():
        if said_from < end and start < said_to:
            block = places[heard_from:heard_to]
            if change == "equal":
                block = block[max(start - said_from, 0) : end - said_from]
            landed += block
    return heard[landed[0].start() : landed[-1].end()] if landed else ""


def recognise(script: dict[str, Any], number: int, recogniser: Recogniser) -> dict[str, Any]:
    turns = [dict(turn) for turn in script["turns"]]
    for index in sorted({label["turn"] for group in LABELS for label in script[group]}):
        turn = turns[index]
        speaker = SPEAKERS[(number + (turn["role"] == "agent")) % 2]
        turn["text"] = recogniser.hear(turn["text"], speaker)
    call: dict[str, Any] = {"turns": turns, "secrets": [], "harmless": []}
    for group in LABELS:
        for label in map(dict, script[group]):
            said, heard = script["turns"][label["turn"]]["text"], turns[label["turn"]]["text"]
            span = label.pop("heard", align(label["text"], said, heard))
            if span is None:
                continue
            if not span or span not in heard:
                print(f"Call {number + 1}: {label['text']!r} needs a `heard` span in {heard!r}")
                continue
            call[group].append(label | {"text": span})
    return call


def main(cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    recogniser = Recogniser(cache)
    for half in ("tuning", "held_out"):
        scripts = (FOLDER / f"scripts_{half}.jsonl").read_text("utf-8").splitlines()
        calls = [recognise(json.loads(line), n, recogniser) for n, line in enumerate(scripts)]
        lines = [json.dumps(call, ensure_ascii=False) + "\n" for call in calls]
        (FOLDER / f"recognised_{half}.jsonl").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
