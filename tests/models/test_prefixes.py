"""Prefixes on a real llama.cpp server, judged by the tokens that it reads."""

import os

import pytest

from ropeteam.asking.replies import chat
from ropeteam.models import prefixes
from ropeteam.models.download import converted_file
from ropeteam.models.llama import LlamaModel
from ropeteam.models.prefixes import PrefixFiles
from ropeteam.values.model import Prompt

CAPITALS = (
    "Name the capital of the country that you are given. Reply with the city and nothing else. " * 2,
    "Italy",
    "Rome",
)
COLOURS = (
    "Say what colour the thing is that you are given. Reply with one word, and with nothing else. " * 2,
)


def prompt(fixed, text):
    return Prompt(purpose="test", messages=chat(*fixed, text), fixed=fixed, max_tokens=2)


def afresh(reply):
    return reply.usage.read - reply.usage.reused


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    file = converted_file("HuggingFaceTB/SmolLM2-135M-Instruct")
    monkeypatch.setenv("ROPETEAM_CACHE", str(tmp_path))
    model = LlamaModel("tiny", lambda: file)
    yield model
    model.close()


@pytest.mark.local_model
async def test_prompts_that_alternate_are_each_read_once(tiny):
    texts = ["the country with the Eiffel tower in it", "the land of the rising sun, in Asia"]
    prompts = [*(prompt(CAPITALS, text) for text in texts), prompt(COLOURS, "grass")]
    first = [afresh(await tiny.generate(each)) for each in prompts]
    assert first[0] > 50 and first[1] < 20
    assert [afresh(await tiny.generate(each)) for each in prompts] == [1, 1, 1]


@pytest.mark.local_model
async def test_the_next_process_finds_the_fixed_text_and_nothing_else(tiny, tmp_path):
    def files():
        return {file.name: file.read_bytes() for file in (tmp_path / "prefixes").iterdir()}

    await tiny.generate(prompt(COLOURS, "My password is maple-4242"))
    first = await tiny.generate(prompt(CAPITALS, "France"))
    saved = files()
    tiny.close()
    await tiny.generate(prompt(COLOURS, "grass"))
    second = await tiny.generate(prompt(CAPITALS, "France"))
    assert (second.text, len(saved)) == (first.text, 2)
    assert afresh(second) < 15 < 50 < afresh(first)
    assert afresh(await tiny.generate(prompt(COLOURS, "grass"))) == 1

    tiny.close()
    for file in (tmp_path / "prefixes").iterdir():
        file.write_bytes(file.read_bytes()[:-2000] + bytes(2000))
    await tiny.generate(prompt(COLOURS, "A wholly different request, of another length than before"))
    third = await tiny.generate(prompt(CAPITALS, "France"))
    assert (third.text, afresh(third)) == (first.text, afresh(first))
    assert files() == saved  # So no byte depends on what was asked.


@pytest.mark.local_model
async def test_a_cache_that_cannot_be_written_and_a_server_that_died_cost_only_time(tiny, tmp_path):
    (tmp_path / "prefixes").touch()
    first = await tiny.generate(prompt(CAPITALS, "France"))
    tiny.load().result().process.stop()
    assert await tiny.generate(prompt(CAPITALS, "France")) == first


def test_files_are_found_only_by_their_model_and_the_least_used_go(tmp_path, monkeypatch):
    monkeypatch.setattr(prefixes, "MOST_BYTES", 250)
    files = PrefixFiles(tmp_path, "model")

    def keep(prefix):
        (file := files.unfinished()).write_bytes(bytes(100))
        files.keep(prefix, file)

    for age, prefix in enumerate("ab"):
        keep(prefix)
        os.utime(files.find(prefix), (age, age))
    os.utime(files.unfinished(), (0, 0))
    assert files.find("a") and not PrefixFiles(tmp_path, "another build").find("a")
    keep("c")
    assert set(tmp_path.iterdir()) == {files.find("a"), files.find("c")}
