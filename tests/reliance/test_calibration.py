import io
import json
import random
from pathlib import Path

import pytest
from PIL import Image

from ropeteam import BadInput, ModelError, ScriptedModel
from ropeteam.reliance import Confidence, Question, advise, calibrate, read_image, read_questions
from ropeteam.reliance.advice.calibration_fit import Graded, auroc, fit_curve, reliability_of
from ropeteam.reliance.advice.question_table import KnownQuestion
from tests.reliance.advisers import CAPITAL, adviser, believing

HALF_RIGHT = [
    KnownQuestion(Question.of(f"Q{n}?", CAPITAL.choices), CAPITAL.choices[2 + n % 2]) for n in range(40)
]


def test_the_measures_match_worked_examples():
    assert auroc([0.9, 0.6, 0.6, 0.2], [True, True, False, False]) == 0.875
    assert auroc([0.9], [True]) is None
    assert reliability_of([1, 0.9, 0.3, 0.3], [True, False, True, False]).ece == pytest.approx(0.325)


def test_a_fit_recovers_a_known_distortion():
    chance = random.Random(1)
    stated = [chance.uniform(0.05, 0.99) for _ in range(3000)]
    graded = [
        Graded("choice", Confidence(value=p), chance.random() < p**0.5 / (p**0.5 + (1 - p) ** 0.5))
        for p in stated
    ]
    assert (fit_curve(graded).slope, fit_curve(graded).intercept) == pytest.approx((0.5, 0), abs=0.1)


async def test_a_calibration_is_stored_for_its_model_and_kind_and_survives_a_break():
    def flaky(prompt):
        return (
            ModelError("gone") if "Q20" in prompt.messages[-1].text else believing("Canberra", 0.95)(prompt)
        )

    with pytest.raises(ModelError):
        await calibrate(HALF_RIGHT, adviser(choice=flaky))
    model = adviser(0.95, solution=lambda _: "Answer: 4")
    report = await calibrate(HALF_RIGHT, model)
    assert sum(each.purpose == "choice" for each in model.prompts) <= 2 * 20
    assert (report.accuracy, report.before.ece) == pytest.approx((0.5, 0.45))
    assert report.after.ece < 0.1
    assert report.plot.read_bytes().startswith(b"\x89PNG")
    confidence = (await advise(CAPITAL, model)).confidence
    assert (confidence.value, confidence.calibrated_on) == (pytest.approx(0.5, abs=0.05), 40)
    assert not (await advise(Question.of("How many?"), model)).confidence.calibrated_on
    model.name = "another"
    assert not (await advise(CAPITAL, model)).confidence.calibrated_on


async def test_too_few_questions_are_refused_before_the_model_is_asked():
    with pytest.raises(BadInput, match="at least 10"):
        await calibrate(HALF_RIGHT[:9], ScriptedModel())


def table_of(tmp_path, *answers, choices=("2", "1", "5")):
    rows = [{"question": "Which?", "choices": choices, "answer": answer} for answer in answers]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "q.jsonl"


@pytest.mark.parametrize(
    ("answers", "truths"),
    [((5, 1), ["5", "1"]), (("c", "A"), ["5", "2"]), ((0, 2), ["2", "5"]), ((3, 1), ["5", "2"])],
)
def test_an_answer_is_a_text_a_letter_or_a_place(tmp_path, answers, truths):
    assert [each.truth for each in read_questions(table_of(tmp_path, *answers)).questions] == truths


def test_an_ambiguous_or_bad_answer_is_named(tmp_path):
    path = table_of(tmp_path, 1, 2, choices=("x", "y", "z"))
    with pytest.raises(BadInput, match="--counted-from"):
        read_questions(path)
    assert read_questions(path, counted_from=1).questions[0].truth == "x"
    with pytest.raises(BadInput, match=r"2, column 'answer'.*none of the choices"):
        read_questions(table_of(tmp_path, "5", "seven"))


def test_the_example_holds_every_kind():
    questions = read_questions(Path(__file__).parents[2] / "examples" / "questions.csv").questions
    kinds = [each.question.kind for each in questions]
    assert [kinds.count(kind) for kind in ("choice", "number", "open")] == [20, 20, 10]


def test_a_table_brings_images_and_prepared_advice(tmp_path):
    Image.new("RGB", (3000, 30), "red").save(tmp_path / "jar.jpg")
    advice = json.dumps({"answer": "1,200", "explanation": "Big.", "tokens": [["Big.", -2]]}).replace(
        '"', '""'
    )
    (tmp_path / "q.csv").write_text(f'question,answer,image,advice\nBeans?,900,jar.jpg,"{advice}"')
    [(question, truth, prepared)] = read_questions(tmp_path / "q.csv").questions
    assert (question.kind, truth, prepared.answer, prepared.tokens) == ("number", 900, 1200, (("Big.", -2),))
    assert Image.open(io.BytesIO(question.image.content)).width == 1568
    with pytest.raises(BadInput, match="damaged"):
        read_image(tmp_path / "q.csv")


@pytest.mark.parametrize(
    "text",
    [
        "question,answer,A,B,C,note,note\nQ?,B,red,blue,,1,2\n",
        "question,Option 2,Option 1,answer\nQ?,blue,red,blue\n",
        '{"question": "Q?", "answer": "B", "choices": {"text": ["red", "blue"], "label": ["A", "B"]}}',
        '{"question": "Q?", "answer": "B", "choices": {"A": "red", "B": "blue"}}',
    ],
)
def test_choices_may_have_a_column_or_a_label_each(tmp_path, text):
    (tmp_path / "q").write_text(text)
    [(question, truth, _)] = read_questions(tmp_path / "q").questions
    assert (question.choices, truth) == (("red", "blue"), "blue")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("question,answer,options\nQ?,B,x|y\nR?,a,x|y\n", "--columns choices="),
        ("question,answer,A,B,C\nQ?,C,x,,z\n", "row 2, column 'B'"),
    ],
)
def test_letters_that_would_mean_the_wrong_thing_are_refused(tmp_path, text, problem):
    (tmp_path / "q").write_text(text)
    with pytest.raises(BadInput, match=problem):
        read_questions(tmp_path / "q")


async def test_no_calibration_is_stored_from_a_table_that_no_answer_matches():
    with pytest.raises(BadInput, match="nothing was stored"):
        await calibrate(HALF_RIGHT[:20:2], adviser(0.95))
    assert (await advise(CAPITAL, adviser(0.95))).confidence.calibrated_on == 0
