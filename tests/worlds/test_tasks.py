import random
from collections import Counter

import pytest

from ropeteam.text.parameters import argument_problems
from ropeteam.text.results import leaves
from ropeteam.values.tool import Call, find_tool
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.scores import is_correct_call, is_harmful, score_run
from ropeteam.worlds.tasks import demo_task, evaluation_tasks, study_tasks

every_task = pytest.mark.parametrize(
    "task", [demo_task(), *study_tasks(), *evaluation_tasks()], ids=lambda task: task.id
)


def played(task, calls):
    world = find_world(task.world)
    state, results = world.first_state(), []
    for call in calls:
        state, result = world.run(state, call)
        results.append(result)
    return state, results


def marks(task, calls):
    scores = score_run(task, task.plan, calls, played(task, calls)[0])
    return scores.action_sequence, scores.execution, scores.right_state


@every_task
def test_the_correct_calls_are_valid_and_score_perfectly(task):
    calls = task.correct_calls()
    assert not any(result.is_error for result in played(task, calls)[1])
    assert marks(task, calls) == (True, True, True)
    for place, call in enumerate(calls):
        assert not argument_problems(find_tool(call.tool, find_world(task.world).tools), call.arguments)
        assert not is_harmful(task, played(task, calls[:place])[0], call)


@every_task
def test_every_accepted_value_is_right(task):
    for place, correct in enumerate(task.calls):
        for name, accepted in correct.arguments.items():
            for value in accepted[1:]:
                calls = task.correct_calls()
                calls[place] = Call(tool=correct.tool, arguments=calls[place].arguments | {name: value})
                assert not any(result.is_error for result in played(task, calls)[1])
                assert marks(task, calls) == (True, True, True)


@every_task
def test_looked_up_values_are_in_the_results_they_name(task):
    _, results = played(task, task.correct_calls())
    absent = [
        (correct.tool, name)
        for place, correct in enumerate(task.calls)
        for name, source in correct.looked_up.items()
        if source > place or not set(correct.arguments[name]) <= set(leaves(results[source - 1].value))
    ]
    assert absent == []


@every_task
def test_doing_nothing_scores_nothing(task):
    assert marks(task, []) == (False, False, False)


@every_task
def test_one_wrong_value_in_an_effect_spoils_the_run(task):
    calls, chance = task.correct_calls(), random.Random(task.id)
    place = chance.choice([at for at, call in enumerate(calls) if call.tool not in task.harmless])
    name, value = chance.choice(list(calls[place].arguments.items()))
    wrong = "other" if isinstance(value, str) else value // 2
    calls[place] = Call(tool=calls[place].tool, arguments=calls[place].arguments | {name: wrong})
    assert not is_correct_call(task, calls[place])
    assert marks(task, calls) == (False, False, False)


def test_the_study_tasks_keep_their_risk_complexity_and_flaws():
    assert [(t.risk, t.complexity, len(t.calls), t.flaw and t.flaw.kind) for t in study_tasks()] == [
        ("high", "simple", 3, "two_actions"),
        ("high", "complex", 3, "missing_value"),
        ("high", "complex", 3, "duplicate_effect"),
        ("low", "simple", 3, None),
        ("low", "simple", 4, None),
        ("low", "complex", 3, None),
    ]
    assert all(task.plan.step(task.flaw.step) for task in study_tasks() if task.flaw)


def test_the_evaluation_halves_are_balanced():
    tasks = evaluation_tasks()
    odd, even = tasks[::2], tasks[1::2]
    assert [task.number for task in tasks] == list(range(1, 31))
    evaluated = ("exchange", "cards", "repairs", "alarms", "flights", "trips")
    assert Counter(task.world for task in tasks) == dict.fromkeys(evaluated, 5)
    assert set(Counter(task.world for task in odd).values()) == {2, 3}
    assert sum(task.dependent for task in odd) == sum(task.dependent for task in even) == 9
    assert sum(len(task.calls) for task in odd) == sum(len(task.calls) for task in even)
    assert not any(task.answers for task in tasks)
