"""One pass over a whole call: its speech and its payloads, each in the light of the other."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from callmemory.calls.conversation import Speech, Turn
from callmemory.redaction.lines import Line, with_languages
from callmemory.redaction.markers import Rule
from callmemory.redaction.needs import with_allergy_answers
from callmemory.redaction.passage import Findings, Passage
from callmemory.redaction.payloads import entries, read_payload


class Removal(NamedTuple):
    turn: int
    text: str
    kind: str
    rule: Rule


def redact_call(
    turns: Sequence[Turn], findings: Findings
) -> tuple[tuple[Turn, ...], list[Removal]]:
    said = list(_lines(turns, findings.rules.markers))
    line_of = {position: index for index, (position, _) in enumerate(said)}
    lines = with_allergy_answers(with_languages([line for _, line in said]))
    speech = Passage(lines, findings, is_speech=True)
    payloads = {
        position: (
            read_payload(turn.arguments, findings, tool=turn.name),
            read_payload(turn.result, findings),
        )
        for position, turn in enumerate(turns)
        if not isinstance(turn, Speech)
    }
    speech.fail_closed()
    speech.add_tagged()
    speech.find_repeats()
    redacted: list[Turn] = []
    removals: list[Removal] = []
    for position, turn in enumerate(turns):
        if isinstance(turn, Speech):
            redacted.append(turn.model_copy(update={"text": speech.redacted(line_of[position])}))
        else:
            arguments, result = payloads[position]
            redacted.append(turn.model_copy(update={"arguments": arguments(), "result": result()}))
        removals += (Removal(position, *removed) for removed in findings.removed)
        findings.removed.clear()
    return tuple(redacted), removals


def _lines(turns: Sequence[Turn], markers: re.Pattern[str]) -> Iterator[tuple[int, Line]]:
    """With each turn's position. Digits that only a tool received are the caller's too."""
    has_answered = False
    for position, turn in enumerate(turns):
        if isinstance(turn, Speech):
            is_agent = turn.role == "agent"
            has_answered = not is_agent
            yield position, Line.spoken(turn.text, markers, by_agent=is_agent, keypad=turn.keypad)
            continue
        for text, keypad in dict.fromkeys(entries(turn.name, turn.arguments, turn.result)):
            # A secret that was said aloud is found in the payload as a repeat.
            if keypad or not has_answered:
                yield position, Line.spoken(text, markers, by_agent=False, keypad=keypad)
