"""The options that a goal itself offers."""

import re

from ropeteam.group.facilitation.cues import cue
from ropeteam.group.facilitation.phrases import as_options, bare, sentences

NO_CHANGE = "No change"
_LISTED = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)]|[A-Za-z]\))[ \t]+(.+)$", re.MULTILINE)
_LABEL = cue("(?:options|choices|candidates|alternatives|shortlist)(?: are|(?=:))")
_CHOOSING = cue(r"decid\w+|decision|choos\w+|choice|pick\w*|select\w*|which|where|options|vs|versus")
_LIST_OPENS = cue("between|among|whether(?: to)?|either|(?:should|shall|do) we|choose|pick")
_OR = re.compile(r"\b(?:or|vs\.?|versus)\s(?!(?:more|less|fewer|so|not|later|earlier)\b)")
_YES_OR_NO = re.compile(
    r"(?:^(?:should|shall) we|\bwhether (?:or not )?(?:to|we should)) (.+)", re.IGNORECASE
)
_NAME = r"(?:(?:in|on|at|to) )?[A-Z\d]"
_READ_CHARS = 4_000


def options_in(goal: str) -> list[str]:
    """From a list, from "A, B or C", or from a question that takes yes or no."""
    goal = goal[:_READ_CHARS]
    if len(listed := _LISTED.findall(goal)) > 1 and _CHOOSING.search(goal):
        return as_options(re.split(r":\s|\s[-–—]\s|\s\(", line)[0].strip() for line in listed)
    for sentence in sentences(goal):
        if len(found := as_options(map(bare, _alternatives(sentence)))) > 1:
            return found
        if (asked := _YES_OR_NO.search(sentence)) and (yes := bare(asked[1].replace(" or not", ""))):
            return as_options([yes, NO_CHANGE])
    return []


def asks_for_a_pick(goal: str) -> bool:
    """Then "we should book early" is advice. Where the goal asks how, it is an option."""
    return bool(re.search(r"\b(?:where|which|who|choose|pick|select)\b", goal, re.I) or options_in(goal))


def _alternatives(sentence: str) -> list[str]:
    label, is_choice = _LABEL.search(sentence), _CHOOSING.search(sentence) or sentence.endswith("?")
    span = _span(sentence[label.end() :] if label else sentence)
    is_listing = label or (is_choice and re.search(r"\b(?:between|among)\b", sentence))
    joiner = _OR if _OR.search(span) or not is_listing else re.compile(r"\band\s")
    *others, last = joiner.split(span)
    parts = [part.strip(" .?!") for part in (*", ".join(others).split(", "), last.split(", ")[0])]
    if not others or len(parts := [part for part in parts if part.strip(", ")]) < 2:
        return []
    if all(len(part.split()) <= 2 for part in parts[1:-1] or parts[:1]):
        parts[-1] = re.split(r"\s(?:for|by|as)\s", parts[-1])[0]  # "A or B for the launch"
    # The first of "hold it in Lisbon or Porto" carries the sentence's opening.
    name = re.search(r"(?<= )[A-Z][\w.+#'-]*(?: [A-Z\d][\w.+#'-]*)*$", parts[0])
    if name and not parts[0].istitle() and all(re.match(_NAME, part) for part in parts[1:]):
        return [name[0], *(re.sub(r"^(?:in|on|at|to) ", "", part) for part in parts[1:])]
    return parts if is_choice or label else []


def _span(sentence: str) -> str:
    """The part of a sentence that would hold a list."""
    if (bracketed := re.search(r"\(([^()]+)\)", sentence)) and _OR.search(bracketed[1]):
        return bracketed[1]
    if ": " in sentence:
        return sentence.rpartition(": ")[2]
    if asking := re.match(r"(?:which|where|when|who|what)\b[^,]*, ", sentence, re.IGNORECASE):
        return sentence[asking.end() :]
    return _LIST_OPENS.split(sentence)[-1]
