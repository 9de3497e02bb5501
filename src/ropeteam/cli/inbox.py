"""The rooms that wait for whoever is at the terminal, one after another."""

from collections.abc import Iterator
from contextlib import suppress

from ropeteam.cli.conversation import Conversation
from ropeteam.cli.keyboard import Skipped
from ropeteam.cli.options import member_token
from ropeteam.cli.room_session import Narrator, conclude, paused_when_interrupted, stored
from ropeteam.cli.terminal import terminal
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.room.listing import list_rooms
from ropeteam.room.views.view import with_latest
from ropeteam.values.errors import RopeteamError, StoreUnreachable

_FIELDS = {"room", "status", "request", "plan", "findings", "waiting", "actions", "needs"}


def list_all() -> int:
    """It runs nothing. Gives the number of rooms."""
    views = [room.view for room in _waiting_rooms()]
    rooms = [with_latest(each, 0).model_dump(mode="json", include=_FIELDS) for each in views]
    terminal.result({"rooms": rooms})
    for view in () if terminal.as_json else views:
        terminal.say(f"\nRoom {view.room}: {view.title}", "bold")
        conclude(view, with_answer=False)
    return len(views)


def go_through() -> int:
    """Gives the number of rooms that still wait."""
    for room in _waiting_rooms():
        terminal.say(f"\nRoom {room.id}: {room.view.title}", "bold")
        if room.status == "paused" or not room.waiting:  # A pause, or a ballot, has commands of its own.
            conclude(room.view, with_answer=False)
            continue
        try:
            with paused_when_interrupted(room), suppress(Skipped):
                if not Conversation(room, Narrator(room), may_skip=True).hold():
                    break
                conclude(room.view, with_waits=False)
        finally:
            wait_for(room.close())
    if left := sum(1 for _ in _waiting_rooms()):
        terminal.say(f"\nRooms that still wait for you: {left}. Go on with: ropeteam inbox")
    return left


def _waiting_rooms() -> Iterator[AsyncRoom]:
    """Each is opened in its turn, since someone else may have decided meanwhile."""
    listed = [each for status in ("waiting", "paused") for each in list_rooms(member_token(), status=status)]
    for summary in sorted(listed, key=lambda each: each.changed_at):
        try:
            room = wait_for(stored(summary.room))
        except StoreUnreachable:
            raise
        except RopeteamError as error:  # One damaged room must not hide the others.
            terminal.aside(str(error), "red")
            continue
        if room.waits_for_me:
            yield room
