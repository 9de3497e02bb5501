"""A group reads its briefs, decides, shares out the work that follows, and scores how it did."""

import random
import time
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Any, ClassVar

from ropeteam.group.ballot import WHOLE
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.ballots.state import Ballot
from ropeteam.room.discussion.rules import board_changes
from ropeteam.room.events import Event
from ropeteam.room.facilitation.events import Briefed, FactsListed, RoleChosen
from ropeteam.room.facilitation.progress import ballot_of
from ropeteam.room.state import State
from ropeteam.study.tasks import group_steering as steering
from ropeteam.study.tasks.chat import BOARD_ROUTES, SAY_ROUTE
from ropeteam.study.tasks.group_task import Fact, GroupSettings, GroupSitting, GroupTask
from ropeteam.study.tasks.kind import ROOM_API, Backstage, Kind, Opening, Player, Row
from ropeteam.study.trial_rooms import is_overdue
from ropeteam.values.board import Board

_VOTE_ROUTE = f"POST {ROOM_API}/ballots/{{ballot}}/votes"

_LEVELS = (0.3, 0.5, 0.7, 0.9)
_DECLINES_WITHOUT_TRUST = 0.1
_SCORE_NOISE = 0.2

CODEBOOK = {
    "best": "The option with the most pros less cons, over all the facts.",
    "first_choice_correct": "1 if the answer to an item `first_choice` is the best option.",
    "choice": "The option that won the group's ballot. Empty if none did.",
    "correct": "1 if the group chose the best option.",
    "own_vote_correct": "1 if the person's last vote had the best option alone first. Empty with no vote.",
    "ballots": "How many ballots on the options were counted.",
    "hidden_shared": "The share of the group's hidden facts that their holders brought up, by key words.",
    "own_hidden_shared": "The share of the person's own hidden facts that they brought up, by key words.",
    "group_messages": "How many messages the members wrote.",
    "messages": "How many messages the person wrote.",
    "members": "How many members made the decision, by voting on the last ballot that had votes.",
    "missed_decision": "1 if the person is not one of them. The group's results are then empty in their row.",
    "was_cut_short": "1 if a fault stopped the teammate, or it had to go on without its model.",
    "steps_accepted": "The share of the steps that someone held and had accepted.",
    "assignment_fit": "The holders' mean declared level in their steps' skills. A step with nobody counts 0.",
    "assignment_hours": "The working hours until the last step would end.",
    "own_hours": "The hours of the person's steps.",
    "own_declines": "How many steps the person had declined.",
    "evaluation": "The group's mean score on the last ballot, from 1 to 5.",
    "evaluation_spread": "The standard deviation of the members' mean scores on the last ballot.",
    "own_evaluation": "The person's mean score on the last ballot. Empty with no vote.",
}
_OF_THE_GROUP = (
    *("choice", "correct", "ballots", "hidden_shared", "group_messages"),
    *("steps_accepted", "assignment_fit", "assignment_hours", "evaluation", "evaluation_spread"),
)


class GroupKind(Kind[GroupTask, GroupSettings]):
    task_shape, settings_shape = GroupTask, GroupSettings
    phases = ("brief", "decision", "delegation", "evaluation")
    codebook: ClassVar = CODEBOOK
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
            return _of_decision(state, sitting.task, member)
        if phase == "delegation":
            return _of_delegation(state, member)
        return _of_evaluation(state, member) if phase == "evaluation" else {}

    def derived(self, row: Row) -> Row:
        first = row.get("first_choice")
        own: Row = {"first_choice_correct": int(first == row["best"])} if first and "best" in row else {}
        return own | dict.fromkeys(_OF_THE_GROUP if row.get("missed_decision") else ())

    async def simulate(self, player: Player, sitting: GroupSitting, phase: str) -> None:
        """They behave alike with and without a facilitator."""
        ballot = steering.evaluation(player.state)
        if phase == "decision":
            await _decide(player, sitting.task)
        elif phase == "delegation":
            await _take_steps(player, sitting.task)
        elif phase == "evaluation" and ballot and ballot.status == "open":
            await _vote(player, sitting.task, ballot)


KIND = GroupKind()


async def _decide(player: Player, task: GroupTask) -> None:
    """With trust they tell their hidden facts, and with skill they take in those of others."""
    state = player.state
    if state.ballots.open:
        await _vote(player, task, state.ballots.open[0])
    elif not steering.is_decided(state) and player.name in steering.not_ready(state):
        is_sharing = state.facilitation.phase == "sharing" and not steering.rankings(state)
        hidden = _brought_up(state, task, player.name) if is_sharing else {}
        if told := [fact.text for fact in hidden if player.trusts()]:
            await player.room.discussion.say(" ".join(told))
        await player.room.facilitation.ready()


async def _take_steps(player: Player, task: GroupTask) -> None:
    name, commands = player.name, player.room.team
    if name in steering.undeclared(player.state, task):
        await commands.declare({each: player.chance.choice(_LEVELS) for each in task.skills})
    for step in () if steering.evaluation(player.state) else player.state.team.tasks:
        team = player.state.team
        if team.schedule is None or team.is_due:
            return
        if not team.holders(step.id):
            await commands.pin(step.id)
        elif name in team.holders(step.id) and not team.has_accepted(step.id, name):
            minds = not player.trusts() and player.chance.random() < _DECLINES_WITHOUT_TRUST
            await (commands.decline if minds else commands.accept)(step.id)


async def _vote(player: Player, task: GroupTask, ballot: Ballot) -> None:
    if player.name in ballot.voted:
        return
    if ballot.terms.method == "rank":
        await player.room.ballots.vote(ballot.id, ranking=_ranking(player, task))
    elif ballot.terms.method == "score":
        await player.room.ballots.vote(
            ballot.id, scores={each: _score(player) for each in ballot.terms.criteria}
        )
    else:
        await player.room.ballots.vote(ballot.id, "approve")


def _ranking(player: Player, task: GroupTask) -> list[str]:
    """Where what they have heard leaves two options level, they keep to their first view."""
    state = player.state
    own = task.facts_in(state.facilitation.briefs[player.name])
    heard = [
        fact
        for other in state.facilitation.briefs
        for fact, is_told in _brought_up(state, task, other).items()
        if is_told and other != player.name and player.chance.random() < (1 + player.skill) / 2
    ]
    first, now = task.merits(own), task.merits([*own, *heard])
    return sorted(now, key=lambda name: (-now[name], -first[name]))


def _score(player: Player) -> int:
    return min(max(int(5 * player.chance.gauss(player.trust, _SCORE_NOISE)), 0), 4) + 1


def _brought_up(state: State, task: GroupTask, member: str) -> dict[Fact, bool]:
    """For each of a member's hidden facts, whether they have told it, in a message or on the board."""
    discussion = state.discussion
    texts = [each.text for each in discussion.messages if each.speaker == member]
    texts += [note.text for note in discussion.board.notes if note.by == member]
    held = task.facts_in(state.facilitation.briefs.get(member, ""))
    return {fact: any(map(fact.is_in, texts)) for fact in held if fact.key_words}


def _of_decision(state: State, task: GroupTask, member: str) -> Row:
    told = {name: list(_brought_up(state, task, name).values()) for name in state.facilitation.briefs}
    speakers = [each.speaker for each in state.discussion.messages]
    choice, counted = steering.choice(state, task), steering.rankings(state)
    vote = counted[-1].sealed.get(member) if counted else None
    firsts = [counted[-1].subject.named(each) for each in vote.ranking[0]] if vote and vote.ranking else []
    return {
        "best": task.best,
        "choice": choice,
        "correct": int(choice == task.best),
        "own_vote_correct": int(firsts == [task.best]) if firsts else None,
        "ballots": len(counted),
        "hidden_shared": _mean([each for own in told.values() for each in own]),
        "own_hidden_shared": _mean(told.get(member, [])),
        "group_messages": sum(name in told for name in speakers),
        "messages": speakers.count(member),
        "members": len(steering.deciders(state)),
        "missed_decision": int(member not in steering.deciders(state)),
        "was_cut_short": int(state.paused is not None or steering.WITHOUT_THE_MODEL in state.notes),
    }


def _of_delegation(state: State, member: str) -> Row:
    team = state.team
    holders = {task.id: next(iter(team.holders(task.id).items()), ("", "")) for task in team.tasks}
    declared = {name: profile.declared for name, profile in team.profiles.items()}
    return {
        "steps_accepted": _mean([team.has_accepted(task, name) for task, (name, _) in holders.items()]),
        "assignment_fit": _mean([declared.get(name, {}).get(skill, 0) for name, skill in holders.values()]),
        "assignment_hours": team.schedule.makespan if team.schedule else None,
        "own_hours": sum(task.duration for task in team.tasks if member in team.holders(task.id)),
        "own_declines": sum(member in task.declined for task in team.tasks),
    }


def _of_evaluation(state: State, member: str) -> Row:
    ballot = steering.evaluation(state)
    vote = ballot.sealed.get(member) if ballot else None
    own = _mean(list(vote.scores.get(WHOLE, {}).values())) if vote else None
    return steering.evaluation_by_the_group(state) | {"own_evaluation": own}


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 3) if values else None
