"""Whether anything gave an optional argument. Asked for one, a small model always finds something."""

import re

from ropeteam.execution.blank import Blank
from ropeteam.values.base import Arguments, Json
from ropeteam.values.matching import appears_in
from ropeteam.values.numbers import numbers_in
from ropeteam.values.offers import offered, options_in, quantities_in
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text, leaves
from ropeteam.values.words import stems

_EMPTY_WORDS = frozenset(stems("get is has include use enable with show return"))
_STEM_LETTERS = 6


def is_cued(parameter: Parameter, blank: Blank) -> bool:
    """Whether the words could give the parameter at all. If not, the model never hears of it."""
    words, today = _words(blank), blank.evidence.today
    if options := parameter.item_shape.get("enum"):
        return bool(options_in(options, words, today))
    rivals = sum(each.required and each.kind == parameter.kind for each in blank.parameters.values())
    match parameter.kind:
        case "flag":
            named = {word[:_STEM_LETTERS] for word in set(stems(parameter.name)) - _EMPTY_WORDS}
            return bool(named & {word[:_STEM_LETTERS] for word in stems(words)})
        case "number":
            # The "half" of "half past six" is part of a time that another parameter takes.
            has_time = any(each.kind in ("time", "moment") for each in blank.parameters.values())
            return len(quantities_in(words, today) if has_time else numbers_in(words)) > rivals
        case "text" | "prose" | "nested":
            return bool(set(stems(words)) - set(stems(blank.tool.bare_name)))
        case "date" | "time" | "moment":
            return bool(offered(parameter, words, today) or re.search(r"\b(?:19|20)\d\d\b", words))
    return len(offered(parameter, words, today)) > rivals


def is_given(parameter: Parameter, value: Json, blank: Blank, chosen: Arguments) -> bool:
    """Whether the words hold the value, and no other argument has used them."""
    words, today = _words(blank), blank.evidence.today
    if value is None or value in ("", [], {}):
        return False
    if parameter.kind == "flag":
        return bool(value or parameter.shape.get("default"))
    if parameter.item_shape.get("enum"):
        return bool(options_in(list(leaves(value)), words, today))
    if parameter.kind == "number":
        repeats = sum(value == other for other in leaves(dict(chosen)))
        mentions = sum(number == value for number in numbers_in(words))
        return appears_in(value, words, today) and repeats < max(mentions, 1)
    if parameter.kind not in ("text", "prose", "nested"):
        return appears_in(value, words, today) and value not in chosen.values()
    own = set(stems(" ".join(map(as_text, leaves(value)))))
    mostly_said = 2 * len(own & set(stems(words))) > len(own) or appears_in(value, words, today)
    used = set(stems(" ".join(map(as_text, leaves(dict(chosen))))))
    return mostly_said and bool(own - used - set(stems(f"{blank.tool.bare_name} {parameter.name}")))


def _words(blank: Blank) -> str:
    """The step's own words and what people added. The rest of the request may be about other steps."""
    return "\n".join([*blank.own_texts, *blank.evidence.said])
