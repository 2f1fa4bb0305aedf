"""Standing consent. Its rows outlive the profile, so that an erasure does not undo a refusal."""

from datetime import datetime

from sqlalchemy import bindparam, delete, select

from callmemory.calls.consent import Stance, StandingAnswer, StandingConsent
from callmemory.records.store import Store
from callmemory.records.tables import standing_consents

_OF_PROFILE = select(standing_consents).where(
    standing_consents.c.profile_id == bindparam("profile_id")
)


class Consents(Store):
    async def of(self, profile_id: str) -> StandingConsent:
        rows = await self._rows(_OF_PROFILE, profile_id=profile_id)
        return StandingConsent({r.name: StandingAnswer(Stance(r.stance), r.since) for r in rows})

    async def save(
        self, tenant_id: str, profile_id: str, name: str, answer: StandingAnswer
    ) -> None:
        row = {"tenant_id": tenant_id, "profile_id": profile_id, "name": name}
        await self._upsert(standing_consents, row | vars(answer))

    async def remove_grants(self, profile_id: str, *, until: datetime) -> None:
        granted = delete(standing_consents).filter_by(profile_id=profile_id, stance=Stance.GRANTED)
        await self._run(granted.where(standing_consents.c.since <= until))
