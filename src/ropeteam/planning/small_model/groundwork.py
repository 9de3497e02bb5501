"""What must come before a call: the tools that it requires, and the look-ups of values that nobody gave."""

import re
from collections.abc import Sequence
from datetime import date

from ropeteam.planning.shortlist import required_by
from ropeteam.planning.small_model.asks import Ask
from ropeteam.planning.verbs import FAMILY, LOOKING, MAKING, base_verb
from ropeteam.values.offers import codes_for, offered
from ropeteam.values.parameters import Parameter, parameters_of
from ropeteam.values.shapes import field_for, plain
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced, stem, stems

_CUSTOMS = {"commit": ("add", "stage")}
"""Verbs that by custom follow another of the same server, though few tools declare it."""
_ALSO_THINGS = ("file", "order", "email", "mail", "message", "note", "text", "report", "record", "issue")
_ALL_OF_IT = re.compile(
    r"(?i)\b(?:all|whole|entire|full|off|whatever|everything|half|third|quarter|owed?|left|rest|remaining|"
    r"clear|settle|debt|balance|outstanding|zero|same|empty)\b"
)
_TIED_TO_ANOTHER = re.compile(r"(?i)\b(?:before|after|when|whenever|start|begin|same|time|for (?:my|the|it))")
_SPOTTABLE = ("choice", "number", "date", "time", "moment", "currency", "identifier", "folder")


def family_of(tool: ToolSpec) -> str | None:
    """The family of the verb in the tool's name."""
    return FAMILY.get(_verb_and_nouns(tool)[0])


def noun_of(tool: ToolSpec) -> str:
    """What the tool acts on: the "card" of `find_card`."""
    return next(reversed(_verb_and_nouns(tool)[1]), "")


def same_noun(one: ToolSpec, other: ToolSpec) -> bool:
    return stem(noun_of(one)) == stem(noun_of(other))


def _verb_and_nouns(tool: ToolSpec) -> tuple[str, list[str]]:
    """A name puts its verb first (`delete_file`), last (`file_deletion`) or after a prefix."""
    words = re.sub(r"\b(?:log|sign) in\b", "login", spaced(tool.bare_name)).split() or [""]
    first, last = words[0], words[-1]
    forms = (last, re.sub(r"ication$", "y", last), re.sub(r"(?:at)?ion$", "ing", last))
    closing = next(filter(None, map(base_verb, forms)), None) if len(words) > 1 and last[-1] != "s" else None
    if closing and (first not in FAMILY or (first in _ALSO_THINGS and last not in _ALSO_THINGS)):
        return closing, words[:-1]
    place = next((place for place, word in enumerate(words) if word in FAMILY), 0)
    return words[place], words[place + 1 :] or words[:place]


def provides(source: ToolSpec, parameter: Parameter) -> bool:
    """Whether the source's result holds a value for the parameter that the source doesn't itself need."""
    if parameter.name in source.required and parameter.kind not in ("time", "choice", "date"):
        return False
    fields = source.result_fields
    about_it = bool(set(stems(parameter.name)[:1]) & set(stems(source.bare_name)))
    if parameter.is_email and "email" in fields:
        return True
    if field := field_for(parameter.name, fields):
        return field.lower() != "id" or about_it
    if parameter.kind == "number" and stems(parameter.name)[-1:] == ["amount"] and len(fields) == 1:
        return numbers_of(source) == fields
    if parameter.kind == "folder":
        return not source.required and bool({"directory", "folder"} & set(stems(source.bare_name)))
    finds = re.search(r"\b(?:list|search|find|lookup)\b", spaced(source.bare_name))
    return parameter.kind == "identifier" and len(fields) < 2 and about_it and bool(finds)


def numbers_of(tool: ToolSpec) -> list[str]:
    """The fields of the tool's result that are numbers."""
    root = tool.returns or {}
    fields = plain(root, root).get("properties", {}).items()
    return [name for name, part in fields if plain(part, root).get("type") in ("number", "integer")]


def feeds(source: ToolSpec, tool: ToolSpec) -> bool:
    """Whether the source finds the very thing that the tool acts on."""
    return any(p.required and p.kind == "identifier" and provides(source, p) for p in parameters_of(tool))


def list_in(tool: ToolSpec) -> str | None:
    """Where the tool's result holds a list: "" for the result itself, else ".field", else None."""
    root = tool.returns or {}
    shape = plain(root, root)
    if shape.get("type") == "array":
        return ""
    fields = shape.get("properties", {}).items()
    return next((f".{name}" for name, part in fields if plain(part, root).get("type") == "array"), None)


def prerequisites(tool: ToolSpec, tools: Sequence[ToolSpec], request: str) -> list[ToolSpec]:
    """Those that it declares, a login where the request gives a password, and what custom puts first."""
    neighbours = [other for other in tools if other.server == tool.server and other != tool]
    customary = [verb for word in spaced(tool.bare_name).split()[-1:] for verb in _CUSTOMS.get(word, ())]
    prefix = spaced(tool.bare_name).split()[:-1]
    first = [
        other
        for other in neighbours
        for verb in customary
        if spaced(other.bare_name).split() == [*prefix, verb]
    ]
    undeclared = not any(other.requires for other in tools) and not any("passw" in p for p in tool.properties)
    if undeclared and family_of(tool) != "login" and re.search(r"(?i)\bpassword\b", request):
        logins = [other for other in neighbours if family_of(other) == "login" and "out" not in other.name]
        first += logins[:1]
    return [*required_by(tool, tools), *first]


def is_given(parameter: Parameter, text: str, today: date) -> bool:
    if parameter.kind == "identifier":
        return any(codes_for(parameter, line, today, named=True) for line in text.splitlines())
    return bool(offered(parameter, text, today))


def sources_for(
    parameter: Parameter, tool: ToolSpec, ask: Ask, request: str, tools: Sequence[ToolSpec], today: date
) -> list[ToolSpec]:
    """The reading tools worth calling for a required value that the ask doesn't give, the likeliest first."""
    changes = tool.effect != "read"
    makes = family_of(tool) in MAKING
    tied = bool(_TIED_TO_ANOTHER.search(ask.text))
    worth_it = {
        "identifier": True,
        "folder": not offered(parameter, request, today),
        "choice": True,
        "text": changes,
        "number": changes and bool(_ALL_OF_IT.search(ask.words)),
        "time": changes and (not makes or tied),
        "date": changes and (not makes or tied),
    }.get(parameter.kind, False)
    if not worth_it:
        return []

    def fits(source: ToolSpec) -> bool:
        if source == tool or source.effect != "read" or not provides(source, parameter):
            return False
        if parameter.is_email:
            return "@" not in request
        if source.required and (parameter.kind == "text" or (parameter.kind == "choice" and not tied)):
            return False
        # A new thing takes no value from the list of old ones, unless it is to be the same.
        own_kind = same_noun(source, tool) and parameter.kind != "identifier"
        return not (makes and own_kind) or bool(re.search(r"\bsame\b", ask.text))

    def rank(source: ToolSpec) -> tuple[bool, ...]:
        shared = set(stems(f"{source.bare_name} {source.description}")) & set(stems(ask.words))
        exact = field_for(parameter.name, source.result_fields) is not None
        own_kind = same_noun(source, tool)
        return parameter.kind == "number" and list_in(source) is not None, not own_kind, not exact, not shared

    return sorted((s for s in tools if fits(s) and _can_be_called(s, request, tools, today)), key=rank)


def _can_be_called(source: ToolSpec, request: str, tools: Sequence[ToolSpec], today: date) -> bool:
    readers = [
        tool for tool in tools if tool != source and (tool.effect == "read" or family_of(tool) in LOOKING)
    ]
    return all(
        offered(parameter, request, today)
        or (parameter.kind in ("identifier", "choice") and any(provides(each, parameter) for each in readers))
        for parameter in parameters_of(source)
        if parameter.required and parameter.kind in _SPOTTABLE
    )
