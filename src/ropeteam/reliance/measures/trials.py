"""A trial: one person's answer, the advice, their second answer, and the truth."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["choice", "number"]


@dataclass(frozen=True, slots=True)
class Trial:
    """Answers that are all numbers are estimates. Any others are options, compared in any letter case."""

    participant: str
    initial: str | float
    advice: str | float
    final: str | float
    truth: str | float | None
    """None until it is known. Such a trial is counted and left out."""
    condition: str = ""
    confidence_before: float | None = None
    confidence_after: float | None = None
    seconds_before: float | None = None
    """Time spent answering alone."""
    seconds_after: float | None = None
    """Time spent answering with the advice."""

    @property
    def kind(self) -> Kind:
        answers = (self.initial, self.advice, self.final, self.truth)
        return "choice" if any(isinstance(answer, str | bool) for answer in answers) else "number"
