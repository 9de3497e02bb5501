"""The teammate's part in ballots: closing them, acting on their results, and opening the next round."""

from functools import partial

from ropeteam.group.ballot import MAX_TEXT_CHARS
from ropeteam.group.revising import revised_text
from ropeteam.room import events as e
from ropeteam.room.ballots import rules
from ropeteam.room.ballots.events import BallotWithdrawn, RewordingDropped
from ropeteam.room.ballots.state import Ballot
from ropeteam.room.ballots.subjects import as_it_is_now, maybe_reworded, reworded_by_words
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import BadInput, ModelError

_NEED_THE_MODEL = ("rewrite", "reword")
_MOST_COMPARISONS = 16


def next_move(state: State) -> Move:
    if not state.ballots.chores:
        return None
    # What needs the model comes last, so that a model that is down holds up no other ballot.
    ballot_id, chore = min(state.ballots.chores.items(), key=lambda each: each[1] in _NEED_THE_MODEL)
    ballot = state.ballots.rounds[ballot_id]
    match chore:
        case "hold_plan":
            return [e.PlanSet(plan=state.plan, cause="reopened")]
        case "start_plan":
            return [e.PlanApproved(reviewed=True)]
        case "close":
            return rules.close(state, ballot_id, e.TEAMMATE, "all_voted")
        case "take_objections":
            return rules.take_objections(state, ballot)
        case "reopen":
            return _reopened(state, ballot)
        case "rewrite":
            return partial(_rewrite, state, ballot)
        case "reword":
            return partial(_reword, state, ballot)


def _reopened(state: State, ballot: Ballot) -> list[e.Event]:
    try:
        return rules.next_round(state, ballot, as_it_is_now(state, ballot.subject))
    except BadInput as gone:
        return [BallotWithdrawn(ballot=ballot.id), e.Noted(text=f"Ballot {ballot.id} can't go on. {gone}")]


async def _rewrite(state: State, ballot: Ballot, bench: Workbench) -> list[e.Event]:
    """The prompt holds only the ballot's text and its objections, which closing has made public."""
    assert ballot.result is not None
    bench.watcher.on_activity(f"Revising the {ballot.subject.kind}")
    text = await revised_text(ballot.subject.text, ballot.result.objections, await bench.model(state))
    revised = ballot.subject.model_copy(update={"text": text[:MAX_TEXT_CHARS], "source": None})
    return rules.next_round(state, ballot, revised)


async def _reword(state: State, ballot: Ballot, bench: Workbench) -> list[e.Event]:
    """With the model out of reach, it goes as in a group that has none."""
    from ropeteam.board.reader import is_rewording

    asked, mask, found = ballot.rewording, masker_for(state).text, dict[str, str]()
    assert asked is not None
    bench.watcher.on_activity("Comparing the options")
    in_doubt = maybe_reworded(state, ballot.subject, asked.options)
    try:
        for new, old in in_doubt[:_MOST_COMPARISONS]:
            is_open = new not in found and old.id not in found.values()
            if is_open and await is_rewording(mask(old.text), mask(new), await bench.model(state)):
                found[new] = old.id
    except (ModelError, BadInput):
        found = found or reworded_by_words(in_doubt)
    try:
        return rules.revise(state, ballot.id, asked.member, asked.text, asked.options, found)
    except BadInput as late:
        note = e.Noted(text=f"Ballot {ballot.id} was not reworded. {late}")
        return [RewordingDropped(ballot=ballot.id), note]
