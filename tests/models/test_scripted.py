import pytest

from ropeteam.models.scripted import ScriptedModel
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Prompt, Reply


def prompt(purpose, subject=""):
    return Prompt(purpose=purpose, subject=subject, messages=())


async def test_replies_are_used_up_in_order():
    cut = Reply(text="{", truncated=True)
    model = ScriptedModel(plan=[{"steps": []}, cut, ModelError("down")], answer="All  done. ")
    assert (await model.generate(prompt("plan"))).text == '{"steps": []}'
    assert await model.generate(prompt("plan")) == cut
    with pytest.raises(ModelError, match="down"):
        await model.generate(prompt("plan"))
    with pytest.raises(ModelError, match="no reply left for 'plan'"):
        await model.generate(prompt("plan"))
    pieces = []
    await model.generate(prompt("answer"), pieces.append)
    assert pieces == ["All", "  done.", " "]
    assert [each.purpose for each in model.prompts] == ["plan"] * 4 + ["answer"]


async def test_a_function_answers_every_prompt():
    model = ScriptedModel(arguments=lambda asked: {"tool": asked.subject})
    replies = [await model.generate(prompt("arguments", name)) for name in "ab"]
    assert [reply.text for reply in replies] == ['{"tool": "a"}', '{"tool": "b"}']
