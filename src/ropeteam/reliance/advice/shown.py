"""What an intervention makes of advice. It is all that reaches a person, in the terminal and on the page."""

from collections.abc import Callable
from typing import Literal

from pydantic import field_validator

from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.question import Answer, Question, in_words
from ropeteam.values.base import Frozen

Doubt = Literal[0, 1, 2]

MARKS = ("", "[?]", "[??]")
DOUBTS = ("", "the model was unsure of this word", "it was very unsure")


class Span(Frozen):
    text: str
    doubt: Doubt = 0
    """0 for plain text, 1 for a word that the model was unsure of, and 2 for very unsure."""


class Shown(Frozen):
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
