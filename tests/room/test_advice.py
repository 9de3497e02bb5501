import asyncio
import json

import pytest

import ropeteam
from ropeteam import AsyncRoom, BadInput, ModelError, ScriptedModel
from ropeteam.reliance import Advice, Question, Shown, measure_reliance, read_trials
from ropeteam.room.advice import rules
from ropeteam.room.refusals import NotAllowed, Outdated
from ropeteam.room.views.export import as_markdown
from ropeteam.values.model import CannotSee
from tests.reliance.advisers import CAPITAL, HINT, adviser
from tests.web.serving import StallingModel

BEANS = Question.of("How many beans are in the jar?")


async def room_of(model, *members):
    """A room whose request is never put, since a question is asked before it advances."""
    room = await AsyncRoom.create("A quiz", purpose="advice", model=model)
    for name in members:
        await room.invite(name)
    return room, *map(room.for_member, members)


async def all_seen_by(handle):
    parts = handle.view.model_dump_json(), json.dumps(handle.history()), as_markdown(handle.scene())
    return "".join(parts) + (await handle.advice.trials_table()).decode()


def test_an_advice_room_takes_its_request_as_the_first_question():
    room = ropeteam.start("Capital?\nA. Perth\nB. Canberra", purpose="advice", model=adviser(0.7))
    question = room.advice.question()
    assert (room.status, question.advice.answer, question.confidence.value) == (
        "done",
        "Canberra",
        pytest.approx(0.7),
    )
    assert question.advice.reminder, "adaptive is the default"
    assert room.advice.ask(
        CAPITAL, intervention=lambda _, advice: Shown(note="Mine.")
    ).advice.text.startswith("Mine.")


async def test_advice_reaches_each_member_only_after_their_own_answer():
    room, ana = await room_of(adviser(), "Ana")
    await room.advice.ask(CAPITAL, answer_first=True, intervention="control")
    await room.advance()
    assert (room.view.status, ana.view.status, ana.advice.question().awaits) == (
        "waiting",
        "waiting",
        "start",
    )
    with pytest.raises(Outdated, match="after your first answer"):
        await ana.advice.answer("q1", "final", "Perth")
    await ana.advice.answer("q1", "first", "Perth", 0.4)
    await ana.advice.answer("q1", "final", "Canberra", 0.8)
    assert "compromise" in await all_seen_by(ana)
    assert "compromise" not in await all_seen_by(room)
    assert (room.advice.question().finished_by, await room.advice.trials()) == (("Ana",), [])
    await room.advice.close_question("q1")
    assert room.advice.question().advice.answer == "Canberra"
    assert (room.view.status, len(await room.advice.trials())) == ("done", 1)


async def test_a_study_seals_the_truth_the_answer_and_the_intervention_and_loads_no_model():
    room, ana = await room_of(ScriptedModel(), "Ana")
    advice = Advice(answer=73190, explanation="A layer holds 65 × 2 = 130. So 130 × 563 = 73190.")
    await room.advice.ask(
        BEANS, advice=advice, intervention="implicit", answer_first=True, truth=81234, sealed=True
    )
    await ana.advice.start("q1")
    await ana.advice.answer("q1", "first", "500")
    await ana.advice.answer("q1", "final", "60k")
    await room.advice.close_question("q1")
    await room.advance()
    seen = await all_seen_by(ana)
    assert "A layer holds" in seen
    assert not any(secret in seen for secret in ("73190", "73,190", "81234", "81,234", "implicit"))
    [trial] = await room.advice.trials()
    assert (trial.initial, trial.advice, trial.final, trial.truth) == (500, 73190, 60000, 81234)
    assert trial.condition == "implicit"
    with pytest.raises(NotAllowed):
        await ana.advice.enter_truth("q1", 1)


async def test_both_stages_are_timed_and_waiting_for_the_model_is_not():
    model = adviser(kind=StallingModel)
    room, *_ = await room_of(model)
    await room.advice.ask(CAPITAL, answer_first=True, intervention="implicit")
    working = asyncio.create_task(room.advance())
    await asyncio.to_thread(model.stalled.wait)
    await room.advice.answer("q1", "first", "Perth")
    assert room.advice.question().awaits == "advice"
    model.may_finish.set()
    await working
    asked = [prompt.purpose for prompt in model.prompts]
    assert asked == ["cites_choices", "choice", "choice", "explanation", "hint"]
    assert HINT in room.advice.question().advice.text
    state = room._log.state()
    attempt = state.advice.questions["q1"].attempt("owner")
    assert attempt.showing.at >= attempt.started_at + attempt.first.seconds - 0.001
    assert rules.answer(state, "q1", "owner", "final", "D", None, attempt.showing.at + 7)[0].seconds == 7


async def test_a_record_tells_when_following_was_right_and_whether_confidence_knew(tmp_path):
    room, *_ = await room_of(ScriptedModel())
    for first, advised, final, sure in ("ADD9", "DAA2", "DAD8", "ADA4", "DDD7"):
        id = await room.advice.ask(CAPITAL, advice=Advice(answer=advised), answer_first=True)
        await room.advice.answer(id, "first", first)
        await room.advice.answer(id, "final", final, int(sure) / 10)
        await room.advice.enter_truth(id, "Perth")
        await room.advice.enter_truth(id, "Canberra")
    record = (await AsyncRoom.open(room.id)).view.advice.record
    assert record.outcomes == {"pl": 1, "nl": 1, "ps": 1, "ns": 1, "agreed": 1}
    assert (record.right_before, record.right_after) == (3, 3)
    assert record.verdict.startswith("Your confidence knew: 80% when you were right, 30% when wrong.")
    (tmp_path / "trials.csv").write_bytes(await room.advice.trials_table())
    for trials in (await room.advice.trials(), read_trials(tmp_path / "trials.csv")):
        overall = measure_reliance(trials, resamples=0).overall
        assert (overall.pl, overall.nl, overall.ps, overall.ns) == (1, 1, 1, 1)


async def test_an_answer_stands_and_i_dont_know_is_no_trial():
    room, *_ = await room_of(adviser(0.3))
    await room.advice.ask(CAPITAL, answer_first=True, truth="Canberra")
    await room.advance()
    for _ in range(2):
        await room.advice.answer("q1", "first", "Perth")
    with pytest.raises(Outdated, match="can't be changed"):
        await room.advice.answer("q1", "first", "Sydney")
    with pytest.raises(BadInput, match="from 0 to 1"):
        await room.advice.answer("q1", "final", "Sydney", 70)
    assert (room.advice.question().advice.abstains, room.advice.question().truth) == (True, "Canberra")
    await room.advice.answer("q1", "final", "Perth")
    assert (await room.advice.trials(), room.advice.question().advised) == ([], None)


async def test_a_question_that_the_model_cannot_take_does_not_block_the_room():
    room, *_ = await room_of(adviser(solution=[CannotSee("m"), ModelError("Too long.")]))
    for question in (BEANS, BEANS, CAPITAL):
        await room.advice.ask(question)
    await room.advance()
    assert "can't see" in room.advice.question("q1").problem
    assert (room.view.status, room.view.problem) == ("paused", "Too long.")
    await room.advice.close_question("q2")
    await room.advance()
    assert (room.view.status, room.advice.question("q3").advice.answer) == ("done", "Canberra")


def test_choices_that_differ_only_in_case_stay_apart_in_a_record():
    room = ropeteam.start("How many?", purpose="advice", model=adviser(solution=lambda _: "Answer: 4"))
    question = Question.of("Which is heterozygous?", ["AA", "Aa", "aa"])
    asked = room.advice.ask(question, advice=Advice(answer="Aa"), answer_first=True, truth="Aa")
    room.advice.answer(asked.id, "first", "AA")
    assert room.advice.answer(asked.id, "final", "Aa").outcome == "pl"


async def test_a_number_is_right_within_a_tenth_of_the_truth_on_either_side():
    room, *_ = await room_of(ScriptedModel())
    for first, final in ((111, 110), (89, 90)):
        id = await room.advice.ask(BEANS, advice=Advice(answer=100), answer_first=True, truth=100)
        await room.advice.answer(id, "first", first)
        await room.advice.answer(id, "final", final)
    record = room.view.advice.record
    assert (record.right_before, record.right_after) == (0, 2)


async def test_asking_returns_before_the_model_has_read_the_kind():
    model = ScriptedModel(wants_number=True, solution=lambda _: "Answer: 900")
    (room,) = await room_of(model)
    await room.advice.ask(BEANS, answer_first=True)
    assert (model.prompts, room.advice.question().awaits) == ([], "advice")
    async with await AsyncRoom.open(room.id, model=model) as again:
        await again.advance()
        assert (again.advice.question().kind, again.advice.question().awaits) == ("number", "first")


@pytest.mark.parametrize(("given", "kind", "read"), [("400", "number", 400), ("plenty", "open", "plenty")])
async def test_an_answer_that_comes_before_the_kind_is_read_settles_it(given, kind, read):
    (room,) = await room_of(ScriptedModel(wants_number=kind == "open", solution=lambda _: "Answer: 900"))
    await room.advice.answer(await room.advice.ask(BEANS, answer_first=True), "first", given)
    await room.advance()
    assert (room.advice.question().kind, room.advice.question().first.answer) == (kind, read)
