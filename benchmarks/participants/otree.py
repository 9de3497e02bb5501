"""oTree's production server with the project in benchmarks/otree_study, and its participants."""

import json
import os
import random
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import httpx2

from benchmarks.environments import python_with
from benchmarks.participants.browser import PATIENCE_SECONDS, Browser
from benchmarks.participants.forms import choices_in

VERSION = "6.0.15"
_ANSWERS = {"ratings": "item_0", "trials": "final"}


class OTree:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder, self.url = folder, url

    def new_session(self, app: str, participants: int) -> str:
        """The path that participants open. oTree makes all their rows here, before any is timed."""
        body = {"session_config_name": app, "num_participants": participants}
        reply = httpx2.post(f"{self.url}/api/sessions", json=body, timeout=PATIENCE_SECONDS, trust_env=False)
        return urlsplit(reply.raise_for_status().json()["session_wide_url"]).path

    def stored_rounds(self, app: str) -> int:
        with closing(sqlite3.connect(self.folder / "db.sqlite3")) as connection:
            return connection.execute(f"SELECT count({_ANSWERS[app]}) FROM {app}_player").fetchone()[0]


@contextmanager
def serving_otree(folder: Path, questions: dict) -> Iterator[OTree]:
    programs = python_with(f"otree=={VERSION}").parent
    shutil.copytree(Path(__file__).parents[1] / "otree_study", folder)
    (folder / "_static").mkdir()
    (folder / "questions.json").write_text(json.dumps(questions), encoding="utf-8")
    with closing(sqlite3.connect(folder / "db.sqlite3")) as connection:
        connection.execute("PRAGMA journal_mode=WAL")  # As ours. oTree leaves SQLite's slower default.
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    environment = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "OTREE_PRODUCTION": "1"}
    command = ["otree", "prodserver", "{}:{}".format(*address)]
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, process_group=0
        )
    try:
        while not _is_listening(address):
            if process.poll() is not None:
                raise SystemExit(f"oTree didn't start:\n{(folder / 'server.log').read_text()}")
            time.sleep(0.1)
        yield OTree(folder, "http://{}:{}".format(*address))
    finally:
        os.killpg(process.pid, signal.SIGTERM)  # It has a second process, for time-outs.
        process.wait()


def _is_listening(address: tuple[str, int]) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


async def walk_otree(browser: Browser, pages: int, chance: random.Random) -> None:
    for _ in range(pages):
        path = browser.path
        fields = {name: chance.choice(values) for name, values in choices_in(browser.html).items()}
        await browser.open(path, urlencode(fields))
        assert browser.path != path, "oTree refused a page."
