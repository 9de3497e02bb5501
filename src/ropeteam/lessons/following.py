"""What lessons add to a small model's plan, its choice of a row, and its values."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from ropeteam.asking.narrow import taught
from ropeteam.asking.question import Unanswered, ask_or, record
from ropeteam.asking.rendering import result_texts
from ropeteam.lessons.verdicts import MOST_ONE_BY_ONE, broken_by, is_likely, text_of
from ropeteam.text.parameters import Parameter
from ropeteam.text.results import as_text
from ropeteam.text.words import first_sentence
from ropeteam.values.base import Arguments, Json
from ropeteam.values.errors import Unscripted
from ropeteam.values.lesson import Lesson
from ropeteam.values.model import Model
from ropeteam.values.tool import ToolSpec

_MOST_OPTIONS = 12
_LONGEST_OPTION, _LONGEST_VALUE = 200, 1_000


class _Tool(BaseModel):
    tool: str | None


class _Option(BaseModel):
    option: int


class _Change(BaseModel):
    field: str
    value: Any


async def tools_wished_for(
    lessons: Sequence[Lesson], planned: Sequence[ToolSpec], tools: Sequence[ToolSpec], model: Model
) -> list[ToolSpec]:
    """The tools of the steps that lessons add to a plan. No result has a say in them."""
    by_name, wished = {each.name: each for each in tools}, list[ToolSpec]()
    listed = "\n".join(f"{each.name}: {first_sentence(each.description)}" for each in tools)
    reads = [each.name for each in tools if each.effect == "read" and each not in planned]
    doing = ", ".join(each.name for each in planned if each.effect != "read")
    for lesson in lessons if doing and any(each not in planned for each in tools) else ():
        with suppress(Unanswered, Unscripted):
            if await is_likely("adds_step", lesson.text, model):
                text = text_of("narrow.added_step.text", tools=listed, doing=doing, wish=lesson.text)
                name = await _tool_among([*by_name, None], text, model)
                # It overlooks look-ups, and a needless one does no harm.
                tool = by_name.get(name or (await _tool_among(reads, text, model) if reads else ""))
                wished += [tool] if tool and tool not in (*planned, *wished) else []
    return wished


async def _tool_among(names: Sequence[str | None], text: str, model: Model) -> str:
    schema = record(tool={"enum": [*names]})
    question = taught("ropeteam.lessons", "added_step", _Tool, text, schema=schema, max_tokens=60)
    name = (await ask_or(_Tool(tool=None), question, model)).tool
    return name if name and name in names else ""


async def row_wished_for(
    request: str, doing: str, rows: Sequence[Json], lessons: Sequence[Lesson], model: Model, *, ranked: bool
) -> tuple[int, Lesson] | None:
    """The place of another row than the first, and the lesson behind it. All rows fit the request.

    Where the request `ranked` them, lessons only rule some out.
    """
    options = [result_texts([each], _LONGEST_OPTION)[0].strip() for each in rows[:_MOST_OPTIONS]]

    async def against(place: int) -> list[Lesson]:
        action = text_of("narrow.row.action", request=request, doing=doing, option=options[place])
        return await broken_by(action, lessons, model)

    with suppress(Unanswered, Unscripted):
        if not ranked and (place := await _best(request, options, lessons, model)):
            return place, [*lessons, *(await against(0) if len(lessons) > 1 else ())][-1]
        if ranked and (broken := await against(0)):
            for place in range(1, min(len(options), MOST_ONE_BY_ONE)):
                if not await against(place):
                    return place, broken[-1]
    return None


async def _best(request: str, options: Sequence[str], lessons: Sequence[Lesson], model: Model) -> int:
    text = text_of(
        "narrow.row.text",
        request=request,
        options="\n".join(f"{number}. {each}" for number, each in enumerate(options, 1)),
        wishes="\n".join(text_of("wish", wish=each.wording) for each in lessons),
    )
    schema = record(option={"enum": list(range(1, len(options) + 1))})
    question = taught("ropeteam.lessons", "row", _Option, text, schema=schema, max_tokens=20)
    number = (await ask_or(_Option(option=1), question, model)).option
    return number - 1 if 1 <= number <= len(options) else 0


async def value_wished_for(
    request: str, arguments: Arguments, parameters: Sequence[Parameter], lesson: Lesson, model: Model
) -> tuple[Parameter, Json] | None:
    """The one change that makes a call meet a lesson. Asked for the whole call again, it repeats itself."""
    # A description after the value would be copied into it.
    lines = (
        f"{each.name} ({each.description[:_LONGEST_OPTION]})".removesuffix(" ()")
        + f": {as_text(arguments.get(each.name))[:_LONGEST_VALUE]}"
        for each in parameters
    )
    text = text_of("narrow.mend.text", request=request, fields="\n".join(lines), wish=lesson.text)
    fields = [record(field={"const": each.name}, value=each.shape) for each in parameters]
    question = taught(
        "ropeteam.lessons", "mend", _Change, text, schema={"anyOf": fields}, max_tokens=300, tries=1
    )
    change = await ask_or(_Change(field="", value=None), question, model)
    return next(((each, change.value) for each in parameters if each.name == change.field), None)
