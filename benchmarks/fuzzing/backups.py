"""Changed and damaged backups, restored into a new home."""

import io
import json
import os
import sqlite3
import tempfile
import zipfile
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from unittest import mock

import ropeteam
from benchmarks.fuzzing.file_formats import damaged, with_part
from benchmarks.fuzzing.sandbox import Obliging
from benchmarks.fuzzing.tours import PLAN

_CONTENTS, _DATABASE = "ropeteam-backup.json", "ropeteam.db"


def make(oddities, chance):
    def contents(text):
        return json.dumps(oddities.changed(json.loads(text), chance))

    def database(content):
        return _changed(content, oddities, chance) if chance.random() < 0.7 else _flipped(content, chance)

    change = chance.random()
    if change < 0.15:
        return ".zip", (damaged if chance.random() < 0.5 else _flipped)(_sample(), chance)
    if change < 0.25:
        return ".db", database(zipfile.ZipFile(io.BytesIO(_sample())).read(_DATABASE))
    return ".zip", with_part(_sample(), *((_CONTENTS, contents) if change < 0.35 else (_DATABASE, database)))


def restore(path, chance):
    """The second time, all of it is there already."""
    with mock.patch.dict(os.environ, ROPETEAM_HOME=str(path.parent / "home")):
        for _ in range(2):
            ropeteam.restore(path)
        ropeteam.rooms()


@cache
def _sample():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, ROPETEAM_HOME=f"{folder}/home"):
        with ropeteam.start(
            plan=PLAN, world="cards", model=Obliging(), planning="auto", execution="auto"
        ) as room:
            room.invite("Ana")
            room.allow("a2")
        ropeteam.add_lesson("Never pay more than 500")
        ropeteam.backup(file := Path(folder) / "sample.zip")
        return file.read_bytes()


def _flipped(content, chance):
    flipped = bytearray(content)
    for place in chance.sample(
        [place for place, byte in enumerate(content) if byte], chance.choice([1, 1, 20])
    ):
        flipped[place] = chance.randrange(256)
    return bytes(flipped)


def _changed(content, oddities, chance):
    """A whole SQLite file, with another value in one cell, or with a row, a column or a table gone."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.deserialize(content[:18] + b"\1\1" + content[20:])  # In memory there is no write-ahead log.
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        table = chance.choice(
            [name for name in tables if database.execute(f"SELECT 1 FROM {name}").fetchone()]
        )
        rows = database.execute(f"SELECT rowid, * FROM {table}")
        (row, *cells), place = chance.choice(rows.fetchall()), chance.randrange(len(rows.description) - 1)
        column, value = rows.description[place + 1][0], oddities.like(cells[place], chance)
        statements = [
            *[f"UPDATE {table} SET {column} = :value WHERE rowid = {row}"] * 9,
            f"DELETE FROM {table} WHERE rowid = {row}",
            f"ALTER TABLE {table} DROP COLUMN {column}",
            f"DROP TABLE {chance.choice(tables)}",
        ]
        with suppress(sqlite3.Error, UnicodeError, OverflowError):
            database.execute(chance.choice(statements), {"value": value})
        return database.serialize()
