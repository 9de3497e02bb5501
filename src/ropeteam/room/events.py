"""Everything that can happen in a room. These are stored, so a released field never changes its meaning."""

from collections.abc import Iterable
from datetime import date
from typing import Any, ClassVar, Literal

from pydantic import Field

from ropeteam.oversight.policy import Policy
from ropeteam.text.speakers import OWNER as OWNER
from ropeteam.text.speakers import TEAMMATE as TEAMMATE
from ropeteam.values.action import Action, Record
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.board import Grounds
from ropeteam.values.finding import Finding
from ropeteam.values.lesson import Lesson
from ropeteam.values.model import Budget, Spending
from ropeteam.values.plan import Plan, Step
from ropeteam.values.settings import Settings
from ropeteam.values.tool import Inquiry, Preview, ToolSpec

EVERYONE = "everyone"
NOBODY = "nobody"

Purpose = Literal["work", "advice", "chat", "group"]
Role = Literal["owner", "member", "observer"]
WaitKind = Literal["plan", "action", "unknown", "question"]
DecisionKind = Literal["accept", "reject", "feedback", "override", "answer", "happened", "retry"]
PlanCause = Literal[
    "given",
    "written",
    "repaired",
    "extended",
    "revised",
    "edited",
    "restored",
    "replaced",
    "reopened",
    "agreed",
]
Rejection = Literal["rejected", "refused", "feedback", "overridden", "withdrawn"]
Outcome = Literal["done", "skipped", "rejected", "failed"]
Ending = Literal["done", "unfinished", "failed", "declined", "stopped"]


class Sources(Frozen):
    """Where a room's tools come from. Files are read again on resume, so no secret of theirs is kept."""

    world: str | None = None
    mcp_files: tuple[str, ...] = ()
    python_files: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    """Names of functions passed to the library, which must be passed again."""
    folder: str
    """Where the room was started, which relative paths in MCP files are read from."""

    @property
    def is_empty(self) -> bool:
        return not (self.world or self.mcp_files or self.python_files or self.functions)


class Wait(Frozen):
    """Something that the room needs from a person. Its id is used once, so a stale decision can't land."""

    id: str
    kind: WaitKind
    reasons: tuple[str, ...]
    action: str | None = None
    others: tuple[str, ...] = ()
    """The step's further calls, which are on the same card as `action`."""
    steps: tuple[str, ...] = ()
    """The steps that a question is for."""
    parameters: tuple[str, ...] = ()
    """The missing values that a question asks for."""
    is_condition: bool = False
    """Whether the question is if a step's condition holds."""
    is_task: bool = False
    """Whether the question is a step for people to do. Its answer is the step's result."""
    members: tuple[str, ...] = ()
    """Whose task it is. With none, it is anyone's."""
    approvals: int = 1
    """How many different people must accept."""
    accepted_by: tuple[str, ...] = ()
    form: ToolSpec | None = Field(default=None, exclude_if=lambda form: form is None)
    """Where the question is from the server of `action`: the fields that it wants."""

    @property
    def actions(self) -> tuple[str, ...]:
        return (self.action, *self.others) if self.action else ()


class Owner(Frozen):
    """A process, told apart from a later one with the same number."""

    machine: str
    pid: int
    born: float


class Attempt(Frozen):
    id: str
    owner: Owner
    deadline: float


class Event(Frozen):
    type: ClassVar[str]
    """The name that it is stored under."""
    version: ClassVar[int] = 1
    interrupts: ClassVar[bool] = True
    """Whether it may have a bearing on the teammate's work in hand, which then starts over."""

    rests_on: Grounds | None = Field(default=None, exclude_if=lambda grounds: grounds is None)
    """What the teammate wrote it from. With None, its words rest on all that came before it."""

    @property
    def audience(self) -> str:
        return EVERYONE


def resting_on(grounds: Grounds | None, events: Iterable[Event]) -> list[Event]:
    """For the teammate's words. The grounds must cover all that its prompt, or its template, was given."""
    return [event.model_copy(update={"rests_on": grounds}) for event in events]


def only(member: str) -> str:
    """The audience of one member. The room's rules and the teammate see the event too."""
    return f"only:{member}"


class ForTeammate(Event):
    """No member sees it."""

    @property
    def audience(self) -> str:
        return only(TEAMMATE)


class RoomOpened(Event):
    type = "room_opened"
    request: str
    today: date
    """What "tomorrow" in the request counts from, however late the room is resumed."""
    sources: Sources
    policy: Policy
    purpose: Purpose = "work"
    """What the room starts with. Only in `work` is the request planned at once."""
    owner_takes_part: bool = True
    """False in a study, where the owner is the researcher: no vote, no position, no step."""


class SettingsChosen(Event):
    type = "settings_chosen"
    settings: Settings
    model: str | None
    """The model's spec. None where the library was handed a model object."""


class ReviewerChosen(Event):
    type = "reviewer_chosen"
    model: str | None
    """The spec of a second model that reviews plans and actions. With None, the room's own does."""


class MemberJoined(Event):
    type = "member_joined"
    interrupts = False
    member: str
    role: Role = "member"


class MemberLeft(Event):
    type = "member_left"
    member: str


class MemberWithdrew(Event):
    """They are out of the room, and the events before this one were rewritten without what they gave."""

    type = "member_withdrew"
    member: str


class Erased(Event):
    """In the place of an event that went with a withdrawal."""

    type = "erased"
    was: str
    """That event's type."""


class ToolsListed(Event):
    type = "tools_listed"
    tools: tuple[ToolSpec, ...]


class ToolsChosen(Event):
    type = "tools_chosen"
    off: tuple[str, ...]


class PlanSet(Event):
    type = "plan_set"
    plan: Plan
    cause: PlanCause
    """`repaired` follows an error, `extended` results, `revised` a person's words, `agreed` the board."""


class LookupAdded(Event):
    """A reading step for a value that another step lacks. It adds no effect, so the plan stays approved."""

    type = "lookup_added"
    step: Step
    before: str


class CallsChosen(Event):
    """The step's calls that are still to be sent are now these, which are proposed next."""

    type = "calls_chosen"
    step: str
    items: tuple[int, ...]


class ItemSkipped(Event):
    type = "item_skipped"
    step: str
    item: int


class Spoke(Event):
    """A person goes on with the conversation."""

    type = "spoke"
    text: str
    today: date
    by: str | None = Field(default=None, exclude_if=lambda by: by is None)
    """Whose words they are, where the teammate took them from the discussion."""


class Heard(Event):
    """What the oldest words that were not yet heard turned out to be."""

    type = "words_heard"
    taken_as: Literal["request", "change", "talk", "dropped"]
    """Words are `dropped` when the room is stopped before they are read."""
    reply: str = ""


class BudgetSet(Event):
    type = "budget_set"
    interrupts = False
    budget: Budget


class ModelUsed(Event):
    type = "model_used"
    interrupts = False
    usage: Spending


class ValuesPrepared(ForTeammate):
    """What the teammate proposes in place of the model's values, for as far as the plan stays this one."""

    type = "values_prepared"
    plan: Plan
    values: dict[str, Arguments]
    """By step."""
    findings: tuple[Finding, ...] = Field(default=(), exclude_if=lambda findings: not findings)
    """What a reviewer found in the plan, when the task was made."""


class RevisionAsked(Event):
    type = "revision_asked"
    text: str
    failed: str | None = None
    """The step whose error `text` is. None where `text` is a person's words."""


class PlanChecked(Event):
    type = "plan_checked"
    plan: Plan
    """The same plan, with a tool chosen for each step that named none."""
    findings: tuple[Finding, ...]


class PlanApproved(Event):
    type = "plan_approved"
    reviewed: bool
    """Whether a person saw it."""


class Asked(Event):
    type = "asked"
    wait: Wait
    preview: Preview | None = None
    other_previews: dict[str, Preview] = Field(default_factory=dict)
    records: dict[str, dict[str, Record]] = Field(
        default_factory=dict, exclude_if=lambda records: not records
    )
    """By action, and then by argument."""


class Decided(Event):
    type = "decided"
    wait: str
    decision: DecisionKind
    digest: str
    """Of the whole decision, to know the same one when it is sent twice."""
    only: tuple[str, ...] | None = None
    """The calls of a card that it is about, where those are not all."""


class Answered(Event):
    type = "answered"
    wait: str
    text: str


class ActionProposed(Event):
    type = "action_proposed"
    action: Action
    ordered_by: str | None = None
    """The person who gave this exact call, which counts as their approval."""
    seen: tuple[str, ...] = ()
    """The reasons for asking that this person had been shown."""
    cautions: tuple[str, ...] = ()
    """Reasons to ask in every mode."""


class ActionCleared(Event):
    """The action may be sent, once."""

    type = "action_cleared"
    action: str
    reasons: tuple[str, ...] = ()


class ActionRejected(Event):
    type = "action_rejected"
    action: str
    why: Rejection
    text: str = ""


class ActionStarted(Event):
    type = "action_started"
    action: str
    attempt: Attempt


class ActionNotSent(Event):
    """The call never left this process, so its approval is unspent."""

    type = "action_not_sent"
    action: str


class ActionFinished(Event):
    type = "action_finished"
    action: str
    result: Json
    is_error: bool = False
    note: str = ""
    beside: tuple[Json, ...] = Field(default=(), exclude_if=lambda blocks: not blocks)
    whole: dict[str, Any] | None = Field(default=None, exclude_if=lambda whole: whole is None)
    """The MCP result as it came, where a gate may have to give it again."""


class ServerAsked(ForTeammate):
    """The attempt is over, and the call is not: its server wants answers first."""

    type = "server_asked"
    action: str
    inquiry: Inquiry
    """People see only the wait. The server's state is for the server alone."""


class ServerAnswered(Event):
    type = "server_answered"
    action: str
    values: Arguments | None
    """For its next open question. None declines."""


class ActionUnknown(Event):
    type = "action_unknown"
    action: str
    reason: str


class RetryAsked(Event):
    """A person saw a result and wants the step proposed again."""

    type = "retry_asked"
    action: str
    text: str


class ConditionMet(Event):
    type = "condition_met"
    step: str


class StepEnded(Event):
    type = "step_ended"
    step: str
    outcome: Outcome
    note: str = ""
    """Why it was not done. For an answer step, the answer."""


class TasksHanded(Event):
    """Tasks change hands. That adds no effect, so the plan stays approved."""

    type = "tasks_handed"
    by: dict[str, tuple[str, ...]]


class WorldChanged(Event):
    type = "world_changed"
    state: Json

    @property
    def audience(self) -> str:
        return NOBODY  # A world's state holds its passwords, and what its tools have not yet told.


class Noted(Event):
    type = "noted"
    interrupts = False
    text: str


class Confided(Noted):
    """A note for one member's eyes."""

    type = "confided"
    member: str
    kept: str | None = Field(default=None, exclude_if=lambda lesson: lesson is None)
    """The id of the lesson, or of the cancellation, that it announces."""
    dropped: str | None = Field(default=None, exclude_if=lambda lesson: lesson is None)
    """The id of the lesson whose undoing it announces."""
    cancellation: Lesson | None = Field(default=None, exclude_if=lambda words: words is None)
    """Words that only cancelled the lessons in its `replaced`. Those are kept nowhere else."""

    @property
    def audience(self) -> str:
        return only(self.member)


class MayTeach(ForTeammate):
    """A member's words, which the teammate has yet to read for lessons."""

    type = "may_teach"
    member: str
    text: str
    tool: str | None = None
    """That of the action which they correct."""


class LessonsRead(ForTeammate):
    """The oldest such words of a member have been read, or were dropped by a stop."""

    type = "lessons_read"
    member: str


class Paused(Event):
    type = "paused"
    reason: str
    held: bool = False
    """Whether a person ordered it. Then it holds until someone resumes, and not just until the next try."""


class Resumed(Event):
    type = "resumed"


class Restored(Event):
    """The room came back from a backup, and whatever it does next it may have done before."""

    type = "restored"


class RoomEnded(Event):
    type = "room_ended"
    version = 2
    status: Ending
    reason: str = ""
    outcome: str = ""
    """The model's sentence or two for the person."""
    is_checked: bool = False
    """Whether the model was asked if the request is met."""
    told_by_steps: bool = False
    """In version 1, people were shown each call under its step's words, and such rooms still read so."""
