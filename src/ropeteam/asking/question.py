"""A question for a model, and `ask`, which fits it to the model and checks the answer."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from importlib.resources import files
from inspect import isawaitable
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from ropeteam.asking.replies import chat, json_in, with_retry, without_thinking
from ropeteam.values.errors import ModelError, Unscripted
from ropeteam.values.model import Message, Model, Prompt, Reply, profile_of
from ropeteam.values.shapes import Schema

T = TypeVar("T")

TRIES = 3


class Retry(ValueError):
    """A guard raises this with what is wrong, for the model to read."""


class Unanswered(ModelError):
    """The model replied, and no reply got past the answer's type and guard."""

    def __init__(self, message: str, last: Any) -> None:
        super().__init__(message)
        self.last = last
        """The last answer that had the right type, or None."""


@dataclass(frozen=True)
class Question(Generic[T]):
    purpose: str
    answer: type[T]
    """A pydantic model, or `str` for free text."""
    instructions: str
    turns: tuple[str | Message, ...]
    """They alternate, starting and ending with the user's."""
    examples: tuple[str, ...] = ()
    """Turns that come first where the model's profile wants them. They hold nothing of a user's."""
    schema: Schema | None = None
    """What a grammar holds the reply to, where that is narrower than the answer's type."""
    guard: Callable[[T], object] = lambda answer: None
    """It raises Retry, and may be async."""
    subject: str = ""
    opening: str = ""
    """Words that the reply goes on from. Only in a narrow question, as is the next."""
    functions: tuple[Schema, ...] = ()
    max_tokens: int | None = None
    """None allows the longest reply that the model can give."""
    tries: int = TRIES
    alternatives: int = 0
    """How many log-probabilities are wanted for each token, where a grammar makes them meaningful."""


async def ask(question: Question[T], model: Model, on_text: Callable[[str], None] | None = None) -> T:
    """Raises ModelError, and its kind Unanswered."""
    return (await ask_for_reply(question, model, on_text))[0]


async def ask_or(default: T, question: Question[T], model: Model) -> T:
    """For a question with a harmless default. A model that can't be reached still raises ModelError."""
    try:
        return await ask(question, model)
    except (Unanswered, Unscripted):
        return default


async def ask_for_reply(
    question: Question[T], model: Model, on_text: Callable[[str], None] | None = None
) -> tuple[T, Reply]:
    prompt, last, problem = _prompt(question, model), None, ""
    longest = profile_of(model).output_tokens
    for _ in range(question.tries):
        reply = await model.generate(prompt, on_text)
        on_text = None  # What it has been told of a failed reply can't be taken back.
        if reply.truncated:
            problem = f"it was cut off at {prompt.max_tokens:,} tokens"
            if prompt.max_tokens >= longest:
                break
            more = prompt.model_copy(update={"max_tokens": min(4 * prompt.max_tokens, longest)})
            prompt = with_retry(more, "", "That was too long. Be brief.")
            continue
        try:
            last = _read(reply.text, question.answer)
            if isawaitable(checking := question.guard(last)):
                await checking
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".strip(": ")
        except ValueError as error:
            problem = str(error).rstrip(".")
        else:
            return last, reply
        prompt = with_retry(
            prompt, prompt.prefill + reply.text, f"That can't be used: {problem}. Reply again."
        )
    about = f" for {question.subject}" if question.subject else ""
    raise Unanswered(
        f"The model {model.name} gave no usable {question.purpose}{about}: {problem}. "
        "Try again, or use another model with --model.",
        last,
    )


@cache
def prompts_of(package: str) -> dict[str, Any]:
    """The texts in a package's `prompts.toml`."""
    return tomllib.loads((files(package) / "prompts.toml").read_text(encoding="utf-8"))


def filled_in(package: str, name: str, **parts: object) -> str:
    """One of those texts. A dot in `name` leads into a table."""
    text = reduce(lambda table, key: table[key], name.split("."), prompts_of(package))
    return str(text).strip("\n").format(**parts)


def record(**fields: Schema) -> Schema:
    """The schema of an object that has all these fields, in this order."""
    return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}


def _prompt(question: Question[Any], model: Model) -> Prompt:
    profile = profile_of(model)
    examples = question.examples if profile.wants_examples else ()
    is_bound = profile.binds_schema and question.answer is not str
    schema = question.schema
    if is_bound and not schema and not question.functions:
        schema = TypeAdapter(question.answer).json_schema()
    return Prompt(
        purpose=question.purpose,
        subject=question.subject,
        messages=chat(question.instructions, *examples, *question.turns),
        fixed=(question.instructions, *examples) if question.examples else (),
        json_schema=schema if is_bound else None,
        prefill=question.opening,
        functions=question.functions,
        max_tokens=min(question.max_tokens or profile.output_tokens, profile.output_tokens),
        alternatives=question.alternatives if is_bound else 0,
    )


def _read(text: str, answer: type[T]) -> T:
    if answer is str:
        data: Any = without_thinking(text).strip()
    elif (data := json_in(text)) is None:
        data = without_thinking(text).strip()  # A type may take a bare word, such as "yes".
    return TypeAdapter(answer).validate_python(data)
