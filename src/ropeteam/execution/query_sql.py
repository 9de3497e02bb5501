"""One SELECT, rewritten so that its arithmetic goes through the decimal functions of `query_process.py`.

Left to itself, SQLite makes 7 / 2 three, finds 0.1 + 0.2 unequal to 0.3, and counts '$1,200.50' as 0.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ropeteam.values.errors import BadInput

MAX_SQL_CHARS = 20_000

_NAME = r"""(?:[^\W\d][\w$]*|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\])"""
_TOKEN = re.compile(
    rf"""(?P<gap>\s+|--[^\n]*|/\*.*?(?:\*/|\Z))
    |(?P<literal>[xX]?'(?:[^']|'')*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w*)
    |(?P<name>{_NAME}(?:\s*\.\s*(?:{_NAME}|\*))*)
    |(?P<mark>->>?|\|\||[<>=!]=|<>|<<|>>|.)""",
    re.VERBOSE | re.DOTALL,
)
BEFORE_A_VALUE = frozenset({
    "all", "and", "as", "between", "by", "case", "distinct", "else", "escape", "from", "glob", "having", "in",
    "is", "like", "limit", "match", "not", "offset", "on", "or", "regexp", "select", "then", "when", "where",
})  # fmt: skip
"""After these, a minus is a sign and a bracket is no function's."""
_NUMERIC_TYPE = re.compile(r"int|real|floa|doub|num|dec|money", re.IGNORECASE)


class Statement(NamedTuple):
    written: str
    """As it was given, which names the result's columns and is quoted in errors."""
    exact: str
    names: frozenset[str]
    """Every name in it, in lower case."""


class _Part(NamedTuple):
    kind: str
    """`mark` for a keyword or an operator. Any other kind is a value."""
    text: str
    inside: tuple["_Part", ...] = ()

    @property
    def word(self) -> str:
        return self.text.lower()


def read_statement(sql: str) -> Statement:
    if len(sql) > MAX_SQL_CHARS:
        raise BadInput(f"The query is over the limit of {MAX_SQL_CHARS:,} characters.")
    tokens = [_token(match) for match in _TOKEN.finditer(sql)]
    words = [token for token in tokens if token.kind != "gap"]
    while words and words[-1].text == ";":
        words.pop()
    if not words or words[0].word not in ("select", "with") or any(each.text == ";" for each in words):
        raise BadInput("A query is one SELECT, which may start with WITH. It can only read.")
    try:
        exact = _joined(_parts(iter(words), until=None))
    except RecursionError:
        raise BadInput("The query is nested too deeply.") from None
    names = (name for each in words if each.kind == "name" for name in re.findall(r"\w+", each.word))
    return Statement("".join(each.text for each in tokens if each.text != ";"), exact, frozenset(names))


def _token(match: re.Match[str]) -> _Part:
    kind, text = str(match.lastgroup), match[0]
    if kind == "name":
        return _Part("mark" if text.lower() in BEFORE_A_VALUE else kind, re.sub(_NAME, _backquoted, text))
    return _Part(kind, " " if kind == "gap" else text)


def _backquoted(name: re.Match[str]) -> str:
    """SQLite reads an unknown name in double quotes as a string, and never one in backquotes."""
    if not name[0].startswith('"'):
        return name[0]
    return "`" + name[0][1:-1].replace('""', '"').replace("`", "``") + "`"


def _parts(tokens: Iterator[_Part], until: str | None) -> list[_Part]:
    """Up to a closing bracket or END, with each calculation made one part."""
    parts: list[_Part] = []
    for token in tokens:
        if token.word == until:
            break
        if token.word == "case":
            parts.append(_Part("value", f"CASE {_joined(_parts(tokens, 'end'))} END"))
        elif token.text == "(":
            inside = _parts(tokens, ")")
            parts.append(_Part("brackets", f"({_joined(inside)})", tuple(inside)))
        else:
            parts.append(token)
    parts = _with_signs(list(_with_calls(parts)))
    parts = _with_chains(parts, ("||", "->", "->>"), calculated=False)
    return _with_chains(_with_chains(parts, ("*", "/", "%")), ("+", "-"))


def _with_calls(parts: list[_Part]) -> Iterator[_Part]:
    place = 0
    while place < len(parts):
        name, end = parts[place], place + 1
        if name.kind == "name" and end < len(parts) and parts[end].kind == "brackets":
            end += 1
            while end + 1 < len(parts) and parts[end].word in ("filter", "over"):
                end += 2
            name = _Part("value", _call(name, parts[place + 1], _joined(parts[place + 2 : end])))
        yield name
        place = end


def _call(name: _Part, brackets: _Part, window: str) -> str:
    function, inside = name.word.strip("`[]"), brackets.inside
    words = [each.word for each in inside]
    if function in ("sum", "total", "avg") and inside:
        # Not an aggregate written in Python, which can't answer for no rows or for an empty window.
        start = int(words[0] in ("distinct", "all"))
        listed = f"group_concat({_joined(inside[:start])} as_number({_joined(inside[start:])})) {window}"
        return f"add_up('{function}', {listed})"
    if function == "cast" and words[1:2] == ["as"] and _NUMERIC_TYPE.search(_joined(inside[2:])):
        return f"CAST(as_number({inside[0].text}) {_joined(inside[1:])})"
    if function in ("printf", "format") and inside:
        return f"printed(printf('.' || {_joined(inside)}))"
    return f"{name.text}{brackets.text} {window}"


def _with_signs(parts: list[_Part]) -> list[_Part]:
    for place in reversed(range(len(parts) - 1)):
        sign, value = parts[place : place + 2]
        follows_value = place > 0 and parts[place - 1].kind != "mark"
        if sign.text in ("-", "+", "~") and value.kind != "mark" and not follows_value:
            checked = (
                f"as_number({value.text})" if sign.text == "-" and value.kind != "literal" else value.text
            )
            parts[place : place + 2] = [_Part("value", f"{sign.text} {checked}")]
    return parts


def _with_chains(parts: list[_Part], operators: Collection[str], calculated: bool = True) -> list[_Part]:
    """Each run of values with these operators between them, as one value."""
    chains: list[list[_Part]] = []
    for part in parts:
        is_link = len(chains) > 1 and chains[-1][0].text in operators and chains[-2][0].kind != "mark"
        if is_link and part.kind != "mark":
            operator = chains.pop()
            chains[-1] += [*operator, part]
        else:
            chains.append([part])
    written = _calculation if calculated else _joined
    return [chain[0] if len(chain) == 1 else _Part("value", written(chain)) for chain in chains]


def _calculation(chain: Collection[_Part]) -> str:
    operators = "".join(part.text for part in chain if part.kind == "mark")
    return f"calculate('{operators}', {', '.join(part.text for part in chain if part.kind != 'mark')})"


def _joined(parts: Collection[_Part]) -> str:
    return " ".join(part.text for part in parts)
