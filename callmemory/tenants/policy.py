"""A tenant's policy. Stored with the tenant, so fields are only ever added."""

import re
from datetime import timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

import phonenumbers
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from pydantic import AfterValidator, ConfigDict, Field, HttpUrl, field_validator, model_validator

from callmemory.calls.consent import Consent
from callmemory.events.event import EventType
from callmemory.memories.memory import DataClass
from callmemory.memories.policy import MemoryPolicy
from callmemory.tenants.redaction import RedactionPolicy
from callmemory.values import Value

Days = Annotated[float, Field(gt=0, le=36_500)]
Secret = Annotated[str, Field(min_length=16, repr=False)]
Jurisdiction = Annotated[
    str, Field(pattern=r"^[A-Za-z]{2}(-[A-Za-z0-9]{1,3})?$"), AfterValidator(str.upper)
]


class Section(Value):
    model_config = ConfigDict(extra="forbid")


class JwtPolicy(Section):
    issuer: str
    audience: str
    public_keys: tuple[str, ...] = ()
    """PEM. Give two while the issuer rotates."""
    secret: str | None = Field(None, min_length=32, repr=False)
    """For HS256."""
    user_claim: str = "sub"

    @model_validator(mode="after")
    def _has_usable_keys(self) -> Self:
        if not self.public_keys and not self.secret:
            raise ValueError("give public_keys or a secret")
        for key in self.public_keys:
            try:
                load_pem_public_key(key.encode())
            except ValueError:
                raise ValueError("each of public_keys must be a public key in PEM form") from None
        return self


class CodePolicy(Section):
    webhook_url: HttpUrl
    secret: Secret
    attempts: int = Field(3, ge=1, le=10)
    valid_minutes: float = Field(5, gt=0, le=60)
    lockout_minutes: float = Field(15, gt=0, le=10_080)


class IdentityPolicy(Section):
    methods: tuple[Annotated[str, AfterValidator(str.lower)], ...] = ("login", "otp", "ivr_pin")
    jwt: JwtPolicy | None = None
    one_time_code: CodePolicy | None = None
    phone_lookup_opens_verified_profiles: bool = False
    """For Twilio's Lookup route, whose clients know a caller by phone number alone."""

    @field_validator("methods")
    @classmethod
    def _never_caller_id(cls, methods: tuple[str, ...]) -> tuple[str, ...]:
        if "caller_id" in methods:
            raise ValueError("caller_id can be forged, so it verifies nobody; see guests.by_phone")
        return methods


class GuestPolicy(Section):
    enabled: bool = True
    hours: float = Field(24, gt=0, le=876_000)
    by_phone: bool = False


class ConsentRule(Section):
    """What is kept when the call itself gives no answer."""

    memory: bool = False
    transcript: bool = False
    audio: bool = False
    disclosure: str | None = Field(None, min_length=1, max_length=1_000)

    @property
    def assumed(self) -> Consent:
        return Consent(memory=self.memory, transcript=self.transcript, audio=self.audio)


class ConsentPolicy(Section):
    default: ConsentRule = ConsentRule()
    jurisdictions: dict[Jurisdiction, ConsentRule] = Field(default_factory=dict)

    def rule_for(self, jurisdiction: str | None) -> ConsentRule:
        """The rule for US-CA, or else for US, or else the default."""
        code = jurisdiction or ""
        return self.jurisdictions.get(code) or self.jurisdictions.get(code[:2]) or self.default


class RetentionPolicy(Section):
    audio: Days = 30
    transcript: Days = 90
    summary: Days = 365
    memory: Days = 730

    def of(self, data_class: DataClass) -> timedelta:
        return timedelta(days=getattr(self, data_class))

    @property
    def longest(self) -> timedelta:
        return max(map(self.of, DataClass))


class DeletionPolicy(Section):
    spoken_grace_days: float = Field(7, ge=0, le=30)
    """How long a deletion that was heard in speech can be cancelled before it destroys."""


class EventsPolicy(Section):
    url: HttpUrl
    secret: str = Field(repr=False)
    types: tuple[EventType, ...] | None = None
    """None stands for all, those of later releases too."""

    @field_validator("url")
    @classmethod
    def _holds_no_password(cls, url: HttpUrl) -> HttpUrl:
        if url.username or url.password:
            raise ValueError("must hold no user name or password; the signature shows who sent it")
        return url

    @field_validator("secret")
    @classmethod
    def _is_standard(cls, secret: str) -> str:
        if not re.fullmatch(r"whsec_([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2,3}={0,2})?", secret):
            raise ValueError(
                "must be whsec_ and then at least 24 bytes in base64. "
                "Make one with `echo whsec_$(openssl rand -base64 32)`"
            )
        return secret


class PlatformPolicy(Section):
    """How a hosted voice platform's webhooks are authenticated and answered."""

    secret: Secret
    jurisdiction: Jurisdiction | None = None
    """Chooses the consent rule, since a platform names none."""


class VapiPolicy(PlatformPolicy):
    assistant_id: str | None = Field(None, min_length=1, max_length=255)
    """Vapi asks for the caller's memory and for the assistant in one request."""
    squad_id: str | None = Field(None, min_length=1, max_length=255)

    @model_validator(mode="after")
    def _names_one_answerer(self) -> Self:
        if self.assistant_id and self.squad_id:
            raise ValueError("give assistant_id or squad_id, not both")
        return self


class ElevenLabsPolicy(PlatformPolicy):
    header_secret: str | None = Field(None, min_length=16, repr=False)
    """For the requests that ElevenLabs does not sign: the initiation webhook and tools."""
    variables: dict[str, str | bool | int | float] = Field(default_factory=dict)
    """The agent's other dynamic variables. ElevenLabs wants all of them in the answer."""


class Platforms(Section):
    vapi: VapiPolicy | None = None
    retell: PlatformPolicy | None = None
    elevenlabs: ElevenLabsPolicy | None = None


class Policy(Section):
    identity: IdentityPolicy = IdentityPolicy()
    guests: GuestPolicy = GuestPolicy()
    consent: ConsentPolicy = ConsentPolicy()
    retention_days: RetentionPolicy = RetentionPolicy()
    memory: MemoryPolicy = MemoryPolicy()
    deletion: DeletionPolicy = DeletionPolicy()
    authoritative_tools: tuple[str, ...] = ("*",)
    keep_health_details: bool = False
    redaction: RedactionPolicy = RedactionPolicy()
    idle_minutes: float = Field(15, gt=0, le=10_080)
    timezone: ZoneInfo = ZoneInfo("UTC")
    phone_region: Annotated[str, AfterValidator(str.upper)] = "US"
    """The country of phone numbers that come without a country code."""
    platforms: Platforms = Platforms()
    events: EventsPolicy | None = None

    def wants(self, kind: EventType) -> bool:
        return self.events is not None and (self.events.types is None or kind in self.events.types)

    @field_validator("phone_region")
    @classmethod
    def _known_region(cls, region: str) -> str:
        if region not in phonenumbers.SUPPORTED_REGIONS:
            raise ValueError("must be a two-letter country code, such as US or GB")
        return region
