"""Reading users' JSON, YAML and TOML files as people really save them."""

import codecs
import json
import math
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ropeteam.text.words import SURROGATE
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 40
MAX_NODES = 200_000
MAX_YAML_CHARACTERS = 2_000_000
"""With its aliases written out."""

Shape = TypeVar("Shape", bound=BaseModel)

# An open string matches too, or the search would start again at each quote in it.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[}}\]])", re.DOTALL)
_TOML_TEXT = re.compile(
    rf"""#.*|"{{3}}(?:[^\\]|\\[\s\S])*?(?:"{{3,5}}|\\?\Z)|'{{3}}[\s\S]*?(?:'{{3,5}}|\Z)|{_STRING}|'[^']*+'?"""
)
_DEEP_TOML_KEY = re.compile(rf"(?:\.[\w \t-]*+){{{MAX_DEPTH + 1}}}")


def read_text(path: Path, what: str) -> str:
    """A file's text, whatever its encoding and line ends. `what` names it in errors: "plan file"."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"The {what} {path} can't be read: {error.strerror}. Check the path.") from None
    if len(raw) > MAX_FILE_BYTES:
        raise BadInput(f"The {what} {path} is over the limit of {MAX_FILE_BYTES:,} bytes.")
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise BadInput(f"The {what} {path} is not text. Save it as UTF-8.")


def read_document(path: Path, what: str) -> Json:
    """The data in a file: TOML or YAML by its ending, else JSON if it looks like JSON, else YAML."""
    text, source = unfenced(read_text(path, what)), f"The {what} {path}"
    if not text.strip():
        raise BadInput(f"{source} is empty.")
    ending = path.suffix.lower()
    if ending == ".toml":
        return parse_toml(text, source)
    if ending == ".json" or (ending not in (".yaml", ".yml") and text.lstrip().startswith(("{", "[", "/"))):
        return parse_json(text, source)
    return parse_yaml(text, source)


def unfenced(text: str) -> str:
    """Without the ``` lines around what was copied from a chat or a README. Lines keep their numbers."""
    fenced = re.fullmatch(r"(\s*+)```\w*+(\n.*\n)```", text.rstrip(), re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def parse_json(text: str, source: str) -> Json:
    """JSON, with the comments and trailing commas that editors' config files allow."""

    def blank(match: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", match[0]) if match[1] else match[0]

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise _repeated(Counter(key for key, _ in pairs).most_common(1)[0][0], source)
        return found

    try:
        data = json.loads(_TRAILING_COMMA.sub(blank, _COMMENT.sub(blank, text)), object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadInput(f"{source} is not valid JSON: {error.msg} at {place}.") from None
    except RecursionError:
        raise _too_deep(source) from None
    except BadInput:
        raise
    except ValueError:
        raise _too_long(source) from None
    return checked(data, source)


def parse_toml(text: str, source: str) -> Json:
    # tomllib's time and memory grow with the square of a dotted key's length.
    if _DEEP_TOML_KEY.search(_TOML_TEXT.sub("", text)):
        raise _too_deep(source)
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{source} is not valid TOML: {error}.") from None
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError:
        raise _too_long(source) from None
    return checked(data, source)


def parse_yaml(text: str, source: str) -> Json:
    import yaml

    from ropeteam.text.yaml_loader import Loader, RepeatedKey

    try:
        data = yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " It holds a no-break space; type a plain one." if "\xa0" in text else ""
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else hint
        raise BadInput(f"{source} is not valid YAML: {error.problem}{place}.{hint}") from None
    except RepeatedKey as error:
        raise _repeated(str(error), source) from None
    except RecursionError:
        raise _too_deep(source) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise BadInput(f"{source} is not valid YAML: {str(error).splitlines()[0]}.") from None
    return checked(data, source, MAX_YAML_CHARACTERS)


def checked(data: Any, source: str, most_characters: float = math.inf) -> Json:
    """Plain JSON data within the limits. Counting as it is copied also stops YAML's alias bombs."""
    nodes = characters = 0

    def scalar(value: Any) -> Json:
        nonlocal characters
        if isinstance(value, float) and not math.isfinite(value):
            raise BadInput(f"{source} holds {value}, which is not a number that JSON can carry.")
        if isinstance(value, int) and abs(value) > sys.float_info.max:
            raise _too_long(source)
        if isinstance(value, int | float | None):
            return value
        text = value if isinstance(value, str) else str(value)
        characters += len(text)
        if characters > most_characters:
            raise BadInput(f"{source} holds more than the limit of {most_characters:,} characters.")
        if SURROGATE.search(text):
            raise BadInput(f"{source} holds text that is not valid Unicode.")
        return text

    def copy(value: Any, depth: int) -> Json:
        nonlocal nodes
        nodes += 1
        if depth > MAX_DEPTH:
            raise _too_deep(source)
        if nodes > MAX_NODES:
            raise BadInput(f"{source} holds more than the limit of {MAX_NODES:,} values.")
        if isinstance(value, dict):
            return {str(scalar(key)): copy(part, depth + 1) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [copy(part, depth + 1) for part in value]
        return scalar(value)

    return copy(data, 0)


def validated(shape: type[Shape], data: Any, source: str) -> Shape:
    """The data as a value, or one message that names the first thing wrong and where it is."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        problem = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        parts = [f"#{part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
        raise BadInput(
            f"{source}: {' > '.join(parts) or 'its content'} {problem_in_words(problem)}."
        ) from None


def problem_in_words(problem: Mapping[str, Any]) -> str:
    """One of pydantic's errors, to follow the name of what it is about."""
    return {
        "missing": "is missing",
        "extra_forbidden": "is not a known key; check its spelling",
        "tuple_type": "must be a list",
        "model_type": "must be an object with named keys",
    }.get(problem["type"], f"is wrong: {problem['msg'].removeprefix('Value error, ')}")


def _repeated(key: str, source: str) -> BadInput:
    return BadInput(f"{source} gives the key '{key}' twice in one place. Keep one.")


def _too_long(source: str) -> BadInput:
    return BadInput(f"{source} holds a number that is too long.")


def _too_deep(source: str) -> BadInput:
    return BadInput(f"{source} is nested deeper than the limit of {MAX_DEPTH} levels.")
