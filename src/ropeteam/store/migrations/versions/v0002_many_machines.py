"""Indexes for long lists of rooms, what the webhook was told, and PostgreSQL's names made like SQLite's."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_NAMES = {
    "rooms": ("id", "status"),
    "events": ("room", "type", "actor", "audience"),
    "tokens": ("digest", "room", "member"),
    "permissions": ("id", "member"),
    "lessons": ("id", "member"),
    "profiles": ("member",),
    "designs": ("study", "digest"),
    "participants": ("id", "study", "design", "status", "group_id", "name"),
    "participant_keys": ("digest", "participant"),
    "responses": ("participant",),
    "study_rooms": ("room", "participant"),
}


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        for table, columns in _NAMES.items():
            changes = ", ".join(f'ALTER {column} TYPE text COLLATE "C"' for column in columns)
            op.execute(f"ALTER TABLE {table} {changes}")
    op.add_column("rooms", sa.Column("told_seq", sa.Integer, nullable=False, server_default="0"))
    op.execute("UPDATE rooms SET told_seq = last_seq")
    op.create_index("ix_rooms_opened_at", "rooms", ["opened_at"])
    op.create_index("ix_rooms_status", "rooms", ["status", "opened_at"])
    op.create_index("ix_tokens_room", "tokens", ["room"])
