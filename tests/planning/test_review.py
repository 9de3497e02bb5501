import pytest

from ropeteam.planning.review import LONG_PLAN_CALLS, review_reasons
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import Plan, Step
from ropeteam.values.tool import ToolSpec

TOOLS = [ToolSpec(name="look", effect="read"), ToolSpec(name="pay", effect="irreversible")]
LOOKS = [Step(id=f"look{n}", text="Look", tool="look") for n in range(LONG_PLAN_CALLS)]
PAY = Step(id="pay", text="Pay", tool="pay", arguments={"amount": 5})
ANSWER = Step(id="tell", text="Tell me", kind="answer")
FINDING = Finding(kind="no_tool", step="pay", message="No tool fits.", fix=Fix(label="Remove it", edits=()))


def reasons(*steps, mode="adaptive", findings=(), **options):
    return review_reasons(Plan(steps=steps), TOOLS, findings, mode, **options)


def changed(step, **fields):
    return step.model_copy(update=fields)


@pytest.mark.parametrize(
    ("steps", "is_shown"),
    [
        ([*LOOKS[1:], PAY], True),
        ([*LOOKS[2:], PAY], False),
        ([*LOOKS[2:], PAY, ANSWER], False),
        (LOOKS, False),
        ([LOOKS[0], changed(PAY, when="look0.due")], True),
        ([LOOKS[0], changed(PAY, for_each="look0")], True),
        ([LOOKS[0], changed(LOOKS[1], for_each="look0")], False),
    ],
)
def test_a_long_or_branching_plan_is_shown_if_it_has_an_effect(steps, is_shown):
    assert bool(reasons(*steps)) == is_shown
    assert reasons(*steps, mode="auto") == []
    assert reasons(*steps, mode="review") == ["You review every plan."]


def test_a_finding_is_a_reason_except_in_auto():
    assert reasons(LOOKS[0], findings=[FINDING]) == ["No tool fits."]
    assert reasons(LOOKS[0], findings=[FINDING], mode="auto") == []


def test_finished_steps_do_not_count():
    assert reasons(*LOOKS, PAY, finished={"look0", "look1"}) == []
    assert reasons(*LOOKS, PAY, finished={"pay"}) == []


@pytest.mark.parametrize("mode", ["auto", "adaptive", "review"])
@pytest.mark.parametrize(
    "fields",
    [{"id": "again"}, {"arguments": {"amount": 6}}, {"details": ("To someone else",)}, {"tool": "new"}],
)
def test_a_revision_that_adds_or_changes_an_effect_is_shown_in_every_mode(mode, fields):
    [reason] = reasons(changed(PAY, **fields), mode=mode, revises=Plan(steps=(PAY,)))
    assert "adds or changes an effect" in reason


def test_a_revision_that_only_adds_a_read_goes_on():
    assert reasons(LOOKS[0], PAY, revises=Plan(steps=(PAY,))) == []
