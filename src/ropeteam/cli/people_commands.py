"""Commands about people: who may decide, what needs no decision, and what they have taught."""

import math
from contextlib import suppress
from typing import Annotated

import typer
from typer import Argument, Option

import ropeteam
from ropeteam.cli import options as o
from ropeteam.cli.app import App
from ropeteam.cli.terminal import plain, terminal
from ropeteam.values.errors import BadInput

LessonId = Annotated[str, Argument(metavar="LESSON", help="The lesson's id.")]

lessons_app = App(name="lessons", rich_markup_mode=None)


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
) -> None:
    """Always allow calls like this action. They have its tool and, unless you widen it, its values."""
    from ropeteam.room.views.wording import COVERAGE

    limits = dict(map(_limit, up_to or ()))
    handle = ropeteam.show(room, token=o.member_token())
    permission = handle.allow(
        action, everywhere=everywhere, any_value=any_value or (), up_to=limits, repeats=repeats
    )
    terminal.result(permission)
    terminal.say(f"Permission {permission.id} allows {permission}.")
    terminal.say(f"{COVERAGE} To take it back: ropeteam revoke {permission.id}")
    if any(action in wait.actions for wait in handle.waiting):
        terminal.say(f"{action} itself still waits: ropeteam decide {room} {action} accept")


def permissions() -> None:
    """List your standing permissions."""
    o.require_owner()
    listed = ropeteam.permissions()
    terminal.result({"permissions": listed})
    terminal.show("\n".join(f"{each.id}  {each}" for each in listed) or "No standing permissions.")


def revoke(permission: Annotated[str, Argument(metavar="PERMISSION", help="The permission's id.")]) -> None:
    """Take back a standing permission."""
    o.require_owner()
    ropeteam.revoke(permission)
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
) -> None:
    """Add a member to one room, and print their token. Without --person, they are someone new."""
    from ropeteam.text.speakers import name_key

    if not (name or person):
        raise BadInput("Give a name, or --person for someone whom `ropeteam people` lists.")
    made = ropeteam.show(room, token=o.member_token()).add_member(
        name, person=person, observer=observer, days=days
    )
    terminal.result({"room": room, **made.model_dump()})
    if terminal.as_json:
        return
    terminal.say(
        f"{made.member} joins room {room} with this token, shown only now:\nROPETEAM_TOKEN={made.token}\n"
        f"In a browser, it is this path on your `ropeteam serve`: /enter/{made.token}\n"
        f"To invite the same person again, here or elsewhere, give --person {made.person}"
    )
    namesakes = [
        each.id
        for each in ropeteam.people()
        if name_key(each.name) == name_key(name) and each.id not in (made.person, "owner")
    ]
    if namesakes and not person:
        terminal.aside(f"This is someone new. You also know by that name: {', '.join(namesakes[:10])}.")


def uninvite(
    room: o.RoomId,
    name: Annotated[str, Argument(metavar="NAME", help="Their name in the room, or their id.")],
) -> None:
    """Revoke someone's invitation to a room."""
    ropeteam.show(room, token=o.member_token()).uninvite(name)
    terminal.result({"room": room, "uninvited": name})
    terminal.say(f"{name} can no longer enter room {room}.")


def people() -> None:
    """List the people whom you know, each with their id and newest room."""
    o.require_owner()
    listed = ropeteam.people()
    terminal.result({"people": listed})
    for each in listed:
        alias = f"as {each.member} " if each.member != each.name else ""
        request = " ".join((each.request or "").split())[:50]
        where = f"  {alias}in room {each.room}: {request}" if each.room else ""
        terminal.show(plain(f"{each.id:<11}  ") + plain(each.name, "bold") + plain(where, "dim"))
    if not any(each.id == "owner" for each in listed):
        terminal.show("To give your own name: ropeteam rename owner NAME", "dim")


def rename(
    person: Annotated[str, Argument(metavar="PERSON", help="An id from `ropeteam people`. You are owner.")],
    name: Annotated[str, Argument(metavar="NAME", help="What they are called.")],
) -> None:
    """Name yourself in all your rooms, or someone else for the rooms that they join from now on."""
    o.require_owner()
    renamed = ropeteam.rename_person(person, name)
    terminal.result(renamed)
    terminal.say(f"{'You are' if renamed.id == 'owner' else renamed.id + ' is'} now called {renamed.name}.")


def _limit(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    with suppress(ValueError):
        if math.isfinite(limit := float(number)):
            return name.strip(), limit
    raise BadInput(f"--up-to takes a name and a number, such as amount=500, not '{text}'.")


@lessons_app.callback(invoke_without_command=True)
def _by_default(context: typer.Context, as_json: o.AsJson = False) -> None:
    """List, add, undo or forget what you have taught the teammate."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        with terminal.opened(as_json):
            list_lessons()


@lessons_app.command("list")
def list_lessons() -> None:
    """List your lessons, oldest first."""
    listed = ropeteam.lessons(token=o.member_token())
    terminal.result({"lessons": listed})
    for each in listed:
        about = f" on {each.tool}" if each.tool else ""
        place = f"said{about} in room {each.room}" if each.room else "added by you"
        place = f"for: {each.about}; {place}" if each.about else place
        day = f"{each.learnt_at.astimezone():%Y-%m-%d}"
        terminal.show(plain(f"{each.id}  ") + plain(each.text, "bold") + plain(f"  ({place}, {day})", "dim"))
    if not listed:
        terminal.show('No lessons yet. Feedback that lasts, such as "never book before 9", becomes one.')


@lessons_app.command()
def add(text: Annotated[str, Argument(metavar="TEXT", help="The lesson, in your words.")]) -> None:
    """Teach a lesson for your later rooms."""
    from ropeteam.room import lessons
    from ropeteam.room.access import shared_database

    database = shared_database()
    kept = lessons.add(database, lessons.learner_with(database, o.member_token()), text)
    terminal.result(kept)
    terminal.say(kept.notice)


@lessons_app.command()
def undo(lesson: LessonId) -> None:
    """Delete a lesson, and bring back those that it replaced."""
    from ropeteam.room import lessons
    from ropeteam.room.access import shared_database

    database = shared_database()
    undone = lessons.undo(database, lessons.learner_with(database, o.member_token()), lesson)
    terminal.result(undone)
    terminal.say(undone.notice)


@lessons_app.command("delete", hidden=True)
@lessons_app.command()
def forget(lesson: LessonId) -> None:
    """Delete a lesson."""
    ropeteam.forget_lesson(lesson, token=o.member_token())
    terminal.result({"forgotten": lesson})
    terminal.say(f"Forgot {lesson}.")
