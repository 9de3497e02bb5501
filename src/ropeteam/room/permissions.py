"""The owner's standing permissions: granting, listing, revoking, and when to suggest one."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from secrets import token_hex

from ropeteam.oversight.permissions import Permission, permission_for
from ropeteam.room.events import OWNER, Noted
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.store import permissions as stored
from ropeteam.store import rooms
from ropeteam.store.database import Database
from ropeteam.values.action import Action
from ropeteam.values.errors import BadInput

ACCEPTS_BEFORE_SUGGESTING = 2


def listed(database: Database, room: str | None = None) -> tuple[Permission, ...]:
    """All permissions, or those that hold in one room. None does in a study's."""
    if room and rooms.study_of(database, room):
        return ()
    permissions = map(Permission.model_validate_json, stored.granted(database, OWNER))
    return tuple(each for each in permissions if room is None or each.room in (None, room))


def grant(
    database: Database,
    state: State,
    action: Action,
    *,
    everywhere: bool,
    any_value: Collection[str],
    up_to: Mapping[str, float],
    repeats: bool,
) -> Permission:
    if rooms.study_of(database, state.room):
        raise BadInput("A study's room takes no standing permission: its design says what asks.")
    if state.fingerprints.get(action.tool) != action.binding:
        raise BadInput(f"{action.tool} has changed since {action.id}. Allow a newer action of it.")
    permission = permission_for(
        state.tools[action.tool],
        action.arguments,
        permission_id=f"p{token_hex(3)}",
        room=None if everywhere else state.room,
        any_value=any_value,
        up_to=up_to,
    ).model_copy(update={"granted_in": state.room, "repeats": repeats})
    if held := [
        name for name, value in permission.exactly.items() if masker_for(state).value(value) != value
    ]:
        raise BadInput(
            f"‘{held[0]}’ holds a secret, and a permission outlives its room. "
            f"Allow any value for it, or decide on each action."
        )
    stored.grant(database, OWNER, permission.id, permission.model_dump_json())
    return permission


def revoke(database: Database, permission_id: str) -> None:
    """The room in which it was granted says so in its history."""
    permission = next((each for each in listed(database) if each.id == permission_id), None)
    if permission is None or not stored.revoke(database, OWNER, permission_id):
        raise BadInput(f"There is no permission '{permission_id}'. `ropeteam permissions` lists them.")
    with suppress(NoSuchRoom):
        if permission.granted_in:
            noted = Noted(text=f"Permission {permission_id} was revoked.")
            Log(database, permission.granted_in).commit(lambda state: [noted], OWNER)


def revoke_in(database: Database, room: str) -> None:
    for permission in listed(database, room):
        if permission.room == room:
            stored.revoke(database, OWNER, permission.id)


def suggested_scope(state: State, action: Action) -> tuple[str, ...] | None:
    """Once a person keeps accepting calls like this one: the arguments that differed among them."""
    if state.settings.execution != "adaptive":
        return None
    ruled = action.tool in state.tools and state.opened.policy.verdict(
        state.tools[action.tool], action.arguments
    )
    accepted = [
        each.action
        for each in state.actions.values()
        if each.action.status == "done" and each.accepted_by
        if each.action.binding == action.binding and not each.action.undoes
    ]
    ids = {each.id for each in accepted}
    cards = sum(not ids.isdisjoint(wait.actions) for wait in state.asked.values())
    if ruled or cards < ACCEPTS_BEFORE_SUGGESTING:
        return None
    return tuple(
        name
        for name, value in action.arguments.items()
        if any(a.arguments.get(name) != value for a in accepted)
    )
