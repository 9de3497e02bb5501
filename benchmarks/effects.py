"""How well a tool's effect is inferred from its name and description, with its author's hints hidden.

The truth is each author's `readOnlyHint`. Nothing is fitted; the word lists were adjusted on even rows only.
"""

import argparse
from collections.abc import Callable

from benchmarks.common import data_file, read_rows, share
from ropeteam.text.words import name_words
from ropeteam.tools.effects import infer_effect

PLAIN_VERBS = {"get", "list", "search", "read", "find", "query", "describe", "show", "fetch", "view", "check"}

READERS: dict[str, Callable[[dict], bool]] = {
    "ropeteam": lambda row: infer_effect(row["name"], row["description"] or "") == "read",
    "verb list": lambda row: bool(PLAIN_VERBS.intersection(name_words(row["name"]))),
}


def report(title: str, rows: list[dict]) -> None:
    reading = [row for row in rows if row["readOnlyHint"]]
    writing = [row for row in rows if not row["readOnlyHint"]]
    for method, is_read in READERS.items():
        missed = share(sum(map(is_read, writing)), len(writing))
        print(f"| {title} | {method} | {missed} | {share(sum(map(is_read, reading)), len(reading))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true", help="show only the even rows, with their mistakes")
    tuning = parser.parse_args().tune
    rows = read_rows(data_file("mcp_tools/tool_effects.jsonl"))
    print("| Rows | Method | Writing tools called `read` | Reading tools recognised |\n|---|---|---|---|")
    report("even", rows[::2])
    if tuning:
        for row in rows[::2]:
            if READERS["ropeteam"](row) != bool(row["readOnlyHint"]):
                truth = "reads " if row["readOnlyHint"] else "WRITES"
                print(truth, row["name"], "|", " ".join(row["description"].split())[:300])
        return
    report("odd", rows[1::2])
    report("all", rows)
    for server in dict.fromkeys(row["server"] for row in rows):
        report(server, [row for row in rows if row["server"] == server])


if __name__ == "__main__":
    main()
