"""Commands for weighing things together: ballots in a room, and tallies of a table."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import ropeteam
from ropeteam.cli import options as o
from ropeteam.cli.app import App, listing
from ropeteam.cli.terminal import DONE, WAITING, terminal
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.library.handles import RoomBallots
    from ropeteam.room.ballots.view import BallotView

app = App()
ballot_app = App(no_args_is_help=True, help="Put something to a ballot, vote, and see the result.")
app.add_typer(ballot_app, name="ballot")

BallotId = Annotated[str, Argument(metavar="BALLOT", help="The ballot's id, such as b1.")]
Options = Annotated[list[str] | None, Option("--option", metavar="TEXT", help="An option. Can be repeated.")]
Veto = Annotated[bool, Option("--veto", help="One objection is enough to block.")]


@app.command(cls=listing("ropeteam.group.tallying:METHODS"))
def tally(
    answers: Annotated[
        Path,
        Argument(
            metavar="ANSWERS",
            help="A table of item, member and answer, a poll with a row for each voter, or a PrefLib file.",
        ),
    ],
    method: Annotated[str, Option(metavar="NAME", help="{names}. Schulze is also called rank.")] = "majority",
    quorum: Annotated[int, Option(metavar="N", help="How many members an item needs.")] = 1,
    veto: Veto = False,
    skill: Annotated[
        str | None,
        Option(metavar="NAME", help="Add each member's reliability to their profile, as this skill."),
    ] = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
) -> None:
    """Find each item's answer in a table of members' answers. Ties are reported, never broken."""
    from ropeteam.cli.tally_render import show_tally
    from ropeteam.group import tallying

    found = tallying.tally(
        answers, method, quorum=quorum, veto=veto, columns=o.column_names(columns), encoding=encoding
    )
    terminal.notes(found.notes)
    if skill is not None:
        from ropeteam.library.people import feed_profiles

        o.require_owner()
        fed = feed_profiles(found, skill, source=answers.name)
        terminal.aside(f"Profiles with new evidence for '{skill}': {len(fed):,}.")
    terminal.result(found)
    if not terminal.as_json:
        show_tally(found)


@ballot_app.command("open", cls=listing("ropeteam.group.counting:METHODS"))
def open_ballot(
    room: o.RoomId,
    about: Annotated[
        Literal["plan", "assignment", "statement", "answer", "options"], Argument(help="What to weigh.")
    ],
    text: Annotated[
        str, Option(metavar="TEXT", help="A statement, or an answer other than the room's.")
    ] = "",
    options: Options = None,
    title: Annotated[str, Option(metavar="TEXT", help="The question that voters see.")] = "",
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="{names}. By default, criteria are scored, options ranked, and all else approved.",
        ),
    ] = None,
    criteria: Annotated[
        list[str] | None,
        Option("--criterion", metavar="TEXT", help="What to score against. Can be repeated."),
    ] = None,
    quorum: Annotated[
        int | None, Option(metavar="N", help="How many must vote. By default, over half.")
    ] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="Close it after this long.")] = None,
    veto: Veto = False,
    revise: Annotated[bool, Option(help="Have the teammate revise what is turned down.")] = True,
) -> int:
    """Open a ballot. Without --option, `options` are those on the room's board."""
    if minutes is not None and not minutes > 0:
        raise BadInput(f"--minutes must be above 0, not {minutes:g}.")
    return _in_room(
        room,
        lambda ballots: ballots.open(
            about,
            text=text,
            options=options or (),
            title=title,
            method=method,
            criteria=criteria or (),
            quorum=quorum,
            seconds=minutes and minutes * 60,
            veto=veto,
            revise=revise,
        ),
    )


@ballot_app.command()
def vote(
    room: o.RoomId,
    ballot: BallotId,
    stance: Annotated[Literal["approve", "object", "abstain"] | None, Argument(help="Your stance.")] = None,
    reason: Annotated[str, Option(metavar="TEXT", help="Why. An objection needs one.")] = "",
    rank: Annotated[str, Option(metavar="'A > B = C'", help="Options, best first. The rest come last.")] = "",
    scores: Annotated[
        list[str] | None,
        Option("--score", metavar="[OPTION:]CRITERION=N", help="A score from 1 to 5. Can be repeated."),
    ] = None,
) -> int:
    """Vote, or change your vote. It stays sealed until the ballot closes."""
    given = dict(map(_score, scores or ()))
    return _in_room(room, lambda each: each.vote(ballot, stance, reason=reason, ranking=rank, scores=given))


@ballot_app.command()
def show(
    room: o.RoomId,
    ballot: Annotated[str | None, Argument(metavar="[BALLOT]", help="By default, the newest.")] = None,
) -> int:
    """Show a ballot, and its result once it has closed."""
    return _in_room(room, lambda ballots: ballots.get(ballot))


@ballot_app.command()
def close(room: o.RoomId, ballot: BallotId) -> int:
    """Close a ballot now, and count the votes so far."""
    return _in_room(room, lambda ballots: ballots.close(ballot))


@ballot_app.command()
def withdraw(room: o.RoomId, ballot: BallotId) -> int:
    """Drop a ballot. An open one goes uncounted, and one that turned its subject down is set aside."""
    return _in_room(room, lambda ballots: ballots.withdraw(ballot))


@ballot_app.command()
def revise(
    room: o.RoomId,
    ballot: BallotId,
    text: Annotated[str, Option(metavar="TEXT", help="Your own wording.")] = "",
    options: Options = None,
) -> int:
    """Start a new round on your own wording. With none, the teammate revises on the objections."""
    return _in_room(room, lambda ballots: ballots.revise(ballot, text, options=options or ()))


def _in_room(room: str, command: "Callable[[RoomBallots], BallotView]") -> int:
    from ropeteam.cli.ballot_render import show_ballot

    with ropeteam.show(room, token=o.member_token()) as handle:
        ballot = command(handle.ballots)
        terminal.result(ballot)
        rounds = [ballot, handle.ballots.get(ballot.next_round)] if ballot.next_round else [ballot]
        for each in rounds:
            show_ballot(each, handle.view)
        if handle.problem:
            terminal.aside(f"The room is paused. {handle.problem}", "red")
    return WAITING if rounds[-1].status == "open" else DONE


def _score(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    if not name or not number.strip().isdecimal():
        raise BadInput(f"--score takes a name and a whole number, such as relevance=4, not '{text}'.")
    return name, int(number)
