import pytest
from pydantic import BaseModel

from ropeteam.asking.question import Question, Retry, Unanswered, ask, ask_or
from ropeteam.models.scripted import ScriptedModel
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Reply


class Count(BaseModel):
    eggs: int


def no_debts(count):
    if count.eggs < 0:
        raise Retry("nobody has fewer than none")


def question(**details):
    examples = ("How many in a dozen?", '{"eggs": 12}')
    return Question("count", Count, "You count.", ("How many?",), examples, guard=no_debts, **details)


async def test_the_model_hears_what_was_wrong_with_each_reply():
    model = ScriptedModel(count=[{"eggs": "some"}, {"eggs": -1}, 'Sure: {"eggs": 4}'])
    assert await ask(question(), model) == Count(eggs=4)
    complaints = [prompt.messages[-1].text for prompt in model.prompts[1:]]
    assert "eggs: Input should be a valid integer" in complaints[0] and "fewer than none" in complaints[1]


async def test_only_a_profile_that_wants_them_gets_examples_and_a_schema():
    strong, small = ScriptedModel(count={"eggs": 1}), ScriptedModel(count={"eggs": 1})
    small.small, small.context_tokens = True, 4000
    for model in (strong, small):
        await ask(question(), model)
    (plain,), (helped,) = strong.prompts, small.prompts
    assert (len(plain.messages), plain.json_schema, plain.max_tokens) == (2, None, 16_384)
    assert (len(helped.fixed), helped.json_schema["required"], helped.max_tokens) == (3, ["eggs"], 1000)
    assert plain.messages[-1] == helped.messages[-1]


async def test_a_cut_reply_is_never_used_and_gets_more_room_while_there_is_some():
    cut = Reply(text='{"eggs": 1}', truncated=True)
    model = ScriptedModel(count=[cut, {"eggs": 15}, cut])
    assert await ask(question(max_tokens=50), model) == Count(eggs=15)
    assert [prompt.max_tokens for prompt in model.prompts] == [50, 200]
    with pytest.raises(Unanswered, match="cut off at 16,384 tokens"):
        await ask(question(), model)


async def test_a_default_stands_for_no_usable_reply_but_not_for_a_model_that_is_down():
    none = Count(eggs=0)
    assert await ask_or(none, question(), ScriptedModel()) is none
    assert await ask_or(none, question(), ScriptedModel(count=lambda prompt: "Eh?")) is none
    with pytest.raises(ModelError, match="down"):
        await ask_or(none, question(), ScriptedModel(count=ModelError("down")))
