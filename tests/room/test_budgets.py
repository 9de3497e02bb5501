"""A room counts what it spends on the model, and pauses at its budget."""

import json

import pytest

import ropeteam
from ropeteam import BadInput, Reply, ScriptedModel
from ropeteam.values.model import Usage
from tests.room.shop import adding, plan_of


def costing(data, cost=0.25):
    return Reply(text=json.dumps(data), usage=Usage(read=90, written=10), cost=cost)


def adding_jam(cost=0.25):
    return ScriptedModel(plan=costing(plan_of("add_item"), cost), arguments=costing(adding("jam"), cost))


def test_usage_adds_up_and_survives_a_restart(shopping):
    usage = ropeteam.show(shopping("Add jam", adding_jam()).id).view.usage
    assert (usage.calls, usage.read, usage.written, usage.cost) == (2, 180, 20, 0.5)


def test_replies_that_could_not_be_used_count_too(shopping):
    room = shopping("Add jam", ScriptedModel(plan=lambda _: costing("nonsense")))
    assert (room.status, room.view.usage.tokens) == ("paused", 200)


@pytest.mark.parametrize(
    ("budget", "cost", "problem"),
    [
        ({"token_budget": 100}, 0.25, "has used 100 tokens"),
        ({"budget": 0.2}, 0.25, "has cost $0.25"),
        ({"budget": 5}, None, "price isn't known"),
    ],
)
def test_a_budget_pauses_the_room_until_it_is_raised(shopping, shop, budget, cost, problem):
    room = shopping("Add jam", adding_jam(cost), **budget).advance()
    assert (room.status, problem in room.problem, shop.added) == ("paused", True, [])
    assert (room.set_budget(tokens=1000).status, shop.added) == ("done", ["jam"])


@pytest.mark.parametrize("budget", [{"budget": 0}, {"budget": float("nan")}, {"token_budget": -1}])
def test_a_budget_is_a_positive_number(shopping, budget):
    with pytest.raises(BadInput, match="The budget"):
        shopping("Add jam", adding_jam(), **budget)


def test_only_the_owner_sets_the_budget(shopping):
    room = shopping("Add jam", adding_jam(), token_budget=100)
    with pytest.raises(BadInput, match="owner"):
        ropeteam.show(room.id, token=room.invite("Ana")).set_budget()
