"""The schema. Ids are random or keyed hashes; whatever a person said or gave is in `sealed`."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
    text,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite would otherwise drop the offset without applying it."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value and value.tzinfo:  # PostgreSQL answers in the server's time zone.
            return value.astimezone(UTC)
        return value and value.replace(tzinfo=UTC)


def _required(name: str, kind: Any, *, index: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=False, index=index)


metadata = MetaData()

root_keys = Table(
    "root_keys",
    metadata,
    Column("id", String, primary_key=True),
    _required("wrapped_key", LargeBinary),
)

tenants = Table(
    "tenants",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False, unique=True),
    _required("sealed", LargeBinary),
    Column("has_events", Boolean),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    Column("secret_hash", String, nullable=False, unique=True),
    _required("roles", JSON),
    _required("created_at", Moment),
    Column("revoked_at", Moment),
)

profiles = Table(
    "profiles",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    _required("version", String),
    _required("wrapped_key", LargeBinary),
    _required("sealed", LargeBinary),
    _required("created_at", Moment),
    Column("expires_at", Moment, index=True),
    Column("search_key", LargeBinary),
    Index("ix_profiles_search", "tenant_id", "search_key", "id"),
    Index(
        "ix_profiles_users",
        *("tenant_id", "created_at", "id"),
        sqlite_where=text("expires_at IS NULL"),
        postgresql_where=text("expires_at IS NULL"),
    ),
)

identifiers = Table(
    "identifiers",
    metadata,
    Column("fingerprint", String, primary_key=True),
    _required("profile_id", String, index=True),
)

memories = Table(
    "memories",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    _required("profile_id", String, index=True),
    _required("data_class", String),
    _required("sealed", LargeBinary),
    _required("sealed_vector", LargeBinary),
    _required("model", String),
    _required("stored_at", Moment),
    Column("expires_at", Moment, index=True),
    Column("remind_at", Moment),
    Index("ix_memories_age", "tenant_id", "data_class", "stored_at"),
    Index(
        "ix_memories_reminder",
        "tenant_id",
        "remind_at",
        postgresql_where=text("remind_at IS NOT NULL"),
        sqlite_where=text("remind_at IS NOT NULL"),
    ),
)

calls = Table(
    "calls",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    Column("profile_id", String),
    _required("caller", String),
    _required("status", String),
    Column("wrapped_key", LargeBinary),
    Column("sealed", LargeBinary),
    _required("started_at", Moment),
    _required("created_at", Moment),
    _required("active_at", Moment),
    Column("ended_at", Moment),
    _required("imported", Boolean),
    _required("revision", Integer),
    _required("turn_count", Integer),
    _required("byte_count", Integer),
    Column("failure", String),
    Column("resolved", Boolean),
    Column("nudge_at", Moment, key="send_at", index=True),
    Index("ix_calls_age", "tenant_id", "created_at"),
    Index("ix_calls_time", "tenant_id", "started_at", "id"),
    Index("ix_calls_status", "tenant_id", "status", "started_at", "id"),
    Index("ix_calls_profile", "profile_id", "started_at", "id"),
)

turns = Table(
    "turns",
    metadata,
    Column("call_ref", String, primary_key=True),
    Column("id", String, primary_key=True),
    _required("position", Integer),
    _required("sealed", LargeBinary),
)

call_parts = Table(
    "call_parts",
    metadata,
    Column("call_ref", String, primary_key=True),
    Column("part", String, primary_key=True),
    _required("tenant_id", String),
    _required("sealed", LargeBinary),
    _required("stored_at", Moment),
    Index("ix_call_parts_age", "tenant_id", "part", "stored_at"),
)

servings = Table(
    "servings",
    metadata,
    Column("id", String, primary_key=True),
    _required("call_ref", String, index=True),
    _required("at", Moment),
    _required("memory_ids", JSON),
    _required("degraded", Boolean),
    Column("outline", JSON),
)

call_measures = Table(
    "call_measures",
    metadata,
    Column("call_ref", String, primary_key=True),
    _required("recalled", Integer),
    _required("stale", Integer),
    _required("questions", Integer),
    _required("repeated_questions", Integer),
    _required("degraded", Boolean),
)

challenges = Table(
    "challenges",
    metadata,
    Column("profile_id", String, primary_key=True),
    _required("call_ref", String, index=True),
    _required("sealed", LargeBinary),
    _required("forget_at", Moment),
)

requests = Table(
    "requests",
    metadata,
    Column("id", String, primary_key=True),
    _required("fingerprint", String),
    _required("result_ids", JSON),
    _required("created_at", Moment, index=True),
)

writes = Table(
    "writes",
    metadata,
    Column("id", String, primary_key=True),
    _required("profile_id", String),
    _required("sealed", LargeBinary),
    _required("expires_at", Moment),
)

shards = Table(
    "shards",
    metadata,
    Column("name", String, primary_key=True),
    _required("profile_id", String, index=True),
    _required("model", String),
    _required("live", Boolean),
    _required("used_at", Moment),
    Column("version", String),
    Column("sealed", LargeBinary),
)

holds = Table(
    "holds",
    metadata,
    Column("profile_id", String, primary_key=True),
    _required("tenant_id", String),
    _required("created_at", Moment),
)

standing_consents = Table(
    "standing_consents",
    metadata,
    Column("profile_id", String, primary_key=True),
    Column("name", String, primary_key=True),
    _required("tenant_id", String),
    _required("stance", String),
    _required("since", Moment),
)

merges = Table(
    "merges",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    Column("from_profile_id", String, nullable=False, unique=True),
    _required("profile_id", String, index=True),
    _required("created_at", Moment),
    Column("finished_at", Moment),
    _required("memory_ids", JSON),
    _required("deletion_ids", JSON),
    Column("send_at", Moment, index=True),
)

ledger_queue = Table(
    "ledger_queue",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    _required("profile_id", String),
    _required("name", String),
    _required("state", String),
    _required("at", Moment),
)

deletions = Table(
    "deletions",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    _required("profile_id", String),
    _required("status", String),
    _required("step", String),
    _required("sealed", LargeBinary),
    Column("receipt", JSON(none_as_null=True)),
    _required("created_at", Moment),
    Column("nudge_at", Moment, key="send_at", index=True),
    Index("ix_deletions_time", "tenant_id", "created_at", "id"),
    Index("ix_deletions_status", "tenant_id", "status", "created_at", "id"),
    Index("ix_deletions_profile", "profile_id", "created_at", "id"),
)

events = Table(
    "events",
    metadata,
    Column("id", String, primary_key=True),
    _required("tenant_id", String),
    _required("type", String),
    _required("created_at", Moment),
    Column("send_at", Moment),
    Column("profile_id", String),
    Column("call_ref", String),
    Column("memory_id", String),
    Column("deletion_id", String),
    _required("status", String),
    _required("attempts", Integer),
    Column("failure", String),
    Index("ix_events_age", "tenant_id", "created_at"),
    Index("ix_events_due", "tenant_id", "send_at"),
    Index("ix_events_status", "tenant_id", "status", "created_at"),
)

audit_entries = Table(
    "audit_entries",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("at", Moment),
    _required("actor", String),
    _required("action", String),
    Column("subject", String),
    Column("target", String),
    _required("hash", String),
    Index("ix_audit_entries_subject", "tenant_id", "subject", "number"),
)

audit_heads = Table(
    "audit_heads",
    metadata,
    Column("tenant_id", String, primary_key=True),
    _required("number", Integer),
    _required("hash", String),
    _required("seal", String),
)
