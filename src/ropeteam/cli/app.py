"""What turns a function into a command. `main.py` lists the commands."""

import inspect
from collections.abc import Callable
from functools import wraps
from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from ropeteam.cli.options import AsJson
from ropeteam.cli.terminal import DONE, terminal

Command = Callable[..., int | None]
"""It returns its exit code, or None for 0."""

_IN_EVERY_COMMAND = (
    inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context),
    inspect.Parameter("as_json", inspect.Parameter.KEYWORD_ONLY, annotation=AsJson, default=False),
)


class App(typer.Typer):
    """Each of its commands takes --json, and runs with the terminal open."""

    def command(self, name: str | None = None, **settings: Any) -> Callable[[Any], Any]:
        register = super().command(name, **settings)

        def add(command: Command) -> Command:
            register(_with_terminal(command))
            return command

        return add


def _with_terminal(command: Command) -> Command:
    signature = inspect.signature(command)
    if "as_json" in signature.parameters:  # It opens the terminal itself.
        return command

    @wraps(command)
    def run(context: typer.Context, as_json: bool, **options: Any) -> None:
        with terminal.opened(as_json or bool(context.obj)):  # There a group keeps its own --json.
            raise typer.Exit(command(**options) or DONE)

    parameters = [*signature.parameters.values(), *_IN_EVERY_COMMAND]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return run


def listing(table: str) -> type[TyperCommand]:
    """A command whose options' help has the keys of a table, given as `module:NAME`, for `{names}`."""

    class Listing(TyperCommand):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            for each in self.params:
                if isinstance(each, TyperOption) and each.help:
                    each.help = each.help.replace("{names}", ", ".join(resolve_name(table)))
            super().format_help(ctx, formatter)

    return Listing
