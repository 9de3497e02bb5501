import pytest
from genai_prices import Usage as Billed

from ropeteam.models.limits import cost_of
from ropeteam.models.service import url_service
from ropeteam.values.model import Usage
from tests.models.servers import anthropic_answer, failure, openai_answer
from tests.models.test_hosted import PAYMENT, prompt, pytestmark, server  # noqa: F401

# ruff: noqa: F811

GPT_4O = (7 * 2.5 + 3 * 10) / 1e6


@pytest.mark.parametrize("on_text", [None, lambda piece: None], ids=["whole", "streamed"])
@pytest.mark.parametrize(
    ("spec", "cost"),
    [
        ("openai:gpt-4o", GPT_4O),
        ("anthropic:claude-haiku-4-5", (7 * 1 + 3 * 5) / 1e6),
        ("google:gemini-3-flash-preview", (7 * 0.5 + 3 * 3) / 1e6),
        ("openai:new-model", None),
        ("ollama:gpt-oss-20b", None),
        ("{url}#gpt-4o", None),
    ],
)
async def test_a_reply_has_its_list_price(server, spec, cost, on_text):
    assert (await server.model(spec).generate(prompt(), on_text)).cost == pytest.approx(cost)


async def test_cached_tokens_cost_less(server):
    server.replies = [openai := openai_answer("Hi"), anthropic := anthropic_answer("Hi", stream=False)]
    openai.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 4}
    anthropic.body["usage"]["cache_read_input_tokens"] = 100
    reply = await server.model("openai:gpt-4o").generate(prompt())
    assert (reply.usage.reused, reply.cost) == (4, pytest.approx((3 * 2.5 + 4 * 1.25 + 3 * 10) / 1e6))
    reply = await server.model("anthropic:claude-haiku-4-5").generate(prompt())
    assert (reply.usage.read, reply.cost) == (107, pytest.approx((7 * 1 + 100 * 0.1 + 3 * 5) / 1e6))


async def test_every_request_of_a_call_is_paid_for(server):
    broken = openai_answer('{"ca', finish="error")
    server.replies = ["No JSON.", failure(503, "down"), broken, '{"card": "1"}']
    reply = await server.model("openai:gpt-4o").generate(prompt(json_schema=PAYMENT))
    assert (reply.usage, reply.cost) == (Usage(read=21, written=9), pytest.approx(3 * GPT_4O))


async def test_a_reply_that_counts_no_tokens_is_not_free(server):
    server.replies = [answer := openai_answer("Hi")]
    del answer.body["usage"]
    assert (await server.model("openai:gpt-4o").generate(prompt())).cost is None


def test_a_url_is_priced_by_its_address():
    service = url_service("https://api.openai.com/v1", "an-alias")
    assert cost_of(service, Billed(input_tokens=7, output_tokens=3), "gpt-4o") == pytest.approx(GPT_4O)
