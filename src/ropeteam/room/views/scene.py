"""All that a page or an export shows of a room, for one member at one moment, with secrets masked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import ClassVar, Literal

from ropeteam.room import events as e
from ropeteam.room.events import OWNER, Outcome
from ropeteam.room.log import Entry
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State, Tracked
from ropeteam.room.views.answer import final_answer, lead_and_lists
from ropeteam.room.views.story import Moment, story_of
from ropeteam.room.views.view import RoomView, ShownRequest, progress_in, shown_plan, view_of, without_folders
from ropeteam.room.views.wording import purpose_of
from ropeteam.text.masking import Masker
from ropeteam.values.action import Action
from ropeteam.values.plan import Step

StepStatus = Outcome | Literal["pending", "undone", "working", "waiting"]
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
class ShownEnding:
    """How one request ended, without the results, which its actions show."""

    kind: ClassVar = "ending"
    number: int
    """Of its request, from 1."""
    status: e.Ending
    lead: str
    """The teammate's own words."""
    lists: Sequence[tuple[str, Sequence[str]]]
    """What the log says was done or not, under each title."""
    earlier: ShownRequest | None
    """Its request, unless that is the latest."""
    before: int | None
    """The event with which the conversation went on, if it has."""


class Scene:
    def __init__(self, state: State, entries: Sequence[Entry], member: str) -> None:
        view, masker = view_of(state), masker_for(state)
        if view.problem and member != OWNER:
            view = view.model_copy(update={"problem": without_folders(view.problem, state)})
        self.view, self.member, self.members = view, member, state.members
        self.role = state.members.get(member, "observer")
        self.tools, self.tools_off = state.tools, state.tools_off
        self.world, self.model = state.opened.sources.world, state.model

        self.story = story = story_of(entries, state, masker)
        self.is_cut = entries[0].seq > 1
        """Whether the story leaves out the room's beginning."""
        self.messages_left_out = len(state.discussion.messages) - sum(m.about == "message" for m in story)
        self.outcome = final_answer(state, masker) if view.talk else view.answer
        """The final answer whole. `view.answer` may be a later reply."""
        self.endings = _endings(state, view, entries, masker)
        """Those that fall within the story, oldest first."""

        before = _plan_before(state, masker) or view.plan.steps
        self.steps = _shown_steps(state, view.plan.steps, before, masker)
        self.removed_steps = [step for step in before if not view.plan.step(step.id)]
        self.is_plan_open = state.stage in ("unchecked", "checked") and not state.ended
        """Whether the plan is still to be accepted."""
        self.is_plan_edited = state.cause in ("edited", "restored", "reopened")
        """Whether its latest change was made by hand."""
        self.can_undo_edit = bool(state.earlier_plans)

        self.actions = {action.id: action for action in view.actions}
        self.first_actions = [each.first_action - 1 for each in (*state.earlier, state)]
        """For each request, the place in `view.actions` where its own begin."""
        self.rejections = {key: each.rejection for key, each in state.actions.items() if each.rejection}
        told_of = (
            state.actions[moment.about] for moment in story if moment.kind == "action" and moment.about
        )
        self.retryable = {each.action.id for each in told_of if _may_be_retried(each, state)}
        """The finished actions whose step can be proposed again."""
        self._accepted_at = _cards_accepted(state, entries)

    @property
    def conversation(self) -> list[Moment]:
        """The story without its routine and what still waits. An action's card follows its approval."""
        waiting = {each for wait in self.view.waiting for each in (*wait.actions, wait.id)}
        accepted_at = {moment.about: moment.seq for moment in self.story if moment.kind == "news"}

        def place(moment: Moment) -> tuple[int, bool]:
            is_action = moment.kind == "action"
            return accepted_at.get(moment.about, moment.seq) if is_action else moment.seq, is_action

        # A card's calls stay together, after its approval.
        told = (
            each._replace(seq=self._accepted_at[str(each.about)])
            if each.kind == "action" and each.about in self._accepted_at
            else each
            for each in self.story
            if each.kind != "routine"
        )
        return sorted((each for each in told if each.kind == "news" or each.about not in waiting), key=place)

    @property
    def conversation_with_endings(self) -> Iterator[Moment | ShownEnding]:
        """Each ending that the conversation has gone on from stands in its place."""
        due = [each for each in reversed(self.endings) if each.before]
        for moment in self.conversation:
            while due and moment.seq >= (due[-1].before or 0):
                yield due.pop()
            yield moment
        yield from reversed(due)

    @property
    def last_ending(self) -> ShownEnding | None:
        """The latest request's, while nothing has been said since."""
        return next((each for each in self.endings if each.before is None), None)

    def actions_of(self, wait: e.Wait) -> list[Action]:
        return [self.actions[each] for each in wait.actions]

    def purpose_of(self, action: Action) -> str:
        plans = (self.view.plan, *(each.plan for each in reversed(self.view.earlier)))
        if self.rejections.get(action.id) in ("feedback", "overridden"):
            return action.tool  # Its step now reads as the call that took its place.
        return purpose_of(action, next((plan for plan in plans if plan.step(action.step)), self.view.plan))


def _endings(state: State, view: RoomView, entries: Sequence[Entry], masker: Masker) -> list[ShownEnding]:
    # Read from the end, since the entries may leave out the room's beginning.
    place, went_on = len(state.earlier), None
    places: dict[int, int | None] = {}
    for entry in reversed(entries):
        event = entry.event
        if type(event) is e.Heard and event.taken_as == "request":
            place, went_on = place - 1, entry.seq
        elif type(event) is e.Spoke:
            went_on = entry.seq
        elif type(event) is e.RoomEnded:
            places.setdefault(place, went_on)
    places.setdefault(place, went_on)
    requests = [*zip(state.earlier, view.earlier, strict=True), (state, None)]
    return [
        ShownEnding(
            place + 1,
            each.ended.status,
            *lead_and_lists(each, masker, with_results=False),
            earlier,
            places[place],
        )
        for place, (each, earlier) in enumerate(requests)
        if each.ended and place in places
    ]


def _cards_accepted(state: State, entries: Sequence[Entry]) -> dict[str, int]:
    """For the calls of a card with several, the event that accepted it."""
    return {
        action: entry.seq
        for entry in entries
        if type(event := entry.event) is e.Decided and event.decision == "accept"
        if (wait := state.asked[event.wait]).others
        for action in wait.actions
    }


def _may_be_retried(tracked: Tracked, state: State) -> bool:
    is_finished = tracked.action.status in ("done", "failed", "undone")
    is_open = not state.ended and tracked.action.effect != "read" if state.gate else state.stage == "approved"
    return is_finished and is_open and not tracked.redo and state.is_latest_try(tracked)


def _plan_before(state: State, masker: Masker) -> tuple[Step, ...]:
    """What to compare the plan with. A repair stays marked, since nobody may have reviewed it."""
    is_news = state.cause in ("repaired", "extended") or (
        state.stage != "approved" and state.cause != "restored"
    )
    is_news = is_news and not (state.gate and state.cause == "given")  # An agent's new plan is no edit.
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

    def shown(step: Step) -> ShownStep:
        status = statuses[step.id]
        note = "" if status in ("done", "undone") else masker.text(state.progress_of(step.id).note)
        return ShownStep(step, status, note, step.id in finished, change(step), old.get(step.id))

    return [shown(step) for step in steps]


_VISIBLE_PARTS = ("words", "tool", "arguments", "when", "for_each", "by", "after")


def _statuses(state: State) -> dict[str, StepStatus]:
    statuses: dict[str, StepStatus] = {**progress_in(state)}
    for wait in state.waiting.values():
        asked_about = (state.actions[wait.action].action.step,) if wait.action else wait.steps
        statuses |= {step_id: "waiting" for step_id in asked_about if statuses.get(step_id) == "pending"}
    in_turn = state.ready_steps if state.plan.is_shared else state.plan.steps
    pending = [step.id for step in in_turn if statuses[step.id] == "pending"]
    if pending and state.status == "working" and state.stage == "approved":
        statuses[pending[0]] = "working"
    return statuses
