"""Is the board true? Model-written, model-labelled conversations are read message by message.

    python -m benchmarks.conversations [tuning|held_out] [--limit N] [--only ID]… [--model SPEC] [--report]

Whoever speaks may decide, so no false decision is hidden by the rule that only a group's owner does. A
question for a yes is left unanswered. Of the held-out half, only scores are printed.
"""

import argparse
import asyncio
from pathlib import Path

import yaml

from benchmarks.common import Results, share
from benchmarks.recorded import RecordedModel
from ropeteam.board.noting import Source, noted, option_of
from ropeteam.board.reader import read
from ropeteam.board.setting import Setting
from ropeteam.models.spec import load_model
from ropeteam.values.board import Board, Note, Turn
from ropeteam.values.model import Model

SIDES = {"wants": "for", "good": "for", "bad": "against", "never": "against"}


async def follow(case: dict, model: Model) -> list[dict]:
    board, earlier, rows = Board(), [], []
    for number, message in enumerate(case["messages"]):
        turn, before = Turn(speaker=message["speaker"], text=message["text"]), board
        reading = await read(Setting(case["subject"], board, turn, tuple(earlier)), model)
        board, unsure = noted(board, reading, Source(turn.speaker, turn.text, number))
        notes = []
        for point in reading.points:
            if point.side in SIDES and (option := option_of(board, point)):
                note = {**placed(board, option), "side": SIDES[point.side]}
                notes += [] if note in notes else [note]
        decided = [note.under for note in board.of_kind("decision") if note not in before.notes]
        rows.append(
            {
                "notes": notes,
                "are_theirs": all(note.by == turn.speaker for note in board.changes_since(before)[0]),
                "decided": placed(board, board.note(decided[0])) if decided else None,
                "asked": placed(board, board.note(unsure)) if unsure else None,
                "reading": reading.model_dump(exclude_defaults=True),
            }
        )
        earlier.append(turn)
    return rows


def placed(board: Board, option: Note) -> dict:
    topic = board.topic_of(option)
    return {"topic": topic.text if topic else "", "option": option.text}


def has(text: str, words: list) -> bool:
    return any(str(word).casefold() in text.casefold() for word in words)


def is_option(found: dict | None, label: dict | None) -> bool:
    return bool(found and label) and has(found["option"], label["option"])


def is_side(note: dict, label: dict) -> bool:
    return is_option(note, label) and note["side"] == label["side"]


def report(cases: list[dict], results: Results, with_misses: bool) -> None:
    false, real, recorded, caught, others, asked = 0, 0, 0, 0, 0, 0
    made, right, right_side, labelled, found = 0, 0, 0, 0, 0
    for case in cases:
        for message, row in zip(case["messages"], results.rows[case["id"]]["messages"], strict=True):
            decides, labels = message.get("decides"), message.get("notes") or []

            def is_right(note: dict, label: dict, case: dict = case, row: dict = row) -> bool:
                topic = has(note["topic"], case["topics"][label["topic"]])
                return is_side(note, label) and topic and row["are_theirs"]

            is_false = bool(row["decided"]) and not is_option(row["decided"], decides)
            is_caught = is_option(row["decided"] or row["asked"], decides)
            hits = sum(any(is_right(note, label) for label in labels) for note in row["notes"])
            false, real, caught = false + is_false, real + bool(decides), caught + is_caught
            recorded += is_option(row["decided"], decides)
            others, asked = others + (not decides), asked + (not decides and bool(row["asked"]))
            made, right, labelled = made + len(row["notes"]), right + hits, labelled + len(labels)
            right_side += sum(any(is_side(note, label) for label in labels) for note in row["notes"])
            found += sum(any(is_right(note, label) for note in row["notes"]) for label in labels)
            is_clean = hits == len(labels) == len(row["notes"]) and is_caught == bool(decides)
            if with_misses and (is_false or not is_clean or (row["asked"] and not decides)):
                print(f"{case['id']} {message['text']}\n  labelled: {labels} {decides or ''}\n  got: {row}")
    print(f"{len(cases)} conversations, {real + others} messages")
    print(f"Decisions that nobody made: {false}")
    print(f"Real decisions recorded or put up for a yes: {share(caught, real)}, {recorded} of them recorded")
    print(f"Other messages followed by such a question: {share(asked, others)}")
    print(f"Notes right in topic, side and person: {share(right, made)}")
    print(f"  in option and side, under any topic: {share(right_side, made)}")
    print(f"Labelled notes that were made: {share(found, labelled)}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("half", nargs="?", default="tuning", choices=("tuning", "held_out"))
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N conversations")
    parser.add_argument("--only", action="append", metavar="ID")
    parser.add_argument("--model", default="local")
    parser.add_argument("--report", action="store_true", help="only score what has been read so far")
    parser.add_argument("--misses", action="store_true", help="show each miss of the tuning half")
    options = parser.parse_args()
    cases = yaml.safe_load(Path(__file__).with_name(f"{options.half}.yaml").read_text(encoding="utf-8"))
    cases = [case for case in cases if not options.only or case["id"] in options.only][: options.limit]
    model = load_model(options.model)
    results = Results(f"conversations_{options.half}_{Path(model.name).name}")
    for case in () if options.report else cases:
        if case["id"] not in results:
            results.add(case["id"], messages=await follow(case, RecordedModel(model)))
    report(
        [case for case in cases if case["id"] in results],
        results,
        options.misses and options.half == "tuning",
    )


if __name__ == "__main__":
    asyncio.run(main())
