"""A trial as its people meet it. Each task is read from the design once, and shared by all who get it."""

from collections.abc import Sequence
from typing import Any

from ropeteam.store.participants import Participant
from ropeteam.study.itinerary import Trial
from ropeteam.study.study import Study
from ropeteam.study.tasks.kind import Sitting, Task


class Sittings:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._tasks: dict[tuple[str, str, str], Task] = {}

    def of(self, people: Sequence[Participant], trial: Trial) -> Sitting[Any, Any]:
        kind, first = trial.kind, people[0]
        key = (first.design, trial.stage.name, str(trial.task["id"]))
        if key not in self._tasks:
            self._tasks[key] = kind.task_shape.model_validate(trial.task)
        return Sitting(
            task=self._tasks[key],
            settings=kind.settings_shape.model_validate(kind.settings_in(trial.settings)),
            members=[each.name for each in people],
            seed=f"{self._study.design_of(first).seed}/{first.condition}/{first.rank}/{trial.key}",
            rank=first.rank,
            place=trial.place,
        )
