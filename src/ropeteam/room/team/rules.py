"""What members may do about an assignment. Each rule takes the state and gives the events to append."""

from ropeteam.group.delegation.work import Task
from ropeteam.room import events as e
from ropeteam.room.refusals import NotAllowed, Outdated
from ropeteam.room.rules import decisions
from ropeteam.room.rules.plan_commands import refuse_while_in_doubt
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.team.tasks import is_over, plan_changes
from ropeteam.text.documents import validated
from ropeteam.values.errors import BadInput

MAX_REASON_CHARS = 500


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
    return [t.WorkStarted(), *plan_changes(state, is_start=True)]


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


def refuse_if_stopped(state: State) -> None:
    if state.is_stopped:
        raise BadInput("The room is stopped, so nothing more is shared out in it.")


def _holder(state: State, task: Task, sender: str, member: str | None, asked: tuple[str, ...]) -> str:
    name = member or sender
    # Anyone may keep the teammate off a step.
    if name != e.TEAMMATE and not speaks_for(state, sender, name):
        raise NotAllowed(f"Only {name} can answer for their steps.")
    if name not in (*state.team.holders(task.id), *asked):
        raise Outdated(f"“{task.title}” is not assigned to {name}.")
    return name
