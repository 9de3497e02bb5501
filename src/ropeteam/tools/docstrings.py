"""Reading a tool's description, and its parameters', from a Google, NumPy or Sphinx docstring."""

import re

_PARAMETER_HEADINGS = ("args", "arguments", "parameters", "params", "keyword args")
_HEADING = re.compile(
    rf"^({'|'.join(_PARAMETER_HEADINGS)}|returns?|yields?|raises|examples?|notes?)(?::[ \t]*|[ \t]*\n-+)$",
    re.IGNORECASE | re.MULTILINE,
)
_ENTRY = re.compile(r"\*{0,2}(\w+)\s*(?:\(.*?\))?\s*(?::\s*(.*))?")
_SPHINX_FIELD = re.compile(r"^:(\w+)(?: (?:[^:\n]* )?(\w+))?:(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


def read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The text before the first section, and what is said of each parameter."""
    described = {name: text for kind, name, text in _SPHINX_FIELD.findall(docstring) if kind == "param"}
    summary, *sections = _HEADING.split(_SPHINX_FIELD.sub("", docstring))
    is_numpy = bool(re.search(r"^-{3,}$", docstring, re.MULTILINE))
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        if heading.lower() in _PARAMETER_HEADINGS:
            described |= _entries(body, has_type_after_colon=is_numpy)
    return summary.strip(), {name: " ".join(text.split()) for name, text in described.items()}


def _entries(body: str, *, has_type_after_colon: bool) -> dict[str, str]:
    entries: dict[str, str] = {}
    margin, name = None, None
    for line in filter(str.strip, body.splitlines()):
        indent = len(line) - len(line.lstrip())
        margin = indent if margin is None else margin
        if indent < margin:
            break
        if indent == margin and (entry := _ENTRY.fullmatch(line.strip())):
            name = entry[1]
            entries[name] = "" if has_type_after_colon else entry[2] or ""
        elif name:
            entries[name] += line
    return entries
