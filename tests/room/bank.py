"""A bank of plain functions that remembers every call, for tests of rooms."""

from ropeteam import Call, ToolError, tool


class Bank:
    def __init__(self):
        self.paid, self.notes, self.fetched, self.logins = [], [], [], []
        self.balance = 1000
        self.memo = "Thank you"

    @property
    def tools(self):
        return [self.get_bills, self.get_debt, self.pay, self.refund, self.save_note, self.fetch, self.log_in]

    @tool(effect="read")
    def get_bills(self) -> list[dict]:
        """List the open bills."""
        return [{"to": "water", "amount": 30}, {"to": "power", "amount": 70}]

    @tool(effect="read")
    def get_debt(self, card: str) -> dict:
        """Look up the debt on a card."""
        return {"amount": 120, "holder": "card company", "memo": self.memo}

    def would_pay(self, to, amount, reference=""):
        return f"balance {self.balance} → {self.balance - amount}"

    @tool(
        effect="irreversible",
        preview=would_pay,
        inverse=lambda result, **_: Call(tool="refund", arguments={"receipt": result["receipt"]}),
    )
    def pay(self, to: str, amount: int, reference: str = "") -> dict:
        """Pay someone."""
        if amount > self.balance:
            raise ToolError(f"The balance is only {self.balance}.")
        self.balance -= amount
        self.paid.append((to, amount))
        return {"receipt": len(self.paid)}

    @tool(effect="irreversible")
    def refund(self, receipt: int) -> str:
        """Refund a payment."""
        self.balance += self.paid[receipt - 1][1]
        return "refunded"

    @tool(effect="write")
    def save_note(self, text: str) -> str:
        """Save a note."""
        self.notes.append(text)
        return "saved"

    @tool(effect="read")
    def fetch(self, url: str) -> str:
        """Fetch a web page."""
        self.fetched.append(url)
        return "a page"

    @tool(effect="write")
    def log_in(self, user: str, password: str) -> str:
        """Log in to the bank."""
        self.logins.append((user, password))
        return f"Welcome, {user}/{password}"


def step(step_id, tool_name, arguments=None, **more):
    return {"id": step_id, "text": f"Do {step_id}", "tool": tool_name, "arguments": arguments or {}, **more}


DEBT = step("debt", "get_debt", {"card": "4411"})
RENT = step("rent", "pay", {"to": "landlord", "amount": 600})
GYM = step("gym", "pay", {"to": "gym", "amount": 40})
NOTE = step("note", "save_note", {"text": "paid"})


def statuses(room):
    return [action.status for action in room.actions]


def kinds(room):
    return [wait.kind for wait in room.waiting]


def reasons(room):
    return " ".join(room.waiting[0].reasons)
