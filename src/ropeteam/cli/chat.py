"""A discussion in the terminal, at the keyboard or from a pipe."""

import sys
from collections.abc import Iterator
from contextlib import suppress

from rich.console import Group
from rich.text import Text

from ropeteam.cli import render
from ropeteam.cli.conversation import Conversation
from ropeteam.cli.keyboard import Left, read_line
from ropeteam.cli.narrator import Narrator, exit_code_after_words
from ropeteam.cli.slash_commands import Commands
from ropeteam.cli.terminal import BAD_INPUT, DONE, FAILED, INTERRUPTED, WAITING, Terminal, plain
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.values.board import Board
from ropeteam.values.errors import BadInput
from ropeteam.values.speakers import TEAMMATE

_RECALLED_MESSAGES = 6


def ask_for_subject(terminal: Terminal) -> str:
    subject = ""
    if terminal.is_interactive:
        with suppress(Left):
            subject = read_line("What shall we work on? ")
    else:
        subject = next(_piped_lines(), "")
    if not subject or subject.startswith("/"):
        raise BadInput(
            'Say what to work on, as in: ropeteam chat "Plan a picnic". Or try --scenario furniture.'
        )
    return subject


class Chat:
    def __init__(self, room: AsyncRoom, terminal: Terminal) -> None:
        self._room, self._terminal, self._me = room, terminal, room.scene().member
        self._narrator, self._commands = Narrator(room, terminal), Commands(room, terminal)
        view = room.view
        self._shown = max(len(view.discussion.messages) - _RECALLED_MESSAGES, 0) if view.discussion else 0
        self._plan_version, self._answer = view.plan_version, view.answer
        self._asked = {wait.id for wait in view.waiting}
        self._was_refused = self._has_spoken = False
        self._noted = {note.id for note in view.discussion.board} if view.discussion else set()

    def hold(self) -> int:
        """Until the person leaves or the input ends. Gives the exit code."""
        terminal, room = self._terminal, self._room
        terminal.aside(f"Room {room.id}: {room.view.title}")
        if terminal.is_interactive:
            terminal.aside("/help lists the commands, and /quit or Ctrl-D leaves.")
        try:
            self._show_messages(with_own=True)
            self._let_teammate_work()
            for line in self._typed_lines() if terminal.is_interactive else _piped_lines():
                self._take(line)
        except Left:
            pass
        except KeyboardInterrupt:
            wait_for(room.pause("It was interrupted.", hold=False))
            terminal.aside("")
            self._conclude()
            return INTERRUPTED
        return self._conclude()

    def _typed_lines(self) -> Iterator[str]:
        while True:
            self._terminal.say()
            yield read_line("You: ")

    def _take(self, line: str) -> None:
        wait_for(self._room.refresh())
        self._show_messages(with_own=True)
        try:
            if line.startswith("/"):
                self._commands.run(line[1:])
            elif line and self._room.purpose == "work":
                wait_for(self._room.say(line))
                self._answer, self._has_spoken = None, True  # Its answer may read like the last one.
            elif line:
                wait_for(self._room.discussion.say(line))
                self._show_messages(with_own=not self._terminal.is_interactive)
        except BadInput as error:
            self._terminal.aside(str(error), "red")
            self._was_refused = not self._terminal.is_interactive
        else:
            self._let_teammate_work()

    def _let_teammate_work(self) -> None:
        room, terminal = self._room, self._terminal
        if room.role != "observer":
            wait_for(room.advance())
        self._narrator.catch_up()
        self._show_messages(with_own=True)
        self._show_decisions()
        is_asked = room.purpose == "work" and any(wait.id not in self._asked for wait in room.waiting)
        if (is_asked or room.view.plan_version != self._plan_version) and terminal.is_interactive:
            Conversation(room, terminal, self._narrator).hold()
            self._show_messages(with_own=True)
        view = room.view
        if view.answer and view.answer != self._answer and view.status not in ("paused", "working"):
            if not (view.discussion and view.answer in [each.text for each in view.discussion.messages]):
                terminal.say(view.answer)
            self._answer = view.answer
        self._plan_version, self._asked = view.plan_version, {wait.id for wait in view.waiting}
        if view.problem and terminal.is_interactive:
            terminal.aside(f"{view.problem}\nNothing is lost. Press Enter to try again.", "red")

    def _show_messages(self, *, with_own: bool) -> None:
        view = self._room.view
        messages = view.discussion.messages if view.discussion else ()
        for turn in messages[self._shown :]:
            was_streamed = turn.speaker == TEAMMATE and turn.text in self._narrator.streamed
            if (with_own or turn.speaker != self._me) and not was_streamed:
                name = {TEAMMATE: "Teammate", self._me: "You"}.get(turn.speaker, view.called(turn.speaker))
                label = plain(f"{name}: ", "bold cyan" if turn.speaker == TEAMMATE else "bold")
                line = Text.assemble(label, plain(turn.text.replace("\n", "\n  ")))
                # A group wraps between words, where a terminal would wrap within them.
                self._terminal.say(Group(line) if self._terminal.is_interactive else line)
        self._shown = len(messages)
        self._narrator.streamed.clear()

    def _show_decisions(self) -> None:
        """Those that were read from a message, so that a wrong one is seen at once."""
        if (talk := self._room.view.discussion) is None:
            return
        board = Board(notes=talk.board)
        for note in board.of_kind("decision"):
            if note.id not in self._noted and note.message is not None and (option := board.note(note.under)):
                self._terminal.aside(f"Decided: {option.text}. To reopen it: /remove {note.id}", "green")
        if talk.unsure != self._commands.asked and (option := board.note(talk.unsure)):
            self._terminal.aside(f"Decide on “{option.text}”? /yes or /no", "yellow")
        self._noted, self._commands.asked = {note.id for note in talk.board}, talk.unsure

    def _conclude(self) -> int:
        view, terminal = self._room.view, self._terminal
        terminal.result(view.model_dump(mode="json"))
        if view.waiting:
            if not terminal.is_interactive:
                for wait in view.waiting:
                    self._narrator.present(wait)
            terminal.say(render.way_on(view))
        if view.usage.tokens:
            terminal.aside(render.usage_line(view))
        if view.problem:
            terminal.aside(view.problem, "red")
        terminal.aside(f"Go on with: ropeteam chat --room {view.room}")
        if self._was_refused:
            return BAD_INPUT
        if view.problem:
            return FAILED
        if self._has_spoken:
            return exit_code_after_words(view)
        return WAITING if view.waiting else DONE


def _piped_lines() -> Iterator[str]:
    """With --json at a keyboard, lines are read in the same way, until Ctrl-D."""
    for raw in getattr(sys.stdin, "buffer", ()):
        try:
            line = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            line = raw.decode("cp1252", errors="replace")
        if line.strip():
            yield line.strip()
