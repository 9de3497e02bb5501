"""Forming groups of those who wait. Each look is one transaction, so nobody joins two. It blocks."""

import secrets

import sqlalchemy as sa

from ropeteam.store import notices, participants
from ropeteam.store.participants import Cell, Participant
from ropeteam.study import roll
from ropeteam.study.design import Lobby
from ropeteam.study.presence import PRESENT_SECONDS
from ropeteam.study.study import Study

ALIASES = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Maple", "Rowan", "Willow")


def lobby_topic(study: Study) -> str:
    return f"lobby/{study.id}"


def wait_in_lobby(study: Study, participant: Participant, lobby: Lobby, now: float) -> int:
    """Form a group of those who came first and are still there, or time out. It gives how many are there."""
    place: dict[str, Cell] = {
        "design": participant.design,
        "position": participant.position,
        "group_id": None,
    }
    with study.database.writing() as connection:
        waiting = participants.listed(connection, study=study.id, status="active", is_preview=False, **place)
        present = [each for each in waiting if each.seen_at >= now - PRESENT_SECONDS]
        if participant.id not in [each.id for each in present]:
            return len(present)
        members = sorted(present, key=lambda each: each.moved_at)[: lobby.size]
        if len(members) == lobby.size:
            _form_group(study, connection, members, now)
        elif now - participant.moved_at >= lobby.minutes * 60:
            participants.change(connection, participant, status="no_group", moved_at=now)
        else:
            return len(present)
    notices.announce(study.database, lobby_topic(study))
    return len(present)


def _form_group(study: Study, connection: sa.Connection, members: list[Participant], now: float) -> None:
    condition = roll.vacancy(study, connection, now, members[0])
    given = participants.places(connection, study.id)
    group, number = f"g{secrets.token_hex(5)}", participants.count_groups(connection) + 1
    for alias, member in zip(ALIASES, members, strict=False):
        if condition is None:
            participants.change(connection, member, status="no_group", moved_at=now)
            continue
        # A name is an identity across rooms, so no two participants may share one.
        participants.change(
            connection,
            member,
            name=f"{alias} {number}",
            group_id=group,
            condition=condition,
            rank=given[condition],
            position=member.position + 1,
            moved_at=now,
        )
