import dataclasses
import datetime
import enum
import functools
import json
import sys
import threading
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from ropeteam.text.parameters import argument_problems
from ropeteam.tools.decorator import Tool, tool
from ropeteam.tools.functions import FileSource, FunctionSource
from ropeteam.tools.signatures import read_docstring
from ropeteam.values.errors import BadInput, OutcomeUnknown, ToolError
from ropeteam.values.tool import Call, Preview, ToolResult


class Seat(enum.Enum):
    AISLE = "aisle"
    WINDOW = "window"


class Node(BaseModel):
    title: str
    children: list["Node"] = []


@dataclasses.dataclass
class Ticket:
    day: datetime.date
    price: Decimal


async def result_of(function, **arguments):
    return await FunctionSource([function]).call(Call(tool=function.__name__, arguments=arguments))


def test_a_spec_comes_from_the_signature_and_the_docstring():
    @tool(effect="write", timeout=5)
    def hold(title: Annotated[str, Field(description="Its name")], seat: Seat, json: int = 1) -> list[str]:
        """Hold a seat.

        Args:
            seat: Where to sit,
                if free.
        """
        return [title]

    assert hold("x", Seat.AISLE) == ["x"]
    assert (hold.spec.description, hold.spec.effect_basis, hold.spec.timeout) == (
        "Hold a seat.",
        "declared",
        5,
    )
    assert hold.spec.required == ("title", "seat")
    assert hold.spec.properties == {
        "title": {"type": "string", "description": "Its name"},
        "seat": {"type": "string", "enum": ["aisle", "window"], "description": "Where to sit, if free."},
        "json": {"type": "integer", "default": 1},
    }
    assert hold.spec.returns == {"type": "array", "items": {"type": "string"}}


@pytest.mark.parametrize(
    "rest",
    [
        "Args:\n  to (str): Who.\nReturns:\n  x: no",
        "Parameters\n----------\nto : str\n    Who.",
        ":param str to: Who.",
    ],
)
def test_docstring_styles(rest):
    assert read_docstring(f"Pay.\n\n{rest}") == ("Pay.", {"to": "Who."})


def test_leading_parameters_can_be_skipped_and_recursive_types_stay_valid():
    def get_depth(state: threading.Thread, tree: "Node"): ...

    spec = Tool(functools.partial(get_depth, None)).spec
    assert (spec.required, spec.effect) == (("tree",), "read")
    assert argument_problems(spec, {"tree": {"title": "a", "children": [{"title": "b"}]}}) == []
    assert argument_problems(spec, {"tree": {"title": "a", "children": [{}]}}) != []
    with pytest.raises(BadInput, match="can't be given as JSON"):
        _ = Tool(get_depth).spec


@pytest.mark.parametrize("options", [{"effect": "delete"}, {"timeout": 0}, {"secrets": ["pasword"]}])
def test_wrong_options_are_refused(options):
    with pytest.raises(BadInput):
        _ = tool(**options)(lambda password: None).spec


async def test_arguments_are_coerced_and_wrong_ones_are_an_error_that_quotes_no_value():
    async def buy(day: datetime.date, /, price: Decimal, **more):
        return [Ticket(day + datetime.timedelta(1), price * 2), more]

    bought = await result_of(buy, day="2030-01-31", price="0.10", note=1)
    assert bought.value == [{"day": "2030-02-01", "price": "0.20"}, {"note": 1}]
    refused = await result_of(buy, day="hunter2", price=1)
    assert refused.is_error and "day:" in refused.value and "hunter2" not in refused.value


async def test_no_result_is_lost():
    class Unprintable:
        def __str__(self):
            raise RuntimeError

    loop = []
    loop.append(loop)
    pairs = [
        (float("nan"), "nan"),
        ("a\ud800", "a\ufffd"),
        (b"text", "text"),
        (b"\xff", {"base64": "/w=="}),
        ({1: {Seat.AISLE}}, {"1": ["aisle"]}),
        (Node(title="a"), {"title": "a", "children": []}),
        (loop, ["[nested too deeply]"]),
        (Unprintable(), "[a Unprintable that can't be shown]"),
        (1 << 20_000, hex(1 << 20_000)),
    ]

    def get_all():
        yield from (value for value, _ in pairs)

    assert json.loads((await result_of(get_all)).model_dump_json())["value"] == [plain for _, plain in pairs]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ToolError("No funds."), "No funds."),
        (KeyError("x"), "KeyError: 'x'"),
        (SystemExit(3), "The tool tried to exit the program (3)."),
    ],
)
async def test_exceptions_become_error_results(error, message):
    def fail():
        raise error

    async def fail_later():
        raise error

    assert await result_of(fail) == await result_of(fail_later) == ToolResult(value=message, is_error=True)


async def test_a_tool_can_say_that_its_outcome_is_unknown():
    def pay():
        raise OutcomeUnknown("The bank hung up.")

    with pytest.raises(OutcomeUnknown):
        await result_of(pay)


async def test_a_method_is_a_tool_of_its_object():
    class Counter:
        total = 0

        def describe(self, by):
            return f"{self.total} → {self.total + by}"

        @tool(preview=describe)
        def add(self, by: int):
            self.total += by

    counter = Counter()
    source, call = FunctionSource([counter.add]), Call(tool="add", arguments={"by": 2})
    await source.call(call)
    assert await source.preview(call) == Preview(changes=("2 → 4",))


async def test_every_form_of_inverse_names_a_callable_tool(toolbox):
    @tool
    def cancel(booking: int, guest: str = ""):
        return f"cancelled {booking} {guest}"

    def by_function(result, guest, nights):
        return Call(tool="cancel", arguments={"booking": result["booking"], "guest": guest})

    for inverse, others, result in [
        (cancel, [], {"booking": 7}),
        ("cancel", [cancel], 7),
        (by_function, [cancel], {"booking": 7}),
    ]:
        book = tool(name="book", inverse=inverse)(lambda guest, nights=1: None)
        box = toolbox(FunctionSource([book, *others]))
        undoing = await box.inverse(Call(tool="book", arguments={"guest": "Ana"}), result)
        assert book.spec.has_inverse and (await box.call(undoing)).value == "cancelled 7 Ana"
        with pytest.raises(BadInput, match="The inverse of 'book' failed"):
            await box.inverse(Call(tool="book", arguments={"guest": "Ana"}), {})
    with pytest.raises(BadInput, match="not among its tools"):
        FunctionSource([tool(inverse="nothing")(by_function)])


async def test_a_file_is_run_once_when_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    path = tmp_path / "email.py"
    source = FileSource(path)
    (tmp_path / "beside_the_tools.py").write_text("START = 41")
    path.write_text(
        "from __future__ import annotations\nimport dataclasses, beside_the_tools\n"
        "from ropeteam import tool\n"
        "@tool\ndef get_next(step: Step): return beside_the_tools.START + step.by\n"
        "@dataclasses.dataclass\nclass Step:\n    by: int\n"
        "def helper(): ...\n"
    )
    (spec,) = await source.open()
    path.unlink()
    assert await source.open() == (spec,) and str(path) in spec.home
    assert (await source.call(Call(tool="get_next", arguments={"step": {"by": 1}}))).value == 42


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\ndef broken(:\n", "at line 2: SyntaxError"),
        ("x = 1\n\nimport no_such_module\n", "at line 3: ModuleNotFoundError"),
        ("raise SystemExit(1)", "at line 1: SystemExit"),
        ("def plain(): ...", "has no tools"),
        (None, "can't be read"),
    ],
)
async def test_a_broken_file_is_bad_input(tmp_path, monkeypatch, code, message):
    monkeypatch.setattr(sys, "path", list(sys.path))
    if code:
        (tmp_path / "tools.py").write_text(code)
    with pytest.raises(BadInput, match=message):
        await FileSource(tmp_path / "tools.py").open()
