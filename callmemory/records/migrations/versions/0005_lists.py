"""The indexes that lists are read from, and the key by which the start of a user id is found."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    # Filling it takes the keyring, so the sweep or the first search does that.
    op.add_column("profiles", sa.Column("search_key", sa.LargeBinary(), nullable=True))
    op.create_index("ix_profiles_search", "profiles", ["tenant_id", "search_key", "id"])
    is_user = sa.text("expires_at IS NULL")
    op.create_index(
        "ix_profiles_users",
        "profiles",
        ["tenant_id", "created_at", "id"],
        sqlite_where=is_user,
        postgresql_where=is_user,
    )
    for replaced in ("calls_profile_id", "calls_status", "deletions_age", "deletions_profile_id"):
        op.drop_index(f"ix_{replaced}")
    for table, time in (("calls", "started_at"), ("deletions", "created_at")):
        op.create_index(f"ix_{table}_time", table, ["tenant_id", time, "id"])
        op.create_index(f"ix_{table}_status", table, ["tenant_id", "status", time, "id"])
        op.create_index(f"ix_{table}_profile", table, ["profile_id", time, "id"])
