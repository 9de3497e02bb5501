"""A room's log told in words: who did what, and when."""

from collections.abc import Sequence
from typing import NamedTuple

from ropeteam.room import events as e
from ropeteam.room.advice import view as advice
from ropeteam.room.ballots import view as ballots
from ropeteam.room.discussion import view as discussion
from ropeteam.room.facilitation import view as facilitation
from ropeteam.room.gate import events as gate
from ropeteam.room.log import Entry
from ropeteam.room.state import State
from ropeteam.room.team import view as team
from ropeteam.room.views.view import without_folders
from ropeteam.room.views.wording import Kind, Told
from ropeteam.text.masking import Masker
from ropeteam.text.results import as_text
from ropeteam.text.words import counted


class Moment(NamedTuple):
    seq: int
    at: float
    actor: str
    kind: Kind
    deed: str
    """What the actor did, to follow their name: "accepted the plan"."""
    quote: str = ""
    about: str | None = None
    """The action that it brings in or accepts, the wait of a question, or a lesson kept or dropped."""


_PLAN_DEEDS: dict[e.PlanCause, str] = {
    "given": "gave a plan of {}",
    "written": "wrote a plan of {}",
    "repaired": "revised the plan after an error",
    "extended": "added to the plan, after seeing the results",
    "revised": "revised the plan",
    "edited": "edited the plan",
    "restored": "undid the last edit",
    "replaced": "replaced the plan with one of {}",
    "reopened": "returned to the plan",
    "agreed": "made a plan of {} from the board",
}
_DECISION_DEEDS: dict[e.DecisionKind, str] = {
    "accept": "accepted",
    "reject": "rejected",
    "feedback": "gave feedback on",
    "override": "overrode",
    "answer": "answered",
    "happened": "confirmed the outcome of",
    "retry": "ordered a retry of",
}
_ENDINGS: dict[e.Ending, str] = {
    "done": "finished",
    "unfinished": "stopped short of the request",
    "failed": "could not finish",
    "declined": "declined to go on",
    "stopped": "stopped the room",
}

_ON_BEHALF = (e.Answered, e.RevisionAsked, e.ActionRejected)


def story_of(entries: Sequence[Entry], state: State, masker: Masker) -> list[Moment]:
    story = []
    for entry in entries:
        event = entry.event
        told = _of_room(event, state) or _of_plan(event) or _of_decision(event, state) or _of_gate(event)
        if isinstance(event, e.MemberLeft) and event.member == entry.actor:
            told = Told("news", "left the room")
        if entry.actor == e.TEAMMATE and told and told.kind == "said" and isinstance(event, _ON_BEHALF):
            continue  # It only acts on a person's words, which the story has already quoted.
        if told := told or _of_parts(event, state):
            # Whom a deed was done for needs saying only if it is someone else.
            deed, quote = masker.text(told.deed.removesuffix(f" for {entry.actor}")), masker.text(told.quote)
            story.append(Moment(entry.seq, entry.at, entry.actor, told.kind, deed, quote, told.about))
    return story


def _of_parts(event: e.Event, state: State) -> Told | None:
    tellings = (part.told(event, state) for part in (advice, discussion, facilitation, team, ballots))
    return next(filter(None, tellings), None)


def _of_room(event: e.Event, state: State) -> Told | None:
    match event:
        case e.RoomOpened():
            return Told("said", "opened the room", event.request)
        case e.SettingsChosen(settings=settings):
            off = "".join(f", {name} off" for name, value in settings if value is False)
            modes = f"planning {settings.planning}, execution {settings.execution}"
            return Told("routine", f"chose the model and settings: {modes}{off}")
        case e.ReviewerChosen():
            return Told("routine", "chose the reviewer")
        case e.ToolsListed():
            return Told("routine", f"listed {counted(len(event.tools), 'tool')}")
        case e.ToolsChosen():
            return Told("news", f"turned off {', '.join(event.off)}" if event.off else "turned all tools on")
        case e.MemberJoined():
            role = "an observer" if event.role == "observer" else "a member"
            return Told("news", f"invited {event.member} as {role}")
        case e.MemberLeft():
            return Told("news", f"revoked the invitation of {event.member}")
        case e.MemberWithdrew():
            return Told("news", f"erased all that {event.member} gave, who withdrew")
        case e.Spoke(by=str(member)):
            return Told("news", f"took up a request of {state.called(member)}", event.text)
        case e.Spoke():
            return Told("said", "said", event.text)
        case e.Heard(taken_as="talk"):
            return Told("said", "replied, with no action", event.reply)
        case e.Heard(taken_as="request"):
            return Told("routine", "took that as a new request")
        case e.Heard(taken_as="dropped"):
            return Told("news", "stopped the teammate before it had read a message")
        case e.BudgetSet(budget=budget):
            limits = [f"${budget.dollars:g}"] if budget.dollars else []
            limits += [counted(budget.tokens, "token")] if budget.tokens else []
            return Told("routine", f"set the budget to {' and '.join(limits) or 'no limit'}")
        case e.Confided(kept=str(lesson)):
            return Told("news", "noted", event.text, f"kept:{lesson}")
        case e.Confided(dropped=str(lesson)):
            return Told("news", "noted", event.text, f"dropped:{lesson}")
        case e.Noted():
            return Told("news", "noted", event.text)
        case e.Paused(held=True):
            return Told("news", "paused the room")
        case e.Paused():
            return Told("routine", "paused", without_folders(event.reason, state))
        case e.Resumed():
            return Told("news", "resumed the room")
        case e.Restored():
            return Told("news", "took the room up from a backup")
        case e.RoomEnded(status="stopped"):
            return Told("news", _ENDINGS["stopped"])
        case e.RoomEnded():
            return Told("routine", _ENDINGS[event.status], f"{event.outcome} {event.reason}".strip())
    return None


def _of_plan(event: e.Event) -> Told | None:
    match event:
        case e.PlanSet():
            return Told("news", _PLAN_DEEDS[event.cause].format(counted(len(event.plan.steps), "step")))
        case e.LookupAdded():
            return Told("news", f"added a look-up with {event.step.tool}")
        case e.RevisionAsked():
            return None if event.failed else Told("said", "asked to change the plan", event.text)
        case e.PlanChecked():
            flaws = "\n".join(finding.message for finding in event.findings)
            return Told("routine", f"checked the plan: {counted(len(event.findings), 'finding')}", flaws)
        case e.PlanApproved(reviewed=False):
            return Told("routine", "took up the plan without a review")
        case e.TasksHanded():
            handed = (f"'{step}' to {', '.join(by) or 'anyone'}" for step, by in event.by.items())
            return Told("routine", f"handed {'; '.join(handed)}")
        case e.StepEnded():
            return Told("routine", f"ended step '{event.step}' as {event.outcome}", event.note)
    return None


def _of_decision(event: e.Event, state: State) -> Told | None:
    def named(action: str) -> str:
        return f"{action} ({state.actions[action].action.tool})"

    match event:
        case e.Asked(wait=wait):
            about = ", ".join(map(named, wait.actions)) or "the plan"
            if wait.kind == "question":
                deed = "handed out" if wait.is_task else "asked"
                return Told("said", deed, "\n".join(wait.reasons), wait.id)
            return Told("routine", f"asked about {about}", " ".join(wait.reasons))
        case e.Decided():
            wait = state.asked[event.wait]
            about = ", ".join(map(named, wait.actions if event.only is None else event.only))
            about = f"the question in {about}" if wait.form else about
            about = about or ("none of the calls" if wait.action else f"the {wait.kind}")
            if event.decision in ("feedback", "answer"):
                return None  # The next event quotes it.
            accepted = wait.action if event.decision == "accept" else None
            return Told("news", f"{_DECISION_DEEDS[event.decision]} {about}", about=accepted)
        case e.Answered():
            wait = state.asked[event.wait]
            deed = f"finished step '{wait.steps[0]}'" if wait.is_task else "answered"
            return Told("said", deed, event.text)
        case e.ServerAnswered(values=None):
            return Told("routine", f"declined the question in {named(event.action)}")
        case e.ServerAnswered():
            answer = as_text(event.values or "yes")
            return Told("said", f"answered the question in {named(event.action)}", answer)
        case e.ActionProposed(action=action):
            deed = "ordered" if event.ordered_by else "proposed"
            return Told("action", f"{deed} {named(action.id)}", about=action.id)
        case e.ActionCleared():
            return Told("routine", f"cleared {named(event.action)} to be sent", " ".join(event.reasons))
        case e.ActionRejected(why="feedback"):
            return Told("said", f"gave feedback on {named(event.action)}", event.text)
        case e.ActionRejected():
            return Told("routine", f"marked {named(event.action)} as {event.why}", event.text)
        case e.ActionStarted():
            return Told("routine", f"sent {named(event.action)}")
        case e.ActionNotSent():
            return Told("routine", f"could not send {named(event.action)}")
        case e.ActionFinished():
            outcome = "error" if event.is_error else "result"
            return Told("routine", f"logged the {outcome} of {named(event.action)}")
        case e.ActionUnknown():
            return Told("routine", f"got no result for {named(event.action)}", event.reason)
        case e.RetryAsked():
            deed = f"asked to try {named(event.action)} again"
            return Told("said" if event.text else "news", deed, event.text)
    return None


def _of_gate(event: e.Event) -> Told | None:
    match event:
        case gate.GateOpened():
            return Told("news", "put a gate in front of an agent", event.caller)
        case gate.RequestGiven():
            return Told("said", "gave the request", event.text)
        case gate.PlanProposed():
            return Told("news", "took that plan from the agent")
        case gate.PlanRejected(text=text) if text:
            return Told("said", "gave the reason", text)
        case gate.PlanExpired():
            return Told("news", "let the plan's approval expire")
        case gate.AgentTold():
            return Told("routine", f"told the agent why {event.action} was turned down")
    return None
