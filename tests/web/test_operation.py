"""A server as its operator sees it: logs, metrics, health and stopping."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from ropeteam import BadInput, lessons
from ropeteam.room.hosting.offer import Offer
from ropeteam.web import pages
from ropeteam.web.server import Server
from tests.models.servers import failure, serving
from tests.room.bank import RENT, step
from tests.study.small_study import written
from tests.web.serving import PATIENCE_SECONDS, Served, bank_file, until, url_and_token_of

SECRET = "planted" + "9f3a"
TOOLS = '''
import logging

from ropeteam import tool


@tool(effect="read")
def look_up(word: str) -> str:
    """Look a word up."""
    logging.getLogger("dictionary").error(f"No entry for {word}", exc_info=KeyError(word))
    return word
'''


class Operated(Served):
    def __init__(self, process, log):
        self.process, self._log = process, log
        super().__init__(*url_and_token_of(process))

    def lines(self, message, **fields):
        whole = self._log.read_text().rpartition("\n")[0]
        assert SECRET not in whole
        assert self.token not in whole
        wanted = {"message": message, **fields}.items()
        return [line for line in map(json.loads, whole.splitlines()) if line.items() >= wanted]

    def metric(self, name, **labels):
        [started] = until(lambda: self.lines("Started"))
        text = self.client().get(f"http://127.0.0.1:{started['metrics_port']}/metrics").text
        assert SECRET not in text
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return sum(s.value for s in samples if s.name == name and s.labels.items() >= labels.items())


@contextmanager
def operated(folder, *arguments):
    command = [sys.executable, "-m", "ropeteam", *arguments, "--json", "--port", "0", "--metrics-port", "0"]
    env = os.environ | {"ROPETEAM_LOG_LEVEL": "debug", "ROPETEAM_API_KEY": f"key-{SECRET}"}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=env) as process,
    ):
        try:
            yield (served := Operated(process, folder / "log"))
            served.close()
        finally:
            process.kill()


def test_a_server_tells_what_happens_keeps_secrets_and_stops_cleanly(tmp_path):
    (tmp_path / "tools.py").write_text(TOOLS)
    tools = ["--tools", tmp_path / "tools.py", "--mcp", bank_file(tmp_path)]
    with (
        serving(lambda request: failure(400, f"Can't take {request.body}")) as echo,
        operated(
            tmp_path,
            "serve",
            *tools,
            "--model",
            f"{echo}#big",
            "--webhook",
            f"{echo}/{SECRET}",
            "--notify",
            f"{echo.replace('http', 'ntfy')}/{SECRET}?mode=private",
        ) as served,
        ThreadPoolExecutor() as pool,
    ):
        browser = served.client()
        signed_in = browser.get(f"/enter/{served.token}")
        for path in (f"/enter/{SECRET}", f"/{SECRET}", f"/rooms/{SECRET}?key={SECRET}", f"/static/{SECRET}"):
            assert browser.get(path).status_code in (401, 404)
        browser.request(SECRET, "/")
        steps = step("look", "look_up", {"word": SECRET}), step("ask", "look_up")
        assert served.view(served.open(*steps, request=SECRET, execution="auto"))["status"] == "paused"
        room = served.open(step("pay", "pay_slowly", {"to": SECRET, "amount": 5, "seconds": 1}))

        with served.api.stream("GET", f"/rooms/{room}/live") as stream:
            until(lambda: served.metric("ropeteam_open_streams") >= 1)
            assert served.metric("ropeteam_rooms", status="paused") == 1
            assert served.metric("ropeteam_tool_calls_total", outcome="done") == 1
            assert served.metric("ropeteam_model_call_seconds_count", outcome="failed") >= 1
            assert served.metric("ropeteam_http_requests_total", route="/api/rooms", method="POST") == 2
            assert served.metric("ropeteam_events_total") > 10
            assert served.metric("process_resident_memory_bytes") > 0
            servers = psutil.Process(served.process.pid).children(recursive=True)
            deciding = pool.submit(served.decide, room, "accept")
            until((tmp_path / "ledger").exists)
            served.process.terminate()
            assert stream.read()
        assert deciding.result()["room"] == room
        assert served.process.wait(PATIENCE_SECONDS) == 0

    assert servers
    assert not psutil.wait_procs(servers, timeout=0)[1]
    assert served.lines("Tool call", room=room, outcome="done")
    assert served.lines("Request", route="/enter/{token}", request=signed_in.headers["x-request-id"])
    assert served.lines("Request", route="/api/rooms/{room}/decisions", room=room, status=200)
    assert served.lines("Model call failed", error="ModelError: status 400")
    assert served.lines("Request", route="/static/{file}", status=404)
    for message in ("Room advanced", "No entry for …", "Stopped"):
        assert served.lines(message), message
    assert (tmp_path / "log").read_text().count('"level": "error"') == 1


def test_a_study_logs_no_participants_id_and_stops_on_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.setenv("ROPETEAM_DB", str(tmp_path / "shared.db"))
    with operated(tmp_path, "study", "serve", written(tmp_path / "study")) as served:
        assert served.api.get("/dashboard").is_success
        with pytest.raises(BadInput, match="belongs to no member"):  # Its token is for its own server alone.
            lessons(token=served.token)
        participant = served.client()
        assert participant.get("/study/", params={"PROLIFIC_PID": SECRET}, follow_redirects=True).is_success
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(PATIENCE_SECONDS) == 0
    assert served.lines("Request", route="/study/")
    assert served.lines("Stopped", command="study serve")
    assert not [key for key in participant.cookies.values() if key in (tmp_path / "log").read_text()]


def test_metrics_are_the_owners_and_a_fault_names_its_request(serve, monkeypatch, caplog):
    served = serve()
    room = served.open(RENT)
    assert served.client().get("/metrics").status_code == 401
    assert served.client(served.invite(room, "Ana")).get("/metrics").status_code == 403
    assert "ropeteam_open_streams 0.0" in served.api.get("/metrics").text

    monkeypatch.setattr(pages, "FIRST_TABS", {})
    broken = served.api.get(f"/rooms/{room}")
    assert broken.status_code == 500
    assert broken.headers["x-request-id"] in broken.json()["error"]
    assert (
        f"Request broke off request={broken.headers['x-request-id']} route=/rooms/{{room}}" in caplog.messages
    )


def test_health_follows_the_database(postgres, postgres_url, serve):
    served = serve()
    client = served.client()
    assert client.get("/healthz").json() == {"status": "ok"}
    postgres.stop()
    try:
        down, refused = client.get("/healthz"), served.api.get("/api/rooms")
    finally:
        postgres.start()
    assert (down.status_code, down.json()) == (503, {"status": "unavailable"})
    assert (refused.status_code, "postgresql://" in refused.text) == (503, False)
    assert client.get("/healthz").status_code == 200


def test_a_proxy_must_be_named_by_its_address():
    with pytest.raises(BadInput, match="--trusted-proxy takes an IP address"):
        Server(Offer.of(world="cards"), host="127.0.0.1", port=0, trusted_proxies=["*"])
