"""Advice: an answer, its explanation and a confidence."""

from typing import Literal

from pydantic import Field, FiniteFloat, field_validator

from ropeteam.reliance.advice.question import MAX_QUESTION_CHARS, Answer
from ropeteam.values.base import Frozen

Source = Literal["probabilities", "agreement", "given"]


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
