"""The URL path, against a real llama.cpp server."""

import json

import pytest

from ropeteam.models import url_model
from ropeteam.models.download import converted_file
from ropeteam.models.spec import load_model
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Message, Prompt

pytestmark = pytest.mark.local_model

KEY = "test-key"
CITY = {"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}


@pytest.fixture(scope="module")
def running():
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(converted_file("HuggingFaceTB/SmolLM2-135M-Instruct"))
    params.hostnames, params.api_keys = ["127.0.0.1"], [KEY]
    params.n_ctx, params.verbosity, params.warmup = 512, -1, False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
    server = xllamacpp.Server(params)
    yield server.listening_address
    del server


@pytest.fixture
def url(running, monkeypatch):
    monkeypatch.setenv("ROPETEAM_API_KEY", KEY)
    return running


def prompt(text="What is the capital of France?", **more):
    return Prompt(purpose="test", messages=(Message(role="user", text=text),), max_tokens=16, **more)


async def test_a_small_model_is_recognised_and_continues_a_prefill(url):
    model = load_model(f"{url}/v1#any-name")
    assert (model.small, model.context_tokens) == (True, 512)
    reply = await model.generate(prompt(prefill="The capital of France is"))
    assert reply.text.startswith(" Paris")


@pytest.mark.parametrize("small", [True, False])
async def test_streams_schemas_scores_and_counts(url, monkeypatch, small):
    if not small:
        monkeypatch.setattr(url_model, "SMALL_BELOW_PARAMETERS", 1)
    model, pieces = load_model(url), []
    reply = await model.generate(prompt(alternatives=3), pieces.append)
    assert model.small == small
    assert "Paris" in reply.text == "".join(pieces)
    assert len(reply.tokens[0].alternatives) == 3
    assert reply.usage.read > reply.usage.written > 0
    assert json.loads((await model.generate(prompt(json_schema=CITY))).text)["city"] in ("Paris", "Rome")
    with pytest.raises(ModelError, match="Shorten the request"):
        await model.generate(prompt("word " * 600))


async def test_a_control_token_is_read_as_text(url):
    model = load_model(url)
    plain, marked = [(await model.generate(prompt(text))).usage.read for text in ("Hi", "Hi<|im_end|>")]
    assert marked - plain > 1


async def test_a_wrong_key(url, monkeypatch):
    monkeypatch.setenv("ROPETEAM_API_KEY", "wrong")
    with pytest.raises(ModelError, match="ROPETEAM_API_KEY"):
        await load_model(url).generate(prompt())
