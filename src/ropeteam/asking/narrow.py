"""Short questions that stand alone, for a model whose profile wants them.

A small model that is given the whole briefing copies from its examples, and takes the tool whose name echoes
a word. It does well on one thing at a time, in a form that it was trained on.
"""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, Field, RootModel

from ropeteam.asking.briefing import Briefing, calendar
from ropeteam.asking.odds import Verdict, chance_of_yes
from ropeteam.asking.question import Question, Unanswered, ask, ask_or, prompts_of
from ropeteam.asking.rendering import function_of
from ropeteam.text.results import chars_for_results
from ropeteam.values.base import Arguments
from ropeteam.values.errors import Unscripted
from ropeteam.values.model import Message, Model
from ropeteam.values.tool import ToolSpec

T = TypeVar("T")


class FunctionCall(BaseModel):
    name: str
    arguments: Arguments


FunctionCalls = RootModel[list[FunctionCall]]


class Wish(BaseModel):
    wants: Literal["action", "information", "instructions", "nothing"]
    if_word: str | None = Field(max_length=30)
    condition: str = Field(default="", max_length=200)


class Exchange(NamedTuple):
    """Calls, and the result or the person's words that followed."""

    calls: Sequence[FunctionCall]
    reply: str
    is_persons: bool = False


def taught(package: str, purpose: str, answer: type[T], text: str, **details: Any) -> Question[T]:
    """A question with instructions and examples of its own, from the table of its purpose's name."""
    texts = prompts_of(package)["narrow"][purpose]
    examples = tuple(turn.strip() for turn in texts["examples"])
    return Question(purpose, answer, texts["instructions"].strip(), (text,), examples, **details)


def calling(
    purpose: str,
    answer: type[T],
    briefing: Briefing,
    tools: Sequence[ToolSpec],
    words: str,
    exchanges: Sequence[Exchange] = (),
    **details: Any,
) -> Question[T]:
    """A question that is answered with calls of `tools`, as a list of `FunctionCall`."""
    turns: list[str | Message] = [words]
    for calls, reply, is_persons in exchanges:
        written = json.dumps([each.model_dump() for each in calls], ensure_ascii=False)
        turns.append(Message(role="assistant", text=written, holds="calls"))
        turns.append(Message(role="user", text=reply, holds=None if is_persons else "result"))
    room = chars_for_results(briefing.model) // len(tools)
    role = prompts_of("ropeteam.asking")["narrow"]["reading" if tools[0].effect == "read" else "changing"]
    instructions = f"{role} {calendar(briefing.evidence.today, ())}"
    functions = tuple(function_of(tool, room) for tool in tools)
    return Question(purpose, answer, instructions, tuple(turns), functions=functions, **details)


def peers_of(tool: ToolSpec, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """The tools that it is offered among. The list is the same each time, so the model reads it once."""
    alike = [each for each in tools if (each.effect == "read") == (tool.effect == "read")]
    return alike if tool in alike else [*alike, tool]


async def wish_in(words: str, briefing: Briefing) -> Wish:
    """A small model readily makes a condition of a reason or an exception, so it must show its "if"."""
    wish = await ask(taught("ropeteam.asking", "wish", Wish, words, max_tokens=80), briefing.model)
    word = wish.if_word if wish.condition else None
    if word and await is_so("ropeteam.asking", "if_word", word, briefing.model, in_doubt=True):
        return wish
    return wish.model_copy(update={"condition": ""})


async def is_so(
    package: str, purpose: str, text: str, model: Model, *, in_doubt: bool, tries: int = 1
) -> bool:
    question = taught(package, purpose, Verdict, text, max_tokens=10, tries=tries)
    return (await ask_or(Verdict(in_doubt), question, model)).root


async def chance_that(package: str, purpose: str, text: str, model: Model, *, tries: int = 1) -> float:
    """Raises ModelError."""
    question = taught(package, purpose, Verdict, text, max_tokens=10, tries=tries, alternatives=10)
    return await chance_of_yes(question, model)


async def chance_or(default: float, package: str, purpose: str, text: str, model: Model) -> float:
    """A model that can't be reached still raises ModelError."""
    try:
        return await chance_that(package, purpose, text, model)
    except (Unanswered, Unscripted):
        return default
