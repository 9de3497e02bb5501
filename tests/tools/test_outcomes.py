import errno
import http.client
import subprocess
import urllib.error

import httpx2
import pytest

import ropeteam
from ropeteam.tools.decorator import tool
from ropeteam.tools.functions import FunctionSource
from ropeteam.values.errors import OutcomeUnknown, ToolError
from ropeteam.values.tool import Call

REQUEST = httpx2.Request("POST", "https://bank.example/pay")


class SlowBank(TimeoutError): ...


class APIConnectionError(Exception): ...


def answered(status):
    return httpx2.HTTPStatusError("No.", request=REQUEST, response=httpx2.Response(status))


def chained(error, *, cause=None, context=None, from_none=False):
    error.__cause__, error.__context__, error.__suppress_context__ = cause, context, from_none
    return error


async def outcome(error, effect):
    def act():
        raise error

    try:
        result = await FunctionSource([tool(effect=effect)(act)]).call(Call(tool="act"))
    except OutcomeUnknown:
        return "unknown"
    return "error" if result.is_error else "done"


@pytest.mark.parametrize(
    "error",
    [
        SlowBank(),
        BrokenPipeError(),
        APIConnectionError(),
        OSError(errno.ENETUNREACH, "No route"),
        subprocess.TimeoutExpired("pay", 1),
        http.client.IncompleteRead(b""),
        httpx2.ReadTimeout(""),
        httpx2.ReadError(""),
        answered(504),
        urllib.error.URLError(TimeoutError()),
        urllib.error.HTTPError("https://bank.example", 500, "Oops", None, None),
        RuntimeError("server closed the connection unexpectedly"),
        ExceptionGroup("Some failed.", [ValueError(), ConnectionResetError()]),
        chained(ToolError("It failed."), cause=TimeoutError()),
        chained(KeyError("receipt"), context=TimeoutError(), from_none=True),
    ],
    ids=repr,
)
async def test_a_breakdown_is_unknown_in_an_effect_and_an_error_in_a_read(error):
    assert [await outcome(error, effect) for effect in ("write", "read")] == ["unknown", "error"]


@pytest.mark.parametrize(
    "error",
    [
        ValueError("The timeout must be under 500."),
        FileNotFoundError("notes.txt"),
        answered(422),
        urllib.error.HTTPError("https://bank.example", 404, "Not Found", None, None),
        chained(ToolError("The login timed out."), context=TimeoutError(), from_none=True),
    ],
    ids=repr,
)
async def test_a_refusal_stays_an_error(error):
    assert await outcome(error, "irreversible") == "error"


def test_a_payment_that_times_out_waits_for_a_person_even_in_auto():
    paid = []

    def pay(to: str):
        paid.append(to)
        raise TimeoutError

    plan = [{"tool": "pay", "arguments": {"to": "gym"}}]
    options = {"planning": "auto", "execution": "auto", "hide": ["findings"]}
    with ropeteam.start(plan=plan, tools=[pay], model=ropeteam.ScriptedModel(), **options) as room:
        assert ([wait.kind for wait in room.waiting], paid) == (["unknown"], ["gym"])
