"""A plain word, such as a room or a branch, where the request has another."""

import re

from ropeteam.planning.checks.acts import topic_of
from ropeteam.planning.checks.parameters import need_of
from ropeteam.planning.checks.survey import Survey, fixed_values
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

_WORD = r"[^\W\d][\w-]*"
_SAME_SORT = 0.45
_DESCRIBES = re.compile(
    r"(?i)old|new|last|next|first|same|other|main|whole|usual|default|recent|unread|open|right|wrong|remote"
    r"|local|current|total|bank|called|named|back|now|today|tomorrow|money|everyone|someone|\w+(?:ed|est|ly)"
)


def other_word(name: str, value: str, step: Step, tool: ToolSpec, survey: Survey) -> str | None:
    """The word in the value's place: "the kitchen lights", "branch fix-42", "pay ana"."""
    is_optional = "required" in tool.parameters and name not in tool.required
    if is_optional or not survey.asks or not re.fullmatch(_WORD, value):
        return None
    ask = survey.own_ask(step)
    kin = [other for other, its in survey.calls if its is tool or other is step]
    taken = fixed_values(*kin)
    own = topic_of(f"{tool.bare_name} {tool.description} {' '.join(tool.properties)}")
    for word in _in_its_place(name, value, ask, step, tool, survey):
        # A value that starts alike may be the code or the full name of what was said.
        is_akin = word[:3].lower() in value.lower() or value.isupper()
        if topic_of(word) - own and not is_akin and not survey.holds(taken, word):
            return word
    return None


def _in_its_place(name: str, value: str, ask: str, step: Step, tool: ToolSpec, survey: Survey) -> list[str]:
    need = need_of(name, tool)
    if need == "party":
        sums = (ask[: fact.start] for fact in survey.facts(ask) if fact.kind == "number")
        payee = re.fullmatch(rf"{_WORD} ({_WORD}) [$€£]?", next(sums, ""))
        return [payee[1]] if payee and not _DESCRIBES.fullmatch(payee[1]) else []
    if need != "other" or "enum" in tool.properties.get(name, {}):
        return []
    things = topic_of(name) | (survey.act(tool).topic if len(step.arguments) == 1 else frozenset())
    words = []
    for before, thing in re.findall(rf"(?i)\b(?:the|my|our) (?=({_WORD}) ({_WORD}))", ask):
        if topic_of(thing) & things and (before == "back" or not _DESCRIBES.fullmatch(before)):
            likeness = survey.similarity.between(f"{before} {name}", f"{value} {name}")
            words += [before] if likeness >= _SAME_SORT else []
    for thing, after in re.findall(rf"(?=\b({_WORD}) (?:called |named )?({_WORD})\W*$)", ask):
        if topic_of(thing) & things and not _DESCRIBES.fullmatch(after) and not topic_of(after) & things:
            words.append(after)
    return words
