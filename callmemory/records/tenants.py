"""Tenants, their policies and their API keys."""

import hashlib
from collections.abc import Collection

from sqlalchemy import bindparam, insert, select, update

from callmemory.records.connection import AnyRow
from callmemory.records.store import Store
from callmemory.records.tables import api_keys, tenants
from callmemory.tenants.policy import Policy
from callmemory.tenants.tenant import ApiKey, Role, Tenant
from callmemory.values import new_id, now

_TENANT_BY_ID = select(tenants).where(tenants.c.id == bindparam("id"))
_KEY_BY_HASH = select(api_keys).where(api_keys.c.secret_hash == bindparam("secret_hash"))


class Tenants(Store):
    async def get(self, tenant_id: str) -> Tenant | None:
        row = await self._row(_TENANT_BY_ID, id=tenant_id)
        return self._tenant(row) if row else None

    async def named(self, name: str) -> Tenant | None:
        row = await self._row(select(tenants).where(tenants.c.name == name))
        return self._tenant(row) if row else None

    async def all(self) -> list[Tenant]:
        return [self._tenant(row) for row in await self._rows(select(tenants).order_by("name"))]

    async def save(self, tenant: Tenant) -> None:
        sealed = self._keyring.records.seal(tenant.policy.model_dump_json().encode(), tenant.id)
        row = {"id": tenant.id, "name": tenant.name, "sealed": sealed}
        await self._upsert(tenants, {**row, "has_events": tenant.policy.events is not None})

    def _tenant(self, row: AnyRow) -> Tenant:
        policy = self._keyring.records.open(row.sealed, row.id)
        return Tenant(row.id, row.name, Policy.model_validate_json(policy))


class ApiKeys(Store):
    async def add(self, tenant_id: str, secret: str, roles: Collection[Role]) -> str:
        key_id = f"key_{new_id()[:12]}"
        await self._run(
            insert(api_keys).values(
                id=key_id,
                tenant_id=tenant_id,
                secret_hash=_hash(secret),
                roles=sorted(set(roles)),
                created_at=now(),
            )
        )
        return key_id

    async def with_secret(self, secret: str) -> ApiKey | None:
        row = await self._row(_KEY_BY_HASH, secret_hash=_hash(secret))
        return _key(row) if row else None

    async def get(self, key_id: str) -> ApiKey | None:
        row = await self._row(select(api_keys).where(api_keys.c.id == key_id))
        return _key(row) if row else None

    async def all(self) -> list[ApiKey]:
        return [_key(row) for row in await self._rows(select(api_keys).order_by("created_at"))]

    async def revoke(self, key_id: str) -> None:
        unrevoked = (api_keys.c.id == key_id, api_keys.c.revoked_at.is_(None))
        await self._run(update(api_keys).where(*unrevoked).values(revoked_at=now()))


def _hash(secret: str) -> str:
    # A key is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def _key(row: AnyRow) -> ApiKey:
    roles = frozenset(map(Role, row.roles))
    return ApiKey(row.id, row.tenant_id, roles, row.created_at, row.revoked_at)
