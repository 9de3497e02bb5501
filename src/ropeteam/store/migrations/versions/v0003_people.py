"""People with ids, tokens that belong to one study, and a trace of what was revoked."""

import hashlib
import json
from contextlib import suppress

import sqlalchemy as sa
from alembic import context, op

from ropeteam.store.schema import Name

revision = "0003"
down_revision = "0002"

_NAMING_EVENTS = """
    SELECT room, type, payload FROM events JOIN rooms ON rooms.id = room
    WHERE type IN ('member_joined', 'profile_changed') AND room NOT IN (SELECT room FROM study_rooms)
"""


def upgrade() -> None:
    for table in ("permissions", "lessons", "profiles"):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN member TO person")
    op.drop_index("ix_lessons_member")
    op.create_index("ix_lessons_person", "lessons", ["person"])
    _make_people(op.get_bind())
    op.add_column("tokens", sa.Column("study", Name(40)))
    _confine_sign_ins(op.get_bind())
    revocations = op.create_table(
        "revocations",
        sa.Column("digest", Name(64), primary_key=True),
        sa.Column("room_changed_at", sa.Double),
    )
    if not context.config.attributes["is_new"]:  # Nothing says what was revoked in it until now.
        op.bulk_insert(revocations, [{"digest": ""}])


def _make_people(connection: sa.Connection) -> None:
    """Until now a name was a person, so each name becomes one."""
    people = op.create_table(
        "people",
        sa.Column("id", Name(40), primary_key=True),
        sa.Column("name", Name(80), nullable=False, index=True),
        sa.Column("was_invited", sa.Boolean, nullable=False),
    )
    members = op.create_table(
        "members",
        sa.Column("room", Name(40), sa.ForeignKey("rooms.id"), primary_key=True),
        sa.Column("name", Name(80), primary_key=True),
        sa.Column("person", Name(40), sa.ForeignKey("people.id"), nullable=False, index=True),
    )
    in_rooms = _names_in_rooms(connection)
    guests = {name for _, name in in_rooms}
    taught = set(connection.scalars(sa.text("SELECT person FROM lessons")))
    holders = (taught | set(connection.scalars(sa.text("SELECT person FROM profiles")))) - {
        "owner",
        "teammate",
    }
    participants: dict[str, str] = dict(
        connection.execute(sa.text("SELECT name, id FROM participants")).all()
    )
    ids = {name: _id_of(name) for name in guests | (holders - participants.keys())}
    invited = taught | {name for (_, name), was_invited in in_rooms.items() if was_invited}
    op.bulk_insert(people, [{"id": ids[name], "name": name, "was_invited": name in invited} for name in ids])
    op.bulk_insert(members, [{"room": room, "name": name, "person": ids[name]} for room, name in in_rooms])
    if moves := [{"name": name, "id": ids.get(name) or participants[name]} for name in holders]:
        for table in ("lessons", "profiles"):
            connection.execute(sa.text(f"UPDATE {table} SET person = :id WHERE person = :name"), moves)


def _names_in_rooms(connection: sa.Connection) -> dict[tuple[str, str], bool]:
    """For each room and name: whether they were invited, and not only put on its team."""
    found: dict[tuple[str, str], bool] = {}
    for room, kind, payload in connection.execute(sa.text(_NAMING_EVENTS)).all():
        with suppress(ValueError, LookupError, TypeError):  # A damaged event spoils only its own room.
            if kind == "member_joined":
                found[room, json.loads(payload)["member"]] = True
            else:
                found.setdefault((room, json.loads(payload)["profile"]["name"]), False)
    return {key: value for key, value in found.items() if key[1] not in ("owner", "teammate")}


def _id_of(name: str) -> str:
    """Not drawn, so that an older backup of this database comes to the same people."""
    return f"u{hashlib.sha256(ascii(name).encode()).hexdigest()[:10]}"


def _confine_sign_ins(connection: sa.Connection) -> None:
    """`serve` and `study serve` printed the same kind of link, so any may be a researcher's."""
    studies = connection.scalars(
        sa.text("SELECT study FROM designs UNION SELECT study FROM participants")
    ).all()
    other_room = connection.scalar(sa.text("SELECT id FROM rooms EXCEPT SELECT room FROM study_rooms"))
    if len(studies) == 1 and not other_room:
        connection.execute(sa.text("UPDATE tokens SET study = :id WHERE room IS NULL"), {"id": studies[0]})
    elif studies:
        op.execute("DELETE FROM tokens WHERE room IS NULL")
