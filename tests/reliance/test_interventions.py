import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam import BadInput
from ropeteam.reliance import (
    Advice,
    Confidence,
    Question,
    adaptive,
    control,
    disclaimer,
    highlight,
    implicit,
    leaks_answer,
)
from ropeteam.reliance.advice.highlights import marked
from ropeteam.reliance.advice.interventions import presented
from tests.reliance.advisers import CAPITAL, EXPLANATION, HINT

ADVICE = Advice(answer="Canberra", explanation=EXPLANATION, hint=HINT, tokens=((EXPLANATION, -1.5),))


def reasoning(question, answer, explanation):
    return "".join(
        span.text for span in implicit(question, Advice(answer=answer, explanation=explanation)).explanation
    )


def test_control_is_the_answer_and_explanation_and_disclaimer_adds_a_reminder():
    plain = control(CAPITAL, ADVICE).text
    assert plain == f"Answer: Canberra\n\n{EXPLANATION}"
    assert "may lack your context" in disclaimer(CAPITAL, ADVICE).text.removeprefix(plain)


def test_whole_words_are_marked_in_two_shades_without_articles_or_punctuation():
    tokens = [
        (" The", -3),
        (" Can", 0),
        ("ber", -1.2),
        ("ra", 0),
        (" is", -1),
        (",", -5),
        (" 1", 0),
        (".5", -2.5),
    ]
    shown = highlight(CAPITAL, Advice(answer="Canberra", explanation="The Canberra is, 1.5", tokens=tokens))
    assert "The Canberra[?] is, 1.5[??]" in shown.text
    assert "[??] it was very unsure" in shown.text


def test_a_garbled_token_does_not_shift_the_marks():
    spans = marked(
        "A café by night", [("A caf", 0), ("", -4), ("\ufffd\ufffd", 0), (" by", 0), (" night", -4)]
    )
    assert [span.text for span in spans if span.doubt] == ["night"]


@given(st.text(), st.lists(st.tuples(st.text(max_size=4), st.floats(-9, 0))))
def test_marking_never_changes_the_text(text, tokens):
    assert "".join(span.text for span in marked(text, tokens)) == text


def test_without_log_probabilities_highlight_says_so():
    shown = highlight(CAPITAL, ADVICE.model_copy(update={"tokens": None}))
    assert "without log-probabilities" in shown.text
    assert not shown.has_doubts


@pytest.mark.parametrize(
    "leak",
    [
        "CANBERRA's site was chosen in 1908.",
        "So pick (D).",
        "Option D fits.",
        "The fourth option wins.",
        "Take the last choice.",
        "The answer is the last one.",
        "It isn't Sydney. Nor is it Melbourne or Perth.",
        "Ask any Canberran.",
    ],
)
def test_a_choice_is_not_named_in_any_way(leak):
    assert leaks_answer(leak, CAPITAL, "Canberra")
    text = reasoning(CAPITAL, "Canberra", f"{HINT} {leak}")
    assert text.startswith(HINT)
    assert not any(word in text.lower() for word in ("canberr", " d", "(d", "answer", "perth"))


@pytest.mark.parametrize(
    ("answer", "last"),
    [
        (225, "Less 15, that is 240 - 15 = 225."),
        (225, "Take 240 - 15. That leaves two hundred and twenty-five = 225."),
        (225, "Then 240 - 15 = 230."),
        (225, "So 225m are left."),
        (33.333, "That is about 33.3 each."),
    ],
)
def test_the_last_calculation_is_left_out(answer, last):
    question, first = Question.of("How many metres are left?"), "Four ropes make 4 × 60 = 240 metres."
    assert reasoning(question, answer, f"{first} {last}").removesuffix(" Take 240 - 15.") == first


def test_long_answers_yes_and_unspaced_scripts_are_withheld():
    why = Question.of(
        "Why does water boil sooner up high?", ["The air pressure is lower", "Gravity is weaker"]
    )
    text = "Bubbles must push against their surroundings. Up there the pressure of the air drops."
    assert reasoning(why, why.choices[0], text) == "Bubbles must push against their surroundings."
    sound = Question.of("Does sound travel through a vacuum?", ["Yes", "No"])
    text = "No, waves need matter to carry them. So sound does not travel through a vacuum."
    assert reasoning(sound, "No", text) == "Waves need matter to carry them."
    assert "北京" not in reasoning(Question.of("中国的首都是哪里？"), "北京", "北京有故宫和长城。")


def test_with_no_reasoning_left_implicit_gives_no_advice():
    assert implicit(CAPITAL, Advice(answer="Canberra", explanation="Canberra.")).abstains


def test_adaptive_adds_friction_as_the_confidence_falls():
    def at(value, question=CAPITAL):
        shown = adaptive(question, ADVICE.model_copy(update={"confidence": Confidence(value=value)}))
        return bool(shown.reminder), shown.has_doubts, shown.withholds, shown.abstains

    assert [at(value) for value in (0.9, 0.7, 0.55, 0.4, 0.3)] == [
        (False, False, False, False),
        (True, False, False, False),
        (True, True, False, False),
        (True, False, True, False),
        (False, False, False, True),
    ]
    assert at(0.55, Question.of("Which?", ["Perth", "Canberra"]))[-1], "that is a coin toss"
    assert adaptive(CAPITAL, ADVICE).reminder, "no confidence is not high confidence"


def test_a_yes_or_no_question_without_telling_words_keeps_its_reasoning():
    assert (
        reasoning(Question.of("Is it?", ["Yes", "No"]), "No", "No. Whales breathe air.")
        == "Whales breathe air."
    )


def test_highlight_says_when_it_found_nothing_to_mark():
    sure = Advice(answer="Canberra", explanation="Inland.", tokens=[("Inland.", -1)], confidence=0.9)
    assert ("No word" in highlight(CAPITAL, sure).note, sure.confidence.value) == (True, 0.9)


def test_what_a_users_intervention_copies_in_is_checked():
    def changing(**update):
        return lambda question, advice: control(question, advice).model_copy(update=update)

    assert presented(CAPITAL, ADVICE, changing(explanation="Mine.")).text == "Answer: Canberra\n\nMine."
    for update in ({"remnder": "Check."}, {"note": None}):
        with pytest.raises(BadInput, match=next(iter(update))):
            presented(CAPITAL, ADVICE, changing(**update))
