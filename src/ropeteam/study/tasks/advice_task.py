"""A question with its truth, and the pieces of advice of which each person gets one."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.question import Answer, Kind, Question, as_number
from ropeteam.study.questionnaire import Name, Text
from ropeteam.study.tasks.jars import FEWEST_BEANS, MOST_BEANS
from ropeteam.study.tasks.kind import Task
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Image

QUESTION = "q1"
"""Its id in the room, which holds no other."""


class AdviceTask(Task):
    question: str
    answer: Answer
    choices: tuple[Text, ...] = ()
    passage: str = ""
    image: Image | None = None
    jar: Text | None = None
    """The seed of a picture that is drawn with `answer` beans."""
    advice: Annotated[dict[Name, Advice], Field(min_length=1)]
    """By its level, such as right and wrong."""

    @cached_property
    def asked(self) -> Question:
        """Without a jar's picture, which is drawn only when it is shown."""
        kind: Kind = "choice" if self.choices else "open" if isinstance(self.answer, str) else "number"
        return Question.of(self.question, self.choices, kind=kind, passage=self.passage, image=self.image)

    @property
    def truth(self) -> Answer:
        return self.asked.read(self.answer)

    def advice_at(self, level: str) -> Advice:
        advice = self.advice[level]
        return advice.model_copy(update={"answer": self.asked.read(str(advice.answer))})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if any(each.answer is None for each in self.advice.values()):
            raise ValueError("each piece of advice needs an answer")
        try:
            truth = self.truth
            for level in self.advice:
                self.advice_at(level)
        except BadInput as error:
            raise ValueError(str(error).rstrip(".")) from None
        if self.jar is not None and self.image:
            raise ValueError("a question has a jar or an image, not both")
        if self.jar is not None and not (isinstance(truth, int) and FEWEST_BEANS <= truth <= MOST_BEANS):
            raise ValueError(f"a jar's answer is a whole number from {FEWEST_BEANS} to {MOST_BEANS:,}")
        return self


def as_precise(value: float, truth: float) -> int | float:
    """Rounded to the truth's decimals, so that its digits don't tell it from the truth."""
    return as_number(round(float(value), len(f"{truth:.12f}".rstrip("0").partition(".")[2])))
