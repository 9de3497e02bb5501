"""Taking participants in, and giving them their condition and group.

Each step is one transaction, so simultaneous arrivals take turns. All of it blocks.
"""

import json
import re
import secrets
from collections.abc import Mapping

import sqlalchemy as sa

from ropeteam.store import designs, participants
from ropeteam.store.participants import Participant
from ropeteam.study.conditions import conditions_of, next_condition
from ropeteam.study.design import Lobby
from ropeteam.study.study import Study
from ropeteam.values.errors import BadInput

PROLIFIC_IDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
PRESENT_SECONDS = 15
"""An open page gives a sign every five seconds."""
ALIASES = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Maple", "Rowan", "Willow")


def arrive(study: Study, ids: Mapping[str, str], now: float) -> tuple[Participant, str]:
    """The participant with this PROLIFIC_PID, or else a new one, and a new token for their browser."""
    ids = _checked(ids, study)
    key = _key(study, ids["PROLIFIC_PID"]) if "PROLIFIC_PID" in ids else None
    with study.database.writing() as connection:
        participant = participants.with_key(connection, key) if key else None
        if participant is None:
            designs.record(
                connection, study.id, designs.Version(study.digest, now, study.design.model_dump_json())
            )
            is_full = study.design.per_condition is not None and _vacancy(study, connection, now) is None
            participant = _newcomer(study, now)._replace(status="full" if is_full else "active")
            participants.add(connection, participant)
            if key:
                participants.add_key(connection, participant.id, key, json.dumps(ids))
        return participant, _token(connection, participant)


def preview(study: Study, condition: str, now: float) -> tuple[Participant, str]:
    """A participant who takes no place, and is in no data."""
    if condition not in conditions_of(study.design):
        raise BadInput(f"There is no such condition. There are: {', '.join(conditions_of(study.design))}.")
    participant = _newcomer(study, now)._replace(is_preview=True, condition=condition)
    with study.database.writing() as connection:
        participants.add(connection, participant)
        return participant, _token(connection, participant)


def holder_of(study: Study, token: str) -> Participant | None:
    with study.database.reading() as connection:
        found = participants.with_key(connection, token) if token.startswith("rs_") else None
    return found if found and found.study == study.id else None


def recruited_as(study: Study, prolific_id: str) -> Participant | None:
    with study.database.reading() as connection:
        return participants.with_key(connection, _key(study, prolific_id))


def is_from_prolific(study: Study, participant: Participant) -> bool:
    """Still known of those who withdraw, whose ids are erased."""
    with study.database.reading() as connection:
        return bool(participants.recruiters_ids(connection, id=participant.id))


def assigned(study: Study, connection: sa.Connection, participant: Participant, now: float) -> Participant:
    condition = _vacancy(study, connection, now, participant)
    if condition is None:
        return participants.change(connection, participant, status="full", moved_at=now)
    rank = participants.places(connection, study.id)[condition]
    return participants.change(connection, participant, condition=condition, rank=rank)


def wait_in_lobby(study: Study, participant: Participant, lobby: Lobby, now: float) -> int:
    """Form a group of those who came first and are still there, or time out. It gives how many are there."""
    with study.database.writing() as connection:
        active = participants.listed(connection, study=study.id, status="active", group_id=None)
        present = [
            each
            for each in sorted(active, key=lambda each: each.moved_at)
            if (each.design, each.position, each.is_preview)
            == (participant.design, participant.position, False)
            and each.seen_at >= now - PRESENT_SECONDS
        ]
        if participant.id not in [each.id for each in present]:
            return len(present)
        if len(present) >= lobby.size:
            _form_group(study, connection, present[: lobby.size], now)
        elif now - participant.moved_at >= lobby.minutes * 60:
            participants.change(connection, participant, status="no_group", moved_at=now)
        return len(present)


def _form_group(study: Study, connection: sa.Connection, members: list[Participant], now: float) -> None:
    condition = _vacancy(study, connection, now, members[0])
    given = participants.places(connection, study.id)
    group, number = f"g{secrets.token_hex(5)}", participants.count_groups(connection) + 1
    for alias, member in zip(ALIASES, members, strict=False):
        if condition is None:
            participants.change(connection, member, status="no_group", moved_at=now)
            continue
        # A name is an identity across rooms, so no two participants may share one.
        joined = {"group_id": group, "name": f"{alias} {number}", "rank": given[condition]}
        onward = {"position": member.position + 1, "moved_at": now}
        participants.change(connection, member, condition=condition, **joined, **onward)


def _vacancy(
    study: Study, connection: sa.Connection, now: float, of: Participant | None = None
) -> str | None:
    filled = participants.places(connection, study.id, seen_since=now - study.design.idle_minutes * 60)
    return next_condition(study.design_of(of) if of else study.design, filled)


def _newcomer(study: Study, now: float) -> Participant:
    pseudonym = f"p{secrets.token_hex(5)}"
    return Participant(
        id=pseudonym,
        study=study.id,
        design=study.digest,
        is_preview=False,
        status="active",
        position=0,
        condition=None,
        rank=0,
        group_id=None,
        name=pseudonym,
        live_calls=0,
        arrived_at=now,
        moved_at=now,
        seen_at=now,
    )


def _key(study: Study, prolific_id: str) -> str:
    return f"{study.id}/{prolific_id.strip().lower()}"


def _token(connection: sa.Connection, participant: Participant) -> str:
    token = f"rs_{secrets.token_urlsafe(32)}"
    participants.add_key(connection, participant.id, token)
    return token


def _checked(given: Mapping[str, str], study: Study) -> dict[str, str]:
    ids = {name: given[name].strip() for name in PROLIFIC_IDS if given.get(name, "").strip()}
    for name, value in ids.items():
        if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", value, re.ASCII):
            raise BadInput(f"This link's {name} is not an id. Open the study again from Prolific.")
    if study.design.prolific.required and "PROLIFIC_PID" not in ids:
        raise BadInput(
            "This link has no PROLIFIC_PID, so you couldn't be paid. Open the study from Prolific."
        )
    return ids
