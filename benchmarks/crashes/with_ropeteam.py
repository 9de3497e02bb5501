"""A warm parent of processes that take up a Ropeteam room wherever it stands, and pay its bills."""

import asyncio
import os

from benchmarks.crashes.trace import PAYEES, REJECTED, mark, marks
from benchmarks.crashes.warm import serve
from benchmarks.crashes.warm_up import import_the_command
from ropeteam import AsyncRoom


async def taken_up() -> AsyncRoom:
    if known := dict(marks()).get("room"):
        return await AsyncRoom.open(known)
    steps = [
        {"id": to, "text": f"Pay {to}", "tool": "pay", "arguments": {"to": to, "amount": 10}} for to in PAYEES
    ]
    room = await AsyncRoom.create(
        "Pay the bills",
        mcp=os.environ["MCP"],
        plan=steps,
        planning="auto",
        execution="review",
        hide=["findings"],
    )
    mark("room", room.view.room)
    return room


async def pay_bills() -> None:
    async with await taken_up() as room:
        while (view := room.view).status == "working" or view.waiting:
            if not view.waiting:
                await room.advance(one_call=True)
                mark("recorded")
                continue
            wait = view.waiting[0]
            payee = next(action.step for action in view.actions if action.id == wait.action)
            if wait.kind == "unknown":
                # The person does as the room asks, and looks at the bank's statement.
                question, decision = wait.action, "happened" if ("paid", payee) in marks() else "retry"
            else:
                question, decision = payee, "reject" if payee in REJECTED else "accept"
            mark("asked", question)
            await room.decide(decision, wait.id)
            mark("acknowledged", question)
            if decision in ("reject", "happened"):
                mark("recorded")  # No call follows.
        if view.status != "done":
            raise RuntimeError(f"The room is {view.status}: {view.problem or view.answer}")


if __name__ == "__main__":
    import_the_command()
    serve(lambda: asyncio.run(pay_bills()))
