"""How a study is going: its funnel, balance and times, its errors, who is stuck, and each person's replay."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from ropeteam.room.erasing import erased
from ropeteam.room.events import TEAMMATE
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.secrets import masker_for
from ropeteam.room.views.story import Moment, story_of
from ropeteam.store import participants, rooms
from ropeteam.study.conductor import PATIENCE_SECONDS
from ropeteam.study.design import Design, conditions_of
from ropeteam.study.records import Record
from ropeteam.study.study import Fault, Study, bookkeeping_of, note
from ropeteam.study.trial_rooms import room_id
from ropeteam.values.base import Frozen

_FAULTS_KEPT = 20
_LONG_SECONDS, _TIMES_THE_MEDIAN = 15 * 60, 3


class StageCount(Frozen):
    stage: str
    reached: int
    median_seconds: float | None


class Overview(Frozen):
    arrived: int
    statuses: dict[str, int]
    conditions: dict[str, dict[str, int]]
    """How many are finished, active and dropped, and in a group study how many `groups` finished."""
    funnel: list[StageCount]
    """The stages that are for every condition."""
    median_minutes: float | None
    """Of those who finished."""
    cut_short: int
    """Trials in which a fault or the cap on live calls stopped the teammate."""


def overview_of(design: Design, records: Sequence[Record]) -> Overview:
    rows = [each.row for each in records]
    finished = [row for row in rows if row["status"] == "finished"]
    counts = Counter((row.get("condition"), row["status"]) for row in rows)
    groups = Counter(condition for condition, _ in {(row["condition"], row["group"]) for row in finished})
    names = dict.fromkeys([*conditions_of(design), *(str(name) for name, _ in counts if name)])
    minutes = [each for row in finished if isinstance(each := row["minutes"], float)]
    return Overview(
        arrived=len(rows),
        statuses=dict(Counter(str(row["status"]) for row in rows).most_common()),
        conditions={
            name: {status: counts[name, status] for status in ("finished", "active", "dropped")}
            | ({"groups": groups[name]} if design.lobby else {})
            for name in names
        },
        funnel=_funnel(design, records),
        median_minutes=median(minutes) if minutes else None,
        cut_short=sum(bool(trial.row.get("was_cut_short")) for each in records for trial in each.trials),
    )


def _funnel(design: Design, records: Sequence[Record]) -> list[StageCount]:
    reached, times = Counter[str](), defaultdict[str, list[float]](list)
    for record in records:
        stages = [screen.stage.name for screen in record.screens]
        position = record.participant.position
        reached.update(set(stages[: position + 1]))
        for stage in set(stages[:position]) - set(stages[position : position + 1]):
            if spent := [each.seconds for at, each in record.responses.items() if stages[at] == stage]:
                times[stage].append(sum(spent))
    medians = {stage: median(spent) for stage, spent in times.items()}
    for_everyone = dict.fromkeys(stage.name for stage in design.stages if not stage.when)
    return [
        StageCount(stage=name, reached=reached[name], median_seconds=medians.get(name))
        for name in for_everyone
    ]


def note_fault(study: Study, pseudonym: str, fault: Fault) -> bool:
    """False for someone who is in no data."""
    with study.database.writing() as connection:
        found = participants.listed(connection, id=pseudonym, is_preview=False)
        if not found or found[0].status == "withdrawn":
            return False
        fault = fault.model_copy(update={"position": found[0].position})
        faults = (*bookkeeping_of(connection, pseudonym).faults, fault)
        note(connection, pseudonym, faults=faults[-_FAULTS_KEPT:])
    return True


def stuck_in(study: Study, records: Sequence[Record], now: float) -> Iterator[tuple[Record, str]]:
    """Who, and why. Someone who met an error is listed even once they have given up."""
    working = rooms.listed(study.database, status="working")
    silent = {each.id for each in working if each.changed_at < now - PATIENCE_SECONDS}
    times = defaultdict[tuple[str, str], list[float]](list)
    for record in records:
        for position, response in record.responses.items():
            screen = record.screens[position]
            times[screen.stage.name, screen.phase].append(response.seconds)
    for record in (each for each in records if each.participant.status == "active"):
        participant, screen = record.participant, record.screens[record.participant.position]
        if any(each.position == participant.position for each in record.bookkeeping.faults):
            yield record, "The server failed them on this screen."
        elif record.row["status"] != "active":
            continue
        elif screen.trial and screen.is_in_room and room_id(participant, screen.trial) in silent:
            yield record, "The teammate keeps them waiting."
        elif (seconds := participant.seen_at - participant.moved_at) > _LONG_SECONDS and (
            seconds > _TIMES_THE_MEDIAN * median(times[screen.stage.name, screen.phase] or [0])
        ):
            yield record, f"They have had this screen open for {seconds / 60:.0f} minutes."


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
