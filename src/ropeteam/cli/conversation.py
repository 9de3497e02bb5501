"""Working through a room with a person at the keyboard."""

import re
import time
from collections.abc import Collection

from ropeteam.cli import plan_editor
from ropeteam.cli.keyboard import (
    Left,
    Overtaken,
    Skipped,
    forget_typed_ahead,
    given_up_when,
    read_choice,
    read_line,
    read_secret,
)
from ropeteam.cli.room_session import Narrator
from ropeteam.cli.terminal import plain, terminal
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.room.rules.step_changes import typed_value
from ropeteam.room.views.card import actions_of, ways_on
from ropeteam.room.views.view import Waiting
from ropeteam.room.views.wording import COVERAGE
from ropeteam.text.masking import MASK
from ropeteam.text.results import as_text
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import ToolSpec, find_tool

_YES = {"y": "accept", "yes": "accept", "n": "reject", "no": "reject"}


class Conversation:
    def __init__(self, room: AsyncRoom, narrator: Narrator, *, may_skip: bool = False) -> None:
        """With `may_skip`, the word `skip` at a card raises `Skipped`."""
        self._room, self._narrator = room, narrator
        self._may_skip = may_skip

    def hold(self) -> bool:
        """Until the room ends or pauses, or the person leaves. False if they left."""
        looked_at = {action.id for action in self._with_results()}
        shown: set[str] = set()
        while True:
            is_review = self._room.view.settings.execution == "review"
            before = len(self._with_results())
            wait_for(self._room.advance(one_call=is_review))
            self._narrator.catch_up()
            view = self._room.view
            fresh = [action for action in self._with_results() if action.id not in looked_at]
            try:
                if is_review and fresh and not view.waiting:
                    forget_typed_ahead()
                    self._after_result(fresh[-1])
                    looked_at |= {action.id for action in fresh}
                elif view.waiting and view.status != "paused":
                    # An agent's calls are unrelated, so each is shown when its turn comes.
                    due = view.waiting[:1] if view.caller else view.waiting
                    for wait in (each for each in due if each.id not in shown):
                        forget_typed_ahead()
                        self._narrator.present(wait)
                    shown |= {wait.id for wait in due}
                    self._decide(view.waiting[0])
                elif not view.caller and any(action.status == "started" for action in view.actions):
                    time.sleep(0.2)  # Another process has sent a call, and its result is due.
                elif view.status != "working" or len(self._with_results()) == before:
                    return True
            except BadInput as error:
                terminal.say(str(error), "red")
            except Overtaken:
                terminal.say("\nThat was decided somewhere else.", "yellow")
            except Left:
                terminal.say()
                return False

    def take_message(self) -> bool:
        """After an answer, ask what comes next and work through it. False if the person has no more."""
        room = self._room
        is_over = room.status in ("done", "unfinished", "failed", "declined")
        if room.purpose != "work" or room.view.caller or not is_over:
            return False
        terminal.say("\nSay what comes next, or ask about this. Enter leaves.", "dim")
        forget_typed_ahead()
        while True:
            try:
                if (line := read_line("You: ")).lower() in ("", "quit"):
                    return False
                wait_for(room.say(line))
            except BadInput as error:
                terminal.say(str(error), "red")
            except Left:
                terminal.say()
                return False
            else:
                self.hold()
                return True

    def _with_results(self) -> list[Action]:
        ended = ("done", "failed", "undone")
        return [each for each in self._room.view.actions if each.status in ended and not each.undoes]

    def _decide(self, wait: Waiting) -> None:
        if wait.kind == "plan":
            self._on_plan(wait)
        elif wait.kind == "action":
            self._on_action(wait)
        elif wait.kind == "unknown":
            self._on_unknown(wait)
        elif wait.form and wait.form.properties:
            self._on_form(wait, wait.form)
        else:
            self._on_question(wait)

    def _on_form(self, wait: Waiting, form: ToolSpec) -> None:
        if self._choose("answer", "reject", "quit") == "reject":
            wait_for(self._room.decide("reject", wait.id))
            return
        terminal.say("Enter keeps a default, or leaves the field out.", "dim")
        typed = {
            name: (read_secret if name in form.secrets else read_line)(plain(f"{name}: ").plain)
            for name in form.properties
        }
        filled_in: Arguments = {name: text for name, text in typed.items() if text}
        wait_for(self._room.decide("answer", wait.id, arguments=filled_in))

    def _on_question(self, wait: Waiting) -> None:
        terminal.say(f"Type your answer, or `reject`{', `skip`' * self._may_skip} or `quit`.", "dim")
        secrets = {name for tool in self._room.tools for name in tool.secrets}
        is_secret = secrets & set(re.findall(r"\w+", " ".join(wait.reasons).lower()))
        reply = self._unless_skipped(read_secret("(hidden) > ")) if is_secret else self._read_choice()
        if reply == "quit":
            raise Left
        if reply == "reject":
            wait_for(self._room.decide("reject", wait.id))
        else:
            wait_for(self._room.decide("answer", wait.id, text=reply))

    def _on_plan(self, wait: Waiting) -> None:
        view = self._room.view
        fixes = "".join(str(number) for number, each in enumerate(view.findings[:9], 1) if each.fix)
        changes = "or change it: add, delete, edit, split, move, say, undo, help"
        self._menu("accept", "reject", "quit", note=changes if view.caller else f"or ask about it, {changes}")
        if fixes:
            terminal.say(f"Press {' or '.join(fixes)} to apply that fix.", "dim")
        line = self._read_choice(fixes)
        choice = _chosen(line, "accept", "reject", "quit", "help")
        if choice == "help" or line in ("", "?"):
            terminal.say(plan_editor.HELP)
        elif choice in ("accept", "reject"):
            wait_for(self._room.decide("accept" if choice == "accept" else "reject", wait.id))
        elif len(line.split()) > 1 and not plan_editor.is_command(line):
            self._say(line)
        else:
            wait_for(plan_editor.change_plan(self._room, f"fix {line}" if line.isdecimal() else line))

    def _on_action(self, wait: Waiting) -> None:
        view = self._room.view
        actions = actions_of(view, wait)
        action = actions[0]
        options = ["accept", *["leave"] * bool(wait.others), "reject", "feedback", "override", "plan", "quit"]
        options += ["always"] if view.settings.execution == "adaptive" and not wait.others else []
        options += ["all"] if len(view.waiting) > 1 and not view.caller else []
        ways = {str(number): way for number, way in enumerate(ways_on(view, wait), 1)}
        more = ["a number"] * bool(ways) + ["or ask about it"] * (not view.caller)
        note = ", ".join([f"for {', '.join(wait.actions)}", *more])
        if (choice := self._choose(*options, note=note, takes_words=True, numbers=ways)) in ways:
            action, way = ways[choice]
            wait_for(self._room.decide("override", action.id, arguments=way.arguments))
            return
        if choice not in options:
            self._say(choice)
            return
        if choice == "always":
            permission = wait_for(self._room.allow(action.id, everywhere=True))
            terminal.say(f"Permission {permission.id} allows {permission}. {COVERAGE}")
            terminal.say(f"To take that back: ropeteam revoke {permission.id}", "dim")
        if choice in ("accept", "always", "all"):
            for each in view.waiting if choice == "all" else [wait]:
                wait_for(self._room.decide("accept", each.id))
        elif choice == "leave":
            line = read_line(f"Leave out which of {', '.join(wait.actions)}? The rest are sent. ")
            if left_out := line.replace(",", " ").split():
                wait_for(self._room.decide("accept", wait.id, leave_out=left_out))
        elif choice == "reject":
            wait_for(self._room.decide("reject", wait.id, text=read_line("Why? (optional) ")))
        elif choice == "feedback":
            wait_for(self._room.decide("feedback", wait.id, text=read_line("What should change? ")))
        elif choice == "override":
            action = self._one_of(actions) if wait.others else action
            tool, arguments = self._fill_in_form(action)
            about = action.id if wait.others else wait.id
            wait_for(self._room.decide("override", about, tool=tool, arguments=arguments))
        else:
            wait_for(self._room.return_to_plan())

    def _say(self, words: str) -> None:
        if self._room.view.caller:  # They would become the request, and vouch for the values that they doubt.
            raise BadInput("No teammate answers at a gate. Ask the agent itself.")
        talked = len(self._room.view.talk)
        wait_for(self._room.say(words))
        wait_for(self._room.advance(one_call=self._room.view.settings.execution == "review"))
        for each in self._room.view.talk[talked:]:
            terminal.say(each.reply)

    def _one_of(self, actions: list[Action]) -> Action:
        by_id = {action.id: action for action in actions}
        if (typed := read_line(f"Which of {', '.join(by_id)}? ")) not in by_id:
            raise BadInput(f"Type one of: {', '.join(by_id)}.")
        return by_id[typed]

    def _on_unknown(self, wait: Waiting) -> None:
        if self._choose("happened", "retry", "quit") == "happened":
            wait_for(self._room.decide("happened", wait.id, text=read_line("Its result, if you know it: ")))
        else:
            wait_for(self._room.decide("retry", wait.id))

    def _after_result(self, action: Action) -> None:
        options = ["go on", "retry", "plan"]
        if action.can_undo and action.status == "done":
            options.append("undo")
        choice = self._choose(*options, "quit", default="go on")
        if choice == "retry":
            wait_for(self._room.decide("retry", action.id, text=read_line("What should change? ")))
        elif choice == "plan":
            wait_for(self._room.return_to_plan())
        elif choice == "undo":
            wait_for(self._room.undo(action.id))

    def _fill_in_form(self, action: Action) -> tuple[str, Arguments]:
        terminal.say("Enter keeps the value in brackets, and - leaves it out.", "dim")
        tool = find_tool(read_line(plain(f"tool [{action.tool}]: ").plain) or action.tool, self._room.tools)
        arguments: Arguments = {}
        for name, schema in tool.properties.items():
            kept = action.arguments.get(name)
            prompt = plain(f"{name} [{'' if kept is None else as_text(kept)[:80]}]: ").plain
            typed = read_secret(prompt) if name in tool.secrets else read_line(prompt)
            if typed and typed != "-":
                arguments[name] = typed_value(typed, schema)
            elif not typed and kept is not None and kept != MASK:
                arguments[name] = kept
        return tool.name, arguments

    def _choose(
        self,
        *options: str,
        note: str = "",
        default: str | None = None,
        takes_words: bool = False,
        numbers: Collection[str] = (),
    ) -> str:
        """With `takes_words`, a line of several words comes back as it is. One word may be a slip."""
        self._menu(*options, note=note or (f"Enter: {default}" if default else ""))
        while True:
            line = self._read_choice()
            if choice := _chosen(line, *options) if line else default:
                return choice
            if line in numbers or (takes_words and len(line.split()) > 1):
                return line
            terminal.say(f"Type one of: {', '.join(options)}.", "dim")

    def _read_choice(self, instant_keys: str = "") -> str:
        asked = [wait.id for wait in self._room.view.waiting[:1]]

        def is_decided() -> bool:
            wait_for(self._room.refresh())
            return asked != [wait.id for wait in self._room.view.waiting[:1]]

        with given_up_when(is_decided):
            return self._unless_skipped(read_choice(instant_keys))

    def _unless_skipped(self, line: str) -> str:
        if self._may_skip and line.lower() == "skip":
            raise Skipped
        return line

    def _menu(self, *options: str, note: str) -> None:
        initials = [option[0] for option in options]
        labels = [
            f"[{each[0]}]{each[1:]}" if initials.index(each[0]) == n else each
            for n, each in enumerate(options)
        ]
        labels += ["skip"] * self._may_skip
        terminal.say(plain("  ".join(labels), "bold") + plain(f"  {note}", "not bold dim"))


def _chosen(line: str, *options: str) -> str | None:
    """The option that a line names in full or by its first letter."""
    word = _YES.get(line.lower(), line.lower())
    choice = word if word in options else next((option for option in options if option[0] == word), None)
    if choice == "quit":
        raise Left
    return choice
