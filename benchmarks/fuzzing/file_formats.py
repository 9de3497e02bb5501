"""Writing changed data in each format that people save, and damaging the bytes."""

import csv
import io
import json
import re
import zipfile

import openpyxl
import yaml

_ENCODINGS = ["utf-8"] * 12 + ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "cp1251"]
_MARKS = [bytes([mark]) for mark in b"\0\r\n\t \"'\\,;|:#[]{}<>&*!?=.-%@`\x1a\x80\xff"]
_YAML_WORDS = b"""!!bool !!int !!float !!timestamp !!binary !!set !!omap !!pairs !!map !!seq
!!null !!merge !!value &a *a <<: ? --- ... %YAML |- >+ "\\U99999999" "\\ud800" {{a}} 0x1F .inf""".split()
_XML_VALUES = b"0 -1 99999999 1e999 nan A0 XFD1048576 A9999999 A1:B2 s b d e n str".split()
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def changed_table(rows, oddities, chance):
    """A copy with other cells, a whole column of one value, or rows and columns gone or repeated."""
    rows = [list(row) for row in rows]
    row, column, change = chance.randrange(len(rows)), chance.randrange(len(rows[0])), chance.random()
    odd = oddities.like(_typed(rows[row][column]), chance)
    if change < 0.5:
        rows[row][column] = odd
    elif change < 0.75:
        share, value = chance.choice([0.5, 1]), chance.choice([odd, odd, "", rows[-1][column]])
        for each in rows[1:]:
            each[column] = value if chance.random() < share else each[column]
    elif change < 0.83:
        rows = rows[: chance.choice([2, 3, row + 2])]
    elif change < 0.88:
        rows.insert(chance.randrange(len(rows)), rows[row])
    elif change < 0.94 and len(rows[0]) > 1:
        rows = [each[:column] + each[column + 1 :] for each in rows]
    else:
        rows = [
            [*each, each[column] if number else oddities.text(chance)] for number, each in enumerate(rows)
        ]
    return rows


def table_bytes(rows, chance, form=None):
    form = form or chance.choice([",", ",", ",", ";", "\t", "lines", "lines", "list", "xlsx"])
    if form == "xlsx":
        return _workbook(rows, chance)
    if form in ("lines", "list"):
        records = [
            json.dumps(dict(zip(map(str, rows[0]), map(_typed, row), strict=True))) for row in rows[1:]
        ]
        return _saved("\n".join(records) if form == "lines" else f"[{','.join(records)}]", chance)
    csv.writer(text := io.StringIO(), delimiter=form).writerows(rows)
    return _saved(text.getvalue(), chance)


def document_bytes(data, form, chance):
    if form == "yaml":
        dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
        try:
            text = yaml.dump(
                data, Dumper=dumper, sort_keys=False, default_flow_style=chance.choice([None, False])
            )
        except UnicodeError:
            text = json.dumps(data)
        return _saved(text, chance, _YAML_WORDS)
    if form == "toml":
        pairs = data.items() if isinstance(data, dict) else [("rule", data)]
        return _saved("\n".join(f"{_toml(key)} = {_toml(value)}" for key, value in pairs), chance)
    return _saved(json.dumps(data, indent=1), chance)


def _saved(text, chance, words=()):
    content = text.encode(chance.choice(_ENCODINGS), "replace")
    return damaged(content, chance, words) if chance.random() < 0.2 else content


def damaged(content, chance, words=()):
    for _ in range(chance.choice([1, 1, 2, 5])):
        at, length = chance.randint(0, len(content)), chance.choice([0, 1, 1, 8, 60])
        if words and chance.random() < 0.5 and (colon := content.find(b": ", at)) > 0:
            content = content[: colon + 2] + chance.choice(words) + b" " + content[colon + 2 :]
            continue
        mark = chance.choice(_MARKS)
        put = chance.choice(
            [b"", mark, mark, mark * 3000, chance.randbytes(length), content[at : at + length] * 2]
        )
        content = content[:at] + put + (b"" if chance.random() < 0.1 else content[at + length :])
    return content


def _workbook(rows, chance):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(
            [cell if _is_small(cell := _typed(each)) else _NOT_IN_XML.sub("", str(cell)) for each in row]
        )
    book.save(file := io.BytesIO())
    if chance.random() < 0.6:
        return file.getvalue() if chance.random() < 0.9 else damaged(file.getvalue(), chance)

    def changed(xml):
        value = chance.choice(list(re.finditer(rb'(?<==")[^"]*|(?<=<v>)[^<]*|$', xml)))
        swapped = xml[: value.start()] + chance.choice(_XML_VALUES) + xml[value.end() :]
        return swapped if chance.random() < 0.7 else damaged(xml, chance)

    part = chance.choice(["xl/worksheets/sheet1.xml"] * 4 + ["xl/workbook.xml", "xl/styles.xml"])
    return with_part(file.getvalue(), part, changed)


def with_part(archive, name, change):
    """A copy of a zip archive in which one part is changed."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return copy.getvalue()


def _typed(cell):
    return (
        json.loads(cell)
        if isinstance(cell, str) and re.fullmatch(r"[1-9][0-9]{0,8}(\.[0-9]+)?", cell)
        else cell
    )


def _is_small(cell):
    return isinstance(cell, int | float) and abs(cell) <= 1e308


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps("" if value is None else value)
