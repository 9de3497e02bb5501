"""The people whom you know, for blocking programs."""

from typing import TYPE_CHECKING

from ropeteam.room import people as known
from ropeteam.room.access import shared_database
from ropeteam.store import people as stored
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.group.tallying import Tally


def people() -> list[known.Person]:
    """Everyone whom you have invited or put on a team, those of the newest rooms first."""
    return known.listed(shared_database())


def rename_person(person: str, name: str) -> known.Person:
    """Say what someone is called from now on. You are `owner`."""
    return known.rename(shared_database(), person, name)


def feed_profiles(tally: "Tally", skill: str, *, source: str) -> list[str]:
    """Add each member's reliability to their profile, and return their names. A source counts only once.

    A member is the person with that id, or the only one with that name, or else someone new.
    """
    from ropeteam.room.team.profiles import record_rating

    if tally.method != "reliability" or not skill.strip():
        raise BadInput("Feeding profiles needs the method reliability, and the name of a skill.")
    rated = {
        name: (each.accuracy, each.answers)
        for name, each in tally.members.items()
        if each.accuracy is not None
    }
    database = shared_database()
    # A shared name is refused before any is fed.
    persons = {name: known.matching(database, name) for name in rated}
    for name, (level, count) in rated.items():
        note = f"An estimated accuracy of {level:.0%}, from {count:,} answers in {source}"
        record_rating(
            database,
            person.id if (person := persons[name]) else stored.add(database, name),
            name,
            skill=skill,
            level=level,
            weight=count,
            source=f"tally:{source}",
            note=note,
        )
    return list(rated)
