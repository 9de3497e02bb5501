"""Asking a small model for one value of a call. Code writes the keys: reading costs less than writing."""

import json
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ropeteam.execution.blank import Blank
from ropeteam.execution.briefing import correction_lines, result_lines
from ropeteam.values.asking import chat
from ropeteam.values.base import Arguments, Json
from ropeteam.values.excerpts import chars_for_results, excerpt, excerpts
from ropeteam.values.model import Model, Prompt, Reply
from ropeteam.values.origin import StepResult
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text, leaves
from ropeteam.values.shapes import Schema, field_names
from ropeteam.values.words import first_sentence

_RULES = (
    "You are an expert in calling functions. Given a function and a request, you write the call's arguments "
    "as JSON, with the values that the request gives.\n\n"
)
_WRITER = "You write short texts from the material that you are given. Reply with the text and nothing else."
_LONGEST_DESCRIPTION = 240
_LONGEST_LISTING = 2000
_MOST_OPTIONS_SHOWN = 20


class Written(NamedTuple):
    value: Json
    """None where the model wrote nothing usable."""
    confidence: float | None


class ValueAsker:
    """All the values of a call share one prompt, so the model reads it once."""

    def __init__(
        self, blank: Blank, parameters: Sequence[Parameter], results: Sequence[StepResult], model: Model
    ) -> None:
        self._blank, self._model = blank, model
        tool = blank.tool
        listing = "\n".join(_line(parameter, tool.parameters) for parameter in parameters)
        card = f"Function {tool.bare_name}: {first_sentence(tool.description)}\n{listing[:_LONGEST_LISTING]}"
        self._messages = chat(_RULES + card, _task(blank, results, model))

    async def ask(self, parameter: Parameter, chosen: Arguments, options: Sequence[Json] = ()) -> Written:
        """The parameter's value, after those `chosen`. With `options`, it is one of them."""
        tool = self._blank.tool
        shown = {name: value for name, value in chosen.items() if len(as_text(value)) < _LONGEST_DESCRIPTION}
        opening = json.dumps({**shown, parameter.name: 0}, ensure_ascii=False).removesuffix(" 0}")
        if opening.startswith('{"name"'):
            # A model takes a leading "name" for the function's own.
            opening = f'{{"name": {json.dumps(tool.bare_name)}, "arguments": {opening}'
        definitions = {
            key: tool.parameters[key] for key in ("$defs", "definitions") if key in tool.parameters
        }
        prompt = Prompt(
            purpose="arguments",
            subject=tool.name,
            messages=self._messages,
            fixed=(_RULES,),
            prefill=opening,
            json_schema={"enum": list(options)} if options else parameter.shape | definitions,
            max_tokens=300 if parameter.kind in ("prose", "nested") else 100,
            alternatives=5,
        )
        reply = await self._model.generate(prompt)
        try:
            value = json.loads(reply.text)
        except ValueError:
            return Written(None, None)
        return Written(value, _confidence(reply, options or parameter.shape.get("enum") or ()))


async def compose(parameter: Parameter, blank: Blank, model: Model) -> str:
    """Text to write from earlier results, such as a summary. Inside JSON, a small model only copies."""
    material = excerpts(
        [_text_of(each.value) for each in blank.evidence.results[-3:]], chars_for_results(model)
    )
    orders = "\n".join(reversed(blank.own_texts))
    task = "\n\n".join(material) + f"\n\nTask: {orders}\nWrite only the {parameter.name}, in a few sentences."
    prompt = Prompt(
        purpose="text",
        subject=blank.tool.name,
        messages=chat(_WRITER, task),
        fixed=(_WRITER,),
        max_tokens=200,
    )
    reply = await model.generate(prompt)
    text = reply.text.strip()
    return re.sub(r"(?<=[.!?\n])[^.!?\n]*$", "", text).strip() if reply.truncated else text


def _text_of(value: Json) -> Json:
    parts = list(leaves(value))
    return parts[0] if len(parts) == 1 else value


def _line(parameter: Parameter, root: Schema) -> str:
    line = f"- {parameter.name} ({parameter.shape.get('type', 'any')}): "
    line += parameter.description[:_LONGEST_DESCRIPTION]
    if options := parameter.item_shape.get("enum"):
        line += f" One of: {', '.join(map(as_text, options[:_MOST_OPTIONS_SHOWN]))}"
    if fields := field_names(parameter.shape, root):
        line += f" Keys: {', '.join(fields)}"
    return line


def _task(blank: Blank, results: Sequence[StepResult], model: Model) -> str:
    evidence, limit = blank.evidence, chars_for_results(model)
    lines = [excerpt(_without_login(blank), limit // 2), *excerpts(list(evidence.said), limit // 4)]
    lines += result_lines(results, limit)
    if blank.item is not None:
        lines.append(f"This call is for: {excerpt(blank.item, limit // 4)}")
    quoted = [line for line in blank.lines if line[1:] in evidence.request]
    own = [*quoted[:1], *(line for line in blank.lines if line not in quoted)]
    whole = len(quoted) == len(blank.lines) and sum(map(len, quoted)) > 0.6 * len(evidence.request)
    if own and (evidence.results or not whole):
        own.sort(key=blank.lines.index)
        lines.append(f"Now do only this: {excerpt('; '.join(own), limit // 4)}")
    return "\n".join([*lines, *correction_lines(blank.corrections[-2:])])


def _without_login(blank: Blank) -> str:
    """The request, less a sentence that only serves to log in, whose values would tempt the model."""
    if any("pass" in name or name in blank.tool.secrets for name in blank.parameters):
        return blank.evidence.request
    sentences = re.split(r"(?<=[.!?])(?=\s)", blank.evidence.request)
    own = [line.lower() for line in blank.lines]
    kept = (s for s in sentences if "password" not in s or not own or any(line in s.lower() for line in own))
    return "".join(kept).strip() or blank.evidence.request


def _confidence(reply: Reply, options: Sequence[Json]) -> float | None:
    """The chance of the least likely token. Among options, only tokens that lead to one compete."""
    if not reply.tokens:
        return None
    spellings = [json.dumps(option, ensure_ascii=False) for option in options]
    lowest, written = 1.0, ""
    for token in reply.tokens:
        chance = math.exp(token.logprob)
        if spellings:
            rivals = [
                math.exp(score)
                for text, score in token.alternatives.items()
                if text.strip() and text != token.text
                if any(each.startswith((written + text).lstrip()) for each in spellings)
            ]
            chance = chance / (chance + sum(rivals) or 1)
        # Quotes and commas are the grammar's doing, and say nothing about the value.
        if any(char.isalnum() for char in token.text):
            lowest = min(lowest, chance)
        written += token.text
    return lowest
