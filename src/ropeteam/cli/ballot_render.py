"""Ballots and tallies as text for the terminal."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from rich.text import Text

from ropeteam.cli.frames import plain_table
from ropeteam.cli.terminal import Terminal, plain
from ropeteam.group.ballot import Result, Spread, Subject
from ropeteam.group.tallying import Tally, number_for
from ropeteam.group.verdict import vote_line
from ropeteam.values.words import listed

if TYPE_CHECKING:
    from ropeteam.room.ballots.view import BallotView

_ROWS_SHOWN = 50
_ANSWERS_SHOWN = 5
_MARKS = {"kept": ("", "", ""), "added": ("{+", "+}", "green"), "removed": ("[-", "-]", "red")}
_SUPPORT = {None: "Votes", "rank": "Places", "score": "Mean ± deviation"}


def show_ballot(ballot: BallotView, room: str, terminal: Terminal) -> None:
    subject = ballot.subject
    revision = f", revising {ballot.revises}" if ballot.revises else ""
    terminal.say(f"\nBallot {ballot.id}: {subject.title} ({ballot.status}{revision})", "bold")
    if ballot.changes:
        terminal.say(Text().join(_marked(each.text, each.change) for each in ballot.changes))
    elif subject.text:
        terminal.say(subject.text)
    if ballot.result:
        terminal.say(f"\n{ballot.verdict}", "bold")
        _show_result(subject, ballot.result, terminal)
    elif ballot.status == "open":
        _show_open(ballot, room, terminal)
    if ballot.status == "void":
        terminal.say(f"The {subject.kind} changed, so these votes no longer count.", "yellow")
    elif ballot.is_holding and ballot.result:
        terminal.say(
            f"The {subject.kind} waits for a change. To set this ballot aside: "
            f"ropeteam ballot withdraw {room} {ballot.id}",
            "yellow",
        )


def show_tally(tally: Tally, terminal: Terminal) -> None:
    support = "Chance" if tally.method == "reliability" else _SUPPORT[number_for(tally.method)]
    table = plain_table("Item", "Result", support, "Dissent")
    for item, answer in islice(tally.results.items(), _ROWS_SHOWN):
        undecided = f"Tie: {listed(tally.ties[item])}" if item in tally.ties else "Too few votes"
        dissent = tally.dissent.get(item, ())
        names = ", ".join(dissent) if len(dissent) <= _ANSWERS_SHOWN else f"{len(dissent):,} members"
        result = plain(answer, "bold") if answer else plain(undecided, "yellow")
        table.add_row(plain(item), result, plain(_support(tally, item)), plain(names))
    terminal.say(table)
    _tell_rest(len(tally.results), "items", terminal)
    undecided_count = len(tally.ties) + len(tally.too_few)
    terminal.say(
        f"\nDecided: {len(tally.results) - undecided_count:,}. Tied: {len(tally.ties):,}. "
        f"Too few votes: {len(tally.too_few):,}."
    )
    if tally.members:
        table = plain_table("Member", "Estimated accuracy", "Answers checked")
        for name, member in islice(tally.members.items(), _ROWS_SHOWN):
            accuracy = "unknown" if member.accuracy is None else f"{member.accuracy:.0%}"
            table.add_row(plain(name), accuracy, f"{member.answers:,}")
        terminal.say()
        terminal.say(table)
        _tell_rest(len(tally.members), "members", terminal)


def _marked(text: str, change: str) -> Text:
    opening, closing, style = _MARKS[change]
    return plain(opening + text + closing, style)


def _show_open(ballot: BallotView, room: str, terminal: Terminal) -> None:
    subject, terms = ballot.subject, ballot.terms
    for option in subject.options:
        terminal.say(f"  {option.id}  {option.text}")
    facts = [f"Voted: {listed(ballot.voted) or 'nobody'}", f"Awaited: {listed(ballot.awaited) or 'nobody'}"]
    facts += [f"Quorum: {ballot.quorum}", *(["One objection blocks it"] if terms.veto else [])]
    facts += [f"Closes: {ballot.closes_at.astimezone():%d %b, %H:%M:%S %Z}"] if ballot.closes_at else []
    terminal.say(f"\n{'. '.join(facts)}.")
    if ballot.own_vote:
        terminal.say(f"Sealed until it closes: {vote_line(subject, ballot.own_vote)}", "green")
    how = {
        "approve": "approve|object|abstain [--reason TEXT]",
        "rank": f"--rank '{' > '.join(option.id for option in subject.options)}'",
        "score": f"--score '{'OPTION:' * bool(subject.options)}CRITERION=N' …, for {listed(terms.criteria)}",
    }[terms.method]
    terminal.say(
        f"To {'change it' if ballot.own_vote else 'vote'}: ropeteam ballot vote {room} {ballot.id} {how}"
    )


def _show_result(subject: Subject, result: Result, terminal: Terminal) -> None:
    for standing in result.standings:
        measure = "score" if standing.criteria else "place"
        if subject.options:
            name = subject.named(standing.option)
            terminal.say(f"{standing.place}. {name}: mean {measure} {_spread(standing.spread)}")
        for criterion, spread in standing.criteria.items():
            terminal.say(f"   {criterion}: {_spread(spread)}")
    label = " (overruled)" if result.outcome == "vetoed" else " (dissent)"
    for vote in result.votes:
        is_dissent = vote.member in result.dissent
        terminal.say(f"  {vote_line(subject, vote)}{label * is_dissent}", "yellow" if is_dissent else "")
    if result.absent:
        terminal.say(f"  Did not vote: {listed(result.absent)}", "dim")


def _spread(spread: Spread) -> str:
    return f"{spread.mean:.1f} ± {spread.deviation:.1f}, from {spread.low:.3g} to {spread.high:.3g}"


def _support(tally: Tally, item: str) -> str:
    support = tally.support.get(item, {})
    order = sorted(support, key=support.__getitem__, reverse=number_for(tally.method) != "rank")

    def figure(answer: str) -> str:
        if spread := tally.spread.get(item, {}).get(answer):
            return f"{spread.mean:.2f} ± {spread.deviation:.2f}"
        return format(support[answer], ".0%" if tally.method == "reliability" else ",")

    shown = [f"{answer}: {figure(answer)}" for answer in order[:_ANSWERS_SHOWN]]
    return ", ".join([*shown, "…"] if len(order) > _ANSWERS_SHOWN else shown)


def _tell_rest(count: int, noun: str, terminal: Terminal) -> None:
    if count > _ROWS_SHOWN:
        terminal.say(f"These are {_ROWS_SHOWN} of {count:,} {noun}. --json gives them all.", "dim")
