"""Advice on questions without choices: work them out several times, and see how many results agree."""

import asyncio
import re

from pydantic import BaseModel

from ropeteam.asking.narrow import taught
from ropeteam.asking.question import ask_or, record
from ropeteam.reliance.advice.advice import Advice, Confidence
from ropeteam.reliance.advice.prompts import solution_prompt
from ropeteam.reliance.advice.question import (
    MAX_ANSWER_CHARS,
    MAX_QUESTION_CHARS,
    Answer,
    Question,
    as_number,
)
from ropeteam.text.numbers import find_numbers
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model, Reply

SAMPLES = 5
NEAR = 0.05
"""Estimates within this share of each other agree. Whole numbers under `_COUNTABLE` must be equal."""

_COUNTABLE = 10_000
_LEAST_LOGPROB = -1e3  # JSON has no -inf.
_ANSWER_LINE = re.compile(
    r"[*#]*\b(?:(?:Final answer|Answer)\**:\**|The (?:final )?answer is:?)", re.IGNORECASE
)
_NO_ANSWER = re.compile(
    r"\W*(?:unknown|(?:i )?(?:don['’]t|do not|can['’]?t|cannot) (?:know|say|tell))", re.IGNORECASE
)
_FRACTION = re.compile(r"\W*?(-?\d{1,9}) ?/ ?([1-9]\d{0,8})\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
# A small model that is only asked "the same?" says yes to two things that are both good answers.
_NAMED_FIRST = record(a={"type": "string"}, b={"type": "string"}, same={"type": "boolean"})


class _Comparison(BaseModel):
    same: bool


async def solve(question: Question, model: Model) -> Advice:
    """The answer that most samples reach, as the first of them explains it."""
    prompts = [solution_prompt(question, model, sampled=bool(number)) for number in range(SAMPLES)]
    # The first goes alone, so that a refusal is met once and a local model reads the question once.
    replies = [await model.generate(prompts[0]), *await asyncio.gather(*map(model.generate, prompts[1:]))]
    samples = [solution_in(reply, question) for reply in replies]
    answers = await _in_one_wording([each.answer for each in samples], question, model)
    support = [sum(agree(question, each, other) for other in answers) for each in answers]
    best = samples[support.index(max(support))]
    if sum(each.answer is None for each in samples) > max(support):
        best = next(each for each in samples if each.answer is None)
    share = 0 if best.answer is None else max(support) / SAMPLES
    return best.model_copy(update={"confidence": Confidence(value=share, source="agreement", out_of=SAMPLES)})


async def means_the_same(question: Question, one: Answer, other: Answer, model: Model) -> bool:
    """Where two open answers differ in their words, the model reads them. In doubt they differ."""
    if (is_same := agree(question, one, other)) or question.kind != "open":
        return is_same
    asked, first, second = (" ".join(str(each).split()) for each in (question.text[-1_000:], one, other))
    text = f"Question: {asked}\nA: {first}\nB: {second}"
    comparison = taught(
        "ropeteam.reliance", "same_answer", _Comparison, text, schema=_NAMED_FIRST, max_tokens=200
    )
    return (await ask_or(_Comparison(same=False), comparison, model)).same


async def _in_one_wording(
    answers: list[Answer | None], question: Question, model: Model
) -> list[Answer | None]:
    """Each open answer in the words of the first that means the same."""
    if question.kind != "open":
        return answers
    wording: dict[Answer | None, Answer] = {}
    for answer in dict.fromkeys(each for each in answers if each is not None):
        firsts = dict.fromkeys(wording.values())
        wording[answer] = answer
        for first in firsts:
            if await means_the_same(question, first, answer, model):
                wording[answer] = first
                break
    return [wording.get(each) for each in answers]


def solution_in(reply: Reply, question: Question) -> Advice:
    """One reply as advice without a confidence."""
    *before, last = _ANSWER_LINE.split(reply.text)
    if before:
        stated, _, after = last.strip().partition("\n")
        return explained(_answer_in(stated, question), " ".join(before).strip() or after, reply)
    # With no line for it, the answer is the last number, or a reply that is short enough to be one.
    sentences = _SENTENCE_END.split(reply.text.strip())
    stated = "" if reply.truncated else sentences[-1] if question.kind == "number" else sentences[0]
    if question.kind == "number" and (numbers := list(find_numbers(stated))):
        stated = stated[numbers[-1].start :]
    return explained(_answer_in(stated, question), reply.text, reply)


def explained(answer: Answer | None, text: str, reply: Reply) -> Advice:
    tokens = tuple((token.text, max(token.logprob, _LEAST_LOGPROB)) for token in reply.tokens or ())
    explanation = whole_sentences(text) if reply.truncated else text.strip()
    return Advice(answer=answer, explanation=explanation[:MAX_QUESTION_CHARS], tokens=tokens or None)


def whole_sentences(text: str) -> str:
    """A text that was cut short, without its unfinished sentence, unless that is all of it."""
    ends = list(re.finditer(r"(?<!\d)[.!?](?=\s|$)|[.!?](?=\s)", text))
    return text[: ends[-1].end()].strip() if ends else f"{text.strip()}…" if text.strip() else ""


def _answer_in(stated: str, question: Question) -> Answer | None:
    stated = stated.strip(' *"`').removesuffix(".").strip(' *"`')[:MAX_ANSWER_CHARS]
    if _NO_ANSWER.match(stated):
        return None
    if question.kind == "number":
        stated = stated.rpartition("=")[2]
        if fraction := _FRACTION.match(stated):
            return as_number(int(fraction[1]) / int(fraction[2]))
        stated = next((stated[each.start : each.end] for each in find_numbers(stated)), "")
    try:
        return question.read(stated)
    except BadInput:
        return None


def agree(question: Question, one: Answer | None, other: Answer | None) -> bool:
    if one is None or other is None:
        return False
    are_counts = all(isinstance(each, int) and abs(each) < _COUNTABLE for each in (one, other))
    return question.is_same(one, other, 0 if are_counts else NEAR)
