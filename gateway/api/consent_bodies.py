"""The bodies of a user's standing consent."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from callmemory.calls.consent import Stance, StandingConsent


class UserConsent(BaseModel):
    """For each class: yes, no, or null where each call and the policy decide."""

    memory: bool | None
    transcript: bool | None
    audio: bool | None
    since: dict[str, datetime] = Field(description="When each of those answers was given.")
    heard_in_speech: list[str] = Field(description="Refusals that only a consent route lifts.")

    @classmethod
    def of(cls, consent: StandingConsent, **more: str | None) -> Self:
        answers = consent.answers
        return cls(
            **answers.model_dump(),
            since={name: consent.by_name[name].since for name in answers.given},
            heard_in_speech=consent.named(Stance.REFUSED_IN_SPEECH),
            **more,
        )


class UserConsentChanged(UserConsent):
    deletion_id: str | None = Field(description="Of the classes that were newly refused.")
