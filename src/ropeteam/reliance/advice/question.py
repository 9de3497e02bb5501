"""A question that advice is wanted on, and what counts as an answer to it."""

import math
import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Literal, Self

from pydantic import Field, model_validator

from ropeteam.text.documents import checked, validated
from ropeteam.text.matching import Tokens
from ropeteam.text.numbers import find_numbers
from ropeteam.text.words import capital, printable
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Image

LETTERS = ascii_uppercase
MAX_QUESTION_CHARS, MAX_ANSWER_CHARS = 20_000, 1_000
ARTICLES = frozenset({"a", "an", "the"})

Kind = Literal["choice", "number", "open"]
Answer = str | int | float
"""A choice's own text, a number, or a few words."""

_LARGEST_NUMBER = 1e100
_POINT_AND_THREE_DIGITS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![\d]|[.,]\d)")
_LETTERED_LINE = re.compile(r"\s*\(?([A-Za-z])[.):]\s+(\S.*)")


class Question(Frozen):
    text: str = Field(max_length=MAX_QUESTION_CHARS)
    kind: Kind
    choices: tuple[str, ...] = ()
    passage: str = Field(default="", max_length=MAX_QUESTION_CHARS)
    """What the question is about, shown before it."""
    image: Image | None = None
    is_count: bool = Field(default=False, exclude_if=lambda is_count: not is_count)
    """Whether it asks how many things are in sight, so that only 1, 2, 3 and so on can be meant."""
    is_kind_unsaid: bool = Field(default=False, exclude=True)
    """Whether it is `open` only until someone has read whether it asks for a number."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if flaw := _flaw(self.text, self.kind, self.choices):
            raise ValueError(flaw)
        return self

    @classmethod
    def of(
        cls,
        text: str,
        choices: Sequence[str] = (),
        *,
        kind: Kind | None = None,
        passage: str = "",
        image: Image | None = None,
    ) -> Self:
        """A checked question. Lines lettered from A that end it are its choices."""
        if isinstance(choices, str):
            raise BadInput("The choices must be a list, with one text for each.")
        if len(text) > MAX_QUESTION_CHARS:
            raise BadInput(f"The question is over the limit of {MAX_QUESTION_CHARS:,} characters.")
        options = [printable(str(choice)).strip() for choice in choices]
        checked([text, passage, options], "The question")
        if not options and kind in (None, "choice"):
            text, options = _without_choices(text)
        is_kind_unsaid = not (kind or options)
        kind = kind or ("choice" if options else "open")
        if flaw := _flaw(text, kind, options):
            raise BadInput(f"{capital(flaw)}.")
        fields = {"text": text.strip(), "kind": kind, "choices": options, "passage": passage.strip()}
        return validated(cls, {**fields, "image": image, "is_kind_unsaid": is_kind_unsaid}, "The question")

    def of_kind(self, is_number: bool) -> Self:
        return self.model_copy(update={"kind": "number" if is_number else "open", "is_kind_unsaid": False})

    def read(self, given: Answer) -> Answer:
        """An answer in its one form. A choice may be given by its letter, and a number in words."""
        text = str(given).strip()
        checked(text, "The answer")
        if not 0 < len(text) <= MAX_ANSWER_CHARS:
            raise BadInput(f"An answer has 1 to {MAX_ANSWER_CHARS:,} characters.")
        if self.kind == "open":
            return text
        if self.kind == "number":
            values = [float(each.value) for each in find_numbers(text)] if isinstance(given, str) else [given]
            if len(values) != 1 or not abs(values[0]) < _LARGEST_NUMBER:
                raise BadInput(f"'{text[:60]}' is not one number. Give a number such as 42 or 3.5.")
            return as_number(float(values[0]))
        lettered = dict(zip(LETTERS, self.choices, strict=False))
        if choice := self.choice_named(text) or lettered.get(text.strip("().").upper()):
            return choice
        listed = ", ".join(f"{letter} ({choice[:40]})" for letter, choice in lettered.items())
        raise BadInput(f"'{text[:60]}' is none of the choices. Give its text or its letter: {listed}.")

    def read_typed(self, given: Answer) -> Answer:
        """As `read`, for a person who can be asked back: 1.200 is 1200 in much of the world."""
        answer = self.read(given)
        if isinstance(answer, str):
            return answer
        doubt = _POINT_AND_THREE_DIGITS.search(given) if isinstance(given, str) else None
        if doubt and float(doubt[0]) == abs(answer):
            decimal = in_words(abs(answer)) if doubt[0].endswith("0") else f"{doubt[0]}0"
            other = "" if self.is_count else f", or for a decimal {decimal}"
            raise BadInput(f"'{doubt[0]}' can be read in two ways. Write {doubt[1]}{doubt[2]}{other}.")
        if isinstance(given, str) and (word := _word_after_number(given)) and not self._has_word(word):
            # It may be a scale or another unit, as in "3 Mio".
            raise BadInput(
                f"'{word[:60]}' may change what the number means. Write it in full, in digits alone."
            )
        if self.is_count and not (isinstance(answer, int) and answer > 0):
            raise BadInput(f"There can't be {in_words(answer)} of them. Give a whole number, from 1 up.")
        return answer

    def _has_word(self, word: str) -> bool:
        return set(Tokens(word).keys) <= set(Tokens(self.text).keys)

    def choice_named(self, text: str) -> str | None:
        """The choice with this text, whatever its case, spacing and full stop, unless several have it."""
        if text in self.choices:
            return text
        alike = [choice for choice in self.choices if _bare(choice) == _bare(text)]
        return alike[0] if len(alike) == 1 else None

    def is_same(self, one: Answer, other: Answer, tolerance: float = 0.01) -> bool:
        """Whether two answers that were `read` say the same. Numbers may differ by that share."""
        if not isinstance(one, str) and not isinstance(other, str):
            return math.isclose(one, other, rel_tol=tolerance)
        return one == other or (self.kind == "open" and _gist(str(one)) == _gist(str(other)))

    def spelling(self, answer: Answer, among: Sequence[Answer]) -> Answer:
        """The first that says the same, so that such answers get one spelling in a table."""
        return next(each for each in among if self.is_same(each, answer))


def as_number(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def is_number(answer: Answer) -> bool:
    """Whether it is one number and nothing else, bar a sign such as %."""
    return not isinstance(answer, str) or any(
        each.start == 0 and not answer[each.end :].strip(" %€") for each in find_numbers(answer)
    )


def in_words(answer: Answer) -> str:
    """Years and other short numbers stay ungrouped."""
    return answer if isinstance(answer, str) else format(answer, ",.15g" if abs(answer) >= 10_000 else ".15g")


def _flaw(text: str, kind: Kind, choices: Sequence[str]) -> str:
    if not text.strip():
        return "the question is empty"
    if kind != "choice" and choices:
        return f"a question of the kind '{kind}' takes no choices"
    if kind == "choice" and not 2 <= len(choices) <= len(LETTERS):
        return f"the question needs 2 to {len(LETTERS)} choices, and has {len(choices)}"
    for place, choice in enumerate(choices):
        if not 0 < len(choice.strip()) <= MAX_ANSWER_CHARS:
            return f"the question's choice {place + 1} must have 1 to {MAX_ANSWER_CHARS:,} characters"
        if choice in choices[:place]:
            return f"the choice '{choice}' is given twice"
    return ""


def _without_choices(text: str) -> tuple[str, list[str]]:
    lines = text.strip().splitlines()
    options: list[re.Match[str]] = []
    while len(lines) > 1 and (match := _LETTERED_LINE.fullmatch(lines[-1])):
        options.insert(0, match)
        lines.pop()
    if len(options) < 2 or not LETTERS.startswith("".join(match[1] for match in options).upper()):
        return text, []
    return "\n".join(lines), [match[2].strip() for match in options]


def _word_after_number(text: str) -> str:
    found = re.match(r"\s*([^\W\d_]+)", text[next(iter(find_numbers(text))).end :])
    return found[1] if found else ""


def _bare(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")


def _gist(text: str) -> str:
    numbers = list(find_numbers(text))
    if len(numbers) == 1 and (numbers[0].start, numbers[0].end) == (0, len(text.rstrip("."))):
        return f"{numbers[0].value.normalize():f}"
    return "".join(key for key in Tokens(text).keys if key not in ARTICLES) or _bare(text)
