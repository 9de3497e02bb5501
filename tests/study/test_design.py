"""Reading a design, its mistakes, and its questionnaires."""

import pytest

from ropeteam import BadInput
from ropeteam.study.design_file import FaultyDesign, load_design
from ropeteam.study.questionnaire import Questionnaire, read_answers
from ropeteam.study.questionnaire_file import read_items
from tests.study.small_study import DESIGN, written


def line_of(text, design):
    return next(number for number, line in enumerate(design.splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seed: 7", "sead: 7", "not a known key"),
        ("kind: attention", "kind: atention", "needs a kind"),
        ("answer: 4", "answer: 9", "not among its choices"),
        ("tone: warm", "tone: worm", "Did you mean 'warm'"),
        ("cold: {}", "cold: {planing: auto}", "no setting 'planing'"),
        ("    id: mood", "    file: nowhere.csv", "nowhere.csv"),
        ("exclusions: {failed_attention: 1}", "tests: [{measure: mood_joi}]", "Did you mean 'mood_joy'"),
        ("exclusions: {failed_attention: 1}", "bonus: {per: {luck: 1}}", "no measure"),
        ("{kind: debrief, text: Thanks.}", "{kind: lobby, size: 3}", "lobby"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, words):
    design = DESIGN.replace(old, new)
    with pytest.raises(FaultyDesign) as raised:
        load_design(written(tmp_path, design))
    assert words in str(raised.value)
    assert line_of(new, design) in dict(raised.value.mistakes)


def test_every_mistake_is_named_at_once(tmp_path):
    design = DESIGN.replace("seed: 7", "seed: seven").replace("reversed: true", "reversd: true")
    with pytest.raises(FaultyDesign) as raised:
        load_design(written(tmp_path, design))
    assert [line for line, _ in raised.value.mistakes] == [
        line_of("seven", design),
        line_of("reversd", design),
    ]


def test_the_hash_follows_content_and_not_comments(tmp_path):
    design = DESIGN.replace("    id: mood", "    id: mood\n    file: items.csv")
    (tmp_path / "items.csv").write_text("id,text\ncalm,I am calm.\n")
    first = load_design(written(tmp_path, design)).digest
    assert load_design(written(tmp_path, f"# A remark\n{design}")).digest == first
    (tmp_path / "items.csv").write_text("id,text\ncalm,I am very calm.\n")
    assert load_design(tmp_path).digest != first


def test_subscales_turn_reversed_items_round(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Item;Text;Subscale;Reversed\n1;Good.;like;0\n2;Bad.;Like;yes\n3;Odd.;;\n"
    )
    questionnaire = Questionnaire(items=read_items(tmp_path / "a.csv"), scale=(1, 7))
    answers = read_answers(questionnaire.asked, {"0": "6", "1": "1", "2": "4"})
    assert questionnaire.scores(answers) == {"like": 6.5}
    with pytest.raises(BadInput, match="Question 2"):
        read_answers(questionnaire.asked, {"0": "6", "1": "8", "2": "4"})


def test_a_workload_is_scored_raw_and_weighted(tmp_path):
    rows = "".join(f"{name},{name.upper()},How much?,Low,High\n" for name in "abcdef")
    (tmp_path / "a.csv").write_text(f"id,title,text,anchor_0,anchor_100\n{rows}")
    questionnaire = Questionnaire(items=read_items(tmp_path / "a.csv"), scoring="weighted_tlx")
    ratings = ["100", "80", "60", "40", "20", "0"]
    firsts = [pair.choices[0] for pair in questionnaire.asked[6:]]
    answers = read_answers(questionnaire.asked, {str(at): text for at, text in enumerate(ratings + firsts)})
    weighted = (5 * 100 + 4 * 80 + 3 * 60 + 2 * 40 + 20) / 15
    assert questionnaire.scores(answers) == {"raw": 50, "weighted": pytest.approx(weighted)}
