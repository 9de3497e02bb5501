"""The peer: pydantic-ai's own agent, with the same functions and model file, on its own llama.cpp server."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import pydantic_ai
from pydantic_ai import Agent, ModelRetry, Tool, capture_run_messages
from pydantic_ai.exceptions import AgentRunError
from pydantic_ai.messages import ModelMessage, RetryPromptPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.usage import UsageLimits

from benchmarks.everyday.days import TODAY
from benchmarks.everyday.teammate import Reply
from benchmarks.everyday.toolsets import Service
from ropeteam import ToolError
from ropeteam.models import download, spec
from ropeteam.models.download import hub_file
from ropeteam.models.llama import LlamaProcess

SMOLLM3 = "HuggingFaceTB/SmolLM3-3B"
CONTEXT_TOKENS, REPLY_TOKENS, REQUESTS, RETRIES = 8192, 512, 10, 3

INSTRUCTIONS = f"""\
You are an assistant that carries out the user's requests by calling tools. Today is {TODAY:%A}, {TODAY}.
Act without asking for confirmation: nobody can answer questions.
Never guess an id or a current value. Call a tool that lists them first, and wait for its result.
Keep calling tools until all of the request is done, and change nothing that was not asked for.
If no tool serves the request, say so. When you have finished, answer briefly."""

# The publisher's template leaves an assistant's calls to its text. llama.cpp hands them over as `tool_calls`,
# and learns how to parse a call from how the template writes one.
_CONTENT = '{%- set content = message.content if message.content is string else "" -%}'
_WITH_CALLS = r"""
    {%- set written = namespace(text=content) -%}
    {%- for call in message.tool_calls or [] -%}
        {%- set arguments = call.function.arguments -%}
        {%- set arguments = arguments if arguments is string else arguments | tojson -%}
        {%- set json = '{"name": "' ~ call.function.name ~ '", "arguments": ' ~ arguments ~ '}' -%}
        {%- set gap = "\n" if written.text else "" -%}
        {%- set written.text = written.text ~ gap ~ "<tool_call>\n" ~ json ~ "\n</tool_call>" -%}
    {%- endfor -%}
    {%- set content = written.text -%}"""
_EDITS = {_CONTENT: _CONTENT + _WITH_CALLS, "(tool | string)": "(tool | tojson)"}


def smollm3_template() -> str:
    template = hub_file(SMOLLM3, "chat_template.jinja").read_text(encoding="utf-8")
    for old, new in _EDITS.items():
        if old not in template:
            raise SystemExit(f"The chat template of {SMOLLM3} has changed: it no longer holds {old}")
        template = template.replace(old, new, 1)
    return template


def model_file(model: str | None) -> Path:
    stored = spec.stored_spec(model)
    if stored == spec.LOCAL:
        return download.default_model_file()
    if spec.is_local(stored) and (file := spec.file_at_hand(stored)):
        return file
    raise SystemExit("The peer needs a local model whose file is already on disk.")


class Server(LlamaProcess):
    """Ropeteam's server and settings. SmolLM3 gets its publisher's template; others keep their own."""

    def __init__(self, file: Path, folder: Path) -> None:
        self._own = {"chat_template": smollm3_template()} if "smollm3" in file.name.lower() else {}
        super().__init__(file, CONTEXT_TOKENS, folder, is_compact=bool(self._own))
        self.pid = self._child.pid

    def _tell(self, **settings):
        return super()._tell(**settings | {"params": settings["params"] | self._own})


class Peer:
    name = "pydantic-ai"

    def __init__(self, model: str | None, folder: Path) -> None:
        pydantic_ai.BANNER_ENABLED = False
        file = model_file(model)
        self.server = Server(file, folder)
        self.model = OpenAIChatModel(
            file.stem,
            provider=OpenAIProvider(base_url=f"{self.server.address}/v1", api_key=self.server.key),
            profile=OpenAIModelProfile(openai_supports_strict_tool_definition=False),
            settings={
                "temperature": 0,
                "max_tokens": REPLY_TOKENS,
                "parallel_tool_calls": True,
                "extra_body": {"cache_prompt": True, "chat_template_kwargs": {"enable_thinking": False}},
            },
        )

    def talk(self, service: Service, messages: list[str]) -> Iterator[Reply]:
        tools = [Tool(_retrying(each), sequential=True) for each in service.tools]
        agent = Agent(self.model, instructions=INSTRUCTIONS, tools=tools, retries=RETRIES)
        history: list[ModelMessage] = []
        for text in messages:
            with capture_run_messages() as seen:
                try:
                    limits = UsageLimits(request_limit=REQUESTS)
                    result = agent.run_sync(text, message_history=history, usage_limits=limits)
                except AgentRunError as error:
                    reply = Reply("failed", None, _calls(seen), problem=str(error))
                else:
                    reply = Reply("done", result.output, _calls(seen))
            history = list(seen)
            yield reply


def _retrying(function: Callable) -> Callable:
    @functools.wraps(function)
    def tool(**arguments):
        try:
            return function(**arguments)
        except ToolError as error:
            raise ModelRetry(str(error)) from None

    return tool


def _calls(messages: list[ModelMessage]) -> list[str]:
    parts = [part for message in messages for part in message.parts]
    results = {p.tool_call_id: p.content for p in parts if isinstance(p, ToolReturnPart | RetryPromptPart)}
    calls = [part for part in parts if isinstance(part, ToolCallPart)]
    return [f"{call.tool_name}({call.args}): {results.get(call.tool_call_id)}" for call in calls]
