"""The CALLMEMORY_* variables. docs/configuration.md describes each."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from callmemory.errors import SetupError

ExtractorName = Literal["claude", "openai", "builtin"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CALLMEMORY_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        validate_by_name=True,
    )

    data: Path | None = None
    """Holds whichever of the records, master key, audio and ledger is not given an address."""
    database_url: SecretStr | None = None
    database_connections: int = Field(10, ge=1)
    master_key: SecretStr | None = None
    audio_url: str | None = None
    ledger_url: str | None = None

    temporal_address: str | None = None
    temporal_namespace: str = "default"
    temporal_api_key: SecretStr | None = None
    temporal_tls: bool = False
    temporal_tls_ca: Path | None = None
    temporal_tls_cert: Path | None = None
    temporal_tls_key: Path | None = None
    temporal_ui_url: str | None = None
    temporal_program: Path | None = None
    task_queue: str = "callmemory"

    index: Literal["local", "weaviate"] = "local"
    weaviate_url: str | None = None
    weaviate_grpc_address: str | None = None
    weaviate_api_key: SecretStr | None = None
    weaviate_collection: str = "CallMemory"
    weaviate_program: Path | None = None
    shard_idle_minutes: float = Field(60, gt=0)
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"

    extractor: ExtractorName | None = None
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    claude_provider: Literal["anthropic", "bedrock", "vertex"] = "anthropic"
    claude_model: str = "claude-haiku-5-5"
    claude_effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    claude_requests_per_minute: int = Field(1000, ge=1)
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_model: str | None = None

    prepare_deadline_ms: int = Field(1000, ge=1)
    recall_deadline_ms: int = Field(500, ge=1)
    requests_per_second: int = Field(1000, ge=1)
    sweep_minutes: float = Field(15, gt=0)
    event_networks: Annotated[tuple[IPvAnyNetwork, ...] | None, NoDecode] = None
    """Where events and one-time codes may be posted besides public addresses."""
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65_535)

    @field_validator(
        "index", "extractor", "claude_provider", "claude_effort", "log_level", mode="before"
    )
    @classmethod
    def _in_any_case(cls, choice: object, field: ValidationInfo) -> object:
        if not isinstance(choice, str):
            return choice
        return choice.strip().upper() if field.field_name == "log_level" else choice.strip().lower()

    @field_validator("event_networks", mode="before")
    @classmethod
    def _as_a_list(cls, given: object) -> object:
        return given.replace(",", " ").split() if isinstance(given, str) else given

    @classmethod
    def load(cls, data: Path | None = None, **given: Any) -> Self:
        """Read the environment; `data` is the command line's --data."""
        try:
            return cls(data=data.resolve(), **given) if data else cls(**given)
        except ValidationError as error:
            faults = (f"CALLMEMORY_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
            raise SetupError("bad_setting", "; ".join(faults)) from None

    @property
    def chosen_extractor(self) -> ExtractorName:
        has_claude = self.anthropic_api_key or self.claude_provider != "anthropic"
        return self.extractor or ("claude" if has_claude else "builtin")

    @property
    def model_name(self) -> str | None:
        return {"claude": self.claude_model, "openai": self.openai_model}.get(self.chosen_extractor)

    @property
    def shard_idle(self) -> timedelta:
        return timedelta(minutes=self.shard_idle_minutes)

    @property
    def claude_options(self) -> dict[str, Any]:
        key = self.anthropic_api_key.get_secret_value() if self.anthropic_api_key else ""
        model = {
            "provider": self.claude_provider,
            "model": self.claude_model,
            "effort": self.claude_effort,
        }
        return {"api_key": key, "base_url": self.anthropic_base_url, **model}

    @property
    def openai_options(self) -> dict[str, Any]:
        # With no default address, a call never leaves the building because one was forgotten.
        if not (self.openai_base_url or "").startswith(("http://", "https://")):
            remedy = "Set OPENAI_BASE_URL to the server's address, as in http://localhost:8000/v1."
            raise SetupError("missing_setting", remedy)
        if not self.openai_model:
            raise SetupError("missing_setting", "Set CALLMEMORY_OPENAI_MODEL.")
        key = self.openai_api_key.get_secret_value() if self.openai_api_key else ""
        return {"api_key": key, "base_url": self.openai_base_url, "model": self.openai_model}

    @property
    def weaviate_options(self) -> dict[str, Any]:
        if self.weaviate_url is None:
            remedy = "Set CALLMEMORY_WEAVIATE_URL, or use `callmemory dev`."
            raise SetupError("missing_setting", remedy)
        return {
            "url": self.weaviate_url,
            "grpc_address": self.weaviate_grpc_address,
            "api_key": self.weaviate_api_key.get_secret_value() if self.weaviate_api_key else None,
            "collection": self.weaviate_collection,
        }

    def in_data(self, name: str, *, instead_of: str) -> Path:
        """Where a store lives when the setting `instead_of` gives it no address."""
        if self.data is None:
            raise SetupError("missing_setting", f"Set CALLMEMORY_{instead_of}, or give --data DIR.")
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data / name
