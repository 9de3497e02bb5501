"""A model's review of actions. It can only add findings, so no text in a result can clear an action."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from ropeteam.asking.briefing import calendar
from ropeteam.asking.narrow import taught
from ropeteam.asking.odds import odds_in
from ropeteam.asking.question import Question, ask_for_reply, filled_in, record
from ropeteam.asking.rendering import call_text, result_texts
from ropeteam.oversight.action_checks import Card, is_empty
from ropeteam.oversight.history import History, quoted, tables_in
from ropeteam.text.results import as_text, chars_for_results, excerpt
from ropeteam.text.words import counted, first_sentence
from ropeteam.values.base import Arguments, Json
from ropeteam.values.finding import ActionFinding, FindingKind
from ropeteam.values.model import Model, profile_of
from ropeteam.values.origin import StepResult

T = TypeVar("T")

THRESHOLDS = {"wanted": 0.3, "condition_met": 0.3, "text_right": 0.3, "complete": 0.7}
"""The chance of "false" from which a doubt is a finding. `benchmarks.oversight` fits them."""

_FINDINGS: dict[str, tuple[FindingKind, str]] = {
    "condition_met": ("unchecked_condition", "doubts that the request's condition for this was seen to hold"),
    "text_right": ("contradiction", "doubts that its text says what the request means"),
    "wanted": ("unasked_effect", "doubts that the request asks for this"),
    "complete": ("uncovered_request", "thinks that a part of the request is left undone"),
}
_NARROW_CHARS = 420
_CALLS_SHOWN_NARROWLY = 6
_LONGEST_WHY = 240
_ALTERNATIVES = 10


class _Verdict(BaseModel):
    wanted: bool
    condition_met: bool = True
    text_right: bool = True
    why: str | None = None


class _Ending(BaseModel):
    complete: bool
    why: str | None = None


class Doubts(NamedTuple):
    chances: dict[str, float]
    """Of "false", for each question. 0 or 1 from a model that gives no probabilities."""
    why: str = ""

    def findings(self, thresholds: Mapping[str, float] = THRESHOLDS) -> list[ActionFinding]:
        """The most specific one: a second would only say the same."""
        doubted = (each for name, each in _FINDINGS.items() if self.chances.get(name, 0) >= thresholds[name])
        return [ActionFinding(kind=kind, message=in_words(what, self.why)) for kind, what in doubted][:1]


def in_words(doubt: str, why: str | None) -> str:
    return f"The reviewer {doubt}" + (f": {quoted(why, _LONGEST_WHY)}" if why else ".")


async def review_card(card: Card, model: Model) -> Doubts:
    """Raises ModelError."""
    history, limit = card.history, room_for(model)
    shown = card.calls[:_CALLS_SHOWN_NARROWLY] if profile_of(model).wants_narrow_questions else card.calls
    actions = [action_text(card, each, limit // min(len(shown), 3)) for each in shown]
    text = excerpt("\n".join([*_story(history, limit), *actions]), 2 * chars_for_results(model))
    doubts = await _weighed("review", _Verdict, text, model)
    # Where it writes no text, only the other questions apply.
    has_text = any(isinstance(e, str) and " " in e.strip() for call in card.calls for e in call.values())
    return doubts._replace(chances=doubts.chances | ({} if has_text else {"text_right": 0}))


async def review_ending(history: History, model: Model) -> Doubts:
    """Whether a finished run leaves a part of its request undone. Raises ModelError."""
    return await _weighed("review_run", _Ending, "\n".join(_story(history, room_for(model))), model)


def room_for(model: Model) -> int:
    """In characters. A small model reads slowly, and does no better for reading more."""
    return _NARROW_CHARS if profile_of(model).wants_narrow_questions else chars_for_results(model)


def question_for(
    purpose: str, answer: type[T], text: str, model: Model, *more: str, **details: Any
) -> Question[T]:
    """`more` names what a model is asked for besides, unless a grammar holds it to the verdicts alone."""
    question = taught("ropeteam.oversight", purpose, answer, text, alternatives=_ALTERNATIVES, **details)
    if profile_of(model).binds_schema:
        return question
    added = (filled_in("ropeteam.oversight", f"review.{name}") for name in more)
    return replace(question, instructions="\n".join([question.instructions, *added]))


async def _weighed(purpose: str, answer: type[_Verdict | _Ending], text: str, model: Model) -> Doubts:
    names = [name for name in answer.model_fields if name in THRESHOLDS]
    schema = record(**{name: {"type": "boolean"} for name in names})
    question = question_for(purpose, answer, text, model, "why", schema=schema, max_tokens=300)
    verdict, reply = await ask_for_reply(question, model)
    chances = [odds["false"] for odds in odds_in(reply, ("true", "false"))]
    if len(chances) != len(names):
        chances = [float(not getattr(verdict, name)) for name in names]
    return Doubts(dict(zip(names, chances, strict=True)), getattr(verdict, "why", None) or "")


def _story(history: History, limit: int) -> list[str]:
    """The request, and what has happened since."""
    now = history.evidence
    lines = [f"Earlier request: {excerpt(each.request, limit)}" for each in now.earlier[-2:]]
    lines += [calendar(now.today, ()), f"Request: {excerpt(history.own_words, 4 * limit)}"]
    lines += [f"A standing wish: {each.text}" for each in now.lessons]
    results = list({(e.tool, as_text(dict(e.arguments))): e for e in now.results}.values())
    results = results[-max(limit // 50, 1) :]
    reads = [each for each in results if each not in history.effects]
    texts = result_texts([each.value for each in reads], limit)
    for each in results:
        call = excerpt(call_text(each.tool.rpartition(".")[2], each.arguments), limit // 2)
        if each in reads:
            lines.append(f"Looked up {call}:{_found(each, texts[reads.index(each)])}")
        else:
            lines.append(f"Did {call}")
    return lines


def _found(result: StepResult, text: str) -> str:
    """A list that doesn't fit is only counted: its first rows would pass for all."""
    if is_empty(result.value):
        return " nothing"
    rows = max((len(table.rows) for table in tables_in(result)), default=0)
    return f" {counted(rows, 'row')}" if rows > 1 and "[cut: " in text else text


def action_text(card: Card, arguments: Arguments, limit: int) -> str:
    records = card.history.records(card.tool, arguments)
    lines = [f"Action: {first_sentence(card.tool.description) or card.tool.name}"]
    for name, value in arguments.items():
        text = result_texts([value], limit)[0].strip()
        if name in records and len(row := records[name].row) > 1 and "@" not in text:
            rest = {key: cell for key, cell in row.items() if key != records[name].column}
            text = f"the record with {_in_short(rest, limit)}"
        lines.append(f"  {name}: {text}")
    return "\n".join(lines)


def _in_short(row: Arguments, limit: int) -> str:
    cells: Json = {key: as_text(cell)[: limit // 5] for key, cell in row.items() if cell not in (None, "")}
    return result_texts([cells], limit)[0].strip()
