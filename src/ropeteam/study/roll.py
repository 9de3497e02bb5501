"""Taking participants in, and giving them their condition.

Each step is one transaction, so simultaneous arrivals take turns. All of it blocks.
"""

import json
import random
import re
import secrets
from collections.abc import Mapping

import sqlalchemy as sa

from ropeteam.store import participants
from ropeteam.store.participants import Participant
from ropeteam.study.conditions import conditions_of, next_condition
from ropeteam.study.study import Study
from ropeteam.values.errors import BadInput

PROLIFIC_IDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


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
        participants.add_design(
            connection,
            study.id,
            participants.DesignVersion(study.digest, now, study.design.model_dump_json()),
        )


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
