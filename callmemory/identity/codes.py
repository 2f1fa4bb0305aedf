"""One-time codes, which the tenant's webhook sends to the number that it has on file."""

import asyncio
import hmac
import json
import re
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import timedelta

from callmemory.calls.call import Call, CallStatus, call_ended
from callmemory.errors import ForbiddenError, RateLimitedError, UnavailableError
from callmemory.identity.credentials import Refusal
from callmemory.records.challenges import Challenge
from callmemory.records.database import Database, Records
from callmemory.tenants.policy import CodePolicy
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

_DIGITS = 6
_MOST_CODES = 5
_WEBHOOK_SECONDS = 5

Post = Callable[[str, Sequence[tuple[str, Mapping[str, str]]]], Awaitable[list[str | None]]]
"""Posts bodies with their headers, if the URL's address is allowed. Gives each one's failure."""


class Codes:
    def __init__(self, database: Database, post: Post) -> None:
        self._database = database
        self._post = post

    async def send(self, tenant: Tenant, call: Call, user_id: str) -> None:
        if call.status is not CallStatus.LIVE:
            raise call_ended()
        policy = tenant.policy.identity.one_time_code
        if policy is None:
            raise ForbiddenError(
                "codes_not_configured", "The policy has no identity.one_time_code."
            )
        code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
        profile_id = self._database.keyring.user_profile(tenant.id, user_id)
        async with self._database.write(lock=profile_id) as records:
            profile_id = await records.merges.follow(profile_id)
            last = await records.challenges.get(profile_id)
            if last and (last.wrong_answers >= policy.attempts or last.codes_sent >= _MOST_CODES):
                wait = (last.forget_at - now()).total_seconds()
                locked = Refusal.LOCKED_OUT
                raise RateLimitedError(locked, locked.explanation, retry_after=wait)
            challenge = Challenge(
                user_id=user_id,
                call_ref=call.ref,
                code_fingerprint=self.fingerprint(call.ref, code),
                valid_until=now() + timedelta(minutes=policy.valid_minutes),
                forget_at=now()
                + timedelta(minutes=max(policy.valid_minutes, policy.lockout_minutes)),
                codes_sent=last.codes_sent + 1 if last else 1,
                wrong_answers=last.wrong_answers if last else 0,
            )
            await records.challenges.save(profile_id, challenge)
        await self._deliver(policy, user_id, code)

    async def check(
        self, records: Records, tenant: Tenant, call: Call, profile_id: str, fingerprint: str
    ) -> str | Refusal:
        """The user id, if the code is right. It is spent in the transaction that binds the call."""
        policy = tenant.policy.identity.one_time_code
        challenge = await records.challenges.get(profile_id)
        if policy is None or challenge is None or challenge.call_ref != call.ref:
            return Refusal.NO_CODE_SENT
        if challenge.wrong_answers >= policy.attempts:
            return Refusal.LOCKED_OUT
        if challenge.valid_until < now():
            return Refusal.CODE_EXPIRED
        if hmac.compare_digest(challenge.code_fingerprint, fingerprint):
            await records.challenges.remove(profile_id)
            return challenge.user_id
        lockout_end = max(challenge.valid_until, now() + timedelta(minutes=policy.lockout_minutes))
        failed = {"wrong_answers": challenge.wrong_answers + 1, "forget_at": lockout_end}
        await records.challenges.save(profile_id, challenge.model_copy(update=failed))
        return Refusal.WRONG_CODE

    def fingerprint(self, call_ref: str, code: str) -> str:
        return self._database.keyring.fingerprint("code", call_ref, re.sub(r"\D", "", code))

    async def _deliver(self, policy: CodePolicy, user_id: str, code: str) -> None:
        message = {"user_id": user_id, "code": code, "valid_minutes": policy.valid_minutes}
        body, sent_at = json.dumps(message), int(now().timestamp())
        digest = hmac.digest(policy.secret.encode(), f"{sent_at}.{body}".encode(), "sha256")
        signature = {"Callmemory-Signature": f"t={sent_at},v1={digest.hex()}"}
        try:
            async with asyncio.timeout(_WEBHOOK_SECONDS):
                (failure,) = await self._post(str(policy.webhook_url), [(body, signature)])
        except TimeoutError:
            failure = "timeout"
        if failure:
            raise UnavailableError(
                "code_not_sent", f"The webhook did not take the code: {failure}."
            )
