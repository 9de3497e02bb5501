"""A model's context and longest reply: where they come from, and how requests keep within them."""

import json

import pytest

from ropeteam.values.errors import BadInput, ModelError
from ropeteam.values.model import Profile
from tests.models.servers import failure
from tests.models.test_hosted import every_provider, prompt, pytestmark, server  # noqa: F401

# ruff: noqa: F811

FILE = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}


def limits_sent(server):
    return [each.body.get("max_tokens") or each.body["max_completion_tokens"] for each in server.posts]


@pytest.mark.parametrize(
    ("spec", "context", "output"),
    [
        ("openai:gpt-4o", 128_000, 16_384),
        ("openai:gpt-4", 8192, 4096),
        ("openai:new-model", 128_000, 16_384),
        ("anthropic:claude-haiku-4-5", 200_000, 64_000),
        ("google:gemini-2.5-flash", 1_048_576, 16_384),
        ("ollama:qwen3", 4096, 2048),
        ("{url}", 16_384, 8192),
    ],
)
def test_profiles(server, spec, context, output):
    assert server.model(spec).profile == Profile(context_tokens=context, output_tokens=output)


@pytest.mark.parametrize(
    ("entry", "output"),
    [
        ({"max_model_len": 60_000}, 16_384),
        ({"max_context_length": 60_000}, 16_384),
        ({"context_window": 60_000, "max_completion_tokens": 8192}, 8192),
        ({"context_length": 60_000, "top_provider": {"max_completion_tokens": 60_000}}, 30_000),
    ],
)
def test_a_listing_gives_the_limits(server, entry, output):
    server.models = [{"id": "big"} | entry]
    assert server.model().profile == Profile(context_tokens=60_000, output_tokens=output)


@every_provider
def test_the_users_context_wins(server, monkeypatch, spec):
    server.models = [{"id": "big", "max_model_len": 2048}]
    monkeypatch.setenv("ROPETEAM_MODEL_CONTEXT", "50000")
    model = server.model(spec)
    assert model.context_tokens == model.profile.context_tokens == 50_000
    monkeypatch.setenv("ROPETEAM_MODEL_CONTEXT", "32k")
    with pytest.raises(BadInput, match="ROPETEAM_MODEL_CONTEXT"):
        server.model(spec)


@pytest.mark.parametrize("spec", ["ollama:llama3.2", "{url}#llama3.2"])
async def test_ollamas_context_is_read_once_the_model_is_loaded(server, spec):
    def load(_):
        server.pages["/api/ps"] = {"models": [{"name": "llama3.2:latest", "context_length": 32_768}]}
        return "Hello."

    server.pages["/api/tags"] = {
        "models": [{"name": "llama3.2:latest", "details": {"parameter_size": "3.2B"}}]
    }
    model, server.replies = server.model(spec), [load]
    small = Profile(context_tokens=4096, output_tokens=2048, wants_examples=True, binds_schema=True)
    assert model.profile == small
    await model.generate(prompt())
    assert model.context_tokens == 32_768
    with pytest.raises(ModelError, match="32,768 tokens, and would cut this prompt"):
        await model.generate(prompt("word " * 40_000))
    assert len(server.posts) == 1


async def test_lm_studio_runs_a_model_with_less_than_it_could_take(server):
    entry = {"id": "big-model", "max_context_length": 131_072}
    server.pages["/api/v0/models"] = {"data": [entry]}
    model = server.model()
    assert model.context_tokens == 4096
    server.replies = [lambda _: entry.update(loaded_context_length=8192) or "A reply to half the prompt."]
    with pytest.raises(ModelError, match="8,192 tokens, and would cut this prompt"):
        await model.generate(prompt("word " * 10_000))
    assert model.context_tokens == server.model().context_tokens == 8192


@every_provider
async def test_a_long_file_comes_in_one_streamed_request(server, monkeypatch, spec):
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "32768")
    monkeypatch.setattr("tests.models.servers._pieces", lambda text: [text[:9000], text[9000:]])
    model, server.replies = server.model(spec), [file := json.dumps({"text": "A line. " * 2500})]
    assert model.profile.output_tokens >= 8192
    reply = await model.generate(prompt(json_schema=FILE, max_tokens=model.profile.output_tokens))
    (sent,) = server.posts
    assert (reply.text, reply.truncated) == (file, False)
    assert sent.body.get("stream") or ":stream" in sent.path


async def test_the_reply_is_fitted_to_what_the_context_has_left(server):
    server.models = [{"id": "big", "max_model_len": 4096}]
    await server.model().generate(prompt("word " * 2000, max_tokens=4096))
    (limit,) = limits_sent(server)
    assert 1000 < limit < 4096 - 2000


@pytest.mark.parametrize(
    "said",
    [
        "max_tokens is too large: 8192. This model supports at most 4096 completion tokens.",
        "max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens for claude-3-20240307",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
        "`max_completion_tokens` must be less than or equal to `4096`",
        "It has a maxOutputTokens value of 8192 but the supported range is from 1 to 4097 (exclusive).",
    ],
)
async def test_a_named_limit_is_kept_to(server, said):
    model, server.replies = server.model(), [failure(400, said), "Done."]
    for _ in range(2):
        await model.generate(prompt(max_tokens=8192))
    assert (limits_sent(server), model.profile.output_tokens) == ([8192, 4096, 4096], 4096)


@pytest.mark.parametrize(
    ("status", "said", "limit", "context"),
    [
        (
            400,
            "This model's maximum context length is 4096 tokens. However, you requested 11192 tokens "
            "(3000 in the messages, 8192 in the completion).",
            1096,
            4096,
        ),
        (
            400,
            "'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum context length "
            "is 4096 tokens and your request has 3000 input tokens (8192 > 4096 - 3000).",
            1096,
            4096,
        ),
        (
            400,
            "This model's maximum context length is 9000 tokens. However, you requested 8192 output tokens "
            "and your prompt contains at least 809 input tokens, for a total of at least 9001 tokens.",
            4096,
            9000,
        ),
        (413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 9192", 5000, 16_384),
        (429, "Request too large on tokens per min (TPM): Limit 30000, Requested 31192.", 7000, 16_384),
        (400, "input length and `max_tokens` exceed context limit: 15000 + 8192 > 20000", 5000, 20_000),
        (
            402,
            "This request requires more credits, or fewer max_tokens. You can only afford 5000.",
            4096,
            16_384,
        ),
    ],
)
async def test_a_limit_that_depends_on_the_prompt(server, status, said, limit, context):
    model, server.replies = server.model(), [failure(status, said), "Done."]
    assert (await model.generate(prompt(max_tokens=8192))).text == "Done."
    assert (limits_sent(server), model.context_tokens) == ([8192, limit], context)
    assert model.profile.output_tokens == min(context // 2, 16_384)


async def test_a_prompt_that_leaves_no_room_fails_at_once(server):
    said = "maximum context length is 4096 tokens (5000 in the messages, 512 in the completion)"
    server.replies = [failure(400, said)]
    with pytest.raises(ModelError, match="can't read so long a prompt"):
        await server.model().generate(prompt(json_schema=FILE))
    assert len(server.posts) == 1


async def test_the_limits_new_name_is_no_reason_to_lower_it(server):
    server.replies = [
        failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        "Hi",
    ]
    await server.model().generate(prompt(max_tokens=4000))
    assert server.posts[1].body["max_completion_tokens"] == 4000
