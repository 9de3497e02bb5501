"""The process's one terminal: where a command's output goes, and how its errors end."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any, TextIO

import typer

from ropeteam.text.words import printable
from ropeteam.values.errors import BadInput, RopeteamError, ToolUnavailable

if TYPE_CHECKING:  # `--help` does without Rich.
    from rich.console import Console, RenderableType
    from rich.panel import Panel
    from rich.table import Table
    from rich.text import Text

DONE, FAILED, BAD_INPUT, WAITING, INTERRUPTED = 0, 1, 2, 3, 130


def plain(text: str, style: str = "") -> "Text":
    """Anyone's text as just text: no markup, and control characters spelt out."""
    from rich.text import Text

    return Text(printable(text), style=style)


def plain_table(*headings: str) -> "Table":
    from rich.table import Column, Table

    return Table(*(Column(each, overflow="fold") for each in headings), box=None, pad_edge=False)


def panel(
    title: str, *parts: "RenderableType", is_waiting: bool = False, is_flagged: bool = False
) -> "Panel":
    from rich.console import Group
    from rich.panel import Panel

    border = "bold red" if is_flagged else "yellow" if is_waiting else "dim"
    return Panel(Group(*parts), title=plain(title), title_align="left", border_style=border)


class Terminal:
    """It is of use only while `opened`, which `App` does around each command."""

    @contextmanager
    def opened(self, as_json: bool) -> Iterator[None]:
        """Each expected error in the block becomes one message and an exit code."""
        with _stdout_kept(as_json) as stdout:
            self.as_json, self._stdout = as_json, stdout
            self.is_interactive = not as_json and bool(sys.stdin and sys.stdin.isatty()) and stdout.isatty()
            self._aside = _console(sys.stderr)
            self._main = self._aside if as_json else _console(stdout)
            try:
                yield
            except RopeteamError as error:
                self.aside(str(error), "red")
                self.result({"error": str(error)})
                is_bad_input = isinstance(error, BadInput | ToolUnavailable)
                raise typer.Exit(BAD_INPUT if is_bad_input else FAILED) from None
            except KeyboardInterrupt:
                self.aside("\nInterrupted. All that was logged is kept: see `ropeteam rooms`.", "yellow")
                raise typer.Exit(INTERRUPTED) from None
            except BrokenPipeError:
                raise
            except OSError as error:
                with suppress(OSError):
                    self.aside(f"{error}. All that was logged is kept: see `ropeteam rooms`.", "red")
                raise typer.Exit(FAILED) from None

    def result(self, document: Any) -> None:
        """The result for --json. It may be or hold pydantic models."""
        if self.as_json:
            text = json.dumps(document, indent=2, default=lambda model: model.model_dump(mode="json"))
            print(text, file=self._stdout, flush=True)

    def show(self, content: "RenderableType" = "", style: str = "", *, end: str = "\n") -> None:
        """The result in words, which --json leaves out."""
        if not self.as_json:
            self.say(content, style, end=end)

    def say(self, content: "RenderableType" = "", style: str = "", *, end: str = "\n") -> None:
        """What is worth reading beside a JSON result too. With --json it goes to stderr."""
        _print(self._main, content, style, end)

    def aside(self, text: str, style: str = "dim") -> None:
        _print(self._aside, text, style, "\n")

    def notes(self, notes: Iterable[str], style: str = "dim") -> None:
        for note in notes:
            self.aside(note, style)


terminal = Terminal()


def _console(file: TextIO) -> "Console":
    from rich.console import Console

    class OutlivingItsReader(Console):
        def on_broken_pipe(self) -> None:
            """As after `| head`. Rich would exit, which would break off the room in mid-move."""
            os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())

    return OutlivingItsReader(file=file, highlight=False)


def _print(console: "Console", content: "RenderableType", style: str, end: str) -> None:
    from rich.text import Text

    text = plain(content, style) if isinstance(content, str) else content
    # Lines are left to the terminal to wrap, so that commands and ids can be copied whole.
    console.print(text, end=end, soft_wrap=isinstance(text, Text))


@contextmanager
def _stdout_kept(as_json: bool) -> Iterator[TextIO]:
    """With --json, whatever tools and libraries print goes to stderr, even from a child process."""
    # Windows writes to a file or pipe in a code page that lacks most of the world's letters.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    with suppress(AttributeError):
        sys.stdout.reconfigure(encoding=encoding, errors="replace")  # type: ignore[union-attr]
    stdout = sys.stdout
    if not as_json:
        yield stdout
    elif stdout is not sys.__stdout__:
        with redirect_stdout(sys.stderr):
            yield stdout
    else:
        # Never put back: a tool's thread may still print while the process exits.
        with os.fdopen(os.dup(1), "w", encoding="utf-8") as kept:
            os.dup2(2, 1)
            yield kept
