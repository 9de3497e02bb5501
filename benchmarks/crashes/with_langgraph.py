"""A warm parent of processes that take up a LangGraph thread wherever it stands, and pay its bills.

As its docs advise, the interrupt has a node to itself, the side effect is a task in a later node, and
checkpoints are written before each next step. They also advise idempotent effects, which this bank lacks.
"""

import asyncio
import json
import os
from pathlib import Path
from typing import TypedDict

import anyio._backends._asyncio  # noqa: F401
import jsonschema  # noqa: F401
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.func import task
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from mcp import Client, StdioServerParameters

from benchmarks.crashes.trace import PAYEES, REJECTED, mark
from benchmarks.crashes.warm import serve


class Bills(TypedDict):
    place: int
    approved: bool


def bills_graph(bank: Client) -> StateGraph:
    @task
    async def pay(to: str) -> bool:
        return (await bank.call_tool("pay", {"to": to, "amount": 10})).is_error

    async def approve(bills: Bills) -> dict:
        return {"approved": interrupt(PAYEES[bills["place"]]) == "accept"}

    async def act(bills: Bills) -> dict:
        payee = PAYEES[bills["place"]]
        # A resume gives no receipt of its own. Here the checkpoint with the decision has been written.
        mark("acknowledged", payee)
        if bills["approved"] and await pay(payee):
            raise RuntimeError(f"The bank refused to pay {payee}.")
        return {"place": bills["place"] + 1}

    def go_on(bills: Bills) -> str:
        mark("recorded")
        return "approve" if bills["place"] < len(PAYEES) else END

    graph = StateGraph(Bills).add_node(approve).add_node(act)
    return graph.add_edge(START, "approve").add_edge("approve", "act").add_conditional_edges("act", go_on)


async def pay_bills() -> None:
    entry = json.loads(Path(os.environ["MCP"]).read_text())["mcpServers"]["bank"]
    thread = {"configurable": {"thread_id": os.environ["TRACE"]}}
    async with (
        AsyncSqliteSaver.from_conn_string(os.environ["CHECKPOINTS"]) as saver,
        Client(StdioServerParameters(**entry), mode="legacy") as bank,
    ):
        graph = bills_graph(bank).compile(checkpointer=saver)
        state = await graph.aget_state(thread)
        order = None if state.created_at else {"place": 0, "approved": False}
        while questions := (await graph.ainvoke(order, thread, durability="sync")).get("__interrupt__"):
            mark("asked", questions[0].value)
            order = Command(
                resume={questions[0].id: "reject" if questions[0].value in REJECTED else "accept"}
            )


if __name__ == "__main__":
    serve(lambda: asyncio.run(pay_bills()))
