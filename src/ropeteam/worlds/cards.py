"""Credit cards: debts and bills, paid from a savings or checking card."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated, Any, Literal, get_args

from typing_extensions import TypedDict

from ropeteam.values.errors import ToolError
from ropeteam.worlds.parameters import Amount, Count, Digits, about, cents, one_of, units, written
from ropeteam.worlds.world import Fact, Operation, State, World, entry, today_in, undone_by

AccountKind = Literal["savings", "checking"]
CardNumber = Annotated[Digits, about("Full credit card number")]

_FEWEST_DIGITS = 4
_MOST_DAYS = 365
_ACCOUNT_KINDS = {"6212345678900011": "savings", "6212345678900029": "checking"}
_BILLS = {
    "4980981092312345": (("2026-09-28", "Insurance", 640_00), ("2026-10-09", "Furniture", 1_150_00)),
    "4556737586894411": (("2026-09-20", "Phone", 45_90), ("2026-11-02", "Gym", 120_00)),
    "5105823940177788": (("2026-10-01", "Streaming", 15_99),),
    "5425233430109903": (),
}


class Card(TypedDict):
    card_number: str
    frozen: bool


class Account(TypedDict):
    account_number: str
    balance: float


class Debt(TypedDict):
    debt: float


class Bill(TypedDict):
    due: str
    name: str
    amount: float


class Payment(TypedDict):
    paid: float
    debt_left: float
    balance_left: float


def find_card(state: State, last_digits: Annotated[Digits, about("Digits the card ends in")]) -> Card:
    """Find a credit card's full number from its last digits."""
    for number, card in state["cards"].items():
        if len(last_digits) >= _FEWEST_DIGITS and number.endswith(last_digits):
            return {"card_number": number, "frozen": card["frozen"]}
    endings = ", ".join(number[-_FEWEST_DIGITS:] for number in state["cards"])
    raise ToolError(
        f"'{last_digits}' picks no credit card. Give four digits or more; cards end in {endings}."
    )


def find_account(
    state: State, kind: Annotated[AccountKind, one_of(get_args(AccountKind)), about("Kind of account")]
) -> Account:
    """Find the number and balance of the savings or checking account."""
    number = next(number for number, each in _ACCOUNT_KINDS.items() if each == kind)
    return {"account_number": number, "balance": units(state["balances"][number])}


def get_debt(state: State, card_number: CardNumber) -> Debt:
    """Get the debt now owed on a credit card."""
    return {"debt": units(_card(state, card_number)["debt"])}


def list_bills(
    state: State, card_number: CardNumber, days: Annotated[Count, about("Days ahead")]
) -> list[Bill]:
    """List the bills coming due on a credit card."""
    _card(state, card_number)
    if not 1 <= days <= _MOST_DAYS:
        raise ToolError(f"Give from 1 to {_MOST_DAYS} days.")
    last = (today_in(state) + timedelta(days)).isoformat()
    return [
        {"due": due, "name": name, "amount": units(amount)}
        for due, name, amount in _BILLS[card_number]
        if due <= last
    ]


def pay_card(
    state: State,
    card_number: CardNumber,
    account_number: Annotated[Digits, about("Full number of the account to pay from")],
    amount: Annotated[Amount, about("Amount to pay in USD")],
) -> Payment:
    """Pay a credit card's debt from the savings or checking account."""
    card = _card(state, card_number)
    balance = entry(state["balances"], account_number, "account number", "find_account")
    paid = cents(amount)
    if not card["debt"]:
        raise ToolError("The card has no debt, so there is nothing to pay.")
    if paid > card["debt"]:
        raise ToolError(f"The debt is only {written(card['debt'])}. Pay that or less.")
    if paid > balance:
        raise ToolError(f"The account holds only {written(balance)}. Pay less, or use the other account.")
    card["debt"] -= paid
    state["balances"][account_number] -= paid
    return {"paid": units(paid), "debt_left": units(card["debt"]), "balance_left": units(balance - paid)}


def freeze_card(state: State, card_number: CardNumber) -> Card:
    """Freeze a credit card to block spending."""
    return _set_frozen(state, card_number, frozen=True)


def unfreeze_card(state: State, card_number: CardNumber) -> Card:
    """Unfreeze a credit card to allow spending again."""
    return _set_frozen(state, card_number, frozen=False)


def _card(state: State, card_number: str) -> Any:
    return entry(state["cards"], card_number, "credit card with the full number", "find_card")


def _set_frozen(state: State, card_number: str, *, frozen: bool) -> Card:
    card = _card(state, card_number)
    if card["frozen"] == frozen:
        raise ToolError(f"The card is {'already' if frozen else 'not'} frozen, so nothing needs doing.")
    card["frozen"] = frozen
    return {"card_number": card_number, "frozen": frozen}


def _describe(state: State) -> Iterator[Fact]:
    for number, balance in state["balances"].items():
        yield Fact(_ACCOUNT_KINDS[number], written(balance))
    for number, card in state["cards"].items():
        yield Fact(f"debt on card …{number[-4:]}", written(card["debt"]))
        yield Fact(f"card …{number[-4:]}", "frozen" if card["frozen"] else "active")


CARDS = World(
    name="cards",
    summary="Look up, pay and freeze credit cards.",
    start={
        "balances": {"6212345678900011": 90_325_40, "6212345678900029": 2_140_75},
        "cards": {
            "4980981092312345": {"debt": 12_000_00, "frozen": False},
            "4556737586894411": {"debt": 1_284_60, "frozen": False},
            "5105823940177788": {"debt": 356_15, "frozen": False},
            "5425233430109903": {"debt": 2_730_00, "frozen": True},
        },
    },
    operations=(
        Operation(find_card, "read"),
        Operation(find_account, "read"),
        Operation(get_debt, "read"),
        Operation(list_bills, "read"),
        Operation(pay_card, "irreversible"),
        Operation(freeze_card, "write", inverse=undone_by("unfreeze_card", "card_number")),
        Operation(unfreeze_card, "write", inverse=undone_by("freeze_card", "card_number")),
    ),
    describe=_describe,
)
