"""A home, a scripted model and a mock provider, so that no generated input can reach anything real."""

import os
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

from ropeteam import ScriptedModel

_ADDRESSES = ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_BASE_URL")
_CARD = {"card_number": "4556737586894411"}
_PLAN = {"steps": [{"id": "debt", "text": "Look up the debt", "tool": "get_debt", "arguments": _CARD}]}
_REPLIES = {
    "plan": _PLAN,
    "revision": _PLAN,
    "repair": _PLAN,
    "arguments": _CARD,
    "condition": "yes",
    "choice": "A",
    "solution": "Counted.\nAnswer: 4",
    "split_goal": {
        "steps": [
            {"text": "Draw the logo", "skill": "design", "hours": 3, "after": []},
            {"text": "Write the copy", "skill": "writing", "hours": 2, "after": []},
            {"text": "Build the site", "skill": "anyone", "hours": 5, "after": [1, 2]},
        ]
    },
}


class Obliging:
    """A scripted model that answers every prompt, if not always to the point."""

    name, small, context_tokens = "scripted", False, ScriptedModel.context_tokens

    async def generate(self, prompt, on_text=None):
        reply = _REPLIES.get(prompt.purpose, "That is worth a thought.")
        return await ScriptedModel(**{prompt.purpose: [reply]}).generate(prompt, on_text)


class _NoSuchModel(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(404)

    def log_message(self, *_):
        pass


@contextmanager
def sandbox(database=None):
    """It gives a scratch folder. `database` is for `ROPETEAM_DB`."""
    with (
        tempfile.TemporaryDirectory(prefix="ropeteam-fuzz-") as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), _NoSuchModel) as provider,
        mock.patch.dict(os.environ),
        mock.patch("ropeteam.web.rates.REQUESTS_A_SECOND", 100_000),
    ):
        for name in [
            name for name in os.environ if name.endswith("_API_KEY") or name.startswith("ROPETEAM_")
        ]:
            del os.environ[name]
        os.environ |= dict.fromkeys(_ADDRESSES, f"http://127.0.0.1:{provider.server_port}")
        os.environ |= {"ROPETEAM_HOME": f"{folder}/home"} | ({"ROPETEAM_DB": database} if database else {})
        threading.Thread(target=provider.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield Path(folder)
        finally:
            provider.shutdown()


@contextmanager
def serving(served):
    """A test server, without the local model that every server offers."""
    try:
        del served.server.site.offer.models["local"]
        yield served
    finally:
        served.close()
