"""What a room's log adds up to."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, Protocol, cast

from ropeteam.room.advice.state import AdviceState
from ropeteam.room.ballots.state import BallotsState
from ropeteam.room.discussion.state import DiscussionState
from ropeteam.room.events import (
    OWNER,
    TEAMMATE,
    ActionProposed,
    Attempt,
    Decided,
    Ending,
    MayTeach,
    Outcome,
    PlanCause,
    Rejection,
    RevisionAsked,
    Role,
    RoomEnded,
    RoomOpened,
    Spoke,
    ValuesPrepared,
    Wait,
)
from ropeteam.room.facilitation.state import FacilitationState
from ropeteam.room.gate.state import GateState
from ropeteam.room.indexes import RARE_STATUSES, Outline, Secrets, call_key
from ropeteam.room.team.state import TeamState
from ropeteam.text.masking import secrets_in_text
from ropeteam.text.results import roots_in, steps_used_by
from ropeteam.text.speakers import name_key
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json
from ropeteam.values.finding import Finding
from ropeteam.values.model import Budget, Spending
from ropeteam.values.origin import Correction, Evidence, StepResult
from ropeteam.values.plan import Plan, Step
from ropeteam.values.settings import Settings
from ropeteam.values.tool import Inquiry, ServerQuestion, ToolSpec

Status = Literal["working", "waiting", "paused"] | Ending
Stage = Literal["unplanned", "unchecked", "checked", "approved"]


class Part(Protocol):
    """A part's share of the state."""

    @property
    def is_due(self) -> bool:
        """Whether the teammate has something to do here."""

    @property
    def need(self) -> str:
        """What people are awaited for, in a line that every member may read. Empty if nothing."""


@dataclass(frozen=True)
class Tracked:
    """An action, with what the rules need to know about it."""

    action: Action
    proposal: ActionProposed
    cleared: bool = False
    accepted_by: tuple[str, ...] = ()
    attempt: Attempt | None = None
    rejection: Rejection | None = None
    redo: bool = False
    """Whether its step wants another proposal in its place."""
    feedback: str = ""
    inquiries: tuple[Inquiry, ...] = ()
    """What its server has asked in mid-call."""
    whole: dict[str, Any] | None = None

    @property
    def is_held_by_question(self) -> bool:
        """Whether it was sent, and no process has it in hand until its server's question is answered."""
        return self.action.status == "started" and self.attempt is None

    @property
    def answers(self) -> list[tuple[ServerQuestion, Arguments | None]]:
        return [
            pair
            for each in self.inquiries
            for pair in zip(each.questions.values(), each.answers, strict=False)
        ]


@dataclass(frozen=True)
class Progress:
    """How far one step has come."""

    actions: tuple[str, ...] = ()
    condition_met: bool = False
    answers: tuple[tuple[Wait, str], ...] = ()
    outcome: Outcome | None = None
    note: str = ""
    items: tuple[int, ...] | None = None
    """The calls that the model last chose for it, where that was not just one."""
    skipped: tuple[int, ...] = ()
    """The items of its loop that need no call."""
    lookups: tuple[str, ...] = ()
    """The steps that were added to find its values."""


@dataclass(frozen=True)
class Words:
    """Something that a person said after the room's first request."""

    by: str
    spoke: Spoke
    reply: str = ""
    is_from_backup: bool = False


_NOT_BEGUN = Progress()


@dataclass(frozen=True)
class State:
    room: str
    opened: RoomOpened
    viewer: str = TEAMMATE
    """Whose projection this is. The teammate's holds private events too."""
    seq: int = 1
    owner_name: str = ""
    """No part of the fold: the log looks it up, since a new name holds in every room."""
    settings: Settings = field(default_factory=Settings)
    model: str | None = None
    reviewer: str | None = None
    members: Mapping[str, Role] = field(default_factory=lambda: {OWNER: "owner"})
    tools: Mapping[str, ToolSpec] = field(default_factory=dict)
    tools_off: tuple[str, ...] = ()

    usage: Spending = field(default_factory=Spending)
    budget: Budget = field(default_factory=Budget)

    earlier: Sequence["State"] = ()
    """Each finished request as it was left, with only its own actions. The plan below is the latest one's."""
    follow_up: Words | None = None
    """The latest request, unless that is the first."""
    first_action: int = 1
    """The number of its first action."""
    unheard: tuple[Words, ...] = ()
    talk: tuple[Words, ...] = ()
    """What was said since the latest request and only got a reply."""
    reply: str | None = None
    """The latest of those replies, until the work moves on."""

    plan: Plan = field(default_factory=lambda: Plan(steps=()))
    plan_version: int = 0
    previous_plan: Plan | None = None
    """What the latest change was made to."""
    former_steps: Sequence[Step] = ()
    """Steps that have left the plan. The history still shows them, so their secrets stay secret."""
    cause: PlanCause = "given"
    stage: Stage = "unplanned"
    findings: tuple[Finding, ...] = ()
    earlier_plans: Sequence[Plan] = ()
    """What `undo` of an edit goes back to, newest last."""
    approved_plan: Plan | None = None
    bindings: Mapping[str, str] = field(default_factory=dict)
    """Tools' fingerprints when the plan was last checked."""
    reviewed: Mapping[str, tuple[Step, str | None]] = field(default_factory=dict)
    """Steps as a person accepted them, each with its tool's fingerprint."""
    seen_findings: tuple[Finding, ...] = ()
    revision: RevisionAsked | None = None
    repairs: int = 0
    extensions: int = 0
    reworded: frozenset[str] = frozenset()
    """Steps whose words have changed since their tool and values were checked."""
    was_edited: bool = False
    teammate_planned: bool = False
    prepared: ValuesPrepared | None = None

    progress: Mapping[str, Progress] = field(default_factory=dict)
    actions: Mapping[str, Tracked] = field(default_factory=dict)
    said: tuple[str, ...] = ()
    corrections: tuple[Correction, ...] = ()

    waiting: Mapping[str, Wait] = field(default_factory=dict)
    asked: Mapping[str, Wait] = field(default_factory=dict)
    """Every wait so far, open or not."""
    decisions: Sequence[tuple[str, Decided]] = ()
    notes: tuple[str, ...] = ()
    may_teach: tuple[MayTeach, ...] = ()
    paused: str | None = None
    is_held: bool = False
    may_have_gone_on: bool = False
    """Whether it came back from a backup that may lack calls which it sent."""
    ended: RoomEnded | None = None
    reopened_from: RoomEnded | None = None
    """How the request had ended, until its plan is approved again."""

    advice: AdviceState = field(default_factory=AdviceState)
    discussion: DiscussionState = field(default_factory=DiscussionState)
    facilitation: FacilitationState = field(default_factory=FacilitationState)
    team: TeamState = field(default_factory=TeamState)
    ballots: BallotsState = field(default_factory=BallotsState)
    gate: GateState | None = None
    """Where another agent chooses the calls."""

    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of `tools`, by name."""
    outline: Outline = field(default_factory=Outline)
    turn: int = 0
    """The place of the first step that is open or has failed."""
    rare: tuple[str, ...] = ()
    """The actions with a rare status, oldest first."""
    by_call: Mapping[Hashable, tuple[str, ...]] = field(default_factory=dict)
    secrets: Secrets = field(default_factory=Secrets)
    shown: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)
    """No part of the state: what `each_shown` and `evidence` remember, handed on to the next state."""

    def __post_init__(self) -> None:
        # The opening is not folded, and its request is shown before any other event is.
        given = self.secrets.values | secrets_in_text(self.opened.request)
        object.__setattr__(self, "secrets", Secrets(self.secrets.names, given))

    @property
    def request(self) -> str:
        if self.gate and self.gate.request:
            return self.gate.request
        return self.follow_up.spoke.text if self.follow_up else self.opened.request

    @property
    def today(self) -> date:
        return self.follow_up.spoke.today if self.follow_up else self.opened.today

    @property
    def earlier_step_ids(self) -> set[str]:
        return {step.id for each in self.earlier for step in (*each.plan.steps, *each.former_steps)}

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.advice, self.discussion, self.facilitation, self.team, self.ballots

    @property
    def people(self) -> tuple[str, ...]:
        """The members who take part: no observer, and no owner who only hosts."""
        apart = ("observer",) if self.opened.owner_takes_part else ("observer", "owner")
        return tuple(name for name, role in self.members.items() if role not in apart)

    @property
    def owner_called(self) -> str:
        """Their name, told apart from a namesake's. Empty while they have given none."""
        names = map(name_key, (*self.members, *self.team.profiles))
        is_shared = self.owner_name and name_key(self.owner_name) in names
        return f"{self.owner_name} (owner)" if is_shared else self.owner_name

    def called(self, member: str) -> str:
        """What readers call a member, or an actor. In events the owner is always `owner`."""
        return (member == OWNER and self.owner_called) or member

    @property
    def is_stopped(self) -> bool:
        return self.ended is not None and self.ended.status == "stopped"

    @property
    def wants_plan(self) -> bool:
        """A room that opened for something else has plan work only once it is given a plan."""
        return self.opened.purpose == "work" or self.stage != "unplanned"

    @property
    def status(self) -> Status:
        if self.paused is not None:
            return "paused"
        if self.unheard and not self.is_stopped:
            return "working"
        if any(not wait.is_task for wait in self.waiting.values()):
            return "waiting"
        if not self.is_stopped and any(part.is_due for part in self.parts):
            return "working"
        if self.waiting:
            return "working" if self.ready_steps else "waiting"
        if not self.is_stopped and any(part.need for part in self.parts):
            return "waiting"
        if self.gate and not self.ended:  # Nobody knows whether its agent will call again.
            is_busy = self.with_status("started") or (self.stage == "unchecked" and not self.revision)
            return "working" if is_busy else "done"
        if not self.wants_plan and not self.ended:
            return "done" if self.opened.purpose == "advice" or self.facilitation.record else "waiting"
        return self.ended.status if self.ended and not self.with_status("proposed", "started") else "working"

    @property
    def ready_steps(self) -> list[Step]:
        """The open steps that wait for no other, and that no open question is about."""
        asked = {step_id for wait in self.waiting.values() for step_id in wait.steps}
        unended: dict[str, Step] = {}
        ready = []
        for step in self.plan.steps[self.turn :]:
            if self.progress_of(step.id).outcome is None:
                if step.id not in asked and not (unended and self._waits_for(step, unended)):
                    ready.append(step)
                if not self.outline.is_shared:
                    break
                unended[step.id] = step
        return ready

    def _waits_for(self, step: Step, earlier: Mapping[str, Step]) -> bool:
        if step.after is None or earlier.keys() & step.after:
            return True
        required = self.tools[step.tool].requires if step.tool and step.tool in self.tools else ()
        uses = steps_used_by(step, earlier) or roots_in(step.words, earlier)
        return bool(uses) or any(each.tool in required for each in earlier.values())

    @property
    def tools_on(self) -> list[ToolSpec]:
        return [tool for name, tool in self.tools.items() if name not in self.tools_off]

    @property
    def next_action_id(self) -> str:
        return f"a{len(self.actions) + 1}"

    @property
    def next_wait_id(self) -> str:
        return f"w{len(self.asked) + 1}"

    def with_status(self, *statuses: str) -> list[Tracked]:
        """Of the latest request."""
        among: Iterable[str] = self.rare if RARE_STATUSES.issuperset(statuses) else self.actions
        if self.first_action > 1:
            among = (each for each in among if int(each[1:]) >= self.first_action)
        return [tracked for each in among if (tracked := self.actions[each]).action.status in statuses]

    @property
    def is_in_doubt(self) -> bool:
        """Whether a call is out, or a person has yet to say if one happened."""
        is_unknown = any(wait.kind == "unknown" for wait in self.waiting.values())
        return is_unknown or bool(self.with_status("started"))

    def with_call_of(self, action: Action) -> list[Action]:
        """The actions with the same tool and arguments, oldest first."""
        alike = (self.actions[each].action for each in self.by_call.get(call_key(action), ()))
        return [each for each in alike if each.arguments == action.arguments]

    def step(self, step_id: str) -> Step | None:
        place = self.outline.places.get(step_id)
        return None if place is None else self.plan.steps[place]

    def wait_for(self, action_id: str) -> Wait | None:
        return next((wait for wait in self.waiting.values() if action_id in wait.actions), None)

    def progress_of(self, step_id: str) -> Progress:
        return self.progress.get(step_id, _NOT_BEGUN)

    def is_lookup(self, step_id: str) -> bool:
        return any(step_id in progress.lookups for progress in self.progress.values())

    def tries(self, step_id: str, item: int | None) -> list[Tracked]:
        """The actions for one call of a step, oldest first."""
        of_step = (self.actions[action_id] for action_id in self.progress_of(step_id).actions)
        return [each for each in of_step if each.action.item == item and each.rejection != "withdrawn"]

    def latest_tries(self, step_id: str) -> dict[int | None, Tracked]:
        """The last of `tries`, for each call of a step."""
        of_step = map(self.actions.__getitem__, self.progress_of(step_id).actions)
        return {each.action.item: each for each in of_step if each.rejection != "withdrawn"}

    def is_latest_try(self, tracked: Tracked) -> bool:
        return self.tries(tracked.action.step, tracked.action.item)[-1:] == [tracked]

    @property
    def finished_steps(self) -> set[str]:
        """Steps that have, or may have, happened. Edits can't touch them, and they never start over."""
        calls = (each.action for each in self.with_status("started", "done", "unknown", "undone"))
        sent = {each.step for each in calls if not each.undoes}
        return sent | {step_id for step_id, progress in self.progress.items() if progress.outcome == "done"}

    @property
    def finished_tasks(self) -> list[Step]:
        tasks = (step for step in self.plan.steps if step.kind == "task")
        return [step for step in tasks if self.progress_of(step.id).outcome == "done"]

    def results_of(self, step_id: str) -> list[Action]:
        """The latest finished action for each call of a step."""
        of_step = (self.actions[action_id].action for action_id in self.progress_of(step_id).actions)
        return list({each.item: each for each in of_step if each.status in ("done", "undone")}.values())

    @property
    def results(self) -> Mapping[str, Json]:
        """What `{{step}}` stands for, for each step that is done."""
        return _Results(self)

    @property
    def evidence(self) -> Evidence:
        results: list[StepResult] = []
        for step in self.plan.steps:
            results += map(self._as_evidence, self.results_of(step.id))
            progress = self.progress_of(step.id)
            if step.kind in ("question", "task") and progress.outcome == "done":
                asked: dict[str, Json] = {"question": step.text}
                results.append(StepResult(step=step.id, tool="ask", arguments=asked, value=progress.note))
        return Evidence(
            request=self.request,
            today=self.today,
            earlier=tuple(each.evidence for each in self.earlier),
            said=self.said,
            results=tuple(results),
            corrections=self.corrections,
        )

    def _as_evidence(self, action: Action) -> StepResult:
        """Kept, since every card is checked against all the results before it."""
        made_from, result = self.shown.get(action.id, (None, None))
        if result is None or made_from is not action:
            given = tuple(n for n, each in action.origins.items() if each.source in ("request", "person"))
            result = StepResult(
                step=action.step,
                tool=action.tool,
                arguments=action.arguments,
                value=action.readable_result,
                given=given,
            )
            self.shown[action.id] = action, result
        return cast(StepResult, result)

    def is_as_prepared(self, step: Step) -> bool:
        """Whether it is a step of a study's prepared plan, and neither it nor one before it has changed."""
        for ours, prepared in zip(
            self.plan.steps, self.prepared.plan.steps if self.prepared else (), strict=False
        ):
            if ours != prepared or ours.id == step.id:
                return ours == prepared
        return False

    def as_prepared(self, step: Step) -> Step:
        """The step with its prepared values, where those still hold."""
        if self.prepared and step.id in self.prepared.values and self.is_as_prepared(step):
            return step.model_copy(update={"arguments": self.prepared.values[step.id]})
        return step

    def was_accepted(self, action: Action) -> bool:
        """Whether a person accepted a plan that showed this tool with exactly these values."""
        step = self.step(action.step)
        as_reviewed = step is not None and self.reviewed.get(step.id) == (step, action.binding)
        return bool(as_reviewed and step and not step.for_each and step.arguments == action.arguments)

    def needs_model(self, step: Step) -> bool:
        """Whether the model has a say in a step's arguments."""
        tool = self.tools.get(step.tool or "")
        open_ended = step.chooses or (self.teammate_planned and step.author == "teammate")
        if tool is None or not (open_ended or any(name not in step.arguments for name in tool.required)):
            return False
        is_open = step.chooses and tool.effect != "read"  # If only whether to call it at all.
        return (is_open or bool(tool.properties.keys() - step.fixed.keys())) and self.as_prepared(
            step
        ) is step

    @property
    def uses_model(self) -> bool:
        return not self.gate and (self.teammate_planned or any(map(self.needs_model, self.plan.steps)))


class _Results(Mapping[str, Json]):
    """Each result is gathered only when it is asked for."""

    def __init__(self, state: State) -> None:
        self._state = state

    def __contains__(self, step_id: object) -> bool:
        state = self._state
        return step_id in state.outline.places and state.progress_of(str(step_id)).outcome == "done"

    def __getitem__(self, step_id: str) -> Json:
        step = self._state.step(step_id)
        if step is None or step_id not in self:
            raise KeyError(step_id)
        values = [action.result for action in self._state.results_of(step_id)]
        return (
            values
            if step.for_each or len(values) > 1
            else values[0]
            if values
            else self._state.progress_of(step_id).note
        )

    def __iter__(self) -> Iterator[str]:
        return (step.id for step in self._state.plan.steps if step.id in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
