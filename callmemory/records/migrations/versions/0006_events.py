"""Events, which tenants have asked for them, and when an open matter falls due."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant_id", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("send_at", sa.DateTime(timezone=True)),
        sa.Column("profile_id", sa.String()),
        sa.Column("call_ref", sa.String()),
        sa.Column("memory_id", sa.String()),
        sa.Column("deletion_id", sa.String()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("failure", sa.String()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_events_age", "events", ["tenant_id", "created_at"])
    op.create_index("ix_events_due", "events", ["tenant_id", "send_at"])
    op.create_index("ix_events_status", "events", ["tenant_id", "status", "created_at"])
    op.add_column("tenants", sa.Column("has_events", sa.Boolean()))
    op.add_column("memories", sa.Column("remind_at", sa.DateTime(timezone=True)))
    is_set = sa.text("remind_at IS NOT NULL")
    op.create_index(
        "ix_memories_reminder",
        "memories",
        ["tenant_id", "remind_at"],
        postgresql_where=is_set,
        sqlite_where=is_set,
    )
