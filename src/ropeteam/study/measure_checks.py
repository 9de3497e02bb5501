"""What can be wrong with a design's columns, and with the bonus and the tests that name them."""

from collections.abc import Iterator

from ropeteam.study.columns import (
    FIXED_COLUMNS,
    asked_columns,
    column_name,
    participant_columns,
    trial_columns,
)
from ropeteam.study.conditions import conditions_of, crossing
from ropeteam.study.design import RELIANCE_MEASURES, Design, Questions
from ropeteam.study.mistakes import Mistake, Place, unknown
from ropeteam.study.questionnaire import Questionnaire
from ropeteam.study.tasks.catalogue import kind_of


def mistakes_in_measures(design: Design) -> list[Mistake]:
    return [*_clashes(design), *_in_tests(design), *_in_uses(design)]


def _clashes(design: Design) -> Iterator[Mistake]:
    """Two things under one name would overwrite each other in the export."""

    def added(asking: Questionnaire, prefix: str, place: Place, taken: set[str]) -> Iterator[Mistake]:
        items = {column_name(prefix, item.id): item.id for item in asking.items}
        for name, _ in asked_columns(asking, prefix):
            if name in taken:
                where = (*place, "items", f"id={items.get(name)}")
                yield Mistake(where, f"The export already has a column '{name}'. Use another id or subscale.")
            taken.add(name)

    measured = {name for stage in design.task_stages for name in kind_of(stage.task).codebook}
    for name in design.factors.keys() & (FIXED_COLUMNS | measured):
        yield Mistake(("factors", name), f"The export already has a column '{name}'. Rename this factor.")
    taken = {*FIXED_COLUMNS, *design.factors}
    for number, stage in enumerate(design.stages):
        is_named_twice = stage.name in (earlier.name for earlier in design.stages[:number])
        if isinstance(stage, Questions) and not is_named_twice:
            yield from added(stage, stage.name, ("stages", number), taken)
    for stage in design.task_stages:
        of_trial = taken | set(kind_of(stage.task).codebook)
        for phase, asking in stage.after.items():
            yield from added(asking, "", ("stages", design.stages.index(stage), "after", phase), of_trial)


def _in_tests(design: Design) -> Iterator[Mistake]:
    factors = [*design.factors, "condition"]
    cells = [*conditions_of(design), *(cell.name for cell in crossing(design, within=True))]
    for number, test in enumerate(design.tests):
        place: Place = ("tests", number)
        yield from (
            unknown((*place, "by"), "factor", name, factors) for name in test.by if name not in factors
        )
        if test.test == "spearman" and test.against is None:
            yield Mistake(place, "Name the other measure of the correlation with `against`.")
        if test.test == "reliance" and "advice" not in trial_columns(design):
            yield Mistake((*place, "test"), "A `reliance` test needs a stage with `task: advice`.")
        elif test.test == "reliance" and test.against not in (None, *cells):
            yield unknown((*place, "against"), "condition", str(test.against), cells)


def _in_uses(design: Design) -> Iterator[Mistake]:
    """Each measure that the bonus or a test names must exist, and hold numbers."""
    of_trials = list(trial_columns(design))
    measures = [*of_trials, *participant_columns(design)]
    uses: list[tuple[Place, str, str, list[str]]] = [
        (("bonus", "per", name), name, "measure of a trial", of_trials) for name in design.bonus.per
    ]
    for number, test in enumerate(design.tests):
        if test.test != "reliance" or test.measure not in RELIANCE_MEASURES:
            uses.append((("tests", number, "measure"), test.measure, "measure", measures))
        if test.test == "spearman" and test.against:
            uses.append((("tests", number, "against"), test.against, "measure", measures))
    reasons = _without_numbers(design)
    for place, name, what, known in uses:
        if name not in known:
            yield unknown(place, what, name, known)
        elif name in reasons:
            yield Mistake(place, f"'{name}' {reasons[name]}.")


def _without_numbers(design: Design) -> dict[str, str]:
    askings: list[tuple[str, Questionnaire]] = [
        (s.name, s) for s in design.stages if isinstance(s, Questions)
    ]
    trials = [stage for stage in design.task_stages if stage.kind == "tasks"]
    askings += (("", asking) for stage in trials for asking in stage.after.values())
    types = {column_name(prefix, item.id): item.type for prefix, asking in askings for item in asking.asked}
    in_words = [name for name, asked_as in types.items() if asked_as not in ("scale", "yes_no")]
    reasons = dict.fromkeys([*design.factors, "condition", *in_words], "holds words, and not numbers")
    for stage in trials:
        for measure, item in kind_of(stage.task).needs_answer.items():
            if types.get(item) != "yes_no":
                reasons[measure] = f"needs an item with `id: {item}` and `type: yes_no` under `after`"
    return reasons
