"""Advice: an answer, its explanation and a confidence, and what is shown of them."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field, FiniteFloat, field_validator

from ropeteam.reliance.advice.question import MAX_QUESTION_CHARS, Answer, Question, in_words
from ropeteam.values.base import Frozen

Source = Literal["probabilities", "agreement", "given"]

Doubt = Literal[0, 1, 2]

MARKS = ("", "[?]", "[??]")
DOUBTS = ("", "the model was unsure of this word", "it was very unsure")


class Confidence(Frozen):
    value: float = Field(ge=0, le=1)
    """The chance that the answer is right."""
    source: Source = "given"
    out_of: int = 0
    """How many orders of the choices, or how many samples, it rests on."""
    calibrated_on: int = 0
    """How many questions its calibration was fitted to. At 0 it is uncalibrated."""

    @property
    def percent(self) -> str:
        """Rounding never makes it certain."""
        return f"{self.value:.0%}" if self.value == 1 or self.value < 0.99 else "99%"

    @property
    def basis(self) -> str:
        """Where it comes from, in words."""
        if self.source == "given":
            return "given with the prepared advice"
        orders = f"over {self.out_of} orders" if self.out_of > 1 else "in one order"
        source = {
            "probabilities": f"option probabilities {orders}",
            "agreement": f"agreement among {self.out_of} samples",
        }[self.source]
        fitted = f"calibrated on {self.calibrated_on:,} questions" if self.calibrated_on else "uncalibrated"
        return f"from {source}; {fitted}"


class Advice(Frozen):
    """From `advise`, or prepared: written beforehand, so that everyone in a study gets the same."""

    answer: Answer | None
    """None where the model found no answer."""
    explanation: str = Field(default="", max_length=MAX_QUESTION_CHARS)
    confidence: Confidence | None = None
    tokens: tuple[tuple[str, FiniteFloat], ...] | None = None
    """The tokens that spell the explanation, each with its log-probability as it was generated."""
    hint: str = Field(default="", max_length=MAX_QUESTION_CHARS)
    """Reasoning that stops short of the answer. Without it, `implicit` cuts the explanation down."""

    @field_validator("confidence", mode="before")
    @classmethod
    def _from_a_number(cls, given: object) -> object:
        return {"value": given} if isinstance(given, int | float) else given


class Span(Frozen):
    text: str
    doubt: Doubt = 0
    """0 for plain text, 1 for a word that the model was unsure of, and 2 for very unsure."""


class Shown(Frozen):
    """What an intervention makes of advice. It is all that reaches a person, in the terminal or on a page."""

    answer: Answer | None = None
    """None where it is withheld, or where there is none."""
    explanation: tuple[Span, ...] = ()
    note: str = ""
    """A remark on the advice, shown before it."""
    reminder: str = ""
    """A warning that stays in view for as long as the advice does."""
    abstains: bool = False
    """Whether it gives no advice at all. Then a person's answer is no trial of their reliance."""

    @field_validator("explanation", mode="before")
    @classmethod
    def _from_plain_text(cls, given: object) -> object:
        return unmarked(given) if isinstance(given, str) else given

    @property
    def withholds(self) -> bool:
        """Whether it advises without naming the answer."""
        return self.answer is None and not self.abstains

    @property
    def has_doubts(self) -> bool:
        return any(span.doubt for span in self.explanation)

    @property
    def answer_text(self) -> str:
        return "" if self.answer is None else in_words(self.answer)

    @property
    def text(self) -> str:
        """All of it as plain text."""
        legend = "; ".join(f"{mark} {words}" for mark, words in zip(MARKS[1:], DOUBTS[1:], strict=True))
        parts = [
            self.note,
            self.answer_text and f"Answer: {self.answer_text}",
            "".join(span.text + MARKS[span.doubt] for span in self.explanation),
            f"{legend}." if self.has_doubts else "",
            self.reminder,
        ]
        return "\n\n".join(filter(None, parts))


Intervention = Callable[[Question, Advice], Shown]
"""A pure function. Any such function serves wherever one of the five named ones does."""


def unmarked(text: str) -> tuple[Span, ...]:
    return (Span(text=text),) if text else ()
