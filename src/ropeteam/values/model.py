"""The one interface to language models, and the one to embedding models."""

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
