"""Scripted models that give advice."""

import math
import re

from ropeteam import Reply, ScriptedModel
from ropeteam.reliance import Question
from ropeteam.values.model import Token

CAPITAL = Question.of("What is the capital of Australia?", ["Sydney", "Melbourne", "Perth", "Canberra"])
EXPLANATION = "Canberra was built as a compromise between two rival cities."
HINT = "It was planned inland, as a compromise between two rival cities."


def options_in(prompt):
    return dict(re.findall(r"^([A-Z])\. (.*)$", prompt.messages[-1].text, re.MULTILINE))


def letter_reply(odds):
    letter, scores = max(odds, key=odds.get), {each: math.log(chance) for each, chance in odds.items()}
    return Reply(text=letter, tokens=(Token(text=letter, logprob=scores[letter], alternatives=scores),))


def believing(choice, chance):
    """Gives the choice that chance wherever it stands, and shares the rest evenly."""

    def reply(prompt):
        options = options_in(prompt)
        rest = (1 - chance) / (len(options) - 1)
        return letter_reply({letter: chance if text == choice else rest for letter, text in options.items()})

    return reply


def adviser(chance=0.9, kind=ScriptedModel, **more):
    replies = {
        "choice": believing("Canberra", chance),
        "explanation": lambda _: EXPLANATION,
        "hint": lambda _: HINT,
    }
    return kind(**replies | more)
