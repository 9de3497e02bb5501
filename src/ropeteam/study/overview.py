"""How a study is going: its funnel, its balance and its times."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from ropeteam.study.conditions import conditions_of
from ropeteam.study.design import Design
from ropeteam.study.records import Record
from ropeteam.values.base import Frozen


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
    return [
        StageCount(
            stage=name, reached=reached[name], median_seconds=median(times[name]) if times[name] else None
        )
        for name in dict.fromkeys(stage.name for stage in design.stages if not stage.when)
    ]
