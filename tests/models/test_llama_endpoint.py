"""llama.cpp's own API, against a stand-in for its server."""

from concurrent.futures import Future
from unittest.mock import AsyncMock, Mock

import pytest

from ropeteam.models import retries
from ropeteam.models.llama import LlamaModel, Loaded
from ropeteam.models.llama_endpoint import LlamaEndpoint
from ropeteam.models.service import Service
from ropeteam.models.spec import load_model
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Usage
from tests.models.servers import Answer, events, failure, serving
from tests.models.test_hosted import KEY, prompt

END = {"content": "", "stop": True, "tokens_evaluated": 7, "tokens_predicted": 3, "timings": {"prompt_n": 2}}
WHOLE, BROKEN = events([{"content": "Paris"}, END]), events([{"content": "Par"}])
PAGES = {
    "/v1/models": {"data": [{"id": "tiny-1b", "owned_by": "llamacpp"}]},
    "/props": {"default_generation_settings": {"n_ctx": 512}},
    "/apply-template": {"prompt": "<laid out>"},
}


class Llama:
    def __init__(self):
        self.replies, self.completions = [WHOLE], []

    def __call__(self, request):
        if request.path != "/completion":
            return Answer(PAGES[request.path])
        self.completions.append(request)
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("ROPETEAM_API_KEY", KEY)
    monkeypatch.setattr(retries, "BUSY_WAITS", (0,))
    monkeypatch.setattr(retries, "UNREACHABLE_WAITS", (0,))
    llama = Llama()
    with serving(llama) as llama.url:
        yield llama


async def test_a_small_model_at_a_url_continues_a_prefill_after_a_broken_stream(server):
    model, pieces, server.replies = load_model(server.url), [], [BROKEN, WHOLE]
    assert model.profile.wants_narrow_questions and model.context_tokens == 512
    reply = await model.generate(prompt(prefill="It is "), pieces.append)
    assert (reply.text, "".join(pieces), reply.usage) == (
        "Paris",
        "Paris",
        Usage(read=7, written=3, reused=5),
    )
    sent = server.completions[-1]
    assert (sent.body["prompt"], sent.headers["authorization"]) == ("<laid out>It is ", f"Bearer {KEY}")


@pytest.mark.parametrize(
    ("answer", "message", "tries"),
    [
        (failure(401, f"Bad key {KEY}"), "Check the key in ROPETEAM_API_KEY", 1),
        (failure(500, f"It exceeds the available context size, {KEY}"), "Shorten the request", 1),
        (failure(503, f"Loading for {KEY}"), "Loading.*after 2 tries", 2),
    ],
)
async def test_refusals_name_the_way_out_and_no_key(server, answer, message, tries):
    server.replies = [answer]
    with pytest.raises(ModelError, match=message) as raised:
        await load_model(server.url).generate(prompt())
    assert len(server.completions) == tries and KEY not in str(raised.value)


async def test_the_local_server_gets_its_own_key_and_is_asked_once(server):
    endpoint = LlamaEndpoint(Service("compatible", server.url, "tiny", "own-key"))
    (loaded := Future()).set_result(Loaded(Mock(), endpoint, AsyncMock()))
    model, server.replies = LlamaModel("tiny", Mock()), [BROKEN]
    model.load = lambda: loaded
    with pytest.raises(ModelError, match=r"in the middle of a reply\. Try again"):
        await model.generate(prompt())
    assert [each.headers["authorization"] for each in server.completions] == ["Bearer own-key"]
