"""What a caller has agreed to have kept, and what the agent should say about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pydantic import ConfigDict, StrictBool

from callmemory.memories.memory import DataClass
from callmemory.values import Value


class Answers(Value):
    """What the caller said, for each class. Null or absent means that they were not asked."""

    model_config = ConfigDict(extra="forbid")

    memory: StrictBool | None = None
    transcript: StrictBool | None = None
    audio: StrictBool | None = None

    @property
    def given(self) -> dict[str, bool]:
        return self.model_dump(exclude_none=True)

    @property
    def refusals(self) -> "Answers":
        return Answers(**{name: agreed for name, agreed in self.given.items() if not agreed})

    @property
    def refused(self) -> frozenset[DataClass]:
        return Consent(**{name: not agreed for name, agreed in self.given.items()}).classes


class Consent(Value):
    """What may be kept. Summaries go with `memory`."""

    memory: bool = False
    transcript: bool = False
    audio: bool = False

    def after(self, answers: Answers) -> "Consent":
        return self.model_copy(update=answers.given)

    @property
    def classes(self) -> frozenset[DataClass]:
        allowed = {
            DataClass.MEMORY: self.memory,
            DataClass.SUMMARY: self.memory,
            DataClass.TRANSCRIPT: self.transcript,
            DataClass.AUDIO: self.audio,
        }
        return frozenset(data_class for data_class, agreed in allowed.items() if agreed)

    @property
    def disclosure(self) -> str:
        doings = [
            doing
            for doing, agreed in (
                ("record this call", self.audio),
                ("keep a transcript", self.transcript),
                ("remember what you tell us for next time", self.memory),
            )
            if agreed
        ]
        if not doings:
            return "We won't keep anything from this call unless you agree to it."
        listed = " and ".join(filter(None, [", ".join(doings[:-1]), doings[-1]]))
        return f"We {listed}. You can ask us to stop, or to forget, at any time."


class Stance(StrEnum):
    """A caller's standing answer for one class. Stored, so values are only ever added."""

    UNSET = "unset"
    GRANTED = "granted"
    REFUSED = "refused"
    REFUSED_IN_SPEECH = "refused_in_speech"

    @property
    def answer(self) -> bool | None:
        return None if self is Stance.UNSET else self is Stance.GRANTED


@dataclass(frozen=True)
class StandingAnswer:
    stance: Stance
    since: datetime


@dataclass(frozen=True)
class StandingConsent:
    """What a caller has said for all of their calls, by the names of `Answers`."""

    by_name: Mapping[str, StandingAnswer]

    @property
    def answers(self) -> Answers:
        return Answers(**{name: one.stance.answer for name, one in self.by_name.items()})

    @property
    def refuses_memory(self) -> bool:
        return self.answers.memory is False

    def named(self, *stances: Stance) -> list[str]:
        return sorted(name for name, one in self.by_name.items() if one.stance in stances)

    def deciding(self, in_call: Answers) -> Answers:
        """A refusal outranks the call's own answer; a standing yes only the policy's default."""
        standing = self.answers.given.items()
        return Answers(**{n: yes for n, yes in standing if not yes or n not in in_call.given})

    def lifted_by(self, answers: Answers, given_at: datetime) -> list[str]:
        """The refusals that a call's opening answers lift: posted ones, from before that call."""
        return [
            name
            for name in self.named(Stance.REFUSED)
            if answers.given.get(name) and self.by_name[name].since < given_at
        ]
