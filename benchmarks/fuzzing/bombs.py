"""Small files that are built to cost a reader much time or memory: the reader, an ending and the bytes."""

import json
import random

from benchmarks.fuzzing.file_formats import table_bytes, with_part

_HEADER = "item,member,answer"


def _doubling(first, form):
    return "\n".join(
        [f"a0: &a0 {first}", *(f"a{n + 1}: &a{n + 1} {form.replace('@', f'*a{n}')}" for n in range(30))]
    )


def _sheet(rows):
    book = table_bytes([_HEADER.split(","), ["a", "b", "c"]], random.Random(1), "xlsx")
    return with_part(
        book, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>")
    )


def _rule(pattern):
    return f"[[rule]]\nargument = 'card_number'\nmatches = '{pattern}'\nthen = 'ask'"


def _step(**fields):
    first = {"id": "a", "tool": "find_card", "arguments": {"last_digits": "4411"}}
    return json.dumps([first, {"tool": "get_debt", "arguments": {"card_number": "1"}, **fields}])


_ALIASES = _doubling("[x]", "[@, @]")
_FAR_CELLS = b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (n, n) for n in range(3, 9_999))

BOMBS = {
    "YAML aliases": ("plan", ".yaml", lambda: _ALIASES),
    "YAML aliases in a key": ("design", ".yaml", lambda: _ALIASES + "\n? [*a30]\n: x"),
    "YAML aliases as an id": ("design", ".yaml", lambda: _ALIASES + "\nstages: [{id: *a30}]"),
    "YAML merges": ("plan", ".yaml", lambda: _doubling("{x: 1}", "{!!merge <<: [@, @]}")),
    "YAML aliases of a long text": (
        "plan", ".yaml", lambda: f"- text: a\n  details: [&a {'x' * 200_000}{', *a' * 3_000}]",
    ),
    "YAML that holds itself": ("design", ".yaml", lambda: "&a {stages: [*a]}"),
    "YAML nesting": ("design", ".yaml", lambda: "[" * 900_000),
    "YAML values": ("plan", ".yaml", lambda: "[" + "1," * 100_000 + "]"),
    "JSON nesting": ("plan", ".json", lambda: "[" * 900_000),
    "JSON open quotes": ("plan", ".json", lambda: '"' + '\\"' * 400_000),
    "JSON digits": ("plan", ".json", lambda: "9" * 900_000),
    "A condition of one long word": ("plan", ".json", lambda: _step(when="a" * 19_000)),
    "A condition of spaces": ("plan", ".json", lambda: _step(when=f"Pay{' ' * 19_000}now")),
    "A condition of conjunctions": ("plan", ".json", lambda: _step(when="a and " * 3_000)),
    "A step of conjunctions": ("plan", ".json", lambda: _step(text="Pay a and " * 1_900)),
    "A look-up of one long word": (
        "plan", ".json",
        lambda: json.dumps([{"text": "x" * 19_000, "tool": "find_card"}, {"tool": "freeze_card"}]),
    ),
    "A detail of dots": ("plan", ".json", lambda: _step(details=["a." * 9_000])),
    "An argument of dots": ("plan", ".json", lambda: _step(arguments={"card_number": "a." * 100_000})),
    "A long index": ("plan", ".json", lambda: _step(for_each=f"a.{'9' * 5000}")),
    "TOML dotted key": ("policy", ".toml", lambda: "a." * 400_000 + "a = 1"),
    "TOML digits": ("policy", ".toml", lambda: f"a = {'9' * 900_000}"),
    "TOML hexadecimal": ("policy", ".toml", lambda: f"[[rule]]\nthen = 'ask'\napprovals = 0x{'f' * 900_000}"),
    "A pattern that backtracks": ("policy", ".toml", lambda: _rule("^(a|aa|.)+b$")),
    "A pattern of nested repeats": ("policy", ".toml", lambda: _rule("((a{999}){999}){999}")),
    "A pattern with a huge count": ("policy", ".toml", lambda: _rule("^a{99999999999}")),
    "A pattern of brackets": ("policy", ".toml", lambda: _rule("(" * 5_000 + ")" * 5_000)),
    "MCP defaults": (
        "mcp", ".json", lambda: json.dumps({"servers": {"a": {"command": "${A:-" * 100_000}}}),
    ),
    "A row of commas": ("answers", ".csv", lambda: "," * 1_000_000),
    "Wide rows": ("answers", ".csv", lambda: f"{_HEADER}\n" + f"{'a,' * 5_000}\n" * 99),
    "Short rows under a wide header": (
        "answers", ".csv", lambda: _HEADER + "".join(f",c{n}" for n in range(4_990)) + "\na" * 100_000,
    ),
    "Spellings of one key": (
        "answers", ".jsonl",
        lambda: json.dumps({f"item{n:b}".replace("0", "_").replace("1", "-"): None for n in range(30_000)})
        + "\n{}" * 2_000,
    ),
    "Sparse keys": (
        "answers", ".jsonl", lambda: json.dumps(dict.fromkeys(map(str, range(4_990)))) + "\n{}" * 100_000,
    ),
    "A zip bomb": ("answers", ".xlsx", lambda: _sheet(b" " * 50_000_000)),
    "A far row": ("answers", ".xlsx", lambda: _sheet(b'<row r="999999999"/>')),
    "Far columns": ("answers", ".xlsx", lambda: _sheet(_FAR_CELLS)),
}  # fmt: skip
