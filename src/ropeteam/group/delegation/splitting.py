"""Splitting a goal into tasks, each with a skill, an effort in hours and the tasks that it waits for."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from ropeteam.asking.narrow import taught
from ropeteam.asking.question import Unanswered, ask, ask_or, record
from ropeteam.group.delegation.work import ANYONE, MAX_WAIT_DAYS, Task
from ropeteam.text.words import first_sentence
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Model, profile_of
from ropeteam.values.shapes import Schema
from ropeteam.values.tool import ToolSpec

_MOST_STEPS, _MOST_NARROW_STEPS = 40, 7
_MOST_HOURS, _MOST_PEOPLE = 400, 20
_USUAL_HOURS = 2
_MOST_NARROW_SKILLS = 40


class _Step(BaseModel):
    phase: int = 0
    text: str = Field(pattern=r"\S")
    skill: str | None = None
    hours: float | None = Field(default=None, ge=0)
    after: list[int] | None = None
    people: int | None = None
    wait_days: int | None = Field(default=None, ge=0, le=MAX_WAIT_DAYS)
    tool: str | None = None


class _Split(BaseModel):
    steps: list[_Step] = Field(min_length=1)


class _Skill(BaseModel):
    skill: str


async def split_goal(
    goal: str,
    model: Model,
    *,
    context: str = "",
    skills: Sequence[str] = (),
    tools: Sequence[ToolSpec] = (),
    first_number: int = 1,
    decided: Sequence[str] = (),
    done: Sequence[str] = (),
) -> tuple[Task, ...]:
    """Tasks with the ids t1, t2 and so on. They carry out what was `decided`, less what is `done`."""
    is_narrow = profile_of(model).wants_narrow_questions
    offered = () if is_narrow else tools[:60]
    parts = {
        "Tools": [f"{tool.name}: {first_sentence(tool.description)}" for tool in offered],
        "Background": [context],
        "Goal": [goal],
        "Decided": decided,
        # A small model makes up a step for each skill that it is shown.
        "Team's skills": () if is_narrow else [", ".join(skills)],
        "Already done": done,
    }
    texts = {title: " ".join("; ".join(items).split()) for title, items in parts.items()}
    chars = 600 if is_narrow else 12_000
    shown = "\n".join(f"{title}: {text[:chars]}" for title, text in texts.items() if text)
    question = taught("ropeteam.group", "split_goal", _Split, shown, schema=_schema() if is_narrow else None)
    try:
        answer = await ask(question, model)
    except Unanswered:
        raise ModelError(
            f"The model {model.name} wrote no usable steps. Try again, or add the steps yourself."
        ) from None
    for step in answer.steps if is_narrow and skills else ():
        step.skill = await _skill_for(step, skills, model)
    return _tasks(answer.steps[:_MOST_STEPS], {tool.name for tool in offered}, first_number)


async def _skill_for(step: _Step, skills: Sequence[str], model: Model) -> str:
    listed = skills[:_MOST_NARROW_SKILLS]
    text = f"Skills: {', '.join(listed)}\nStep: {step.text}\nWhich skill does this step need most?"
    schema = record(skill={"enum": [*listed, ANYONE]})
    question = taught("ropeteam.group", "step_skill", _Skill, text, schema=schema, tries=1)
    return (await ask_or(_Skill(skill=ANYONE), question, model)).skill


def _schema() -> Schema:
    """Without the optional keys, which a small model can't fill in: it names no step to wait for."""
    text, number = {"type": "string"}, {"type": "integer"}
    step = record(phase=number, text=text, skill=text, hours=number)
    return record(steps={"type": "array", "items": step, "minItems": 2, "maxItems": _MOST_NARROW_STEPS})


def _tasks(steps: Sequence[_Step], tools: set[str], first_number: int) -> tuple[Task, ...]:
    """A repeated step, an unknown tool and a wait for a later step are dropped: people check them all."""
    tasks: dict[str, Task] = {}
    id_of: dict[int, str] = {}
    for number, step in enumerate(steps, 1):
        text, skill = " ".join(step.text.split())[:300], (step.skill or "").strip()[:60]
        phases = {place: each.phase for place, each in enumerate(steps[: number - 1], 1)}
        before = max((each for each in phases.values() if each < step.phase), default=None)
        after = [place for place in phases if phases[place] == before] if step.after is None else step.after
        people = min(max(step.people or 1, 1), _MOST_PEOPLE)
        task = Task(
            id=f"t{first_number + len(tasks)}",
            text=text,
            duration=min(step.hours or _USUAL_HOURS, _MOST_HOURS),
            needs={ANYONE if skill.lower() in ("", ANYONE) else skill: people},
            after=tuple(dict.fromkeys(id_of[each] for each in after if each in id_of)),
            wait_days=step.wait_days or 0,
            tool=step.tool if step.tool in tools else None,
        )
        id_of[number] = tasks.setdefault(text.casefold().rstrip("."), task).id
    return tuple(tasks.values())
