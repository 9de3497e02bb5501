"""What reaches the board of a small model's answers, which come one at a time."""

import json
import math

import pytest

from ropeteam.board.noting import Source, noted, ruled_out
from ropeteam.board.reader import read
from ropeteam.board.setting import Setting
from ropeteam.values.board import Board, Turn
from ropeteam.values.model import Reply, Token
from tests.room.test_narrow_lessons import narrow


def labelled(key, **odds):
    best = max(odds, key=odds.get)
    logs = {label: math.log(chance) for label, chance in odds.items()}
    token = Token(text=best, logprob=logs[best], alternatives=logs)
    return Reply(text=json.dumps({key: best}), tokens=(token,))


def stances(**by_option):
    def stance(prompt):
        return {"stance": by_option[prompt.messages[-1].text.rpartition(" on ")[2].rstrip("?")]}

    return stance


def listing(**deeds):
    return {"points": [{"does": does, "option": option, "topic": "wood"} for option, does in deeds.items()]}


async def heard(text, board=None, earlier=(), **replies):
    board = board or Board()
    model = narrow(**replies)
    reading = await read(Setting("Design a chair", board, Turn(speaker="Ana", text=text), earlier), model)
    return reading, *noted(board, reading, Source("Ana", text, len(earlier)))


def with_oak():
    board, topic = Board().noting("topic", "wood", by="Ben")
    return board.noting("option", "oak", under=topic.id, by="Ben")[0]


async def test_each_option_gets_its_own_sentences_and_one_on_the_board_is_not_missed():
    text = "Bad news. Oak is sold out. For months! Ash it is"
    reading, board, unsure = await heard(
        text,
        with_oak(),
        points=listing(Ash="decides"),
        stance=stances(oak="never", Ash="chosen"),
        decision=True,
    )
    assert [each.words for each in reading.points] == ["Ash it is", "Bad news. Oak is sold out. For months"]
    assert [each.text for each in ruled_out(board)] == ["oak"]
    assert (board.decisions, unsure) == (["wood: Ash"], None)


async def test_an_option_that_nobody_named_is_dropped_and_the_second_question_settles_the_side():
    replies = {"points": listing(oak="rejects", teak="wants", ash="wants"), "stance": stances(ash="against")}
    reading, *_ = await heard("Ash is useless to me", with_oak(), **replies)
    assert [(each.option, each.side) for each in reading.points] == [("ash", "bad")]


@pytest.mark.parametrize(("stance", "sides"), [("against", ["bad"]), ("for", []), ("none", [])])
async def test_a_side_on_what_went_before_takes_both_answers(stance, sides):
    earlier = (Turn(speaker="Ben", text="Oak, surely"),)
    replies = {"points": listing(oak="faults"), "stance": stances(oak=stance)}
    reading, *_ = await heard("And who carries it?", with_oak(), earlier, **replies)
    assert [each.side for each in reading.points] == sides


async def test_a_need_must_quote_its_message():
    for need, found in (("firm back", ["firm back"]), ("arm rests", [])):
        reading, *_ = await heard("It must have a firm back", trait={"need": need, "kind": "none"})
        assert [each.words for each in reading.speaker] == found


async def test_a_wish_that_is_read_as_a_choice_decides_nothing_without_the_second_question():
    _, board, unsure = await heard(
        "I want oak", with_oak(), points=listing(oak="wants"), stance=stances(oak="chosen"), decision=False
    )
    assert (board.decisions, unsure) == ([], None)


@pytest.mark.parametrize(("chance", "act"), [(0.4, "tell"), (0.9, "do")])
async def test_only_a_likely_order_starts_work(chance, act):
    rest = (1 - chance) / 2
    reading, *_ = await heard("We'll order it", act=labelled("act", do=chance, tell=rest, chat=rest))
    assert reading.act == act


async def test_a_fact_about_an_option_stays_under_it_whatever_its_topic_is_called():
    board, topic = Board().noting("topic", "Which plan?", by="Ben")
    for name in ("Plan A", "Plan B"):
        board = board.noting("option", name, under=topic.id, by="Ben")[0]
    points = {"points": [{"does": "faults", "option": "Plan B", "topic": "price"}]}
    _, board, _ = await heard(
        "Plan B has a high price", board, points=points, stance=lambda _: {"stance": "against"}
    )
    assert [(each.kind, each.under) for each in board.notes[3:]] == [("against", "n3")]


@pytest.mark.parametrize("is_yes", [True, False])
async def test_a_reply_that_is_read_as_agreement_decides_only_if_it_is_a_yes(is_yes):
    board = with_oak()
    turn = Turn(speaker="Ana", text="well, now")
    setting = Setting("Design a chair", board, turn, asked=board.of_kind("option")[0])
    assert (await read(setting, narrow(act={"act": "agree"}, yes=is_yes))).is_sure == is_yes
