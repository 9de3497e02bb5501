"""LangGraph's side of `benchmarks.approvals`, in its own environment. A line asks, and a line answers.

The graph is the least that does the job: one node, which interrupts and then calls the tool.
"""

import asyncio
import json
import sys
import uuid
from time import perf_counter
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

paid: list[int] = []


class Bills(TypedDict):
    bill: int
    bills: int


def pay(state: Bills) -> dict:
    if interrupt({"tool": "pay", "bill": state["bill"]}) == "accept":
        paid.append(state["bill"])
    return {"bill": state["bill"] + 1}


def go_on(state: Bills) -> str:
    return "pay" if state["bill"] < state["bills"] else END


async def pay_async(state: Bills) -> dict:
    return pay(state)


async def go_on_async(state: Bills) -> str:
    return go_on(state)


def graph_of(node, route) -> StateGraph:
    return StateGraph(Bills).add_node("pay", node).add_edge(START, "pay").add_conditional_edges("pay", route)


def orders_for(bills: int) -> tuple[list, dict]:
    orders = [{"bill": 0, "bills": bills}, *(Command(resume="accept") for _ in range(bills))]
    return orders, {"configurable": {"thread_id": uuid.uuid4().hex}}


def blocking(graph, bills: int) -> list[float]:
    (orders, thread), marks = orders_for(bills), [perf_counter()]
    for order in orders:
        graph.invoke(order, thread, durability="sync")
        marks.append(perf_counter())
    return marks


async def awaiting(graph, bills: int) -> list[float]:
    (orders, thread), marks = orders_for(bills), [perf_counter()]
    for order in orders:
        await graph.ainvoke(order, thread, durability="sync")
        marks.append(perf_counter())
    return marks


def main(folder: str) -> None:
    opening = AsyncSqliteSaver.from_conn_string(f"{folder}/async.db")
    with asyncio.Runner() as runner, SqliteSaver.from_conn_string(f"{folder}/blocking.db") as saver:
        saver.setup()
        graph = graph_of(pay, go_on).compile(checkpointer=saver)
        async_graph = graph_of(pay_async, go_on_async).compile(checkpointer=runner.run(opening.__aenter__()))
        pragmas = [
            saver.conn.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")
        ]
        print(json.dumps(pragmas), flush=True)
        for line in sys.stdin:
            is_async, bills = json.loads(line)
            paid.clear()
            marks = runner.run(awaiting(async_graph, bills)) if is_async else blocking(graph, bills)
            print(json.dumps([marks, paid]), flush=True)
        runner.run(opening.__aexit__(None, None, None))


if __name__ == "__main__":
    main(sys.argv[1])
