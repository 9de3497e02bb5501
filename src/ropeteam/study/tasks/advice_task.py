"""A question with its truth and its pieces of advice, written in a design or read from a table.

A model can explain a table's advice beforehand. What it writes is kept in a file beside the table.
"""

import hashlib
import json
import random
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator

from ropeteam.asking.replies import chat
from ropeteam.reliance.advice.advice import Advice, Confidence
from ropeteam.reliance.advice.asking import with_hint
from ropeteam.reliance.advice.leaks import states
from ropeteam.reliance.advice.prompts import explanation_prompt
from ropeteam.reliance.advice.question import Answer, Kind, Question, as_number, in_words
from ropeteam.reliance.advice.question_table import KnownQuestion, read_questions
from ropeteam.reliance.advice.solving import agree, explained
from ropeteam.study.questionnaire import Name, Text
from ropeteam.study.tasks.jars import FEWEST_BEANS, MOST_BEANS, layers_of
from ropeteam.study.tasks.kind import Task
from ropeteam.tables import Table, read_table
from ropeteam.text.documents import validated
from ropeteam.text.files import write_files
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput, ModelError
from ropeteam.values.model import Image, Model, Prompt

QUESTION = "q1"
"""Its id in the room, which holds no other."""

LEVELS = {"very_low": 1 / 2, "low": 3 / 4, "about_right": 1, "high": 4 / 3, "very_high": 2}
"""Shares of the truth. Errors of estimation are ratios, so each high level mirrors a low one."""

_OWN_COLUMNS = ("id", "jar", "hint", "confidence", "wrong_advice", "wrong_hint", "wrong_confidence")

_SHARED = "method"
"""What stands for the level of a jar's one text, which all its levels share."""
_METHOD = (
    "Say in two or three short, plain sentences how you made your estimate. Give no numbers.",
    "How many books are on this shelf?",
    "The books are much alike in width. I counted a short stretch of them, then scaled it up to the shelf.",
)
_TRIES = 3
_WARM = 0.7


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


def read_tasks(path: Path) -> list[AdviceTask]:
    known = read_questions(path).questions
    table = read_table(path, "questions table", ["question", "answer"], _OWN_COLUMNS)
    wrong: list[Advice | None] = [None] * len(known)
    if "wrong_advice" in table:
        wrong = [each.advice for each in read_questions(path, columns={"advice": "wrong_advice"}).questions]
    ids, jars = table.texts("id"), table.texts("jar")
    beside, beside_wrong = _beside_advice(table, ""), _beside_advice(table, "wrong_")
    tasks = []
    for index, (row, other) in enumerate(zip(known, wrong, strict=True)):
        if other and _level_of(other, row) == "right":
            raise table.error(index, "wrong_advice", "It is the right answer. Give a wrong one.")
        if other and row.advice and _level_of(row.advice, row) == "wrong":
            raise table.error(index, "advice", "Beside `wrong_advice`, it must be the right answer.")
        if jars[index] and (row.advice or other):
            raise table.error(index, "jar", "A jar gets advice at five levels. Leave its advice empty.")
        pieces = _advice_for(row, other)
        for level, each in pieces.items():
            hint, confidence = (beside_wrong if level == "wrong" and len(pieces) > 1 else beside)[index]
            added = {"hint": each.hint or hint, "confidence": each.confidence or confidence}
            pieces[level] = each.model_copy(update=added)
        written = {
            "id": "_".join(re.findall(r"\w[\w.-]*", ids[index])) or f"question_{index + 1}",
            "question": row.question.text,
            "answer": row.truth,
            "choices": row.question.choices,
            "passage": row.question.passage,
            "image": row.question.image,
            "jar": jars[index] or None,
            "advice": pieces,
        }
        tasks.append(validated(AdviceTask, written, f"{table.source}, {table.row(index)},"))
    return tasks


def _beside_advice(table: Table, prefix: str) -> list[tuple[str, Confidence | None]]:
    """Each row's hint and confidence."""
    shares = table.numbers(column := f"{prefix}confidence")
    for index, share in enumerate(shares):
        if share is not None and not 0 <= share <= 1:
            raise table.error(index, column, f"{share:g} is no confidence. Write one such as 0.8 or 80%.")
    confidences = (None if share is None else Confidence(value=share) for share in shares)
    return list(zip(table.texts(f"{prefix}hint"), confidences, strict=True))


def _advice_for(row: KnownQuestion, wrong: Advice | None) -> dict[str, Advice]:
    right = Advice(answer=row.truth)
    if wrong:
        return {"right": row.advice or right, "wrong": wrong}
    if row.advice:
        return {_level_of(row.advice, row): row.advice}
    if not isinstance(row.truth, str):
        return {
            level: Advice(answer=as_precise(row.truth * share, row.truth)) for level, share in LEVELS.items()
        }
    if not row.question.choices:
        return {"right": right}
    return {"right": right, "wrong": Advice(answer=_a_rival(row.question, row.truth))}


def _level_of(advice: Advice, row: KnownQuestion) -> str:
    return (
        "right" if advice.answer is not None and row.question.is_same(advice.answer, row.truth) else "wrong"
    )


def _a_rival(question: Question, truth: Answer) -> str:
    rivals = sorted(choice for choice in question.choices if choice != truth)
    return random.Random(question.passage + question.text).choice(rivals)


class Written(Frozen):
    """One line of the file."""

    task: str
    level: str
    key: str
    """Of all that the model was told, so that a changed question loses its old advice."""
    model: str
    advice: Advice

    @property
    def name(self) -> str:
        return f"{self.task}:{self.level}"


class Wanted(NamedTuple):
    """Advice that has no explanation in the table."""

    task: AdviceTask
    level: str
    advice: Advice

    @property
    def names(self) -> set[str]:
        return {self.task.id, f"{self.task.id}:{self.level}"}

    @property
    def key(self) -> str:
        told = [self.task.asked.model_dump(mode="json"), self.advice.answer, self.advice.hint]
        return hashlib.sha256(json.dumps(told, sort_keys=True).encode()).hexdigest()[:16]


def prepared_tasks(table: Path) -> list[AdviceTask]:
    """The table's tasks, with whatever has been written for them."""
    tasks, stored = read_tasks(table), _stored(_file_beside(table))
    return [task.model_copy(update={"advice": dict(_filled(task, stored))}) for task in tasks]


def gives_the_truth(task: AdviceTask, advice: Advice) -> bool:
    """Whether wrong advice argues for the right answer. Words may name it, to set it against their own."""
    question, answer, truth = task.asked, advice.answer, task.truth
    if task.jar is not None or answer is None or agree(question, answer, truth):
        return False
    text = advice.explanation.removeprefix(advice.hint)
    may_be_named = isinstance(truth, str) or states(f"{question.passage} {question.text}", question, truth)
    return states(text, question, truth) and not (may_be_named and states(text, question, answer))


async def prepare_advice(
    tables: Iterable[Path],
    model: Model,
    again: Collection[str] = (),
    on_written: Callable[[Written], None] = lambda written: None,
) -> list[Written]:
    """Write what is missing, and sample anew what `again` names. Each piece is saved as it comes."""
    wanted = [(table, each) for table in tables for task in read_tasks(table) for each in _wanted(task)]
    if unknown := set(again).difference(*(each.names for _, each in wanted)):
        raise BadInput(
            f"No advice that a model writes is named '{min(unknown)}'. "
            "Give a task's id, alone or with a level, as in lamps:wrong."
        )
    files, new = {path: _stored(path) for path in {_file_beside(table) for table, _ in wanted}}, []
    unexplained = []
    for table, each in wanted:
        path = _file_beside(table)
        earlier, is_redone = files[path].get(each.key), not each.names.isdisjoint(again)
        if earlier and gives_the_truth(each.task, earlier.advice):
            earlier = None
            del files[path][each.key]
            _save(path, files[path].values())
        # Another model may give the log-probabilities that the last one didn't.
        if earlier and (earlier.advice.tokens or earlier.model == model.name) and not is_redone:
            continue
        if (advice := await _generated(each, model, is_sampled=is_redone)) is None:
            unexplained.append(f"{each.task.id}:{each.level}")
            continue
        written = Written(task=each.task.id, level=each.level, key=each.key, model=model.name, advice=advice)
        files[path][written.key] = written
        _save(path, files[path].values())
        on_written(written)
        new.append(written)
    if unexplained:
        raise ModelError(
            f"The model {model.name} wrote no usable explanation for {', '.join(unexplained)}: each was "
            "empty, or gave the truth for wrong advice. The rest is saved. Try another --model, or write "
            'your own in the table, under `advice` or `wrong_advice`, as {"answer": 4, "explanation": "…"}.'
        )
    return new


def _filled(task: AdviceTask, stored: Mapping[str, Written]) -> Iterator[tuple[str, Advice]]:
    found = {each.level: stored[each.key].advice for each in _wanted(task) if each.key in stored}
    for level, given in task.advice.items():
        advice = found.get(level, given) if task.jar is None else _worked_out(given, found.get(_SHARED))
        yield level, advice.model_copy(update={"confidence": given.confidence})


def _wanted(task: AdviceTask) -> Iterator[Wanted]:
    if task.jar is not None:
        yield Wanted(task, _SHARED, Advice(answer=None, hint=next(iter(task.advice.values())).hint))
    else:
        yield from (Wanted(task, level, each) for level, each in task.advice.items() if not each.explanation)


async def _generated(wanted: Wanted, model: Model, *, is_sampled: bool) -> Advice | None:
    """The model goes on from the hint. Only its own tokens are kept, so the hint is never marked."""
    question, answer, hint = wanted.task.asked, wanted.advice.answer, wanted.advice.hint
    if answer is None:
        prompt = Prompt(
            purpose="method", messages=chat(*_METHOD, question.text), max_tokens=80, alternatives=1
        )
    else:
        prompt = explanation_prompt(question, in_words(answer), model)
    for attempt in range(_TRIES):
        temperature = _WARM if is_sampled or attempt else 0
        reply = await model.generate(prompt.model_copy(update={"prefill": hint, "temperature": temperature}))
        advice = explained(answer, reply.text, reply)
        # A figure in a jar's shared text would be at odds with most of its levels.
        has_figure = answer is None and any(map(str.isdigit, advice.explanation))
        if advice.explanation and not has_figure and not gives_the_truth(wanted.task, advice):
            break
    else:
        return None
    if not hint:
        hinted = await with_hint(question, advice, model)
        as_explanation = Advice(answer=answer, explanation=hinted.hint)
        return advice if gives_the_truth(wanted.task, as_explanation) else hinted
    return advice.model_copy(update={"explanation": f"{hint} {advice.explanation}", "hint": hint})


def _worked_out(given: Advice, method: Advice | None) -> Advice:
    """A jar's figures come after the model's words, whose log-probabilities so hold for every level."""
    beans = float(str(given.answer))
    layers = layers_of(beans)
    each = round(beans / layers)
    sentences = (
        method.explanation if method else given.hint,
        f"I make it about {layers} layers of {each} beans each.",
        f"That is {layers} × {each} = {layers * each}.",
    )
    return Advice(
        answer=layers * each, explanation=" ".join(sentences).strip(), tokens=method and method.tokens
    )


def _file_beside(table: Path) -> Path:
    return table.with_name(f"{table.stem}.advice.jsonl")


def _stored(path: Path) -> dict[str, Written]:
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() if path.exists() else []
    except OSError as error:
        raise BadInput(f"The prepared advice {path} can't be read: {error.strerror}.") from None
    stored = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                written = Written.model_validate_json(line)
            except ValidationError:
                raise BadInput(
                    f"Line {number} of {path} is damaged. Delete it, and run `ropeteam study prepare`."
                ) from None
            stored[written.key] = written
    return stored


def _save(path: Path, pieces: Collection[Written]) -> None:
    lines = (f"{each.model_dump_json(exclude_defaults=True)}\n" for each in pieces)
    write_files({path: "".join(lines)}, overwrite=True)  # It was read and checked first.
