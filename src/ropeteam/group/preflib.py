"""PrefLib's files of rankings (soc, soi, toc, toi) and of categories (cat)."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ropeteam.group.answers import Answer
from ropeteam.tables.grid import MAX_ROWS
from ropeteam.tables.header import quoted
from ropeteam.tables.reader import opening_of, read_lines
from ropeteam.values.errors import BadInput

_ENDINGS = (".soc", ".soi", ".toc", ".toi", ".cat")
_BALLOT = re.compile(r"\d{1,9} *:(?: *+(?:\d{1,9}+|\{[\d, ]*+\}) *+(?:,|$))*+")


class _Poll(NamedTuple):
    header: dict[str, str]
    names: dict[int, str]
    counts: Counter[tuple[tuple[int, ...], ...]]
    """How often each ballot was cast. A ballot is its places, each with the options that share it."""


def is_preflib(path: Path) -> bool:
    return path.suffix.lower() in _ENDINGS or b"# NUMBER ALTERNATIVES:" in opening_of(path)


def preflib_answers(path: Path, method: str, encoding: str | None, notes: list[str]) -> list[Answer]:
    """A category counts as a place, and under `approve` only the first does."""
    source = f"The PrefLib file {path}"
    if method == "score":
        raise BadInput(f"{source} holds no scores. Give --method schulze, majority or approve.")
    poll = _parsed(
        [" ".join(line.split()) for line in read_lines(path, "PrefLib file", encoding, notes)], source
    )
    names, counts = poll.names, poll.counts
    if sum(count * (1 + sum(map(len, ballot))) for ballot, count in counts.items()) > MAX_ROWS:
        raise BadInput(f"{source} is over the limit of {MAX_ROWS:,} ranked options in all its ballots.")
    places = 1 if method == "approve" and "NUMBER CATEGORIES" in poll.header else None
    if places and "CATEGORY NAME 3" in poll.header:
        notes.append(
            f"Only the first category, {quoted(poll.header.get('CATEGORY NAME 1', ''))}, counts as approval."
        )
    item, rows, voters = poll.header.get("TITLE") or path.stem, list[Answer](), 0
    for ballot, count in counts.items():
        numbers = [number for equals in ballot for number in equals]
        if len(set(numbers) & names.keys()) < len(numbers):
            raise BadInput(
                f"{source} has a ballot, {numbers[:20]}, that repeats an option or has one with no name."
            )
        ranked = [(names[each], place) for place, equals in enumerate(ballot[:places], 1) for each in equals]
        for voter in range(voters + 1, voters + count + 1):
            rows += (Answer(item, f"voter {voter}", *each) for each in ranked)
        voters += count
    return rows


def _parsed(lines: list[str], source: str) -> _Poll:
    poll = _Poll({}, {}, Counter())
    try:
        for number, line in enumerate(_in_the_present_format(lines), 1):
            key, _, value = (part.strip() for part in line.partition(":"))
            if key.startswith("# ALTERNATIVE NAME "):
                option = int(key.split()[-1])
                poll.names[option] = f"{value}__{option}" if value in poll.names.values() else value
            elif key.startswith("#"):
                poll.header[key[1:].strip()] = value
            elif _BALLOT.fullmatch(line):
                places = re.findall(r"\{.*?\}|\d+", value)
                poll.counts[tuple(tuple(map(int, re.findall(r"\d+", each))) for each in places)] += int(key)
            elif line:
                raise BadInput(
                    f"{source}, line {number}: {quoted(line)} is not a ballot such as '3: 2,{{1,4}}'."
                )
        voters = int(poll.header.get("NUMBER VOTERS", 0))
    except BadInput:
        raise
    except (ValueError, IndexError):
        poll.counts.clear()
    if not poll.counts:
        raise BadInput(f"{source} is not in PrefLib's format. Check its header and its ballots.")
    if voters and poll.counts.total() != voters:
        raise BadInput(
            f"{source} has {poll.counts.total():,} ballots, and its header says {voters:,} voters. "
            "Get the whole file, or correct its header."
        )
    return poll


def _in_the_present_format(lines: list[str]) -> list[str]:
    """The old one has the number of options, a line for each, a line of totals, and the ballots."""
    kept = [line for line in lines if line]
    if not (kept and kept[0].isdecimal()):
        return lines
    end = int(kept[0]) + 1
    names = [f"# ALTERNATIVE NAME {line.replace(',', ':', 1)}" for line in kept[1:end]]
    ballots = [line.replace(",", ":", 1) for line in kept[end + 1 :]]
    return ["", *names, f"# NUMBER VOTERS: {kept[end].partition(',')[0]}", *ballots]
