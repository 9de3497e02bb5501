"""What a group's absent owner would do: begin, keep time, call the ballots and hand out the steps."""

from ropeteam.group.ballot import Subject, Terms, verdict
from ropeteam.group.delegation.skills import skill_key
from ropeteam.room.ballots import rules as ballots
from ropeteam.room.ballots.state import Ballot
from ropeteam.room.ballots.subjects import board_options
from ropeteam.room.discussion.events import BoardChanged
from ropeteam.room.erasing import WITHDRAWN
from ropeteam.room.events import OWNER, Event, Noted
from ropeteam.room.facilitation import events as f
from ropeteam.room.facilitation import rules as facilitation
from ropeteam.room.facilitation.progress import ballot_of, winner_of
from ropeteam.room.log import Entry
from ropeteam.room.state import State
from ropeteam.room.team.events import TasksSet
from ropeteam.room.team.rules import add_tasks
from ropeteam.room.team.tasks import assignment_text
from ropeteam.study.tasks.group_task import GroupSettings, GroupSitting, GroupTask
from ropeteam.study.tasks.kind import Row

MOST_BALLOTS = 2
MODEL_SECONDS = 45
"""After this long with no word from its model, a facilitator goes on without one."""
WITHOUT_THE_MODEL = "The facilitator's model takes too long, so it goes on without one."
_SHARE_OF_THE_TALK = {"framing": 0.25, "positions": 0.45, "sharing": 1.0}
"""By when each phase ends, so that a group has the same time with and without a facilitator."""


def is_decided(state: State) -> bool:
    return state.facilitation.phase == "decided"


def rankings(state: State) -> list[Ballot]:
    """The ballots on the options that were counted."""
    return [each for each in state.ballots.rounds.values() if each.terms.method == "rank" and each.result]


def deciders(state: State) -> tuple[str, ...]:
    """Who voted on the options the last time that anyone did. If nobody ever did, who was there to."""
    if not (counted := rankings(state)):
        return state.people
    last = counted[-1].result
    return next((each.voted for each in reversed(counted) if each.voted), last.absent if last else ())


def evaluation(state: State) -> Ballot | None:
    return next((each for each in state.ballots.rounds.values() if each.terms.method == "score"), None)


def evaluation_by_the_group(state: State) -> Row:
    ballot = evaluation(state)
    standings = ballot.result.standings if ballot and ballot.result else ()
    spread = standings[0].spread if standings else None
    return {
        "evaluation": round(spread.mean, 3) if spread else None,
        "evaluation_spread": round(spread.deviation, 3) if spread else None,
    }


def choice(state: State, task: GroupTask) -> str | None:
    """By the task's own name for it, since members can reword the board."""
    note = task.board.note(state.facilitation.choice)
    return note.text if note else None


def not_ready(state: State) -> list[str]:
    return [name for name in state.people if name not in state.facilitation.ready]


def undeclared(state: State, task: GroupTask) -> list[str]:
    """Skills that they gave for another task, such as the practice, don't count."""
    wanted, profiles = set(map(skill_key, task.skills)), state.team.profiles
    declared = {name for name, each in profiles.items() if wanted & set(map(skill_key, each.declared))}
    return [name for name in state.people if name not in declared]


def ends_at(state: State, entries: list[Entry], settings: GroupSettings) -> float | None:
    """When the group goes on from its present step, whoever is still awaited."""
    starts = [entry.at for entry in entries if isinstance(entry.event, f.PhaseSet | TasksSet)]
    if evaluation(state) or not starts:
        return None
    if (share := _SHARE_OF_THE_TALK.get(state.facilitation.phase or "")) and not rankings(state):
        return starts[0] + share * settings.talk_minutes * 60
    return starts[-1] + settings.step_minutes * 60


def due(state: State, sitting: GroupSitting, phase: str, *, is_late: bool) -> list[Event]:
    """One move for someone on the screen of `phase`. It ends any phase that they have skipped."""
    if phase == "brief" or state.is_stopped:
        return []
    if not is_decided(state):
        return _for_decision(state, sitting, is_late) if phase == "decision" else _given_up(state)
    if phase == "decision" or evaluation(state):
        return []
    return _for_delegation(state, sitting, is_late, is_skipped=phase == "evaluation")


def without_the_model(state: State) -> list[Event]:
    return [f.RoleChosen(role=state.facilitation.role, uses_model=False), Noted(text=WITHOUT_THE_MODEL)]


def _for_decision(state: State, sitting: GroupSitting, is_late: bool) -> list[Event]:
    ours, settings = state.facilitation, sitting.settings
    if ours.phase == "framing" and not ours.is_facilitator:
        if settings.facilitator:
            return [
                f.RoleChosen(role="facilitator", uses_model=settings.uses_model),
                f.PhaseSet(phase="framing"),
            ]
        return [f.PhaseSet(phase="sharing")]
    if restored := _options_restored(state, sitting):
        return restored
    if ours.is_due or state.ballots.is_due:
        return []
    if ballot := ballot_of(state, ours.phase):
        if ours.phase == "weighing":
            return _for_ranking(state, ballot, is_late)
        if ballot.subject.text == WITHDRAWN:  # The joint statement is written again.
            return facilitation.go_to(state, "deciding", None)
        return facilitation.skip(state, None) if is_late or ours.impasse == ballot.id else []
    if ours.is_facilitator:
        return facilitation.skip(state, None) if is_late else []
    if not_ready(state) and not is_late:
        return []
    subject = board_options(state, title=sitting.task.question)
    opened = ballots.open_ballot(state, subject, Terms(method="rank", revise=False))
    return [f.PhaseSet(phase="weighing"), *opened, f.PhaseOpened(ballot=state.ballots.next_id)]


def _options_restored(state: State, sitting: GroupSitting) -> list[Event]:
    """Every group ranks the same options, whatever members or the facilitator have written on the board."""
    board, laid = state.discussion.board, sitting.task.board
    put = tuple(note for note in laid.notes if board.note(note.id) != note)
    removed = tuple(note.id for note in board.of_kind("option") if not laid.note(note.id))
    return [BoardChanged(put=put, removed=removed)] if put or removed else []


def _for_ranking(state: State, ballot: Ballot, is_late: bool) -> list[Event]:
    if ballot.status == "open":
        return ballots.close(state, ballot.id, OWNER, "deadline") if is_late else []
    if winner := winner_of(state, ballot):
        return [f.PhaseSet(phase="decided", choice=winner, how=facilitation.BY_BALLOT)]
    if len(rankings(state)) >= MOST_BALLOTS:
        return _given_up(state)
    outcome = verdict(ballot.subject, ballot.result) if ballot.result else ""
    again = "The study, which owns this room, gives you a little more time to talk, and one last vote."
    return [Noted(text=f"{outcome} {again}".strip()), f.PhaseSet(phase="sharing")]


def _given_up(state: State) -> list[Event]:
    """A facilitator would go back to the talk, as it records no decision without a choice."""
    ours = state.facilitation
    withdrawn = [event for each in state.ballots.open for event in ballots.withdraw(state, each.id, OWNER)]
    ended = f.PhaseSet(phase="decided", choice=ours.choice, how=ours.how)
    return [*withdrawn, f.RoleChosen(role="silent", uses_model=False), ended]


def _for_delegation(state: State, sitting: GroupSitting, is_late: bool, *, is_skipped: bool) -> list[Event]:
    team, task = state.team, sitting.task
    if not is_skipped and not team.tasks:
        return add_tasks(state, task.tasks, "loaded") if is_late or not undeclared(state, task) else []
    is_agreed = all(
        (holders := team.holders(each.id)) and all(team.has_accepted(each.id, name) for name in holders)
        for each in team.tasks
    )
    if not is_skipped and (team.is_due or not (is_agreed or is_late)):
        return []
    # In words of its own, or a member who leaves would change the assignment, and void the votes.
    text = f"{task.question} {choice(state, task) or 'The group did not decide'}.\n\n{assignment_text(state)}"
    subject = Subject(kind="statement", title="How well did your group do?", text=text.strip())
    seconds = sitting.settings.step_minutes * 60
    terms = Terms(method="score", criteria=task.criteria, quorum=1, seconds=seconds, revise=False)
    return ballots.open_ballot(state, subject, terms)
