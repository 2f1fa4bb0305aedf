"""Tenants, their policies and their API keys."""

import hashlib
from collections.abc import Collection

from sqlalchemy import ColumnElement, insert, select, update

from callmemory.policy import Policy
from callmemory.records.store import AnyRow, Store
from callmemory.records.tables import api_keys, tenants
from callmemory.tenant import ApiKey, Role, Tenant
from callmemory.values import new_id, now


class Tenants(Store):
    async def get(self, tenant_id: str) -> Tenant | None:
        return next(iter(await self._where(tenants.c.id == tenant_id)), None)

    async def named(self, name: str) -> Tenant | None:
        return next(iter(await self._where(tenants.c.name == name)), None)

    async def all(self) -> list[Tenant]:
        return await self._where()

    async def save(self, tenant: Tenant) -> None:
        sealed = self._keyring.records.seal(tenant.policy.model_dump_json().encode(), tenant.id)
        await self._upsert(tenants, {"id": tenant.id, "name": tenant.name, "sealed": sealed})

    async def _where(self, *conditions: ColumnElement[bool]) -> list[Tenant]:
        rows = await self._rows(select(tenants).where(*conditions).order_by(tenants.c.name))
        unseal = self._keyring.records.open
        return [
            Tenant(r.id, r.name, Policy.model_validate_json(unseal(r.sealed, r.id))) for r in rows
        ]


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
        row = await self._row(select(api_keys).where(api_keys.c.secret_hash == _hash(secret)))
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
