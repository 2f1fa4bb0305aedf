"""Standing consent, and the queue by which it, legal holds and deletions reach the ledger."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "standing_consents",
        sa.Column("profile_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("tenant_id", sa.String(), nullable=False),
        sa.Column("stance", sa.String(), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("profile_id", "name"),
    )
    op.create_table(
        "ledger_queue",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant_id", sa.String(), nullable=False),
        sa.Column("profile_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.execute(
        "INSERT INTO ledger_queue (id, tenant_id, profile_id, name, state, at) "
        "SELECT profile_id, tenant_id, profile_id, 'hold', 'placed', created_at FROM holds"
    )
    op.execute(
        "INSERT INTO ledger_queue (id, tenant_id, profile_id, name, state, at) "
        "SELECT id, tenant_id, profile_id, 'deletion', id, created_at FROM deletions "
        "WHERE status IN ('running', 'held')"
    )
    op.create_index("ix_audit_entries_subject", "audit_entries", ["tenant_id", "subject", "number"])
