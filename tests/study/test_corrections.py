"""What counts as a correction, on a card with several calls."""

import pytest

from ropeteam import AsyncRoom, ScriptedModel
from ropeteam.study.tasks.kind import Backstage
from ropeteam.study.tasks.plan import is_correction
from tests.room.bank import Bank


@pytest.mark.parametrize(
    ("decisions", "corrections"),
    [
        ([("accept", "w1", None)], 0),
        ([("accept", "w1", ["a2"])], 1),
        ([("accept", "a1", None), ("accept", "a2", None)], 0),
        ([("accept", "a1", None), ("reject", "a2", None)], 1),
    ],
)
async def test_leaving_a_call_out_is_one_correction(decisions, corrections):
    model = ScriptedModel(
        plan={"steps": [{"tool": "pay", "text": "Pay both"}]},
        arguments={"calls": [{"to": "water", "amount": 30}, {"to": "power", "amount": 70}]},
    )
    request = "Pay 30 to water and 70 to power"
    async with await AsyncRoom.create(request, tools=Bank().tools, model=model, planning="auto") as room:
        await room.advance()
        for decision, about, leave_out in decisions:
            await room.decide(decision, about, leave_out=leave_out, advance=True)
        state = Backstage(room).state
    assert sum(is_correction(each, state) for _, each in state.decisions) == corrections
