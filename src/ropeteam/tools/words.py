"""Splitting a name into words."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_A-Za-z]+")


def name_words(name: str) -> list[str]:
    """`getAPIKey`, `get_api_key` and `get-api.key` all give get, api, key."""
    return [word.lower() for word in _WORD.findall(name)]
