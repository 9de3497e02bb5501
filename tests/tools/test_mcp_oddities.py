"""Odd tools and odd results, and what comes beside a result."""

import json

import pytest
from typer.testing import CliRunner

from ropeteam.cli.main import app
from ropeteam.text.parameters import argument_problems, parameters_of
from ropeteam.values.tool import Call
from tests.web.serving import InThread

PIXELS = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
IMAGE = {"type": "image", "data": PIXELS, "mimeType": "image/png"}
LINK = {"type": "resource_link", "name": "Report", "uri": "https://shop.example/r/7"}
TEXT = {"type": "string"}


def text(words):
    return {"type": "text", "text": words}


def takes(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def echo(**result):
    return Call(tool="echo", arguments={"response": {"result": result}})


@pytest.mark.parametrize("manner", ["plain", "modern"])
async def test_an_odd_tool_costs_no_other_and_can_be_called(connect, odd, manner):
    cases = {
        "none": (None, {"x": 1}, None),
        "empty": ({}, {}, None),
        "listed": ({"type": "object", "properties": [], "required": True}, {}, None),
        "typo": (
            takes(a={"type": "text", "required": True, "enum": "x"}, b=TEXT),
            {"a": 1, "b": ""},
            {"a": 1, "b": 2},
        ),
        "bare": (takes(a="string", b={"allOf": 5, "items": []}), {"a": "x", "b": 1}, {}),
        "letters": (takes(a={"type": "string", "pattern": r"^\p{L}+$"}), {"a": "Zoë"}, {"a": "R2"}),
        "unreadable": (takes(a={"type": "string", "pattern": "[^"}), {"a": "x"}, {"a": 1}),
        "dangling": (takes(a={"$ref": "#/$defs/gone"}), {"a": 1}, {}),
        "either": (
            {"oneOf": [takes(id=TEXT, a=TEXT), takes(id=TEXT, b=TEXT)]},
            {"id": "", "b": ""},
            {"id": ""},
        ),
        "elsewhere": ({"$ref": "#/$defs/it", "$defs": {"it": takes(a=TEXT)}}, {"a": ""}, {"a": "", "z": 1}),
    }
    tools = [{"name": name, "inputSchema": case[0]} for name, case in cases.items()]
    hints = {"destructiveHint": True, "title": 5}
    tools += [
        7,
        {"name": ""},
        {"name": "get_it", "description": [], "outputSchema": [], "annotations": hints},
    ]
    box = connect(odd=odd(manner, env={"ODD_TOOLS": json.dumps(tools)}))
    specs = {spec.bare_name: spec for spec in await box.open()}
    assert list(specs)[7:] == [*cases, "get_it"] and specs["get_it"].effect == "irreversible"
    for name, (_, right, wrong) in cases.items():
        assert argument_problems(specs[name], right) == [], name
        assert wrong is None or argument_problems(specs[name], wrong), name
        assert {each.name for each in parameters_of(specs[name])} == specs[name].properties.keys()
    assert (list(specs["either"].properties), specs["either"].required) == (["id", "a", "b"], ("id",))
    assert not argument_problems(specs["either"], {"a": ""}, partial=True)
    assert argument_problems(specs["elsewhere"], {"a": 1}, partial=True)
    assert box.sources[0].listing[-1]["annotations"] == {"destructiveHint": True}


async def test_a_result_keeps_what_came_beside_it_once(connect, odd):
    box, record = connect(odd=odd(env={"SHOP_TOKEN": "otter-91"})), {"id": 7, "note": None}
    for sent, value, beside in [
        ({"content": None, "structuredContent": record}, record, []),
        ({"structuredContent": [1, 2]}, [1, 2], []),
        ({"content": [{"type": "video"}]}, '{"type": "video"}', []),
        (
            {"content": [text(json.dumps(record)), LINK, IMAGE], "structuredContent": record},
            record,
            [LINK, IMAGE],
        ),
        ({"content": [text("As otter-91")], "structuredContent": record}, record, [text("As ••••••")]),
        ({"content": [text("a"), text("1")], "structuredContent": {"result": ["a", "1"]}}, ["a", "1"], []),
        ({"content": [IMAGE], "structuredContent": {"content": [IMAGE]}}, {"content": [IMAGE]}, []),
        ({"content": [text("No such page"), IMAGE], "isError": True}, "No such page", [IMAGE]),
    ]:
        result = await box.call(echo(**sent))
        assert (result.value, list(result.beside)) == (value, beside)
    sent = {
        "content": [text("ok"), LINK, IMAGE],
        "structuredContent": record,
        "isError": False,
        "_meta": {"a": 1},
    }
    assert (await box.call(echo(**sent))).whole == sent


def test_images_and_links_are_shown_in_the_terminal_and_on_the_page(mcp_file, odd):
    drawing = {"type": "image", "data": "PHN2Zy8+", "mimeType": "image/svg+xml"}
    script = {"type": "resource_link", "name": "<i>", "uri": "javascript:alert(1)"}
    calls = [
        echo(content=[text("2 rows were skipped"), LINK, script, drawing], structuredContent={"id": 7}),
        echo(content=[text("A chart"), IMAGE]),
    ]
    served = InThread(None, mcp=[mcp_file(odd=odd())])
    try:
        room = served.open(*({"id": f"s{n}", **dict(call)} for n, call in enumerate(calls)), execution="auto")
        page, files = served.api.get(f"/rooms/{room}").text, f"/rooms/{room}/actions/%s/files/%d"
        assert f'<img src="{files % ("a2", 0)}"' in page and f'<a href="{LINK["uri"]}"' in page
        assert (
            'href="javascript' not in page and "<i>" not in page.partition("attachments")[2].split("</ul>")[0]
        )
        picture, saved = served.api.get(files % ("a2", 0)), served.api.get(files % ("a1", 3))
        assert (picture.headers["content-type"], picture.content[1:4]) == ("image/png", b"PNG")
        assert (saved.headers["content-type"], saved.text) == ("application/octet-stream", "<svg/>")
        assert {served.api.get(files % ("a1", n)).status_code for n in (-1, 0, 9)} == {404}
        assert PIXELS not in served.view(room)["answer"]
    finally:
        served.close()
    shown = CliRunner().invoke(app, ["show", room]).stdout
    for line in (
        "+ 2 rows were skipped",
        "+ Report <https://shop.example/r/7>",
        '"A chart", "[image/png, 70 bytes]"',
    ):
        assert line in shown
