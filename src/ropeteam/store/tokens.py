"""The tokens of members, of the owner and of studies' researchers. Only their digests are kept."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store import revocations
from ropeteam.store.database import Database
from ropeteam.store.schema import tokens


class Holder(NamedTuple):
    room: str | None
    """None for a token that opens every room."""
    member: str
    expires_at: float
    study: str | None = None
    """The one study on whose server it counts."""


_HOLDERS = sa.select(*(tokens.c[name] for name in Holder._fields))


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
        revocations.note(connection)


def holders(database: Database, given: Sequence[str], study: str | None = None) -> list[Holder]:
    """Who these tokens belong to, in their order. Unknown and expired ones belong to nobody.

    A study's own count only where that `study` is served, and there no invitation does.
    """
    digests = [*map(digest_of, given)]
    query = _HOLDERS.add_columns(tokens.c.digest)
    query = query.where(tokens.c.digest.in_(digests), tokens.c.expires_at > time.time())
    found = {digest: Holder(*fields) for *fields, digest in database.rows(query)}
    known = (found[digest] for digest in digests if digest in found)
    return [each for each in known if each.study in (None, study) and not (study and each.room)]


def of_room(database: Database, room: str) -> list[Holder]:
    return [Holder(*row) for row in database.rows(_HOLDERS.where(tokens.c.room == room))]


def _removal(room: str | None, member: str) -> sa.Delete:
    return tokens.delete().where(tokens.c.room == room, tokens.c.member == member)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
