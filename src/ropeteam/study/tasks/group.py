"""A group reads its briefs, decides, shares out the work that follows, and scores how it did."""

import random
import time
from collections.abc import Collection
from typing import Any, ClassVar

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.ballots.state import Ballot
from ropeteam.room.discussion.rules import board_changes
from ropeteam.room.events import Event
from ropeteam.room.facilitation.events import Briefed, FactsListed, RoleChosen
from ropeteam.room.facilitation.progress import ballot_of
from ropeteam.room.state import State
from ropeteam.study.tasks import group_measures as measures
from ropeteam.study.tasks import group_steering as steering
from ropeteam.study.tasks.chat import BOARD_ROUTES, SAY_ROUTE
from ropeteam.study.tasks.group_measures import brought_up
from ropeteam.study.tasks.group_task import GroupSettings, GroupSitting, GroupTask
from ropeteam.study.tasks.kind import ROOM_API, Kind, Opening, Player, Row
from ropeteam.study.trial_rooms import Backstage, is_overdue
from ropeteam.values.board import Board

_VOTE_ROUTE = f"POST {ROOM_API}/ballots/{{ballot}}/votes"

_LEVELS = (0.3, 0.5, 0.7, 0.9)
_DECLINES_WITHOUT_TRUST = 0.1
_SCORE_NOISE = 0.2


class GroupKind(Kind[GroupTask, GroupSettings]):
    task_shape, settings_shape = GroupTask, GroupSettings
    phases = ("brief", "decision", "delegation", "evaluation")
    codebook: ClassVar = measures.CODEBOOK
    is_for_groups = True
    treatment = "The facilitator notes members' own words, and shows all facts by option before the vote."

    def mistakes(
        self, task: GroupTask, settings: GroupSettings, group_size: int, live_calls: int
    ) -> list[str]:
        found = list(task.flaws())
        if group_size > 1 and group_size != task.size:
            found.append(f"Its `size` is {task.size}, and the lobby's is {group_size}. Make them the same.")
        if settings.uses_model and not live_calls:
            found.append("`uses_model` is on, and `live_calls` allows no model.")
        return found

    def opening(self, sitting: GroupSitting) -> Opening:
        task, chance = sitting.task, random.Random(sitting.seed)
        events = [
            RoleChosen(role="silent", uses_model=False),
            *board_changes(Board(), task.board),
            FactsListed(facts=tuple(fact.known for fact in task.facts)),
            *(
                Briefed(member=name, text=task.brief(seat, chance))
                for seat, name in enumerate(sitting.members)
            ),
        ]
        return Opening(task.question, "group", events=events)

    async def steer(self, room: AsyncRoom, state: State, sitting: GroupSitting, phase: str) -> bool:
        backstage, has_sent = Backstage(room), False

        def due(state: State) -> list[Event]:
            entries, since = backstage.entries, time.time() - steering.MODEL_SECONDS
            ends_at = steering.ends_at(state, entries, sitting.settings)
            # A slow model may also fall so far behind the messages that it holds up the step's end.
            is_behind = state.facilitation.is_due and ends_at is not None and ends_at < since
            if state.facilitation.uses_model and (is_behind or is_overdue(state, entries, since)):
                return steering.without_the_model(state)
            return steering.due(state, sitting, phase, is_late=ends_at is not None and time.time() >= ends_at)

        while due(backstage.state) and await backstage.send(due):
            has_sent = True
        return has_sent

    def ends_at(self, room: AsyncRoom, sitting: GroupSitting) -> float | None:
        backstage = Backstage(room)
        return steering.ends_at(backstage.state, backstage.entries, sitting.settings)

    def routes(self, settings: GroupSettings, phase: str) -> Collection[str]:
        if phase == "decision":
            positions = [f"PUT {ROOM_API}/facilitation/position"] if settings.facilitator else []
            return [SAY_ROUTE, *BOARD_ROUTES, *positions, f"POST {ROOM_API}/facilitation/ready", _VOTE_ROUTE]
        if phase == "delegation":
            answers = (
                f"POST {ROOM_API}/team/steps/{{step}}/{each}" for each in ("accept", "decline", "swap", "pin")
            )
            return [
                f"PUT {ROOM_API}/team/profiles/{{name}}",
                f"POST {ROOM_API}/team/claims/{{claim}}",
                *answers,
            ]
        return [_VOTE_ROUTE] if phase == "evaluation" else []

    def is_over(self, state: State, sitting: GroupSitting, phase: str, member: str) -> bool:
        has_ended = {
            "brief": True,
            "decision": steering.is_decided(state),
            "delegation": steering.evaluation(state) is not None,
            "evaluation": self.has_ended(state),
        }
        return state.is_stopped or has_ended[phase]

    def has_ended(self, state: State) -> bool:
        return (ballot := steering.evaluation(state)) is not None and ballot.status != "open"

    def shown(self, state: State, sitting: GroupSitting, phase: str) -> dict[str, Any]:
        ballot, scored = ballot_of(state, state.facilitation.phase), steering.evaluation(state)
        counted = steering.rankings(state)
        return {
            "background": sitting.task.background,
            "skills": sitting.task.skills,
            "is_facilitated": sitting.settings.facilitator,
            "turn": {
                "phase": state.facilitation.phase,
                "awaited": steering.not_ready(state),
                "ballot": ballot.id if ballot and ballot.status == "open" else None,
            },
            "choice": steering.choice(state, sitting.task),
            "deciders": steering.deciders(state),
            "counted_id": counted[-1].id if counted else None,
            "undeclared": steering.undeclared(state, sitting.task),
            "scored_id": scored and scored.id,
        }

    def measures(self, state: State, sitting: GroupSitting, phase: str, member: str) -> Row:
        if phase == "decision":
            return measures.of_decision(state, sitting.task, member)
        if phase == "delegation":
            return measures.of_delegation(state, member)
        return measures.of_evaluation(state, member) if phase == "evaluation" else {}

    def derived(self, row: Row) -> Row:
        first = row.get("first_choice")
        own: Row = {"first_choice_correct": int(first == row["best"])} if first and "best" in row else {}
        return own | dict.fromkeys(measures.OF_THE_GROUP if row.get("missed_decision") else ())

    async def simulate(self, player: Player, sitting: GroupSitting, phase: str) -> None:
        member = _SimulatedMember(player, sitting.task)
        acts = {"decision": member.decide, "delegation": member.take_steps, "evaluation": member.evaluate}
        if phase in acts:
            await acts[phase]()


KIND = GroupKind()


class _SimulatedMember:
    """They behave alike with and without a facilitator."""

    def __init__(self, player: Player, task: GroupTask) -> None:
        self._room, self._name, self._chance = player.room, player.name, player.chance
        self._player, self._task = player, task

    @property
    def _state(self) -> State:
        return Backstage(self._room).state

    async def decide(self) -> None:
        """With trust they tell their hidden facts, and with skill they take in those of others."""
        state = self._state
        if state.ballots.open:
            await self._vote(state.ballots.open[0])
        elif not steering.is_decided(state) and self._name in steering.not_ready(state):
            if state.facilitation.phase == "sharing" and not steering.rankings(state):
                told = [fact.text for fact in brought_up(state, self._task, self._name) if self._trusts()]
                if told:
                    await self._room.discussion.say(" ".join(told))
            await self._room.facilitation.ready()

    async def take_steps(self) -> None:
        if self._name in steering.undeclared(self._state, self._task):
            await self._room.team.declare({each: self._chance.choice(_LEVELS) for each in self._task.skills})
        for task in () if steering.evaluation(self._state) else self._state.team.tasks:
            team = self._state.team
            if team.schedule is None or team.is_due:
                return
            if not team.holders(task.id):
                await self._room.team.pin(task.id)
            elif self._name in team.holders(task.id) and not team.has_accepted(task.id, self._name):
                minds = not self._trusts() and self._chance.random() < _DECLINES_WITHOUT_TRUST
                await (self._room.team.decline if minds else self._room.team.accept)(task.id)

    async def evaluate(self) -> None:
        if (ballot := steering.evaluation(self._state)) and ballot.status == "open":
            await self._vote(ballot)

    async def _vote(self, ballot: Ballot) -> None:
        if self._name in ballot.voted:
            return
        if ballot.terms.method == "rank":
            await self._room.ballots.vote(ballot.id, ranking=self._ranking())
        elif ballot.terms.method == "score":
            await self._room.ballots.vote(
                ballot.id, scores={each: self._score() for each in ballot.terms.criteria}
            )
        else:
            await self._room.ballots.vote(ballot.id, "approve")

    def _ranking(self) -> list[str]:
        """Where what they have heard leaves two options level, they keep to their first view."""
        state, task = self._state, self._task
        own = task.facts_in(state.facilitation.briefs[self._name])
        heard = [
            fact
            for other in state.facilitation.briefs
            for fact, is_told in brought_up(state, task, other).items()
            if is_told and other != self._name and self._chance.random() < (1 + self._player.skill) / 2
        ]
        first, now = task.merits(own), task.merits([*own, *heard])
        return sorted(now, key=lambda name: (-now[name], -first[name]))

    def _score(self) -> int:
        return min(max(int(5 * self._chance.gauss(self._player.trust, _SCORE_NOISE)), 0), 4) + 1

    def _trusts(self) -> bool:
        return self._chance.random() < self._player.trust
