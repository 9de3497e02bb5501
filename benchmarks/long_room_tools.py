"""Instant tools for `benchmarks.long_rooms`."""

import ropeteam


@ropeteam.tool(effect="read")
def list_bills() -> list[int]:
    """List the open bills."""
    return list(range(200))


@ropeteam.tool(effect="write")
def pay(month: int, bill: int) -> dict:
    """Pay a bill."""
    return {"receipt": f"{month}-{bill}"}


@ropeteam.tool(effect="write")
def pay_by_card(month: int, bill: int, password: str) -> dict:
    """Pay a bill by card."""
    return {"receipt": f"{month}-{bill}"}
