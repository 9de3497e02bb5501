"""Ballots as text for the terminal."""

from rich.text import Text

from ropeteam.cli.terminal import plain, terminal
from ropeteam.group.ballot import Result, Spread, Subject, vote_line
from ropeteam.group.counting import method_named
from ropeteam.room.ballots.view import BallotView
from ropeteam.room.views.view import RoomView
from ropeteam.text.words import listed

_MARKS = {"kept": ("", "", ""), "added": ("{+", "+}", "green"), "removed": ("[-", "-]", "red")}


def show_ballot(ballot: BallotView, view: RoomView) -> None:
    subject = ballot.subject
    revision = f", revising {ballot.revises}" if ballot.revises else ""
    terminal.show(f"\nBallot {ballot.id}: {subject.title} ({ballot.status}{revision})", "bold")
    if ballot.changes:
        terminal.show(Text().join(_marked(each.text, each.change) for each in ballot.changes))
    elif subject.text:
        terminal.show(subject.text)
    if ballot.result:
        terminal.show(f"\n{ballot.verdict}", "bold")
        _show_result(subject, ballot.result, view)
    elif ballot.status == "open":
        _show_open(ballot, view)
    if ballot.status == "void":
        terminal.show(f"The {subject.kind} changed, so these votes no longer count.", "yellow")
    elif ballot.is_holding and ballot.result:
        terminal.show(
            f"The {subject.kind} waits for a change. To set this ballot aside: "
            f"ropeteam ballot withdraw {view.room} {ballot.id}",
            "yellow",
        )


def _marked(text: str, change: str) -> Text:
    opening, closing, style = _MARKS[change]
    return plain(opening + text + closing, style)


def _show_open(ballot: BallotView, view: RoomView) -> None:
    subject, terms = ballot.subject, ballot.terms
    for option in subject.options:
        terminal.show(f"  {option.id}  {option.text}")
    voted, awaited = (
        listed([*map(view.called, each)]) or "nobody" for each in (ballot.voted, ballot.awaited)
    )
    facts = [f"Voted: {voted}", f"Awaited: {awaited}"]
    facts += [f"Quorum: {ballot.quorum}", *(["One objection blocks it"] if terms.veto else [])]
    facts += [f"Closes: {ballot.closes_at.astimezone():%d %b, %H:%M:%S %Z}"] if ballot.closes_at else []
    terminal.show(f"\n{'. '.join(facts)}.")
    if ballot.own_vote:
        terminal.show(f"Sealed until it closes: {vote_line(subject, ballot.own_vote, view.called)}", "green")
    how = {
        "stance": "approve|object|abstain [--reason TEXT]",
        "ranking": f"--rank '{' > '.join(option.id for option in subject.options)}'",
        "scores": f"--score '{'OPTION:' * bool(subject.options)}CRITERION=N' …, for {listed(terms.criteria)}",
    }[method_named(terms.method).takes]
    terminal.show(
        f"To {'change it' if ballot.own_vote else 'vote'}: ropeteam ballot vote {view.room} {ballot.id} {how}"
    )


def _show_result(subject: Subject, result: Result, view: RoomView) -> None:
    for standing in result.standings:
        measure = "score" if standing.criteria else "place"
        if subject.options:
            name = subject.named(standing.option)
            terminal.show(f"{standing.place}. {name}: mean {measure} {_spread(standing.spread)}")
        for criterion, spread in standing.criteria.items():
            terminal.show(f"   {criterion}: {_spread(spread)}")
    label = " (overruled)" if result.outcome == "vetoed" else " (dissent)"
    for vote in result.votes:
        is_dissent = vote.member in result.dissent
        line = vote_line(subject, vote, view.called)
        terminal.show(f"  {line}{label * is_dissent}", "yellow" if is_dissent else "")
    if result.absent:
        terminal.show(f"  Did not vote: {listed([*map(view.called, result.absent)])}", "dim")


def _spread(spread: Spread) -> str:
    return f"{spread.mean:.1f} ± {spread.deviation:.1f}, from {spread.low:.3g} to {spread.high:.3g}"
