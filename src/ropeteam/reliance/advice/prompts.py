"""What a model is asked for advice. Small models get worked examples, which stay the same and so are free."""

from collections.abc import Sequence
from typing import Any

from ropeteam.asking.replies import chat
from ropeteam.reliance.advice.question import LETTERS, Answer, Question, in_words
from ropeteam.values.model import Message, Model, Prompt, profile_of

_CHOOSE = "Choose the best option. Reply with only its letter."
_CHOSEN = (
    "Which animal barks?\nA. cat\nB. cow\nC. dog\nD. hen", "C",
    "What is 3 + 4?\nA. 7\nB. 8\nC. 12\nD. 1", "A",
    "Rome is in\nA. Peru\nB. Spain\nC. Egypt\nD. Italy", "D",
    "Ice is frozen\nA. sand\nB. water\nC. air\nD. oil", "B",
)  # fmt: skip

_EXPLAIN = (
    "Explain in one to three short, plain sentences, in the question's language, why the answer is right."
)
_EXPLAINED = (
    "Which tool drives a nail?\nOptions: saw; hammer\nAnswer: hammer",
    "A nail needs a hard blow on its head. A hammer gives one, while a saw only cuts.",
)

_HINT = (
    "Give a hint in one or two short sentences: the fact or method that leads to the answer. "
    "Never say the answer, or any word of it, and don't do the last calculation."
)
_HINTED = (
    "Which tool drives a nail?\nSecret answer: hammer",
    "A nail needs a hard blow on its head, so think of something heavy that you can swing.",
    "Why do wet roads freeze first on bridges?\nSecret answer: cold air reaches them from below",
    "The ground keeps an ordinary road warm. Think about what lies under a bridge instead.",
    "A van goes 150 km in 3 hours. How fast is it?\nSecret answer: 50",
    "Speed is distance divided by time, so share the 150 km among the 3 hours.",
)

_SOLVE = {
    "number": (
        "Work the question out in a few short, plain sentences, one step in each. Estimate if you must. "
        'End with a line "Answer: " and one number, with no mark between thousands and a point for decimals.'
    ),
    "open": (
        'Give your reasons in one to three short, plain sentences. End with a line "Answer: " and the answer '
        'in as few words as you can, or "unknown" if you can\'t know it.'
    ),
}
_SOLVED = {
    "number": (
        "Mia buys 3 pens at $4 each and pays with $20. How much change does she get?",
        "The pens cost 3 × 4 = 12 dollars. Her change is 20 − 12 = 8 dollars.\nAnswer: 8",
        "How many legs does a beetle have?",
        "A beetle is an insect. Insects have three pairs of legs, and 3 × 2 = 6.\nAnswer: 6",
    ),
    "open": (
        "Which river flows through Cairo?",
        "Cairo is the capital of Egypt, which lies along the Nile.\nAnswer: the Nile",
        "What did my aunt eat today?",
        "I have no way to learn about your aunt's day.\nAnswer: unknown",
    ),
}


def choice_prompt(question: Question, order: Sequence[int], model: Model, *, sampled: bool) -> Prompt:
    is_taught = profile_of(model).wants_examples
    listed = "".join(f"\n{letter}. {question.choices[i]}" for letter, i in zip(LETTERS, order, strict=False))
    return Prompt(
        purpose="choice",
        **_asking(_CHOOSE, _CHOSEN if is_taught else (), question, listed),
        max_tokens=1 if is_taught and not sampled else 16,
        temperature=1 if sampled else 0,
        alternatives=0 if sampled else 20,
    )


def explanation_prompt(question: Question, choice: str, model: Model) -> Prompt:
    is_taught = profile_of(model).wants_examples
    options = f"\nOptions: {'; '.join(question.choices)}" if question.choices else ""
    asking = _asking(_EXPLAIN, _EXPLAINED if is_taught else (), question, f"{options}\nAnswer: {choice}")
    return Prompt(purpose="explanation", **asking, max_tokens=80 if is_taught else 300, alternatives=1)


def hint_prompt(question: Question, answer: Answer, model: Model) -> Prompt:
    """It leaves the choices out, or the hint would strike them off one by one."""
    is_taught = profile_of(model).wants_examples
    asking = _asking(_HINT, _HINTED, question, f"\nSecret answer: {in_words(answer)}")
    return Prompt(purpose="hint", **asking, max_tokens=50 if is_taught else 200)


def solution_prompt(question: Question, model: Model, *, sampled: bool) -> Prompt:
    is_taught = profile_of(model).wants_examples
    return Prompt(
        purpose="solution",
        **_asking(_SOLVE[question.kind], _SOLVED[question.kind] if is_taught else (), question),
        max_tokens=160 if is_taught else 600,
        temperature=(0.7 if is_taught else 1) if sampled else 0,
        alternatives=1,
    )


def _asking(task: str, examples: Sequence[str], question: Question, ending: str = "") -> dict[str, Any]:
    text = f"{question.passage}\n\n{question.text}".lstrip() + ending
    images = (question.image,) if question.image else ()
    messages = (*chat(task, *examples), Message(role="user", text=text, images=images))
    return {"messages": messages, "fixed": (task, *examples)}
