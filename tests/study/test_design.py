"""Reading a design, its mistakes, and its questionnaires."""

import pytest

from ropeteam import BadInput
from ropeteam.study.design_file import FaultyDesign, load_design
from ropeteam.study.questionnaire import Item, Questionnaire, is_right, read_answers, read_items
from tests.study.small_study import DESIGN, written


def line_of(text, design):
    return next(number for number, line in enumerate(design.splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seed: 7", "sead: 7", "not a known key"),
        ("kind: attention", "kind: atention", "Did you mean 'attention'"),
        ("seed: 7", "seed:7", "a colon and a space"),
        ("seed: 7", "seed:\xa07", "no-break spaces"),
        ("seed: 7", "title: Again", "given twice"),
        ("  tone:", "\ttone:", "a tab"),
        ("    id: mood", "    id: 'mood", "quote opens here"),
        ("choices: [3, 4]", "choices: [3, 4", "not closed"),
        ("    id: mood", "   id: mood", "not indented"),
        ("I am glad.", "Well, fine", "needs quotes"),
        ("id: small", "id: My Study", "small letters"),
        ("{kind: debrief, text: Thanks.}", "kind: tasks\n    tasks: [study-1]\n    task: plans", "'plan'"),
        ('id: more, text: "Any', 'id: glad, text: "Any', "already has a column 'mood_glad'"),
        ("id: sad", "id: joy", "already has a column 'mood_joy'"),
        ("factors:", "factors:\n  group: {levels: {a: , b: }}", "Rename this factor"),
        ("exclusions: {failed_attention: 1}", "tests: [{measure: mood_more}]", "words, and not numbers"),
        (
            "exclusions: {failed_attention: 1}",
            "  - {kind: tasks, task: plan, tasks: [study-1]}\nbonus: {per: {calibrated_trust_planning: 1}}",
            "needs an item with `id: trust_planning`",
        ),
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
    assert line_of(new.splitlines()[-1], design) in dict(raised.value.mistakes)


def test_every_mistake_is_named_at_once(tmp_path):
    design = DESIGN.replace("seed: 7", "seed: seven").replace("reversed: true", "reversd: true")
    with pytest.raises(FaultyDesign) as raised:
        load_design(written(tmp_path, design))
    assert [line for line, _ in raised.value.mistakes] == [
        line_of("seven", design),
        line_of("reversd", design),
    ]


def test_what_is_allowed_but_seldom_meant_is_a_warning(tmp_path):
    design = DESIGN.replace("A small study", "Study #1")
    warnings = dict(load_design(written(tmp_path, design)).warnings)
    assert list(warnings) == [line_of("Study #1", design), line_of("codes:", design)]
    assert warnings[line_of("codes:", design)].endswith("Prolific: withdrawn.")


def test_two_factors_may_not_set_one_setting(tmp_path):
    levels = "{levels: {a: {planning: auto}, b: {planning: review}}}"
    design = DESIGN.replace("factors:", f"factors:\n  one: {levels}\n  two: {levels}")
    with pytest.raises(FaultyDesign, match="'one' sets 'planning' too"):
        load_design(written(tmp_path, design))


def test_a_questionnaires_columns_are_known_by_their_usual_names(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,text,Sub-scale,Reverse scored?\nQ 1,Good.,like,0.0\n2.0,Bad.,like,1.0\n"
    )
    items = [(item.id, item.subscale, item.reversed) for item in read_items(tmp_path / "a.csv")]
    assert items == [("Q_1", "like", False), ("2", "like", True)]
    (tmp_path / "a.csv").write_text("text,anchor_0,anchor_100\nHow hard?,Low,\n")
    with pytest.raises(BadInput, match=r"row 2.*both of its ends"):
        read_items(tmp_path / "a.csv")


def test_the_hash_follows_content_and_not_comments(tmp_path):
    design = DESIGN.replace("    id: mood", "    id: mood\n    file: items.csv")
    (tmp_path / "items.csv").write_text("id,text\ncalm,I am calm.\n")
    first = load_design(written(tmp_path, design)).digest
    assert load_design(written(tmp_path, f"# A remark\n{design}")).digest == first
    (tmp_path / "items.csv").write_text("id,text\ncalm,I am very calm.\n")
    assert load_design(tmp_path).digest != first


def test_a_design_that_was_copied_from_a_chat_is_the_same_design(tmp_path):
    digest = load_design(written(tmp_path, DESIGN)).digest
    assert load_design(written(tmp_path, f"```yaml\n{DESIGN}\n```\n")).digest == digest


def test_subscales_turn_reversed_items_round(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Item;Text;Subscale;Reversed\n1;Good.;like;0\n2;Bad.;Like;yes\n3;Odd.;;\n"
    )
    questionnaire = Questionnaire(items=read_items(tmp_path / "a.csv"), scale=(1, 7))
    answers = read_answers(questionnaire.asked, {"0": "6", "1": "1", "2": "4"})
    assert questionnaire.scores(answers) == {"like": 6.5}
    with pytest.raises(BadInput, match="Question 2"):
        read_answers(questionnaire.asked, {"0": "6", "1": "8", "2": "4"})


def test_an_answer_with_half_an_emoji_is_kept():
    assert read_answers([Item(id="a", text="Why?", type="text")], {"0": "So \ud83d"}) == {"a": "So"}


def test_a_workload_is_scored_raw_and_weighted(tmp_path):
    rows = "".join(f"{name},{name.upper()},How much?,Low,High\n" for name in "abcdef")
    (tmp_path / "a.csv").write_text(f"id,title,text,anchor_0,anchor_100\n{rows}")
    questionnaire = Questionnaire(items=read_items(tmp_path / "a.csv"), scoring="weighted_tlx")
    ratings = ["100", "80", "60", "40", "20", "0"]
    firsts = [pair.choices[0] for pair in questionnaire.asked[6:]]
    answers = read_answers(questionnaire.asked, {str(at): text for at, text in enumerate(ratings + firsts)})
    weighted = (5 * 100 + 4 * 80 + 3 * 60 + 2 * 40 + 20) / 15
    assert questionnaire.scores(answers) == {"raw": 50, "weighted": pytest.approx(weighted)}


def test_a_skipped_check_is_not_taken_for_the_answer_none():
    item = Item(id="pets", text="Pick None.", choices=("None", "Two"), answer="None", optional=True)
    given = [read_answers([item], fields)["pets"] for fields in ({}, {"0": "None"})]
    assert [is_right(item, answer) for answer in given] == [False, True]
