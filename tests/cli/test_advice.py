from pathlib import Path

import pytest

from tests.reliance.advisers import CAPITAL, EXPLANATION, adviser

ASK = ["ask", CAPITAL.text, *(f"--choice={choice}" for choice in CAPITAL.choices)]
OWN = """
from ropeteam.reliance import control

def shout(question, advice):
    return control(question, advice).model_copy(update={"note": "[red]CHECK\\x1b[2J"})

def broken(question, advice):
    return "text"
"""


@pytest.fixture(autouse=True)
def model(monkeypatch):
    model = adviser(solution=lambda _: "Counted.\nAnswer: 4")
    for module in ("library.advising", "models.spec"):
        monkeypatch.setattr(f"ropeteam.{module}.load_model", lambda spec: model)
    return model


def test_ask_gives_the_answer_its_confidence_and_its_source(cli):
    assert cli(*ASK, "--json").json == {
        "answer": "Canberra",
        "confidence": pytest.approx(0.9),
        "text": f"Answer: Canberra\n\n{EXPLANATION}",
        "withheld": False,
        "confidence_source": "probabilities",
        "calibrated": False,
    }
    assert "90%, from option probabilities over 2 orders; uncalibrated" in cli(*ASK).out
    assert "Canberra" not in cli(*ASK, "--intervention", "implicit").out


def test_an_intervention_of_ones_own(cli, folder):
    (folder / "own.py").write_text(OWN)
    assert "[red]CHECK\\x1b[2J" in cli(*ASK, "--intervention", "own.py:shout").out
    for name, cause in (
        ("own.py:broken", "return a Shown"),
        ("own.py:x", "no function"),
        ("loud", "Use one of"),
    ):
        refused = cli(*ASK, "--intervention", name)
        assert (refused.code, cause in refused.err) == (2, True)


def test_calibrate_is_used_by_ask(cli, folder):
    table = Path(__file__).parents[2] / "examples" / "questions.csv"
    report = cli("calibrate", str(table), "--plot", "plot.svg", "--json").json
    assert (report["questions"], (folder / "plot.svg").exists()) == (50, True)
    assert cli("ask", "How many?", "--json").json["confidence"] < 0.2
    assert "calibrated on 20 questions" in cli(*ASK).out


def test_answering_first_without_a_terminal(cli):
    asked = cli(*ASK, "--answer-first", "--json")
    room = asked.json["room"]
    assert (asked.code, asked.json["answer"], f"ropeteam advice answer {room}" in asked.err) == (
        3,
        None,
        True,
    )
    first = cli("advice", "answer", room, "a", "--confidence", "40%")
    assert (first.code, "Answer: Canberra" in first.out) == (3, True)
    assert cli("advice", "answer", room, "D", "--confidence", "140").code == 2
    assert cli("advice", "answer", room, "D", "--confidence", "0.9").code == 0
    assert "Right to follow" in cli("advice", "truth", room, "canberra").out
    assert cli("advice", "record", room, "--json").json["record"]["confidence_when_right"] == 0.9
    assert cli("reliance", room, "--json").json["overall"]["pl"] == 1
