"""People's changes to profiles, and the table in which profiles outlive a room. Most of it blocks."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ropeteam.group.delegation.claims import Claim
from ropeteam.group.delegation.profile import Evidence, Profile
from ropeteam.group.delegation.skills import skill_key
from ropeteam.group.delegation.work import MAX_MEMBERS
from ropeteam.room import events as e
from ropeteam.room.people import admit
from ropeteam.room.refusals import NotAllowed, Outdated
from ropeteam.room.state import State
from ropeteam.room.team.events import ClaimsSettled, ProfileChanged, ProfilesUpdated
from ropeteam.room.team.rules import speaks_for
from ropeteam.store import profiles
from ropeteam.store.database import Database
from ropeteam.store.people import of_room
from ropeteam.text.documents import validated
from ropeteam.text.speakers import checked_name, name_key
from ropeteam.values.errors import BadInput

Change = Callable[[Profile], Profile]

_FULL = f"A team holds up to {MAX_MEMBERS} people."


def saved_profile(database: Database, person: str, name: str) -> Profile:
    """Under the name that they go by where it is wanted."""
    return _decoded(name, profiles.read(database, person))


def change_profile(
    database: Database, person: str, name: str, change: Change, *, keep_notes: bool = False
) -> Profile:
    """New notes quote a room, so they are not saved: they must not reach another, or outlast its deletion."""
    results = []

    def changed(payload: str | None) -> str:
        old = _decoded(name, payload)
        results.append(new := _checked(change(old)))
        bare = (
            each if keep_notes or each in old.evidence else each.model_copy(update={"note": ""})
            for each in new.evidence
        )
        return new.model_copy(update={"evidence": tuple(bare)}).model_dump_json()

    profiles.change(database, person, changed)
    return results[-1]


def _profile_after(
    database: Database, state: State, name: str, person: str | None, change: Change | None
) -> Profile:
    """A member's profile, saved with any change. One with no person behind it stays in its room."""
    if person is None:
        own = state.team.profiles.get(name) or Profile(name=name)
        return _checked(change(own) if change else own)
    return change_profile(database, person, name, change) if change else saved_profile(database, person, name)


def record_rating(
    database: Database,
    person: str,
    name: str,
    *,
    skill: str,
    level: float,
    source: str,
    weight: float,
    note: str,
) -> None:
    """Add rated work to a profile. The same skill and source again take the place of the first."""
    fields = {"skill": skill[:200], "level": level, "weight": weight, "source": source, "note": note}
    evidence = validated(Evidence, {**fields, "kind": "rated"}, "The rating")
    change_profile(database, person, name, lambda old: old.with_evidence([evidence]), keep_notes=True)


def updated_profiles(database: Database, state: State) -> list[e.Event]:
    """Every profile as it is saved, with what the room has shown since. It is safe to repeat."""
    team, persons = state.team, of_room(database, state.room)
    shown: dict[str, list[Evidence]] = {name: [] for name in (*state.people, *team.profiles, e.TEAMMATE)}
    for name, each in team.unrecorded:
        shown.setdefault(name, []).append(each)
    events: list[e.Event] = []
    for name, evidence in shown.items():
        change = partial(Profile.with_evidence, evidence=evidence) if evidence else None
        profile = _profile_after(database, state, name, persons.get(name), change)
        known = team.profiles.get(name)
        if evidence or known is None or _without_notes(known) != _without_notes(profile):
            events.append(ProfileChanged(profile=profile))
    return [*events, ProfilesUpdated()]


def _without_notes(profile: Profile) -> object:
    return profile.model_dump(exclude={"evidence": {"__all__": {"note"}}})


def _checked(profile: Profile) -> Profile:
    return validated(Profile, profile.model_dump(warnings=False), f"The profile of {profile.name}")


def _decoded(name: str, payload: str | None) -> Profile:
    if not payload:
        return Profile(name=name)
    return Profile.model_validate_json(payload).model_copy(update={"name": name})


def check_declarer(state: State, sender: str | None, name: str) -> str:
    """The name as the room spells it. With no sender, it comes from the owner's table."""
    here = (*state.team.profiles, *state.members, e.TEAMMATE)
    known = {name_key(spelling): each for each in here for spelling in (each, state.called(each))}
    name = name if _is_here(state, name) else known.get(name_key(name)) or checked_name(name)
    if sender and not speaks_for(state, sender, name):
        who_may = f"{name} can change their profile" if name in state.members else "the owner may do that"
        raise NotAllowed(f"Only {who_may}.")
    if name in state.members and name not in state.people:
        raise BadInput(f"{name} only observes this room, and takes no steps.")
    if not _is_here(state, name) and len(state.team.people) >= MAX_MEMBERS:
        raise BadInput(_FULL)
    return name


def declare(
    database: Database, state: State, name: str, skills: Mapping[str, float | None], fields: Mapping[str, Any]
) -> list[e.Event]:
    """Save the change, and give its events. A name that is new to the room is a new person. It blocks."""
    lifted = {"hours": None} if fields.get("hours") == math.inf else {}
    named = set(map(skill_key, skills))

    def is_replaced(claim: Claim) -> bool:
        """What they now give themselves takes the place of what was read on it."""
        return claim.kind in fields or (claim.kind in ("can", "cannot") and skill_key(claim.skill) in named)

    def change(old: Profile) -> Profile:
        return old.corrected(skills).model_copy(update={**fields, **lifted})

    person = of_room(database, state.room).get(name)
    if not _is_here(state, name):
        _profile_after(database, state, name, None, change)  # A change that is refused makes no person.
        name, person = admit(database, state.room, name, None, is_invited=False)
    changed = ProfileChanged(profile=_profile_after(database, state, name, person, change), adds=True)
    theirs = {key: each.claim for key, each in state.team.claims.items() if each.member == name}
    replaced = tuple(key for key, claim in theirs.items() if is_replaced(claim))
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
    saved = _profile_after(database, state, name, person, lambda old: old.with_claim(claim, source))
    return [ProfileChanged(profile=saved), settled]


def picked(database: Database, state: State, person: str, name: str) -> list[e.Event]:
    """Put someone whom the owner knows on the team, with their profile. It blocks."""
    if len(state.team.people) >= MAX_MEMBERS:
        raise BadInput(_FULL)
    name, person = admit(database, state.room, name, person, is_invited=False)
    if _is_here(state, name):
        raise BadInput(f"They are in this room already, as {name}.")
    return [ProfileChanged(profile=_profile_after(database, state, name, person, None), adds=True)]


def _is_here(state: State, name: str) -> bool:
    return name in state.team.profiles or name in state.members or name == e.TEAMMATE
