"""The interfaces to language and embedding models, and what a room spends on them."""

from __future__ import annotations

import base64
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol

from pydantic import Field

from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Image(Frozen):
    media_type: Literal["image/png", "image/jpeg", "image/webp"]
    data: str = Field(repr=False)
    """In base64."""

    @property
    def content(self) -> bytes:
        return base64.b64decode(self.data)


class CannotSee(BadInput):
    """A prompt holds an image, and the model reads only text."""

    def __init__(self, model: object) -> None:
        super().__init__(
            f"The model {model} can't see images. Describe the image in words, "
            "or choose a hosted model that can see, with --model or in the room's settings."
        )


class Message(Frozen):
    role: Literal["system", "user", "assistant"]
    text: str
    images: tuple[Image, ...] = Field(default=(), exclude_if=lambda images: not images)
    """In a user's message only. A model that can't see them raises CannotSee."""
    holds: Literal["calls", "result"] | None = Field(default=None, exclude_if=lambda holds: holds is None)
    """In a prompt with functions: the text is a JSON list of calls, or what they returned."""


class Prompt(Frozen):
    purpose: str
    """What is asked for, such as `plan` or `arguments`. Scripted models answer by it."""
    messages: tuple[Message, ...]
    """Put what never changes first: the local model reads a known prefix for free."""
    fixed: tuple[str, ...] = Field(default=(), exclude=True)
    """The instructions and examples that the messages open with, one text for each. The last may be only the
    start of its message. The local model keeps them on disk, so they must hold nothing of a user's."""
    subject: str = ""
    """What it is about, such as the tool whose arguments are wanted."""
    json_schema: dict[str, Any] | None = None
    """When given, the reply's text is JSON bound to this schema."""
    functions: tuple[dict[str, Any], ...] = Field(default=(), exclude_if=lambda functions: not functions)
    """Only for a model that wants narrow questions. The reply's text is then a JSON list of calls, each
    with a `name` and `arguments`. A `json_schema` binds the arguments of calls of `subject`."""
    prefill: str = ""
    """Text to open the reply with, which the reply leaves out. Models that can't do this ignore it."""
    max_tokens: int = 512
    temperature: float = 0.0
    alternatives: int = 0
    """Above 0, ask for log-probabilities with this many alternatives for each token."""

    @property
    def has_images(self) -> bool:
        return any(message.images for message in self.messages)


class Token(Frozen):
    text: str
    logprob: float
    """Before any schema is applied, so a forced token can score very low."""
    alternatives: dict[str, float]


class Usage(Frozen):
    read: int = 0
    written: int = 0
    reused: int = 0
    """Of those read, the tokens that the model still knew from an earlier prompt."""


class Reply(Frozen):
    text: str
    tokens: tuple[Token, ...] | None = None
    """None where log-probabilities were not asked for or are not offered."""
    usage: Usage = Field(default_factory=Usage)
    truncated: bool = False
    """Whether `max_tokens` cut the reply short."""
    cost: float | None = None
    """In US dollars. None where the price isn't known."""


class Profile(Frozen):
    """How models differ. Every model gets the same questions, and `ask` fits them to this."""

    context_tokens: int
    output_tokens: int
    """The longest reply that it can give."""
    wants_examples: bool = False
    """Whether worked examples come before a question."""
    binds_schema: bool = False
    """Whether a reply's schema is sent with the prompt, for a grammar to enforce."""
    wants_narrow_questions: bool = False
    """Whether a plan and its calls are asked for piece by piece. It must take `functions` and a `prefill`."""

    @property
    def misjudges(self) -> bool:
        """Whether its free rewriting and its verdicts on open questions are too often wrong to rely on."""
        return self.wants_examples or self.wants_narrow_questions


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def small(self) -> bool:
        """Whether to ask it short, narrow questions, where a strong model gets the whole problem."""

    @property
    def context_tokens(self) -> int: ...

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        """Reply, passing each piece of text to `on_text` as it comes. Raises ModelError."""


def profile_of(model: Model) -> Profile:
    """The model's own `profile`, or else what follows from the members that every model has."""
    own: Profile | None = getattr(model, "profile", None)
    return own or Profile(
        context_tokens=model.context_tokens,
        output_tokens=min(model.context_tokens // 4, 16_384),
        wants_examples=model.small,
        binds_schema=model.small,
    )


class WrappedModel:
    """The base of a model that adds something to another one's `generate`."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def small(self) -> bool:
        return self.model.small

    @property
    def context_tokens(self) -> int:
        return self.model.context_tokens

    @property
    def profile(self) -> Profile:
        return profile_of(self.model)


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of unit length for each text. It blocks, and raises ModelError."""


class Spending(Frozen):
    calls: int = 0
    read: int = 0
    """Tokens, as are the next two."""
    written: int = 0
    reused: int = 0
    """Of those read, the ones that the model still knew."""
    cost: float | None = None
    """In US dollars, of the calls whose price is known. None where none is."""

    @classmethod
    def on(cls, reply: Reply) -> Spending:
        return cls(calls=1, **dict(reply.usage), cost=reply.cost)

    def __add__(self, other: Spending) -> Spending:
        costs = [each.cost for each in (self, other) if each.cost is not None]
        counts = {
            name: getattr(self, name) + getattr(other, name)
            for name in ("calls", "read", "written", "reused")
        }
        return Spending(**counts, cost=round(sum(costs), 10) if costs else None)

    @property
    def tokens(self) -> int:
        return self.read + self.written

    def __str__(self) -> str:
        cost = "" if self.cost is None else f", ${self.cost:,.{2 if self.cost >= 1 else 4}f}"
        return f"{self.read:,} tokens read, {self.written:,} written{cost}"


class Budget(Frozen):
    """None is no limit."""

    dollars: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    tokens: int | None = Field(default=None, gt=0, lt=10**15)

    def why_over(self, spent: Spending) -> str | None:
        if self.tokens and spent.tokens >= self.tokens:
            return f"The room has used {spent.tokens:,} tokens, and its budget is {self.tokens:,}."
        if self.dollars and spent.cost is None and spent.tokens:
            return "The model's price isn't known, so a budget in dollars can't be kept. --budget 0 lifts it."
        if self.dollars and (spent.cost or 0) >= self.dollars:
            return f"The room has cost ${spent.cost:,.4f}, and its budget is ${self.dollars:g}."
        return None
