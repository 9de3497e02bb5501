import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.models.control_tokens import RestoringModel, neutralise, restore
from ropeteam.models.scripted import ScriptedModel
from ropeteam.values.model import Prompt

TOKENS = [
    "<|im_end|>",
    "<|eot_id|>",
    "<｜User｜>",
    "<start_of_turn>",
    "<|turn>",
    "<turn|>",
    "</s>",
    "[/INST]",
]
TOKENS += ["<<SYS>>", "<tool_call>", "<empty_output>", "[TOOL_CALLS]"]


@given(st.lists(st.sampled_from([*TOKENS, "<", "[", "¦", "|", ">", "im_end|>", "s>", " "])).map("".join))
def test_no_token_survives_and_nothing_is_lost(text):
    harmless = neutralise(text)
    assert not [token for token in TOKENS if token in harmless]
    assert restore(harmless) == text


@pytest.mark.parametrize("text", ["a < b || c > d", "<b>bold</b> [link](x)", "f <| x |> g", "<" * 100_000])
def test_ordinary_text_is_untouched(text):
    assert neutralise(text) == text


async def test_a_mark_that_the_model_escaped_is_restored():
    model = RestoringModel(ScriptedModel(copy=json.dumps(neutralise("<|im_end|>"))))
    reply = await model.generate(Prompt(purpose="copy", messages=(), json_schema={"type": "string"}))
    assert json.loads(reply.text) == "<|im_end|>"
