"""What a scripted model says to pay three cards in one step, with the tools of `conftest.py`."""

REQUEST = "Pay 10 to card 1, 20 to card 2 and 30 to card 3"
OPTIONS = ("--planning", "auto", "--hide", "findings")
PAYING = {"steps": [{"tool": "pay_card", "text": "Pay the cards"}]}
THREE_CALLS = {
    "calls": [{"card": str(number), "amount": 10 * number} for number in (1, 2, 3)],
    "formulas": ["30 > 20 = true"],
}
