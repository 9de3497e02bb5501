"""Which of a tool's parameters hold values that must never be shown."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from ropeteam.text.results import REFERENCE, as_text, leaves
from ropeteam.text.words import name_words
from ropeteam.values.base import Json
from ropeteam.values.shapes import Schema, referred_to

# Matched at the end of a name, where its noun is: `new_password` is a secret, `password_length` is not.
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:"
    r"[a-z]*password|passwd|pwd|pass_?(?:word|phrase|code)|(?:db|user|admin|smtp)_pass"
    r"|pin(?:_?code|_number)?|cvv|cvc|ssn|t?otp(?:_code)?|secret|credential|authorization|bearer|jwt|cookie"
    r"|(?:api|access|secret|private|signing|encryption|license|ssh|auth|master)_?key"
    r"|(?:security|verification|mfa|2_fa|recovery|auth|one_time)_code|(?:seed|recovery)_phrase"
    r"|connection_string|(?:api|access|auth|refresh)token"
    r")s?(?:_(?:[0-9]+|value|again|confirm|confirmation|hash))?$"
)
_OPEN_TOKEN = re.compile(
    r"page|pagination|next|prev|continu|cursor|sync|resum|start|end_|stop|max|min_|per_|idempot|progress"
    r"|(?:^|_)(?:from|to|base|quote|buy|sell|eos|bos|pad)_"
)
_NEVER_SECRET_TYPES = ("boolean", "null")


def secret_parameters(parameters: Schema, declared: Iterable[str] = ()) -> tuple[str, ...]:
    """The declared parameters, and those whose name or schema, at any depth, marks a secret."""
    listed = (each for form in _forms(parameters, parameters, set()) for each in _named(form, "properties"))
    found = [name for name, schema in listed if _holds_secret(name, schema, parameters, set())]
    return tuple(dict.fromkeys([*declared, *found]))


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    words = name_words(name)
    joined = "_".join(words)
    if words[-1:] == ["token"]:
        return not _OPEN_TOKEN.search(joined)
    return bool(_SECRET_NAME.search(joined))


def texts_under(is_secret: Callable[[str], bool], value: Json) -> Iterator[str]:
    """What a value holds under such keys, at any depth."""
    for key, part in value.items() if isinstance(value, dict) else ():
        if is_secret(key):
            texts = (as_text(leaf) for leaf in leaves(part) if type(leaf) in (str, int))
            yield from (text for text in texts if not REFERENCE.fullmatch(text))
        else:
            yield from texts_under(is_secret, part)
    for part in value if isinstance(value, list) else ():
        yield from texts_under(is_secret, part)


def _holds_secret(name: str, schema: Any, root: Schema, followed: set[str]) -> bool:
    if is_secret_name(name):
        kinds = [kind for form in _forms(schema, root, set()) for kind in _listed(form, "type")]
        if not kinds or any(kind not in _NEVER_SECRET_TYPES for kind in kinds):
            return True
    for form in _forms(schema, root, followed):
        if form.get("format") == "password" or form.get("writeOnly") is True:
            return True
        unnamed = [*_listed(form, "items", "prefixItems", "additionalProperties")]
        unnamed += [part for _, part in _named(form, "patternProperties")]
        parts = [*_named(form, "properties"), *(("", part) for part in unnamed)]
        if any(_holds_secret(part_name, part, root, followed) for part_name, part in parts):
            return True
    return False


def _forms(schema: Any, root: Schema, followed: set[str]) -> Iterator[Schema]:
    """The schema, and each other one that may describe the same value."""
    if not isinstance(schema, dict):
        return
    yield schema
    others = [*_listed(schema, "allOf", "anyOf", "oneOf", "then", "else")]
    others += [part for key in ("dependentSchemas", "dependencies") for _, part in _named(schema, key)]
    if isinstance(reference := schema.get("$ref"), str) and reference not in followed:
        followed.add(reference)
        others.append(referred_to(reference, root))
    for other in others:
        yield from _forms(other, root, followed)


def _named(schema: Schema, key: str) -> Iterable[tuple[str, Any]]:
    return parts.items() if isinstance(parts := schema.get(key), dict) else ()


def _listed(schema: Schema, *keys: str) -> Iterator[Any]:
    for key in filter(schema.__contains__, keys):
        yield from schema[key] if isinstance(schema[key], list) else [schema[key]]
