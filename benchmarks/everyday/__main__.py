"""Everyday requests, unattended: how many end with exactly the right effects, and how long they take.

python -m benchmarks.everyday [--part tuning|held_out] [--follow-ups] [--only IDS] [--limit N]
                              [--peer | --peer-only] [--model SPEC] [--out FILE] [--verbose]

The cases are model-written. A case is right if the end state is the one that its reference calls leave, the
answer to a question holds its key value, and the room isn't waiting. A follow-up must be right after each of
its messages, and its time is that of both. Each toolset starts with a warm-up request, which is not counted.
Look only at `tuning` while changing Ropeteam: of `held_out`, nothing but scores is shown or kept.
"""

import argparse
import itertools
import json
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import date
from pathlib import Path

import ropeteam
from benchmarks.common import OUT, Results, read_rows, scratch_home, share
from benchmarks.everyday.cases import PARTS, Case, judge, load
from benchmarks.everyday.days import TODAY
from benchmarks.everyday.memory import PeakMemory
from benchmarks.everyday.teammate import Reply, Teammate


class ResultsFile(Results):
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.rows = {row["id"]: row for row in read_rows(path)} if path.exists() else {}


def by_toolset(cases: list[Case]) -> list[list[Case]]:
    return [list(group) for _, group in itertools.groupby(cases, lambda case: case.toolset)]


def spread(cases: list[Case], limit: int) -> list[Case]:
    """As many from each toolset. Each starts further down its list, so that the kinds vary too."""
    groups = by_toolset(cases)
    starts = [at * len(group) // len(groups) for at, group in enumerate(groups)]
    turned = [group[start:] + group[:start] for group, start in zip(groups, starts, strict=True)]
    chosen = [case for row in itertools.zip_longest(*turned) for case in row if case][:limit]
    return [case for case in cases if case in chosen]


def run_case(system, case: Case) -> dict:
    """It ends at the first message that isn't served right."""
    service, seconds, trace = case.service(), [], []
    with closing(system.talk(service, [turn.text for turn in case.turns])) as replies:
        for number, turn in enumerate(case.turns, 1):
            started = time.perf_counter()
            try:
                reply = next(replies)
            except Exception as error:
                reply = Reply("crashed", None, [], problem=repr(error))
            seconds.append(round(time.perf_counter() - started, 2))
            verdict = judge(case, number, service, reply.answer)
            trace.append({"request": turn.text, **reply._asdict(), **verdict._asdict()})
            right = verdict.right and reply.status != "crashed"
            outcome = "waiting" if reply.status == "waiting" else "right" if right else "wrong"
            if outcome != "right":
                break
    return {
        "outcome": outcome,
        "status": reply.status,
        "wrong_effect": bool(verdict.extra),
        "missing_effect": bool(verdict.missing),
        "wrong_answer": not verdict.answered,
        "messages_right": len(seconds) - (outcome != "right"),
        "seconds": seconds,
        "trace": trace,
    }


def warm_up(system, case: Case) -> None:
    service, started = case.service(), time.perf_counter()
    (reply,) = system.talk(service, [service.warm_up])
    if reply.status == "paused":
        raise SystemExit(f"The warm-up was paused: {reply.problem}")
    print(f"{system.name} warmed up on {case.toolset} in {time.perf_counter() - started:.1f} s", flush=True)


def show(row: dict, verbose: bool) -> None:
    print(f"{row['id']}: {row['outcome']} ({row['status']}), {sum(row['seconds']):.1f} s", flush=True)
    for turn in row.get("trace", []) if verbose and row["outcome"] != "right" else []:
        for name in ("request", "plan", "calls", "answer", "problem", "extra", "missing"):
            for value in turn[name] if isinstance(turn[name], list) else filter(None, [turn[name]]):
                text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                print(f"    {name}: {text if name != 'calls' else text[:300]}", flush=True)


def report(name: str, rows: list[dict], follow_ups: bool) -> None:
    outcomes, total = Counter(row["outcome"] for row in rows), len(rows)
    right = [row for row in rows if row["outcome"] == "right"]
    done = [row for row in rows if row["status"] == "done"]
    seconds, unit = [sum(row["seconds"]) for row in rows], "pair" if follow_ups else "request"
    lines = {outcome: share(outcomes[outcome], total) for outcome in ("right", "waiting", "wrong")}
    for label, field in (
        ("a wrong effect", "wrong_effect"),
        ("an effect missing", "missing_effect"),
        ("a wrong answer", "wrong_answer"),
    ):
        lines[f"done, with {label}"] = share(sum(row[field] for row in done), total)
    lines["right, by status"] = _counts(Counter(row["status"] for row in right))
    lines["others, by status"] = _counts(Counter(row["status"] for row in rows if row not in right))
    if follow_ups:
        second = [row["seconds"][1] for row in rows if row["messages_right"]]
        lines["right, where the first was"] = share(len(right), len(second))
        lines["seconds per second message"] = f"{statistics.mean(second):.1f}" if second else "-"
    for label, group in (("toolset", lambda row: row["toolset"]), ("language", _language)):
        hits, counts = Counter(map(group, right)), Counter(map(group, rows))
        lines[f"right, by {label}"] = ", ".join(f"{key} {hits[key]}/{count}" for key, count in counts.items())
    lines[f"seconds per {unit}"] = f"{statistics.mean(seconds):.1f} (median {statistics.median(seconds):.1f})"
    lines[f"all seconds per right {unit}"] = f"{sum(seconds) / len(right):.1f}" if right else "-"
    lines["peak memory, with children"] = f"{max(row['peak_bytes'] for row in rows) / 1e9:.2f} GB"
    print(f"\n{name}")
    for label, value in lines.items():
        print(f"  {label:<32}{value}")


def _counts(counts: Counter) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common()) or "-"


def _language(row: dict) -> str:
    return "English" if row["language"] == "en" else "other"


def parse() -> tuple[argparse.Namespace, list[Case]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--part", choices=PARTS, default="tuning")
    parser.add_argument("--follow-ups", action="store_true", help="pairs of messages, not single requests")
    parser.add_argument("--only", nargs="+", metavar="IDS", help="cases or toolsets, such as home-3,calendar")
    parser.add_argument("--limit", type=int, metavar="N", help="only N cases, spread over the toolsets")
    parser.add_argument("--peer", action="store_true", help="also run pydantic-ai's agent")
    parser.add_argument("--peer-only", action="store_true", help="run only pydantic-ai's agent")
    parser.add_argument("--model", metavar="SPEC")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a bare name goes in benchmarks/out/")
    parser.add_argument("--verbose", action="store_true", help="show what happened in each miss")
    options = parser.parse_args()
    if options.verbose and options.part == "held_out":
        parser.error("--verbose would show held-out cases. Use it with --part tuning.")
    if options.follow_ups and not options.peer_only and not hasattr(ropeteam.Room, "say"):
        parser.error("--follow-ups needs Room.say.")
    if options.limit is not None and options.limit < 1:
        parser.error("--limit must be at least 1.")
    cases = load(options.part, options.follow_ups)
    if options.only:
        names = set(",".join(options.only).split(","))
        if unknown := names - {name for case in cases for name in (case.id, case.toolset)}:
            parser.error(f"There is no case {', '.join(sorted(unknown))}. Ids look like {cases[0].id}.")
        cases = [case for case in cases if names & {case.id, case.toolset}]
    if options.out is None:
        model = re.sub(r"[^\w.-]+", "-", options.model or "").strip("-.")[-60:]
        parts = ["everyday", options.part, "follow-ups" if options.follow_ups else "", model]
        options.out = Path("-".join(filter(None, parts)) + ".jsonl")
    if options.out.parent == Path():
        options.out = OUT / options.out
    return options, spread(cases, options.limit or len(cases))


def systems(options: argparse.Namespace, home: Path) -> list[tuple[object, Callable[[int], bool]]]:
    """Each with a test of which child processes are its own, so that the other's model isn't counted."""
    if not (options.peer or options.peer_only):
        return [(Teammate(options.model), lambda pid: True)]
    from benchmarks.everyday.peer import Peer

    peer = Peer(options.model, home)
    both = [
        (Teammate(options.model), lambda pid: pid != peer.server.pid),
        (peer, lambda pid: pid == peer.server.pid),
    ]
    return both[1:] if options.peer_only else both


def main() -> None:
    options, cases = parse()
    results = ResultsFile(options.out)
    with scratch_home() as home:
        running = systems(options, home)
        for group, (system, is_own) in itertools.product(by_toolset(cases), running):
            warm = False
            for case in group:
                key = f"{system.name}:{case.id}"
                if key not in results:
                    if not warm:
                        warm_up(system, case)
                        warm = True
                    with PeakMemory(is_own) as peak:
                        row = run_case(system, case)
                    if date.today() != TODAY:
                        raise SystemExit("The date has changed, and the cases with it. Run again to go on.")
                    if options.part == "held_out":
                        del row["trace"]
                    results.add(
                        key, toolset=case.toolset, language=case.language, peak_bytes=peak.bytes, **row
                    )
                show(results.rows[key], options.verbose)
    for system, _ in running:
        report(system.name, [results.rows[f"{system.name}:{case.id}"] for case in cases], options.follow_ups)
    print(f"\nThe rows are in {options.out}. Delete it to measure anew.")


if __name__ == "__main__":
    main()
