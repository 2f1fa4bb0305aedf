"""The outline of each block that a call was given."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("servings", sa.Column("outline", sa.JSON(), nullable=True))
