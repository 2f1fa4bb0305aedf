"""A caller as the records hold them."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import Field, JsonValue

from callmemory.crypto import Key
from callmemory.values import Value


class ProfileDetails(Value):
    """The part of a profile's row that is sealed under its key. Fields are only ever added."""

    user_id: str | None = None
    guest_token: str | None = None
    traits: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    identifiers: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Normalised values by kind, such as `phone`, oldest first."""
    described_at: datetime | None = None
    """When the traits or identifiers last changed."""
    probes: dict[str, str] = Field(default_factory=dict)
    """For each unfinished deletion, a query that found what it is to destroy."""
    merged_users: dict[str, dict[str, dict[str, JsonValue]]] = Field(default_factory=dict)
    """The ids that were merged into this one, each with its traits that had to give way."""

    def bare(self) -> "ProfileDetails":
        """Only whose profile it is."""
        return ProfileDetails(user_id=self.user_id, guest_token=self.guest_token)

    def joined_by(self, other: "ProfileDetails") -> "ProfileDetails":
        """With all that is known of another user. Where a trait differs, this one's stays."""
        traits = {
            g: other.traits.get(g, {}) | self.traits.get(g, {}) for g in self.traits | other.traits
        }
        displaced = {
            name: lost
            for name, group in other.traits.items()
            if (lost := {t: value for t, value in group.items() if value != traits[name][t]})
        }
        merged = (
            {other.user_id: displaced} if other.user_id and other.user_id != self.user_id else {}
        )
        identifiers = {
            kind: tuple(dict.fromkeys((*self.identifiers.get(kind, ()), *values)))
            for kind, values in other.identifiers.items()
        }
        return ProfileDetails(
            user_id=self.user_id,
            traits=traits,
            identifiers=self.identifiers | identifiers,
            described_at=max(filter(None, [self.described_at, other.described_at]), default=None),
            merged_users=self.merged_users | other.merged_users | merged,
        )


@dataclass(frozen=True)
class Profile:
    id: str
    """A keyed hash of the tenant and the user id or guest token."""
    tenant_id: str
    version: str
    """Random, and new after every change to what could be recalled."""
    key: Key
    details: ProfileDetails
    created_at: datetime
    expires_at: datetime | None
    """Set for a guest."""

    def has_expired(self, at: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= at
