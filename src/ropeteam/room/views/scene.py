"""All that a page or an export shows of a room, for one member at one moment, with secrets masked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from ropeteam.room.events import OWNER, Outcome, Rejection, Role
from ropeteam.room.log import Entry
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State, Tracked
from ropeteam.room.views.answer import final_answer
from ropeteam.room.views.story import Moment, conversation_of, story_of
from ropeteam.room.views.view import RoomView, shown_plan, view_of, without_folders
from ropeteam.values.action import Action
from ropeteam.values.masking import Masker
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

StepStatus = Outcome | Literal["pending", "working", "waiting"]
Change = Literal["added", "changed", "moved"]


@dataclass(frozen=True)
class ShownStep:
    step: Step
    status: StepStatus
    note: str
    """Why it was not done."""
    is_finished: bool
    change: Change | None
    was: Step | None
    """The step before the latest change to the plan."""


@dataclass(frozen=True)
class Scene:
    view: RoomView
    member: str
    members: Mapping[str, Role]
    story: Sequence[Moment]
    is_cut: bool
    """Whether the story leaves out the room's beginning."""
    messages_left_out: int
    steps: Sequence[ShownStep]
    removed_steps: Sequence[Step]
    is_plan_open: bool
    """Whether the plan is still to be accepted."""
    is_plan_edited: bool
    """Whether its latest change was made by hand."""
    can_undo_edit: bool
    actions: Mapping[str, Action]
    rejections: Mapping[str, Rejection]
    retryable: frozenset[str]
    """The finished actions whose step can be proposed again."""
    summary: str | None
    """The final answer without the results, which their actions show."""
    tools: Mapping[str, ToolSpec]
    tools_off: Sequence[str]
    world: str | None
    model: str | None

    @property
    def role(self) -> Role:
        return self.members.get(self.member, "observer")

    @property
    def conversation(self) -> list[Moment]:
        return conversation_of(self.story, self.view.waiting)


def scene_of(state: State, entries: Sequence[Entry], member: str) -> Scene:
    view, masker = view_of(state), masker_for(state)
    if view.problem and member != OWNER:
        view = view.model_copy(update={"problem": without_folders(view.problem, state)})
    before = _plan_before(state, masker) or view.plan.steps
    story = story_of(entries, state, masker)
    told_of = (state.actions[moment.about] for moment in story if moment.kind == "action" and moment.about)
    return Scene(
        view=view,
        member=member,
        members=state.members,
        story=story,
        is_cut=entries[0].seq > 1,
        messages_left_out=len(state.discussion.messages) - sum(each.about == "message" for each in story),
        steps=_shown_steps(state, view.plan.steps, before, masker),
        removed_steps=[step for step in before if not view.plan.step(step.id)],
        is_plan_open=state.stage in ("unchecked", "checked") and not state.ended,
        is_plan_edited=state.cause in ("edited", "restored", "reopened"),
        can_undo_edit=bool(state.earlier_plans),
        actions={action.id: action for action in view.actions},
        rejections={key: each.rejection for key, each in state.actions.items() if each.rejection},
        retryable=frozenset(each.action.id for each in told_of if _may_be_retried(each, state)),
        summary=final_answer(state, masker, with_results=False),
        tools=state.tools,
        tools_off=state.tools_off,
        world=state.opened.sources.world,
        model=state.model,
    )


def _may_be_retried(tracked: Tracked, state: State) -> bool:
    is_finished = tracked.action.status in ("done", "failed", "undone")
    return is_finished and state.stage == "approved" and not tracked.redo and state.is_latest_try(tracked)


def _plan_before(state: State, masker: Masker) -> tuple[Step, ...]:
    """What to compare the plan with. A repair stays marked, since nobody may have reviewed it."""
    is_news = state.cause == "repaired" or (state.stage != "approved" and state.cause != "restored")
    return shown_plan(state.previous_plan, state, masker).steps if is_news and state.previous_plan else ()


def _shown_steps(
    state: State, steps: Sequence[Step], before: Sequence[Step], masker: Masker
) -> list[ShownStep]:
    old, ids = {step.id: step for step in before}, [step.id for step in steps]
    blocks = SequenceMatcher(None, list(old), ids, autojunk=False).get_matching_blocks()
    in_place = {step_id for block in blocks for step_id in ids[block.b : block.b + block.size]}
    statuses, finished = _statuses(state), state.finished_steps

    def change(step: Step) -> Change | None:
        if step.id not in old:
            return "added"
        if any(getattr(step, part) != getattr(old[step.id], part) for part in _VISIBLE_PARTS):
            return "changed"
        return None if step.id in in_place else "moved"

    return [
        ShownStep(
            step=step,
            status=statuses[step.id],
            note="" if statuses[step.id] == "done" else masker.text(state.progress_of(step.id).note),
            is_finished=step.id in finished,
            change=change(step),
            was=old.get(step.id),
        )
        for step in steps
    ]


_VISIBLE_PARTS = ("words", "tool", "arguments", "when", "for_each", "by", "after")


def _statuses(state: State) -> dict[str, StepStatus]:
    statuses: dict[str, StepStatus] = {
        step.id: state.progress_of(step.id).outcome or "pending" for step in state.plan.steps
    }
    for wait in state.waiting.values():
        asked_about = (state.actions[wait.action].action.step,) if wait.action else wait.steps
        statuses |= {step_id: "waiting" for step_id in asked_about if statuses.get(step_id) == "pending"}
    in_turn = state.ready_steps if state.plan.is_shared else state.plan.steps
    pending = [step.id for step in in_turn if statuses[step.id] == "pending"]
    if pending and state.status == "working" and state.stage == "approved":
        statuses[pending[0]] = "working"
    return statuses
