"""Commands that let the teammate work."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, confirm

import ropeteam
from ropeteam.cli import options as o
from ropeteam.cli.terminal import DONE, WAITING, terminal
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.cli.room_session import Change
    from ropeteam.room.async_room import AsyncRoom
    from ropeteam.values.model import Budget


def demo(model: o.ModelSpec = None) -> int:
    """Run a sample request in a simulated world. With no terminal, it accepts for you."""
    from ropeteam.cli.room_session import work_in
    from ropeteam.worlds.tasks import demo_task

    o.require_owner()
    task = demo_task()
    terminal.say(f"This demo works in the simulated world '{task.world}'. No real money moves.", "bold")
    opening = ropeteam.AsyncRoom.create(task.request, world=task.world, model=model, planning="review")
    return work_in(opening, converse=True, is_demo=True)


def run(
    request: Annotated[str | None, Argument(metavar="REQUEST", help="What you want done.")] = None,
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    plan: Annotated[Path | None, Option(metavar="FILE", help="A plan to follow, in JSON or YAML.")] = None,
    policy: o.PolicyFile = None,
    model: o.ModelSpec = None,
    reviewer: o.Reviewer = None,
    planning: o.Planning = None,
    execution: o.Execution = None,
    hide: Annotated[
        list[str] | None,
        Option(
            metavar="AID",
            help="Turn off findings, origins, previews, confidence or lessons. Can be repeated.",
        ),
    ] = None,
    budget: o.Dollars = None,
    token_budget: o.Tokens = None,
) -> int:
    """Open a room and work on a request."""
    from ropeteam.cli.keyboard import Left, read_line
    from ropeteam.cli.room_session import work_in

    o.require_owner()
    if request is None and plan is None and terminal.is_interactive:
        with suppress(Left):
            request = read_line("What do you want done? ")
    opening = ropeteam.AsyncRoom.create(
        request,
        tools=tools or (),
        world=world,
        mcp=mcp or (),
        plan=plan,
        policy=policy,
        model=model,
        planning=planning or "adaptive",
        execution=execution or "adaptive",
        hide=hide or (),
        budget=budget or None,
        token_budget=token_budget or None,
        reviewer=reviewer,
    )
    return work_in(opening, converse=True)


def resume(
    room: o.RoomId,
    model: o.ModelSpec = None,
    reviewer: o.Reviewer = None,
    planning: o.Planning = None,
    execution: o.Execution = None,
    budget: o.Dollars = None,
    token_budget: o.Tokens = None,
) -> int:
    """Go on with a room. You can give it another model, other modes or another budget."""

    async def go_on(handle: "AsyncRoom") -> None:
        if limits := _new_budget(handle, budget, token_budget):
            await handle.set_budget(limits.dollars, tokens=limits.tokens)
        if reviewer:
            await handle.set_reviewer(reviewer)
        modes = {"planning": planning, "execution": execution}
        await handle.change_settings({name: mode for name, mode in modes.items() if mode})
        await handle.resume()

    return _change(room, go_on, model, converse=True)


def say(
    room: o.RoomId,
    text: Annotated[
        str, Argument(metavar="TEXT", help="A new request, a question, or a change to what waits.")
    ],
    budget: o.Dollars = None,
    token_budget: o.Tokens = None,
) -> int:
    """Go on with a room's conversation. Words never accept anything: that takes `decide`."""

    async def speak(handle: "AsyncRoom") -> None:
        limits = _new_budget(handle, budget, token_budget)  # First, so that bad input changes nothing.
        await handle.say(text)
        if limits:
            await handle.set_budget(limits.dollars, tokens=limits.tokens)

    return _change(room, speak, is_message=True)


def decide(
    room: o.RoomId,
    id: Annotated[
        str,
        Argument(metavar="ID", help="What waits (w1), one call of it, or a finished action (a1) to retry."),
    ],
    decision: Annotated[
        Literal["accept", "reject", "feedback", "override", "answer", "happened", "retry"],
        Argument(help="Your decision. `show` lists those that fit."),
    ],
    text: Annotated[
        str, Option(metavar="TEXT", help="Feedback, a reason, an answer, or a call's result.")
    ] = "",
    tool: Annotated[str | None, Option(metavar="NAME", help="The tool of an override.")] = None,
    arguments: Annotated[
        str | None,
        Option(metavar="JSON", help="All the arguments of an override, or the fields of an answer."),
    ] = None,
    plan: Annotated[
        Path | None, Option(metavar="FILE", help="The plan to put in a waiting one's place.")
    ] = None,
    leave_out: Annotated[
        list[str] | None,
        Option(metavar="ACTIONS", help="With accept: the card's calls not to send, such as a2,a3."),
    ] = None,
) -> int:
    """Decide on something that waits, and let the teammate go on."""
    given = None if arguments is None else _json_object(arguments)
    left_out = " ".join(leave_out or ()).replace(",", " ").split()
    if leave_out and not left_out:
        raise BadInput("--leave-out needs the calls not to send, such as a2,a3. Nothing was done.")
    return _change(
        room,
        lambda handle: handle.decide(
            decision, id, text=text, tool=tool, arguments=given, plan=plan, leave_out=left_out
        ),
    )


def edit(
    room: o.RoomId,
    change: Annotated[
        list[str] | None,
        Argument(
            metavar="CHANGE",
            help="Such as `move 3 1`. It starts with add, delete, edit, split, move, tool, set, detail, if, "
            "each, fix, undo or say.",
        ),
    ] = None,
) -> int:
    """Return to a room's plan, and change it."""
    from ropeteam.cli.plan_editor import change_plan

    if change:
        return _change(room, lambda handle: change_plan(handle, " ".join(change)))
    return _change(room, lambda handle: handle.return_to_plan(), converse=True)


def undo(room: o.RoomId, action: o.ActionId) -> int:
    """Run the inverse of a finished action."""
    return _change(room, lambda handle: handle.undo(action))


def pause(room: o.RoomId) -> None:
    """Hold a room until someone resumes it. This reaches whichever process is at work on it."""
    from ropeteam.cli.room_session import conclude

    conclude(ropeteam.show(room, token=o.member_token()).pause().view, with_waits=False)


def stop(room: o.RoomId) -> int:
    """End a room. What has not been sent never will be."""
    return _change(room, lambda handle: handle.stop())


def delete(
    room: o.RoomId,
    yes: Annotated[bool, Option("--yes", help="Don't ask first.")] = False,
) -> None:
    """Erase a room for good, with its log and invitations."""
    o.require_owner()
    if terminal.is_interactive and not yes:
        confirm(f"Erase room {room} for good?", abort=True)
    ropeteam.delete(room)
    terminal.result({"deleted": room})
    terminal.say(f"Deleted room {room}.")


def inbox() -> int:
    """Go through all that waits for you, oldest first. With no terminal, list it. Exits 3 if any is left."""
    from ropeteam.cli.inbox import go_through, list_all

    left = go_through() if terminal.is_interactive else list_all()
    if not left:
        terminal.say("Nothing waits for you.")
    return WAITING if left else DONE


def _change(room: str, change: "Change", model: str | None = None, **how: bool) -> int:
    """Make a change in a stored room, and let the teammate go on."""
    from ropeteam.cli.room_session import stored, work_in

    return work_in(stored(room, model), change, **how)


def _new_budget(room: "AsyncRoom", dollars: float | None, tokens: int | None) -> "Budget | None":
    """None if neither limit is given. One that isn't stays, and 0 lifts one."""
    from ropeteam.room.opening import as_budget

    if dollars is None and tokens is None:
        return None
    room.require("owner")
    old = room.view.budget
    return as_budget(
        old.dollars if dollars is None else dollars or None, old.tokens if tokens is None else tokens or None
    )


def _json_object(arguments: str) -> dict[str, Any]:
    from ropeteam.text.documents import parse_json

    if re.match(r"\s*\{\s*'", arguments) and '"' not in arguments:  # Windows' shells drop double quotes.
        arguments = arguments.replace("'", '"')
    values = parse_json(arguments, "--arguments")
    if not isinstance(values, dict):
        raise BadInput('--arguments must be a JSON object, such as {"amount": 200}.')
    return values


def chat(
    subject: Annotated[
        str | None, Argument(metavar="SUBJECT", help="What to work on, or a room's id.")
    ] = None,
    room: Annotated[str | None, Option("--room", metavar="ROOM", help="Go on in this room.")] = None,
    scenario: Annotated[
        str | None, Option(metavar="NAME", help="Topics and options to start from: furniture, or a file.")
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="follower, adviser, equal or leader. A new room is equal.")
    ] = None,
    dial: Annotated[
        list[str] | None, Option(metavar="NAME=SETTING", help="Such as motivation=low. Can be repeated.")
    ] = None,
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    model: o.ModelSpec = None,
) -> int:
    """Work something out with the teammate as a partner. With no terminal, each line of stdin is a turn."""
    from ropeteam.agency.partner.dials import Dials
    from ropeteam.agency.partner.scenarios import find_scenario
    from ropeteam.cli.chat import Chat, ask_for_subject, dials_in
    from ropeteam.cli.room_session import entered, stored
    from ropeteam.room.background import wait_for

    if room is None and o.is_room_id(subject or ""):
        room, subject = subject, None
    if room and (subject or world or mcp or tools):
        raise BadInput("A room keeps the subject and tools that it was opened with. Leave them out.")
    changes = dials_in(dial or ())
    Dials().turned(preset, changes)  # Refuse a bad name before a room is made.
    laid_out = find_scenario(scenario) if scenario else None
    if room:
        opening = stored(room, model)
    else:
        o.require_owner()
        subject = subject or (laid_out.subject if laid_out else ask_for_subject())
        opening = ropeteam.AsyncRoom.create(
            subject, tools=tools or (), world=world, mcp=mcp or (), model=model, purpose="chat"
        )
    with entered(opening) as handle:
        if preset or changes:
            wait_for(handle.discussion.set_dials(preset, hidden=None, **changes))
        if laid_out:
            wait_for(handle.discussion.lay_out(laid_out))
        return Chat(handle).hold()
