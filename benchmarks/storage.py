"""What a room takes on disk, and how the queries that span rooms fare among a million.

Sizes come from real rooms that ran `examples/pay_card.yaml`. The million are rows of the list of rooms
with no logs, which these queries don't read. One in ten waits.

python -m benchmarks.storage
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import ropeteam
from ropeteam.room.access import shared_database
from ropeteam.store import counts, rooms
from ropeteam.store.database import Database
from tests.postgres import Cluster

REAL_ROOMS, MANY_ROOMS, REPEATS = 50, 1_000_000, 3
PLAN = Path(__file__).parents[1] / "examples" / "pay_card.yaml"

_FILL = f"""
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {MANY_ROOMS})
    INSERT INTO rooms (id, opened_at, changed_at, last_seq, status, request, need)
    SELECT 'r' || n, n, n, 20, CASE WHEN n / 10 * 10 = n THEN 'waiting' ELSE 'done' END,
        'Pay off my card ending in 4411 from savings account ' || n, '' FROM numbers
"""
QUERIES = {
    "The newest 50 that wait": lambda database: rooms.listed(database, status="waiting", limit=50),
    "Rooms with a wake-up due": lambda database: rooms.listed(database, due_by=time.time()),
    "Counting those that wait": lambda database: rooms.count(database, status="waiting"),
    "Counting by status, for metrics": counts.rooms_by_status,
    "A search that finds nothing": lambda database: rooms.listed(database, search="walrus", limit=50),
}


def ask(database: Database, statement: str) -> int:
    with database.reading() as connection:
        return int(connection.exec_driver_sql(statement).scalar())


def size(database: Database) -> int:
    """With indexes, and without the write-ahead log."""
    if database.is_postgresql:
        return ask(database, "SELECT pg_total_relation_size('events') + pg_total_relation_size('rooms')")
    return ask(database, "PRAGMA page_count") * ask(database, "PRAGMA page_size")


def measure(name: str, location: str) -> None:
    os.environ["ROPETEAM_DB"] = location
    database = shared_database()
    empty = size(database)
    for _ in range(REAL_ROOMS):
        with ropeteam.start(plan=PLAN, world="cards", planning="auto", execution="review") as room:
            while room.waiting:
                room.decide("accept")
            assert room.status == "done"
    taken, events = size(database) - empty, ask(database, "SELECT count(*) FROM events")
    tools = ask(database, "SELECT sum(length(payload)) FROM events WHERE type = 'tools_listed'")
    print(f"{name}: {taken / REAL_ROOMS / 1e3:.1f} kB a room, {taken / events:.0f} bytes an event")
    print(
        f"  {events / REAL_ROOMS:.0f} events a room, and {tools / REAL_ROOMS / 1e3:.1f} kB of tools' schemas"
    )
    with database.writing() as connection:
        connection.exec_driver_sql(_FILL)
    if database.is_postgresql:  # As autovacuum would.
        with database.reading() as connection:
            connection.exec_driver_sql("VACUUM ANALYZE rooms")
    for what, query in QUERIES.items():
        seconds = []
        for _ in range(REPEATS):
            began = time.perf_counter()
            query(database)
            seconds.append(time.perf_counter() - began)
        print(f"  {what}: {statistics.median(seconds) * 1e3:,.1f} ms", flush=True)
    database.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Cluster() as cluster:
        os.environ["ROPETEAM_HOME"] = folder
        measure("SQLite", f"{folder}/rooms.db")
        measure("PostgreSQL", cluster.new_database())


if __name__ == "__main__":
    main()
