"""What happened in a participant's rooms, and what of it would go if they withdrew. It blocks."""

from typing import NamedTuple

from ropeteam.room.erasing import erased
from ropeteam.room.events import TEAMMATE
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.secrets import masker_for
from ropeteam.room.views.story import Moment, story_of
from ropeteam.store import participants
from ropeteam.study.records import Record
from ropeteam.study.study import Study
from ropeteam.study.trial_rooms import room_id


class Visit(NamedTuple):
    room: str
    story: list[Moment]
    at_stake: list[Moment] | None
    """What a withdrawal would erase, or take their part out of. None where the room would go whole."""


def visits_of(study: Study, record: Record) -> dict[int, Visit]:
    """By the position of each trial's first screen."""
    participant, visits = record.participant, {}
    for position, screen in enumerate(record.screens):
        if not (trial := screen.trial) or not screen.is_in_room or screen.phase != trial.kind.phases[0]:
            continue
        log = Log(study.database, room_id(participant, trial))
        try:
            state = log.catch_up()
        except NoSuchRoom:
            continue
        entries = log.entries(TEAMMATE)
        words = {each.seq: trial.kind.in_a_replay(each.event) for each in entries}
        told = story_of(entries, state, masker_for(state))
        story = [each._replace(quote=words[each.seq] or each.quote) for each in told]
        is_shared = len(study.database.read(participants.seated_in, log.room)) > 1
        changed = erased(entries, participant.name) if is_shared else {}
        at_stake = [each for each in story if each.seq in changed]
        visits[position] = Visit(log.room, story, at_stake if is_shared else None)
    return visits
