"""Real servers for tests: in a thread, with functions and scripted models, or as a process."""

import asyncio
import json
import subprocess
import sys
import threading
import time
from itertools import takewhile
from pathlib import Path

import httpx2

from ropeteam import ScriptedModel
from ropeteam.room.access import sign_in_owner
from ropeteam.room.hosting.offer import Offer
from ropeteam.web.server import Server

PATIENCE_SECONDS = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.05)
    return value


def events_in(response):
    """The name and data of each server-sent event."""
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def bank_file(folder: Path) -> Path:
    """An MCP file for the bank server, which writes each payment to `ledger` beside it."""
    script = Path(__file__).parents[1] / "servers" / "bank.py"
    bank = {"command": sys.executable, "args": [str(script)], "env": {"BANK_LEDGER": str(folder / "ledger")}}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": {"bank": bank}}))
    return folder / "mcp.json"


class StallingModel(ScriptedModel):
    """Writes most of each reply, then holds back the rest until `may_finish` is set."""

    def __init__(self, **replies):
        super().__init__(**replies)
        self.may_finish, self.stalled, self.cut_short = (
            threading.Event(),
            threading.Event(),
            threading.Event(),
        )

    async def generate(self, prompt, on_text=None):
        reply = await super().generate(prompt)
        if on_text:
            on_text(reply.text[:-10])
        self.stalled.set()
        try:
            while not self.may_finish.is_set():
                await asyncio.sleep(0.02)
        except asyncio.CancelledError:
            self.cut_short.set()
            raise
        return reply


class Served:
    def __init__(self, url, token):
        self.url, self.token, self._clients = url, token, []
        self.api = self.client(token)

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx2.Client(
            base_url=self.url, headers=headers, timeout=2 * PATIENCE_SECONDS, trust_env=False, verify=False
        )
        self._clients.append(client)
        return client

    def send(self, path, method="POST", **body):
        """A command as the owner. It returns once the teammate rests."""
        response = self.api.request(method, f"/api/{path}", json=body, params={"wait": PATIENCE_SECONDS})
        assert response.is_success, response.text
        return response.json()

    def open(self, *steps, request="Pay the bills", planning="auto", execution="review", **more):
        body = {"request": request, "planning": planning, "execution": execution, **more}
        return self.send("rooms", plan=list(steps) or None, **body)["room"]

    def view(self, room):
        return self.send(f"rooms/{room}", "GET")

    def decide(self, room, decision, **more):
        wait = self.view(room)["waiting"][0]["id"]
        return self.send(f"rooms/{room}/decisions", id=wait, decision=decision, **more)

    def invite(self, room, name, **more):
        return self.send(f"rooms/{room}/invitations", name=name, **more)["token"]

    def close(self):
        for client in self._clients:
            client.close()


class Threaded(Served):
    def __init__(self, server):
        self.server = server
        self._thread = threading.Thread(target=self.server.serve_forever, daemon=True)
        self._thread.start()
        until(lambda: self.server.started)
        token = sign_in_owner(server.site.database, study=server.site.offer.only_study)
        super().__init__(f"http://127.0.0.1:{server.address.port}", token)

    def close(self):
        super().close()
        self.server.should_exit = True
        self._thread.join(PATIENCE_SECONDS)


class InThread(Threaded):
    def __init__(self, model=None, public_url=None, webhook=None, webhook_secrets=(), notify=(), **tools):
        offer = Offer.of(models=[model or ScriptedModel()], **tools)
        told = {"webhook": webhook, "webhook_secrets": webhook_secrets, "notify": notify}
        super().__init__(Server(offer, host="127.0.0.1", port=0, public_url=public_url, **told))


def url_and_token_of(process):
    """What a server prints with `--json` as it starts."""
    printed = json.loads("".join(takewhile(lambda line: line != "}\n", process.stdout)) + "}")
    return printed["url"], printed["token"]


class InProcess(Served):
    """`ropeteam serve`, as a person runs it."""

    def __init__(self, *options, port=0):
        command = [
            sys.executable,
            "-m",
            "ropeteam",
            "serve",
            "--json",
            "--port",
            str(port),
            *map(str, options),
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        super().__init__(*url_and_token_of(self.process))
        self.port = int(self.url.rpartition(":")[2])

    def close(self):
        super().close()
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE_SECONDS)
