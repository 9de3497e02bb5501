"""Taking participants in, giving them their condition or group, and knowing who is still there.

Each step is one transaction, so simultaneous arrivals take turns. All of it blocks.
"""

import json
import random
import re
import secrets
from collections.abc import Mapping
from functools import lru_cache

import sqlalchemy as sa

from ropeteam.store import notices, participants
from ropeteam.store.participants import Participant
from ropeteam.study.design import Design, Lobby, conditions_of, next_condition
from ropeteam.study.itinerary import is_shared, itinerary
from ropeteam.study.study import Study
from ropeteam.study.tasks.kind import Row
from ropeteam.values.errors import BadInput

PRESENT_SECONDS = 15
"""A lobby counts those who have given a sign within this time."""
ABSENT_SECONDS = 120
"""After this long with no open page, a group goes on without someone. They rejoin if they return."""

_IN_A_LOBBY_SECONDS, _IN_A_GROUP_SECONDS, _ALONE_SECONDS = 5, 10, 20
_SHARE_THAT_MAKES_A_SIGN_DUE = 0.6

PROLIFIC_IDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")

ALIASES = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Maple", "Rowan", "Willow")


def between_looks(study: Study, participant: Participant) -> float:
    """The longest that an active participant's open page waits before it looks again, in seconds."""
    if isinstance(study.screens_of(participant)[participant.position].stage, Lobby):
        usual = _IN_A_LOBBY_SECONDS
    else:
        usual = _IN_A_GROUP_SECONDS if participant.group_id else _ALONE_SECONDS
    return min(usual, study.design.idle_minutes * 60 / 3)


def is_sign_due(study: Study, participant: Participant, now: float) -> bool:
    if participant.status != "active":
        return False
    return now - participant.seen_at > _SHARE_THAT_MAKES_A_SIGN_DUE * between_looks(study, participant)


def give_sign(study: Study, participant: Participant, now: float) -> Participant:
    with study.database.writing(serial=False) as connection:
        return participants.change(connection, participant, seen_at=now)


def arrive(study: Study, ids: Mapping[str, str], now: float) -> tuple[Participant, str]:
    """The participant with this PROLIFIC_PID, or else a new one, and a new token for their browser."""
    ids = _checked(ids, study)
    if _is_prolifics_preview(ids):
        return preview(study, random.choice(list(conditions_of(study.design))), now, is_public=True)
    key = _key(study, ids["PROLIFIC_PID"]) if "PROLIFIC_PID" in ids else None
    with study.database.writing() as connection:
        participant = participants.with_key(connection, key) if key else None
        if participant and key:
            _rejoin(connection, participant, key, ids)
            return participant, _token(connection, participant)
        _register(study, connection, now)
        is_full = study.design.per_condition is not None and vacancy(study, connection, now) is None
        participant = _newcomer(study, now)._replace(status="full" if is_full else "active")
        participants.add(connection, participant)
        if key:
            participants.add_key(connection, participant.id, key, json.dumps(ids))
        token = _token(connection, participant)
    study.was_latest = True
    return participant, token


def preview(study: Study, condition: str, now: float, *, is_public: bool = False) -> tuple[Participant, str]:
    """A participant who takes no place, and is in no data. A public one counts as from Prolific."""
    if condition not in conditions_of(study.design):
        raise BadInput(f"There is no such condition. There are: {', '.join(conditions_of(study.design))}.")
    participant = _newcomer(study, now)._replace(is_preview=True, condition=condition)
    with study.database.writing() as connection:
        participants.add(connection, participant)
        if is_public:
            participants.add_key(connection, participant.id, secrets.token_hex(16), "{}")
        return participant, _token(connection, participant)


def holder_of(study: Study, token: str) -> Participant | None:
    found = study.database.read(participants.with_key, token) if token.startswith("rs_") else None
    # A preview's design is not stored, so a server with another design can't carry it on.
    is_ours = found and found.study == study.id and (found.design == study.digest or not found.is_preview)
    return found if is_ours else None


def recruited_as(study: Study, prolific_id: str) -> Participant | None:
    return study.database.read(participants.with_key, _key(study, prolific_id))


def is_from_prolific(study: Study, participant: Participant) -> bool:
    """Still known of those who withdraw, whose ids are erased."""
    return bool(study.database.read(participants.recruiters_ids, id=participant.id))


def assigned(study: Study, connection: sa.Connection, participant: Participant, now: float) -> Participant:
    condition = vacancy(study, connection, now, participant)
    if condition is None:
        return participants.change(connection, participant, status="full", moved_at=now)
    rank = participants.places(connection, study.id)[condition]
    return participants.change(connection, participant, condition=condition, rank=rank)


def vacancy(study: Study, connection: sa.Connection, now: float, of: Participant | None = None) -> str | None:
    filled = participants.places(connection, study.id, seen_since=now - study.design.idle_minutes * 60)
    return next_condition(study.design_of(of) if of else study.design, filled)


def _register(study: Study, connection: sa.Connection, now: float) -> None:
    """A server that still runs an earlier design amends nothing back. One that was started on it does."""
    known = participants.design_digests(connection, study.id)
    if known[-1:] != [study.digest] and not (study.was_latest and study.digest in known):
        version = participants.DesignVersion(study.digest, now, study.design.model_dump_json())
        participants.add_design(connection, study.id, version)


def _rejoin(connection: sa.Connection, participant: Participant, key: str, ids: dict[str, str]) -> None:
    """Prolific pays for each submission, so only the one in which someone ends may get their code."""
    earlier = json.loads(participants.recruiters_ids(connection, id=participant.id)[participant.id])
    if participant.status == "active":
        participants.change_key(connection, key, json.dumps(earlier | ids))
    elif participant.status != "full" and len({earlier.get("STUDY_ID"), ids.get("STUDY_ID")} - {None}) > 1:
        raise BadInput("You have taken part in this study before. Please return this submission on Prolific.")


def _is_prolifics_preview(ids: Mapping[str, str]) -> bool:
    """Prolific's ids are 24 hexadecimal digits. Its Preview button makes up a shorter one for the session."""
    is_real_study = re.fullmatch(r"[0-9a-f]{24}", ids.get("STUDY_ID", ""))
    return bool(is_real_study and re.fullmatch(r"0[0-9a-z]{9,13}", ids.get("SESSION_ID", "")))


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


def lobby_topic(study: Study) -> str:
    return f"lobby/{study.id}"


def wait_in_lobby(study: Study, participant: Participant, lobby: Lobby, now: float) -> int:
    """Form a group of those who came first and are still there, or time out. It gives how many are there."""
    digests = tuple(dict.fromkeys(study.database.read(participants.design_digests, study.id)))
    lobbies = _lobbies_like(study, participant.design, digests)
    with study.database.writing() as connection:
        waiting = [
            each
            for design, at in lobbies.items()
            for each in participants.listed(
                connection, study=study.id, status="active", design=design, position=at, group_id=None
            )
            if not each.is_preview
        ]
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


@lru_cache(maxsize=16)
def _lobbies_like(study: Study, own: str, digests: tuple[str, ...]) -> dict[str, int]:
    """The lobby's position in each version whose people can share a group with those of this one."""
    shared = _shared_by_a_group(study.design_with(own))
    alike = {each: study.design_with(each) for each in digests}
    return {
        digest: [screen.stage.kind for screen in itinerary(design, None, 0)].index("lobby")
        for digest, design in alike.items()
        if _shared_by_a_group(design) == shared
    }


def _shared_by_a_group(design: Design) -> object:
    together = [
        (stage.name, stage.model_dump(exclude={"title", "text", "after"}))
        for stage in design.task_stages
        if is_shared(design, stage)
    ]
    conditions = design.model_dump_json(include={"seed", "settings", "factors", "arms"})
    return design.lobby and design.lobby.size, conditions, together


def _form_group(study: Study, connection: sa.Connection, members: list[Participant], now: float) -> None:
    if (condition := vacancy(study, connection, now, members[0])) is None:
        for member in members:
            participants.change(connection, member, status="no_group", moved_at=now)
        return
    rank, number = (
        participants.places(connection, study.id)[condition],
        participants.count_groups(connection) + 1,
    )
    shared: Row = {
        "group_id": f"g{secrets.token_hex(5)}",
        "condition": condition,
        "rank": rank,
        "moved_at": now,
    }
    for alias, member in zip(ALIASES, members, strict=False):
        # A name is an identity across rooms, so no two participants may share one.
        participants.change(
            connection, member, name=f"{alias} {number}", position=member.position + 1, **shared
        )
