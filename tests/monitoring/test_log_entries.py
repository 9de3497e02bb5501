"""What a log line keeps, whoever wrote it."""

import json
import logging
import subprocess
import sys

import pytest

from ropeteam.monitoring.log_output import entry_of
from ropeteam.monitoring.logger import Logger
from ropeteam.values.errors import ModelError, StoreError

# Put together here, so that it stands in no source file.
SECRET = "".join(["hun", "ter2-", "planted"])


@pytest.fixture
def entry(caplog):
    def latest():
        kept = entry_of(caplog.records[-1])
        assert SECRET not in json.dumps(kept)
        return kept

    return latest


def raised(error, cause=None):
    try:
        raise error from cause
    except BaseException as caught:
        return caught


def test_our_line_keeps_its_fields_and_reads_well_in_any_handler(entry, caplog):
    Logger("ropeteam.test").warning("Room advanced", room="abc", seconds=0.123456, step=None)
    expected = {"level": "warning", "message": "Room advanced", "room": "abc", "seconds": 0.1235}
    assert entry().items() >= expected.items()
    assert "step" not in entry()
    assert caplog.messages == ["Room advanced room=abc seconds=0.123456"]


def test_a_librarys_line_keeps_only_what_stands_in_its_source(entry):
    library = logging.getLogger("library")
    library.warning("Could not sign in as %s", SECRET)
    assert entry()["message"] == "Could not sign in as %s"
    assert "monitoring/test_log_entries.py:" in entry()["at"]
    library.warning(f"The job failed on {SECRET} again")
    assert entry()["message"] == "The job failed on …"
    for message in (SECRET, {"token": SECRET}, ValueError(SECRET), ""):
        library.warning(message, extra={"token": SECRET})
        assert entry()["message"] == "…"


def test_an_error_is_told_by_its_types_and_places(entry):
    group = ExceptionGroup(SECRET, [raised(ModelError(SECRET), FileNotFoundError(2, SECRET, SECRET))])
    group.add_note(SECRET)
    Logger("ropeteam.test").error("Room broke off", raised(group))
    assert entry()["error"] == "ExceptionGroup from ModelError from FileNotFoundError: errno 2"
    assert entry()["traceback"][-1].endswith(" in raised")


def test_a_database_error_keeps_its_cause_but_no_password_or_row(entry):
    text = f"postgresql://ana:{SECRET}@db/x?password={SECRET} is down.\nDETAIL: {SECRET}"
    Logger("ropeteam.test").warning("Database unreachable", StoreError(text))
    assert entry()["error"] == "StoreError: postgresql://db/x is down."


def run(code, **options):
    return subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True, **options)


def test_what_python_itself_would_print_is_logged_without_its_text():
    code = f"""
import asyncio, threading, warnings
from ropeteam.monitoring.log_output import log_to_stderr

def fail(*_):
    raise KeyError({SECRET!r})

async def in_a_callback():
    asyncio.get_running_loop().call_soon(fail, {SECRET!r})
    await asyncio.sleep(0)

log_to_stderr()
warnings.warn({SECRET!r})
(thread := threading.Thread(target=fail)).start()
thread.join()
type("Doomed", (), dict(__del__=fail))()
asyncio.run(in_a_callback())
fail()
"""
    _, logged = run(code).communicate()
    assert SECRET not in logged
    assert [json.loads(line).get("error") for line in logged.splitlines()] == [None, *["KeyError"] * 4]


def test_a_reader_that_stalls_costs_lines_and_holds_nothing_up():
    code = """
from ropeteam.monitoring import log_output, logger, metrics
log_output.log_to_stderr()
registry = metrics.recording()
log_output._MOST_LINES_WAITING = 100
while not registry.get_sample_value("ropeteam_log_lines_dropped_total"):
    for _ in range(500):
        logger.Logger("ropeteam").info("Request", route="/" * 1000)
"""
    with run(code) as process:
        assert process.wait(60) == 0


def test_text_is_one_line_and_the_level_can_be_raised(monkeypatch):
    monkeypatch.setenv("ROPETEAM_LOG_FORMAT", "text")
    monkeypatch.setenv("ROPETEAM_LOG_LEVEL", "WARNING")
    code = r"""
from ropeteam.monitoring import log_output, logger
log_output.log_to_stderr()
logger.Logger("ropeteam").info("Request")
log_output.logging.getLogger("psycopg.pool").warning("error connecting")
logger.Logger("ropeteam").warning("Tool call", tool="pay\n\x1b[2J")
"""
    assert run(code).communicate()[1].partition(" ")[2] == "warning Tool call  tool=pay\\n\\x1b[2J\n"


def test_the_library_sets_up_no_logging_and_loads_no_metrics():
    code = """
import logging, sys, ropeteam
ropeteam.rooms()
sys.modules["ropeteam.monitoring.logger"].Logger("ropeteam.room").warning("Unasked for")
assert not logging.root.handlers and "prometheus_client" not in sys.modules
"""
    process = run(code)
    assert (process.communicate()[1], process.returncode) == ("", 0)
