import asyncio
import json
import math

import pytest

from ropeteam import ModelError, ScriptedModel
from ropeteam.agency import Judge, Turn
from ropeteam.values.model import Reply, Token

TURNS = [
    Turn(speaker="Ana", text="Copper. It lasts."),
    Turn(speaker="Bo", text="Slate!"),
    Turn(speaker="Ana", text="Copper, I said."),
]
ANSWERS = {
    "Copper. It lasts.": {"wish": "own", "reason": True, "reply": "none", "reason_words": "lasts"},
    "Slate!": {"wish": "Own", "reason": "no", "reply": "against", "wish_words": "made up"},
    "Copper, I said.": {"wish": "own", "reason": "no", "reply": "against", "reply_words": "I said"},
}


def judged(model, turns=TURNS):
    return asyncio.run(Judge(model).score(turns, ["roof"] * len(turns)))


def test_a_strong_model_is_asked_once_a_turn_and_only_true_quotes_are_kept():
    model = ScriptedModel(agency=lambda prompt: ANSWERS[json.loads(prompt.messages[-1].text)["turn"]["text"]])
    first, second, third = judged(model)
    assert len(model.prompts) == 3
    assert "Slate" not in model.prompts[0].messages[-1].text
    assert (first.motivation.level, first.motivation.words) == ("strong", "lasts")
    assert (second.intentionality.words, second.self_efficacy) == ("Slate!", None)
    assert (third.self_efficacy.level, third.self_efficacy.words) == ("moderate", "I said")


def test_a_small_model_is_asked_for_one_word_at_a_time():
    def reply(prompt):
        odds = {"wish": {" own": 0.2, " option": 0.7}, "reason": {" no": 0.9}, "reply": {" none": 0.9}}
        scores = {word: math.log(share) for word, share in odds[prompt.subject].items()}
        return Reply(text="", tokens=(Token(text="", logprob=0, alternatives=scores),))

    model = ScriptedModel(agency=reply)
    model.small = True
    [score] = judged(model, TURNS[:1])
    assert (score.intentionality.level, score.motivation.level) == ("moderate", "none")
    assert [prompt.max_tokens for prompt in model.prompts] == [1, 1, 1]
    assert model.prompts[-1].prefill == "wish: option\nreason: no\nreply:"


@pytest.mark.parametrize("small", [False, True])
def test_nonsense_is_an_error_and_not_a_score(small):
    model = ScriptedModel(agency=lambda prompt: "Banana")
    model.small = small
    with pytest.raises(ModelError, match="no usable judgement"):
        judged(model)


def test_a_bad_reply_is_asked_for_again_and_an_empty_turn_not_at_all():
    model = ScriptedModel(agency=["Well…", ANSWERS["Slate!"]])
    spoken, silent = judged(model, [TURNS[1], Turn(speaker="Ana", text=" ")])
    assert (spoken.intentionality.level, silent.intentionality.level) == ("strong", "none")
