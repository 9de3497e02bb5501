"""A study's data as tidy files, under pseudonyms."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ropeteam.room import events as e
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.state import State
from ropeteam.room.views.view import history_of
from ropeteam.study.amendments import registration, versions_of
from ropeteam.study.columns import by_version, participant_columns, trial_columns
from ropeteam.study.erasure import erase_from_shared_rooms
from ropeteam.study.itinerary import Screen
from ropeteam.study.prolific import PLAIN_NAME, bonus_files, key_file, list_new_bonuses
from ropeteam.study.records import Record
from ropeteam.study.study import Study
from ropeteam.study.trial_rooms import room_id
from ropeteam.tables import csv_bytes
from ropeteam.text.files import drafts_of, write_files
from ropeteam.values.errors import BadInput

PRIVATE_FOLDER = "private"

_OF_A_ROOM = {
    "participant": "A pseudonym. Empty for what is no one person's in a group's room.",
    "condition": "The between-subjects condition.",
    "design_version": "The version of the design.",
    "stage": "The stage of tasks, or the tutorial.",
    "task": "The task's id.",
    "room": "The room, as in the trials.",
}
_OF_ACTIONS = _OF_A_ROOM | {
    "action": "Its id in the room.",
    "step": "The plan's step that it is for.",
    "tool": "The tool called.",
    "arguments": "As JSON.",
    "effect": "read, write or irreversible.",
    "author": "teammate, or person for an override.",
    "decision": "What a person decided when asked: accept, reject, feedback or override.",
    "status": "proposed, started, done, failed, rejected, unknown or undone.",
}
_OF_EVENTS = _OF_A_ROOM | {
    "seq": "Its place in the room's log.",
    "at": "In UTC.",
    "actor": "A name in the room, teammate, or owner for the study itself.",
    "type": "The kind of event. `screen_left` is for each screen, and has no room.",
    "details": "All that the event holds.",
}


def export(study: Study, records: Sequence[Record], out: Path, *, overwrite: bool = False) -> dict[str, Path]:
    """Each file by name. The key and bonus files go in the study's own folder, apart from the data."""
    private = study.folder / PRIVATE_FOLDER
    if private.resolve().is_relative_to(out.resolve()):
        raise BadInput(f"{out} would hold the key to the pseudonyms. Give --out a folder of its own.")
    erase_from_shared_rooms(study)  # What a crash, or an earlier release, has left undone.
    designs = list(versions_of(study).values())
    meanings = {
        "participants.csv": by_version(designs, participant_columns),
        "trials.csv": by_version(designs, trial_columns),
        "actions.csv": by_version(designs, lambda design: _OF_ACTIONS),
        "events.jsonl": by_version(designs, lambda design: _OF_EVENTS),
    }
    list_new_bonuses(study, records)
    bonuses = {each.name: each.content for each in bonus_files(study)} or {PLAIN_NAME: b""}
    prefix = "simulated-" if study.is_simulated else ""
    files = {name: out / name for name in (*meanings, "codebook.csv", "design.json")}
    files |= {name: private / f"{prefix}{name}" for name in ("key.csv", *bonuses)}
    private.mkdir(exist_ok=True, mode=0o700)
    write_files({private / ".gitignore": "*\n"}, overwrite=True)
    with drafts_of(files.values(), overwrite=overwrite) as drafts:
        draft = {name: drafts[path] for name, path in files.items()}
        tables = {
            "participants.csv": [each.row for each in records],
            "trials.csv": [trial.row for each in records for trial in each.trials],
            "actions.csv": _write_events(study, records, draft["events.jsonl"]),
        }
        for name, rows in tables.items():
            columns = list(meanings[name])
            draft[name].write_bytes(csv_bytes(columns, ([row.get(key) for key in columns] for row in rows)))
        codebook = (
            [file, name, text, " ".join(map(str, versions))]
            for file, named in meanings.items()
            for name, texts in named.items()
            for text, versions in texts.items()
        )
        header = ["file", "column", "meaning", "design_versions"]
        draft["codebook.csv"].write_bytes(csv_bytes(header, codebook))
        draft["design.json"].write_bytes(json.dumps(registration(study), indent=2).encode())
        draft["key.csv"].write_bytes(key_file(study))
        for name, content in bonuses.items():
            draft[name].write_bytes(content)
    return files


def _write_events(study: Study, records: Sequence[Record], path: Path) -> list[dict[str, Any]]:
    """It gives the actions, which come from the same logs."""
    written = set[str]()
    pseudonyms = {each.participant.name: each.participant.id for each in records}
    actions: list[dict[str, Any]] = []
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in records:
            lines = list(_screens_left(record))
            for about in _rooms_of(record):
                if about["room"] in written:
                    continue
                written.add(about["room"])
                log = Log(study.database, about["room"])
                try:
                    state = log.catch_up()
                except NoSuchRoom:
                    continue
                lines += (
                    about | {"participant": pseudonyms.get(str(event["actor"]), about["participant"])} | event
                    for event in history_of(log.entries(e.TEAMMATE), state)
                )
                actions += (about | action for action in _actions_in(state))
            file.writelines(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    return actions


def _actions_in(state: State) -> Iterator[dict[str, Any]]:
    decided = {state.asked[each.wait].action: each.decision for _, each in state.decisions}
    for key, each in state.actions.items():
        yield each.action.model_dump(mode="json") | {"action": key, "decision": decided.get(key)}


def _rooms_of(record: Record) -> Iterator[dict[str, Any]]:
    participant = record.participant
    for screen in record.screens[: participant.position + 1]:
        if trial := screen.trial:
            whose = None if trial.is_shared else participant.id
            yield _about(record, screen) | {"participant": whose, "room": room_id(participant, trial)}


def _screens_left(record: Record) -> Iterator[Mapping[str, Any]]:
    for position, response in sorted(record.responses.items()):
        screen = record.screens[position]
        details = {"phase": screen.phase, **response.model_dump(exclude={"measures"})}
        yield _about(record, screen) | {"type": "screen_left", "details": details}


def _about(record: Record, screen: Screen) -> dict[str, Any]:
    shared = {name: record.row[name] for name in ("participant", "condition", "design_version")}
    return shared | {"stage": screen.stage.name, "task": screen.trial and screen.trial.task["id"]}
