"""Which of two like values is the "from" and which the "to". A small model mixes them up half the time."""

import re
from collections.abc import Sequence

from ropeteam.execution.blank import Blank
from ropeteam.values.base import Json
from ropeteam.values.currencies import currency_named
from ropeteam.values.dates import dates_in
from ropeteam.values.offers import offered
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text
from ropeteam.values.words import spaced

_MOST_WORDS = 80
_NAME = r"([A-Z][a-z]+(?: [A-Z][a-z]+)*)"
_NAMED = {"from": rf"\bfrom {_NAME}", "to": rf"\bto {_NAME}"}
_BEFORE_TO = rf"(?<=[a-z] ){_NAME} to [A-Z]"
_IN_NAMES = {
    "from": r"\b(?:from|source|origin|start|with|old|base|departure)\b",
    "to": r"\b(?:to|into|target|destination|end|receive|new|return|until)\b",
}
_IN_TEXT = {
    "from": r"\b(?:from|with|using|use|out of|paying in|leaving|departing)\b",
    "to": r"\b(?:to|into|until|back|returning)\b(?! (?:buy|sell|get|pay|see)\b)",
}


def by_role(parameter: Parameter, options: Sequence[Json], rivals: Sequence[Parameter], blank: Blank) -> Json:
    """Which of two options the wording gives to the parameter, if any. `rivals` take the same kind."""
    lead_ups = _lead_ups(parameter, options, blank)
    if len(lead_ups) != 2:
        return None
    for each in (parameter, *rivals[:1]):
        role = _role(each)
        marked = [value for value, before in lead_ups if role and re.search(_IN_TEXT[role], before)]
        if len(marked) == 1:
            return marked[0] if each == parameter else next(v for v in options if v != marked[0])
    if all(currency_named(as_text(option)) for option in options):
        # The currency of the amount is the one that the call is about.
        lead_ups.sort(key=lambda pair: not re.search(r"\d|hundred|thousand|\ball\b", pair[1]))
    elif not rivals or parameter.kind == "choice":
        return None
    (first, _), (second, _) = lead_ups
    return second if _role(parameter) == "to" else first


def names_by_role(parameter: Parameter, blank: Blank) -> list[Json]:
    """The name after "from" or "to" in the step's words. Going "back" swaps the two ends of the last call."""
    ends = {_role(each): each.name for each in blank.parameters.values() if each.kind == "text"}
    role = _role(parameter)
    if spaced(parameter.name).endswith("account") and (account := _account_named(role or "from", blank)):
        return [account]
    if role is None or not {"from", "to"} <= ends.keys():
        return []
    earlier = [each.arguments for each in blank.evidence.results if each.tool == blank.tool.name]
    for text in blank.own_texts[:2]:
        if names := re.findall(_NAMED[role], text) or (role == "from" and re.findall(_BEFORE_TO, text)):
            return [name for name in names if not dates_in(f"{name} 1", blank.evidence.today)][:1]
        if earlier and re.search(r"(?i)\b(?:back|return\w*|home)\b", text):
            return [earlier[-1].get(ends["to" if role == "from" else "from"])]
    return []


def _account_named(role: str, blank: Blank) -> str | None:
    """The "savings" of "from savings" or "to my savings account"."""
    lead_in = "from|out of" if role == "from" else "to|into"
    pattern = (
        rf"(?i)\b(?:{lead_in}) (?:(?:my|our|the) )?([a-z]+)(?: account)?(?=[.,]|$| (?:to|into|from|and)\b)"
    )
    found = (match[1] for text in blank.own_texts for match in re.finditer(pattern, text))
    return next((word for word in found if word.lower() not in ("it", "me", "there", "account")), None)


def _role(parameter: Parameter) -> str | None:
    return next((role for role, words in _IN_NAMES.items() if re.search(words, spaced(parameter.name))), None)


def _lead_ups(parameter: Parameter, options: Sequence[Json], blank: Blank) -> list[tuple[Json, str]]:
    """The options in the order that they are said, each with the few words that lead up to it."""
    found: list[tuple[Json, str]] = []
    for text in (*blank.own_texts, *blank.other_texts):
        words, start = text.split()[:_MOST_WORDS], 0
        whole = offered(parameter, text, blank.evidence.today)
        if not any(option in whole for option in options):
            continue
        for end in range(1, len(words) + 1):
            said = offered(parameter, " ".join(words[:end]), blank.evidence.today)
            for value in said:
                if value in options and value in whole and all(value != old for old, _ in found):
                    found.append((value, " ".join(words[max(start, end - 6) : end]).lower()))
                    start = end
    return found
