"""Loops of a plan file over what tools really return."""

import pytest

from ropeteam import ScriptedModel
from tests.room.bank import kinds, reasons, step
from tests.room.shop import prompts_for

ROWS = [{"id": "t1", "late": True}, {"id": "t2", "late": False}, {"id": "t3", "late": True}]


@pytest.fixture
def chased():
    return []


@pytest.fixture
def chase(start, chased):
    def opened(found, *, value="{{item.id}}", for_each="found", when=None, model=None):
        def list_tenants():
            """List the tenants."""
            return found

        def remind(tenant: str) -> str:
            """Remind a tenant."""
            chased.append(tenant)
            return "reminded"

        each = step("each", "remind", {"tenant": value}, for_each=for_each, when=when)
        return start(step("found", "list_tenants"), each, tools=[list_tenants, remind], model=model)

    return opened


def test_a_formula_is_judged_for_each_item(chase, chased):
    model = ScriptedModel()
    assert chase(ROWS, when="item.late == true", model=model).status == "done"
    assert (chased, model.prompts) == (["t1", "t3"], [])


def test_a_condition_in_words_is_judged_for_each_item_and_in_doubt_asks(chase, chased):
    model = ScriptedModel(condition=[{"holds": True}, {"holds": False}, {"holds": None}])
    room = chase(ROWS, when="the item is behind with the rent", model=model)
    assert (chased, room.actions[-1].arguments) == (["t1"], {"tenant": "t3"})
    assert "couldn't tell" in reasons(room)
    assert 'where the item is {"id": "t2"' in prompts_for(model, "condition")[1]


@pytest.mark.parametrize("found", [{"id": "t1", "guests": [{"id": "g1"}, {"id": "g2"}]}, {"id": "t1"}])
def test_one_record_is_one_item(chase, chased, found):
    assert (chase(found).status, chased) == ("done", ["t1"])


def test_a_sentence_has_no_records_to_loop_over(chase, chased):
    room = chase("No tenants found.")
    assert (room.status, chased, "No tenants found." in room.answer) == ("done", [], True)


@pytest.mark.parametrize(("found", "reply"), [("No tenants found.", "no"), ("Ada Obi", "yes")])
def test_a_fixed_plan_asks_whether_a_lone_line_is_an_item_and_loads_no_model(chase, chased, found, reply):
    model = ScriptedModel()
    room = chase(found, value="{{item}}", model=model)
    assert (kinds(room), chased) == (["question"], [])
    assert (room.decide("answer", text=reply).status, model.prompts) == ("done", [])
    assert chased == [found] * (reply == "yes")


def test_a_wrapped_empty_list_is_empty(chase, chased):
    room = chase({"items": [], "total": 0}, value="all", for_each=None, when="found is not empty")
    assert (room.view.progress["each"], chased) == ("skipped", [])
