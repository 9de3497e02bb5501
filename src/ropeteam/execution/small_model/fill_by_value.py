"""Filling a call for a small model: code settles what it can, and the model writes each other value."""

import re
from datetime import date

from ropeteam.execution.blank import Blank
from ropeteam.execution.origins import trace
from ropeteam.execution.small_model.candidates import candidates, rivals_of
from ropeteam.execution.small_model.corrected import changes_asked, last_correction
from ropeteam.execution.small_model.cues import is_cued, is_given
from ropeteam.execution.small_model.roles import by_role, names_by_role
from ropeteam.execution.small_model.value_prompt import ValueAsker, Written, compose
from ropeteam.values.base import Arguments, Json
from ropeteam.values.lesson_edges import QUOTATION
from ropeteam.values.matching import appears_in
from ropeteam.values.model import Model
from ropeteam.values.offers import offered
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text, leaves
from ropeteam.values.words import stems

_MOST_OPTIONS = 30
_LONG_TEXTS = frozenset(stems("content body text summary"))
_DATE_LAYOUT = re.compile(r"(?i)\b(?:yyyy|mm|dd)([-/.])(?:mm|dd)\1(?:yyyy|dd)\b")


async def fill_by_value(blank: Blank, model: Model) -> tuple[Arguments, dict[str, float]]:
    """The open arguments, and the model's confidence in those that it wrote."""
    correction = last_correction(blank)
    before = {k: v for k, v in correction.arguments.items() if k not in blank.fixed} if correction else {}
    changes = changes_asked(correction, blank) if correction else {}
    kept = before | changes if changes else {}
    wanted = [p for p in blank.open if p.name not in kept and (p.required or is_cued(p, blank))]
    # Results are long, so the model reads them only where code can't pick the value out of them.
    unsettled = [p for p in wanted if p.required and _needs_results(p, blank)]
    asker = ValueAsker(blank, wanted, blank.evidence.results[-3:] if unsettled else (), model)
    chosen, confidence = blank.fixed | kept, {}
    for parameter in wanted:
        value, sureness = await _value(parameter, blank, chosen, asker, model)
        if value is not None and (parameter.required or is_given(parameter, value, blank, chosen)):
            chosen[parameter.name] = value
            if sureness is not None:
                confidence[parameter.name] = sureness
    return {name: _spelt(name, v, blank) for name, v in chosen.items() if name not in blank.fixed}, confidence


def _needs_results(parameter: Parameter, blank: Blank) -> bool:
    options = candidates(parameter, blank, blank.fixed)
    if parameter.kind in ("text", "prose", "nested") and not options:
        return any(_is_text(each.value) for each in blank.evidence.results[-1:])
    return not options or not all(
        appears_in(o, blank.persons_words, blank.evidence.today) for o in options[1:]
    )


def _is_text(value: Json) -> bool:
    return any(isinstance(leaf, str) and len(leaf.split()) > 8 for leaf in leaves(value))


async def _value(
    parameter: Parameter, blank: Blank, chosen: Arguments, asker: ValueAsker, model: Model
) -> Written:
    options = candidates(parameter, blank, chosen)[:_MOST_OPTIONS]
    if parameter.kind == "file" and parameter.is_list and options:
        return Written(options, None)
    options = [option for option in options if not blank.problems({parameter.name: option})]
    if _is_to_compose(parameter, blank):
        return Written(await compose(parameter, blank, model), None)
    is_free_number = parameter.kind == "number" and blank.item is None
    if parameter.kind in ("text", "prose", "nested", "flag") or is_free_number:
        return await _freely(parameter, options, blank, chosen, asker)
    if len(options) == 2 and (own := by_role(parameter, options, rivals_of(parameter, blank, chosen), blank)):
        options = [own]
    if len(options) == 1 and _is_plain(parameter, blank):
        return Written(options[0], _doubt(parameter, options[0], blank))
    return await asker.ask(parameter, chosen, options if _is_plain(parameter, blank) else ())


async def _freely(
    parameter: Parameter, options: list[Json], blank: Blank, chosen: Arguments, asker: ValueAsker
) -> Written:
    """The model's own value where the person's words bear it out, else one that the evidence offers."""
    today = blank.evidence.today
    looked_up = len(options) == 1 and not appears_in(options[0], blank.persons_words, today)
    if looked_up and (parameter.kind == "number" or blank.item is not None):
        return Written(options[0], None)
    if looked_up and parameter.is_email and "@" not in blank.persons_words:
        return Written(options[0], None)
    if len(options) == 1 and parameter.name in blank.tool.secrets:
        return Written(options[0], None)
    written = await asker.ask(parameter, chosen)
    if not parameter.required:
        return written
    if parameter.kind == "number":
        # In a first step, a number that isn't there may be worked out: 4 kings, or 0.08 for 8%.
        spare = [each for each in options if each not in chosen.values()]
        worked_out = _is_sure(written) or len(spare) <= len(rivals_of(parameter, blank, chosen))
        said = appears_in(written.value, blank.step.words, today) or f" {written.value}" in blank.step.words
        keep = written.value in options or (not blank.evidence.results and (said or worked_out))
    elif options and options == names_by_role(parameter, blank):
        keep = appears_in(options[0], as_text(written.value), today)
    else:
        shaped = all(_has_digits(written.value) == _has_digits(option) for option in options)
        keep = written.value in options or (shaped and appears_in(written.value, blank.persons_words, today))
    if options and not keep:
        return Written(options[0], None) if len(options) == 1 else await asker.ask(parameter, chosen, options)
    return written._replace(value=_trimmed(parameter, written.value, blank))


def _doubt(parameter: Parameter, value: Json, blank: Blank) -> float | None:
    """A value borrowed from elsewhere in the request is one of however many the request offers."""
    today = blank.evidence.today
    rivals = offered(parameter, blank.evidence.request, today)
    own = any(value in offered(parameter, text, today) for text in (*blank.own_texts, *blank.evidence.said))
    return 1 / len(rivals) if value in rivals and not own else None


def _is_sure(written: Written) -> bool:
    return (written.confidence or 0) > 0.5


def _has_digits(value: Json) -> bool:
    """A model number or a street address has them, and a mere kind of thing doesn't."""
    return any(char.isdigit() for char in as_text(value))


def _is_plain(parameter: Parameter, blank: Blank) -> bool:
    """Whether code's spelling will do. If the tool complained of it or wants another, the model writes."""
    errors = (each for each in blank.corrections if each.kind == "error")
    complained = any(
        re.search(r"(?i)format|invalid|pars", e.text) and parameter.name in e.text for e in errors
    )
    twelve_hour = parameter.kind == "time" and re.search(r"(?i)\b[ap]m\b|12.hour", parameter.description)
    return not complained and not twelve_hour


def _is_to_compose(parameter: Parameter, blank: Blank) -> bool:
    if parameter.kind != "prose" or not parameter.required or not blank.evidence.results:
        return False
    long = set(stems(parameter.name)[-1:]) <= _LONG_TEXTS
    return long and not re.search(QUOTATION, blank.step.words) and not re.search(r"\bsay", blank.step.words)


def _trimmed(parameter: Parameter, value: Json, blank: Blank) -> Json:
    """Without the items, or the word of a name, that the model added to what was given."""
    if parameter.kind == "text" and isinstance(value, str) and " " in value and "," not in value:
        spellings = (value.rpartition(" ")[0], value.partition(" ")[2])
        today = blank.evidence.today
        if trace(value, blank.step, blank.evidence).source == "nowhere" and value[0].isupper():
            return next((each for each in spellings if appears_in(each, blank.persons_words, today)), value)
    if not isinstance(value, list) or parameter.item_shape.get("type") != "string":
        return value
    words = re.findall(r"\w+", blank.persons_words.lower())
    initials = ("".join(word[0] for word in words[start : start + 3]) for start in range(len(words)))
    said = {*stems(blank.persons_words), *initials}
    given = [
        each
        for each in value
        if said & set(stems(as_text(each))) or trace(each, blank.step, blank.evidence).source != "nowhere"
    ]
    return given or value


def _spelt(name: str, value: Json, blank: Blank) -> Json:
    """A date in the layout that its parameter asks for, and a file in the folder that the request names."""
    parameter = blank.parameters.get(name)
    if parameter is None or not isinstance(value, str):
        return value
    layout = _DATE_LAYOUT.search(parameter.description)
    if layout and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        year, month, day = value.split("-")
        return layout[0].lower().replace("yyyy", year).replace("mm", month).replace("dd", day)
    if parameter.shape.get("format") == "date-time" and re.fullmatch(r"[\d-]{10}(?: \d\d:\d\d)?", value):
        return f"{value[:10]}T{value[11:] or '00:00'}:00"
    if parameter.kind == "file" and not re.match(r"[~/]|\w:", value):
        has_own = any(each.kind == "folder" for each in blank.parameters.values())
        folders = offered(parameter._replace(kind="folder"), blank.evidence.request, date.min)
        if len(folders) == 1 and not has_own:
            return f"{as_text(folders[0]).rstrip('/')}/{value}"
    return value
