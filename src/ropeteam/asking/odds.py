"""How likely a model found each option of an answer, from its log-probabilities."""

import math
from collections.abc import Collection

from pydantic import RootModel

from ropeteam.asking.question import Question, ask_for_reply
from ropeteam.values.model import Model, Reply

Verdict = RootModel[bool]


async def chance_of_yes(question: Question[Verdict], model: Model) -> float:
    """A small model leans to one answer, so its odds count. With none it is 0 or 1. Raises ModelError."""
    verdict, reply = await ask_for_reply(question, model)
    odds = odds_in(reply, ("true", "false"))
    return odds[0]["true"] if odds else float(verdict.root)


def odds_in(reply: Reply, options: Collection[str]) -> list[dict[str, float]]:
    """For each place where the reply says one of the options, all their shares. Each must be one token.

    Log-probabilities ignore the grammar, so the shares are of what the options have together.
    """
    found = []
    for token in reply.tokens or ():
        if token.text.strip(' "') in options:
            chances = dict.fromkeys(options, 0.0)
            for text, logprob in {**token.alternatives, token.text: token.logprob}.items():
                if (word := text.strip(' "')) in chances:
                    chances[word] += math.exp(min(logprob, 0))
            total = sum(chances.values()) or 1
            found.append({word: chance / total for word, chance in chances.items()})
    return found
