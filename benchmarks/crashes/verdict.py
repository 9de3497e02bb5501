"""What a trace says: where each kill landed, and what went wrong."""

from collections import Counter

from benchmarks.crashes.trace import PAYEES, REJECTED

WINDOWS = {
    "launched": "starting up and recovering",
    "asked": "decision given, not yet acknowledged",
    "acknowledged": "acknowledged, call not yet at the bank",
    "received": "in the bank, before the effect",
    "paid": "in the bank, after the effect",
    "answered": "answered, result not yet recorded",
    "recorded": "between a result and the next question",
}
"""By the last mark before the kill."""


def judged(trace: list[tuple[str, ...]]) -> dict:
    landed, acknowledged, asked_again, last = Counter(), set(), set(), "launched"
    for what, about in trace:
        if what == "killed":
            landed[last] += 1
        elif what == "acknowledged":
            acknowledged.add(about)
        elif what == "asked" and about in acknowledged:
            asked_again.add(about)
        last = what if what in WINDOWS else last
    paid = Counter(about for what, about in trace if what == "paid")
    return {
        "landed": dict(landed),
        "counts": {
            "approved payments": len(PAYEES) - len(REJECTED),
            "made twice or more": sum(times > 1 for times in paid.values()),
            "never made": len(set(PAYEES) - REJECTED - paid.keys()),
            "rejected payments made": len(REJECTED & paid.keys()),
            "acknowledged decisions": len(acknowledged),
            "lost, so asked again": len(asked_again),
            "unknown outcomes put to a person": len(acknowledged - set(PAYEES)),
        },
    }
