"""Profiles between a room and the table in which they outlive it. All of it blocks."""

from collections.abc import Callable, Sequence
from functools import partial

from ropeteam.group.delegation.profile import Evidence, Profile
from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.room.team.events import ProfileChanged, ProfilesUpdated
from ropeteam.store import people, profiles
from ropeteam.store.database import Database
from ropeteam.text.documents import validated

Change = Callable[[Profile], Profile]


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


def profile_after(
    database: Database, state: State, name: str, person: str | None, *changes: Change
) -> Profile:
    """A member's profile, saved with these changes. One with no person behind it stays in its room."""
    if person is None:
        return _checked(_all(changes, state.team.profiles.get(name) or Profile(name=name)))
    if not changes:
        return saved_profile(database, person, name)
    return change_profile(database, person, name, partial(_all, changes))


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
    team, persons = state.team, people.of_room(database, state.room)
    names = [*state.people, *team.profiles, e.TEAMMATE]
    changed: dict[str, list[Change]] = {name: [] for name in names}
    for name, evidence in team.unrecorded:
        changed.setdefault(name, []).append(partial(Profile.with_evidence, evidence=[evidence]))
    events: list[e.Event] = []
    for name, changes in changed.items():
        profile, known = (
            profile_after(database, state, name, persons.get(name), *changes),
            team.profiles.get(name),
        )
        if changes or known is None or _without_notes(known) != _without_notes(profile):
            events.append(ProfileChanged(profile=profile))
    return [*events, ProfilesUpdated()]


def _all(changes: Sequence[Change], profile: Profile) -> Profile:
    for change in changes:
        profile = change(profile)
    return profile


def _without_notes(profile: Profile) -> object:
    return profile.model_dump(exclude={"evidence": {"__all__": {"note"}}})


def _checked(profile: Profile) -> Profile:
    return validated(Profile, profile.model_dump(warnings=False), f"The profile of {profile.name}")


def _decoded(name: str, payload: str | None) -> Profile:
    return (
        Profile.model_validate_json(payload).model_copy(update={"name": name})
        if payload
        else Profile(name=name)
    )
