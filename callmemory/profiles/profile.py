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

    def bare(self) -> "ProfileDetails":
        """Only whose profile it is."""
        return ProfileDetails(user_id=self.user_id, guest_token=self.guest_token)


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
