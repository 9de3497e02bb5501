"""Knowing who is still there. Each sign is a write, so a page gives only as many as its screen needs."""

from ropeteam.store import participants
from ropeteam.store.participants import Participant
from ropeteam.study.design import Lobby
from ropeteam.study.study import Study

PRESENT_SECONDS = 15
"""A lobby counts those who have given a sign within this time."""
ABSENT_SECONDS = 120
"""After this long with no open page, a group goes on without someone. They rejoin if they return."""

_IN_A_LOBBY_SECONDS, _IN_A_GROUP_SECONDS, _ALONE_SECONDS = 5, 10, 20
_SHARE_THAT_MAKES_A_SIGN_DUE = 0.6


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
