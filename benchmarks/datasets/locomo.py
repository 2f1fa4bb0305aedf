"""LoCoMo (Maharana et al., ACL 2024; CC BY-NC 4.0), read as callers with memories and questions."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

_TURN_ID = re.compile(r"D\d+:\d+")
_ANSWERABLE_CATEGORIES = (1, 2, 3, 4)
_DIALOGUE_LENGTH = 10


@dataclass(frozen=True)
class Filler:
    """What each side says in the turns that do not state the need."""

    caller: Sequence[str]
    agent: Sequence[str]


BLAND = Filler(
    caller=(
        "Hi there, good morning.",
        "Yes, that's right.",
        "Okay, thanks.",
        "Sure, take your time.",
        "Mm-hm.",
        "No problem, I can wait.",
        "Can you hear me all right?",
        "I'm fine, thank you, and you?",
        "Sorry, could you say that again?",
        "Great, I appreciate it.",
    ),
    agent=(
        "Thanks for calling, how can I help you today?",
        "One moment, please.",
        "Let me look that up for you.",
        "Thank you for your patience.",
        "Of course, I'm happy to help with that.",
        "I'm just pulling up your details.",
        "This call may be recorded for training purposes.",
        "Are you still there?",
        "Bear with me, the system is a little slow.",
        "Is there anything else that I should know?",
    ),
)

CHATTY = Filler(
    caller=(
        "Sorry about the noise, the neighbours are having their roof done this week.",
        "It has been raining here since Tuesday and the garden is a swamp.",
        "I'm on the bus home from work, so I might cut out in the tunnel.",
        "I just made a pot of coffee, so I'm in no hurry at all.",
        "My sister said that I should ring you instead of using the website.",
        "Did you catch the game last night? What a finish that was.",
        "Hang on, the dog wants to go out. Right, I'm back.",
        "I've been meaning to call for days, but life keeps getting in the way.",
        "The traffic this morning was the worst that I have seen all year.",
        "We had friends over for dinner and I'm still doing the dishes.",
    ),
    agent=(
        "No trouble at all, we've had a busy morning here as well.",
        "I hear that the weather is meant to clear up by the weekend.",
        "That sounds like my house, there is always something going on.",
        "Our computers were updated overnight and everything has moved around.",
        "I could do with a cup of tea myself, to be honest.",
        "You're my first call after lunch, so you have my full attention.",
        "A lot of people tell us that they prefer talking to a person.",
        "I hope that you get a chance to put your feet up this evening.",
        "It's been a long week, hasn't it? Nearly the holidays, though.",
        "While that loads, have you tried our new mobile app?",
    ),
)


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    """The ids of the turns that hold the answer."""

    def is_hit(self, recalled_metadata: Iterable[dict[str, Any]]) -> bool:
        """Whether any recalled memory cites one of those turns."""
        return any(self.evidence.intersection(metadata["turns"]) for metadata in recalled_metadata)

    def dialogue(self, filler: Filler, turns_back: int = 3) -> list[dict[str, str]]:
        """Ten turns for the API, in which the caller asks this and `turns_back` more follow."""
        chance = random.Random(self.text)
        need = _DIALOGUE_LENGTH - 1 - turns_back
        lines = {
            "caller": chance.sample(filler.caller, _DIALOGUE_LENGTH // 2),
            "agent": chance.sample(filler.agent, _DIALOGUE_LENGTH // 2),
        }
        roles = ["agent" if (need - place) % 2 else "caller" for place in range(_DIALOGUE_LENGTH)]
        return [
            {"role": role, "text": self.text if place == need else lines[role].pop()}
            for place, role in enumerate(roles)
        ]


@dataclass(frozen=True)
class Caller:
    """One conversation."""

    id: str
    memories: list[dict[str, Any]]
    """As `POST /v1/users/ID/memories` takes them: text, quote, occurred_at and metadata."""
    questions: list[Question]


def read_callers(folder: Path) -> list[Caller]:
    """Every conversation in the folder's JSON files."""
    return [
        Caller(sample["sample_id"], list(_memories(sample)), list(_questions(sample)))
        for path in sorted(folder.glob("*.json"))
        for sample in json.loads(path.read_bytes())
    ]


def _memories(sample: dict[str, Any]) -> Iterator[dict[str, Any]]:
    conversation = sample["conversation"]
    spoken = {
        turn["dia_id"]: turn["text"]
        for session in conversation.values()
        if isinstance(session, list)
        for turn in session
    }
    for name, by_speaker in sample["observation"].items():
        date = conversation[name.replace("observation", "date_time")]
        occurred_at = datetime.strptime(date, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for observations in by_speaker.values():
            for text, cited in observations:
                turns = _TURN_ID.findall(str(cited))
                yield {
                    "text": text,
                    "quote": " ".join(spoken[turn] for turn in turns if turn in spoken),
                    "occurred_at": occurred_at.isoformat(),
                    "metadata": {"turns": turns},
                }


def _questions(sample: dict[str, Any]) -> Iterator[Question]:
    for item in sample["qa"]:
        evidence = frozenset(_TURN_ID.findall(str(item["evidence"])))
        if evidence and item["category"] in _ANSWERABLE_CATEGORIES:
            yield Question(item["question"], evidence)
