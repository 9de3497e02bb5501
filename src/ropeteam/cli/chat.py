"""A discussion in the terminal, at the keyboard or from a pipe, and its slash commands."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from rich.console import Group
from rich.table import Table
from rich.text import Text

from ropeteam.agency.partner.dials import MEANINGS
from ropeteam.agency.partner.mind import SKILLED, UNSKILLED, Belief
from ropeteam.agency.scores import FEATURES, by_speaker
from ropeteam.board.noting import find
from ropeteam.cli import render
from ropeteam.cli.conversation import Conversation
from ropeteam.cli.keyboard import Left, first_word, read_line
from ropeteam.cli.options import member_token
from ropeteam.cli.room_session import Narrator, exit_code_after_words
from ropeteam.cli.terminal import BAD_INPUT, DONE, FAILED, INTERRUPTED, WAITING, plain, terminal
from ropeteam.library.lessons import forget_lesson, lessons
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.text.speakers import TEAMMATE
from ropeteam.text.words import capital
from ropeteam.values.board import Board, Note, NoteKind
from ropeteam.values.errors import BadInput

HELP = """\
/dials [PRESET] [NAME=SETTING]…   show or set the dials: /dials leader motivation=low
/board                            show the board, with each note's id
/add KIND [ID] TEXT               add a topic, option, for, against, question or task under the note ID
/edit ID TEXT, /remove ID         correct or remove a note
/decide OPTION                    decide on an option, by its id or its words
/yes, /no                         say whether the option in doubt was decided on
/me [N TEXT | N good | N bad]     what it believes about you; correct belief N, or rate a skill
/lessons                          what you have taught it for later rooms
/forget N | LESSON                remove a belief or a lesson
/scores                           how much agency each of you has shown
/plan                             make a plan of the board
/quit                             leave; the room is kept"""

_KINDS: tuple[NoteKind, ...] = ("topic", "option", "for", "against", "question", "task")
_LABELS = {"for": "+ ", "against": "- ", "question": "? ", "task": "To do: "}

_RECALLED_MESSAGES = 6


def dials_in(pairs: Iterable[str]) -> dict[str, str]:
    changes = dict(pair.partition("=")[::2] for pair in pairs)
    if wrong := [name for name, setting in changes.items() if not setting or name in ("preset", "hidden")]:
        raise BadInput(f"Give a dial as NAME=SETTING, such as motivation=low, not '{wrong[0][:60]}'.")
    return changes


class SlashCommands:
    def __init__(self, room: AsyncRoom) -> None:
        self._room, self._discussion = room, room.discussion
        self._me = room.scene().member
        self.asked: str | None = None
        """The option in doubt that the person was last shown."""

    def run(self, line: str) -> None:
        name, words = first_word(line)
        commands: dict[str, Callable[[str], object]] = {
            "help": lambda _: terminal.say(HELP),
            "dials": self._dials,
            "board": self._show_board,
            "add": self._add,
            "edit": self._edit,
            "remove": self._remove,
            "decide": self._decide,
            "yes": lambda _: self._confirm(True),
            "no": lambda _: self._confirm(False),
            "me": self._beliefs,
            "lessons": self._lessons,
            "forget": self._forget,
            "scores": self._scores,
            "plan": lambda _: wait_for(self._discussion.make_plan()),
        }
        if name.lower() in ("quit", "exit"):
            raise Left
        if name.lower() not in commands:
            raise BadInput(f"There is no command /{name[:40]}. /help lists them.")
        commands[name.lower()](words)

    @property
    def _board(self) -> Board:
        return Board(notes=view.board if (view := self._room.view.discussion) else ())

    @property
    def _held(self) -> tuple[Belief, ...]:
        return view.beliefs if (view := self._room.view.discussion) else ()

    def _dials(self, words: str) -> None:
        parts = re.sub(r"\s*=\s*|\s+(?=(?:low|medium|high)\b)", "=", words, flags=re.IGNORECASE).split()
        preset = parts.pop(0) if parts and "=" not in parts[0] else None
        if preset or parts:
            wait_for(self._discussion.set_dials(preset, hidden=None, **dials_in(parts)))
        if (view := self._room.view.discussion) is None or (dials := view.dials) is None:
            raise BadInput("This room shows you no dials just now.")
        terminal.say(f"Preset: {dials.preset or 'none'}. Control: {dials.control}.", "bold")
        for feature in FEATURES:
            terminal.say(f"  {feature:<16} {dials.of(feature):<7} {MEANINGS[feature][dials.of(feature)]}")

    def _show_board(self, _: str = "") -> None:
        lines = list(self._lines_under(self._board, None, 0))
        terminal.say(Text("\n").join(lines) if lines else "The board is empty.")

    def _lines_under(self, board: Board, above: str | None, depth: int) -> Iterator[Text]:
        for note in board.under(above):
            who = "you" if note.by == self._me else self._room.view.called(note.by)
            text, style = {
                "topic": (capital(note.text), "bold"),
                "option": (note.text, ""),
                "stance": (f"favoured by {who}", "cyan"),
                "decision": (f"decided by {who}", "bold green"),
            }.get(note.kind, (f"{_LABELS.get(note.kind)}{note.text} ({who})", ""))
            text += ", ruled out" if note.rules_out else ""
            yield Text.assemble(plain(f"{note.id:<5}", "dim"), "  " * depth, plain(text, style))
            yield from self._lines_under(board, note.id, depth + 1)

    def _add(self, words: str) -> None:
        name, text = first_word(words)
        if (kind := next((each for each in _KINDS if each == name.lower()), None)) is None:
            raise BadInput(f"Say what to add, one of {', '.join(_KINDS)}, as in: /add option n1 oak")
        first, rest = first_word(text)
        under, text = (first, rest) if re.fullmatch(r"n\d+", first) else (None, text)
        wait_for(self._discussion.add_note(kind, text, under=under))
        self._show_board()

    def _edit(self, words: str) -> None:
        note, text = first_word(words)
        wait_for(self._discussion.change_note(note, text=text))
        self._show_board()

    def _remove(self, words: str) -> None:
        wait_for(self._discussion.remove_note(words))
        self._show_board()

    def _decide(self, words: str) -> None:
        options = self._board.of_kind("option")
        found: list[Note] = [each for each in options if words.casefold() in (each.id, each.text.casefold())]
        found = found or [each for each in options if each == find(options, words)]
        if len(found) != 1:
            raise BadInput("Name one option on the board, by its id or its words. /board shows them.")
        wait_for(self._discussion.add_note("decision", under=found[0].id))
        terminal.say(f"Decided: {found[0].text}", "green")

    def _confirm(self, is_decided: bool) -> None:
        option = self._board.note(self.asked)
        wait_for(self._discussion.confirm(is_decided, option=self.asked))
        terminal.say(f"Decided: {option.text}" if is_decided and option else "Not decided.", "green")

    def _beliefs(self, words: str) -> None:
        if words:
            number, text = first_word(words)
            old = self._belief(number)
            level = {"good": SKILLED, "bad": UNSKILLED}.get(text.lower()) if old.kind == "skill" else None
            wait_for(self._discussion.correct_belief(old.id, None if level else text, level=level))
        for place, each in enumerate(self._held, 1):
            rating = "" if each.level is None else f" (level {each.level:g} of 1)"
            terminal.say(f"{place}. {capital(each.kind)}: {each.text}{rating}")
            quote = each.evidence if each.message is None else f"You said: “{each.evidence}”"
            terminal.say(f"   {'Corrected by you.' if each.is_corrected else quote}", "dim")
        if not self._held:
            terminal.say("It believes nothing about you yet.")

    def _belief(self, number: str) -> Belief:
        numbered = {str(place): each for place, each in enumerate(self._held, 1)}
        if number not in numbered:
            raise BadInput(f"There is no belief '{number[:40]}'. /me numbers them.")
        return numbered[number]

    def _lessons(self, _: str) -> None:
        kept = lessons(token=member_token())
        none = 'You have no lessons. Feedback such as "Shorter, please" becomes one.'
        terminal.say("\n".join(f"{each.id}  {each.text}" for each in kept) or none)

    def _forget(self, words: str) -> None:
        if words.isdecimal():
            wait_for(self._discussion.forget_belief(self._belief(words).id))
        else:
            forget_lesson(words, token=member_token())
        terminal.say("Forgotten.")

    def _scores(self, _: str) -> None:
        speakers = by_speaker(wait_for(self._discussion.scores()))
        if not speakers:
            raise BadInput("There are no scores to show you.")
        table = Table("", box=None)
        for speaker in speakers:
            table.add_column(
                plain("you" if speaker.speaker == self._me else self._room.view.called(speaker.speaker))
            )
        for feature in FEATURES:
            found = (speaker.of(feature) for speaker in speakers)
            table.add_row(
                feature, *(f"{each.score:.2f} {each.level}" if each else "no occasion" for each in found)
            )
        table.add_row("overall", *(speaker.overall for speaker in speakers))
        terminal.say(table)


def ask_for_subject() -> str:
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
    def __init__(self, room: AsyncRoom) -> None:
        self._room, self._me = room, room.scene().member
        self._narrator, self._commands = Narrator(room), SlashCommands(room)
        view = room.view
        self._shown = max(len(view.discussion.messages) - _RECALLED_MESSAGES, 0) if view.discussion else 0
        self._plan_version, self._answer = view.plan_version, view.answer
        self._asked = {wait.id for wait in view.waiting}
        self._was_refused = self._has_spoken = False
        self._noted = {note.id for note in view.discussion.board} if view.discussion else set()

    def hold(self) -> int:
        """Until the person leaves or the input ends. Gives the exit code."""
        room = self._room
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
            terminal.say()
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
                self._show_messages(with_own=not terminal.is_interactive)
        except BadInput as error:
            terminal.aside(str(error), "red")
            self._was_refused = not terminal.is_interactive
        else:
            self._let_teammate_work()

    def _let_teammate_work(self) -> None:
        room = self._room
        if room.role != "observer":
            wait_for(room.advance())
        self._narrator.catch_up()
        self._show_messages(with_own=True)
        self._show_decisions()
        is_asked = room.purpose == "work" and any(wait.id not in self._asked for wait in room.waiting)
        if (is_asked or room.view.plan_version != self._plan_version) and terminal.is_interactive:
            Conversation(room, self._narrator).hold()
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
                terminal.say(Group(line) if terminal.is_interactive else line)
        self._shown = len(messages)
        self._narrator.streamed.clear()

    def _show_decisions(self) -> None:
        """Those that were read from a message, so that a wrong one is seen at once."""
        if (talk := self._room.view.discussion) is None:
            return
        board = Board(notes=talk.board)
        for note in board.of_kind("decision"):
            if note.id not in self._noted and note.message is not None and (option := board.note(note.under)):
                terminal.aside(f"Decided: {option.text}. To reopen it: /remove {note.id}", "green")
        if talk.unsure != self._commands.asked and (option := board.note(talk.unsure)):
            terminal.aside(f"Decide on “{option.text}”? /yes or /no", "yellow")
        self._noted, self._commands.asked = {note.id for note in talk.board}, talk.unsure

    def _conclude(self) -> int:
        view = self._room.view
        terminal.result(view)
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
