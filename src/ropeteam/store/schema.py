"""The tables as they are today. `migrations/` is how a database gets here."""

import re
from typing import Any

import sqlalchemy as sa

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and UTF-8 no lone surrogate. Payloads lose nothing: JSON escapes a NUL."""
    return text if text.isascii() and "\0" not in text else UNSTORABLE.sub("\ufffd", text)


class Text(sa.TypeDecorator[str]):
    impl: Any = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and storable(value)


class Name(Text):
    """An id or a name. As on SQLite, its length is not enforced, and it sorts by its bytes."""

    impl = sa.String
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[Any]:
        return sa.Text(collation="C") if dialect.name == "postgresql" else self.impl_instance


FORMAT_VERSION = "0004"

metadata = sa.MetaData()

rooms = sa.Table(
    "rooms",
    metadata,
    sa.Column("id", Name(40), primary_key=True),
    sa.Column("opened_at", sa.Double, nullable=False, index=True),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Column("last_seq", sa.Integer, nullable=False),
    # Copies of what the log folds to, with secrets masked, so that listing rooms reads no logs.
    sa.Column("status", Name(20), nullable=False),
    sa.Column("request", Text, nullable=False),
    sa.Column("need", Text, nullable=False),
    sa.Column("wake_at", sa.Double, index=True),
    # The last question that the webhook and the channels were told of.
    sa.Column("told_seq", sa.Integer, nullable=False, server_default="0"),
    sa.Index("ix_rooms_status", "status", "opened_at"),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("room", Name(40), sa.ForeignKey("rooms.id"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("type", Name(40), nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("actor", Name(80), nullable=False),
    sa.Column("audience", Name(100), nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("payload", Text, nullable=False),
)

# Only a cache of what long logs fold to, so no backup holds it.
checkpoints = sa.Table(
    "checkpoints",
    metadata,
    sa.Column("room", Name(40), sa.ForeignKey("rooms.id"), primary_key=True),
    sa.Column("viewer", Name(80), primary_key=True),
    sa.Column("seq", sa.Integer, nullable=False),
    sa.Column("seal", Name(64), nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

people = sa.Table(
    "people",
    metadata,
    sa.Column("id", Name(40), primary_key=True),
    sa.Column("name", Name(80), nullable=False, index=True),
    sa.Column("was_invited", sa.Boolean, nullable=False),
)

# Who is behind each name in a room's log. A row outlasts its member's leaving, so no name is used twice.
members = sa.Table(
    "members",
    metadata,
    sa.Column("room", Name(40), sa.ForeignKey("rooms.id"), primary_key=True),
    sa.Column("name", Name(80), primary_key=True),
    sa.Column("person", Name(40), sa.ForeignKey("people.id"), nullable=False, index=True),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("digest", Name(64), primary_key=True),
    sa.Column("room", Name(40), sa.ForeignKey("rooms.id"), index=True),
    sa.Column("member", Name(80), nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Column("study", Name(40)),
)

revocations = sa.Table(
    "revocations",
    metadata,
    sa.Column("digest", Name(64), primary_key=True),
    sa.Column("room_changed_at", sa.Double),
)

permissions = sa.Table(
    "permissions",
    metadata,
    sa.Column("id", Name(40), primary_key=True),
    sa.Column("person", Name(80), nullable=False),
    sa.Column("granted_at", sa.Double, nullable=False),
    sa.Column("payload", Text, nullable=False),
)

lessons = sa.Table(
    "lessons",
    metadata,
    sa.Column("id", Name(40), primary_key=True),
    sa.Column("person", Name(80), nullable=False, index=True),
    sa.Column("learnt_at", sa.Double, nullable=False),
    sa.Column("payload", Text, nullable=False),
)

profiles = sa.Table(
    "profiles",
    metadata,
    sa.Column("person", Name(80), primary_key=True),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Column("payload", Text, nullable=False),
)

designs = sa.Table(
    "designs",
    metadata,
    sa.Column("study", Name(40), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("digest", Name(64), nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("payload", Text, nullable=False),
)

participants = sa.Table(
    "participants",
    metadata,
    sa.Column("id", Name(40), primary_key=True),
    sa.Column("study", Name(40), nullable=False, index=True),
    sa.Column("design", Name(64), nullable=False),
    sa.Column("is_preview", sa.Boolean, nullable=False),
    sa.Column("status", Name(20), nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("condition", Text),
    sa.Column("rank", sa.Integer, nullable=False),
    sa.Column("group_id", Name(40), index=True),
    sa.Column("name", Name(80), nullable=False),
    sa.Column("live_calls", sa.Integer, nullable=False),
    sa.Column("arrived_at", sa.Double, nullable=False),
    sa.Column("moved_at", sa.Double, nullable=False),
    sa.Column("seen_at", sa.Double, nullable=False),
)

participant_keys = sa.Table(
    "participant_keys",
    metadata,
    sa.Column("digest", Name(64), primary_key=True),
    sa.Column("participant", Name(40), sa.ForeignKey("participants.id"), nullable=False, index=True),
    sa.Column("payload", Text),
)

responses = sa.Table(
    "responses",
    metadata,
    sa.Column("participant", Name(40), sa.ForeignKey("participants.id"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("payload", Text, nullable=False),
)

study_rooms = sa.Table(
    "study_rooms",
    metadata,
    sa.Column("room", Name(40), primary_key=True),
    sa.Column("participant", Name(40), sa.ForeignKey("participants.id"), primary_key=True, index=True),
)
