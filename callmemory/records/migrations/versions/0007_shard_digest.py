"""The version of its profile that each shard holds, and a digest of that version."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("shards", sa.Column("version", sa.String(), nullable=True))
    op.add_column("shards", sa.Column("sealed", sa.LargeBinary(), nullable=True))
