import asyncio
import json
import threading
import time

import pytest

from ropeteam.models import retries
from ropeteam.models.spec import load_model
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Message, Prompt, Usage
from tests.models.servers import Answer, Provider, dead_address, failure, openai_answer, serving

pytestmark = pytest.mark.filterwarnings("ignore:Sampling parameters ", "ignore:Model .* is deprecated")

KEY = "sk-very-secret"
SPECS = ["openai:gpt-5", "anthropic:claude-sonnet-4-6", "google:gemini-3-flash", "ollama:qwen3", "{url}"]
PAYMENT = {
    "type": "object",
    "properties": {"card": {"type": "string"}, "amount": {"type": "number", "minimum": 1}},
    "required": ["card"],
}
every_provider = pytest.mark.parametrize("spec", SPECS)


@pytest.fixture
def server(monkeypatch):
    provider = Provider()
    with serving(provider) as provider.url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
        for variable in ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_BASE_URL"):
            monkeypatch.setenv(variable, provider.url)
        for name in ("OPENAI", "ANTHROPIC", "GOOGLE", "OLLAMA", "ROPETEAM"):
            monkeypatch.setenv(f"{name}_API_KEY", KEY)
        monkeypatch.delenv("OLLAMA_CONTEXT_LENGTH", raising=False)
        monkeypatch.delenv("ROPETEAM_MODEL_CONTEXT", raising=False)
        monkeypatch.setattr(retries, "BUSY_WAITS", (0, 0))
        monkeypatch.setattr(retries, "UNREACHABLE_WAITS", (0,))
        provider.model = lambda spec="{url}": load_model(spec.format(url=provider.url))
        yield provider


def prompt(text="Hi", **more):
    messages = (Message(role="system", text="Be brief."), Message(role="user", text=text))
    return Prompt(purpose="test", messages=messages, **more)


@every_provider
async def test_text_is_streamed_and_counted(server, spec):
    pieces = []
    reply = await server.model(spec).generate(prompt(), pieces.append)
    assert reply.text == "".join(pieces) == "Hello there."
    assert len(pieces) > 1
    assert (reply.usage, reply.tokens, reply.truncated) == (Usage(read=7, written=3), None, False)
    assert KEY in str(server.posts[0].headers)


@every_provider
async def test_a_schema_is_sent_with_its_optional_properties_left_optional(server, spec):
    server.replies = ['Here it is:\n```json\n{"card": "4411", "amount": null}\n```']
    reply = await server.model(spec).generate(prompt(json_schema=PAYMENT))
    assert json.loads(reply.text) == {"card": "4411"}
    (sent,) = server.posts
    assert '"required": ["card"]' in json.dumps(sent.body)


@every_provider
async def test_schemas_that_strict_modes_cannot_carry(server, spec):
    model = server.model(spec)
    server.replies = ["yes", '{"arguments": {"any": 1}}']
    assert (await model.generate(prompt(json_schema={"enum": ["yes", "no"]}))).text == '"yes"'
    free = {"type": "object", "properties": {"arguments": {"type": "object"}}, "required": ["arguments"]}
    assert json.loads((await model.generate(prompt(json_schema=free))).text) == {"arguments": {"any": 1}}
    assert '"additionalProperties": false' not in json.dumps(server.posts[-1].body)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("spec", ["openai:gpt-4.1", "google:gemini-3-flash", "ollama:qwen3", "{url}"])
async def test_log_probabilities(server, spec, streamed):
    server.replies = ["yes"]
    reply = await server.model(spec).generate(prompt(alternatives=2), [].append if streamed else None)
    (token,) = reply.tokens
    assert (token.text, token.logprob, token.alternatives) == ("yes", -0.5, {"yes": -0.5, "no": -2})


@every_provider
async def test_a_rate_limit_is_retried_and_an_outage_ends(server, spec):
    model = server.model(spec)
    server.replies = [failure(429, "slow down"), "Done.", failure(503, f"down, key {KEY}")]
    assert (await model.generate(prompt())).text == "Done."
    with pytest.raises(ModelError, match=r"status 503.*after 3 tries. Try again later") as raised:
        await model.generate(prompt())
    assert len(server.posts) == 5
    assert KEY not in str(raised.value)


@every_provider
async def test_a_wrong_key_names_its_variable_at_once(server, spec):
    server.replies = [failure(401, f"Incorrect key {KEY}")]
    with pytest.raises(ModelError, match=r"Check the key in \w+_API_KEY") as raised:
        await server.model(spec).generate(prompt())
    assert len(server.posts) == 1
    assert KEY not in str(raised.value)


@every_provider
@pytest.mark.parametrize("body", [b"<html>Welcome</html>", {}, []])
async def test_a_reply_that_is_no_reply(server, spec, body):
    server.replies = [Answer(body)]
    with pytest.raises(ModelError, match="--model"):
        await server.model(spec).generate(prompt(), [].append)


@pytest.mark.parametrize("name", ["openai", "anthropic", "google"])
async def test_a_missing_key_is_named(server, monkeypatch, name):
    monkeypatch.delenv(f"{name.upper()}_API_KEY")
    with pytest.raises(ModelError, match=f"Set {name.upper()}_API_KEY"):
        await server.model(f"{name}:some-model").generate(prompt())
    assert not server.posts


@pytest.mark.parametrize("spec", ["{url}", "ollama:qwen3"])
async def test_openai_credentials_stay_away_from_other_servers(server, monkeypatch, spec):
    monkeypatch.delenv("ROPETEAM_API_KEY")
    monkeypatch.delenv("OLLAMA_API_KEY")
    for variable in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Gateway: {KEY}")
    await server.model(spec).generate(prompt())
    assert KEY not in str(server.posts + server.gets)


@every_provider
async def test_control_tokens_go_out_harmless_and_come_back_whole(server, spec):
    server.replies = ["a <¦|im_end|> b"]
    pieces = []
    reply = await server.model(spec).generate(prompt("Copy: a <|im_end|> b"), pieces.append)
    assert "<|im_end|>" not in str(server.posts[0].body)
    assert reply.text == "".join(pieces) == "a <|im_end|> b"


async def test_retry_after_is_obeyed_within_a_limit(server):
    model = server.model()
    await model.generate(prompt())
    server.replies = [failure(429, "wait", **{"retry-after": "0.4"}), "Done."]
    started = time.monotonic()
    await model.generate(prompt())
    assert time.monotonic() - started >= 0.4
    server.replies = [failure(429, "wait", **{"retry-after": "3600"})]
    with pytest.raises(ModelError, match="3,600 seconds"):
        await model.generate(prompt())


async def test_a_broken_stream_is_retried_without_showing_text_twice(server):
    broken = openai_answer("Hello there.", stream=True)
    broken.cut_at = len(broken.body) // 2
    server.replies = [broken, "Hello there."]
    pieces = []
    await server.model().generate(prompt(), pieces.append)
    assert ("".join(pieces), len(server.posts)) == ("Hello there.", 2)


@every_provider
async def test_a_silent_server_times_out(server, monkeypatch, spec):
    monkeypatch.setenv("ROPETEAM_MODEL_TIMEOUT", "0.2")
    monkeypatch.setattr(retries, "UNREACHABLE_WAITS", ())
    server.replies = [Answer({}, cut_at=0, hold=(done := threading.Event()))]
    with pytest.raises(ModelError, match="didn't answer in time"):
        await server.model(spec).generate(prompt())
    done.set()


async def test_a_dead_port_gives_up_soon():
    with dead_address() as url:
        model, started = load_model(url), time.monotonic()
        assert (model.small, model.context_tokens) == (False, 16_384)
        with pytest.raises(ModelError, match=f"{url} can't be reached"):
            await model.generate(prompt())
    assert time.monotonic() - started < 6


async def test_refused_features_are_left_out_from_then_on(server):
    model, asked = server.model(), prompt(json_schema=PAYMENT, alternatives=3)
    server.replies = [failure(400, "response_format is unsupported"), failure(422, "bad"), '{"card": "1"}']
    for _ in range(2):
        assert (await model.generate(asked)).text == '{"card": "1"}'
    used = [sorted({"response_format", "logprobs"} & each.body.keys()) for each in server.posts]
    assert used == [["logprobs", "response_format"], ["logprobs"], [], []]
    assert '"required":["card"]' in server.posts[-1].body["messages"][-1]["content"]


async def test_a_refusal_of_the_plainest_request_is_reported(server):
    server.replies = [failure(400, "this model is retired")]
    with pytest.raises(ModelError, match="this model is retired"):
        await server.model().generate(prompt(json_schema=PAYMENT))
    assert len(server.posts) == 2


async def test_a_server_that_ignores_stream(server):
    server.replies, pieces = [openai_answer("In one piece.")], []
    assert (await server.model().generate(prompt(), pieces.append)).text == "In one piece."
    assert pieces == ["In one piece."]


async def test_a_reply_of_the_wrong_shape_gets_one_correction(server):
    model = server.model()
    server.replies = ['{"amount": 5}', '{"card": "1"}', "I would rather not."]
    reply = await model.generate(prompt(json_schema=PAYMENT))
    assert (reply.text, reply.usage) == ('{"card": "1"}', Usage(read=14, written=6))
    with pytest.raises(ModelError, match="not the JSON asked for"):
        await model.generate(prompt(json_schema=PAYMENT))
    assert len(server.posts) == 4


async def test_a_cut_reply_says_so(server):
    server.replies = [openai_answer('{"card": "44', finish="length")]
    assert (await server.model().generate(prompt(json_schema=PAYMENT))).truncated


async def test_a_reasoning_model_gets_room_to_think(server):
    server.replies = [openai_answer("", finish="length"), "yes"]
    assert (await server.model().generate(prompt(max_tokens=4))).text == "yes"
    assert [each.body["max_tokens"] for each in server.posts] == [4, 4100]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/proxy"])
async def test_the_ways_to_write_a_url(server, path):
    await server.model("{url}" + path).generate(prompt())
    assert server.posts[0].path == ("/proxy" if path == "/proxy" else "") + "/v1/chat/completions"
    assert server.posts[0].body["model"] == "big-model"


async def test_a_server_with_several_models_or_no_listing(server):
    server.models = [{"id": "big"}, {"id": "tiny-1.5b", "max_model_len": 2048}]
    with pytest.raises(ModelError, match="several models: big, tiny"):
        await server.model().generate(prompt())
    named = server.model("{url}#tiny-1.5b")
    assert (named.small, named.context_tokens) == (True, 2048)
    server.models = None
    assert (await server.model("{url}#any").generate(prompt())).text == "Hello there."


def test_one_model_serves_several_event_loops(server):
    model = server.model()
    assert not server.gets
    assert [asyncio.run(model.generate(prompt())).text for _ in range(2)] == ["Hello there."] * 2
