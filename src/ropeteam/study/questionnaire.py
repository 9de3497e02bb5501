"""Questions put to participants: reading them from a table, what counts as an answer, and scoring."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ropeteam.store.schema import UNSTORABLE
from ropeteam.tables import Table, read_table
from ropeteam.text.documents import validated
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput

MAX_ANSWER_CHARS = 5_000
MAX_POINTS = 101
MAX_ITEMS = 300
TLX_DIMENSIONS = 6

Answer = str | int | float | None

_YES_OR_NO = {"true": "yes", "1": "yes", "false": "no", "0": "no"}
_OPTIONAL = ("id", "item", "title", "type", "subscale", "reversed", "optional", "choices", "answer")
_ANCHOR = re.compile(r"anchor[ _]?(-?\d{1,3})", re.IGNORECASE)
_ALSO_CALLED = {
    "reversed": re.compile(r"\b(rev|revers|invert|recod)(e|ed|al)?(\b|scor|cod|key)", re.IGNORECASE),
    "subscale": re.compile(r"^(sub ?scales?|dimension|construct|facet|factor)( name)?$", re.IGNORECASE),
}
"""Passing over a column with one of these names would give wrong scores, with no sign of it."""
_YES = ("1", "1.0", "1,0", "yes", "y", "true", "x", "r", "(r)", "reverse", "reversed")
_NO = ("", "0", "0.0", "0,0", "no", "n", "false", "na", "n/a")


def _as_text(value: Any) -> Any:
    """YAML reads a choice of `12` as a number, and one of `true` as a truth value."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _with_few_points(scale: tuple[int, int]) -> tuple[int, int]:
    if not 0 < scale[1] - scale[0] < MAX_POINTS:
        raise ValueError(f"a scale runs from its lowest to its highest point, with at most {MAX_POINTS}")
    return scale


Scale = Annotated[tuple[int, int], AfterValidator(_with_few_points)]
Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, Field(pattern=r"^\w[\w.-]{0,59}$")]


class Item(Frozen):
    id: Name
    text: Annotated[str, Field(min_length=1)]
    title: str = ""
    type: Literal["scale", "yes_no", "choice", "text", "task"] = "scale"
    """A `task` item asks for one of the tasks just done, and records that task's levels."""
    scale: Scale | None = None
    """The lowest and highest point. The questionnaire's by default."""
    anchors: tuple[Text, Text] | None = None
    choices: tuple[Text, ...] = ()
    answer: Text | None = None
    """The right answer, in a check."""
    subscale: Text = ""
    reversed: bool = False
    optional: bool = False

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        if written.get("type") == "yes_no" and written.get("answer") is not None:
            answer = str(written["answer"]).lower()
            return written | {"answer": _YES_OR_NO.get(answer, answer)}
        return {"type": "choice", **written} if written.get("choices") else written

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        if self.type == "choice" and (len(self.choices) < 2 or len(set(self.choices)) < len(self.choices)):
            raise ValueError("a choice needs two or more choices, all different")
        if self.type == "choice" and self.answer not in (None, *self.choices):
            raise ValueError(f"its answer '{self.answer}' is not among its choices")
        if self.type != "choice" and self.choices:
            raise ValueError(f"an item of type {self.type} takes no choices")
        if self.type != "scale" and (self.reversed or self.subscale):
            raise ValueError("only a scale can be reversed or belong to a subscale")
        return self

    @property
    def options(self) -> tuple[str, ...]:
        """What can be picked. A scale from 0 to 100 moves in fives, as the NASA-TLX does."""
        if self.type == "scale" and self.scale:
            low, high = self.scale
            return tuple(map(str, range(low, high + 1, 5 if self.scale == (0, 100) else 1)))
        return ("yes", "no") if self.type == "yes_no" else self.choices


class Questionnaire(Frozen):
    file: str | None = None
    """A table of items. They come before those written under `items`."""
    items: tuple[Item, ...] = ()
    scale: Scale = (1, 5)
    anchors: tuple[Text, Text] = ("Strongly disagree", "Strongly agree")
    scoring: Literal["subscales", "tlx", "weighted_tlx"] = "subscales"

    @cached_property
    def asked(self) -> tuple[Item, ...]:
        """The items with their scales filled in, then the pairs that weight a NASA-TLX."""
        items = tuple(
            item.model_copy(
                update={"scale": item.scale or self.scale, "anchors": item.anchors or self.anchors}
            )
            for item in self.items
        )
        if self.scoring != "weighted_tlx":
            return items
        pairs = combinations([item for item in items if item.type == "scale"], 2)
        return (*items, *(_pair(first, second) for first, second in pairs))

    @property
    def pairs(self) -> tuple[Item, ...]:
        return self.asked[len(self.items) :]

    def scores(self, answers: Mapping[str, Answer]) -> dict[str, float]:
        """Each subscale's mean with reversed items turned round, and `raw` and `weighted` for a NASA-TLX."""
        rated = [
            (item, sum(item.scale) - given if item.reversed else given)
            for item in self.asked
            if item.type == "scale" and item.scale and isinstance(given := answers.get(item.id), int | float)
        ]
        subscales = defaultdict(list)
        for item, rating in rated:
            subscales[item.subscale].append(rating)
        scores = {name: fmean(ratings) for name, ratings in subscales.items() if name}
        if self.scoring != "subscales" and len(rated) == TLX_DIMENSIONS:
            scores["raw"] = fmean(rating for _, rating in rated)
            picks = [answers.get(pair.id) for pair in self.pairs]
            if picks and all(picks):
                scores["weighted"] = sum(r * picks.count(_named(item)) for item, r in rated) / len(picks)
        return scores


def read_answers(items: Sequence[Item], given: Mapping[str, str]) -> dict[str, Answer]:
    """Answers by item id, from a form's fields. Fields go by place, since an id may give a check away."""
    answers: dict[str, Answer] = {}
    for place, item in enumerate(items):
        # Half an emoji is not text, and other programs stop reading a table at a null.
        text, question = UNSTORABLE.sub("", given.get(str(place), "")).strip(), f"Question {place + 1}"
        if not text and not item.optional:
            raise BadInput(f"{question} has no answer yet.")
        if len(text) > MAX_ANSWER_CHARS:
            raise BadInput(f"{question} takes at most {MAX_ANSWER_CHARS:,} characters.")
        if text and item.type != "text" and text not in item.options:
            raise BadInput(f"{question} takes one of the answers shown.")
        if text and item.type in ("scale", "yes_no"):
            answers[item.id] = int(text) if item.type == "scale" else int(text == "yes")
        else:
            answers[item.id] = text or None
    return answers


def is_right(item: Item, answer: Answer) -> bool:
    text = {1: "yes", 0: "no"}.get(answer) if item.type == "yes_no" and isinstance(answer, int) else answer
    return item.answer is None or (text is not None and str(text).casefold() == item.answer.casefold())


def _named(item: Item) -> str:
    return item.title or item.id


def _pair(first: Item, second: Item) -> Item:
    text = "Which of these added more to your workload?"
    choices = (_named(first), _named(second))
    return Item.model_construct(id=f"{first.id}_or_{second.id}", text=text, type="choice", choices=choices)


def read_items(path: Path) -> tuple[Item, ...]:
    """Columns such as `anchor_0` and `anchor_100` give each item's scale, and the words at its ends."""
    try:
        table = read_table(path, "questionnaire", ["text"], _OPTIONAL, keep_extra=True)
    except BadInput as error:  # A design has no --columns.
        raise BadInput(
            re.sub("Name yours with --columns.*", "Name the items' wording 'text'.", str(error))
        ) from None
    if len(table) > MAX_ITEMS:
        raise table.error(MAX_ITEMS, "text", f"A questionnaire has at most {MAX_ITEMS} items.")
    columns: dict[str, list[Any]] = {
        "id": [_as_id(name) for name in table.texts("id" if "id" in table else "item")],
        "text": table.texts("text", required=True),
        "title": table.texts("title"),
        "type": [text.lower() for text in table.texts("type")],
        "subscale": table.labels(_column_for(table, "subscale"), required=False),
        "choices": table.lists("choices"),
        "answer": table.texts("answer"),
        "reversed": _flags(table, _column_for(table, "reversed")),
        "optional": _flags(table, "optional"),
    }
    anchors = {int(match[1]): table.texts(name) for name in table.extra if (match := _ANCHOR.fullmatch(name))}
    items = []
    for index in range(len(table)):
        source = f"{table.source}, {table.row(index)}"
        fields = {name: cells[index] for name, cells in columns.items() if cells[index]}
        if len(ends := sorted(point for point, words in anchors.items() if words[index])) == 1:
            raise BadInput(f"{source}: a scale needs an anchor at both of its ends.")
        if ends:
            low, high = ends[0], ends[-1]
            fields |= {"scale": (low, high), "anchors": (anchors[low][index], anchors[high][index])}
        items.append(validated(Item, {"id": str(index + 1), **fields}, source))
    return tuple(items)


def _as_id(name: str) -> str:
    """A script that saves a table may write item 1 as 1.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", "_".join(name.split()))


def _column_for(table: Table, column: str) -> str:
    others = (
        name for name in table.extra if _ALSO_CALLED[column].search(re.sub(r"[\W_]+", " ", name).strip())
    )
    return column if column in table else next(others, column)


def _flags(table: Table, column: str) -> list[bool]:
    cells = [text.casefold() for text in table.texts(column)]
    for index, cell in enumerate(cells):
        if cell not in (*_YES, *_NO):
            raise table.error(index, column, f"'{cell}' is neither yes nor no. Write 1 or 0.")
    return [cell in _YES for cell in cells]
