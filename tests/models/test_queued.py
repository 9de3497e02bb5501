import asyncio
import threading

import pytest

from ropeteam import AsyncRoom, BadInput, Prompt, ScriptedModel, load_model
from ropeteam.asking.replies import chat
from ropeteam.cli.room_session import Narrator
from ropeteam.cli.terminal import terminal
from ropeteam.models import retries
from ropeteam.models.fair_queue import QueuedModel, RoomsModel
from ropeteam.values.model import WrappedModel
from tests.models.servers import Provider, serving

HI = Prompt(purpose="test", messages=chat("Be brief.", "Hi"))


class Passing(WrappedModel):
    async def generate(self, prompt, on_text=None):
        return await self.model.generate(prompt, on_text)


async def test_models_of_one_spec_share_a_queue_and_waiting_in_it_is_no_timeout(monkeypatch):
    provider, asked, may_answer, places = Provider(), threading.Event(), threading.Event(), []

    def respond(request):
        asked.set()
        may_answer.wait(60)
        return provider(request)

    monkeypatch.setenv("ROPETEAM_MODEL_CALLS", "1")
    monkeypatch.setattr(retries, "UNREACHABLE_WAITS", ())
    with serving(respond) as url:
        monkeypatch.setenv("OLLAMA_BASE_URL", url)
        first = asyncio.create_task(load_model("ollama:qwen3").generate(HI))
        await asyncio.to_thread(asked.wait, 60)
        monkeypatch.setenv("ROPETEAM_MODEL_TIMEOUT", "0.001")
        second = asyncio.create_task(RoomsModel(load_model("ollama:qwen3"), "r", places.append).generate(HI))
        assert not (await asyncio.wait([second], timeout=0.1))[0]
        monkeypatch.delenv("ROPETEAM_MODEL_TIMEOUT")
        may_answer.set()
        assert await first == await second
    assert places == [1, 0]


@pytest.mark.parametrize("given", ["0", "-1", "many", "9" * 5000])
def test_a_bad_number_of_calls_is_named(monkeypatch, given):
    monkeypatch.setenv("ROPETEAM_MODEL_CALLS", given)
    with pytest.raises(BadInput, match="ROPETEAM_MODEL_CALLS"):
        load_model("ollama:qwen3")


async def test_the_terminal_shows_the_place_behind_any_wrapper_and_then_the_steps(capsys):
    steps = [{"text": text, "tool": "find_card"} for text in ("Find 4411", "Find 7788")]
    queued = QueuedModel(ScriptedModel(plan={"steps": steps}), "terminal", 1)
    async with await AsyncRoom.create(
        "Find my cards", world="cards", model=Passing(queued), planning="review"
    ) as room:
        with terminal.opened(as_json=False):
            Narrator(room)
            async with queued._queue.turn("another room", print):
                advancing = asyncio.create_task(room.advance())
                while not (queued._queue.waiting or advancing.done()):
                    await asyncio.sleep(0.01)
            await advancing
    assert capsys.readouterr().err.splitlines()[:5] == [
        "Writing a plan…",
        "Waiting for the model: 1 room ahead…",
        "Writing a plan…",
        "  · Find 4411",
        "  · Find 7788",
    ]
