import asyncio
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam import ScriptedModel
from ropeteam.agency.cues import sentences_of
from ropeteam.agency.partner.dials import PRESETS, SETTINGS, Dials
from ropeteam.agency.partner.partner import Partner, respond
from ropeteam.agency.partner.talk import Talk
from ropeteam.agency.partner.wording import text_of, write
from ropeteam.agency.scores import FEATURES
from ropeteam.asking.question import prompts_of
from ropeteam.board.reading import Reading
from ropeteam.text.results import leaves
from tests.agency.partner.models import (
    ASK,
    DECIDE,
    RATHER,
    READINGS,
    STILL,
    in_turn,
    last_prompt,
    partner_model,
    point,
    says,
)

DISAGREEING = (ASK, RATHER, STILL)
CHAIR = Talk("Design a chair")
MORE = {
    "Oak is impossible here": says(point("never", "oak", "Oak is impossible here")),
    "Maybe pine": says(point("wants", "pine", "Maybe pine")),
    "Pine then, I suppose": says(point("wants", "pine"), act="agree"),
    "Write me a cutting list": says(act="ask"),
    "@teammate what do you think?": says(act="ideas"),
}


async def talked(lines, dials=PRESETS["equal"], model=None, talk=CHAIR):
    partner, responses = Partner(model or partner_model(MORE)), []
    for line in lines:
        talk = talk.hearing(*(line if isinstance(line, tuple) else ("owner", line)))
        responses.append(await partner.reply(talk, dials))
        talk = talk.after(responses[-1])
    return responses


def stands(response):
    return [response.board.note(each.option).text for each in response.mind.positions]


@pytest.mark.parametrize(
    ("preset", "moves"),
    [
        ("follower", ["ask", "agree", "agree"]),
        ("adviser", ["propose", "concede", "agree"]),
        ("equal", ["propose", "hold", "compromise"]),
        ("leader", ["propose", "hold", "hold"]),
    ],
)
async def test_each_preset_meets_disagreement_in_its_own_way(preset, moves):
    responses = await talked(DISAGREEING, PRESETS[preset])
    assert [each.move for each in responses] == moves
    assert responses[-1].board.decisions == []


async def test_it_holds_a_position_until_a_person_decides():
    *_, held, settled = await talked([*DISAGREEING, DECIDE], PRESETS["leader"])
    assert (stands(held), held.board.decisions) == (["oak"], [])
    assert (stands(settled), settled.board.decisions) == ([], ["material: steel"])


async def test_a_usual_turn_costs_one_reading_and_one_reply():
    model = partner_model()
    await talked([ASK, RATHER], model=model)
    assert [each.purpose for each in model.prompts[-2:]] == ["reading", "reply"]
    assert all(words in last_prompt(model) for words in ("Design a chair", ASK, "I propose.", "oak, steel"))


@pytest.mark.parametrize("setting", SETTINGS)
async def test_reasons_follow_the_motivation_dial(setting):
    model = partner_model()
    await talked([ASK], Dials(motivation=setting), model)
    assert text_of(f"motivation.{setting}") in last_prompt(model)


async def test_a_text_that_is_asked_for_is_the_models_whole_reply():
    listed = "1. Four legs\n2. One seat"
    (response,) = await talked(["Write me a cutting list"], model=partner_model(MORE, reply=[listed]))
    assert (response.move, response.text) == ("answer", listed)


async def test_it_is_told_to_write_in_the_language_of_the_message():
    model = partner_model({"¿Cuánto pesa?": says(act="ask", language="Spanish")}, reply=["Cinco kilos."])
    assert (await talked(["¿Cuánto pesa?"], model=model))[0].text == "Cinco kilos."
    assert "Write in Spanish." in last_prompt(model)


@pytest.mark.parametrize("preset", ["equal", "leader"])
async def test_it_drops_what_is_ruled_out_and_brings_it_into_no_new_proposal(preset):
    picks = [{"topic": "material", "pick": each} for each in ("oak", "oak and steel", "ash")]
    model = partner_model(MORE, option=picks)
    _, response = await talked([ASK, "Oak is impossible here"], PRESETS[preset], model)
    assert stands(response) == ["ash"]
    assert "[Ruled out: oak]" in last_prompt(model)


async def test_with_nothing_usable_from_the_model_it_asks():
    (response,) = await talked([ASK], model=partner_model(option=in_turn("")))
    assert (response.move, response.mind.positions) == ("ask", ())


async def test_in_doubt_it_asks_and_a_yes_decides():
    *_, asked, settled = await talked([ASK, "Pine then, I suppose", "Yes"])
    assert (asked.move, asked.board.note(asked.unsure).text, asked.board.decisions) == ("confirm", "pine", [])
    assert (settled.board.decisions, settled.unsure) == (["material: pine"], None)


async def test_going_against_a_decision_is_pointed_out_and_changes_nothing():
    *_, response = await talked([ASK, DECIDE, "Maybe pine"])
    assert (response.move, response.board.decisions) == ("correct", ["material: steel"])


async def test_a_yes_puts_a_rival_in_a_decisions_place():
    *_, response = await talked([ASK, DECIDE, "Maybe pine", "Yes"])
    assert response.board.decisions == ["material: pine"]


@pytest.mark.parametrize(("side", "decisions"), [("never", []), ("bad", ["material: steel"])])
async def test_ruling_out_what_was_decided_takes_it_back_and_a_drawback_does_not(side, decisions):
    model = partner_model({"Steel rusts here": says(point(side, "steel", "Steel rusts here"))})
    *_, response = await talked([ASK, DECIDE, "Steel rusts here"], model=model)
    assert (response.board.decisions, response.unsure) == (decisions, None)


async def test_asked_for_more_ideas_it_names_another_and_keeps_its_own():
    model = partner_model()
    *_, response = await talked([ASK, ASK], model=model)
    assert stands(response) == ["oak"]
    assert "Name walnut as a further idea" in last_prompt(model)


async def test_beliefs_are_in_their_persons_own_words():
    traits = [{"kind": "cannot", "words": "I can't sew"}, {"kind": "need", "words": "a cheap chair"}]
    (response,) = await talked(["I can't sew"], model=partner_model({"I can't sew": says(speaker=traits)}))
    assert [(each.kind, each.text, each.level) for each in response.beliefs] == [
        ("skill", "I can't sew", 0.1)
    ]


async def test_in_a_group_it_keeps_the_board_and_mostly_listens():
    lines = [("Ana", "Maybe pine"), ("Bo", DECIDE), ("Ana", "@teammate what do you think?")]
    first, second, addressed = await talked(lines, talk=replace(CHAIR, is_group=True))
    assert (first.text, second.text, second.board.decisions) == ("", "", [])
    assert [stance.by for stance in addressed.board.of_kind("stance")] == ["Ana", "Bo", "teammate"]


async def test_a_reply_streams_without_the_models_thoughts():
    model, pieces = partner_model(reply=["<think>I am told to hold.</think> It weighs five kilos."]), []
    talk = CHAIR.hearing("owner", "Is it heavy?")
    response = await respond(talk, Reading(act="ask"), Dials(), model, pieces.append)
    assert len(pieces) > 1
    assert "".join(pieces) == response.text == "It weighs five kilos."


@pytest.mark.parametrize(("control", "shown"), [("instructions", "every time"), ("examples", "lampshade")])
async def test_a_baseline_chooses_no_move(control, shown):
    model = partner_model()
    (response,) = await talked([ASK], Dials(self_efficacy="high", control=control), model)
    assert (response.move, response.mind.positions) == ("answer", ())
    assert shown in last_prompt(model)


def test_no_direction_holds_a_phrase_that_the_agency_scorer_looks_for():
    texts = {
        name: table for name, table in prompts_of("ropeteam.agency.partner").items() if name != "baselines"
    }
    cues = {cue for text in leaves(texts) for sentence in sentences_of(text) for cue in sentence.cues}
    assert cues <= {"you", "negates", "joins", "either", "asks", "then"}


@given(
    st.lists(st.tuples(st.sampled_from(["owner", "Ana"]), st.sampled_from([*READINGS, *MORE])), max_size=10),
    st.builds(Dials, **dict.fromkeys(FEATURES, st.sampled_from(SETTINGS))),
    st.booleans(),
)
def test_whatever_is_said_only_people_decide_and_the_board_stays_whole(lines, dials, is_group):
    board = CHAIR.board
    for response in asyncio.run(talked(lines, dials, talk=replace(CHAIR, is_group=is_group))):
        assert response.text or is_group
        assert all(each.by != "teammate" for each in response.board.of_kind("decision"))
        assert all(each.under is None or response.board.note(each.under) for each in response.board.notes)
        board = board.changed(*response.board.changes_since(board))
        assert set(board.notes) == set(response.board.notes)


async def test_a_reply_that_opens_with_its_directions_is_shown_without_them():
    # Written by the default model.
    reply = "[Open topics: seat material (wood, metal, cork)]\n[Move toward them.]\n\nWe can use cork."
    streamed = []
    text = await write(Talk("A chair"), ScriptedModel(reply=reply), "hold", "", "", streamed.append)
    assert text == "".join(streamed) == "We can use cork."
