"""What members may do about the goal, its steps and their assignment.

Each rule takes the state and gives the events to append.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from ropeteam.group.delegation.work import ANYONE, Task, in_order
from ropeteam.group.delegation.workdays import Workdays, next_morning
from ropeteam.room import events as e
from ropeteam.room.refusals import NotAllowed, Outdated, refuse_if_stopped
from ropeteam.room.rules import decisions
from ropeteam.room.rules.plan_commands import refuse_while_in_doubt
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.team.tasks import is_over, plan_changes
from ropeteam.text.documents import validated
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS
from ropeteam.values.tool import find_tool

_FURTHEST_YEARS = 10

MAX_REASON_CHARS = 500


def give_goal(state: State, goal: str | None) -> list[e.Event]:
    refuse_if_stopped(state)
    subject = state.request if state.opened.purpose == "work" else state.opened.request
    text = (subject if goal is None else goal).strip()
    if not 0 < len(text) <= MAX_TEXT_CHARS:
        raise BadInput(f"Say what the goal is, in up to {MAX_TEXT_CHARS:,} characters.")
    if state.team.is_started and not all(is_over(state, task.id) for task in state.team.tasks):
        raise BadInput("The work on the last goal is under way. Finish it first, or add steps to it.")
    record, board = state.facilitation.record, state.discussion.board
    decided = [record.choice] if record else []
    for decision in board.of_kind("decision"):
        if (option := board.note(decision.under)) and not (record and option.text == record.choice):
            topic = board.topic_of(option)
            decided.append(f"{topic.text}: {option.text}" if topic and topic.text != subject else option.text)
    context = record.statement if record else ""
    if text in (subject.strip(), record and record.work):
        if state.facilitation.is_facilitator and state.facilitation.phase in ("weighing", "deciding"):
            raise BadInput("The group is still voting, and the work depends on it. Share it out afterwards.")
        return [t.GoalGiven(goal=text, context=context, decided=tuple(decided))]
    # A goal in someone's own words may be another matter.
    return [t.GoalGiven(goal=text, context=context or "; ".join(decided))]


def choose_calendar(state: State, start: date | None, weekdays: Iterable[int]) -> list[e.Event]:
    refuse_if_stopped(state)
    team, days = state.team, tuple(sorted(set(weekdays)))
    if team.is_started:
        raise BadInput("The work has started, so its calendar stays. Give a step a day of its own instead.")
    Workdays(_near(start) or date.today(), weekdays=days)  # It refuses days that are none.
    is_same = (start, days) == (team.start, team.weekdays)
    return [] if is_same else [t.CalendarChosen(start=start, weekdays=days)]


def add_tasks(
    state: State, tasks: Sequence[Task], cause: t.Cause, *, match_tools: bool = False
) -> list[e.Event]:
    """They get the room's own ids, and may wait for each other or for its steps."""
    refuse_if_stopped(state)
    ids = {task.id: f"t{number}" for number, task in enumerate(tasks, next_number(state))}
    if len(ids) < len(tasks):
        in_order(tasks)  # It raises, and names the id that is there twice.
    renamed = (
        {**dict(task), "id": ids[task.id], "text": task.title, "after": [ids.get(a, a) for a in task.after]}
        for task in tasks
    )
    added = [_checked(state, fields) for fields in renamed]
    to_match = ids.values() if match_tools and may_match(state) else ()
    return _set(state, [*state.team.tasks, *added], cause, to_match)


def edit_task(state: State, task_id: str, changes: Mapping[str, Any]) -> list[e.Event]:
    old = open_task(state, task_id)
    new = _checked(state, {**dict(old), **changes, "pinned": ()})
    new = new.model_copy(update={"pinned": old.pinned[: new.places]})
    if new == old:
        return []
    return _set(state, [new if task is old else task for task in state.team.tasks], "edited")


def remove_task(state: State, task_id: str) -> list[e.Event]:
    """What waited for it now waits for what it waited for."""
    gone = open_task(state, task_id)
    if state.team.is_started and len(state.team.tasks) == 1:
        raise BadInput("That is the only step. To drop the work, stop the room.")

    def relinked(task: Task) -> Task:
        after = (each for old in task.after for each in (gone.after if old == gone.id else [old]))
        return task.model_copy(update={"after": tuple(dict.fromkeys(after))})

    return _set(state, [relinked(task) for task in state.team.tasks if task is not gone], "edited")


def next_number(state: State) -> int:
    planned = (int(step.id[1:]) for step in state.plan.steps if re.fullmatch(r"t[0-9]{1,9}", step.id))
    return max([state.team.numbered, *planned]) + 1


def _checked(state: State, fields: dict[str, Any]) -> Task:
    task = validated(Task, fields, "The step")
    if not task.text.strip():
        raise BadInput("A step needs a text.")
    _near(task.day)
    needs = {skill: count for skill, count in task.needs.items() if count} or {ANYONE: 1}
    if unknown := set(task.pinned) - set(state.team.people) - state.members.keys():
        raise BadInput(f"“{task.text}” is pinned to {min(unknown)}, who is not on the team.")
    if len(task.pinned) > sum(needs.values()):
        raise BadInput(f"“{task.text}” is pinned to more people than it needs.")
    tool = find_tool(task.tool, list(state.tools.values())).name if task.tool else None
    return task.model_copy(update={"text": task.text.strip(), "needs": needs, "tool": tool})


def _near(day: date | None) -> date | None:
    if day and abs(day.year - date.today().year) > _FURTHEST_YEARS:
        raise BadInput(f"{day} is more than {_FURTHEST_YEARS} years from today. Check its year.")
    return day


def _set(state: State, tasks: list[Task], cause: t.Cause, to_match: Iterable[str] = ()) -> list[e.Event]:
    if len({task.id for task in tasks} | {step.id for step in state.plan.steps}) > MAX_STEPS:
        raise BadInput(f"A room's plan holds up to {MAX_STEPS} steps. `ropeteam delegate` takes more.")
    owed = {*state.team.unmatched, *to_match}
    unmatched = tuple(task.id for task in tasks if task.id in owed and not task.tool)
    return [t.TasksSet(tasks=tuple(in_order(tasks)), cause=cause, unmatched=unmatched)]


def accept(state: State, task_id: str, sender: str, member: str | None) -> list[e.Event]:
    """Whoever was asked to take a step that nobody fits is pinned to it."""
    task, asked = open_task(state, task_id), state.team.asked(task_id)
    if (name := _holder(state, task, sender, member, asked)) in asked:
        return [pinned_with(task, name), t.TaskAccepted(task=task_id, member=name)]
    return [] if state.team.has_accepted(task_id, name) else [t.TaskAccepted(task=task_id, member=name)]


def decline(state: State, task_id: str, sender: str, member: str | None, reason: str) -> list[e.Event]:
    task = open_task(state, task_id)
    if len(reason) > MAX_REASON_CHARS:
        raise BadInput(f"Give the reason in up to {MAX_REASON_CHARS} characters.")
    if (member or sender) in task.declined:
        return []
    name = _holder(state, task, sender, member, state.team.asked(task_id))
    return [t.TaskDeclined(task=task_id, member=name, reason=reason.strip())]


def pin(state: State, task_id: str, sender: str, member: str | None) -> list[e.Event]:
    """Whoever is pinned by someone else has still to accept."""
    task, team, name = open_task(state, task_id), state.team, member or sender
    if name == e.TEAMMATE and (task.places > 1 or task.tool not in {tool.name for tool in state.tools_on}):
        raise BadInput(f"The teammate has no tool that does “{task.title}” alone.")
    if name not in (*team.people, e.TEAMMATE):
        raise BadInput(f"{name} is not on the team, which is: {', '.join(team.people)}.")
    if name in task.declined and name != e.TEAMMATE and not speaks_for(state, sender, name):
        raise NotAllowed(f"{name} declined “{task.title}”. Only they can take it after all.")
    if name in task.pinned:
        return []
    firm = [each for each in team.holders(task_id) if (task_id, each) in team.accepted and each != name]
    if len(firm) >= task.places and sender not in (*firm, e.OWNER):
        raise NotAllowed(f"{', '.join(firm)} accepted “{task.title}”. Offer a swap, or ask the owner.")
    return [pinned_with(task, name), *([t.TaskAccepted(task=task_id, member=name)] if name == sender else ())]


def pinned_with(task: Task, member: str, instead_of: str = "") -> t.TaskPinned:
    """If every place is pinned, the oldest pin gives way."""
    others = (name for name in task.pinned if name not in (member, instead_of))
    return t.TaskPinned(task=task.id, members=(*others, member)[-task.places :])


def unpin(state: State, task_id: str) -> list[e.Event]:
    return [t.TaskPinned(task=task_id, members=())] if open_task(state, task_id).pinned else []


def swap(state: State, task_id: str, other_id: str, sender: str) -> list[e.Event]:
    """It is only an offer where the other has accepted their step. They take it up by asking for the same."""
    team, mine, theirs = state.team, open_task(state, task_id), open_task(state, other_id)
    givers = [name for name in team.holders(mine.id) if name not in team.holders(theirs.id)]
    takers = [name for name in team.holders(theirs.id) if name not in team.holders(mine.id)]
    if sender in takers:
        return swap(state, other_id, task_id, sender)
    if not givers or not takers or e.TEAMMATE in (*givers, *takers):
        raise BadInput("A swap takes two steps that different people hold.")
    if sender not in (*givers, e.OWNER):
        raise NotAllowed(f"Neither step is yours, {sender}.")
    offer = next((each for each in team.offers if (each.task, each.other_task) == (other_id, task_id)), None)
    giver = sender if sender in givers else givers[0]
    taker = offer.member if offer and offer.member in takers else takers[0]
    if taker in mine.declined or (giver != sender and giver in theirs.declined):
        raise BadInput(f"{taker if taker in mine.declined else giver} declined the step that they would get.")
    is_agreed = offer is not None and (offer.member, offer.other_member) == (taker, sender)
    if team.has_accepted(other_id, taker) and not is_agreed and giver == sender and taker in state.members:
        return [t.SwapOffered(task=task_id, member=giver, other_task=other_id, other_member=taker)]
    return [
        pinned_with(mine, taker, giver),
        pinned_with(theirs, giver, taker),
        *([t.TaskAccepted(task=other_id, member=giver)] if giver == sender else ()),
        *([t.TaskAccepted(task=task_id, member=taker)] if is_agreed else ()),
    ]


def start(state: State) -> list[e.Event]:
    team = state.team
    refuse_if_stopped(state)
    if team.is_started:
        return []
    if team.is_stale or team.is_split_due or team.objections:
        raise Outdated("The steps are being shared out again. Look at the result, then start.")
    if team.schedule is None:
        raise BadInput("There is nothing to start. Give a goal, or add steps.")
    if ballot := state.ballots.holder_of("assignment"):
        raise BadInput(f"The assignment is on ballot {ballot.id}. Close that first.")
    if state.stage in ("unchecked", "checked") and not state.ended:
        raise BadInput("The room has a plan under review. Accept or reject that first.")
    refuse_while_in_doubt(state)
    # A start that nobody chose meant the next morning, and its first working day may have gone by since.
    now = datetime.now()
    is_late = team.start is None and team.workdays.day_of(0) < now.date()
    started = t.WorkStarted(first_day=next_morning(now) if is_late else None)
    return [started, *plan_changes(state, is_start=True)]


def finish(state: State, step_id: str, sender: str, result: str) -> list[e.Event]:
    """For any person's step in the plan, shared out here or not."""
    step = state.plan.step(step_id)
    if step is None or step.kind != "task":
        is_unstarted = step is None and state.team.task(step_id)
        why = "The work has not been started" if is_unstarted else "No person has such a step"
        raise BadInput(f"{why}, so '{step_id}' can't be finished.")
    if state.progress_of(step_id).outcome == "done":
        return []
    wait = next((each for each in state.waiting.values() if each.is_task and step_id in each.steps), None)
    if wait is None:
        raise Outdated(
            f"It is not the turn of “{step.text}”: it waits for another step, or for the plan's review."
        )
    if step.by and sender not in (*step.by, e.OWNER):
        raise NotAllowed(f"“{step.text}” is for {', '.join(step.by)}. They or the owner say when it is done.")
    fields = {"id": wait.id, "decision": "answer", "text": result.strip() or "Done."}
    return decisions.decide(state, validated(decisions.Decision, fields, "The result"), sender)


def rate(state: State, task_id: str, sender: str, score: int) -> list[e.Event]:
    if score not in range(1, 6):
        raise BadInput("A rating is a whole number from 1 to 5.")
    if not state.team.holders(task_id) or state.progress_of(task_id).outcome != "done":
        raise BadInput(f"Only a step that was assigned and is done can be rated, and '{task_id}' isn't.")
    if sender in state.team.holders(task_id):
        raise NotAllowed("Nobody rates their own work.")
    is_same = state.team.ratings.get((task_id, sender)) == score
    return [] if is_same else [t.WorkRated(task=task_id, score=score)]


def leave(state: State, sender: str, member: str) -> list[e.Event]:
    if sender not in (member, e.OWNER):
        raise NotAllowed("Only the owner may take someone else off the team.")
    if member == e.OWNER:
        raise BadInput("The owner can't leave their room. To take no steps, set your hours to 0.")
    if member not in (*state.members, *state.team.people):
        raise BadInput(f"{member} is not on the team.")
    return [e.MemberLeft(member=member)]


def speaks_for(state: State, sender: str, member: str) -> bool:
    """The owner speaks for those who are not in the room to speak for themselves."""
    return sender == member or (sender == e.OWNER and member not in state.members)


def open_task(state: State, task_id: str) -> Task:
    refuse_if_stopped(state)
    if (task := state.team.task(task_id)) is None:
        known = ", ".join(each.id for each in state.team.tasks[:20]) or "none yet"
        raise BadInput(f"The team has no step '{task_id}'. Its steps: {known}.")
    if is_over(state, task_id):
        raise Outdated(f"“{task.title}” is over, so it stays as it is.")
    return task


def _holder(state: State, task: Task, sender: str, member: str | None, asked: tuple[str, ...]) -> str:
    name = member or sender
    # Anyone may keep the teammate off a step.
    if name != e.TEAMMATE and not speaks_for(state, sender, name):
        raise NotAllowed(f"Only {name} can answer for their steps.")
    if name not in (*state.team.holders(task.id), *asked):
        raise Outdated(f"“{task.title}” is not assigned to {name}.")
    return name


def may_use_model(state: State) -> bool:
    """A group that does without the model has still asked for it by giving a goal to split."""
    return state.facilitation.uses_model or bool(state.team.goal)


def may_match(state: State) -> bool:
    return bool(state.tools_on) and may_use_model(state)
