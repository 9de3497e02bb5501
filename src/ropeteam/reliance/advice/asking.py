"""Asking a model for advice."""

import asyncio

from ropeteam.asking.narrow import is_so
from ropeteam.asking.replies import with_retry
from ropeteam.reliance.advice.advice import Advice, Intervention
from ropeteam.reliance.advice.calibration import Calibration, stored_calibration
from ropeteam.reliance.advice.choosing import weigh_choices
from ropeteam.reliance.advice.interventions import presented
from ropeteam.reliance.advice.leaks import is_useful, without_answer
from ropeteam.reliance.advice.prompts import explanation_prompt, hint_prompt
from ropeteam.reliance.advice.question import MAX_QUESTION_CHARS, Question
from ropeteam.reliance.advice.solving import explained, solve, whole_sentences
from ropeteam.values.model import Model

_KIND_CHARS = 600
_GAVE_IT_AWAY = "That gives the answer away. Give another hint, which points to it without naming it."


async def with_kind(question: Question, model: Model) -> Question:
    """Where nobody has said so, the model reads whether a number is asked for. Raises ModelError."""
    if not question.is_kind_unsaid:
        return question
    text = question.text[-_KIND_CHARS:]
    return question.of_kind(await is_so("ropeteam.reliance", "wants_number", text, model, in_doubt=False))


async def advise(
    question: Question,
    model: Model,
    intervention: Intervention | None = None,
    *,
    calibration: Calibration | None = None,
) -> Advice:
    """Advice under the model's stored calibration, or the one given.

    If the intervention will withhold the answer, the advice gets a hint for it to show.
    """
    question = await with_kind(question, model)
    calibration = calibration or await asyncio.to_thread(stored_calibration, model.name)
    advice = await first_advice(question, model)
    if question.kind == "choice":
        reply = await model.generate(explanation_prompt(question, str(advice.answer), model))
        advice = explained(advice.answer, reply.text, reply).model_copy(
            update={"confidence": advice.confidence}
        )
    if calibration and advice.confidence and advice.answer is not None:
        advice = advice.model_copy(update={"confidence": calibration.apply(advice.confidence, question.kind)})
    if intervention and presented(question, advice, intervention).withholds:
        return await with_hint(question, advice, model)
    return advice


async def first_advice(question: Question, model: Model) -> Advice:
    """The answer and its raw confidence. A choice is not explained yet, since that costs the most."""
    if question.kind != "choice":
        return await solve(question, model)
    choice, confidence = await weigh_choices(question, model)
    return Advice(answer=choice, confidence=confidence)


async def with_hint(question: Question, advice: Advice, model: Model) -> Advice:
    """The advice with reasoning that is still of use once every leak of the answer is taken out."""
    if (answer := advice.answer) is None:
        return advice
    # A calculation without its last step is the best hint. Other explanations argue from their answer.
    if question.kind == "number" and is_useful(
        without_answer(advice.explanation, question, answer), question
    ):
        return advice
    prompt = hint_prompt(question, answer, model)
    for _ in range(2):
        reply = await model.generate(prompt)
        hint = (whole_sentences(reply.text) if reply.truncated else reply.text.strip())[:MAX_QUESTION_CHARS]
        if is_useful(without_answer(hint, question, answer), question):
            return advice.model_copy(update={"hint": hint})
        prompt = with_retry(prompt, hint, _GAVE_IT_AWAY)
    return advice
