"""A plan from narrow questions: what is wanted, which tools change things, and which read first.

The model sketches the calls that it would make. Only their tools are kept, and no result is in view.
"""

from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from pydantic import RootModel

from ropeteam.asking.briefing import Briefing
from ropeteam.asking.narrow import FunctionCall, FunctionCalls, calling, exchange, taught, wish_in
from ropeteam.asking.question import ask_or, filled_in
from ropeteam.asking.rendering import call_text
from ropeteam.lessons.following import tools_wished_for
from ropeteam.text.matching import appears_in
from ropeteam.text.parameters import field_for, needs, parameters_of, readers_for, readers_of
from ropeteam.text.results import as_text, excerpt
from ropeteam.text.words import capital, first_sentence
from ropeteam.tools.effects import infer_effect
from ropeteam.values.base import Arguments, Json
from ropeteam.values.model import Message
from ropeteam.values.plan import Step, fresh_id
from ropeteam.values.tool import ToolSpec, tools_named

_SKETCH_TOKENS = 90
_LONGEST_PART_OF_A_NUMBER = 4
_LONGEST_SPLIT = 600
_LONGEST_OWN_WORDS = 100
_Name = RootModel[str]


class _Part(NamedTuple):
    quote: str
    """Its words in the request. Empty where the request wasn't split."""
    tool: ToolSpec | None
    call: FunctionCall


async def narrow_steps(briefing: Briefing, taken: Collection[str]) -> list[Step]:
    """None at all where no tool serves the request."""
    named: list[Step] = []
    for step in await _Sketcher(briefing).steps():
        named.append(step.model_copy(update={"id": fresh_id(step.id, [*taken, *(s.id for s in named)])}))
    return named


class _Sketcher:
    def __init__(self, briefing: Briefing) -> None:
        self.briefing, self.evidence, self.model = briefing, briefing.evidence, briefing.model
        self.readers, self.changers = briefing.readers, briefing.changers
        self.words = _conversation(briefing)

    async def steps(self) -> list[Step]:
        wish = await wish_in(self.words, self.briefing)
        if wish.wants == "nothing":
            return []
        parts = await self._parts() if wish.wants == "action" and self.changers else []
        if any(part.tool for part in parts):
            return await self._changing_steps(parts, wish.condition)
        if parts and infer_effect(parts[0].call.name) != "read":
            return []  # It has made up the tool that it would need.
        return await self._reading_steps(is_question=wish.wants != "action")

    async def _reading_steps(self, *, is_question: bool) -> list[Step]:
        # A tool whose effect nobody declared may well be the one that answers a question.
        unsure = [each for each in self.changers if each.effect_basis == "inferred" and is_question]
        calls = await self._sketch("reads", [*self.readers, *unsure], self.words)
        tools, looks = _tools_of(calls, self.briefing.tools), []
        if not tools and is_question:
            tools = await self._reader_for(self.words, self.readers)
        for call in calls:
            for tool in _tools_of([call], self.readers):
                looks += [each for each in await self._groundwork(tool, call.arguments) if each not in tools]
        return _looking(looks) + [_step(tool, await self._text(tool, len(tools), {})) for tool in tools]

    async def _changing_steps(self, parts: Sequence[_Part], overall: str) -> list[Step]:
        """`overall` is the condition of the whole request, if it has one."""
        steps, reads, checks = [], await self._named_reads(), list[ToolSpec]()
        for quote, tool, call in sorted(parts, key=lambda part: part.tool is None):
            if tool is None:
                steps.append(Step(id="step", text=capital(quote), author="teammate"))
                continue
            text = capital(quote) or await self._text(tool, len(parts), call.arguments)
            condition = await self._condition_of(text, overall, parts) if overall and parts[1:] else overall
            if condition:
                checks += await self._reader_for(_template("check", condition=condition), self.readers)
            reads += await self._groundwork(tool, call.arguments)
            steps.append(_step(tool, text, condition or None))
        planned = [*reads, *checks, *(part.tool for part in parts if part.tool)]
        wished = await tools_wished_for(self.evidence.lessons, planned, self.briefing.tools, self.model)
        for tool in wished:
            reads += await self._groundwork(tool, {})
        reads += [each for each in wished if each.effect == "read"]
        # What a lesson adds must not happen where the request's own change doesn't.
        when = next((step.when for step in steps if step.when), None)
        steps += [_step(each, _described(each), when) for each in wished if each.effect != "read"]
        return _looking([*reads, *checks]) + steps

    async def _condition_of(self, text: str, condition: str, parts: Sequence[_Part]) -> str:
        """A condition that opens the request, or that no part has taken, covers all its parts."""
        if own := (await wish_in(text, self.briefing)).condition:
            return own
        later = [(await wish_in(each.quote, self.briefing)).condition for each in parts[1:] if each.quote]
        return "" if any(later) else condition

    async def _parts(self) -> list[_Part]:
        """A model that was trained to wait for a result sketches only one part, so each is asked alone."""
        parts, tools = [], self.changers
        for quote in await self._quoted_parts():
            if (await wish_in(quote, self.briefing)).wants != "action":
                continue
            for call in (await self._changes(quote))[:1]:
                tool = next(iter(_tools_of([call], tools)), None)
                if tool or infer_effect(call.name) != "read":
                    parts.append(_Part(quote, tool, call))
        parts = [_joined(list(run)) for _, run in groupby(parts, lambda part: part.tool and part.tool.name)]
        if len(parts) > 1:
            return parts
        calls = await self._changes(self.words)
        found = {tool.name: _Part("", tool, call) for call in calls for tool in _tools_of([call], tools)}
        if parts and (own := parts[0].tool) and found and own.name not in found:
            # The rest of the request may have led it astray, or the part alone may have.
            rivals = [own, *_tools_of(calls, tools)[:1]]
            if await self._named_among("which_changer", self.words, rivals) == [own]:
                return [parts[0]._replace(quote="")]
        return list(found.values()) or [_Part("", None, call) for call in calls[:1]]

    async def _quoted_parts(self) -> list[str]:
        """The request's parts in its own words, where it has several."""
        request = self.evidence.request.strip()
        if self.evidence.earlier or len(request) > _LONGEST_SPLIT:
            return []
        question = taught("ropeteam.planning", "parts", str, request, opening="-", max_tokens=200, tries=1)
        lines = (await ask_or("", question, self.model)).splitlines()
        quotes = list(dict.fromkeys(filter(None, (line.strip("-. ") for line in lines))))
        # A part that the model has reworded may have lost an exception, or be its own idea.
        are_quotes = all(each.casefold() in request.casefold() for each in quotes)
        return quotes if len(quotes) > 1 and are_quotes else []

    async def _changes(self, words: str) -> list[FunctionCall]:
        calls = await self._sketch("changes", self.changers, words)
        if calls and not _tools_of(calls, self.changers) and infer_effect(calls[0].name) == "read":
            # It wants a look-up first, and names the change only once that has returned.
            looked = exchange(calls[0], _template("pretended_rows"))
            return await self._sketch("changes", self.changers, words, *looked) or calls
        return calls

    async def _sketch(
        self, purpose: str, tools: Sequence[ToolSpec], *turns: str | Message
    ) -> list[FunctionCall]:
        if not tools:
            return []
        question = calling(purpose, self.briefing, tools, *turns, max_tokens=_SKETCH_TOKENS, tries=1)
        return (await ask_or(FunctionCalls([]), question, self.model)).root

    async def _named_reads(self) -> list[ToolSpec]:
        """Reads of something that the request itself names, such as a file, each after its own look-ups."""
        found, may_name = [], any(each.required for each in self.readers)
        for call in await self._sketch("reads", self.readers, self.words) if may_name else ():
            for tool in _tools_of([call], self.readers):
                if any(self._is_given(call.arguments.get(name)) for name in tool.required):
                    found += [*await self._groundwork(tool, call.arguments), tool]
        return found

    async def _groundwork(self, tool: ToolSpec, arguments: Arguments) -> list[ToolSpec]:
        """The look-ups of its ids or, where it sets the one thing of its kind, the read of that."""
        readers, parameters = self.readers, parameters_of(tool)
        found = readers_of(tool, readers) if tool.effect != "read" else []
        taken = {*tool.required, *(arguments if tool.effect != "read" else ())}
        ids = [each.name for each in parameters if each.kind == "identifier" and each.name in taken]
        for name in ids:
            able = [each for each in readers if not needs(each, name) and each != tool]
            named, value = readers_for(name, able), as_text(arguments.get(name))
            digits = sum(map(str.isdigit, value))
            # A few digits may be only the end of a number, where some tool searches by them.
            may_be_a_part = digits <= _LONGEST_PART_OF_A_NUMBER and any(each.required for each in named)
            if may_be_a_part or not (digits and self._is_given(value)):
                found += await self._reader_for(self.words, named or able)
        facts = (each.name for each in parameters if each.required and each.kind != "prose")
        wanted = [name for name in facts if not self._is_given(arguments.get(name))]
        # An amount that the person leaves open may be a fact about the very thing, as a debt is of a card.
        if any(each.kind == "number" and each.name in wanted for each in parameters):
            found += [each for each in readers if each.required and set(each.required) <= set(ids)]
        wanted += [name for each in found for name in each.required]
        # A plain record, such as a profile, that says it holds one of the values.
        records = (each for each in readers if not each.properties and (each.returns or {}).get("properties"))
        return [*(e for e in records if any(field_for(name, e.result_fields) for name in wanted)), *found]

    async def _reader_for(self, words: str, able: Sequence[ToolSpec]) -> list[ToolSpec]:
        """One of those that are `able`, unless the model finds that none serves."""
        if len(able) < 2:
            return list(able)
        chosen = _tools_of(await self._sketch("reads", self.readers, words), able)
        return chosen[:1] or await self._named_among("which_reader", words, able)

    async def _named_among(self, task: str, words: str, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
        listed = "\n".join(f"{tool.name}: {first_sentence(tool.description)}" for tool in tools)
        text, opening = _template(task, tools=listed, words=words), _template("the_tool_is")
        names = {"enum": [tool.name for tool in tools]}
        question = self.briefing.alone("which_tool", _Name, text, schema=names, opening=opening, tries=1)
        return tools_named((await ask_or(_Name(""), question, self.model)).root.strip('"'), tools)

    async def _text(self, tool: ToolSpec, steps: int, arguments: Arguments) -> str:
        """The person's own words, where they are about this step alone and need nothing said earlier."""
        request, described = self.evidence.request.strip(), _described(tool)
        if tool.effect == "read" and self.evidence.earlier:
            return described
        if steps == 1 and not self.evidence.earlier:
            is_short = len(request) <= _LONGEST_OWN_WORDS and "\n" not in request
            return capital(request) if is_short else described
        words = _conversation(self.briefing, with_calls=False)
        # Its sketch seldom loses what is new in a follow-up, whereas its own wording does.
        given = [as_text(value) for value in arguments.values() if self._is_given(value, words)]
        text = _template("part", words=words, doing=described + f" ({', '.join(given)})" * bool(given))
        question = taught("ropeteam.planning", "step", str, text, max_tokens=100, tries=1)
        return (await ask_or("", question, self.model)).partition("\n")[0].rstrip(".") or described

    def _is_given(self, value: Json, words: str = "") -> bool:
        """A path counts where the person names its file."""
        spellings = [value, PurePath(value).name] if isinstance(value, str) else [value]
        words = words or self.words
        return any(e not in (None, "") and appears_in(e, words, self.evidence.today) for e in spellings)


def _conversation(briefing: Briefing, with_calls: bool = True) -> str:
    """The request, after the latest earlier ones and what people gave for their changes."""
    effects, lines = {tool.name for tool in briefing.changers}, []
    for earlier in briefing.evidence.earlier[-2:]:
        made = (each for each in earlier.results if each.tool in effects)
        done = [call_text(each.tool, {name: each.arguments[name] for name in each.given}) for each in made]
        words = excerpt(" ".join([earlier.request, *earlier.said]), briefing.limit // 8)
        did = _template("did", done=", ".join(dict.fromkeys(done))) if done and with_calls else ""
        lines.append(_template("earlier", words=words) + did)
    request = excerpt(briefing.evidence.request, briefing.limit)
    return "\n".join([*lines, _template("now", words=request)]) if lines else request


def _joined(parts: Sequence[_Part]) -> _Part:
    """Neighbours with one tool are one step, or one wish that is said twice would be met twice."""
    return parts[-1]._replace(quote=". ".join(each.quote for each in parts))


def _tools_of(calls: Sequence[FunctionCall], tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    return list({tool.name: tool for call in calls for tool in tools_named(call.name, tools)[:1]}.values())


def _described(tool: ToolSpec) -> str:
    return first_sentence(tool.description).rstrip(".")[:_LONGEST_SPLIT] or tool.name


def _step(tool: ToolSpec, text: str, when: str | None = None) -> Step:
    name = fresh_id(tool.bare_name, ())
    return Step(id=name, text=text, tool=tool.name, when=when, chooses=True, author="teammate")


def _looking(tools: Sequence[ToolSpec]) -> list[Step]:
    return [_step(tool, _described(tool)) for tool in {each.name: each for each in tools}.values()]


def _template(name: str, **parts: object) -> str:
    return filled_in("ropeteam.planning", f"narrow.{name}", **parts)
