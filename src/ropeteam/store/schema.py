"""The tables as they are today. `migrations/` is how a database gets here."""

import sqlalchemy as sa

FORMAT_VERSION = "0001"

metadata = sa.MetaData()

rooms = sa.Table(
    "rooms",
    metadata,
    sa.Column("id", sa.String(40), primary_key=True),
    sa.Column("opened_at", sa.Double, nullable=False),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Column("last_seq", sa.Integer, nullable=False),
    # Copies of what the log folds to, with secrets masked, so that listing rooms reads no logs.
    sa.Column("status", sa.String(20), nullable=False),
    sa.Column("request", sa.Text, nullable=False),
    sa.Column("need", sa.Text, nullable=False),
    sa.Column("wake_at", sa.Double, index=True),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("room", sa.String(40), sa.ForeignKey("rooms.id"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("type", sa.String(40), nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("actor", sa.String(80), nullable=False),
    sa.Column("audience", sa.String(100), nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("payload", sa.Text, nullable=False),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("digest", sa.String(64), primary_key=True),
    sa.Column("room", sa.String(40), sa.ForeignKey("rooms.id")),
    sa.Column("member", sa.String(80), nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
)

permissions = sa.Table(
    "permissions",
    metadata,
    sa.Column("id", sa.String(40), primary_key=True),
    sa.Column("member", sa.String(80), nullable=False),
    sa.Column("granted_at", sa.Double, nullable=False),
    sa.Column("payload", sa.Text, nullable=False),
)

lessons = sa.Table(
    "lessons",
    metadata,
    sa.Column("id", sa.String(40), primary_key=True),
    sa.Column("member", sa.String(80), nullable=False, index=True),
    sa.Column("learnt_at", sa.Double, nullable=False),
    sa.Column("payload", sa.Text, nullable=False),
)

profiles = sa.Table(
    "profiles",
    metadata,
    sa.Column("member", sa.String(80), primary_key=True),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Column("payload", sa.Text, nullable=False),
)

designs = sa.Table(
    "designs",
    metadata,
    sa.Column("study", sa.String(40), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("digest", sa.String(64), nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("payload", sa.Text, nullable=False),
)

participants = sa.Table(
    "participants",
    metadata,
    sa.Column("id", sa.String(40), primary_key=True),
    sa.Column("study", sa.String(40), nullable=False, index=True),
    sa.Column("design", sa.String(64), nullable=False),
    sa.Column("is_preview", sa.Boolean, nullable=False),
    sa.Column("status", sa.String(20), nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("condition", sa.Text),
    sa.Column("rank", sa.Integer, nullable=False),
    sa.Column("group_id", sa.String(40), index=True),
    sa.Column("name", sa.String(80), nullable=False),
    sa.Column("live_calls", sa.Integer, nullable=False),
    sa.Column("arrived_at", sa.Double, nullable=False),
    sa.Column("moved_at", sa.Double, nullable=False),
    sa.Column("seen_at", sa.Double, nullable=False),
)

participant_keys = sa.Table(
    "participant_keys",
    metadata,
    sa.Column("digest", sa.String(64), primary_key=True),
    sa.Column("participant", sa.String(40), sa.ForeignKey("participants.id"), nullable=False, index=True),
    sa.Column("payload", sa.Text),
)

responses = sa.Table(
    "responses",
    metadata,
    sa.Column("participant", sa.String(40), sa.ForeignKey("participants.id"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("payload", sa.Text, nullable=False),
)

study_rooms = sa.Table(
    "study_rooms",
    metadata,
    sa.Column("room", sa.String(40), primary_key=True),
    sa.Column("participant", sa.String(40), sa.ForeignKey("participants.id"), primary_key=True, index=True),
)
