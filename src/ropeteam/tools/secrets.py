"""Which of a tool's parameters hold values that must never be shown."""

import re
from collections.abc import Iterable
from typing import Any

from ropeteam.tools.words import name_words
from ropeteam.values.shapes import referred_to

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


def secret_parameters(parameters: dict[str, Any], declared: Iterable[str] = ()) -> tuple[str, ...]:
    """The declared parameters, and those whose name or schema, at any depth, marks a secret."""
    properties = parameters.get("properties")
    listed = properties.items() if isinstance(properties, dict) else ()
    found = [name for name, schema in listed if _holds_secret(name, schema, parameters, set())]
    return tuple(dict.fromkeys([*declared, *found]))


def is_secret_name(name: str) -> bool:
    words = name_words(name)
    joined = "_".join(words)
    if words[-1:] == ["token"]:
        return not _OPEN_TOKEN.search(joined)
    return bool(_SECRET_NAME.search(joined))


def _holds_secret(name: str, schema: Any, root: dict[str, Any], followed: set[str]) -> bool:
    if not isinstance(schema, dict):
        return is_secret_name(name)
    if schema.get("format") == "password" or schema.get("writeOnly") is True:
        return True
    if is_secret_name(name) and schema.get("type") not in _NEVER_SECRET_TYPES:
        return True
    parts: list[tuple[str, Any]] = [("", schema.get("items")), ("", schema.get("additionalProperties"))]
    if isinstance(properties := schema.get("properties"), dict):
        parts += properties.items()
    for key in ("anyOf", "oneOf", "allOf", "prefixItems"):
        if isinstance(options := schema.get(key), list):
            parts += [("", option) for option in options]
    if isinstance(reference := schema.get("$ref"), str) and reference not in followed:
        followed.add(reference)
        parts.append(("", referred_to(reference, root)))
    return any(_holds_secret(part_name, part, root, followed) for part_name, part in parts)
