"""Ballots' events in words."""

from ropeteam.group.verdict import verdict, vote_line
from ropeteam.room.ballots import events as b
from ropeteam.room.events import Event
from ropeteam.room.state import State
from ropeteam.room.views.told import Told

_CLOSINGS: dict[b.Closing, str] = {
    "all_voted": "as all had voted",
    "deadline": "at its deadline",
    "early": "early",
}


def told(event: Event, state: State) -> Told | None:
    """A sealed vote is not told even to its own member, who may pass an export on."""
    match event:
        case b.BallotOpened(subject=subject):
            deed = f"opened ballot {event.ballot} on the {subject.kind}"
            deed += f" as revised, in place of {event.revises}" if event.revises else ""
            return Told("news", deed, "" if subject.source == "plan" else subject.wording)
        case b.Voted():
            return Told("routine", f"voted on ballot {event.ballot}")
        case b.BallotClosed(result=result):
            subject = state.ballots.rounds[event.ballot].subject
            lines = [
                verdict(subject, result, state.called),
                *(vote_line(subject, vote, state.called) for vote in result.votes),
            ]
            return Told("news", f"closed ballot {event.ballot} {_CLOSINGS[event.cause]}", "\n".join(lines))
        case b.BallotWithdrawn():
            was_closed = state.ballots.rounds[event.ballot].result is not None
            return Told("news", f"{'set aside' if was_closed else 'withdrew'} ballot {event.ballot}")
        case b.RewordingAsked():
            return Told("routine", f"reworded the options of ballot {event.ballot}")
        case b.ObjectionsTaken():
            return Told("routine", f"took the objections of ballot {event.ballot} into a revision")
    return None
