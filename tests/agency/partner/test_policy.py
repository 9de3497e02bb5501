from itertools import product

import pytest

from ropeteam.agency.partner.dials import PRESETS, SETTINGS, Dials
from ropeteam.agency.partner.mind import Position
from ropeteam.agency.partner.policy import Situation, choose_move
from ropeteam.agency.scores import FEATURES
from ropeteam.values.errors import BadInput

EVERY_SETTING = [Dials(**dict(zip(FEATURES, each, strict=True))) for each in product(SETTINGS, repeat=4)]


def challenged(times, **more):
    return Situation("propose", Position(topic="n1", option="n2", challenged=times, **more), option="n3")


@pytest.mark.parametrize(("setting", "holds"), [("low", 0), ("medium", 1), ("high", 3)])
def test_self_efficacy_sets_how_often_it_holds(setting, holds):
    moves = [choose_move(Dials(self_efficacy=setting), challenged(times)) for times in range(5)]
    assert moves == ["hold"] * holds + ["compromise"] * (5 - holds)


def test_self_regulation_sets_how_it_gives_way():
    moves = [choose_move(Dials(self_regulation=setting), challenged(1)) for setting in SETTINGS]
    assert moves == ["ask", "concede", "compromise"]
    assert choose_move(Dials(), challenged(2, is_compromise=True)) == "concede"


def test_no_setting_argues_with_a_decision():
    position = Position(topic="n1", option="n2")
    for dials in EVERY_SETTING:
        for act in ("invite", "propose", "agree"):
            assert choose_move(dials, Situation(act, position, option="n3", decided="n3")) == "answer"


def test_single_dials_apply_on_top_of_a_preset():
    dials = Dials(control="examples").turned("Leader", {"Self-Efficacy": "LOW"})
    assert dials == Dials(self_efficacy="low", control="examples")
    assert dials.preset is None
    assert [each.preset for each in PRESETS.values()] == ["follower", "adviser", "equal", "leader"]


@pytest.mark.parametrize("wrong", [("boss", {}), (None, {"charm": "high"}), (None, {"motivation": "11"})])
def test_an_unknown_name_lists_the_known_ones(wrong):
    with pytest.raises(BadInput, match="Choose one of"):
        Dials().turned(*wrong)


def test_one_that_never_holds_takes_the_answer_to_its_question():
    dials = Dials(self_efficacy="low", self_regulation="low")
    moves = [choose_move(dials, challenged(0)._replace(was_asked=asked)) for asked in (False, True)]
    assert moves == ["ask", "agree"]
