"""The model-written, model-labelled calls in `data/` and their tokens."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from callmemory.redaction import redact_text
from callmemory.redaction.lines import Line, with_languages
from callmemory.redaction.markers import MARKER
from callmemory.redaction.scanning import runs_by_line
from callmemory.redaction.tagging.tokens import Token, tokens_of
from callmemory.tenants.redaction import Kind
from training.examples import read_rows

_FOLDER = Path(__file__).with_name("data")
_REGRESSIONS, _REPEATS = _FOLDER / "regressions.txt", 3
"""The cases that must hold are few among so many, so they are taken again."""
_SECRET = re.compile(r"\{(\w+)\|([^{}]+)\}")


class Stretch(NamedTuple):
    text: str
    kind: Kind | None = None


class Said(NamedTuple):
    by_agent: bool
    stretches: list[Stretch]


Call = list[Said]
Labelled = tuple[list[Token], list[Kind | None]]


def read_calls() -> list[Call]:
    paths = [*sorted(_FOLDER.glob("*.txt")), *[_REGRESSIONS] * _REPEATS]
    files = (path.read_text("utf-8").strip() for path in paths)
    scripts = (script for file in files for script in file.split("\n\n"))
    return list(map(_call, scripts))


def ordinary_calls() -> list[Call]:
    """What the built-in extractor learns to keep, the tagger must learn to leave."""
    scripts = (
        f"A: {question}\nC: {clause}" if question else f"C: {clause}"
        for _, clause, question in read_rows()
        if " " in clause
    )
    return [_call(script) for script in scripts if redact_text(script) == script]


def labelled(call: Call) -> Labelled:
    texts = ["".join(stretch.text for stretch in said.stretches) for said in call]
    kinds = [[kind for text, kind in said.stretches for _ in text] for said in call]
    lines = with_languages(
        [
            Line.spoken(text, MARKER, by_agent=said.by_agent, keypad=False)
            for said, text in zip(call, texts, strict=True)
        ]
    )

    def kind_of(token: Token) -> Kind | None:
        if token.start == token.end:
            return None
        start, end = lines[token.line].plain.original_span(token.start, token.end)
        return next(filter(None, kinds[token.line][start:end]), None)

    tokens = tokens_of(lines, runs_by_line(lines))
    return tokens, list(map(kind_of, tokens))


def _call(script: str) -> Call:
    return list(map(_said, script.splitlines()))


def _said(line: str) -> Said:
    speaker, _, text = line.partition(": ")
    if speaker not in ("A", "C"):
        raise ValueError(f"A turn begins with `A: ` or `C: `, unlike {line!r}")
    return Said(speaker == "A", list(_stretches(text)))


def _stretches(text: str) -> Iterator[Stretch]:
    done = 0
    for secret in _SECRET.finditer(text):
        yield Stretch(text[done : secret.start()])
        yield Stretch(secret[2], Kind(secret[1].upper()))
        done = secret.end()
    yield Stretch(text[done:])
