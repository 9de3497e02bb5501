"""Stored folds of long logs."""

import sqlalchemy as sa
from alembic import op

from ropeteam.store.schema import Name

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "checkpoints",
        sa.Column("room", Name(40), sa.ForeignKey("rooms.id"), primary_key=True),
        sa.Column("viewer", Name(80), primary_key=True),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("seal", Name(64), nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
