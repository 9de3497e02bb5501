"""Which database this process uses, and who it acts as."""

import threading
from pathlib import Path

from ropeteam.room.events import OWNER
from ropeteam.store import tokens
from ropeteam.store.database import Database, database_path
from ropeteam.values.errors import BadInput

_open: dict[Path, Database] = {}
_opening = threading.Lock()


def shared_database() -> Database:
    path = database_path()
    with _opening:
        if path not in _open or not path.exists():
            _open[path] = Database(path)
        return _open[path]


def token_holder(database: Database, token: str) -> tuple[str, str]:
    """The room and member of a token. An unknown token never falls back to the owner."""
    if holder := tokens.holder(database, token.strip()):
        return holder
    raise BadInput("That token belongs to no member. Ask the owner for a new one, or unset ROPETEAM_TOKEN.")


def member_for(database: Database, room: str, token: str | None) -> str:
    if token is None:
        return OWNER
    own_room, member = token_holder(database, token)
    if own_room != room:
        raise BadInput(f"That token is for room {own_room}, not for {room}.")
    return member
