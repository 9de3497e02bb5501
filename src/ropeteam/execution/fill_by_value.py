"""A small model fills a call one value at a time, while code writes the keys."""

import json
import math

from ropeteam.execution.blank import Blank
from ropeteam.execution.briefing import correction_lines, result_lines
from ropeteam.execution.origins import trace
from ropeteam.values.asking import chat
from ropeteam.values.base import Arguments
from ropeteam.values.excerpts import room_for_results
from ropeteam.values.matching import numbers_in
from ropeteam.values.model import Embedder, Model, Prompt
from ropeteam.values.references import as_text
from ropeteam.values.words import first_sentence, stems

_RULES = (
    "You are an expert in calling functions. Given a function and a request, you write the call's arguments "
    "as JSON, with the values that the request gives.\n\n"
)


async def fill_by_value(
    blank: Blank, model: Model, embedder: Embedder | None
) -> tuple[Arguments, dict[str, float]]:
    tool = blank.tool
    names = [n for n in blank.open_names if n in tool.required or cued(n, blank)]
    lines = [f"Function {tool.bare_name}: {first_sentence(tool.description)}"]
    for name in names:
        shape = blank.shape(name)
        options = f" One of: {', '.join(map(as_text, shape['enum']))}" if shape.get("enum") else ""
        lines.append(f"- {name} ({shape.get('type', 'any')}): {shape.get('description', '')}{options}")
    task = [
        blank.evidence.request,
        *blank.evidence.said,
        *result_lines(blank.evidence.results, room_for_results(model)),
        *correction_lines(blank.corrections),
    ]
    messages = chat(_RULES + "\n".join(lines), "\n".join(task))
    arguments: Arguments = {}
    confidence = {}
    for name in names:
        shape = blank.shape(name)
        opening = json.dumps(blank.fixed | arguments, ensure_ascii=False)[:-1]
        prefill = f'{opening}{", " if len(opening) > 1 else ""}"{name}":'
        schema = {**shape, "$defs": tool.parameters.get("$defs", {})}
        reply = await model.generate(
            Prompt(
                purpose="arguments",
                subject=tool.name,
                messages=messages,
                prefill=prefill,
                json_schema=schema,
                max_tokens=80,
                alternatives=5,
            )
        )
        try:
            value = json.loads(reply.text)
        except ValueError:
            continue
        if (
            name in tool.required
            or isinstance(value, bool)
            or (
                trace(value, blank.step, blank.evidence).source != "nowhere"
                and value not in arguments.values()
            )
        ):
            arguments[name] = value
            confidence[name] = min(
                [1.0, *(math.exp(t.logprob) for t in reply.tokens or () if any(c.isalnum() for c in t.text))]
            )
    return arguments, confidence


def cued(name: str, blank: Blank) -> bool:
    shape = blank.shape(name)
    said = set(stems(blank.persons_words))
    if shape.get("enum"):
        return any(set(stems(as_text(v))) & said for v in shape["enum"])
    if shape.get("type") == "boolean":
        return bool(set(stems(name)) & said)
    if shape.get("type") in ("integer", "number"):
        return len(numbers_in(blank.persons_words)) > sum(
            blank.shape(n).get("type") in ("integer", "number") for n in blank.tool.required
        )
    return True
