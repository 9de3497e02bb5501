"""Currency exchange: an account with several currencies, behind a login."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any, Literal, get_args

from typing_extensions import TypedDict

from ropeteam.values.errors import ToolError
from ropeteam.worlds.parameters import Amount, Code, Digits, Text, about, cents, one_of, units, written
from ropeteam.worlds.world import Fact, Operation, State, World, entry

_Currency = Literal["USD", "EUR", "GBP", "CHF", "CAD"]
Currency = Annotated[_Currency, one_of(get_args(_Currency))]

_PASSWORDS = {"54321": "PWD2023", "70218": "maple-42", "33907": "Otter!88"}
_US_CENTS = {"USD": 100, "EUR": 108, "GBP": 127, "CHF": 112, "CAD": 74}
_PAYEES = {
    "P-204": ("Mara Sample", "EUR"),
    "P-317": ("Theo Placeholder", "GBP"),
    "P-452": ("Example Lettings", "CHF"),
    "P-568": ("Noor Testcase", "CAD"),
}


class Session(TypedDict):
    account: str
    logged_in: bool


class Holding(TypedDict):
    currency: str
    amount: float


class Rate(TypedDict):
    rate: float


class Trade(TypedDict):
    paid: float
    paid_currency: str
    received: float
    received_currency: str


class Payee(TypedDict):
    payee_id: str
    name: str
    currency: str


class Transfer(TypedDict):
    payee_id: str
    amount: float
    currency: str


def log_in(
    state: State,
    account: Annotated[Digits, about("Account ID")],
    password: Annotated[Text, about("Password")],
) -> Session:
    """Log in to a currency account."""
    if _PASSWORDS.get(account) != password:
        raise ToolError("The account ID or the password is wrong. Check both.")
    state["logged_in"] = account
    return {"account": account, "logged_in": True}


def get_holding(state: State, currency: Annotated[Currency, about("Currency to check")]) -> Holding:
    """Get the account's balance in one currency."""
    return {"currency": currency, "amount": units(_holdings(state)[currency])}


def get_rate(
    state: State,
    currency: Annotated[Currency, about("Currency to price")],
    priced_in: Annotated[Currency, about("Currency of the price")],
) -> Rate:
    """Get the exchange rate between two currencies."""
    return {"rate": round(float(_rate(currency, priced_in)), 4)}


def buy_currency(
    state: State,
    amount: Annotated[Amount, about("Amount to buy")],
    currency: Annotated[Currency, about("Currency to buy")],
    pay_with: Annotated[Currency, about("Currency to pay with")],
) -> Trade:
    """Buy an amount of a currency, paying with another."""
    bought = cents(amount)
    return _trade(state, math.ceil(bought * _rate(currency, pay_with)), pay_with, bought, currency)


def sell_currency(
    state: State,
    amount: Annotated[Amount, about("Amount to sell")],
    currency: Annotated[Currency, about("Currency to sell")],
    receive: Annotated[Currency, about("Currency to get for it")],
) -> Trade:
    """Sell an amount of a currency, converting it into another."""
    sold = cents(amount)
    return _trade(state, sold, currency, math.floor(sold * _rate(currency, receive)), receive)


def find_payee(state: State, name: Annotated[Text, about("Payee's name")]) -> Payee:
    """Find a saved payee by name."""
    _holdings(state)
    wanted = set(name.casefold().split())
    for payee_id, (full_name, currency) in _PAYEES.items():
        if wanted <= set(full_name.casefold().split()):
            return {"payee_id": payee_id, "name": full_name, "currency": currency}
    raise ToolError(
        f"No payee is named '{name}'. There are {', '.join(each for each, _ in _PAYEES.values())}."
    )


def send_money(
    state: State,
    payee_id: Annotated[Code, about("Payee's ID")],
    amount: Annotated[Amount, about("Amount to send")],
) -> Transfer:
    """Send money to a saved payee, in the payee's currency."""
    _, currency = entry(_PAYEES, payee_id, "payee ID", "find_payee")
    sent = cents(amount)
    _withdraw(state, sent, currency)
    state["sent"][payee_id] = state["sent"].get(payee_id, 0) + sent
    return {"payee_id": payee_id, "amount": units(sent), "currency": currency}


def _holdings(state: State) -> Any:
    if state["logged_in"] is None:
        raise ToolError("Nobody is logged in. Call log_in first.")
    return state["accounts"][state["logged_in"]]


def _rate(currency: str, priced_in: str) -> Fraction:
    if currency == priced_in:
        raise ToolError(f"Both currencies are {currency}. Give two different ones.")
    return Fraction(_US_CENTS[currency], _US_CENTS[priced_in])


def _withdraw(state: State, amount: int, currency: str) -> None:
    held = _holdings(state)[currency]
    if amount > held:
        raise ToolError(
            f"That takes {written(amount)} {currency} and the account holds {written(held)}. "
            f"Use less, or buy {currency} first."
        )
    _holdings(state)[currency] -= amount


def _trade(state: State, paid: int, paid_in: str, received: int, received_in: str) -> Trade:
    _withdraw(state, paid, paid_in)
    if not received:
        raise ToolError(f"That is worth less than 0.01 {received_in}. Sell more.")
    _holdings(state)[received_in] += received
    state["dealer"][paid_in] += paid
    state["dealer"][received_in] -= received
    return {
        "paid": units(paid),
        "paid_currency": paid_in,
        "received": units(received),
        "received_currency": received_in,
    }


def _describe(state: State) -> Iterator[Fact]:
    if state["logged_in"]:
        yield Fact("logged in to account", state["logged_in"], matters=False)
    for account, holdings in state["accounts"].items():
        for currency, held in holdings.items():
            yield Fact(f"{currency} in account {account}", written(held))
    for payee_id, sent in state["sent"].items():
        name, currency = _PAYEES[payee_id]
        yield Fact(f"sent to {name}", f"{written(sent)} {currency}")


EXCHANGE = World(
    name="exchange",
    summary="Buy, sell and send currencies from an account behind a login.",
    start={
        "logged_in": None,
        "accounts": {
            "54321": {"USD": 48_250_00, "EUR": 3_120_50, "GBP": 860_25, "CHF": 0, "CAD": 1_475_00},
            "70218": {"USD": 9_400_00, "EUR": 2_210_00, "GBP": 1_530_75, "CHF": 640_40, "CAD": 0},
            "33907": {"USD": 15_780_90, "EUR": 415_60, "GBP": 0, "CHF": 2_900_00, "CAD": 382_15},
        },
        "dealer": dict.fromkeys(_US_CENTS, 0),
        "sent": {},
    },
    operations=(
        Operation(log_in, "write", secrets=("password",)),
        Operation(get_holding, "read", requires=("log_in",)),
        Operation(get_rate, "read"),
        Operation(buy_currency, "irreversible", requires=("log_in",)),
        Operation(sell_currency, "irreversible", requires=("log_in",)),
        Operation(find_payee, "read", requires=("log_in",), free_text=("name",)),
        Operation(send_money, "irreversible", requires=("log_in",)),
    ),
    describe=_describe,
)
