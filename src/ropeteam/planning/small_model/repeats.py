"""One ask that needs several calls: two things at once, a thing with an extra, or a thing moved."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from ropeteam.planning.small_model.asks import Ask
from ropeteam.planning.small_model.groundwork import family_of, feeds, noun_of, provides, same_noun
from ropeteam.planning.verbs import MAKING
from ropeteam.values.numbers import find_numbers
from ropeteam.values.offers import offered
from ropeteam.values.parameters import Parameter, parameters_of
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import stems

_JOINT = re.compile(r",? and (?:also )?|, ")
_LINK = re.compile(r"(?i)\S+(?: (?:me|us))?(?:.*? (?:for|on|at|in|with|to|from))? ")
_MOVES = re.compile(r"(?i)^(?:move|change|shift|reschedule|rebook|replace|swap|switch|push|postpone) ")
_SHIFT = re.compile(r"(?i)(?:half an|\S+) (?:minute|hour|day|week)s? (?:later|earlier)")
_TWO_NAMES = re.compile(r"(?<= )([A-Z]\w+(?: [A-Z]\w+)?) and ([A-Z]\w+(?: [A-Z]\w+)?)")
_TWO_THINGS = re.compile(
    r"\b(?:an?|my|the) (\w+(?: \w+)?) and (?:an?|my|the) (\w+(?: (?!every|each|on|at)\w+)?)"
)


def one_each(ask: Ask, tool: ToolSpec, tools: Sequence[ToolSpec], today: date) -> list[Ask]:
    """The ask as it is, or as one ask for each call."""
    if ask.family == "login":
        return [ask]
    own = parameters_of(tool)
    finders = [each for each in tools if each.effect == "read" and feeds(each, tool)]
    for taker in (tool, *finders):
        places = [p for p in parameters_of(taker) if _is_single(p, tool)]
        for parameter in places:
            slots = sum(
                (p.kind, p.shape.get("enum")) == (parameter.kind, parameter.shape.get("enum")) for p in places
            )
            if len(parts := _cut(ask.text, parameter, slots, today)) > 1:
                return [_completed(ask, part, own, today) for part in parts]
    by_name = (
        [p.kind for p in parameters_of(each) if p.required] == ["text"]
        and any(provides(each, p) for p in own)
        for each in tools
        if each.effect == "read" and each != tool
    )
    if tool.effect == "read" or not any(by_name):
        return [ask]
    if names := _TWO_NAMES.search(ask.text):
        return [replace(ask, text=ask.text.replace(names[0], name)) for name in names.groups()]
    if re.search(r"\b(?:each|both)\b", ask.text) and (things := _TWO_THINGS.search(ask.words)):
        text = re.sub(r"\b(?:each|both)(?: of)?(?: them)?", "§", ask.text.replace(things[0], "§"), count=1)
        return [Ask(re.sub(r"§(?: §)?", f"the {thing}", text)) for thing in things.groups()]
    return [ask]


def as_replacement(
    ask: Ask, tool: ToolSpec, tools: Sequence[ToolSpec], asked: Sequence[ToolSpec]
) -> list[tuple[Ask, ToolSpec]]:
    """Where no tool moves a thing, moving it is removing the old one and making a new one."""
    shift = _SHIFT.search(ask.text) if re.search(r"(?i)\bmy\b", ask.text) else None
    pairs = (
        (maker, remover)
        for maker in tools
        for remover in tools
        if tool in (maker, remover)
        and family_of(maker) in MAKING
        and family_of(remover) == "remove"
        and (same_noun(maker, remover) or feeds(maker, remover))
    )
    if not (shift or _MOVES.match(ask.text)) or ask.family == "remove" or not (pair := next(pairs, None)):
        return []
    maker, remover = pair
    thing = _MOVES.sub("", ask.text)
    old, to, new = thing.rpartition(" to ")
    if shift or (to and not feeds(maker, remover)):
        old, new = (thing.replace(shift[0], "").strip(), shift[0]) if shift else (old, new)
        making = replace(ask, text=f"Make a new {noun_of(maker)}: {new}", after=(f"It replaces {old}",))
    else:
        old, making = thing, ask
    removal = replace(ask, text=f"Remove the old {noun_of(remover)}: {old}")
    if remover in asked and remover != tool:
        return [(making, maker)]
    return [(removal, remover), (making, maker)]


def riders(ask: Ask, tool: ToolSpec, unasked: Sequence[ToolSpec], today: date) -> list[tuple[Ask, ToolSpec]]:
    """Further calls on the same thing, whose every value the ask names though it has no verb for them."""
    if tool.effect == "read" or family_of(tool) == "remove":
        return []
    found = []
    for other in unasked:
        needed = [parameter for parameter in parameters_of(other) if parameter.required]
        shared = [
            p for p in needed if p.kind == "identifier" and (provides(tool, p) or p.name in tool.required)
        ]
        own = [parameter for parameter in needed if parameter not in shared]
        if other.effect == "read" or not shared or not own or any(p.name in tool.properties for p in own):
            continue
        for phrase in re.split(r"\n|, | (?=with )| and ", ask.words):
            wanted = not re.search(r"(?i)\b(?:no|not|without|never)\b|n['’]t\b", phrase)
            if wanted and all(_names(parameter, phrase, today) for parameter in own):
                found.append((Ask(phrase, before=(ask.text, *ask.before)), other))
                break
    return found


def _names(parameter: Parameter, phrase: str, today: date) -> bool:
    if parameter.kind == "number":
        counted = (stems(phrase[number.end :])[:2] for number in find_numbers(phrase))
        return any(set(stems(parameter.name)[-1:]) & set(words) for words in counted)
    return parameter.kind == "choice" and len(offered(parameter, phrase, today)) == 1


def _is_single(parameter: Parameter, tool: ToolSpec) -> bool:
    kinds = (
        ("identifier", "file") if tool.effect == "read" else ("identifier", "file", "choice", "date", "time")
    )
    return parameter.kind in kinds and parameter.shape.get("type") != "array"


def _cut(text: str, parameter: Parameter, slots: int, today: date) -> list[str]:
    """The text cut where a list goes on, into parts that each fill the parameter, and differently."""
    head = _LINK.match(text)
    if not head or " and " not in text or "between" in text or re.search(r"[\"“]", text):
        return [text]
    if parameter.kind != "identifier" and len(offered(parameter, text, today)) <= slots:
        return [text]
    for joint in _JOINT.finditer(text):
        left, right = text[: joint.start()], text[joint.end() :]
        if re.match(r"(?!morning|evening)\w+ing ", right):
            continue
        if "and" not in joint[0] and not re.match(r"\S+(?: \S+){0,3}(?:, | and )", right):
            continue
        opening = (
            head[0] if not re.match(r"(?:an?|the|one|my|back|another) ", right) else f"{text.split()[0]} "
        )
        if parameter.kind == "identifier" and re.match(r"\S*\d", right):
            opening = left.rpartition(" ")[0] + " "
        if len(opening + right) >= len(text):
            continue  # Nothing would be cut off, and the cutting would never end.
        first, second = offered(parameter, left, today), offered(parameter, opening + right, today)
        if len(first) == slots and len(second) >= slots and not all(value in first for value in second):
            return [left, *_cut(opening + right, parameter, slots, today)]
    return [text]


def _completed(ask: Ask, part: str, parameters: Sequence[Parameter], today: date) -> Ask:
    """In "on Monday and Friday at 7", the time is for both."""
    lacks = any(offered(p, ask.text, today) and not offered(p, part, today) for p in parameters if p.required)
    return replace(ask, text=part, after=(ask.text, *ask.after) if lacks else ask.after)
