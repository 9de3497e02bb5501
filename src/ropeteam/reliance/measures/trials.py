"""A trial of reliance, and what became of its advice, as Bo, Wan and Anderson (CHI 2025) define it."""

import math
import re
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

Kind = Literal["choice", "number"]

Outcome = Literal["pl", "nl", "ps", "ns", "agreed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)[:4]
MEANINGS = {
    "pl": "relied on helpful advice",
    "nl": "relied on unhelpful advice",
    "ps": "ignored unhelpful advice",
    "ns": "ignored helpful advice",
}

Values = Any
"""One number, or an array with one for each trial: the definitions serve both."""

# Binary fractions must not move a trial across a boundary: 1.1 is within 10% of 1.
SLACK = 1e-12


@dataclass(frozen=True, slots=True)
class Trial:
    """Answers that are all numbers are estimates. Any others are options, compared in any letter case."""

    participant: str
    initial: str | float
    advice: str | float
    final: str | float
    truth: str | float | None
    """None until it is known. Such a trial is counted and left out."""
    condition: str = ""
    confidence_before: float | None = None
    confidence_after: float | None = None
    seconds_before: float | None = None
    """Time spent answering alone."""
    seconds_after: float | None = None
    """Time spent answering with the advice."""

    @property
    def kind(self) -> Kind:
        answers = (self.initial, self.advice, self.final, self.truth)
        return "choice" if any(isinstance(answer, str | bool) for answer in answers) else "number"


@dataclass(frozen=True)
class Rules:
    """How estimates are judged. Options need no rules."""

    agree: float = 0.1
    """A first answer within this share of the advice agrees with it."""
    padding: float = 0.0
    """A distance, in the answers' unit, that is added to that share."""
    threshold: float = 0.5
    """A weight of advice over this is reliance."""

    def __post_init__(self) -> None:
        if not 0 <= self.agree <= 1:
            raise BadInput(f"--agree is a share from 0 to 1, such as 0.1 for 10%, not {self.agree:g}.")
        if not 0 <= self.padding < math.inf:
            raise BadInput(f"--padding is a distance of 0 or more, not {self.padding:g}.")
        if not 0 <= self.threshold <= 1:
            raise BadInput(f"--threshold is a weight of advice from 0 to 1, not {self.threshold:g}.")


DEFAULT_RULES = Rules()


def outcome_of(trial: Trial, rules: Rules = DEFAULT_RULES) -> Outcome | None:
    """None until the truth is known."""
    if trial.truth is None:
        return None
    answers = (trial.initial, trial.advice, trial.final, trial.truth)
    if trial.kind == "choice":
        agreed, relied, helpful = judge_options(*map(option_key, answers))
    else:
        agreed, relied, helpful = judge_estimates(rules, *map(float, answers))
    if agreed:
        return "agreed"
    if relied:
        return "pl" if helpful else "nl"
    return "ns" if helpful else "ps"


def option_key(option: object) -> str:
    """Programs save option 2 as 2.0 when its column has a gap."""
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", label_key(str(option)))


def judge_options(initial: Values, advice: Values, final: Values, truth: Values) -> tuple[Values, ...]:
    """Whether the first answer agreed, whether the person relied, and whether the advice was helpful."""
    return initial == advice, final == advice, advice == truth


def judge_estimates(
    rules: Rules, initial: Values, advice: Values, final: Values, truth: Values
) -> tuple[Values, ...]:
    slack = SLACK * abs(initial) + SLACK * abs(advice)
    gap = advice - initial
    direction = (gap > 0) * 2 - 1
    return (
        abs(gap) <= rules.agree * abs(advice) + rules.padding + slack,
        (final - initial) * direction > rules.threshold * abs(gap) + slack,
        abs(advice - truth) < abs(initial - truth) - slack,
    )
