"""The team's tasks: kept the same as the plan's steps, as work for the solver, and in words."""

from collections.abc import Callable, Mapping
from datetime import date

from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.work import Task, Work, in_order
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.planning.edits import relinked
from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.room.team.state import TeamState
from ropeteam.text.documents import validated
from ropeteam.values.plan import Plan, Step

_UNTRIED_TOOL_LEVEL = 0.8


def plan_changes(state: State, *, is_start: bool = False) -> list[e.Event]:
    """What brings the plan in line with the schedule. Only a change of hands needs no new check."""
    team, old, finished = state.team, state.plan, state.finished_steps
    # What a room left undone when it ended, perhaps because it was rejected, must not come back to life.
    gone = {step.id for step in old.steps} if is_start and state.ended else team.dropped
    steps = {step.id: step for step in old.steps if step.id not in gone or step.id in finished}
    for task in in_order(team.tasks):
        if task.id not in steps or not is_over(state, task.id):
            steps[task.id] = _step(task, team, steps.get(task.id))
    handed = {step.id: new.by for step in old.steps if (new := steps.get(step.id)) and new.by != step.by}
    as_handed = [step.model_copy(update={"by": handed.get(step.id, step.by)}) for step in old.steps]
    if not is_start and as_handed == list(steps.values()):
        return [e.TasksHanded(by=handed)] if handed else []
    fields = {"request": old.request or state.request, "steps": tuple(steps.values())}
    plan = relinked(validated(Plan, fields, "The plan"), old)
    order = in_order([Task(id=step.id, duration=0, after=step.after or ()) for step in plan.steps])
    cause: e.PlanCause = "given" if is_start or state.stage == "approved" else "edited"
    by_id = {step.id: step for step in plan.steps}
    ordered = plan.model_copy(update={"steps": tuple(by_id[each.id] for each in order)})
    return [e.PlanSet(plan=ordered, cause=cause)]


def is_over(state: State, task_id: str) -> bool:
    """Whether it is past changing hands."""
    return state.progress_of(task_id).outcome not in (None, "failed") or task_id in state.finished_steps


def tasks_as_planned(team: TeamState, plan: Plan) -> tuple[Task, ...]:
    """The tasks after someone has changed the plan itself. Steps that were added there are not shared out."""
    steps = {one.id: one for one in plan.steps if (one.kind == "task" or one.tool) and team.task(one.id)}
    return tuple(_task(task, steps[task.id], team, steps) for task in team.tasks if task.id in steps)


def _step(task: Task, team: TeamState, old: Step | None) -> Step:
    holders = tuple(team.holders(task.id))
    others = [each for each in (old and old.after) or () if not team.task(each) and each not in team.dropped]
    awaited = (*task.after, *others)
    is_same_order = old is not None and set(old.after or ()) == set(awaited)
    after = old.after if old and is_same_order else awaited
    tool = task.tool if e.TEAMMATE in holders else None
    by = () if tool else holders
    if old and (old.tool, old.text) == (tool, task.title):
        return old.model_copy(update={"by": old.by if set(old.by) == set(by) else by, "after": after})
    return Step(
        id=task.id,
        text=task.title,
        kind="call" if tool else "task",
        tool=tool,
        by=by,
        after=after,
        author="person" if task.id in team.worded_by_people else "teammate",
    )


def _task(task: Task, step: Step, team: TeamState, steps: dict[str, Step]) -> Task:
    holders = team.holders(task.id)
    changes: dict[str, object] = {"text": step.text}
    after = tuple(each for each in step.after or () if each in steps)
    changes |= {} if set(after) == set(task.after) else {"after": after}
    if step.tool and holders.get(e.TEAMMATE) != step.tool and task.places == 1:
        declined = tuple(name for name in task.declined if name != e.TEAMMATE)
        changes |= {"tool": step.tool, "pinned": (e.TEAMMATE,), "declined": declined}
    elif step.by and set(step.by) != holders.keys():
        able = [name for name in step.by if name in team.people and name not in task.declined]
        changes["pinned"] = tuple(able[: task.places])
    return task.model_copy(update=changes)


def work_of(state: State, workdays: Workdays, days: Mapping[str, date] | None = None) -> Work:
    """`days` take the place of those tasks' own."""
    team, tools = state.team, {each.skill: each.level for each in teammate_profile(state).estimates()}

    def as_it_stands(task: Task) -> Task:
        if is_over(state, task.id) and not team.holders(task.id):
            return task.model_copy(update={"needs": {}, "pinned": ()})
        can_work = (*team.people, *([e.TEAMMATE] if task.tool in tools and task.places == 1 else ()))
        pinned = tuple(name for name in task.pinned if name in can_work)
        return task.model_copy(update={"pinned": pinned, "day": (days or {}).get(task.id, task.day)})

    members = tuple(team.profile(name).as_member(workdays) for name in team.people)
    return Work(members=members, tasks=tuple(map(as_it_stands, team.tasks)), tools=tools)


def teammate_profile(state: State) -> Profile:
    """Its skills are the tools that the tasks name."""
    saved = state.team.profiles.get(e.TEAMMATE) or Profile(name=e.TEAMMATE)
    named = {task.tool for task in state.team.tasks}
    tools = [tool.name for tool in state.tools_on if tool.name in named]
    levels = {tool: saved.declared.get(tool, _UNTRIED_TOOL_LEVEL) for tool in tools}
    evidence = tuple(each for each in saved.evidence if each.skill in levels)
    return saved.model_copy(update={"declared": levels, "evidence": evidence})


def assignment_text(state: State, called: Callable[[str], str] = str) -> str:
    """A line for each step, not yet masked. It changes just when who, what or when does."""
    team = state.team
    if team.schedule is None:
        return ""
    when = team.workdays.in_words
    said = {
        each.task: f"{', '.join(map(called, each.members))}, {when(each.start, each.end)}"
        for each in team.schedule.assignments
    }
    return "\n".join(f"{task.title}: {said.get(task.id, 'nobody')}" for task in team.tasks)
