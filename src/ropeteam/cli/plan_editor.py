"""The words that change a plan, the same at the prompt and after `ropeteam edit ROOM`."""

from ropeteam.cli.keyboard import first_word
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.rules.step_changes import added, changed, reworded, split, typed_value, with_tool
from ropeteam.values.base import Arguments
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import ChangeStep, DeleteStep, Edit, MoveStep, Plan, Step
from ropeteam.values.tool import ToolSpec, find_tool

HELP = """\
add [N] TEXT           a new step, at place N or last
delete N               remove step N
edit N TEXT            reword step N
split N TEXT | TEXT    one step for each part
move N M               put step N at place M
tool N NAME            choose the step's tool
set N NAME=VALUE       fix a value; NAME= frees it again
detail N TEXT          add a line of detail; no TEXT clears them
if N CONDITION         run the step only then; no CONDITION clears it
each N LIST            run the step for each item of an earlier result
fix K                  apply the fix of finding K
undo                   take back the last edit
say TEXT               tell the teammate in words what to change"""
_VERBS = {line.split()[0] for line in HELP.splitlines()}


def is_command(line: str) -> bool:
    """A question is one only where it names a step by its number, as in "edit 2 Which day?"."""
    verb, rest = first_word(line)
    is_question = line.endswith("?") and verb.lower() != "say" and not first_word(rest)[0].isdecimal()
    return verb.lower() in _VERBS and not is_question


async def change_plan(room: AsyncRoom, line: str) -> None:
    verb, rest = first_word(line)
    verb = verb.lower()
    if verb == "undo":
        await room.undo_edit()
    elif verb == "fix":
        number = rest or "1"
        # Words name no finding, and the room refuses -1 as it does any number that has none.
        await room.apply_fix(int(number) - 1 if number.isdecimal() else -1)
    elif verb == "say":
        await room.revise(rest)
    elif verb == "add":
        await room.edit(_added(room.view.plan, rest))
    elif verb in _VERBS:
        await room.edit(_step_edit(verb, rest, room.view.plan, room.tools))
    else:
        raise BadInput(f"'{verb}' is not a way to change the plan. These are:\n{HELP}")


def _step(plan: Plan, which: str) -> Step:
    if which.isdecimal() and 1 <= int(which) <= len(plan.steps):
        return plan.steps[int(which) - 1]
    if step := plan.step(which.removeprefix("#")):
        return step
    raise BadInput(f"There is no step '{which}'. Give a number from 1 to {len(plan.steps)}, or a step's id.")


def _added(plan: Plan, rest: str) -> Edit:
    place, text = first_word(rest)
    if not place.isdecimal():
        return added(plan, rest)
    return added(plan, text, None if int(place) == len(plan.steps) + 1 else _step(plan, place).id)


def _step_edit(verb: str, words: str, plan: Plan, tools: tuple[ToolSpec, ...]) -> Edit:
    which, text = first_word(words)
    step = _step(plan, which)
    match verb:
        case "delete":
            return DeleteStep(step=step.id)
        case "split":
            if "|" not in text:
                raise BadInput("Put | between the parts: split 2 Buy euros | Sell dollars")
            return split(plan, step, text.split("|"))
        case "move":
            index = plan.steps.index(_step(plan, text))
            others = [each.id for each in plan.steps if each is not step]
            return MoveStep(step=step.id, before=others[index] if index < len(others) else None)
        case "edit":
            new = reworded(step, text)
        case "tool":
            new = with_tool(step, find_tool(text, tools))
        case "set":
            new = changed(step, arguments=_with_value(step, text, tools))
        case "detail":
            new = changed(step, details=(*step.details, text) if text else ())
        case "if":
            new = changed(step, when=text or None)
        case "each":
            new = changed(step, for_each=text or None)
    return ChangeStep(step=step.id, new=new)


def _with_value(step: Step, text: str, tools: tuple[ToolSpec, ...]) -> Arguments:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not step.tool:
        raise BadInput("Give the step a tool first: tool N NAME")
    if not equals:
        raise BadInput("Write it as: set 2 amount=200")
    arguments = {key: each for key, each in step.arguments.items() if key != name}
    if value:
        arguments[name] = typed_value(value, find_tool(step.tool, tools).properties.get(name, {}))
    return arguments
