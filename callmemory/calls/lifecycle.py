"""The life of a call in the records: opened, spoken in, ended, and perhaps imported again."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from callmemory.background import in_thread_if
from callmemory.calls.call import (
    LEGAL_HOLD,
    TURNS_EXPIRED,
    Arrival,
    Call,
    CallDetails,
    CallerStatus,
    CallStatus,
    Credential,
    Metadata,
    Opening,
    PrivatePart,
    call_ended,
    call_id_in_use,
)
from callmemory.calls.consent import Answers
from callmemory.calls.conversation import MANY_TURNS
from callmemory.calls.outbox import RESEND_AFTER, Outbox
from callmemory.calls.repeats import Repeat, arrival_fingerprint, repeat_of
from callmemory.calls.turn_buffer import Batch, NewTurn
from callmemory.crypto import Key
from callmemory.errors import ConflictError
from callmemory.recall.read_log import ReadLog
from callmemory.records.calls import unknown_call
from callmemory.records.database import Database, Records
from callmemory.redaction import redact_json
from callmemory.telemetry import metrics
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import now


class Lifecycle:
    def __init__(
        self, database: Database, access: Access, outbox: Outbox, read_log: ReadLog
    ) -> None:
        self._database = database
        self._keyring = database.keyring
        self._access = access
        self._outbox = outbox
        self._read_log = read_log

    def derived_id(self, tenant: Tenant, request: str) -> str:
        """For a call that came without an id: the same request gives the same one."""
        return self._keyring.fingerprint("call_id", tenant.id, request)

    def ref(self, tenant: Tenant, call_id: str) -> str:
        return self._keyring.call_ref(tenant.id, call_id)

    async def get(self, ref: str) -> Call:
        async with self._database.read() as records:
            return await records.calls.require(ref)

    async def of_token(self, actor: Actor) -> Call:
        """The call that a call token reaches, which it does only while that is live."""
        call = await self.get(actor.call_ref or "")
        call.require_live()
        return call

    async def open(
        self, tenant: Tenant, opening: Opening, idempotency_key: str | None = None
    ) -> tuple[Call, bool]:
        """The call of that id, whoever's it is, and whether it is new."""
        call, metadata = self._new_call(tenant, opening), await _redacted_metadata(tenant, opening)
        key = idempotency_key and self._keyring.fingerprint("start", tenant.id, idempotency_key)
        async with self._database.write(lock=key) as records:
            if key and await records.requests.result(key, call.ref) is None:
                await records.requests.add(key, call.ref, [])
            if await records.calls.add(call, send_at=now() + RESEND_AFTER):
                if metadata:
                    await records.parts.put(call, metadata)
                return call, True
            return await records.calls.require(call.ref), False

    async def retire_id(self, tenant: Tenant, ref: str) -> Call:
        """End the call, so that nothing sent for the id's next caller can reach this one."""
        await self._read_log.flush_for(ref)
        async with self._database.write() as records:
            call = (await records.calls.lock(ref)).with_details(id_reused=True, guest_token=None)
            is_live = call.status is CallStatus.LIVE
            call = await (_close(records, call) if is_live else records.calls.save(call))
        if is_live:
            self._outbox.send_call(tenant, call)
        return call

    async def present(self, ref: str, credential: Credential) -> Call:
        """Leave a credential with the call, for the verifier."""
        async with self._database.write() as records:
            call = await records.calls.lock(ref)
            call.require_live()
            arrival = (call.arrival or Arrival(mid_call=True)).model_copy(
                update={"credential": credential}
            )
            return await records.calls.save(
                replace(call, active_at=now()).with_details(arrival=arrival)
            )

    async def add_turns(self, ref: str, turns: Sequence[NewTurn]) -> int:
        """How many of them were new."""
        batch = await self._batch(ref, turns)
        async with self._database.write() as records:
            call, added = await batch.append(records)
            call.require_live()
            return added

    async def end(
        self, tenant: Tenant, ref: str, turns: Sequence[NewTurn] = (), resolved: bool | None = None
    ) -> Call:
        await self._read_log.flush_for(ref)
        batch = await self._batch(ref, turns)
        closing = self._closing_fingerprint(batch)
        async with self._database.write() as records:
            call = await records.calls.lock(ref)
            if call.status is CallStatus.LIVE:
                if turns:
                    call, _ = await batch.append(records)
                call = call.with_details(closing_fingerprint=closing)
                call = await _close(records, call, resolved)
            elif turns and call.details and call.details.closing_fingerprint != closing:
                raise call_ended()
        self._outbox.send_call(tenant, call)
        return call

    async def end_if_idle(self, ref: str) -> timedelta:
        """How long until the call would be idle; zero once it has ended."""
        call = await self.get(ref)
        idle = timedelta(minutes=(await self._access.tenant(call.tenant_id)).policy.idle_minutes)
        async with self._database.write() as records:
            call = await records.calls.lock(ref)
            if call.status is CallStatus.LIVE:
                if (left := call.active_at + idle - now()) > timedelta():
                    return left
                await _close(records, call)
        return timedelta()

    async def repeat_of(self, tenant: Tenant, call: Call, opening: Opening) -> Repeat:
        async with self._database.read() as records:
            return await repeat_of(records, self._keyring, tenant, call, opening)

    async def known(self, tenant: Tenant, opening: Opening, *, same_caller: bool) -> Call | None:
        """The stored call that a whole one would replace."""
        async with self._database.read() as records:
            call = await records.calls.get(self.ref(tenant, opening.call_id))
            if call and (same_caller or opening.arrival.names_caller):
                await self._require_same_caller(records, tenant, call, opening)
        return call

    async def store_whole(
        self,
        tenant: Tenant,
        opening: Opening,
        turns: Sequence[NewTurn],
        resolved: bool | None = None,
    ) -> tuple[Call, bool]:
        """Take a whole, finished call, and say whether it differs from what was taken before."""
        fresh = replace(self._new_call(tenant, opening), imported=True)
        batch = await self._batch(fresh.ref, turns)
        closing = self._closing_fingerprint(batch, opening)
        metadata = await _redacted_metadata(tenant, opening)
        async with self._database.write() as records:
            await records.calls.add(fresh, send_at=now())
            call = await records.calls.lock(fresh.ref)
            if opening.arrival.names_caller:
                await self._require_same_caller(records, tenant, call, opening)
            if call.details is None and call.status is CallStatus.LIVE:
                return await _close(records, call), False
            if call.details is None or call.details.closing_fingerprint == closing:
                return call, False
            if call.status is not CallStatus.LIVE:
                call = await _reopened(records, call)
            await records.turns.clear(call.ref)
            call = _amended(replace(call, turn_count=0, byte_count=0), opening)
            await records.calls.save(call.with_details(closing_fingerprint=closing))
            if metadata:
                await records.parts.put(call, metadata)
            call, _ = await batch.append(records)
            return await _close(records, call, resolved), True

    async def record_answers(self, records: Records, ref: str, answers: Answers) -> Call:
        call = _answered(await records.calls.lock(ref), answers)
        if call.details and call.details.awaits_consent and call.status is CallStatus.LIVE:
            call = call.with_details(arrival=call.arrival or Arrival())
        return await records.calls.save(call)

    async def retry(self, tenant: Tenant, ref: str) -> Call:
        """Have a failed call consolidated again."""
        async with self._database.write() as records:
            call = await records.calls.lock(ref)
            if call.tenant_id != tenant.id:
                raise unknown_call()
            if call.status is CallStatus.FAILED:
                if call.failure == TURNS_EXPIRED:
                    message = "The call's turns are gone. Import it again."
                    raise ConflictError(TURNS_EXPIRED, message)
                call = replace(call, status=CallStatus.CONSOLIDATING)
                await records.calls.save(call, send_at=now() + RESEND_AFTER)
        self._outbox.send_call(tenant, call)
        return call

    async def _batch(self, ref: str, turns: Sequence[NewTurn]) -> Batch:
        return await in_thread_if(len(turns) > MANY_TURNS, lambda: Batch(self._keyring, ref, turns))

    def _new_call(self, tenant: Tenant, opening: Opening) -> Call:
        at = now()
        started_at = opening.started_at or at
        # An offset in started_at tells the caller's day, unless it is only UTC.
        zone = opening.timezone or (None if started_at.utcoffset() else tenant.policy.timezone)
        details = CallDetails(
            call_id=opening.call_id,
            channel=opening.channel,
            agent_id=opening.agent_id,
            local_start=started_at,
            timezone=zone,
            jurisdiction=opening.jurisdiction,
            answers=opening.answers,
            consent=tenant.policy.consent.rule_for(opening.jurisdiction).assumed.after(
                opening.answers
            ),
            budget=opening.budget,
            intent=opening.intent,
            speaker=opening.speaker,
            arrival=opening.arrival,
            arrival_fingerprint=arrival_fingerprint(self._keyring, opening),
            opening_answers=opening.answers,
        )
        return Call(
            ref=self.ref(tenant, opening.call_id),
            tenant_id=tenant.id,
            profile_id=None,
            caller=CallerStatus.ANONYMOUS,
            status=CallStatus.LIVE,
            started_at=started_at,
            created_at=at,
            active_at=at,
            private=PrivatePart(Key(), details),
        )

    async def _require_same_caller(
        self, records: Records, tenant: Tenant, call: Call, opening: Opening
    ) -> None:
        repeat = await repeat_of(records, self._keyring, tenant, call, opening)
        if repeat is Repeat.ANYONE and call.caller is CallerStatus.VERIFIED:
            raise call_id_in_use()

    def _closing_fingerprint(self, batch: Batch, opening: Opening | None = None) -> str:
        about = {"started_at", "timezone", "answers", "channel", "agent_id", "speaker", "metadata"}
        told = opening.model_dump_json(include=about, exclude_defaults=True) if opening else ""
        return self._keyring.fingerprint("closing", told, *map(bytes.decode, batch.as_sent))


async def _redacted_metadata(tenant: Tenant, opening: Opening) -> Metadata | None:
    if not opening.metadata:
        return None
    entries = await asyncio.to_thread(redact_json, opening.metadata, tenant.policy)
    return Metadata.model_validate({"entries": entries})


async def _close(records: Records, call: Call, resolved: bool | None = None) -> Call:
    if resolved is not None:
        metrics.calls_reported.labels(str(resolved).lower()).inc()
    call = replace(call, status=CallStatus.CONSOLIDATING, ended_at=now(), resolved=resolved)
    return await records.calls.save(call, send_at=now() + RESEND_AFTER)


async def _reopened(records: Records, call: Call) -> Call:
    if call.turn_count and call.profile_id and await records.holds.since(call.profile_id):
        raise ConflictError(LEGAL_HOLD, "The caller is on legal hold, so no call may be replaced.")
    return replace(
        call,
        revision=call.revision + 1,
        failure=None if call.failure == TURNS_EXPIRED else call.failure,
    )


def _amended(call: Call, opening: Opening) -> Call:
    """What the whole call says of itself overrides what was known as it began."""
    if opening.started_at:
        call = replace(call, started_at=opening.started_at)
        call = call.with_details(local_start=opening.started_at)
    if opening.timezone:
        call = call.with_details(timezone=opening.timezone)
    if opening.speaker:
        call = call.with_details(speaker=opening.speaker)
    return _answered(call, opening.answers)


def _answered(call: Call, answers: Answers) -> Call:
    if call.details is None:
        return call
    every_answer = call.details.answers.model_copy(update=answers.given)
    return call.with_details(answers=every_answer, consent=call.consent.after(answers))
