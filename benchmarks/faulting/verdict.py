"""The rooms' logs, held against the bank's ledger and against what people were told."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from benchmarks.faulting.ledger import marks
from benchmarks.faulting.machines import Machines
from benchmarks.faulting.people import Person
from ropeteam.room import events as e
from ropeteam.room.log import Log
from ropeteam.room.views.view import view_of
from ropeteam.store.database import Database

LAST_WORDS_SECONDS = 5
"""A result that its process had for less than this long when it was killed may be missing from the log."""


def judged(people: Sequence[Person], machines: Machines) -> tuple[Counter, Counter]:
    """What happened, and what must not have."""
    facts, breaches = Counter(), Counter()
    ledger = marks(machines.ledger)
    paid = Counter(mark.to for mark in ledger if mark.what == "paid")
    owed_a_result = {
        mark.to
        for mark in ledger
        if mark.what == "answered" and mark.at + LAST_WORDS_SECONDS < machines.killed_at.get(mark.pid, 1e18)
    }
    with closing(Database(machines.url)) as database:
        for person in people:
            log = Log(database, person.room)
            state, entries = log.catch_up(), log.entries(e.TEAMMATE)
            payee = {name: each.action.arguments["to"] for name, each in state.actions.items()}
            done = {each.action.id for each in state.with_status("done")}
            decided = {event.wait: event.decision for _, event in state.decisions}
            unknown, with_result = set(), set()
            for _, _, actor, _, event in entries:
                if isinstance(event, e.ActionUnknown):
                    unknown.add(event.action)
                elif isinstance(event, e.ActionFinished) and actor == e.TEAMMATE:
                    with_result.add(event.action)
            is_in_doubt = state.status == "waiting" and {w.kind for w in state.waiting.values()} == {
                "unknown"
            }
            results = sum(isinstance(x.event, e.ActionFinished) and x.actor == e.TEAMMATE for x in entries)
            facts.update(
                {
                    "rooms done": state.status == "done",
                    "rooms waiting on an unknown outcome": is_in_doubt,
                    "decisions acknowledged": len(person.acknowledged),
                    "payments made": sum(paid[to] for to in person.payees),
                    "outcomes that became unknown": len(unknown),
                    "  their result came late, and was logged": len(unknown & with_result),
                    "  a person said `happened`": list(decided.values()).count("happened"),
                    "  a person ordered a `retry`": list(decided.values()).count("retry"),
                    "calls held back after `started`": sum(
                        isinstance(x.event, e.ActionNotSent) for x in entries
                    ),
                    "requests answered with 503": person.replies[503],
                }
            )
            breaches.update(
                {
                    "rooms in any other state": state.status != "done" and not is_in_doubt,
                    "rooms that were ever paused": any(isinstance(x.event, e.Paused) for x in entries),
                    "acknowledged decisions lost": len(person.acknowledged.items() - decided.items()),
                    "results shown, then lost": len(person.shown_done - done),
                    "payments made twice": sum(paid[to] > 1 for to in person.payees),
                    "rejected payments made": sum(paid[to] for to in person.rejected),
                    "payments logged as done, never made": sum(not paid[payee[name]] for name in done),
                    "results not logged, though their process lived": len(
                        owed_a_result.intersection(person.payees) - {payee[name] for name in with_result}
                    ),
                    "results logged twice": results - len(with_result),
                    "streams that don't show the last state": person.shown
                    != view_of(log.state(e.OWNER)).model_dump(mode="json"),
                    "requests answered with 500": person.replies[500],
                }
            )
    return facts, breaches
