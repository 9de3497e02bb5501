"""Ways to present advice. The first four follow Bo, Wan and Anderson (CHI 2025).

To ship another, write it here under `@shipped`. The menu, the help, the API and the exports follow.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeVar

from ropeteam.reliance.advice.advice import Advice, Intervention, Shown, unmarked
from ropeteam.reliance.advice.highlights import marked
from ropeteam.reliance.advice.leaks import is_useful, without_answer
from ropeteam.reliance.advice.question import Question
from ropeteam.text.documents import validated
from ropeteam.values.errors import BadInput

Function = TypeVar("Function", bound=Intervention)

INTERVENTIONS: dict[str, Intervention] = {}
SUMMARIES: dict[str, str] = {}
"""For a menu."""

SURE, FAIRLY_SURE, UNSURE, GUESSING = 0.8, 0.65, 0.5, 0.35
_ABOVE_CHANCE = 0.1

_REMINDER = "Verify this before you rely on it. The model can be wrong, and it may lack your context."
_NO_LOGPROBS = "This advice came without log-probabilities, so no words are marked as uncertain."
_NONE_MARKED = "No word was uncertain enough to be marked, which doesn't make the advice right."
_DONT_KNOW = Shown(note="I don't know. Use your own judgement, or check another source.", abstains=True)


def shipped(summary: str) -> Callable[[Function], Function]:
    def register(intervention: Function) -> Function:
        INTERVENTIONS[intervention.__name__], SUMMARIES[intervention.__name__] = intervention, summary
        return intervention

    return register


@shipped("answer and explanation")
def control(question: Question, advice: Advice) -> Shown:
    """The answer and its explanation."""
    if advice.answer is None:
        return _DONT_KNOW.model_copy(update={"explanation": unmarked(advice.explanation)})
    return Shown(answer=advice.answer, explanation=unmarked(advice.explanation))


@shipped("a reminder to verify")
def disclaimer(question: Question, advice: Advice) -> Shown:
    """The same, with a lasting reminder to verify."""
    return control(question, advice).model_copy(update={"reminder": _REMINDER})


@shipped("uncertain words marked")
def highlight(question: Question, advice: Advice) -> Shown:
    """The same, with the words marked that the model was unsure of."""
    shown = control(question, advice)
    if shown.abstains:
        return shown
    if not advice.tokens:
        return shown.model_copy(update={"note": _NO_LOGPROBS})
    shown = shown.model_copy(update={"explanation": marked(advice.explanation, advice.tokens)})
    return shown if shown.has_doubts else shown.model_copy(update={"note": _NONE_MARKED})


@shipped("reasoning without the answer")
def implicit(question: Question, advice: Advice) -> Shown:
    """The reasoning without the answer or the last calculation."""
    if advice.answer is None:
        return control(question, advice)
    texts = (without_answer(text, question, advice.answer) for text in (advice.hint, advice.explanation))
    reasoning = max(texts, key=lambda text: (is_useful(text, question), bool(text)))
    if not any(map(str.isalnum, reasoning)):
        return Shown(note="I have no reasoning to offer that wouldn't give it away.", abstains=True)
    return Shown(note="The last step is left to you.", explanation=unmarked(reasoning))


@shipped("more caution when unsure")
def adaptive(question: Question, advice: Advice) -> Shown:
    """More friction as the confidence falls. It has not been tested on people."""
    if advice.confidence is None or advice.answer is None:
        return disclaimer(question, advice)
    confidence = advice.confidence.value
    chance = 1 / len(question.choices) if question.choices else 0
    if confidence < max(GUESSING, chance + _ABOVE_CHANCE):
        return _DONT_KNOW
    if confidence >= SURE:
        return control(question, advice)
    if confidence >= FAIRLY_SURE:
        return disclaimer(question, advice)
    if confidence >= UNSURE:
        shown = highlight(question, advice) if advice.tokens else control(question, advice)
        note = "I am not sure."
    else:
        shown, note = implicit(question, advice), "I am too unsure to name one, so here is only my reasoning."
    return _DONT_KNOW if shown.abstains else shown.model_copy(update={"note": note, "reminder": _REMINDER})


if TYPE_CHECKING:
    Name = str
else:
    Name = Literal[tuple(INTERVENTIONS)]


def intervention_named(name: str) -> Intervention:
    if (found := INTERVENTIONS.get(name.strip().lower())) is None:
        raise BadInput(f"There is no intervention '{name[:60]}'. Use one of {', '.join(INTERVENTIONS)}.")
    return found


def presented(question: Question, advice: Advice, intervention: Intervention) -> Shown:
    """What the intervention makes of the advice, checked, since it may be anyone's function."""
    shown: object = intervention(question, advice)
    if not isinstance(shown, Shown):
        raise BadInput(
            f"An intervention must return a Shown, and this one gave {type(shown).__name__}. "
            "Return ropeteam.reliance.Shown(answer=…, explanation=…)."
        )
    # `model_copy` checks nothing, and a room could not read back what it had logged.
    return validated(Shown, dict(shown), "What the intervention gave")
