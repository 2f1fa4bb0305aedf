"""An authenticated request from a platform, and what it may do to a call."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from fastapi import Request
from pydantic import JsonValue

from callmemory.calls.call import Arrival, Call, CallerStatus, CallStatus, Opening
from callmemory.errors import CallMemoryError, NotFoundError, UnauthenticatedError
from callmemory.telemetry import metrics
from callmemory.tenants.policy import PlatformPolicy, Platforms
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import new_id
from gateway.api.responses import disclosure
from gateway.auth import Asker, admit, service_of
from gateway.bodies import parse_json, read_body
from gateway.surrogates import without_lone_surrogates
from gateway.webhooks.payloads import Acknowledgement, PlatformCall
from gateway.webhooks.signatures import Proof
from gateway.webhooks.transcript import Transcript

logger = logging.getLogger(__name__)

Settings = TypeVar("Settings", bound=PlatformPolicy)

_RING_SECONDS = 6
"""Vapi, the least patient, gives up after 7.5."""
_MOST_PREPARE_MS = 5_000
# Platforms fill prompts from templates, where a caller's braces could pass for markup.
_NO_BRACES = str.maketrans("{}", "()")


@dataclass(frozen=True)
class Delivery(Generic[Settings]):
    request: Request
    actor: Actor
    platform: str
    settings: Settings
    document: JsonValue

    def admit(self) -> Asker:
        return admit(self.request, self.actor)

    def call_id(self, call: PlatformCall) -> str:
        """The prefix keeps a platform's secret from reaching any call but its own."""
        return f"{self.platform}-{call.id}"

    async def greet(self, call: PlatformCall | None) -> dict[str, str]:
        """The variables for the agent's prompt. Whatever fails, the phone is answered."""
        policy = self.actor.tenant.policy
        rule = policy.consent.rule_for(self.settings.jurisdiction)
        variables = {
            "caller_memory": "",
            "caller_status": CallerStatus.ANONYMOUS.value,
            # The transcript may still arrive, and would be kept by this rule.
            "consent_disclosure": rule.disclosure or rule.assumed.disclosure,
            "callmemory_call_id": self.call_id(call) if call else "",
        }
        if call is None:
            logger.warning("A platform's pre-call request names no call")
            return variables
        try:
            async with asyncio.timeout(_RING_SECONDS):
                return variables | await self._prepare(call)
        except (CallMemoryError, TimeoutError) as error:
            logger.warning("A platform's call goes on without memory", exc_info=error)
            metrics.contexts.labels("prepare", "true").inc()
            return variables

    async def find(self, call: PlatformCall) -> Call:
        """Opens it if need be: outbound and web calls have no pre-call request."""
        asker = self.admit()
        with suppress(NotFoundError):
            return await asker.service.verifier.settle(asker.call_ref(self.call_id(call)))
        return (await asker.service.greetings.start(self.actor, self._opening(call))).call

    async def store(self, call: PlatformCall, transcript: Transcript) -> Acknowledgement:
        asker, call_id = self.admit(), self.call_id(call)
        if turns := await asyncio.to_thread(transcript.turns, self.actor.tenant.policy):
            await asker.service.imports.submit(self.actor, self._opening(call), turns)
            return Acknowledgement(status="stored", call_id=call_id)
        # An event without a transcript must not replace one that had it.
        with suppress(NotFoundError):
            await asker.service.calls.end(self.actor.tenant, asker.call_ref(call_id))
        return Acknowledgement(status="ignored", call_id=call_id)

    def ignore(self) -> Acknowledgement:
        self.admit()
        return Acknowledgement(status="ignored")

    async def _prepare(self, call: PlatformCall) -> dict[str, str]:
        asker = self.admit()
        deadline_ms = min(asker.service.settings.prepare_deadline_ms, _MOST_PREPARE_MS)
        greeting = await asker.service.greetings.start(self.actor, self._opening(call), deadline_ms)
        if greeting.call.status is not CallStatus.LIVE:
            return {}
        return {
            "caller_memory": greeting.context.block.text.translate(_NO_BRACES),
            "caller_status": greeting.call.caller.value,
            "consent_disclosure": disclosure(greeting.call, self.actor.tenant.policy),
        }

    def _opening(self, call: PlatformCall) -> Opening:
        return Opening(
            call_id=self.call_id(call),
            # No number counts as a withheld one: a platform could not bring a guest token back.
            arrival=Arrival(phone=call.phone or ""),
            agent_id=call.agent_id,
            jurisdiction=self.settings.jurisdiction,
            started_at=call.started_at,
        )


@dataclass(frozen=True)
class Authenticator(Generic[Settings]):
    """A dependency that lets a platform's requests in, and refuses all others alike."""

    platform: str
    settings_in: Callable[[Platforms], Settings | None]
    proof: Proof
    secret_in: Callable[[Settings], str | None] = lambda settings: settings.secret

    async def __call__(self, request: Request, tenant: str) -> Delivery[Settings]:
        body = await read_body(request)
        found = await _tenant_named(request, tenant)
        settings = self.settings_in(found.policy.platforms) if found else None
        secret = self.secret_in(settings) if settings else None
        # Without a secret the same work is done, against one that nobody knows.
        if not (self.proof(secret or new_id(), request.headers, body) and found and settings):
            message = "The signature or secret is wrong or stale, or the policy has none."
            raise UnauthenticatedError("bad_signature", message)
        document = parse_json(without_lone_surrogates(body)) if body else {}
        actor = Actor(found, self.platform, is_platform=True)
        return Delivery(request, actor, self.platform, settings, document)


async def _tenant_named(request: Request, name: str) -> Tenant | None:
    """By its id from the second time on, which still works while the database hangs."""
    access = service_of(request).access
    ids: dict[str, str] = request.app.state.webhook_tenant_ids
    try:
        tenant = await (access.tenant(ids[name]) if name in ids else access.tenant_named(name))
    except NotFoundError:
        return None
    ids[name] = tenant.id
    return tenant
