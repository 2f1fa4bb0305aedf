"""Who is asking: a tenant, through one of its keys."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from callmemory.tenants.policy import Policy


class Role(StrEnum):
    VOICE = "voice"
    DATA = "data"
    COMPLIANCE = "compliance"
    ADMIN = "admin"


class Grant(StrEnum):
    """An MCP tool that a call token has only if the backend asked for it."""

    FORGET = "forget"
    CONSENT = "consent"


@dataclass(frozen=True)
class Tenant:
    id: str
    name: str
    policy: Policy


@dataclass(frozen=True)
class ApiKey:
    id: str
    tenant_id: str
    roles: frozenset[Role]
    created_at: datetime
    revoked_at: datetime | None


@dataclass(frozen=True)
class Actor:
    tenant: Tenant
    name: str
    """For the audit log: a key's id, or a word such as `cli`."""
    roles: frozenset[Role] = frozenset()
    call_ref: str | None = None
    """Set for a call token, which reaches this call and nothing else."""
    is_platform: bool = False
    """A hosted platform never uses a call id twice, and sends no turns until a call's end."""
    grants: frozenset[Grant] = frozenset()

    def has(self, *roles: Role) -> bool:
        """Whether it holds any of them. An admin holds all."""
        return not self.roles.isdisjoint({Role.ADMIN, *roles})
