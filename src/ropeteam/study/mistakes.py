"""A mistake in a design: how it is put to the researcher, and the line that it is on."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import yaml
from pydantic import ValidationError

from ropeteam.study.design import STAGE_KINDS
from ropeteam.text.documents import problem_in_words
from ropeteam.text.yaml_loader import Loader

Place = tuple[str | int, ...]
"""Keys and list positions from the top of the design. In a list, `id=NAME` picks the entry with that id."""

_IN_WORDS = {
    "dict_type": "must be pairs of a name and a value, as in {name: value}",
    "string_type": "must be one piece of text. Put it in quotes",
    "float_parsing": "must be a plain number, such as 0.5",
    "int_parsing": "must be a whole number",
}
_AT_A_COMMA = ". Between brackets, text with a comma needs quotes, and a decimal needs a point"
_PATTERNS = {
    "url": "must be an http or https address, with nothing from a ? on",
    "codes": "may hold only letters and digits, up to 40",
    "id": "may hold only small letters, digits and hyphens, up to 40",
}

Remark = tuple[int, str]
"""A line, from 1, and what is said of it."""

_QUOTE = "Text that holds a colon, or starts with a sign such as * or [, needs quotes around it."


class Mistake(NamedTuple):
    place: Place
    message: str


def unknown(place: Place, what: str, name: str, known: Collection[str]) -> Mistake:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean '{close[0]}'?" if close else f"There are: {', '.join(known) or 'none'}."
    return Mistake(place, f"There is no {what} '{name}'. {hint}")


def mistakes_of(error: ValidationError, within: Place = ()) -> list[Mistake]:
    mistakes = []
    for problem in error.errors():
        place = (*within, *(part for part in problem["loc"] if part != "[key]"))
        if not within and place[:1] == ("stages",):
            place = (*place[:2], *place[3:])  # Pydantic puts in the stage's kind, which may also be a key.
        if problem["type"] == "too_short" and problem["input"] and isinstance(problem["input"], list):
            continue  # A list whose entries all failed, which is told of them.
        if problem["type"] == "union_tag_invalid":
            mistakes.append(unknown((*place, "kind"), "kind of stage", problem["ctx"]["tag"], STAGE_KINDS))
        elif problem["type"] == "union_tag_not_found":
            mistakes.append(Mistake(place, f"A stage needs a `kind`, one of: {', '.join(STAGE_KINDS)}."))
        else:
            last = place[-1] if place else "The design"
            subject = f"Entry {last + 1}" if isinstance(last, int) else f"'{last}'" if place else last
            mistakes.append(Mistake(place, f"{subject} {_in_words(problem, place)}."))
    return mistakes


def _in_words(problem: Mapping[str, Any], place: Place) -> str:
    if place and problem["input"] is None:
        is_split = problem["type"] == "extra_forbidden" or str(place[-1]).isdigit()
        return f"has no value{_AT_A_COMMA if is_split else ''}"
    if problem["type"] == "extra_forbidden" and "\xa0" in str(place[-1]):
        return "holds no-break spaces. Type plain ones"
    if place[-1:] == ("scale",) and problem["type"] == "tuple_type":
        return "must be the lowest and the highest point, as in [1, 7]"
    if problem["type"] == "string_pattern_mismatch":
        key = place[1] if place[0] == "prolific" else place[0]
        return _PATTERNS.get(str(key), "may hold only letters, digits, _, . and -, up to 60, with no spaces")
    return _IN_WORDS.get(problem["type"]) or problem_in_words(problem).rstrip(".")


def line_of(root: yaml.Node | None, place: Place) -> int:
    """The line of the deepest part of the place that is written."""
    node, line = root, root.start_mark.line if root else 0
    for part in place:
        found = _entries(node).get(str(part))
        if found is None:
            break
        line, node = found
    return line + 1


def syntax_mistakes(text: str) -> list[Remark]:
    try:
        root = yaml.compose(text, Loader)
    except yaml.MarkedYAMLError as error:
        return [_explained(error, text)]
    except yaml.reader.ReaderError as error:
        return [(text.count("\n", 0, error.position) + 1, "It holds an invisible character. Type it again.")]
    except (RecursionError, ValueError, OverflowError):
        return []
    repeats = []
    for mapping in _mappings(root):
        lines: dict[str, int] = {}
        for key in (key for key, _ in mapping.value if isinstance(key, yaml.ScalarNode)):
            name, line = key.value, key.start_mark.line + 1
            if name in lines:
                repeats.append((line, f"'{name}' is given twice, here and on line {lines[name]}. Keep one."))
            lines[name] = line
    return repeats


def texts_cut_short(root: yaml.Node | None, text: str) -> Iterator[Remark]:
    """Where words such as `Question #1` lose their end to a comment."""
    for mapping in _mappings(root):
        for key, value in mapping.value:
            is_bare = key.value in ("text", "title") and getattr(value, "style", "") is None
            if is_bare and re.match(r" #\w", text[value.end_mark.index : value.end_mark.index + 3]):
                yield (
                    value.end_mark.line + 1,
                    "The text ends at the #. To keep the rest, put it all in quotes.",
                )


@lru_cache(maxsize=64)  # Each of a long list's mistakes asks for the list again.
def _entries(node: yaml.Node | None) -> dict[str, tuple[int, yaml.Node]]:
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): (key.start_mark.line, value) for key, value in node.value}
    entries = {}
    for number, entry in enumerate(node.value if isinstance(node, yaml.SequenceNode) else ()):
        entries[str(number)] = (entry.start_mark.line, entry)
        named = _entries(entry).get("id") if isinstance(entry, yaml.MappingNode) else None
        if named and isinstance(named[1], yaml.ScalarNode):
            entries[f"id={named[1].value}"] = (entry.start_mark.line, entry)
    return entries


def _mappings(root: yaml.Node | None) -> Iterator[yaml.MappingNode]:
    due, seen = [root], set[int]()
    while due:
        if id(node := due.pop()) in seen:
            continue  # An alias.
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            yield node
            due += (value for _, value in node.value)
        elif isinstance(node, yaml.SequenceNode):
            due += node.value


def _explained(error: yaml.MarkedYAMLError, text: str) -> Remark:
    """The parser often stops some lines after the slip, and its context says where that began."""
    problem, context = error.problem or "", error.context or ""
    stopped = error.problem_mark.line + 1 if error.problem_mark else 1
    began = error.context_mark.line + 1 if error.context_mark else stopped
    if "\\t" in problem:
        return stopped, "It holds a tab. Use spaces."
    for line, written in list(enumerate(text.split("\n"), 1))[max(stopped - 2, 0) : stopped]:
        if ":\xa0" in written or (line == stopped and "\xa0" in written):
            return line, "It holds no-break spaces. Type plain ones."
    if "quoted scalar" in context and "escape" in problem:
        return stopped, "Between double quotes, write a backslash twice."
    if "quoted scalar" in context:
        return began, "A quote opens here and is not closed."
    if "simple key" in context:
        return began, "A key needs a colon and a space after it, and more lines of a text need indenting."
    if "flow" in context:
        where = "" if began == stopped else f" by line {stopped}"
        return (
            began,
            f"A bracket here is not closed{where}, or text in it needs quotes, as any with a ? does.",
        )
    if "single document" in context:
        return stopped, "A design is one document. Take out this ---."
    if "<block" in problem.partition("found")[2] or "found '-'" in problem or "found '?'" in problem:
        return stopped, "It is not indented like the lines that it belongs with."
    if "mapping values" in problem:
        return stopped, f"A colon is out of place. {_QUOTE} Or this line is indented too far."
    return stopped, f"It is not valid YAML: {problem}. {_QUOTE}"
