"""Where the value of an argument came from."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ropeteam.oversight.facts import fact_in
from ropeteam.oversight.figures import RequestFigures
from ropeteam.text.matching import appears_in, meaning_of
from ropeteam.text.parameters import Parameter, parameters_of
from ropeteam.text.results import as_text, leaves, structured
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Evidence, Origin
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

_MOST_PIECES = 50
_WORDS_IN_A_FIELD = 4
_JOINTS = re.compile(r"\n+|[,;:]\s+|\s+(?:and|-|–)\s+")


class _Source(NamedTuple):
    origin: Origin
    text: str
    sent: Arguments
    """For a result, the arguments of its call."""


def trace(value: Json, step: Step, evidence: Evidence) -> Origin:
    """The request, else a person, else the newest result that holds the value, else a lesson, else nowhere.

    A value put together from several sources takes the weakest of them.
    """
    sources = list(_sources(step, evidence))
    ranks = []
    for leaf in leaves(value):
        rank = _rank(leaf, sources, evidence.today)
        if rank is None:
            return Origin(source="nowhere")
        ranks.append(rank)
    if not ranks:
        return Origin(source="nowhere")
    origin = sources[max(ranks)].origin
    return from_result(value, origin.step, evidence) if origin.source == "result" else origin


def origins_of(tool: ToolSpec, arguments: Arguments, evidence: Evidence) -> dict[str, Origin]:
    """For another agent's call. Nothing that the agent says vouches for a value."""
    step = Step(id="call", text="", author="teammate")
    parameters = {each.name: each for each in parameters_of(tool)}
    traced = {name: trace(value, step, evidence) for name, value in arguments.items()}
    unsourced = Origin(source="nowhere", is_agents=True)
    return traced | {
        name: labelled(unsourced, parameters.get(name), arguments[name], tool, evidence)
        for name, origin in traced.items()
        if origin.source == "nowhere"
    }


def from_result(value: Json, step: str | None, evidence: Evidence) -> Origin:
    """Free text may have steered the model to a field, so a value that any mentions counts as lifted."""
    fields, texts = set[str](), [each.text for each in evidence.corrections if each.kind == "error"]
    for result in evidence.all_results:
        whole = structured(result.value)
        sent = set(map(as_text, leaves(dict(result.arguments))))
        for text in lines_of(whole):
            if isinstance(whole, str) or len(text.split()) > _WORDS_IN_A_FIELD or "\n" in text:
                texts.append(text)
            elif text not in sent:
                fields.add(text)
    free_text = " |\n".join(texts)
    is_field = all(
        as_text(leaf) in fields and not appears_in(leaf, free_text, evidence.today) for leaf in leaves(value)
    )
    return Origin(source="result", step=step, is_field=is_field)


def labelled(
    origin: Origin, parameter: Parameter | None, value: Json, tool: ToolSpec, evidence: Evidence
) -> Origin:
    """Says how a model came by a value that no source holds. "Made up" is left for facts."""
    if origin.source != "nowhere" or parameter is None:
        return origin
    if parameter.kind == "prose":
        return origin.model_copy(update={"made": "written", "formula": None})
    if origin.formula:
        return origin
    if origin.quote or parameter.kind in ("date", "time", "moment", "currency"):
        return origin.model_copy(update={"made": "read"})
    asked = RequestFigures("\n".join([evidence.request, *evidence.said]), evidence.today, "")
    is_worked_out = type(value) in (int, float) and asked.works_out(Decimal(str(value)), parameter)
    if fact_in(parameter, value, tool) and not is_worked_out:
        return origin
    return origin.model_copy(update={"made": "chosen"})


def _sources(step: Step, evidence: Evidence) -> Iterator[_Source]:
    """Strongest first: the request, people, then what tools returned, newest first, then lessons."""
    yield _Source(Origin(source="request"), evidence.request, {})
    feedback = [correction.text for correction in evidence.corrections if correction.kind == "feedback"]
    before = [words for each in evidence.earlier for words in (each.request, *each.said)]
    for words in (*evidence.said, *feedback, *before, *([step.words] if step.author == "person" else [])):
        yield _Source(Origin(source="person"), words, {})
    errors = [correction for correction in reversed(evidence.corrections) if correction.kind == "error"]
    # This step's own errors are newer than any result; those of other steps came before their results.
    returned: list[tuple[str, Json, Arguments]] = [
        *((error.step, error.text, error.arguments) for error in errors if error.step == step.id),
        *((result.step, result.value, result.arguments) for result in reversed(evidence.all_results)),
        *((error.step, error.text, error.arguments) for error in errors if error.step != step.id),
    ]
    for step_id, value, arguments in returned:
        yield _Source(
            Origin(source="result", step=step_id), " |\n".join(lines_of(structured(value))), arguments
        )
    for lesson in reversed(evidence.lessons):
        yield _Source(Origin(source="lesson", lesson=lesson.id), lesson.text, {})


def lines_of(value: Json) -> Iterator[str]:
    """A result without JSON's escapes. Keys count, since in {"savings": 90} the key is the data."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield key
            yield from lines_of(part)
    elif isinstance(value, list):
        for part in value:
            yield from lines_of(part)
    else:
        yield as_text(value)


def _rank(leaf: Json, sources: list[_Source], today: date) -> int | None:
    """The place of the weakest source that the leaf needs."""
    whole = _holder(leaf, sources, today)
    if whole is not None or not isinstance(leaf, str):
        return whole
    for pieces in _ways_to_cut(leaf, today):
        ranks = [_holder(piece, sources, today) for piece in pieces]
        if None not in ranks:
            return max(rank for rank in ranks if rank is not None)
    return None


def _holder(leaf: Json, sources: list[_Source], today: date) -> int | None:
    holding = (rank for rank, source in enumerate(sources) if appears_in(leaf, source.text, today))
    # A result that repeats what its call was sent vouches for nothing: the value's own source does, if any.
    return next((rank for rank in holding if not _echoes(leaf, sources[rank].sent, today)), None)


def _echoes(leaf: Json, sent: Arguments, today: date) -> bool:
    return bool(sent) and appears_in(leaf, " |\n".join(map(as_text, leaves(dict(sent)))), today)


def _ways_to_cut(text: str, today: date) -> Iterator[list[str]]:
    """A date with a time, a folder with a file in it, or a list in words. Addresses are never cut."""
    if len(meanings := meaning_of(text, today)) > 1:
        yield [str(meaning) for meaning in meanings]
    if re.match(r"/|~/|[A-Za-z]:[\\/]", text) and ".." not in text and len(text) < 1000:
        for mark in re.finditer(r"(?<=[^\\/:])[\\/](?=[^\\/])", text):
            yield [text[: mark.start()], text[mark.end() :]]
    pieces = [piece for piece in _JOINTS.split(text) if piece.strip()]
    if 1 < len(pieces) <= _MOST_PIECES:
        yield pieces
