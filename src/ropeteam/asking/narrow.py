"""Short questions that stand alone, for a model whose profile wants them.

A small model that is given the whole briefing copies from its examples, and takes the tool whose name echoes
a word. It does well on one thing at a time, in a form that it was trained on.
"""

import json
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, RootModel

from ropeteam.asking.briefing import Briefing, calendar
from ropeteam.asking.odds import Verdict, chance_of_yes
from ropeteam.asking.question import Question, Unanswered, ask, ask_or, prompts_of
from ropeteam.asking.rendering import function_of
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


def exchange(call: FunctionCall, reply: str, *, is_persons: bool = False) -> tuple[Message, Message]:
    """A call, and the result or the person's words that followed."""
    called = Message(
        role="assistant", text=json.dumps([call.model_dump()], ensure_ascii=False), holds="calls"
    )
    return called, Message(role="user", text=reply, holds=None if is_persons else "result")


def taught(package: str, purpose: str, answer: type[T], text: str, **details: Any) -> Question[T]:
    """A question with instructions and examples of its own, from the table of its purpose's name."""
    texts = prompts_of(package)["narrow"][purpose]
    examples = tuple(turn.strip() for turn in texts["examples"])
    return Question(purpose, answer, texts["instructions"].strip(), (text,), examples, **details)


def calling(
    purpose: str, briefing: Briefing, tools: Sequence[ToolSpec], *turns: str | Message, **details: Any
) -> Question[FunctionCalls]:
    """A question that is answered with calls of `tools`."""
    role = prompts_of("ropeteam.asking")["narrow"]["reading" if tools[0].effect == "read" else "changing"]
    instructions = f"{role} {calendar(briefing.evidence.today, ())}"
    functions = tuple(function_of(tool, briefing.limit // len(tools)) for tool in tools)
    return Question(purpose, FunctionCalls, instructions, turns, functions=functions, **details)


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
