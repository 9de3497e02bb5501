"""Makes the sample of the present format: `python -m tests.store.samples.make`.

Until the format is released, delete its sample and make it again whenever an event is added. From then on it
never changes.
"""

import json
import os
import socket
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from ropeteam.room.decoding import EVENT_TYPES
from ropeteam.store.schema import FORMAT_VERSION
from ropeteam.study.simulation import simulate
from tests.store.samples import reading, stories

SAMPLES = Path(__file__).parent


def main():
    sample = SAMPLES / FORMAT_VERSION
    sample.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        os.environ |= {"ROPETEAM_HOME": folder, "ROPETEAM_DB": ""}
        os.chdir("/")  # A room remembers where it was started.
        rooms, tokens = stories.play_all()
        simulate(reading.STUDY, 3, seed=1).database.close()
        (home / "studies/sample.simulated.db").rename(home / "studies/sample.db")
        expected = {"rooms": rooms, "tokens": tokens, "seen": reading.all_that_is_seen(tokens, home / "out")}
        _write_json(sample / "expected.json", expected)
        _write_json(sample / "exports.json", reading.all_exports(rooms, tokens, home))
        types = set()
        for path in (home / "ropeteam.db", home / "studies/sample.db"):
            with closing(sqlite3.connect(path)) as connection:
                (sample / f"{path.stem}.sql").write_text(_neutral("\n".join(_dumped(connection))) + "\n")
                types |= {name for (name,) in connection.execute("SELECT type FROM events")}
    print(f"Wrote {sample}. Events that it lacks: {', '.join(sorted(EVENT_TYPES.keys() - types)) or 'none'}")


def _write_json(path, value):
    path.write_text(_neutral(_in_lines(value, depth=3)) + "\n", "utf-8")


def _dumped(connection):
    """As `iterdump`, which rounds floats on some versions of SQLite."""
    for kind, name, sql in connection.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL"):
        yield f"{' '.join(sql.split())};"
        for row in connection.execute(f"SELECT * FROM {name}") if kind == "table" else ():
            yield f"INSERT INTO {name} VALUES ({', '.join(map(_literal, row))});"


def _literal(value):
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else repr(value)


def _in_lines(value, depth):
    if not (depth and isinstance(value, dict)):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return "{\n" + ",\n".join(f'"{key}": {_in_lines(each, depth - 1)}' for key, each in value.items()) + "\n}"


def _neutral(text):
    """With no path or name of the machine that made it."""
    return text.replace(str(reading.STUDY), "/sample").replace(f'"{socket.gethostname()} ', '"machine ')


if __name__ == "__main__":
    main()
