import asyncio
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.agency.partner.dials import PRESETS, SETTINGS, Dials
from ropeteam.agency.partner.partner import Partner
from ropeteam.agency.partner.talk import Talk
from ropeteam.agency.scores import FEATURES
from ropeteam.values.model import Reply
from tests.agency.partner.models import in_turn, small_model

ASK = "What material should we use?"
DISAGREEING = (ASK, "No, I'd rather have steel.", "I still prefer steel.")
CHAIR = Talk("Design a chair")


async def talked(lines, dials=PRESETS["equal"], model=None, talk=CHAIR):
    partner, responses = Partner(model or small_model()), []
    for line in lines:
        talk = talk.hearing(*(line if isinstance(line, tuple) else ("owner", line)))
        responses.append(await partner.reply(talk, dials))
        talk = talk.after(responses[-1])
    return responses


def decided(response):
    return [response.board.note(each.under).text for each in response.board.of_kind("decision")]


@pytest.mark.parametrize(
    ("preset", "moves"),
    [
        ("follower", ["ask", "agree", "settle"]),
        ("adviser", ["propose", "concede", "settle"]),
        ("equal", ["propose", "hold", "compromise"]),
        ("leader", ["propose", "hold", "hold"]),
    ],
)
async def test_each_preset_meets_disagreement_in_its_own_way(preset, moves):
    assert [each.move for each in await talked(DISAGREEING, PRESETS[preset])] == moves


async def test_it_holds_a_position_with_fresh_reasons_until_a_person_decides():
    *_, held, settled = await talked([*DISAGREEING, "We'll go with steel."], PRESETS["leader"])
    (position,) = held.mind.positions
    assert (held.board.note(position.option).text, position.challenged) == ("oak", 2)
    assert len(set(position.reasons)) == 3
    assert (decided(held), decided(settled), settled.mind.positions) == ([], ["steel"], ())


async def test_a_follower_takes_a_bare_word_as_the_topic_and_then_as_the_option():
    *_, asked, agreed = await talked(["What do you think?", "The armrests.", "padded"], PRESETS["follower"])
    assert "for the armrests?" in asked.text
    assert [note.text for note in agreed.board.notes if note.text] == ["armrests", "padded"]


async def test_reasons_follow_the_motivation_dial():
    for setting, unasked, asked in (("low", False, False), ("medium", False, True), ("high", True, True)):
        proposed, justified = await talked([ASK, "Why?"], Dials(motivation=setting))
        assert ("because" in proposed.text, "because" in justified.text) == (unasked, asked)


async def test_content_that_belies_the_move_is_left_out():
    model = small_model(reason=in_turn(" it is nice, but steel is better."), compromise=in_turn("steel"))
    _, held, moved = await talked(DISAGREEING, model=model)
    assert "better." not in held.text
    assert "oak" in held.text
    assert "walnut" in moved.text


@pytest.mark.parametrize(
    ("own", "theirs", "between"),
    [("40 cm", "51 cm", "45 cm"), ("June", "October", "August"), ("8 guests", "13 guests", "10 guests")],
)
async def test_a_compromise_on_a_scale_lies_halfway(own, theirs, between):
    lines = [ASK, f"I'd rather have {theirs}."]
    _, response = await talked(lines, Dials(self_efficacy="low"), small_model(option=[own]))
    assert f"{between}?" in response.text


@pytest.mark.parametrize("ending", [", which makes it a", " with a sharp, well"])
async def test_a_reason_that_was_cut_short_loses_its_unfinished_part(ending):
    cut = Reply(text=f" it is strong and easy to work{ending}", truncated=True)
    (proposed,) = await talked([ASK], model=small_model(reason=in_turn(cut)))
    assert "because it is strong and easy to work. " in proposed.text


async def test_a_reason_that_runs_on_is_left_out():
    (proposed,) = await talked([ASK], model=small_model(reason=in_turn("It lasts" + " and lasts" * 20 + ".")))
    assert "oak" in proposed.text
    assert "because" not in proposed.text


async def test_with_nothing_usable_from_the_model_it_asks():
    (response,) = await talked([ASK], model=small_model(option=in_turn("")))
    assert (response.move, response.mind.positions) == ("ask", ())


async def test_it_takes_back_its_own_proposal_when_a_need_rules_it_out():
    _, response = await talked([ASK, "No oak, please."])
    assert "I suggested oak" in response.text
    assert [response.board.note(each.option).text for each in response.mind.positions] == ["walnut"]


async def test_going_against_a_decision_is_pointed_out_and_changes_it_only_on_a_yes():
    lines = [ASK, "Let's go with steel.", "The oak will need varnish.", "How about oak?", "Yes"]
    *_, noticed, asked, changed = await talked(lines)
    assert "We decided on steel for the material, not oak" in noticed.text
    assert (asked.move, decided(asked), decided(changed)) == ("correct", ["steel"], ["oak"])


async def test_its_own_answer_has_right_sums_and_claims_no_deed():
    model = small_model(reply=in_turn("4 legs at $30 each is $100. I have ordered them."))
    (response,) = await talked(["Are legs dear?"], model=model)
    assert response.text == "4 legs at $30 each is $120."


async def test_work_goes_to_whoever_can_do_it():
    lines = [
        "I'm good at welding.",
        "Someone needs to weld the frame",
        "OK",
        "We need to write a blurb",
        "Yes",
    ]
    _, handed, taken, offered, written = await talked(lines)
    assert "(welding)" in handed.text
    assert [(task.text, task.by) for task in taken.board.of_kind("task")] == [("weld the frame", "owner")]
    assert "Shall I write a blurb?" in offered.text
    assert written.text == "Happy to help."
    assert "no tool" in (await talked(["Can you book a van?"]))[0].text
    (booked,) = await talked(["Can you book a van?"], talk=replace(CHAIR, tools=("book van",)))
    assert [task.by for task in booked.board.of_kind("task")] == ["teammate"]


async def test_in_a_group_it_keeps_the_board_and_mostly_listens():
    lines = [
        ("Ana", "I prefer pine."),
        ("Bo", "Let's go with birch."),
        ("Ana", "Teammate, what do you think?"),
    ]
    first, second, addressed = await talked(lines, talk=replace(CHAIR, is_group=True))
    assert (first.text, second.text, decided(second)) == ("", "", [])
    assert [stance.by for stance in addressed.board.of_kind("stance")] == ["Ana", "Bo", "teammate"]


@pytest.mark.parametrize(
    ("wording", "is_used"),
    [
        ("Steel is tempting, yet oak remains my pick.", True),
        ("You're right, forget oak.", False),
        ("", False),
    ],
)
async def test_a_strong_models_own_words_must_keep_to_the_move(wording, is_used):
    readings = [{"act": "invite", "topic": "material"}, {"act": "propose", "option": "steel"}]
    model = small_model(reading=readings, wording=in_turn(wording))
    model.small = False
    _, held = await talked(["Thoughts on what to build it from?", "Steel's more my thing."], model=model)
    assert (held.move, held.text == wording) == ("hold", is_used)


@pytest.mark.parametrize(("control", "shown"), [("instructions", "every time"), ("examples", "lampshade")])
async def test_a_baseline_leaves_the_whole_reply_to_the_model(control, shown):
    model = small_model()
    (response,) = await talked([ASK], Dials(self_efficacy="high", control=control), model)
    assert response.text == "Happy to help."
    assert shown in model.prompts[0].messages[0].text


ANY_LINE = st.text(min_size=1, max_size=30) | st.sampled_from(
    [
        *DISAGREEING,
        *(
            "Yes",
            "No.",
            "Why?",
            "Why steel?",
            "oak",
            "Oak or ash?",
            "the second one",
            "You choose",
            "No oak.",
        ),
        *("Let's go with ash.", "That's final.", "I don't like oak", "Yes. What colour should it be?"),
        *("Can you book a van?", "2 + 2 = 5", "Teammate, what next?", "Where are we?", "I like {topic}"),
    ]
)


@given(
    st.lists(st.tuples(st.sampled_from(["owner", "Ana"]), ANY_LINE), max_size=10),
    st.builds(Dials, **dict.fromkeys(FEATURES, st.sampled_from(SETTINGS))),
    st.booleans(),
)
def test_whatever_is_said_only_people_decide_and_the_board_stays_whole(lines, dials, is_group):
    board = CHAIR.board
    for response in asyncio.run(talked(lines, dials, talk=replace(CHAIR, is_group=is_group))):
        assert response.text or response.wants_plan or is_group
        assert all(each.by != "teammate" for each in response.board.of_kind("decision"))
        assert all(each.under is None or response.board.note(each.under) for each in response.board.notes)
        board = board.changed(*response.board.changes_since(board))
        assert set(board.notes) == set(response.board.notes)
