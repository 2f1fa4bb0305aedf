"""What a caller has agreed to have kept, and what the agent should say about it."""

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
