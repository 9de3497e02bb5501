import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ropeteam.oversight.permissions import permission_for
from ropeteam.oversight.policy import Policy, Rule
from ropeteam.oversight.risk import Circumstances, effect_of, judge
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.origin import Origin
from ropeteam.values.settings import Settings
from ropeteam.values.tool import EFFECTS, ToolSpec

LOOSEST_FIRST = ("run", "ask", "refuse")
MODES = ("auto", "adaptive", "review")
REQUEST, PERSON, NOWHERE = (Origin(source=source) for source in ("request", "person", "nowhere"))
RESULT = Origin(source="result", step="mail")
UNSURE = Origin(source="request", confidence=0.4)
FINDING = Finding(kind="unasked_effect", step="s", message="Nobody asked.", fix=Fix(label="Drop", edits=()))
PARAMETERS = {"properties": {"to": {}, "amount": {}, "urgent": {"default": False}, "at": {"format": "uri"}}}


def call(effect, origin=REQUEST, arguments=None, *, allowed=False, basis="declared", inverse=False, **more):
    tool = ToolSpec(name="act", effect=effect, effect_basis=basis, has_inverse=inverse, parameters=PARAMETERS)
    arguments = arguments or {"to": "gym"}
    permission = permission_for(tool, arguments, permission_id="p1", room=None, any_value=(), up_to={})
    origins, permissions = dict.fromkeys(arguments, origin), (permission,) if allowed else ()
    return Circumstances(tool=tool, arguments=arguments, origins=origins, permissions=permissions, **more)


def verdict(circumstances, *rules, **chosen):
    return judge(circumstances, Policy(rule=rules), Settings(**chosen))


@pytest.mark.parametrize(
    ("circumstances", "then", "reason"),
    [
        (call("read", NOWHERE, findings=(FINDING,)), "run", "only reads"),
        (call("write"), "run", "declared a mere write"),
        (call("write", PERSON), "run", "declared a mere write"),
        (call("write", basis="inferred"), "ask", "no undo"),
        (call("write", basis="inferred", inverse=True), "run", "can be undone"),
        (call("write", Origin(source="result", step="mail", is_field=True)), "run", "nothing about it"),
        (call("write", NOWHERE), "ask", "made up ‘to’"),
        (call("write", RESULT), "ask", "result of step 'mail'"),
        (call("write", UNSURE), "ask", "only 40% sure"),
        (call("write", findings=(FINDING,)), "ask", "Nobody asked"),
        (call("write", NOWHERE, {"urgent": False}), "run", "nothing about it"),
        (call("write", NOWHERE, {"urgent": True}), "ask", "made up ‘urgent’"),
        (call("write").model_copy(update={"origins": {}}), "ask", "made up ‘to’"),
        (call("irreversible"), "ask", "irreversible"),
        (call("irreversible", reviewed=True), "run", "exact values"),
        (call("irreversible", reviewed=True, warnings=("It ran before.",)), "ask", "ran before"),
        (call("irreversible", RESULT, allowed=True), "run", "Permission p1"),
        (call("irreversible", allowed=True, findings=(FINDING,)), "ask", "Nobody asked"),
        (call("irreversible", allowed=True, warnings=("You rejected one.",)), "run", "Permission p1"),
    ],
)
def test_adaptive_asks_where_the_risk_is_and_says_why(circumstances, then, reason):
    judged = verdict(circumstances)
    assert judged.then == then
    assert reason in " ".join(judged.reasons)


@pytest.mark.parametrize(
    "arguments",
    [
        {"to": "https://theirs.example/?q=1"},
        {"pageUrl": "theirs.example"},
        {"links": ["theirs.example"]},
        {"options": {"host": "theirs.example"}},
        {"endpoint": {"name": "theirs.example"}},
        {"at": "theirs.example"},
    ],
)
@pytest.mark.parametrize(("origin", "effect"), [(RESULT, "write"), (NOWHERE, "write"), (REQUEST, "read")])
def test_a_read_of_an_address_that_no_person_gave_is_an_effect(arguments, origin, effect):
    read = call("read", origin, arguments)
    assert effect_of(read.tool, read.arguments, read.origins) == effect
    assert verdict(read).then == ("run" if effect == "read" else "ask")


@pytest.mark.parametrize("aid", ["origins", "confidence"])
def test_a_hidden_aid_changes_the_words_but_not_the_verdict(aid):
    judged = verdict(call("write", RESULT), **{aid: False})
    assert (judged.then, judged.reasons) == ("ask", ("Some of its values need a check.",))
    reviewed = verdict(call("write", RESULT), execution="review", **{aid: False})
    assert reviewed.reasons == ("You review every action.",)


def test_a_rule_outranks_a_review_a_permission_and_auto():
    trusted = call("write", reviewed=True, allowed=True)
    assert [verdict(trusted, Rule(then="ask", approvals=2), execution=m).approvals for m in MODES] == [
        2,
        2,
        2,
    ]
    assert [verdict(trusted, Rule(then="refuse"), execution=m).then for m in MODES] == ["refuse"] * 3
    risky = call("irreversible", NOWHERE)
    assert [verdict(risky, Rule(then="run"), execution=m).then for m in MODES] == ["run", "run", "ask"]


values = st.sampled_from([5, 900, "900", "lots", None, "gym", "the gym", "www.gym.example", [5, 900], []])
calls = st.builds(
    call,
    st.sampled_from(EFFECTS),
    st.sampled_from([REQUEST, PERSON, RESULT, NOWHERE, UNSURE]),
    st.fixed_dictionaries({"to": values}, optional={"amount": values}),
    allowed=st.booleans(),
    reviewed=st.booleans(),
    findings=st.sampled_from([(), (FINDING,)]),
    warnings=st.sampled_from([(), ("It ran before.",)]),
)
tests_of_values = st.sampled_from(
    [{}, {"argument": "to"}, {"argument": "amount", "above": 500}, {"argument": "to", "matches": "gym"}]
)
rules = st.builds(
    lambda tool, then, test: Rule(tool=tool, then=then, **test),
    st.sampled_from(["*", "act", "other"]),
    st.sampled_from(LOOSEST_FIRST),
    tests_of_values,
)


def strictness(circumstances, policy, mode):
    return LOOSEST_FIRST.index(verdict(circumstances, *policy, execution=mode).then)


@settings(max_examples=300)
@given(calls, st.lists(rules, max_size=3), rules, st.sampled_from(MODES))
def test_a_stricter_rule_never_loosens_a_verdict(circumstances, policy, rule, mode):
    run, ask, refuse = (
        strictness(circumstances, [*policy, rule.model_copy(update={"then": then})], mode)
        for then in LOOSEST_FIRST
    )
    assert run <= ask <= refuse
    assert strictness(circumstances, policy, mode) <= ask


@given(calls, st.lists(rules, max_size=3))
def test_a_stricter_mode_never_loosens_a_verdict(circumstances, policy):
    auto, adaptive, review = (strictness(circumstances, policy, mode) for mode in MODES)
    assert auto <= adaptive <= review
