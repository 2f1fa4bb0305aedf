"""Tenants, their keys, and the tokens that reach a single call."""

import asyncio
import hmac
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from datetime import timedelta
from typing import Generic, TypeVar

from cachetools import TTLCache

from callmemory.calls.call import Call
from callmemory.errors import InvalidError, NotFoundError, UnauthenticatedError, UnavailableError
from callmemory.records.database import Database
from callmemory.tenants.policy import Policy
from callmemory.tenants.tenant import Actor, ApiKey, Grant, Role, Tenant
from callmemory.values import new_id, now

OPERATOR = "operator"
_TENANT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")
_CALL_TOKEN = re.compile(r"cmc_([0-9a-z.]{1,200})\.[0-9a-f]{32}")
_CALL_TOKEN_LIFE = timedelta(hours=24)
_FRESH_SECONDS = 1
_USABLE_SECONDS = 60
_REFRESH_SECONDS = 0.15
_MOST_CACHED = 100_000

Found = TypeVar("Found")


class _CachedLookup(Generic[Found]):
    """Spares each request a read, and lets a recall meet its deadline while the database hangs."""

    def __init__(self, fetch: Callable[[str], Awaitable[Found | None]]) -> None:
        self._fetch = fetch
        self._cached: TTLCache[str, tuple[float, Found]] = TTLCache(_MOST_CACHED, _USABLE_SECONDS)

    async def get(self, name: str) -> Found | None:
        fresh_until, known = self._cached.get(name, (0, None))
        if time.monotonic() < fresh_until:
            return known
        try:
            async with asyncio.timeout(_REFRESH_SECONDS if known else None):
                found = await self._fetch(name)
        except (TimeoutError, UnavailableError):
            if known:
                return known
            raise
        if found is None:
            self._cached.pop(name, None)
        else:
            self._cached[name] = (time.monotonic() + _FRESH_SECONDS, found)
        return found


class Access:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tenants = _CachedLookup(self._fetch_tenant)
        self._keys = _CachedLookup(self._fetch_key)

    async def tenant(self, tenant_id: str) -> Tenant:
        return _existing(await self._tenants.get(tenant_id))

    async def tenant_named(self, name: str) -> Tenant:
        if not _TENANT_NAME.fullmatch(name):
            return _existing(None)
        async with self._database.read() as records:
            return _existing(await records.tenants.named(name))

    async def operator(self, tenant_name: str) -> Actor:
        """Whoever runs the command line has the master key, and so every role."""
        return Actor(await self.tenant_named(tenant_name), OPERATOR, frozenset({Role.ADMIN}))

    async def authenticate(self, secret: str) -> Actor:
        if not secret.startswith("cmc_"):
            return await self.actor_for(await self._keys.get(secret))
        token = _CALL_TOKEN.fullmatch(secret)
        if not token or not hmac.compare_digest(secret, self._token(*token[1].split("."))):
            message = "The call token was altered, cut short, or made by another installation."
            raise UnauthenticatedError("bad_key", message)
        tenant_id, ref, expiry, *grants = token[1].split(".")
        if int(expiry) < now().timestamp():
            raise UnauthenticatedError("token_expired", "The call token has expired.")
        tenant = await self.tenant(tenant_id)
        return Actor(tenant, "call_token", call_ref=ref, grants=frozenset(map(Grant, grants)))

    async def actor_for(self, key: ApiKey | None) -> Actor:
        if key is None or key.revoked_at:
            raise UnauthenticatedError("bad_key", "The API key is unknown or has been revoked.")
        return Actor(await self.tenant(key.tenant_id), key.id, key.roles)

    def call_token(self, call: Call, grants: Collection[Grant], *, expired: bool) -> str:
        expiry = 0 if expired else int((call.created_at + _CALL_TOKEN_LIFE).timestamp())
        return self._token(call.tenant_id, call.ref, str(expiry), *sorted(set(grants)))

    def signature(self, tenant: Tenant, purpose: str, *parts: str) -> str:
        """For a value that is handed out, and must come back unchanged."""
        return self._database.keyring.fingerprint(purpose, tenant.id, *parts)

    async def create_key(self, tenant_name: str, roles: Collection[Role]) -> str:
        """Makes the tenant if it is new. Only a hash of the key is kept."""
        if not _TENANT_NAME.fullmatch(tenant_name):
            message = "A tenant's name is 1 to 63 letters, digits, dots, hyphens and underscores."
            raise InvalidError("bad_tenant_name", message, field="tenant")
        secret = f"cmk_{secrets.token_hex(32)}"
        async with self._database.write(lock="tenants") as records:
            tenant = await records.tenants.named(tenant_name)
            if tenant is None:
                tenant = Tenant(new_id(), tenant_name, Policy())
                await records.tenants.save(tenant)
                await records.audit.begin(tenant.id)
            key_id = await records.api_keys.add(tenant.id, secret, roles)
            await records.audit.record(Actor(tenant, OPERATOR), "key.created", target=key_id)
        return secret

    async def revoke_key(self, key_id: str) -> None:
        async with self._database.write() as records:
            key = await records.api_keys.get(key_id)
            if key is None:
                raise NotFoundError(
                    "unknown_key", "No key has this id. See `callmemory keys list`."
                )
            await records.api_keys.revoke(key_id)
            tenant = _existing(await records.tenants.get(key.tenant_id))
            await records.audit.record(Actor(tenant, OPERATOR), "key.revoked", target=key_id)

    async def apply_policy(self, actor: Actor, policy: Policy) -> None:
        async with self._database.write() as records:
            await records.tenants.save(replace(actor.tenant, policy=policy))
            await records.audit.record(actor, "policy.applied")
        self._tenants = _CachedLookup(self._fetch_tenant)

    def _token(self, *claims: str) -> str:
        return f"cmc_{'.'.join(claims)}.{self._database.keyring.tokens.hash('call', *claims)}"

    async def _fetch_tenant(self, tenant_id: str) -> Tenant | None:
        async with self._database.read() as records:
            return await records.tenants.get(tenant_id)

    async def _fetch_key(self, secret: str) -> ApiKey | None:
        async with self._database.read() as records:
            return await records.api_keys.with_secret(secret)


def _existing(tenant: Tenant | None) -> Tenant:
    if tenant is None:
        raise NotFoundError("unknown_tenant", "No such tenant. `callmemory keys create` makes one.")
    return tenant
