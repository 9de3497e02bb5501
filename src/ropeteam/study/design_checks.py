"""What can be wrong with a design, what it may say but seldom means to, and how a researcher is told."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, get_args

from pydantic import ValidationError

from ropeteam.models.spec import stored_spec
from ropeteam.study.columns import (
    FIXED_COLUMNS,
    asked_columns,
    column_name,
    participant_columns,
    trial_columns,
)
from ropeteam.study.design import (
    RELIANCE_MEASURES,
    Chosen,
    Design,
    Lobby,
    Outcome,
    Questions,
    Stage,
    Tasks,
    conditions_of,
    crossing,
)
from ropeteam.study.itinerary import is_shared, needs_condition
from ropeteam.study.questionnaire import TLX_DIMENSIONS, Questionnaire
from ropeteam.study.tasks.kind import kind_of
from ropeteam.text.documents import problem_in_words
from ropeteam.values.errors import BadInput

MAX_CONDITIONS = 64

StageT = TypeVar("StageT")
Place = tuple[str | int, ...]
"""Keys and list positions from the top of the design. In a list, `id=NAME` picks the entry with that id."""

_SHAPES = get_args(get_args(Stage)[0])
_KINDS = [kind for shape in _SHAPES for kind in get_args(shape.model_fields["kind"].annotation)]
_IN_WORDS = {
    "dict_type": "must be pairs of a name and a value, as in {name: value}",
    "string_type": "must be one piece of text. Put it in quotes",
    "float_parsing": "must be a plain number, such as 0.5",
    "int_parsing": "must be a whole number",
}
_AT_A_COMMA = ". Between brackets, text with a comma needs quotes, and a decimal needs a point"
_PATTERNS = {
    "url": "must be an http or https address, with nothing from a ? on",
    "codes": "may hold only letters and digits, up to 40",
    "id": "may hold only small letters, digits and hyphens, up to 40",
}


class Mistake(NamedTuple):
    place: Place
    message: str


def _unknown(place: Place, what: str, name: str, known: Collection[str]) -> Mistake:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean '{close[0]}'?" if close else f"There are: {', '.join(known) or 'none'}."
    return Mistake(place, f"There is no {what} '{name}'. {hint}")


def mistakes_of(error: ValidationError, within: Place = ()) -> list[Mistake]:
    mistakes = []
    for problem in error.errors():
        place = (*within, *(part for part in problem["loc"] if part != "[key]"))
        if not within and place[:1] == ("stages",):
            place = (*place[:2], *place[3:])  # Pydantic puts in the stage's kind, which may also be a key.
        if problem["type"] == "too_short" and problem["input"] and isinstance(problem["input"], list):
            continue  # A list whose entries all failed, which is told of them.
        if problem["type"] == "union_tag_invalid":
            mistakes.append(_unknown((*place, "kind"), "kind of stage", problem["ctx"]["tag"], _KINDS))
        elif problem["type"] == "union_tag_not_found":
            mistakes.append(Mistake(place, f"A stage needs a `kind`, one of: {', '.join(_KINDS)}."))
        else:
            last = place[-1] if place else "The design"
            subject = f"Entry {last + 1}" if isinstance(last, int) else f"'{last}'" if place else last
            mistakes.append(Mistake(place, f"{subject} {_in_words(problem, place)}."))
    return mistakes


def _in_words(problem: Mapping[str, Any], place: Place) -> str:
    if place and problem["input"] is None:
        is_split = problem["type"] == "extra_forbidden" or str(place[-1]).isdigit()
        return f"has no value{_AT_A_COMMA if is_split else ''}"
    if problem["type"] == "extra_forbidden" and "\xa0" in str(place[-1]):
        return "holds no-break spaces. Type plain ones"
    if place[-1:] == ("scale",) and problem["type"] == "tuple_type":
        return "must be the lowest and the highest point, as in [1, 7]"
    if problem["type"] == "string_pattern_mismatch":
        key = place[1] if place[0] == "prolific" else place[0]
        return _PATTERNS.get(str(key), "may hold only letters, digits, _, . and -, up to 60, with no spaces")
    return _IN_WORDS.get(problem["type"]) or problem_in_words(problem).rstrip(".")


def mistakes_in(design: Design) -> Iterator[Mistake]:
    if len(crossing(design, within=False)) * len(crossing(design, within=True)) > MAX_CONDITIONS:
        yield Mistake(("factors",), f"These factors make more than the limit of {MAX_CONDITIONS} conditions.")
        return
    for check in (_in_settings, _in_conditions, _in_order, _in_stages, _clashes, _in_tests, _in_uses):
        yield from check(design)
    try:
        if design.model:
            stored_spec(design.model)
    except BadInput as error:
        yield Mistake(("model",), str(error))


def _placed(design: Design, shape: type[StageT]) -> Iterator[tuple[Place, StageT]]:
    return ((("stages", at), stage) for at, stage in enumerate(design.stages) if isinstance(stage, shape))


def _chosen_in(design: Design) -> Iterator[tuple[Place, Chosen]]:
    yield ("settings",), design.settings
    for name, factor in design.factors.items():
        yield from ((("factors", name, "levels", level), chosen) for level, chosen in factor.levels.items())
    yield from ((("arms", name), chosen) for name, chosen in design.arms.items())
    yield from (((*place, "settings"), stage.settings) for place, stage in _placed(design, Tasks))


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


def _in_conditions(design: Design) -> Iterator[Mistake]:
    names: set[str] = set()
    for name in (*(cell.name for cell in crossing(design, within=False)), *design.arms):
        if name.casefold() in names:
            place = ("arms", name) if name in design.arms else ("factors",)
            yield Mistake(place, f"Two conditions are named '{name}'.")
        names.add(name.casefold())
    set_by: dict[str, str] = {}
    for name, factor in design.factors.items():
        for level, chosen in factor.levels.items():
            for setting in (setting for setting in chosen if set_by.setdefault(setting, name) != name):
                yield Mistake(
                    ("factors", name, "levels", level, setting),
                    f"The factor '{set_by[setting]}' sets '{setting}' too, and would have no effect on it.",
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
        if stage.kind == "tasks" and kind_of(stage.task).is_for_groups and not has_group:
            yield Mistake((*place, "task"), "A group task needs a lobby before it.")
        is_after_tasks = any(isinstance(earlier, Tasks) for earlier in design.stages[:number])
        if isinstance(stage, Questions) and not is_after_tasks and "task" in {i.type for i in stage.items}:
            yield Mistake(place, "An item of type `task` needs a stage of tasks before it.")
        has_group = has_group or isinstance(stage, Lobby)


def _in_stages(design: Design) -> Iterator[Mistake]:
    between = {name: list(factor.levels) for name, factor in design.factors.items() if not factor.within}
    levels = between | {"condition": list(conditions_of(design))}
    for number, stage in enumerate(design.stages):
        place: Place = ("stages", number)
        for name, level in stage.when.items():
            if name not in levels:
                yield _unknown((*place, "when", name), "between-subjects factor", name, levels)
            elif level not in levels[name]:
                yield _unknown((*place, "when", name), "level", level, levels[name])
        if isinstance(stage, Questions):
            yield from _in_questions(stage, place, is_check=stage.kind != "questionnaire")
        elif isinstance(stage, Tasks):
            yield from _in_tasks(design, stage, place)


def _in_questions(asking: Questionnaire, place: Place, *, is_check: bool = False) -> Iterator[Mistake]:
    if not asking.items:
        yield Mistake(place, "It asks nothing. Give it `items` or a `file`.")
    elif is_check and all(item.answer is None for item in asking.items):
        yield Mistake(place, "A check needs an item with an `answer`.")
    for item in asking.asked:
        if item.answer is not None and item.type != "text" and item.answer not in item.options:
            yield Mistake(
                (*place, "items", f"id={item.id}", "answer"),
                f"The answer '{item.answer}' is none of: {', '.join(item.options)}.",
            )
    if asking.scoring != "subscales" and sum(i.type == "scale" for i in asking.items) != TLX_DIMENSIONS:
        yield Mistake((*place, "scoring"), f"A NASA-TLX has {TLX_DIMENSIONS} scales.")
    elif any(len(set(pair.choices)) == 1 for pair in asking.pairs):
        yield Mistake((*place, "scoring"), "The pairs name scales by their titles, so these must all differ.")


def _in_tasks(design: Design, stage: Tasks, place: Place) -> Iterator[Mistake]:
    kind = kind_of(stage.task)
    if not stage.tasks:
        yield Mistake(place, "It has no tasks. Give it `tasks` or a `file`.")
    elif (stage.draw or 0) > len(stage.tasks):
        yield Mistake((*place, "draw"), f"It can't be more than the number of tasks, {len(stage.tasks)}.")
    for name in (name for name, count in Counter(str(t.get("id")) for t in stage.tasks).items() if count > 1):
        yield Mistake((*place, "tasks", f"id={name}"), f"Two tasks have the id '{name}'.")
    for phase, asking in stage.after.items():
        if phase not in kind.phases:
            yield _unknown((*place, "after", phase), "phase", phase, kind.phases)
        yield from _in_questions(asking, (*place, "after", phase))
    size = design.lobby.size if design.lobby and is_shared(design, stage) else 1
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
    for place, stage in _placed(design, Tasks):
        of_trial = taken | set(kind_of(stage.task).codebook)
        for phase, asking in stage.after.items():
            yield from added(asking, "", (*place, "after", phase), of_trial)


def _in_tests(design: Design) -> Iterator[Mistake]:
    factors = [*design.factors, "condition"]
    cells = [*conditions_of(design), *(cell.name for cell in crossing(design, within=True))]
    for number, test in enumerate(design.tests):
        place: Place = ("tests", number)
        for name in set(test.by).difference(factors):
            yield _unknown((*place, "by"), "factor", name, factors)
        if test.test == "spearman" and test.against is None:
            yield Mistake(place, "Name the other measure of the correlation with `against`.")
        if test.test == "reliance" and "advice" not in trial_columns(design):
            yield Mistake((*place, "test"), "A `reliance` test needs a stage with `task: advice`.")
        elif test.test == "reliance" and test.against not in (None, *cells):
            yield _unknown((*place, "against"), "condition", str(test.against), cells)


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
            yield _unknown(place, what, name, known)
        elif name in reasons:
            yield Mistake(place, f"'{name}' {reasons[name]}.")


def _without_numbers(design: Design) -> dict[str, str]:
    askings: list[tuple[str, Questionnaire]] = [(stage.name, stage) for stage in design.question_stages]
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


def warnings_for(design: Design) -> Iterator[Mistake]:
    kinds = {stage.kind for stage in design.stages}
    for number, stage in enumerate(design.stages):
        if "[Before launching" in stage.text:
            yield Mistake(("stages", number, "text"), "Participants would see the note “Before launching”.")
    for place, stage in _placed(design, Tasks):
        kind = kind_of(stage.task)
        for at, task in enumerate(map(kind.task_shape.model_validate, stage.tasks)):
            yield from (
                Mistake((*place, "tasks", at), f"Task '{task.id}': {text}") for text in kind.warnings(task)
            )
    shown_by = {name for stage in design.stages for name in stage.when}
    for name, factor in design.factors.items():
        settings = list(factor.levels.values())
        if not shown_by & {name, "condition"} and any(settings.count(each) > 1 for each in settings):
            yield Mistake(("factors", name), f"Two levels of '{name}' are the same for participants.")
    if design.exclusions.failed_attention and "attention" not in kinds:
        yield Mistake(("exclusions", "failed_attention"), "There is no attention check to fail.")
    can_happen: dict[Outcome, bool] = {
        "finished": True,
        "no_consent": True,
        "screened_out": "comprehension" in kinds,
        "no_group": "lobby" in kinds,
        "full": design.per_condition is not None,
        "withdrawn": True,
    }
    missing = [outcome for outcome, can in can_happen.items() if can and outcome not in design.prolific.codes]
    if missing and (design.prolific.required or design.prolific.codes):
        yield Mistake(
            ("prolific", "codes"), f"With no code, these don't go back to Prolific: {', '.join(missing)}."
        )
