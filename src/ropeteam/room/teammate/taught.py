"""Bringing members' lessons to a proposed call, and telling them what came of it."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from ropeteam.execution.blank import Blank
from ropeteam.execution.lessons.bearing import bearing_on
from ropeteam.execution.lessons.following import Following
from ropeteam.execution.lessons.taught_words import credit_styles, follow_in_words
from ropeteam.room import events as e
from ropeteam.room import lessons
from ropeteam.room.state import State
from ropeteam.room.teammate.fixed_values import Values
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.base import Json
from ropeteam.values.lesson import Lesson
from ropeteam.values.model import Model
from ropeteam.values.origin import Evidence, Origin
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec


class Taught(NamedTuple):
    values: Values
    cautions: tuple[str, ...] = ()
    """Everyone reads these, so they quote no lesson."""
    notes: tuple[e.Event, ...] = ()
    """For each lesson's own member."""


async def lessons_for(
    state: State, step: Step, tool: ToolSpec, item: Json, bench: Workbench
) -> tuple[Lesson, ...]:
    """Those that bear on this call. Results have no say in that."""
    if not state.settings.lessons:
        return ()
    if not (known := await bench.database.look_up(partial(lessons.in_force, bench.database, state))):
        return ()
    words = Evidence(request=state.request, today=state.today, said=state.said, lessons=known)
    return bearing_on(Blank(step, tool, words, step.arguments, item))


async def followed(state: State, blank: Blank, values: Values, model: Model | None) -> Taught:
    """The values as lessons change them. `model` is the one that filled them, if any did."""
    if not blank.evidence.lessons:
        return Taught(values)
    call = Following(blank, values.arguments, values.origins)
    call.follow(with_preferences=model is None or model.small)
    if model and model.small:
        await follow_in_words(call, model)
    elif model:
        credit_styles(call)
    broken = _by_lesson(call.broken)
    cautions = tuple(f"{names} goes against a lesson." for names in broken.values())
    notes = [
        e.Confided(
            member=lesson.member, text=f"In {blank.tool.name}, {names} {verb} your lesson “{lesson.text}”"
        )
        for verb, each in (("follows", _by_lesson(call.shaped)), ("goes against", broken))
        for lesson, names in each.items()
    ]
    news = tuple(note for note in notes if note.text not in state.notes)
    return Taught(
        Values(call.arguments, call.origins), cautions if state.settings.execution != "auto" else (), news
    )


def with_lessons_behind(state: State, origins: Mapping[str, Origin]) -> dict[str, Origin]:
    """A value from a look-up that a lesson steered was shaped by that lesson too."""

    def marked(origin: Origin) -> Origin:
        earlier = (each for action in state.results_of(origin.step or "") for each in action.origins.values())
        lesson = origin.lesson or next((each.lesson for each in earlier if each.source == "lesson"), None)
        return origin.model_copy(update={"lesson": lesson})

    return {name: marked(origin) for name, origin in origins.items()}


def _by_lesson(arguments: Mapping[str, Lesson]) -> dict[Lesson, str]:
    return {
        lesson: ", ".join(name for name, each in arguments.items() if each == lesson)
        for lesson in arguments.values()
    }
