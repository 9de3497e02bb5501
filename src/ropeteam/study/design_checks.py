"""What can be wrong with a design beyond its shape."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pydantic import ValidationError

from ropeteam.models.spec import stored_spec
from ropeteam.study.columns import participant_columns, trial_columns
from ropeteam.study.conditions import conditions_of, crossing
from ropeteam.study.design import Chosen, Design, Lobby, Questions, Tasks
from ropeteam.study.itinerary import needs_condition
from ropeteam.study.questionnaire import TLX_DIMENSIONS, Questionnaire
from ropeteam.study.tasks.catalogue import kind_of
from ropeteam.values.documents import problem_in_words
from ropeteam.values.errors import BadInput

MAX_CONDITIONS = 64

Place = tuple[str | int, ...]


class Mistake(NamedTuple):
    place: Place
    message: str


def mistakes_of(error: ValidationError, within: Place = ()) -> list[Mistake]:
    mistakes = []
    for problem in error.errors():
        place = (*within, *problem["loc"])
        if problem["type"] == "too_short" and problem["input"] and isinstance(problem["input"], list):
            continue  # A list whose entries all failed, which is told of them.
        if problem["type"].startswith("union_tag"):
            kinds = problem.get("ctx", {}).get("expected_tags", "'consent', 'instructions' or 'tasks'")
            mistakes.append(Mistake((*place, "kind"), f"A stage needs a kind, such as {kinds}."))
            continue
        last = place[-1] if place else "The design"
        subject = f"Entry {last + 1}" if isinstance(last, int) else f"'{last}'" if place else last
        mistakes.append(Mistake(place, f"{subject} {problem_in_words(problem)}."))
    return mistakes


def mistakes_in(design: Design) -> list[Mistake]:
    if len(crossing(design, within=False)) * len(crossing(design, within=True)) > MAX_CONDITIONS:
        return [
            Mistake(("factors",), f"These factors make more than the limit of {MAX_CONDITIONS} conditions.")
        ]
    mistakes = [*_in_settings(design), *_in_order(design), *_in_analysis(design)]
    for number, stage in enumerate(design.stages):
        place: Place = ("stages", number)
        mistakes += _in_when(design, stage.when, (*place, "when"))
        if isinstance(stage, Questions):
            mistakes += _in_questions(stage, place, is_check=stage.kind != "questionnaire")
        elif isinstance(stage, Tasks):
            mistakes += _in_tasks(design, stage, place)
    try:
        design.model and stored_spec(design.model)
    except BadInput as error:
        mistakes.append(Mistake(("model",), str(error)))
    return mistakes


def _unknown(place: Place, what: str, name: str, known: Collection[str]) -> Mistake:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean '{close[0]}'?" if close else f"There are: {', '.join(known) or 'none'}."
    return Mistake(place, f"There is no {what} '{name}'. {hint}")


def _chosen_in(design: Design) -> Iterator[tuple[Place, Chosen]]:
    yield ("settings",), design.settings
    for name, factor in design.factors.items():
        yield from ((("factors", name, "levels", level), chosen) for level, chosen in factor.levels.items())
    yield from ((("arms", name), chosen) for name, chosen in design.arms.items())
    for number, stage in enumerate(design.stages):
        if isinstance(stage, Tasks):
            yield ("stages", number, "settings"), stage.settings


def _in_settings(design: Design) -> Iterator[Mistake]:
    kinds = {kind_of(stage.task) for stage in design.task_stages}
    known = sorted({name for kind in kinds for name in kind.settings_shape.model_fields})
    for place, chosen in _chosen_in(design):
        yield from (_unknown((*place, name), "setting", name, known) for name in chosen if name not in known)
        for kind in kinds:
            try:
                kind.settings_shape.model_validate(kind.settings_in(chosen))
            except ValidationError as error:
                yield from mistakes_of(error, place)
    crossed = Counter(cell.name for cell in crossing(design, within=False))
    for name in (name for name, count in (crossed + Counter(list(design.arms))).items() if count > 1):
        yield Mistake(
            ("arms", name) if name in design.arms else ("factors",), f"Two conditions are named '{name}'."
        )


def _in_order(design: Design) -> Iterator[Mistake]:
    if design.stages[0].kind != "consent":
        yield Mistake(("stages", 0), "The first stage must be the consent.")
    if design.stages[-1].when or design.stages[-1].kind == "lobby":
        yield Mistake(("stages", len(design.stages) - 1), "End with a stage for everyone, such as a debrief.")
    names: set[str] = set()
    has_group = False
    for number, stage in enumerate(design.stages):
        place: Place = ("stages", number)
        if stage.name in names and stage.kind not in ("instructions", "debrief"):
            yield Mistake(place, f"Two stages are named '{stage.name}'. Give this one an id of its own.")
        names.add(stage.name)
        if number == 0 and stage.when:
            yield Mistake((*place, "when"), "Everyone sees the first stage, so it takes no `when`.")
        if isinstance(stage, Lobby) and has_group:
            yield Mistake(place, "A study has at most one lobby.")
        if design.lobby and not has_group and needs_condition(design, stage):
            yield Mistake(place, "Groups get their condition in the lobby, so this must come after it.")
        if isinstance(stage, Tasks) and kind_of(stage.task).is_for_groups and not has_group:
            yield Mistake((*place, "task"), "A group task needs a lobby before it.")
        is_after_tasks = any(isinstance(earlier, Tasks) for earlier in design.stages[:number])
        if isinstance(stage, Questions) and not is_after_tasks and "task" in {i.type for i in stage.items}:
            yield Mistake(place, "An item of type `task` needs a stage of tasks before it.")
        has_group = has_group or isinstance(stage, Lobby)


def _in_when(design: Design, when: dict[str, str], place: Place) -> Iterator[Mistake]:
    between = {name: list(factor.levels) for name, factor in design.factors.items() if not factor.within}
    levels = between | {"condition": list(conditions_of(design))}
    for name, level in when.items():
        if name not in levels:
            yield _unknown((*place, name), "between-subjects factor", name, levels)
        elif level not in levels[name]:
            yield _unknown((*place, name), "level", level, levels[name])


def _in_questions(asking: Questionnaire, place: Place, *, is_check: bool = False) -> Iterator[Mistake]:
    if not asking.items:
        yield Mistake(place, "It asks nothing. Give it `items` or a `file`.")
    elif is_check and all(item.answer is None for item in asking.items):
        yield Mistake(place, "A check needs an item with an `answer`.")
    for item in asking.asked:
        if item.answer is not None and item.type != "text" and item.answer not in item.options:
            yield Mistake(
                (*place, "items"), f"The answer '{item.answer}' of item '{item.id}' can't be picked."
            )
    for name in (name for name, count in Counter(item.id for item in asking.items).items() if count > 1):
        yield Mistake((*place, "items"), f"Two items have the id '{name}'.")
    if asking.scoring != "subscales" and sum(i.type == "scale" for i in asking.items) != TLX_DIMENSIONS:
        yield Mistake((*place, "scoring"), f"A NASA-TLX has {TLX_DIMENSIONS} scales.")


def _in_tasks(design: Design, stage: Tasks, place: Place) -> Iterator[Mistake]:
    kind = kind_of(stage.task)
    if not stage.tasks:
        yield Mistake(place, "It has no tasks. Give it `tasks` or a `file`.")
    elif (stage.draw or 0) > len(stage.tasks):
        yield Mistake((*place, "draw"), f"There are only {len(stage.tasks)} tasks to draw from.")
    for name in (name for name, count in Counter(str(t.get("id")) for t in stage.tasks).items() if count > 1):
        yield Mistake((*place, "tasks"), f"Two tasks have the id '{name}'.")
    taken = set(kind.codebook)
    for phase, asking in stage.after.items():
        if phase not in kind.phases:
            yield _unknown((*place, "after", phase), "phase", phase, kind.phases)
        yield from _in_questions(asking, (*place, "after", phase))
        for name in sorted(taken & (ids := {item.id for item in asking.items})):
            yield Mistake((*place, "after", phase), f"A trial already has a column '{name}'. Use another id.")
        taken |= ids
    size = design.lobby.size if design.lobby and kind.is_for_groups else 1
    settings = []
    for between in conditions_of(design).values():
        for within in crossing(design, within=True):
            chosen = kind.settings_in(design.settings | stage.settings | between.settings | within.settings)
            try:
                settings.append(kind.settings_shape.model_validate(chosen))
            except ValidationError:
                return  # Told where the setting is written.
    for number, written in enumerate(stage.tasks):
        here: Place = (*place, "tasks", number)
        try:
            task = kind.task_shape.model_validate(written)
        except ValidationError as error:
            yield from mistakes_of(error, here)
            continue
        found = {text for each in settings for text in kind.mistakes(task, each, size, design.live_calls)}
        yield from (Mistake(here, f"Task '{task.id}': {text}") for text in found)


def _in_analysis(design: Design) -> Iterator[Mistake]:
    of_trials = trial_columns(design)
    measures = [*of_trials, *participant_columns(design)]
    for name in design.bonus.per.keys() - of_trials.keys():
        yield _unknown(("bonus", "per", name), "measure of a trial", name, of_trials)
    factors = [*design.factors, "condition"]
    for number, test in enumerate(design.tests):
        place: Place = ("tests", number)
        ratios = ("rlr", "rsr", "arr", "woa") if test.test == "reliance" else ()
        if test.measure not in (*measures, *ratios):
            yield _unknown((*place, "measure"), "measure", test.measure, measures)
        yield from (
            _unknown((*place, "by"), "factor", name, factors) for name in test.by if name not in factors
        )
        if test.test == "spearman" and test.against is None:
            yield Mistake(place, "Name the other measure of the correlation with `against`.")
        elif test.test == "spearman" and test.against not in measures:
            yield _unknown((*place, "against"), "measure", str(test.against), measures)
        cells = [*conditions_of(design), *(cell.name for cell in crossing(design, within=True))]
        if test.test == "reliance" and test.against not in (None, *cells):
            yield _unknown((*place, "against"), "condition", str(test.against), cells)
