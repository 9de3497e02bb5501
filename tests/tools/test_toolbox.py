import asyncio
import subprocess
import sys
import threading

import pytest

from ropeteam.tools.decorator import tool
from ropeteam.tools.functions import FunctionSource
from ropeteam.tools.mcp_file import read_mcp_file
from ropeteam.values.errors import BadInput, OutcomeUnknown, ToolError
from ropeteam.values.tool import Call, Preview


def named(name, **options):
    return tool(name=name, **options)(lambda: name)


async def test_requirements_get_full_names(toolbox, mcp_file, odd):
    look = named("look")
    functions = FunctionSource([named("pay", requires=["login", look]), look])
    specs = await toolbox(functions, *read_mcp_file(mcp_file(odd=odd()))).open()
    assert specs[0].requires == ("odd.login", "look")


async def test_unusable_sets_of_tools_are_refused(toolbox, monkeypatch):
    monkeypatch.setattr("ropeteam.tools.toolbox.MAX_TOOLS", 2)
    for groups, message in [
        ([[named("a")], [named("a")]], "Two tools are named 'a'"),
        ([[named("a", requires="b")]], "requires one that can't be found"),
        ([[named("a"), named("b"), named("c")]], "over the limit of 2"),
    ]:
        with pytest.raises(BadInput, match=message):
            await toolbox(*map(FunctionSource, groups)).open()
    with pytest.raises(BadInput, match="Did you mean 'pay'"):
        await toolbox(FunctionSource([named("pay")])).call(Call(tool="pai"))


@pytest.mark.parametrize("gives_up", ["timeout", "cancelled"])
async def test_a_late_result_is_handed_over_once(toolbox, gives_up):
    started, go, late, calls = threading.Event(), threading.Event(), asyncio.Queue(), []

    @tool(timeout=0.05 if gives_up == "timeout" else 60)
    def pay():
        calls.append("pay")
        started.set()
        return go.wait()

    calling = asyncio.create_task(toolbox(FunctionSource([pay])).call(Call(tool="pay"), late.put))
    await asyncio.to_thread(started.wait)
    if gives_up == "cancelled":
        calling.cancel()
    with pytest.raises(OutcomeUnknown if gives_up == "timeout" else asyncio.CancelledError):
        await calling
    go.set()
    assert (await asyncio.wait_for(late.get(), 5)).value is True
    assert calls == ["pay"] and late.empty()


async def test_previews(toolbox):
    def refuse():
        raise ToolError("No funds.")

    async def hang():
        await asyncio.sleep(60)

    tools = [
        named("lines", preview=lambda: ["a", "b"]),
        named("refused", preview=refuse),
        named("hung", preview=hang, timeout=0.05),
        named("none"),
    ]
    box = toolbox(FunctionSource(tools))
    previews = [await box.preview(Call(tool=each.name)) for each in tools]
    assert previews == [Preview(changes=("a", "b")), Preview(error="No funds."), None, None]


async def test_a_source_that_breaks_in_mid_call_leaves_the_outcome_unknown(toolbox):
    class Broken(FunctionSource):
        async def call(self, call):
            raise OSError("disk full")

    with pytest.raises(OutcomeUnknown, match="disk full"):
        await toolbox(Broken([named("pay")])).call(Call(tool="pay"))


def test_a_hung_function_blocks_neither_close_nor_exit():
    script = """
import asyncio, time
from ropeteam.tools.functions import FunctionSource
from ropeteam.tools.toolbox import Toolbox
from ropeteam.tools.decorator import tool
from ropeteam.values.tool import Call

async def main():
    box = Toolbox([FunctionSource([tool(name="hang", timeout=0.05)(lambda: time.sleep(600))])])
    (error,) = await asyncio.gather(box.call(Call(tool="hang")), return_exceptions=True)
    await box.close()
    print(type(error).__name__)

asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("OutcomeUnknown\n", "")
