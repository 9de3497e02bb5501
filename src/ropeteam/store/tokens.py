"""The tokens of members and of the owner. Only their digests are kept."""

import hashlib
import secrets
import time
from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import tokens


class Holder(NamedTuple):
    room: str | None
    """None for a token that opens every room."""
    member: str
    expires_at: float


_HOLDERS = sa.select(tokens.c.room, tokens.c.member, tokens.c.expires_at)


def issue(database: Database, holder: Holder) -> str:
    """A new token. In a room it replaces the member's earlier one."""
    token = f"rt_{secrets.token_urlsafe(32)}"
    with database.writing() as connection:
        if holder.room is not None:
            connection.execute(_removal(holder.room, holder.member))
        connection.execute(tokens.insert(), {"digest": digest_of(token), **holder._asdict()})
    return token


def revoke(database: Database, room: str | None, member: str) -> None:
    with database.writing() as connection:
        connection.execute(_removal(room, member))


def holders(database: Database, given: Collection[str]) -> list[Holder]:
    """Who these tokens belong to. Unknown and expired ones belong to nobody."""
    query = _HOLDERS.where(tokens.c.digest.in_([*map(digest_of, given)]), tokens.c.expires_at > time.time())
    with database.reading() as connection:
        return [Holder(*row) for row in connection.execute(query)]


def of_room(database: Database, room: str) -> list[Holder]:
    with database.reading() as connection:
        return [Holder(*row) for row in connection.execute(_HOLDERS.where(tokens.c.room == room))]


def _removal(room: str | None, member: str) -> sa.Delete:
    return tokens.delete().where(tokens.c.room == room, tokens.c.member == member)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
