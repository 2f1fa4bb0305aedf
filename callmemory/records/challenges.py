"""One-time codes in flight, and the lock-outs that follow from wrong ones."""

from datetime import datetime

from sqlalchemy import delete, select

from callmemory.records.store import Store
from callmemory.records.tables import challenges
from callmemory.values import Value, now


class Challenge(Value):
    """One for each user, however many calls ask, so that ringing again buys no more guesses."""

    user_id: str
    call_ref: str
    code_fingerprint: str
    valid_until: datetime
    forget_at: datetime
    codes_sent: int = 0
    wrong_answers: int = 0


class Challenges(Store):
    async def get(self, profile_id: str) -> Challenge | None:
        unexpired = select(challenges).where(challenges.c.forget_at > now())
        row = await self._row(unexpired.filter_by(profile_id=profile_id))
        if row is None:
            return None
        return Challenge.model_validate_json(self._keyring.records.open(row.sealed, profile_id))

    async def profile_asked_in(self, call_ref: str) -> str | None:
        """Whom the call's latest code was sent to."""
        asked = select(challenges.c.profile_id).filter_by(call_ref=call_ref)
        return next(iter(await self._column(asked.order_by(challenges.c.forget_at.desc()))), None)

    async def save(self, profile_id: str, challenge: Challenge) -> None:
        sealed = self._keyring.records.seal(challenge.model_dump_json().encode(), profile_id)
        row = {"call_ref": challenge.call_ref, "forget_at": challenge.forget_at}
        await self._upsert(challenges, {"profile_id": profile_id, "sealed": sealed, **row})

    async def remove(self, profile_id: str) -> None:
        await self._run(delete(challenges).filter_by(profile_id=profile_id))
