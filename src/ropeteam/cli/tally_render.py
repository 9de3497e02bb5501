"""Tallies as text for the terminal."""

from itertools import islice

from ropeteam.cli.terminal import plain, plain_table, terminal
from ropeteam.group.answers import NUMBER_FOR
from ropeteam.group.tallying import Tally
from ropeteam.text.words import listed

_ROWS_SHOWN = 50
_ANSWERS_SHOWN = 5
_SUPPORT = {None: "Votes", "rank": "Places", "score": "Mean ± deviation"}


def show_tally(tally: Tally) -> None:
    support = "Chance" if tally.method == "reliability" else _SUPPORT[NUMBER_FOR.get(tally.method)]
    table = plain_table("Item", "Result", support, "Dissent")
    for item, answer in islice(tally.results.items(), _ROWS_SHOWN):
        undecided = f"Tie: {listed(tally.ties[item])}" if item in tally.ties else "Too few votes"
        dissent = tally.dissent.get(item, ())
        names = ", ".join(dissent) if len(dissent) <= _ANSWERS_SHOWN else f"{len(dissent):,} members"
        result = plain(answer, "bold") if answer else plain(undecided, "yellow")
        table.add_row(plain(item), result, plain(_support(tally, item)), plain(names))
    terminal.say(table)
    _tell_rest(len(tally.results), "items")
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
        _tell_rest(len(tally.members), "members")


def _support(tally: Tally, item: str) -> str:
    support = tally.support.get(item, {})
    order = sorted(support, key=support.__getitem__, reverse=NUMBER_FOR.get(tally.method) != "rank")

    def figure(answer: str) -> str:
        if spread := tally.spread.get(item, {}).get(answer):
            return f"{spread.mean:.2f} ± {spread.deviation:.2f}"
        return format(support[answer], ".0%" if tally.method == "reliability" else ",")

    shown = [f"{answer}: {figure(answer)}" for answer in order[:_ANSWERS_SHOWN]]
    return ", ".join([*shown, "…"] if len(order) > _ANSWERS_SHOWN else shown)


def _tell_rest(count: int, noun: str) -> None:
    if count > _ROWS_SHOWN:
        terminal.say(f"These are {_ROWS_SHOWN} of {count:,} {noun}. --json gives them all.", "dim")
