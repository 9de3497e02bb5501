import pytest

import ropeteam
from ropeteam import BadInput, ModelError, Reply, ScriptedModel, load_model
from ropeteam.reliance import Question, advise, implicit
from ropeteam.reliance.advice.choosing import odds_in, orders_of
from ropeteam.reliance.advice.solving import means_the_same
from ropeteam.values.model import Token
from tests.reliance.advisers import CAPITAL, EXPLANATION, HINT, adviser, letter_reply, options_in


@pytest.mark.parametrize(
    ("text", "kind", "choices"),
    [
        ("How long should I boil an egg?", "open", ()),
        ("Which is wet?\nA) sand\n(B) rain", "choice", ("sand", "rain")),
        ("Who said it?\nJ. Smith\nK. Jones", "open", ()),
    ],
)
def test_a_questions_kind_is_read_from_its_words(text, kind, choices):
    assert (Question.of(text).kind, Question.of(text).choices) == (kind, choices)


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [(" ", [], "empty"), ("Q", ["a"], "2 to 26"), ("Q", ["a", "a "], "twice"), ("Q", ["a", ""], "choice 2")],
)
def test_a_bad_question_is_refused(text, choices, cause):
    with pytest.raises(BadInput, match=cause):
        Question.of(text, choices)


def test_answers_are_read_as_people_type_them():
    assert {CAPITAL.read(typed) for typed in ("d", "(D)", " canberra. ")} == {"Canberra"}
    number = Question.of("How many?", kind="number")
    assert [number.read(typed) for typed in ("1,200", "3,5", "about twelve", -4.0)] == [1200, 3.5, 12, -4]
    for question, typed in ((CAPITAL, "E"), (number, "3 or 4"), (number, float("nan")), (number, "")):
        with pytest.raises(BadInput):
            question.read(typed)


def test_a_word_that_may_scale_a_typed_number_is_asked_back():
    beans = Question.of("How many beans are there?", kind="number")
    assert [beans.read_typed(typed) for typed in ("about 900 Beans", "2k", "1.2 million")] == [
        900,
        2000,
        1_200_000,
    ]
    for typed in ("3 Mio", "2 mil", "4 lakh beans"):
        with pytest.raises(BadInput, match="may change what the number means"):
            beans.read_typed(typed)


async def test_a_liking_for_the_first_place_is_averaged_away():
    def biased(prompt):
        options = options_in(prompt).items()
        return letter_reply(
            {each: 0.05 + 0.5 * (each == "A") + 0.3 * (text == "Canberra") for each, text in options}
        )

    advice = await advise(CAPITAL, adviser(choice=biased))
    assert (advice.answer, advice.explanation) == ("Canberra", EXPLANATION)
    assert advice.confidence.value == pytest.approx(0.05 + 0.5 / 4 + 0.3)
    assert advice.confidence.basis == "from option probabilities over 4 orders; uncalibrated"


async def test_two_sure_orders_are_enough():
    assert (await advise(CAPITAL, adviser(0.95))).confidence.out_of == 2


async def test_choices_that_speak_of_others_keep_their_order():
    question = Question.of("Q", ["x", "y", "Keine von beiden"])
    assert await orders_of(question, ScriptedModel(cites_choices=[True])) == [(0, 1, 2)]
    assert len(await orders_of(question, ScriptedModel(cites_choices=[False]))) == 3


async def test_without_log_probabilities_the_confidence_is_agreement_among_samples():
    def wordy(prompt):
        letter = next(each for each, text in options_in(prompt).items() if text == "Canberra")
        return "A hard one to call." if letter == "A" else f"The answer is **{letter}**."

    advice = await advise(CAPITAL, adviser(choice=wordy))
    assert (advice.answer, advice.confidence.value, advice.tokens) == ("Canberra", 6 / 8, None)
    assert advice.confidence.basis == "from agreement among 8 samples; uncalibrated"


async def test_a_letter_without_alternatives_is_not_taken_for_certainty():
    lone = Reply(text="A", tokens=(Token(text="A", logprob=-2, alternatives={}),))
    confidence = (await advise(CAPITAL, adviser(choice=lambda _: lone))).confidence
    assert (confidence.source, confidence.value) == ("agreement", 0.25)


async def test_letters_beyond_the_listed_alternatives_keep_a_share():
    reply = letter_reply({"A": 0.6, "Well": 0.1})
    odds = await odds_in((1, 0, 2, 3), CAPITAL, adviser(choice=reply))
    assert odds == pytest.approx([1 / 9, 6 / 9, 1 / 9, 1 / 9])


async def test_a_model_that_picks_nothing_is_an_error():
    with pytest.raises(ModelError, match="none of the choices"):
        await advise(CAPITAL, adviser(choice=lambda _: "Sorry."))


async def test_the_number_that_most_samples_reach_wins():
    replies = [
        "Guess.\nAnswer: 7",
        "3 × 400.\n**Answer:** $1,200",
        "So it is 1200.",
        "Answer: 3 × 400 = 1200",
        "Hm.",
    ]
    advice = await advise(Question.of("How many?", kind="number"), ScriptedModel(solution=replies))
    assert (advice.answer, advice.explanation, advice.confidence.value) == (1200, "3 × 400.", 0.6)


async def test_open_answers_agree_across_spellings_and_unknown_is_no_answer():
    question = Question.of("Which river flows through Cairo?")
    replies = [f"Reason.\nAnswer: {each}" for each in ("The Nile", "nile.", "Congo", "unknown", "the  NILE")]
    advice = await advise(question, ScriptedModel(solution=replies))
    assert (advice.answer, advice.confidence.value) == ("The Nile", 0.6)
    advice = await advise(question, ScriptedModel(solution=[replies[0], *[replies[3]] * 4]))
    assert (advice.answer, advice.confidence.value) == (None, 0)


async def test_a_hint_that_gives_the_answer_away_is_asked_for_again():
    advice = await advise(CAPITAL, adviser(hint=["The answer is Canberra.", HINT]), implicit)
    assert HINT in implicit(CAPITAL, advice).text


@pytest.mark.local_model
async def test_the_local_model_advises_with_probabilities():
    advice = await advise(Question.of("Which is a fruit?", ["granite", "apple"]), load_model("local"))
    assert (advice.answer, advice.confidence.source) == ("apple", "probabilities")
    assert advice.explanation in "".join(text for text, _ in advice.tokens)


@pytest.mark.local_model
async def test_the_local_model_tells_another_wording_from_another_answer():
    question, model = Question.of("Where should I put my savings?"), load_model("local")
    assert await means_the_same(question, "an index fund", "Buy a low-cost index fund", model)
    assert not await means_the_same(question, "an index fund", "a savings account", model)


@pytest.mark.parametrize(("is_read", "confidence"), [(True, 0.8), (False, 0.4)])
async def test_answers_that_mean_the_same_agree(is_read, confidence):
    def compared(prompt):
        return {"same": "gold" not in prompt.messages[-1].text}

    answers = ["gold", "an index fund", "A cheap tracker", "Index funds", "un fonds indiciel"]
    solutions = [f"It spreads the risk.\nAnswer: {each}" for each in answers]
    model = ScriptedModel(solution=solutions, **({"same_answer": compared} if is_read else {}))
    advice = await advise(Question.of("Where should my savings go?"), model)
    assert (advice.answer, advice.confidence.value) == ("an index fund", confidence)


@pytest.mark.parametrize(("wants_number", "answer"), [(True, 48), (False, "48 Betten")])
def test_the_model_reads_whether_a_number_is_asked_for(wants_number, answer):
    model = ScriptedModel(wants_number=wants_number, solution=lambda _: "Answer: 48 Betten")
    assert ropeteam.ask("Wie viele Betten hat die Hütte?", model=model).answer == answer
