"""The `ropeteam` command. Modules that define commands import the rest lazily, so `--help` is quick."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from ropeteam.cli import (
    advice_commands,
    agency_commands,
    backup_commands,
    ballot_commands,
    chat_command,
    delegate_command,
    doctor_command,
    gate_command,
    inbox_command,
    inspect_commands,
    lesson_commands,
    login_commands,
    people_commands,
    reliance_command,
    room_commands,
    serve_command,
    study_commands,
    worker_command,
)

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Imports and a long log make many objects and little garbage. Python's 700 searches them over and over."""

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

for command in (
    room_commands.demo,
    room_commands.run,
    inspect_commands.rooms,
    inbox_command.inbox,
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
    login_commands.login,
    login_commands.logout,
    inspect_commands.check,
    inspect_commands.review,
    people_commands.allow,
    people_commands.permissions,
    people_commands.revoke,
    people_commands.invite,
    people_commands.uninvite,
    people_commands.people,
    people_commands.rename,
    gate_command.gate,
    serve_command.serve,
    worker_command.worker,
    backup_commands.backup,
    backup_commands.restore,
    doctor_command.doctor,
):
    app.command()(command)

for topic in (
    advice_commands,
    reliance_command,
    agency_commands,
    chat_command,
    lesson_commands,
    delegate_command,
    ballot_commands,
    study_commands,
):
    app.add_typer(topic.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"ropeteam {version('ropeteam')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """An AI teammate that people can check.

    Exit codes: 0 done, 1 failed, declined or unfinished, 2 bad input, 3 waiting for a person.
    """


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.argv[1:2] in (["show"], ["rooms"]):
        # Collecting garbage would take a third of their time. They run no tool, whose files might need it.
        gc.disable()
        atexit.register(gc.freeze)
    app(prog_name="ropeteam")
