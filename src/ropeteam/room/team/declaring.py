"""People's own changes to profiles."""

import math
import re
from collections.abc import Mapping
from typing import Any

from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.work import MAX_MEMBERS
from ropeteam.room import events as e
from ropeteam.room.refusals import NotAllowed
from ropeteam.room.state import State
from ropeteam.room.team.events import ProfileChanged
from ropeteam.room.team.profiles import change_profile
from ropeteam.room.team.rules import speaks_for
from ropeteam.store.database import Database
from ropeteam.values.errors import BadInput


def check_declarer(state: State, sender: str | None, name: str) -> str:
    """The name as the room spells it. With no sender, it comes from the owner's table."""
    known = {each.casefold(): each for each in (*state.team.profiles, *state.members, e.TEAMMATE)}
    name = name if name in state.members else known.get(name.strip().casefold(), name.strip())
    if sender and not speaks_for(state, sender, name):
        raise NotAllowed(
            f"Only {name} can change their profile."
            if name in state.members
            else "Only the owner may do that."
        )
    if name in state.members and name not in state.people:
        raise BadInput(f"{name} only observes this room, and takes no steps.")
    if not re.fullmatch(r"\w[^\x00-\x1f/]{0,59}", name):
        raise BadInput(f"'{name[:60]}' is no name. A name starts with a letter, and has up to 60 characters.")
    if name.casefold() not in known and len(state.team.people) >= MAX_MEMBERS:
        raise BadInput(f"A team holds up to {MAX_MEMBERS} people.")
    return name


def declare(
    database: Database, name: str, skills: Mapping[str, float | None], fields: Mapping[str, Any]
) -> ProfileChanged:
    """Save the change, and give the event for it. It blocks."""
    lifted = {"hours": None} if fields.get("hours") == math.inf else {}

    def change(old: Profile) -> Profile:
        return old.corrected(skills).model_copy(update={**fields, **lifted})

    return ProfileChanged(profile=change_profile(database, name, change), adds=True)
