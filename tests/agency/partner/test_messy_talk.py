"""Turns as people really type them, which must not put a wrong option or decision on the board."""

import pytest

from ropeteam.agency.partner.dials import PRESETS
from ropeteam.agency.partner.partner import Partner
from ropeteam.agency.partner.talk import Talk
from ropeteam.models.embedder import default_embedder
from ropeteam.values.errors import ModelError
from tests.agency.partner.models import in_turn, small_model
from tests.agency.partner.test_partner import ASK, decided, talked
from tests.agency.partner.test_reading import ON_THE_FRAME

STEEL = "No, I'd rather have steel."


@pytest.mark.parametrize(
    "last_word",
    ["No. That's final.", "Stop arguing with me", "I said steel", "Just use steel", "Steel. Final answer."],
)
async def test_a_last_word_decides_for_the_person_and_not_for_the_teammate(last_word):
    *_, settled = await talked([ASK, STEEL, last_word], PRESETS["leader"])
    assert decided(settled) == ["steel"]


async def test_a_final_no_with_no_option_of_its_own_decides_nothing():
    _, asked = await talked([ASK, "No, and that's final."], PRESETS["leader"])
    assert (asked.move, decided(asked), asked.mind.positions) == ("ask", [], ())


@pytest.mark.parametrize(
    ("answer", "expected"), [("not yet", []), ("no. steel.", ["steel"]), ("👍", ["steel"])]
)
async def test_having_given_way_it_does_not_argue_for_the_partners_own_option(answer, expected):
    *_, last = await talked([ASK, STEEL, answer], PRESETS["adviser"])
    assert last.move != "hold"
    assert decided(last) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nah too expensive", []),
        ("I'd go for something lighter", []),
        ("skip this", []),
        ("awesome", []),
        ("no worries", []),
        ("Time for the legs", []),
        ("No cork for the frame", []),
        ("I want a chair for my grandma", []),
        ("nah pine tbh", [("frame", "pine")]),
        ("I was thinking we go with teak", [("frame", "teak")]),
        ("I still think teak's better tbh", [("frame", "teak")]),
        ("Can we do pine? It's cheaper", [("frame", "pine")]),
        ("How about blue?", [("colour", "blue")]),
        ("I changed my mind, make the legs brass", [("legs", "brass")]),
        ("Scrap the rockers, let's do castors instead", [("legs", "castors")]),
        ("brass for the legs and pine for the frame", [("legs", "brass"), ("frame", "pine")]),
    ],
)
async def test_only_options_reach_the_board_and_each_under_its_topic(text, expected):
    talk = ON_THE_FRAME.hearing("owner", text)
    board = (await Partner(small_model(), default_embedder()).reply(talk, PRESETS["follower"])).board
    added = [each for each in board.of_kind("option") if each.message == talk.number]
    assert [(board.topic_of(each).text, each.text) for each in added] == expected


async def test_likeness_to_a_decided_option_does_not_reopen_its_topic():
    lines = [ASK, "We'll go with solid oak.", "How about dark oak?", "yes"]
    *_, last = await talked(lines, PRESETS["follower"], talk=ON_THE_FRAME)
    assert decided(last) == ["solid oak", "dark oak"]


@pytest.mark.parametrize(
    ("dish", "need"),
    [
        ("walnut cake", "I'm allergic to nuts"),
        ("a steak", "My budget is $500 and two of us are vegetarian"),
        ("grilled salmon", "I don't eat fish"),
        ("pasta", "No pasta for the food"),
    ],
)
async def test_it_takes_back_what_a_need_rules_out_without_naming_it(dish, need):
    model = small_model(option=in_turn(dish, "a salad"))
    _, corrected = await talked(["What food should we have?", need], model=model, talk=Talk("Plan a dinner"))
    assert f"I suggested {dish}, which goes against that" in corrected.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 nights at $45 is $120", "3 × 45 is 135, not 120"),
        ("4 legs at 12.50 = 60", "4 × 12.50 is 50, not 60"),
        ("4 chairs at $200 is $50 each", "Happy to help"),
        ("2 talks at 9 is 1 more than I want", "Happy to help"),
        ("What do you know about me?", "/me"),
    ],
)
async def test_what_code_can_answer_is_not_left_to_the_model(text, expected):
    (response,) = await talked([text])
    assert expected in response.text


async def test_a_model_that_cannot_write_json_still_talks():
    model = small_model(reading=[ModelError("It is not JSON.")], wording=in_turn(""))
    model.small = False
    (proposed,) = await talked([ASK], model=model)
    assert "oak" in proposed.text
