"""The teammate's work with lessons: reading words for them, finding those that bear, and checking calls."""

from collections.abc import Mapping, Sequence
from functools import partial

from ropeteam.oversight.action_checks import Card
from ropeteam.oversight.history import History
from ropeteam.room import events as e
from ropeteam.room import lessons
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.call_values import Draft, Slot, Values
from ropeteam.room.teammate.examining import masked_card
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import as_text, excerpt
from ropeteam.text.words import first_sentence, stems
from ropeteam.values.errors import ModelError, OverBudget, Unscripted
from ropeteam.values.finding import ActionFinding
from ropeteam.values.lesson import Lesson
from ropeteam.values.model import profile_of
from ropeteam.values.origin import Origin
from ropeteam.values.tool import ToolSpec

_LONGEST_MATTER = 600
_LONGEST_DOING = 160
_CALLS_CHECKED_NARROWLY = 6


async def learn(state: State, bench: Workbench) -> list[e.Event]:
    """A failure here holds nothing up: the person is told how to keep their words themselves."""
    words = state.may_teach[0]
    read = e.LessonsRead(member=words.member)
    bench.watcher.on_activity("Reading your words for lessons")
    try:
        changes = await lessons.learn_from(bench, state, words.member, words.text, tool=words.tool)
    except (ModelError, OverBudget):
        note = "No model could read your words for lessons. To keep one: ropeteam lessons add TEXT"
        return [*([] if note in state.notes else [e.Confided(member=words.member, text=note)]), read]
    return [*lessons.notices(changes), read]


async def lessons_for_plan(state: State, bench: Workbench, request: str = "") -> tuple[Lesson, ...]:
    known = await _in_force(state, bench)
    return await _bearing(state, bench, known, [_on_request(state, request)]) if known else ()


async def lessons_for_step(state: State, slot: Slot, bench: Workbench, is_filled: bool) -> tuple[Lesson, ...]:
    """Those said of its tool, and those that bear on the request or the step. Results have no say in that."""
    if not (known := await _in_force(state, bench)):
        return ()
    others = [each for each in known if each.tool != slot.tool.bare_name]
    matters = [_on_request(state)]
    if slot.tool.effect != "read":
        matters.append(_text("step", request=_request(state), doing=_doing(slot.tool)))
    # A call that its plan has fixed loads no model but the reviewer that was named.
    bearing = await _bearing(state, bench, others, matters, by_reviewer=not is_filled)
    return tuple(each for each in known if each in bearing or each not in others)


async def lessons_for_reply(state: State, bench: Workbench, message: str = "") -> tuple[Lesson, ...]:
    """Every member reads a reply. So unless there is just one, only lessons on how to write shape it."""
    if not (known := await _in_force(state, bench)):
        return ()
    is_private = bool(message) and len(state.members) == 1
    return await _bearing(
        state, bench, known, [_text("replying"), *[_on_request(state, message)] * is_private]
    )


async def broken_lessons(
    state: State, slot: Slot, drafts: Sequence[Draft], bearing: Sequence[Lesson], bench: Workbench
) -> list[Lesson] | None:
    """Those that the reviewer finds the calls to go against. None where it gave no answer."""
    from ropeteam.lessons.verdicts import broken_by
    from ropeteam.oversight.reviewer import action_text, room_for

    bench.watcher.on_activity(f"Checking {slot.tool.name} against lessons")
    history = History(state.evidence, list(state.tools.values()))
    card = masked_card(Card(slot.tool, [each.arguments for each in drafts], history), state)
    done = {_doing(tool): None for each in history.evidence.results if (tool := history.tool(each.tool))}
    lines = [_on_request(state), *[_text("earlier_steps", steps=" ".join(done))] * bool(done)]
    try:
        model = await bench.reviewer(state)
        calls = (
            card.calls[:_CALLS_CHECKED_NARROWLY] if profile_of(model).wants_narrow_questions else card.calls
        )
        lines += [action_text(card, each, room_for(model) // len(calls)) for each in calls]
        return await broken_by("\n".join(lines), bearing, model)
    except ModelError as error:
        return [] if isinstance(error, Unscripted) else None


def with_outcome(
    state: State, slot: Slot, draft: Draft, bearing: Sequence[Lesson], broken: Sequence[Lesson] | None
) -> Draft:
    """Everyone reads a finding, so only the note to a lesson's own member quotes it."""
    origins = {
        name: _credited(origin, as_text(draft.arguments.get(name)), state, bearing)
        for name, origin in draft.values.origins.items()
    }
    notes: list[e.Event] = []
    for lesson in bearing:
        names = ", ".join(name for name, each in origins.items() if each.lesson == lesson.id)
        what = "this call goes against" if lesson in (broken or ()) else names and f"{names} follows"
        if what and (text := f"In {slot.tool.name}, {what} your lesson “{lesson.text}”") not in state.notes:
            notes.append(e.Confided(member=lesson.member, text=text))
    draft = draft._replace(values=Values(draft.arguments, origins), notes=tuple(notes))
    if broken == [] or state.settings.execution == "auto":
        return draft
    if broken is None:
        return draft._replace(cautions=("The reviewer couldn't check it against lessons.",))
    finding = ActionFinding(kind="against_lesson", message="It goes against a lesson.")
    return draft._replace(findings=(finding,))


def with_lessons_behind(state: State, origins: Mapping[str, Origin]) -> dict[str, Origin]:
    """A value from a look-up that a lesson steered was shaped by that lesson too."""

    def marked(origin: Origin) -> Origin:
        earlier = (each for action in state.results_of(origin.step or "") for each in action.origins.values())
        lesson = origin.lesson or next((each.lesson for each in earlier if each.source == "lesson"), None)
        return origin.model_copy(update={"lesson": lesson})

    return {name: marked(origin) for name, origin in origins.items()}


def _credited(origin: Origin, value: str, state: State, bearing: Sequence[Lesson]) -> Origin:
    """A text that the model wrote may hold words which only a lesson gives, such as a signature."""
    if origin.source != "nowhere" or origin.lesson:
        return origin
    new = set(stems(value)) - set(stems(" ".join([state.request, *state.said])))
    giver = next((each.id for each in reversed(bearing) if new & set(stems(each.text))), None)
    return origin.model_copy(update={"lesson": giver})


async def _in_force(state: State, bench: Workbench) -> tuple[Lesson, ...]:
    if not state.settings.lessons:
        return ()
    return await bench.database.look_up(partial(lessons.in_force, bench.database, state))


async def _bearing(
    state: State,
    bench: Workbench,
    known: Sequence[Lesson],
    matters: Sequence[str],
    *,
    by_reviewer: bool = False,
) -> tuple[Lesson, ...]:
    """Those that bear on any of the matters."""
    from ropeteam.lessons.verdicts import bearing_on

    def bears(lesson: Lesson) -> bool:
        return any(bench.bears.get((matter, lesson.wording)) for matter in matters)

    for matter in matters:
        if unasked := [e for e in known if not bears(e) and (matter, e.wording) not in bench.bears]:
            model = await (bench.reviewer if by_reviewer else bench.model)(state)
            found = await bearing_on(matter, unasked, model, bench.embedder)
            bench.bears |= {(matter, each.wording): each in found for each in unasked}
    return tuple(filter(bears, known))


def _on_request(state: State, request: str = "") -> str:
    return _text("request", request=_request(state, request))


def _request(state: State, request: str = "") -> str:
    """A follow-up such as "the same on Friday" needs the request before it."""
    texts = [
        *(each.request for each in state.earlier[-1:]),
        request or "\n".join([state.request, *state.said]),
    ]
    return "\n".join(excerpt(masker_for(state).text(each), _LONGEST_MATTER) for each in texts)


def _doing(tool: ToolSpec) -> str:
    return first_sentence(tool.description)[:_LONGEST_DOING] or tool.name


def _text(name: str, **parts: object) -> str:
    from ropeteam.lessons.verdicts import text_of

    return text_of(name, **parts)
