import asyncio

import pytest

from ropeteam import ScriptedModel
from ropeteam.group.ballot import Vote
from ropeteam.group.revising import revised_text

TEXT = "We choose React for the frontend."
REASONS = ["Review it in six months", "Svelte is faster"]


@pytest.mark.parametrize(
    ("reply", "kept", "unmet"),
    [
        (f"{TEXT} We review it in six months.", f"{TEXT} We review it in six months.", REASONS[1:]),
        ("Sorry, I cannot help with Svelte.", TEXT, REASONS),
        (TEXT, TEXT, REASONS),
    ],
)
def test_objections_that_a_small_model_passes_over_are_kept(reply, kept, unmet):
    model = ScriptedModel(revise_text=reply)
    model.small = True
    objections = [Vote(member="Ana", stance="object", reason=reason) for reason in REASONS]
    revised = asyncio.run(revised_text(TEXT, objections, model))
    assert revised.splitlines() == [kept, "", *(f"Not all agree: {reason}" for reason in unmet)]
