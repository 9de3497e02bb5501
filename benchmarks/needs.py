"""Do the teammate's beliefs name what a person needs most? People's own rankings, in CaSiNo, are the truth.

    python -m benchmarks.needs [tuning|held_out] [--limit N] [--model SPEC] [--report]

Of each dialogue's first eight turns, one speaker's are read as a person's, A's and B's by turns, and the
other's stand for the teammate's. The guess is the item that most beliefs name, needs before all else, and in
a tie the first. Beliefs that name no item are wrong. Every second dialogue is held out. Chance is a third.
"""

import argparse
import asyncio
import csv
from collections import Counter
from pathlib import Path

from benchmarks.common import Results, data_file, share
from benchmarks.recorded import RecordedModel, SelectiveModel
from ropeteam.agency.partner.mind import beliefs_from
from ropeteam.board.noting import Source, noted
from ropeteam.board.reader import read
from ropeteam.board.setting import Setting
from ropeteam.models.spec import load_model
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.board import Board, Turn
from ropeteam.values.model import Model

SUBJECT = "Share out the supplies for a camping trip"
TURNS = 8
ITEMS = {"Firewood": ("wood", "fire"), "Water": ("water",), "Food": ("food",)}


def only_traits(model: Model) -> Model:
    """A small model reads traits in a question of their own, which is all that beliefs come from."""
    return SelectiveModel(model, lambda purpose: purpose in ("reading", "trait"))


def rows_of(name: str) -> list[dict]:
    with data_file(f"casino/{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cases(half: str) -> list[dict]:
    highs = {(row["conversation"], row["speaker"]): row["high"] for row in rows_of("priorities")}
    dialogues: dict[str, list[dict]] = {}
    for row in rows_of("turns"):
        dialogues.setdefault(row["conversation"], []).append(row)
    chosen = list(dialogues.items())[half == "held_out" :: 2]
    return [
        {"id": name, "speaker": "AB"[place % 2], "high": highs[name, "AB"[place % 2]], "turns": turns[:TURNS]}
        for place, (name, turns) in enumerate(chosen)
    ]


async def believed(case: dict, model: Model) -> list[dict]:
    board, earlier, beliefs = Board(), [], {}
    for number, row in enumerate(case["turns"]):
        turn = Turn(speaker="Sam" if row["speaker"] == case["speaker"] else TEAMMATE, text=row["text"])
        if turn.speaker != TEAMMATE:
            reading = await read(Setting(SUBJECT, board, turn, tuple(earlier)), model)
            board = noted(board, reading, Source(turn.speaker, turn.text, number)).board
            beliefs |= {each.id: each for each in beliefs_from(reading, turn.text, number)}
        earlier.append(turn)
    return [{"kind": each.kind, "text": each.text} for each in beliefs.values()]


def guess(beliefs: list[dict]) -> str | None:
    for kinds in (("need",), ("goal", "preference")):
        texts = [each["text"].lower() for each in beliefs if each["kind"] in kinds]
        named = Counter(item for text in texts for item in items_in(text))
        if named:
            return named.most_common(1)[0][0]
    return None


def items_in(text: str) -> list[str]:
    """In the text's order."""
    places = {item: [text.find(word) for word in words if word in text] for item, words in ITEMS.items()}
    return sorted(filter(places.get, places), key=lambda item: min(places[item]))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("half", nargs="?", default="tuning", choices=("tuning", "held_out"))
    parser.add_argument("--limit", type=int, default=40, metavar="N", help="only the first N dialogues")
    parser.add_argument("--model", default="local")
    parser.add_argument("--report", action="store_true", help="only score what has been read so far")
    options = parser.parse_args()
    chosen, model = cases(options.half)[: options.limit], load_model(options.model)
    results = Results(f"needs_{options.half}_{Path(model.name).name}")
    for case in () if options.report else chosen:
        if case["id"] not in results:
            results.add(case["id"], beliefs=await believed(case, only_traits(RecordedModel(model))))
    guesses = [(guess(results.rows[e["id"]]["beliefs"]), e["high"]) for e in chosen if e["id"] in results]
    print(f"Named what the speaker needs most: {share(sum(a == b for a, b in guesses), len(guesses))}")
    print(f"Named no item: {sum(found is None for found, _ in guesses)}")


if __name__ == "__main__":
    asyncio.run(main())
