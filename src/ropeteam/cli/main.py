"""The `ropeteam` command. Modules that define commands import the rest lazily, so `--help` is quick."""

import atexit
import gc
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from ropeteam.cli import (
    admin_commands,
    advice_commands,
    agency_commands,
    ballot_commands,
    inspect_commands,
    people_commands,
    room_commands,
    server_commands,
    study_commands,
    table_commands,
)
from ropeteam.cli.app import App, Command

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Imports and a long log make many objects and little garbage. Python's 700 searches them over and over."""

_COMMANDS: tuple[Command, ...] = (
    room_commands.demo,
    room_commands.run,
    inspect_commands.rooms,
    room_commands.inbox,
    inspect_commands.show,
    room_commands.resume,
    room_commands.say,
    room_commands.decide,
    room_commands.edit,
    room_commands.undo,
    room_commands.pause,
    room_commands.stop,
    room_commands.delete,
    inspect_commands.tools,
    admin_commands.login,
    admin_commands.logout,
    inspect_commands.check,
    inspect_commands.review,
    people_commands.allow,
    people_commands.permissions,
    people_commands.revoke,
    people_commands.invite,
    people_commands.uninvite,
    people_commands.people,
    people_commands.rename,
    server_commands.gate,
    server_commands.serve,
    server_commands.worker,
    admin_commands.backup,
    admin_commands.restore,
    admin_commands.doctor,
    room_commands.chat,
)
_TOPICS = (
    advice_commands.app,
    table_commands.app,
    agency_commands.app,
    people_commands.lessons_app,
    ballot_commands.app,
    study_commands.app,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"ropeteam {version('ropeteam')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """An AI teammate that people can check.

    Exit codes: 0 done, 1 failed, declined or unfinished, 2 bad input, 3 waiting for a person.
    """


def _app_of(commands: Iterable[Command], topics: Iterable[typer.Typer] = ()) -> typer.Typer:
    made = App(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in commands:
        made.command()(command)
    for topic in topics:
        made.add_typer(topic)
    return made


app = _app_of(_COMMANDS, _TOPICS)


def main() -> None:
    name = "".join(sys.argv[1:2])
    # Typer reads the signature of every command that it is given.
    named = [command for command in _COMMANDS if command.__name__ == name]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if name in ("show", "rooms"):
        # Collecting garbage would take a third of their time. They run no tool, whose files might need it.
        gc.disable()
        atexit.register(gc.freeze)
    elif named and "--help" not in sys.argv:
        # What the imports make is never garbage, so no collection need search it, not even the one at exit.
        gc.disable()
        import ropeteam.cli.room_session  # noqa: F401

        gc.freeze()
        gc.enable()
    (_app_of(named) if named else app)(prog_name="ropeteam")
