"""What the model says of results: whether a condition holds, whether the request is met, and the answer.

Its sentences are held to the log: each figure, address and name in them must be there.
"""

import re
from calendar import month_name
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import BaseModel, model_validator

from ropeteam.asking.briefing import THOUGHT, Briefing, calendar
from ropeteam.asking.narrow import taught, wish_in
from ropeteam.asking.question import Question, Retry, ask, ask_or, record
from ropeteam.asking.rendering import call_text, result_texts
from ropeteam.execution.formulas import FORMULAS, Reasoned
from ropeteam.execution.open_call import text_of
from ropeteam.execution.statements import tables_found, tested
from ropeteam.oversight.facts import Row, rows_in
from ropeteam.oversight.strict_values import plain_number
from ropeteam.text.matching import appears_in
from ropeteam.text.numbers import numbers_in
from ropeteam.text.parameters import parameters_of
from ropeteam.text.results import as_text, excerpt, structured
from ropeteam.text.words import first_sentence
from ropeteam.values.base import Json

_QUOTED_REQUEST = 120
_LONGEST_RESULT_TOLD = 300
_MOST_CHANGES_TOLD = 6

_LONGEST_LEAD_TOKENS = 400
_MARKUP = "\"'“”‘’«»()[]{}*_`¿¡.,;:!?…"


class Condition(NamedTuple):
    holds: bool | None
    grounds: list[str]
    """What code worked out."""


class _Holds(Reasoned):
    holds: bool | None

    @model_validator(mode="before")
    @classmethod
    def _a_bare_verdict_will_do(cls, data: Any) -> Any:
        return {"holds": data.strip(".")} if isinstance(data, str) else data


class _Met(BaseModel):
    met: bool


class _Names(BaseModel):
    names: list[str]


async def judge_condition(condition: str, briefing: Briefing) -> Condition:
    return await _questions_for(briefing).judge(condition)


async def is_met(briefing: Briefing) -> bool:
    return await _questions_for(briefing).is_met()


async def write_outcome(briefing: Briefing) -> str:
    """A sentence or two. Empty where the model can't keep to the log."""
    question = await _questions_for(briefing).outcome(excerpt(briefing.evidence.request, _QUOTED_REQUEST))
    return await _true_words(question, briefing) if question else ""


async def write_answer(words: str, briefing: Briefing) -> str:
    return await _true_words(briefing.aside("answer", str, text_of("answer_step", step=words)), briefing)


async def write_reply(words: str, briefing: Briefing, *, waits: str) -> str:
    """`waits` is what the person is being asked about, if anything."""
    question = _questions_for(briefing).reply(words, text_of("waiting", waits=waits) if waits else "")
    return await _true_words(question, briefing, words, waits)


class _Whole:
    """The questions for a model that takes the whole briefing."""

    def __init__(self, briefing: Briefing) -> None:
        self.briefing = briefing

    async def judge(self, condition: str) -> Condition:
        fields = record(thought=THOUGHT, formulas=FORMULAS, holds={"enum": [True, False, None]})
        text = text_of("condition", condition=condition.rstrip(".?"))
        schema = fields | {"required": ["thought", "holds"]}
        question = self.briefing.aside("condition", _Holds, text, subject=condition, schema=schema)
        answer = await ask(replace(question, guard=_Holds.check_formulas), self.briefing.model)
        return Condition(answer.holds, [str(each) for each in answer.worked])

    async def is_met(self) -> bool:
        question = self.briefing.question("outcome", _Met, text_of("met"), max_tokens=200)
        return (await ask(question, self.briefing.model)).met

    async def outcome(self, request: str) -> Question[str] | None:
        return self.briefing.question("answer", str, text_of("answer", request=request))

    def reply(self, words: str, waiting: str) -> Question[str]:
        return self.briefing.question("answer", str, text_of("reply", words=words, waiting=waiting))

    def names(self, text: str) -> Question[_Names]:
        return self.briefing.question("names", _Names, text)


class _Narrow(_Whole):
    async def judge(self, condition: str) -> Condition:
        if not (tables := tables_found(self.briefing)):
            return await super().judge(condition)
        holds, query = await tested(condition, tables, self.briefing)
        return Condition(holds, [query])

    async def is_met(self) -> bool:
        """A sketched plan has a step for each part of the request, unless it had to look first."""
        briefing = self.briefing
        if changing := briefing.changing_steps:
            return all(step.id in briefing.called_off or step.id not in briefing.not_run for step in changing)
        return (await wish_in(briefing.evidence.request, briefing)).wants not in ("action", "instructions")

    async def outcome(self, request: str) -> Question[str] | None:
        briefing = self.briefing
        if not briefing.changing_steps:
            return briefing.aside("answer", str, text_of("narrow.found"))
        if not (done := _changes_made(briefing)):
            return None  # The list of what was not done says why, and a small model would garble that.
        # With the request in view, a small model reports all of it as done.
        naming = taught("ropeteam.execution", "language", str, request, max_tokens=10, tries=1)
        language = (await ask_or("English", naming, briefing.model)).partition("\n")[0].strip(". ")
        wishes = [text_of("narrow.wish", text=each.text) for each in briefing.evidence.lessons]
        text = text_of("narrow.report", done="\n".join([*done, *wishes]), language=language)
        return taught("ropeteam.execution", "answer", str, text)

    def reply(self, words: str, waiting: str) -> Question[str]:
        """As a turn of its own, the words are replied to, and not described."""
        known = text_of("narrow.known", request=self.briefing.evidence.request, events=self.briefing.events)
        turns = (known, text_of("narrow.ready", waiting=waiting), words)
        return replace(self.briefing.alone("answer", str, known), turns=turns)

    def names(self, text: str) -> Question[_Names]:
        return self.briefing.alone("names", _Names, text)


def _questions_for(briefing: Briefing) -> _Whole:
    return _Narrow(briefing) if briefing.is_narrow else _Whole(briefing)


def _changes_made(briefing: Briefing) -> list[str]:
    """The calls that changed something, without the ids that they were sent."""
    tools, lines = {tool.name: tool for tool in briefing.changers}, []
    made = [each for each in briefing.evidence.results if each.tool in tools]
    for each in made[:_MOST_CHANGES_TOLD]:
        ids = [each.arguments.get(p.name) for p in parameters_of(tools[each.tool]) if p.kind == "identifier"]
        result = structured(each.value)
        if isinstance(result, dict):
            result = _news_in(result, ids, briefing)
        call = call_text(each.tool, {name: v for name, v in each.arguments.items() if v not in ids})
        [now] = result_texts([result], _LONGEST_RESULT_TOLD)
        lines.append(f"Done: {first_sentence(tools[each.tool].description)} {call}. Now:{now}")
    lines += [f"Done: {len(made) - len(lines)} more, {len(made)} in all"] if len(made) > len(lines) else []
    return lines


def _news_in(record: Row, ids: Sequence[Json], briefing: Briefing) -> Row:
    """What names the record, and what it didn't hold before. A small model would recite all the rest."""
    reads = {tool.name for tool in briefing.readers}
    found = (structured(each.value) for each in briefing.evidence.results if each.tool in reads)
    before = [row for each in found for row in rows_in(each) if any(key in row.values() for key in ids)]
    cells = {key: cell for key, cell in record.items() if cell is not None and cell not in ids}
    name = next((key for key, cell in cells.items() if isinstance(cell, str)), None)
    return {k: v for k, v in cells.items() if k == name or all(row.get(k) != v for row in before)}


async def _true_words(question: Question[str], briefing: Briefing, also: str = "", shown: str = "") -> str:
    """`also` may give names. It gives no figure: "make it 25" must not come back as "it is now 25".

    `shown` is what waits for a person, and gives both.
    """
    log, today = _log_of(briefing) + shown, briefing.evidence.today
    counts = _counts(briefing)
    barred: list[str] = []

    def guard(text: str) -> None:
        if not isinstance(structured(text), str):
            raise Retry("it is JSON. Write plain sentences")
        figures = (word for word in _words(text) if re.search(r"[\d@]|://", word))
        unlogged = [word for word in figures if not _is_logged(word, log, counts, today)]
        if unfounded := [*unlogged, *(name for name in barred if name in text)]:
            raise Retry(f"nothing above gives {', '.join(unfounded[:5])}. Say only what the results show")

    question = replace(question, guard=guard, max_tokens=_LONGEST_LEAD_TOKENS, tries=2)
    for _ in range(2):
        text = await ask_or("", question, briefing.model)
        unknown = [word for word in _capitalised(text) if not appears_in(word, log + also, today)]
        if not (names := await _names_among(unknown, text, briefing) if unknown else []):
            return text
        barred += names
    return ""


async def _names_among(words: list[str], text: str, briefing: Briefing) -> list[str]:
    """Capitals don't tell a name in every language, so the model is asked. In doubt, all are names."""
    schema = record(names={"type": "array", "items": {"enum": words}, "maxItems": len(words)})
    question = _questions_for(briefing).names(text_of("names", text=text, words=", ".join(words)))
    answer = await ask_or(
        _Names(names=words), replace(question, schema=schema, max_tokens=200), briefing.model
    )
    return [each for each in answer.names if each in words]


def _words(text: str) -> list[str]:
    return [word for each in text.split() if (word := each.strip(_MARKUP))]


def _capitalised(text: str) -> list[str]:
    """The words with a capital, but for those that open a sentence."""
    later = (word for sentence in re.split(r"(?<=[.!?:])\s+|\n", text) for word in _words(sentence)[1:])
    stems = (re.split("['’]", word)[0] for word in later)
    return list(dict.fromkeys(word for word in stems if word.istitle() and len(word) > 1 and word.isalpha()))


def _is_logged(word: str, log: str, counts: set[Decimal], today: date) -> bool:
    if appears_in(word, log, today):
        return True
    if re.search(r"@|://", word):
        return False
    is_short_hash = re.fullmatch(r"(?=.*[a-f])[0-9a-f]{7,}", word) and re.search(rf"\b{word}", log)
    if is_short_hash or re.search(rf"[/\\]{re.escape(word)}(?![\w-])", log):  # Or the end of a path.
        return True
    # Spelt another way, as in "12,50 €", "7pm" or "3rd".
    plain = re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", word)
    if re.match(r"[^\W\d]", plain):  # A code.
        return False
    numbers = [Decimal(each) for each in re.findall(r"\d+(?:\.\d+)?", plain.replace(",", ""))]
    parts = re.findall(r"(?<=\d[-:])\d\d\b|\b\d{2,4}(?=[-:]\d)", log)  # Of dates and times.
    known = {*numbers_in(log), *map(int, parts), *counts}
    hours = {hour - 12 for hour in map(int, re.findall(r"\b(1[3-9]|2[0-3]):\d\d", log))}
    return bool(numbers) and all(each in known or each in hours for each in numbers)


def _log_of(briefing: Briefing) -> str:
    """People's words, the calls that ran and their results. No step's wording: the model wrote that."""
    evidence = briefing.evidence
    lines = [calendar(evidence.today, briefing.tools), *briefing.not_run.values()]
    for each in (*evidence.earlier, evidence):
        lines += [each.request, *each.said, *(correction.text for correction in each.corrections)]
        for call in each.results:
            result = as_text(structured(call.value)).replace("\\n", " ")
            lines += [call.tool, as_text(dict(call.arguments)), result]
    log = "\n".join(lines)
    months = {month_name[int(each)] for each in re.findall(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d", log)}
    return f"{log}\n{' '.join(sorted(months))}\n"


def _counts(briefing: Briefing) -> set[Decimal]:
    """Any count of the calls or of a result's rows, and the total of any of their fields.

    Once a call was turned down, the total of what was found would pass for that of what was done.
    """
    results = briefing.evidence.all_results
    values = [structured(each.value) for each in results]
    values += [part for value in values if isinstance(value, dict) for part in value.values()]
    tables: list[list[Json]] = [value for value in values if isinstance(value, list)]
    is_partial = any(each.kind == "rejection" for each in briefing.evidence.corrections)
    found, tables = tables, [] if is_partial else list(tables)
    for tool in {each.tool for each in results}:
        tables.append([dict(each.arguments) for each in briefing.evidence.results if each.tool == tool])
    totals: defaultdict[tuple[int, str], Decimal] = defaultdict(Decimal)
    for place, table in enumerate(tables):
        for name, cell in (field for row in table if isinstance(row, dict) for field in row.items()):
            totals[place, name] += plain_number(cell) or 0
    return {*map(Decimal, (*range(len(results) + 1), *map(len, found), *map(len, tables))), *totals.values()}
