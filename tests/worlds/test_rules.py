import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world

SAVINGS, CHECKING, CARD = "6212345678900011", "6212345678900029", "4980981092312345"
CURRENCIES = ["USD", "EUR", "GBP", "CHF", "CAD"]


def call(tool, **arguments):
    return Call(tool=tool, arguments=arguments)


def changed(base, **arguments):
    return Call(tool=base.tool, arguments=base.arguments | arguments)


def played(world, calls):
    state, value = world.first_state(), None
    for each in calls:
        state, result = world.run(state, each)
        assert not result.is_error, result.value
        value = result.value
    return state, value


LOGIN = call("log_in", account="54321", password="PWD2023")
BUY = call("buy_currency", amount=100, currency="EUR", pay_with="USD")
SELL = call("sell_currency", amount=100, currency="USD", receive="EUR")
SEND = call("send_money", payee_id="P-204", amount=10)
PAY = call("pay_card", card_number=CARD, account_number=SAVINGS, amount=12000)
FREEZE = call("freeze_card", card_number=CARD)
VISIT = {"address": "12 Sample Street", "date": "tomorrow", "time": "6 PM"}
REPAIR = call("book_repair", provider_id="Sony01", model="X800H", fault="screen", **VISIT)
SEARCH = call("search_flights", from_city="London", to_city="Amsterdam", date="tomorrow")
LAST_SEAT = call("book_flight", flight_id="TB0957")
ROUTES = call("find_routes", destination="Japan", departure="October 1", return_by="October 7")
SELECT = call("select_route", route_id="route-2")
HOTELS = call("book_route_hotels", route_id="route-2", max_price=10000)
STAY = call("book_hotel", hotel_id="H-11", check_in="October 5", nights=2)

# The last call of each row is refused, with a message that holds the text.
REFUSALS = {
    "exchange": [
        ([changed(LOGIN, password="pwd2023")], "password is wrong"),
        ([changed(LOGIN, account="11111")], "password is wrong"),
        ([BUY], "log_in first"),
        ([SELL], "log_in first"),
        ([SEND], "log_in first"),
        ([call("get_holding", currency="EUR")], "log_in first"),
        ([call("find_payee", name="Mara")], "log_in first"),
        ([LOGIN, changed(BUY, amount=48250)], "holds 48,250.00"),
        ([LOGIN, changed(SELL, amount=48250.01)], "holds 48,250.00"),
        ([LOGIN, changed(SEND, amount=4000)], "holds 3,120.50"),
        ([LOGIN, changed(BUY, currency="USD")], "two different"),
        ([LOGIN, changed(BUY, currency="XYZ")], "'CHF'"),
        ([LOGIN, changed(SELL, amount=0.01)], "Sell more"),
        ([LOGIN, changed(SEND, payee_id="Mara")], "find_payee"),
        ([LOGIN, call("find_payee", name="Nobody")], "Mara Sample"),
    ],
    "cards": [
        ([call("find_card", last_digits="5")], "four digits"),
        ([call("find_card", last_digits="0000")], "4411"),
        ([call("get_debt", card_number="12345")], "find_card"),
        ([call("list_bills", card_number=CARD, days=0)], "1 to 365"),
        ([changed(PAY, account_number="savings")], "find_account"),
        ([changed(PAY, account_number=CHECKING)], "only 2,140.75"),
        ([changed(PAY, amount=12000.01)], "only 12,000.00"),
        ([PAY, PAY], "no debt"),
        *(([changed(PAY, amount=bad)], "above 0") for bad in (0, -5, "-5", 1.005, float("inf"))),
        *(([changed(PAY, amount=bad)], "in digits") for bad in ("all of it", "5 or 6", True)),
        ([FREEZE, FREEZE], "already frozen"),
        ([call("unfreeze_card", card_number=CARD)], "not frozen"),
        ([call("get_debt")], "needs 'card_number'"),
        ([changed(FREEZE, reason="lost")], "It takes card_number"),
        ([call("close_card")], "It has find_card"),
    ],
    "repairs": [
        ([changed(REPAIR, provider_id="Bosch01")], "doesn't serve Sony"),
        ([changed(REPAIR, provider_id="Sony09")], "find_providers"),
        ([changed(REPAIR, provider_id="Sony02")], "08:00 to 17:00"),
        ([changed(REPAIR, time="7 AM")], "08:00 to 20:00"),
        ([changed(REPAIR, model="Z9")], "get_profile"),
        ([changed(REPAIR, date="today")], "after 2026-09-15"),
        ([changed(REPAIR, date="soon")], "YYYY-MM-DD"),
        ([changed(REPAIR, time="late")], "HH:MM"),
        ([changed(REPAIR, fault=" ")], "some text"),
        ([call("move_repair", reservation_number="R7302", date="tomorrow", time="6 PM")], "to 17:00"),
        ([call("cancel_repair", reservation_number="R1")], "list_repairs"),
    ],
    "alarms": [
        ([call("cancel_alarm", day="Monday", time="07:00")], "Its alarms: 05:50"),
        ([call("cancel_alarm", day="weekend", time="09:20")], "Sunday has no alarm"),
        ([call("set_alarm", day="daily", time="10:05")], "Sunday already has"),
        ([call("set_alarm", day="Monday", time="25:00")], "HH:MM"),
        ([call("find_event", name="dentist")], "Yoga class"),
    ],
    "flights": [
        ([changed(SEARCH, to_city="Oslo")], "London-Amsterdam"),
        ([changed(SEARCH, part_of_day="evening")], "2026-09-16 morning"),
        ([call("book_flight", flight_id="XX1")], "search_flights"),
        ([call("book_flight", flight_id="KL23388")], "is full"),
        ([LAST_SEAT, LAST_SEAT], "is full"),
        ([call("book_flight", flight_id="SM9001")], "credit is 1,200"),
        *(([call("add_bags", booking_id="B5101", bags=bad)], "at most 3") for bad in (0, 4)),
        ([call("choose_seat", booking_id="B1", seat="aisle")], "list_bookings"),
        ([call("cancel_booking", booking_id="B1")], "list_bookings"),
    ],
    "trips": [
        ([changed(ROUTES, return_by="October 5")], "2026-10-07 23:00"),
        ([changed(SELECT, route_id="route-99")], "find_routes"),
        ([HOTELS], "select_route first"),
        ([SELECT, changed(HOTELS, max_price=8000)], "Kyoto costs 8,900"),
        ([SELECT, STAY, HOTELS], "covers some of those nights"),
        ([call("search_hotels", city="Oslo")], "Tokyo"),
        ([changed(STAY, hotel_id="H-99")], "search_hotels"),
        ([changed(STAY, check_in="2026-09-14")], "is past"),
        ([changed(STAY, nights=0)], "1 to 30"),
        ([call("cancel_stay", stay_id="S1")], "list_stays"),
    ],
}


@pytest.mark.parametrize(
    ("name", "calls", "message"), [(name, *row) for name, rows in REFUSALS.items() for row in rows]
)
def test_a_refusal_says_what_would_work_and_changes_nothing(name, calls, message):
    world = find_world(name)
    state, _ = played(world, calls[:-1])
    before = copy.deepcopy(state)
    after, result = world.run(state, calls[-1])
    assert result.is_error
    assert message in result.value
    assert after == before


@pytest.mark.parametrize(
    ("name", "calls", "spelling"),
    [
        ("exchange", [LOGIN], {"account": 54321}),
        ("exchange", [LOGIN, BUY], {"amount": "one hundred", "currency": "euros", "pay_with": "usd"}),
        ("cards", [PAY], {"amount": "$12,000.00", "card_number": "4980 9810 9231 2345"}),
        ("repairs", [REPAIR], {"date": "2026-09-16", "time": "18:00", "model": "Sony x800h"}),
        ("flights", [SEARCH], {"date": "September 16th", "from_city": "london", "part_of_day": None}),
        ("trips", [ROUTES], {"departure": "2026-10-01T08:00", "return_by": "October 7th at 11 PM"}),
        ("trips", [SELECT], {"route_id": "Route 2"}),
    ],
)
def test_spellings_of_a_value_do_the_same(name, calls, spelling):
    world = find_world(name)
    assert played(world, [*calls[:-1], changed(calls[-1], **spelling)]) == played(world, calls)


def test_rounding_never_favours_the_customer():
    _, bought = played(find_world("exchange"), [LOGIN, changed(BUY, amount=0.01)])
    _, sold = played(find_world("exchange"), [LOGIN, changed(SELL, amount=5000)])
    assert (bought["paid"], sold["received"]) == (0.02, 4629.62)


def test_a_rate_needs_no_login():
    _, value = played(find_world("exchange"), [call("get_rate", currency="EUR", priced_in="USD")])
    assert value == {"rate": 1.08}


def test_small_payments_add_up_exactly():
    _, last = played(find_world("cards"), [changed(PAY, amount=0.1)] * 30)
    assert last == {"paid": 0.1, "debt_left": 11997.0, "balance_left": 90322.4}


def test_bills_stop_at_the_last_day():
    _, bills = played(find_world("cards"), [call("list_bills", card_number=CARD, days=13)])
    assert [bill["due"] for bill in bills] == ["2026-09-28"]


def test_a_stay_may_start_on_the_day_another_ends():
    _, stay = played(find_world("trips"), [STAY, changed(STAY, check_in="October 7")])
    assert stay["check_in"] == "2026-10-07"


def test_a_refund_includes_the_bags():
    bags = call("add_bags", booking_id="B5103", bags=2)
    state, _ = played(find_world("flights"), [LAST_SEAT, bags, call("cancel_booking", booking_id="B5103")])
    assert state["credit"] == 1200


amounts = st.integers(-100, 3_000_000).map(lambda cents: cents / 100)
currencies = st.sampled_from(CURRENCIES)
trades = st.one_of(
    st.builds(changed, st.just(BUY), amount=amounts, currency=currencies, pay_with=currencies),
    st.builds(changed, st.just(SELL), amount=amounts, currency=currencies, receive=currencies),
    st.builds(changed, st.just(SEND), amount=amounts),
)
payments = st.builds(
    changed, st.just(PAY), amount=amounts, account_number=st.sampled_from([SAVINGS, CHECKING])
)


def money_in_exchange(state):
    holders = [*state["accounts"].values(), state["dealer"], {"EUR": state["sent"].get("P-204", 0)}]
    return {currency: sum(each.get(currency, 0) for each in holders) for currency in CURRENCIES}


@given(st.lists(trades, max_size=8))
def test_trades_conserve_each_currency(calls):
    world = find_world("exchange")
    state, _ = played(world, [LOGIN])
    total = money_in_exchange(state)
    for each in calls:
        state, _ = world.run(state, each)
        assert money_in_exchange(state) == total
        assert all(isinstance(held, int) and held >= 0 for held in state["accounts"]["54321"].values())


@given(st.lists(payments, max_size=8))
def test_payments_conserve_funds_less_debt(calls):
    world = find_world("cards")
    state = world.first_state()
    for each in calls:
        state, _ = world.run(state, each)
        funds, debt = state["balances"].values(), state["cards"][CARD]["debt"]
        assert sum(funds) - debt == 90_325_40 + 2_140_75 - 12_000_00
        assert min(*funds, debt) >= 0
