"""Having a model explain a table's advice beforehand. What it writes is kept in a file beside the table."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ropeteam.asking.replies import chat
from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.asking import with_hint
from ropeteam.reliance.advice.leaks import states
from ropeteam.reliance.advice.prompts import explanation_prompt
from ropeteam.reliance.advice.question import in_words
from ropeteam.reliance.advice.solving import agree, explained
from ropeteam.study.tasks.advice_task import AdviceTask, read_tasks
from ropeteam.study.tasks.jars import layers_of
from ropeteam.text.files import write_files
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput, ModelError
from ropeteam.values.model import Model, Prompt

_SHARED = "method"
"""What stands for the level of a jar's one text, which all its levels share."""
_METHOD = (
    "Say in two or three short, plain sentences how you made your estimate. Give no numbers.",
    "How many books are on this shelf?",
    "The books are much alike in width. I counted a short stretch of them, then scaled it up to the shelf.",
)
_TRIES = 3
_WARM = 0.7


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
