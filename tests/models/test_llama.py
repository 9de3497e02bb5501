import asyncio
import json
import sys
import time

import httpx2
import jsonschema
import pytest

from ropeteam.asking.replies import chat
from ropeteam.models.download import converted_file
from ropeteam.models.llama import LlamaModel, gpus
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Prompt

HELLO = Prompt(purpose="test", messages=chat("Be brief.", "Describe a parcel of 3 books."), max_tokens=200)
PARCEL = {
    "type": "object",
    "properties": {
        "sizes": {"type": "array", "items": {"$ref": "#/$defs/Size"}, "minItems": 1, "maxItems": 2},
        "sent": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
        "to": {"properties": {'é"': {"type": ["boolean", "null"]}}},
    },
    "required": ["sizes", "to"],
    "$defs": {"Size": {"enum": ["small", 'a "big" one', 3]}},
}


@pytest.fixture(scope="module")
def tiny():
    model = LlamaModel("tiny", lambda: converted_file("HuggingFaceTB/SmolLM2-135M-Instruct"))
    yield model
    model.close()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"<html>", "not a GGUF"), (b"GGUF" + bytes(99), "won't load")]
)
async def test_a_broken_file_is_named(tmp_path, content, cause):
    (path := tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(ModelError, match=cause):
        await LlamaModel("broken", lambda: path).generate(HELLO)


async def test_a_missing_libgomp_is_named_with_the_way_out(tmp_path, monkeypatch):
    (path := tmp_path / "model.gguf").write_bytes(b"GGUF")
    (tmp_path / "xllamacpp.py").write_text(
        "raise ImportError('libgomp.so.1: cannot open shared object file')"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xllamacpp", raising=False)
    with pytest.raises(ModelError, match="apt install libgomp1"):
        gpus()
    with pytest.raises(ModelError, match="apt install libgomp1"):
        await LlamaModel("any", lambda: path).generate(HELLO)


@pytest.mark.local_model
def test_replies_keep_to_a_schema_and_continue_a_prefill_from_one_event_loop_after_another(tiny):
    whole = asyncio.run(tiny.generate(HELLO.model_copy(update={"json_schema": PARCEL})))
    jsonschema.validate(json.loads(whole.text), PARCEL)
    one_value = {"json_schema": {"type": "integer"}, "prefill": '{"books":', "alternatives": 3}
    value = asyncio.run(tiny.generate(HELLO.model_copy(update=one_value)))
    assert isinstance(json.loads(value.text), int)
    assert len(value.tokens[0].alternatives) == 3


@pytest.mark.local_model
async def test_the_server_wants_its_key_and_refuses_an_overlong_prompt(tiny):
    async with httpx2.AsyncClient(trust_env=False) as client:
        keyless = await client.post(
            f"{tiny.load().result().endpoint.service.url}/completion", json={"prompt": "Hi"}
        )
    assert keyless.status_code == 401
    with pytest.raises(ModelError, match="Shorten the request"):
        await tiny.generate(Prompt(purpose="test", messages=chat("", "word " * 9000)))


@pytest.mark.local_model
async def test_cancelling_frees_the_server(tiny):
    endless = {
        "json_schema": {"type": "array", "items": {"const": "on " * 60}, "minItems": 50},
        "max_tokens": 2900,
    }
    writing = asyncio.Event()
    task = asyncio.create_task(tiny.generate(HELLO.model_copy(update=endless), lambda text: writing.set()))
    await writing.wait()
    task.cancel()
    start = time.monotonic()
    await tiny.generate(HELLO.model_copy(update={"max_tokens": 1}))
    assert time.monotonic() - start < 10
