"""People's own changes to profiles."""

import math
from collections.abc import Mapping
from typing import Any

from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.skills import skill_key
from ropeteam.group.delegation.work import MAX_MEMBERS
from ropeteam.room import events as e
from ropeteam.room.people import admit
from ropeteam.room.refusals import NotAllowed, Outdated
from ropeteam.room.state import State
from ropeteam.room.team.events import ClaimsSettled, ProfileChanged
from ropeteam.room.team.profiles import profile_after
from ropeteam.room.team.rules import speaks_for
from ropeteam.store.database import Database
from ropeteam.store.people import of_room
from ropeteam.text.speakers import checked_name, name_key
from ropeteam.values.errors import BadInput


def check_declarer(state: State, sender: str | None, name: str) -> str:
    """The name as the room spells it. With no sender, it comes from the owner's table."""
    here = (*state.team.profiles, *state.members, e.TEAMMATE)
    known = {name_key(spelling): each for each in here for spelling in (each, state.called(each))}
    name = name if _is_here(state, name) else known.get(name_key(name)) or checked_name(name)
    if sender and not speaks_for(state, sender, name):
        raise NotAllowed(
            f"Only {name} can change their profile."
            if name in state.members
            else "Only the owner may do that."
        )
    if name in state.members and name not in state.people:
        raise BadInput(f"{name} only observes this room, and takes no steps.")
    if not _is_here(state, name) and len(state.team.people) >= MAX_MEMBERS:
        raise BadInput(f"A team holds up to {MAX_MEMBERS} people.")
    return name


def declare(
    database: Database, state: State, name: str, skills: Mapping[str, float | None], fields: Mapping[str, Any]
) -> list[e.Event]:
    """Save the change, and give its events. A name that is new to the room is a new person. It blocks."""
    lifted = {"hours": None} if fields.get("hours") == math.inf else {}

    named = set(map(skill_key, skills))
    # What they now give themselves takes the place of what was read on it.
    replaced = tuple(
        key
        for key, each in state.team.claims.items()
        if each.member == name
        and (
            each.claim.kind in fields
            or (each.claim.kind in ("can", "cannot") and skill_key(each.claim.skill) in named)
        )
    )

    def change(old: Profile) -> Profile:
        return old.corrected(skills).model_copy(update={**fields, **lifted})

    person = of_room(database, state.room).get(name)
    if not _is_here(state, name):
        profile_after(database, state, name, None, change)  # A change that is refused makes no person.
        name, person = admit(database, state.room, name, None, is_invited=False)
    changed = ProfileChanged(profile=profile_after(database, state, name, person, change), adds=True)
    return [changed, *([ClaimsSettled(member=name, claims=replaced)] if replaced else ())]


def settle(database: Database, state: State, claim_id: str, sender: str, is_right: bool) -> list[e.Event]:
    """Save what was read from a member's words to their profile, or drop it. It blocks."""
    if (found := state.team.claims.get(claim_id)) is None:
        raise Outdated(f"Nothing that was read has the id '{claim_id[:60]}', or it is settled already.")
    name, claim, source = found
    if sender != name:
        raise NotAllowed(f"Only {state.called(name)} can say whether that is what they meant.")
    settled = ClaimsSettled(member=name, claims=(claim_id,))
    if not is_right:
        return [settled]
    if claim.kind == "done":
        return []  # It belongs in no profile, and goes on counting.
    if claim.kind == "away" and not claim.days:
        raise BadInput("No days were read from those words. Give them as your days away.")
    person = of_room(database, state.room).get(name)
    saved = profile_after(database, state, name, person, lambda old: old.with_claim(claim, source))
    return [ProfileChanged(profile=saved), settled]


def picked(database: Database, state: State, person: str, name: str) -> list[e.Event]:
    """Put someone whom the owner knows on the team, with their profile. It blocks."""
    if len(state.team.people) >= MAX_MEMBERS:
        raise BadInput(f"A team holds up to {MAX_MEMBERS} people.")
    name, person = admit(database, state.room, name, person, is_invited=False)
    if _is_here(state, name):
        raise BadInput(f"They are in this room already, as {name}.")
    return [ProfileChanged(profile=profile_after(database, state, name, person), adds=True)]


def _is_here(state: State, name: str) -> bool:
    return name in state.team.profiles or name in state.members or name == e.TEAMMATE
