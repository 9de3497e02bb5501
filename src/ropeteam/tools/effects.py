"""Telling whether a tool reads, writes or does something irreversible."""

from ropeteam.tools.words import name_words
from ropeteam.values.effect import Effect

_READS = {"get", "list", "search", "find", "read", "show", "look"}
_WRITES = {"set", "write", "create", "add", "update"}


def infer_effect(name: str, description: str = "") -> Effect:
    """The effect that a tool's name and description suggest; `irreversible` when in doubt."""
    first = set(name_words(name)[:1])
    return "read" if first & _READS else "write" if first & _WRITES else "irreversible"
