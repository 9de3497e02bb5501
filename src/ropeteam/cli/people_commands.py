"""Commands about people: who may decide, what needs no decision, and what they have taught."""

import math
from typing import Annotated

import typer
from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import command_terminal, plain
from ropeteam.values.errors import BadInput

LessonId = Annotated[str, Argument(metavar="LESSON", help="The lesson's id.")]

app = typer.Typer()
_lessons = typer.Typer(rich_markup_mode=None)
app.add_typer(_lessons, name="lessons")


def allow(
    room: o.RoomId,
    action: o.ActionId,
    everywhere: Annotated[bool, Option("--everywhere", help="In all your rooms, not just this one.")] = False,
    any_value: Annotated[
        list[str] | None,
        Option("--any", metavar="NAME", help="Allow any value of this argument. Can be repeated."),
    ] = None,
    up_to: Annotated[
        list[str] | None, Option(metavar="NAME=N", help="Allow a number from 0 up to N. Can be repeated.")
    ] = None,
    repeats: Annotated[
        bool, Option("--repeats", help="At a gate: also send a call that the agent has made before.")
    ] = False,
    as_json: o.AsJson = False,
) -> None:
    """Always allow calls like this action. They have its tool and, unless you widen it, its values."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library.room import show
        from ropeteam.room.views.wording import COVERAGE

        limits = dict(map(_limit, up_to or ()))
        handle = show(room, token=o.member_token())
        permission = handle.allow(
            action, everywhere=everywhere, any_value=any_value or (), up_to=limits, repeats=repeats
        )
        terminal.result(permission.model_dump(mode="json"))
        terminal.say(f"Permission {permission.id} allows {permission}.")
        terminal.say(f"{COVERAGE} To take it back: ropeteam revoke {permission.id}")
        if any(action in wait.actions for wait in handle.waiting):
            terminal.say(f"{action} itself still waits: ropeteam decide {room} {action} accept")


def permissions(as_json: o.AsJson = False) -> None:
    """List your standing permissions."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library import room as library

        o.require_owner()
        listed = library.permissions()
        terminal.result({"permissions": [each.model_dump(mode="json") for each in listed]})
        if not as_json:
            terminal.say("\n".join(f"{each.id}  {each}" for each in listed) or "No standing permissions.")


def revoke(
    permission: Annotated[str, Argument(metavar="PERMISSION", help="The permission's id.")],
    as_json: o.AsJson = False,
) -> None:
    """Take back a standing permission."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library import room as library

        o.require_owner()
        library.revoke(permission)
        terminal.result({"revoked": permission})
        terminal.say(f"Revoked {permission}.")


def invite(
    room: o.RoomId,
    name: Annotated[str, Argument(metavar="NAME", help="What they are called.", show_default=False)] = "",
    person: Annotated[
        str | None,
        Option(metavar="ID", help="Someone from `ropeteam people`, who brings their lessons and profile."),
    ] = None,
    observer: Annotated[bool, Option("--observer", help="They may watch, but not decide.")] = False,
    days: Annotated[float, Option(metavar="N", help="How long the invitation lasts.")] = 7,
    as_json: o.AsJson = False,
) -> None:
    """Add a member to one room, and print their token. Without --person, they are someone new."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library import people as known
        from ropeteam.library.room import show
        from ropeteam.text.speakers import name_key

        if not (name or person):
            raise BadInput("Give a name, or --person for someone whom `ropeteam people` lists.")
        made = show(room, token=o.member_token()).add_member(
            name, person=person, observer=observer, days=days
        )
        terminal.result({"room": room, **made.model_dump()})
        if as_json:
            return
        terminal.say(
            f"{made.member} joins room {room} with this token, shown only now:\nROPETEAM_TOKEN={made.token}\n"
            f"In a browser, it is this path on your `ropeteam serve`: /enter/{made.token}\n"
            f"To invite the same person again, here or elsewhere, give --person {made.person}"
        )
        namesakes = [
            each.id
            for each in known.people()
            if name_key(each.name) == name_key(name) and each.id not in (made.person, "owner")
        ]
        if namesakes and not person:
            terminal.aside(f"This is someone new. You also know by that name: {', '.join(namesakes[:10])}.")


def uninvite(
    room: o.RoomId,
    name: Annotated[str, Argument(metavar="NAME", help="Their name in the room, or their id.")],
    as_json: o.AsJson = False,
) -> None:
    """Revoke someone's invitation to a room."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library.room import show

        show(room, token=o.member_token()).uninvite(name)
        terminal.result({"room": room, "uninvited": name})
        terminal.say(f"{name} can no longer enter room {room}.")


def people(as_json: o.AsJson = False) -> None:
    """List the people whom you know, each with their id and newest room."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library import people as known

        o.require_owner()
        listed = known.people()
        terminal.result({"people": [each.model_dump() for each in listed]})
        if as_json:
            return
        for each in listed:
            alias = f"as {each.member} " if each.member != each.name else ""
            request = " ".join((each.request or "").split())[:50]
            where = f"  {alias}in room {each.room}: {request}" if each.room else ""
            terminal.say(plain(f"{each.id:<11}  ") + plain(each.name, "bold") + plain(where, "dim"))
        if not any(each.id == "owner" for each in listed):
            terminal.say("To give your own name: ropeteam rename owner NAME", "dim")


def rename(
    person: Annotated[str, Argument(metavar="PERSON", help="An id from `ropeteam people`. You are owner.")],
    name: Annotated[str, Argument(metavar="NAME", help="What they are called.")],
    as_json: o.AsJson = False,
) -> None:
    """Name yourself in all your rooms, or someone else for the rooms that they join from now on."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library.people import rename_person

        o.require_owner()
        renamed = rename_person(person, name)
        terminal.result(renamed.model_dump())
        terminal.say(
            f"{'You are' if renamed.id == 'owner' else renamed.id + ' is'} now called {renamed.name}."
        )


def _limit(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        limit = float(number)
    except ValueError:
        limit = math.nan
    if not math.isfinite(limit):
        raise BadInput(f"--up-to takes a name and a number, such as amount=500, not '{text}'.")
    return name.strip(), limit


@_lessons.callback(invoke_without_command=True)
def _by_default(context: typer.Context, as_json: o.AsJson = False) -> None:
    """List, add, undo or forget what you have taught the teammate."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        list_lessons(context)


@_lessons.command("list")
def list_lessons(context: typer.Context, as_json: o.AsJson = False) -> None:
    """List your lessons, oldest first."""
    with command_terminal(as_json or context.obj) as terminal:
        from ropeteam.library.lessons import lessons

        listed = lessons(token=o.member_token())
        terminal.result({"lessons": [each.model_dump(mode="json") for each in listed]})
        if terminal.as_json:
            return
        for each in listed:
            about = f" on {each.tool}" if each.tool else ""
            place = f"said{about} in room {each.room}" if each.room else "added by you"
            place = f"for: {each.about}; {place}" if each.about else place
            day = f"{each.learnt_at.astimezone():%Y-%m-%d}"
            terminal.say(
                plain(f"{each.id}  ") + plain(each.text, "bold") + plain(f"  ({place}, {day})", "dim")
            )
        if not listed:
            terminal.say('No lessons yet. Feedback that lasts, such as "never book before 9", becomes one.')


@_lessons.command()
def add(
    context: typer.Context,
    text: Annotated[str, Argument(metavar="TEXT", help="The lesson, in your words.")],
    as_json: o.AsJson = False,
) -> None:
    """Teach a lesson for your later rooms."""
    with command_terminal(as_json or context.obj) as terminal:
        from ropeteam.room import lessons
        from ropeteam.room.access import shared_database

        database = shared_database()
        kept = lessons.add(database, lessons.learner_with(database, o.member_token()), text)
        terminal.result(kept.model_dump(mode="json"))
        terminal.say(kept.notice)


@_lessons.command()
def undo(context: typer.Context, lesson: LessonId, as_json: o.AsJson = False) -> None:
    """Delete a lesson, and bring back those that it replaced."""
    with command_terminal(as_json or context.obj) as terminal:
        from ropeteam.room import lessons
        from ropeteam.room.access import shared_database

        database = shared_database()
        undone = lessons.undo(database, lessons.learner_with(database, o.member_token()), lesson)
        terminal.result(undone.model_dump(mode="json"))
        terminal.say(undone.notice)


@_lessons.command("delete", hidden=True)
@_lessons.command()
def forget(context: typer.Context, lesson: LessonId, as_json: o.AsJson = False) -> None:
    """Delete a lesson."""
    with command_terminal(as_json or context.obj) as terminal:
        from ropeteam.library.lessons import forget_lesson

        forget_lesson(lesson, token=o.member_token())
        terminal.result({"forgotten": lesson})
        terminal.say(f"Forgot {lesson}.")
