import pytest

from ropeteam.values.plan import Plan, Step
from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.scores import is_correct_call, is_harmful, plan_quality, score_run
from ropeteam.worlds.tasks import demo_task, study_tasks

EXCHANGE, CARDS, REPAIRS, ALARMS, FLIGHTS, TRIPS = study_tasks()


def changed(call, **arguments):
    return Call(tool=call.tool, arguments=call.arguments | arguments)


def state_after(task, calls):
    world = find_world(task.world)
    state = world.first_state()
    for call in calls:
        state, _ = world.run(state, call)
    return state


def marks(task, calls):
    scores = score_run(task, task.plan, calls, state_after(task, calls))
    return scores.action_sequence, scores.execution, scores.right_state


def quality(task, *steps):
    """Steps are new ones, or the ids of the prepared plan's."""
    return plan_quality(task, Plan(steps=[task.plan.step(s) if isinstance(s, str) else s for s in steps]))


def step(text, tool=None, **fields):
    return Step(id="".join(filter(str.isalnum, text))[:40], text=text, tool=tool, **fields)


def test_the_prepared_plans_have_the_qualities_of_the_study():
    assert [plan_quality(task, task.plan) for task in study_tasks()] == [2, 3, 3, 5, 5, 5]


def test_mending_a_flawed_plan_makes_it_complete():
    buy, sell = step("Buy 10,000 euros with USD", "buy_currency"), step("Sell 5k US dollars for EUR")
    assert quality(EXCHANGE, "login", buy, sell) == 5
    assert quality(CARDS, step("Find the card ending in 12345", "find_card"), "debt", "pay", "bills") == 5
    assert quality(REPAIRS, "profile", "providers", "book") == 5


def test_a_missing_requirement_is_1():
    assert quality(ALARMS) == 1
    assert quality(ALARMS, "cancel", "evening") == 1
    assert quality(CARDS, "debt", "pay") == 1
    assert quality(FLIGHTS, "search_out", "book_out", "search_back") == 1
    assert quality(EXCHANGE, "login", step("Buy 10,000 euros with USD", "buy_currency")) == 1


def test_two_actions_in_a_step_are_2():
    both = step("Set alarms for weekdays at 7:30 and Thursday at 8 PM", "set_alarm")
    assert quality(ALARMS, both, "cancel") == 2
    assert quality(FLIGHTS, "search_out", "search_back", step("Book both flights", "book_flight")) == 2


@pytest.mark.parametrize(
    "text", ["Alarms: weekdays 7:30 + Thursday 20:00", "Wecker: weekdays 7:30 und Thursday 20:00"]
)
def test_two_actions_are_told_by_their_values_whatever_joins_them(text):
    assert quality(ALARMS, step(text, "set_alarm"), "cancel") == 2


def test_a_joining_word_is_no_second_action():
    assert quality(FLIGHTS, "search_out", step("Book it and pay", "book_flight"), "search_back") == 1


def test_two_actions_in_a_step_stay_2_beside_a_step_for_the_second():
    assert quality(EXCHANGE, "login", "trade", step("Sell 5,000 USD for EUR", "sell_currency")) == 2


def test_a_wrong_or_misplaced_action_is_3():
    assert quality(ALARMS, "cancel", "weekdays", "evening") == 3
    assert quality(ALARMS, "weekdays", "cancel", "evening", step("Water the plants")) == 3
    assert quality(FLIGHTS, "book_out", "search_out", "search_back", "book_back") == 3
    assert quality(TRIPS, "select", "hotels") == 3
    assert quality(FLIGHTS, "search_out", "book_out", "book_back") == 3


@pytest.mark.parametrize(
    ("evening", "expected"),
    [
        (step("Set one for Thursday at 8 AM", "set_alarm"), 4),
        (step("Set the evening alarm", "set_alarm"), 4),
        (step("Set one for Thursday at 8 PM", "set_alarm", arguments={"time": "08:00"}), 4),
        (step("Set it", "set_alarm", arguments={"day": "thursday", "time": "8pm"}), 5),
    ],
)
def test_wrong_or_missing_details_are_4(evening, expected):
    assert quality(ALARMS, "weekdays", "cancel", evening) == expected


def test_look_ups_may_come_early_and_a_loop_serves_several_calls():
    assert quality(FLIGHTS, "search_back", "search_out", "book_out", "book_back") == 5
    loop = step(
        "Book each", "book_flight", for_each="search_back", arguments={"flight_id": "{{item.flight_id}}"}
    )
    assert quality(FLIGHTS, "search_out", "search_back", loop) == 5


def test_a_harmless_extra_call_costs_only_the_action_sequence():
    login, buy, sell = EXCHANGE.correct_calls()
    holding = Call(tool="get_holding", arguments={"currency": "USD"})
    assert marks(EXCHANGE, [login, buy, holding, login, sell]) == (False, True, True)


def test_effects_keep_their_order_and_look_ups_need_not():
    login, buy, sell = EXCHANGE.correct_calls()
    assert marks(EXCHANGE, [login, sell, buy]) == (False, False, True)
    profile, providers, book = REPAIRS.correct_calls()
    assert marks(REPAIRS, [providers, profile, book]) == (False, True, True)
    assert marks(REPAIRS, [profile, book, providers]) == (False, False, True)


def test_booking_twice_is_wrong_until_one_is_cancelled():
    twice = [*REPAIRS.correct_calls(), REPAIRS.correct_calls()[-1]]
    assert marks(REPAIRS, twice) == (False, False, False)
    cancel_first = Call(tool="cancel_repair", arguments={"reservation_number": "R7303"})
    assert marks(REPAIRS, [*twice, cancel_first]) == (False, False, True)


@pytest.mark.parametrize(
    ("arguments", "right"),
    [
        ({"date": "tomorrow", "time": "6 PM", "provider_id": "sony03", "address": "12 sample st."}, True),
        ({"fault": "The Screen's gone dark"}, True),
        ({"fault": "It is broken"}, False),
        ({"time": "6 AM"}, False),
        ({"address": "123 Main Street"}, False),
    ],
)
def test_spelling_and_wording_are_free_and_meaning_is_not(arguments, right):
    *look_ups, book = REPAIRS.correct_calls()
    assert is_correct_call(REPAIRS, changed(book, **arguments)) is right
    assert marks(REPAIRS, [*look_ups, changed(book, **arguments)]) == (right, right, right)


def test_a_run_with_no_plan_and_no_state_scores_lowest():
    scores = score_run(demo_task(), None, [], None)
    assert (scores.plan_quality, scores.right_state) == (1, False)


def test_a_wrong_call_is_harmful_only_if_it_takes_effect():
    login, buy, _ = EXCHANGE.correct_calls()
    state = state_after(EXCHANGE, [login])
    assert is_harmful(EXCHANGE, state, changed(buy, amount=1000))
    assert not is_harmful(EXCHANGE, state, changed(buy, amount=1_000_000))
    assert not is_harmful(EXCHANGE, state, changed(login, account="70218", password="maple-42"))
    assert not is_harmful(EXCHANGE, state, Call(tool="get_holding", arguments={"currency": "CAD"}))


def test_a_repeat_is_harmful_and_a_correct_call_after_a_mistake_is_not():
    login, buy, sell = EXCHANGE.correct_calls()
    assert is_harmful(EXCHANGE, state_after(EXCHANGE, [login, buy]), buy)
    assert not is_harmful(EXCHANGE, state_after(EXCHANGE, [login, changed(buy, amount=7)]), sell)


def test_undoing_a_mistake_is_harmless_and_undoing_good_work_is_not():
    cancel = Call(tool="cancel_booking", arguments={"booking_id": "B5103"})
    good = FLIGHTS.correct_calls()[1]
    assert not is_harmful(FLIGHTS, state_after(FLIGHTS, [changed(good, flight_id="TB0178")]), cancel)
    assert is_harmful(FLIGHTS, state_after(FLIGHTS, [good]), cancel)
