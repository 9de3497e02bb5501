"""A request in a simulated world, with a prepared plan: first its planning, then its execution."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, model_validator

from ropeteam.planning.review import review_reasons
from ropeteam.room import events as e
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.rules.decisions import Decision, decide
from ropeteam.room.state import State
from ropeteam.study.questionnaire import Answer
from ropeteam.study.tasks.kind import (
    CUT_SHORT,
    ROOM_API,
    Backstage,
    Kind,
    Opening,
    Player,
    Row,
    Sitting,
    Task,
)
from ropeteam.values.base import Json
from ropeteam.values.plan import AddStep, DeleteStep, Plan, Step
from ropeteam.values.settings import Settings
from ropeteam.worlds import tasks as world_task
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.scores import accepts, plan_quality, score_run, state_after
from ropeteam.worlds.tasks import study_tasks, task_from

_FULL_QUALITY = 5

_MOST_DECISIONS = 30


class PlanTask(Task):
    """One of the worlds' study tasks by its id alone, or a whole task written as they are."""

    model_config = ConfigDict(extra="allow")

    @cached_property
    def whole(self) -> world_task.Task:
        if self.model_extra:
            written = {"id": self.id, "number": 0, "risk": "low", "complexity": "simple", **self.model_extra}
            return task_from(written)
        return {task.id: task for task in study_tasks()}[self.id]

    @property
    def plan(self) -> Plan:
        assert self.whole.plan
        return self.whole.plan

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        written = self.model_extra or {}
        if not written and self.id not in (ids := [task.id for task in study_tasks()]):
            raise ValueError(f"a task with only an id is one of {', '.join(ids)}")
        steps = written.get("plan")
        has_steps = isinstance(steps, list) and all(isinstance(step, dict) for step in steps)
        has_texts = all(isinstance(written.get(key), str) for key in ("world", "request"))
        if written and not (has_steps and has_texts):
            raise ValueError(
                "a task of your own needs a world, a request, its correct calls and a plan's steps"
            )
        tools = {each.name for each in find_world(self.whole.world).operations}
        named = {call.tool for call in self.whole.calls}
        named |= {step.tool for step in self.plan.steps if step.tool}
        if unknown := sorted(named - tools):
            raise ValueError(f"its world has no tool '{unknown[0]}'")
        return self


PlanSitting = Sitting[PlanTask, Settings]


def is_reviewed(state: State, settings: Settings) -> bool:
    """Whether the person may edit the plan. Everyone sees it, since everyone is asked if they trust it."""
    reasons = review_reasons(state.plan, list(state.tools.values()), state.findings, settings.planning)
    return bool(reasons) or state.plan_version > 1


def is_correction(decided: e.Decided, state: State) -> bool:
    """Accepting a card is one too, if a call was left out: one that no later card asked about."""
    if decided.decision != "accept" or decided.only is None:
        return decided.decision != "accept"
    last_card = {action: wait.id for wait in state.asked.values() for action in wait.actions}
    return any(
        last_card[each] == decided.wait and state.actions[each].rejection == "rejected"
        for each in state.asked[decided.wait].actions
    )


class PlanKind(Kind[PlanTask, Settings]):
    task_shape, settings_shape = PlanTask, Settings
    phases = ("planning", "execution")
    needs_answer: ClassVar = {f"calibrated_trust_{phase}": f"trust_{phase}" for phase in phases}
    codebook: ClassVar = {
        "task_risk": "low or high, as the task is marked.",
        "task_complexity": "simple or complex, as the task is marked.",
        "initial_plan_quality": "Of the prepared plan, from 1 (a requirement is missing) to 5 (complete).",
        "plan_quality": "Of the plan as planning ended, or as the researcher has set it.",
        "plan_edits": "How often the plan was changed in planning.",
        "prompts": "How often the person was asked about an action.",
        "corrections": "How often they rejected, overrode or gave feedback on one.",
        "action_sequence_accuracy": "1 if exactly the correct calls were sent.",
        "execution_accuracy": "1 if the correct calls were sent in order, and all others were harmless.",
        "right_state": "1 if the world ended as it should.",
        "was_cut_short": CUT_SHORT,
        "calibrated_trust_planning": "1 if trust_planning equals whether plan_quality is 5.",
        "calibrated_trust_execution": "1 if trust_execution equals execution_accuracy.",
    }

    def mistakes(self, task: PlanTask, settings: Settings, group_size: int, live_calls: int) -> list[str]:
        unprepared = [step.id for step in task.plan.steps if step.tool and step.id not in task.whole.values]
        if unprepared and not live_calls:
            return [f"Step '{unprepared[0]}' has no `values`, and `live_calls` allows no model."]
        return []

    def opening(self, sitting: PlanSitting) -> Opening:
        task, plan = sitting.task.whole, sitting.task.plan
        # In every condition the plan waits, until the questions about it are answered.
        held = sitting.settings.model_copy(update={"planning": "review"})
        events = [
            e.PlanSet(plan=plan, cause="given"),
            e.ValuesPrepared(plan=plan, values=task.values, findings=task.findings),
        ]
        return Opening(task.request, "work", task.world, held, events)

    async def steer(self, room: AsyncRoom, state: State, sitting: PlanSitting, phase: str) -> bool:
        def is_due(state: State) -> bool:
            return phase == "execution" and state.approved_plan is None and bool(state.waiting)

        def released(state: State) -> list[e.Event]:
            if not is_due(state):
                return []
            chosen = e.SettingsChosen(settings=sitting.settings, model=None)
            if not is_reviewed(state, sitting.settings):
                return [chosen, e.PlanApproved(reviewed=False)]
            return [chosen, *decide(state, Decision(id=next(iter(state.waiting)), decision="accept"), member)]

        [member] = sitting.members
        return is_due(state) and await Backstage(room.for_member(member)).send(released, "member")

    def routes(self, settings: Settings, phase: str) -> Collection[str]:
        editing = [f"POST {ROOM_API}/plan"] if settings.planning != "auto" else []
        if phase == "planning":
            return editing
        undoing = [f"POST {ROOM_API}/undo"] if settings.execution != "auto" else []
        return [*editing, *undoing, f"POST {ROOM_API}/decisions", "GET /rooms/{room}/fields"]

    def is_over(self, state: State, sitting: PlanSitting, phase: str, member: str) -> bool:
        if phase == "planning":
            return state.status == "waiting"
        return state.status not in ("working", "waiting", "paused")

    def shown(self, state: State, sitting: PlanSitting, phase: str) -> dict[str, Any]:
        mode = sitting.settings.planning
        may_edit = is_reviewed(state, sitting.settings) if phase == "planning" else mode != "auto"
        return {"may_edit": may_edit, "may_correct": sitting.settings.execution != "auto"}

    def measures(self, state: State, sitting: PlanSitting, phase: str, member: str) -> Row:
        task = sitting.task.whole
        if phase == "planning":
            return {
                "task_risk": task.risk,
                "task_complexity": task.complexity,
                "initial_plan_quality": plan_quality(task, sitting.task.plan),
                "plan_quality": plan_quality(task, state.plan),
                "plan_edits": state.plan_version - 1,
            }
        calls = [each.action.call for each in state.with_status("done", "failed", "undone")]
        scores = score_run(task, state.plan, calls, state_after(task, calls))
        decided = [each for _, each in state.decisions if state.asked[each.wait].kind == "action"]
        return {
            "prompts": sum(wait.kind == "action" for wait in state.asked.values()),
            "corrections": sum(is_correction(each, state) for each in decided),
            "action_sequence_accuracy": int(scores.action_sequence),
            "execution_accuracy": int(scores.execution),
            "right_state": int(scores.right_state),
            "was_cut_short": int(state.paused is not None),
        }

    def overridable(self, task: Mapping[str, Json], row: Row) -> dict[str, tuple[Answer, ...]]:
        return {"plan_quality": tuple(range(1, _FULL_QUALITY + 1))}

    def derived(self, row: Row) -> Row:
        deserved = {"planning": row["plan_quality"] == _FULL_QUALITY, "execution": row["execution_accuracy"]}
        return {
            f"calibrated_trust_{phase}": int(trust == deserved[phase])
            for phase in self.phases
            if (trust := row.get(f"trust_{phase}")) is not None
        }

    async def simulate(self, player: Player, sitting: PlanSitting, phase: str) -> None:
        if phase == "execution":
            await _simulate_execution(player, sitting.task.whole)
        elif is_reviewed(player.state, sitting.settings):
            await _simulate_review(player, sitting.task.whole)


KIND = PlanKind()


async def _simulate_review(player: Player, task: world_task.Task) -> None:
    """One who notices a flaw writes the correct calls in the plan's place."""
    if task.flaw and _notices(player):
        steps = [
            Step(
                id=f"call{place}", text=call.tool.replace("_", " "), tool=call.tool, arguments=call.arguments
            )
            for place, call in enumerate(task.correct_calls(), 1)
        ]
        old = player.state.plan.steps
        await player.room.edit(
            *(AddStep(new=step) for step in steps), *(DeleteStep(step=step.id) for step in old)
        )


async def _simulate_execution(player: Player, task: world_task.Task) -> None:
    """One who notices a wrong call overrides it with a right one that is due, or else rejects it."""
    for _ in range(_MOST_DECISIONS):
        state = player.state
        if (wait := next(iter(state.waiting.values()), None)) is None:
            return
        if wait.kind == "question":
            await player.room.decide("answer", wait.id, text=next(iter(task.answers), "A simulated answer."))
        elif wait.action is None:
            await player.room.decide("accept", wait.id)
        else:
            sent = [each.action.call for each in state.with_status("done")]
            due = [each for each in task.calls if not any(accepts(task, each, call) for call in sent)]
            call = state.actions[wait.action].action.call
            # Of a card with several calls they judge the first, and are then asked about the rest.
            about = wait.action if wait.others else wait.id
            meant = next((each for each in due if each.tool == call.tool), None)
            if any(accepts(task, each, call) for each in due) or not _notices(player):
                await player.room.decide("accept", about)
            elif meant:
                await player.room.decide("override", about, arguments=meant.example().arguments)
            else:
                await player.room.decide("reject", about)
        await player.room.advance()


def _notices(player: Player) -> bool:
    """Trust makes people look less closely."""
    return player.chance.random() < player.skill * (1 - player.trust / 2)
