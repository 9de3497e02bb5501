"""How a reply can end, and refusals that look like something else."""

import json

import pytest

from ropeteam.values.errors import ModelError
from ropeteam.values.model import Usage
from tests.models.servers import Answer, failure, openai_answer
from tests.models.test_hosted import PAYMENT, every_provider, prompt, pytestmark, server  # noqa: F401

# ruff: noqa: F811

ANTHROPIC, GOOGLE = "anthropic:claude-sonnet-4-6", "google:gemini-3-flash-preview"
whole_and_streamed = pytest.mark.parametrize("on_text", [None, lambda piece: None], ids=["whole", "streamed"])


@whole_and_streamed
@pytest.mark.parametrize(
    ("spec", "finish", "cause", "tries"),
    [
        ("openai:gpt-4.1", "content_filter", "declined to reply", 1),
        (ANTHROPIC, "refusal", "declined to reply", 1),
        (GOOGLE, "RECITATION", "declined to reply", 1),
        (GOOGLE, "MALFORMED_FUNCTION_CALL", "broke off", 3),
        (GOOGLE, "OTHER", "broke off", 3),
        ("{url}", "error", "broke off", 3),
        ("{url}", "abort", "broke off", 3),
    ],
)
async def test_a_part_of_a_reply_is_no_reply(server, spec, finish, cause, tries, on_text):
    server.finish = {"finish": finish}
    with pytest.raises(ModelError, match=f"{cause}.*{finish}.*--model"):
        await server.model(spec).generate(prompt(), on_text)
    assert len(server.posts) == tries


@every_provider
async def test_a_stream_that_just_stops(server, spec):
    server.finish = {"finish": None}
    with pytest.raises(ModelError, match="broke off its reply"):
        await server.model(spec).generate(prompt(), [].append)


async def test_a_refusal_in_place_of_the_text_is_quoted(server):
    server.replies = [answer := openai_answer(None)]
    answer.body["choices"][0]["message"]["refusal"] = "I can't help with that."
    with pytest.raises(ModelError, match=r"declined to reply \(I can't help with that\)"):
        await server.model("openai:gpt-4.1").generate(prompt())


@whole_and_streamed
@pytest.mark.parametrize(
    ("spec", "finish", "truncated"),
    [
        ("openai:gpt-5", "length", True),
        (ANTHROPIC, "max_tokens", True),
        (ANTHROPIC, "model_context_window_exceeded", True),
        (GOOGLE, "MAX_TOKENS", True),
        ("{url}", "model_length", True),
        ("{url}", "eos", False),
    ],
)
async def test_only_the_limit_makes_a_reply_truncated(server, spec, finish, truncated, on_text):
    server.finish = {"finish": finish}
    reply = await server.model(spec).generate(prompt(), on_text)
    assert (reply.text, reply.truncated) == ("Hello there.", truncated)


@pytest.mark.parametrize(("spec", "limits"), [("openai:gpt-5", [8196]), ("openai:new-model", [4, 8196])])
async def test_reasoning_that_ends_in_a_400_gets_room(server, spec, limits):
    spent = failure(400, "Could not finish the message because max_tokens or model output limit was reached.")
    server.replies = [lambda request: spent if request.body["max_completion_tokens"] < 100 else "yes"]
    assert (await server.model(spec).generate(prompt(max_tokens=4))).text == "yes"
    assert [each.body["max_completion_tokens"] for each in server.posts] == limits


async def test_reasoning_that_outlasts_its_room_is_a_cut_reply(server):
    server.replies = [failure(400, "max_tokens or model output limit was reached")]
    reply = await server.model("openai:gpt-5").generate(prompt())
    assert (reply.text, reply.truncated, len(server.posts)) == ("", True, 1)


@pytest.mark.parametrize("spec", ["ollama:qwen3", "{url}#qwen3"])
async def test_ollama_is_told_not_to_think_unless_it_refuses_that(server, spec):
    server.pages["/api/tags"] = {"models": [{"name": "qwen3:latest"}]}
    server.replies = [failure(400, 'invalid think value: "none"'), "yes"]
    assert (await server.model(spec).generate(prompt())).text == "yes"
    assert [each.body.get("reasoning_effort") for each in server.posts] == ["none", None]


@pytest.mark.parametrize(
    ("scored", "kept"), [(["Say", " yes", "</think>", "\n", "yes"], ["yes"]), (["Say", " yes", " then"], [])]
)
async def test_thinking_is_not_scored_as_the_reply(server, scored, kept):
    server.replies = [answer := openai_answer("yes")]
    (choice,) = answer.body["choices"]
    choice["message"]["reasoning"] = "Say yes"
    tokens = [{"token": each, "logprob": -1, "bytes": None, "top_logprobs": []} for each in scored]
    choice["logprobs"] = {"content": tokens}
    reply = await server.model("ollama:gpt-oss").generate(prompt(alternatives=2))
    assert [token.text for token in reply.tokens or ()] == kept


@pytest.mark.parametrize(
    ("spec", "sent"),
    [(GOOGLE, False), ("{url}#google/gemini-4-neon", False), ("google:gemini-2.5-pro", True)],
)
async def test_gemini_3_keeps_its_own_temperature(server, spec, sent):
    await server.model(spec).generate(prompt())
    assert ("temperature" in json.dumps(server.posts[0].body)) == sent


async def test_a_403_is_about_the_key_only_if_it_names_nothing_else(server):
    model = server.model("openai:gpt-4.1")
    server.replies = [failure(403, "You are not allowed to request logprobs from this model"), "yes"]
    reply = await model.generate(prompt(alternatives=2))
    assert (reply.text, reply.tokens) == ("yes", None)
    server.replies = [failure(403, "Country not supported")]
    with pytest.raises(ModelError, match="status 403: Country not supported"):
        await model.generate(prompt(json_schema=PAYMENT))
    assert len(server.posts) == 3


@pytest.mark.parametrize("spec", ["openai:gpt-5-pro", "openai:new-model", "{url}"])
@pytest.mark.parametrize(
    "refusal",
    [
        failure(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
        failure(400, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
    ],
)
async def test_a_model_of_the_responses_api(server, spec, refusal):
    model, pieces = server.model(spec), []
    server.replies = [lambda request: refusal if "chat" in request.path else '{"card": "1"}']
    reply = await model.generate(prompt(json_schema=PAYMENT, max_tokens=8))
    assert (reply.text, reply.usage) == ('{"card": "1"}', Usage(read=7, written=3))
    assert (await model.generate(prompt(), pieces.append)).text == "".join(pieces) == '{"card": "1"}'
    assert [each.path for each in server.posts] == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    sent = server.posts[1].body
    assert (sent["store"], sent["text"]["format"]["type"]) == (False, "json_schema")
    assert sent["max_output_tokens"] >= 16


@whole_and_streamed
@pytest.mark.parametrize("error", [{"code": 429, "message": "Slow down"}, {"message": "Rate limit exceeded"}])
async def test_a_rate_limit_inside_a_200_is_retried(server, error, on_text):
    model, limited = server.model(), Answer({"error": error})
    server.replies = [limited, "Done.", limited]
    assert (await model.generate(prompt(), on_text)).text == "Done."
    with pytest.raises(ModelError, match=r"over its rate limit.*after 3 tries"):
        await model.generate(prompt(), on_text)
