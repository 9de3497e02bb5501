"""A plan from narrow questions: what is wanted, which tools change things, and which read first.

The model sketches the calls that it would make. Only their tools are kept, and no result is in view.
"""

from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from pydantic import RootModel

from ropeteam.asking.briefing import Briefing
from ropeteam.asking.narrow import Exchange, FunctionCall, FunctionCalls, calling, taught, wish_in
from ropeteam.asking.question import ask_or, filled_in
from ropeteam.asking.rendering import call_text
from ropeteam.lessons.following import tools_wished_for
from ropeteam.text.matching import appears_in
from ropeteam.text.parameters import field_for, needs, parameters_of, readers_for, readers_of
from ropeteam.text.results import as_text, chars_for_results, excerpt
from ropeteam.text.words import capital, first_sentence
from ropeteam.tools.effects import infer_effect
from ropeteam.values.base import Json
from ropeteam.values.plan import Step, fresh_id
from ropeteam.values.tool import ToolSpec, tools_named

_SKETCH_TOKENS = 90
_LONGEST_PART_OF_A_NUMBER = 4
_LONGEST_SPLIT = 600
_LONGEST_OWN_WORDS = 100
_NO_CALLS = FunctionCalls([])
_Name = RootModel[str]


class _Part(NamedTuple):
    quote: str
    """Its words in the request. Empty where the request wasn't split."""
    tool: ToolSpec | None
    call: FunctionCall


async def narrow_steps(briefing: Briefing, taken: Collection[str]) -> list[Step]:
    """None at all where no tool serves the request."""
    words = _conversation(briefing)
    wish = await wish_in(words, briefing)
    if wish.wants == "nothing":
        return []
    readers = [tool for tool in briefing.tools if tool.effect == "read"]
    changers = [tool for tool in briefing.tools if tool.effect != "read"]
    parts = await _parts(words, changers, briefing) if wish.wants == "action" and changers else []
    if not any(part.tool for part in parts):
        if parts and infer_effect(parts[0].call.name) != "read":
            return []  # It has made up the tool that it would need.
        # A tool whose effect nobody declared may well be the one that answers a question.
        unsure = [each for each in changers if each.effect_basis == "inferred" and wish.wants != "action"]
        calls = await _sketch("reads", words, [*readers, *unsure], briefing)
        tools = _tools_of(calls, briefing.tools)
        if not tools and wish.wants != "action":
            tools = await _reader_for(words, readers, briefing)
        looks = [
            each
            for call in calls
            for tool in _tools_of([call], readers)
            for each in await _groundwork(tool, call, words, readers, briefing)
            if each not in tools
        ]
        steps = [_step(tool, await _text(tool, len(tools), briefing)) for tool in tools]
        return _with_ids([*_looking(looks), *steps], taken)
    steps, reads, checks = [], await _named_reads(words, readers, briefing), list[ToolSpec]()
    for quote, tool, call in sorted(parts, key=lambda part: part.tool is None):
        if tool is None:
            steps.append(Step(id="step", text=capital(quote), author="teammate"))
            continue
        text, condition = capital(quote) or await _text(tool, len(parts), briefing, call), wish.condition
        if condition and len(parts) > 1:
            condition = await _condition_of(text, condition, parts, briefing)
        if condition:
            checks += await _reader_for(_template("check", condition=condition), readers, briefing)
        reads += await _groundwork(tool, call, words, readers, briefing)
        steps.append(_step(tool, text, condition or None))
    planned = [*reads, *checks, *(part.tool for part in parts if part.tool)]
    wished = await tools_wished_for(briefing.evidence.lessons, planned, briefing.tools, briefing.model)
    for tool in wished:
        reads += await _groundwork(tool, FunctionCall(name=tool.name, arguments={}), words, readers, briefing)
    reads += [each for each in wished if each.effect == "read"]
    # What a lesson adds must not happen where the request's own change doesn't.
    condition = next((step.when or "" for step in steps if step.when), "")
    steps += [_step(each, _described(each), condition or None) for each in wished if each.effect != "read"]
    return _with_ids([*_looking([*reads, *checks]), *steps], taken)


async def _condition_of(text: str, condition: str, parts: Sequence[_Part], briefing: Briefing) -> str:
    """A condition that opens the request, or that no part has taken, covers all its parts."""
    if own := (await wish_in(text, briefing)).condition:
        return own
    later = [(await wish_in(each.quote, briefing)).condition for each in parts[1:] if each.quote]
    return "" if any(later) else condition


async def _parts(words: str, tools: Sequence[ToolSpec], briefing: Briefing) -> list[_Part]:
    """A model that was trained to wait for a result sketches only one part, so each is put to it alone."""
    parts = []
    for quote in await _quoted_parts(briefing):
        if (await wish_in(quote, briefing)).wants != "action":
            continue
        for call in (await _changes(quote, tools, briefing))[:1]:
            tool = next(iter(_tools_of([call], tools)), None)
            if tool or infer_effect(call.name) != "read":
                parts.append(_Part(quote, tool, call))
    parts = [_joined(list(run)) for _, run in groupby(parts, lambda part: part.tool and part.tool.name)]
    if len(parts) > 1:
        return parts
    calls = await _changes(words, tools, briefing)
    found = {tool.name: _Part("", tool, call) for call in calls for tool in _tools_of([call], tools)}
    if parts and (own := parts[0].tool) and found and own.name not in found:
        # The rest of the request may have led it astray, or the part alone may have.
        rivals = [own, *_tools_of(calls, tools)[:1]]
        if await _named_among("which_changer", words, rivals, briefing) == [own]:
            return [parts[0]._replace(quote="")]
    return list(found.values()) or [_Part("", None, call) for call in calls[:1]]


def _joined(parts: Sequence[_Part]) -> _Part:
    """Neighbours with one tool are one step, or one wish that is said twice would be met twice."""
    return parts[-1]._replace(quote=". ".join(each.quote for each in parts))


async def _quoted_parts(briefing: Briefing) -> list[str]:
    """The request's parts in its own words, where it has several."""
    request = briefing.evidence.request.strip()
    if briefing.evidence.earlier or len(request) > _LONGEST_SPLIT:
        return []
    question = taught("ropeteam.planning", "parts", str, request, opening="-", max_tokens=200, tries=1)
    lines = (await ask_or("", question, briefing.model)).splitlines()
    quotes = list(dict.fromkeys(filter(None, (line.strip("-. ") for line in lines))))
    # A part that the model has reworded may have lost an exception, or be its own idea.
    are_quotes = all(each.casefold() in request.casefold() for each in quotes)
    return quotes if len(quotes) > 1 and are_quotes else []


async def _changes(words: str, tools: Sequence[ToolSpec], briefing: Briefing) -> list[FunctionCall]:
    calls = await _sketch("changes", words, tools, briefing)
    if calls and not _tools_of(calls, tools) and infer_effect(calls[0].name) == "read":
        # It wants a look-up first, and names the change only once that has returned.
        looked = [Exchange(calls[:1], _template("pretended_rows"))]
        return await _sketch("changes", words, tools, briefing, looked) or calls
    return calls


async def _sketch(
    purpose: str,
    words: str,
    tools: Sequence[ToolSpec],
    briefing: Briefing,
    exchanges: Sequence[Exchange] = (),
) -> list[FunctionCall]:
    if not tools:
        return []
    question = calling(
        purpose, FunctionCalls, briefing, tools, words, exchanges, max_tokens=_SKETCH_TOKENS, tries=1
    )
    return (await ask_or(_NO_CALLS, question, briefing.model)).root


async def _named_reads(words: str, readers: Sequence[ToolSpec], briefing: Briefing) -> list[ToolSpec]:
    """Reads of something that the request itself names, such as a file, each after its own look-ups."""
    found = []
    for call in await _sketch("reads", words, readers, briefing) if any(e.required for e in readers) else ():
        for tool in _tools_of([call], readers):
            if any(_is_given(call.arguments.get(name), words, briefing) for name in tool.required):
                found += [*await _groundwork(tool, call, words, readers, briefing), tool]
    return found


async def _groundwork(
    tool: ToolSpec, call: FunctionCall, words: str, readers: Sequence[ToolSpec], briefing: Briefing
) -> list[ToolSpec]:
    """The look-ups of its ids or, where it sets the one thing of its kind, the read of that."""
    found = readers_of(tool, readers) if tool.effect != "read" else []
    taken = {*tool.required, *(call.arguments if tool.effect != "read" else ())}
    ids = [each.name for each in parameters_of(tool) if each.kind == "identifier" and each.name in taken]
    for name in ids:
        able = [each for each in readers if not needs(each, name) and each != tool]
        named, value = readers_for(name, able), as_text(call.arguments.get(name))
        digits = sum(map(str.isdigit, value))
        # A few digits may be only the end of a number, where some tool searches by them.
        may_be_a_part = digits <= _LONGEST_PART_OF_A_NUMBER and any(each.required for each in named)
        if may_be_a_part or not (digits and _is_given(value, words, briefing)):
            found += await _reader_for(words, named or able, briefing, offered=readers)
    facts = (each.name for each in parameters_of(tool) if each.required and each.kind != "prose")
    wanted = [name for name in facts if not _is_given(call.arguments.get(name), words, briefing)]
    # An amount that the person leaves open may be a fact about the very thing, as a debt is of a card.
    if any(each.kind == "number" and each.name in wanted for each in parameters_of(tool)):
        found += [each for each in readers if each.required and set(each.required) <= set(ids)]
    wanted += [name for each in found for name in each.required]
    # A plain record, such as a profile, that says it holds one of the values.
    records = (each for each in readers if not each.properties and (each.returns or {}).get("properties"))
    return [*(e for e in records if any(field_for(name, e.result_fields) for name in wanted)), *found]


async def _reader_for(
    words: str, readers: Sequence[ToolSpec], briefing: Briefing, offered: Sequence[ToolSpec] = ()
) -> list[ToolSpec]:
    """One of `readers`, unless the model finds that none serves."""
    if len(readers) < 2:
        return list(readers)
    if chosen := _tools_of(await _sketch("reads", words, offered or readers, briefing), readers):
        return chosen[:1]
    return await _named_among("which_reader", words, readers, briefing)


async def _named_among(
    task: str, words: str, tools: Sequence[ToolSpec], briefing: Briefing
) -> list[ToolSpec]:
    listed = "\n".join(f"{tool.name}: {first_sentence(tool.description)}" for tool in tools)
    names = {"enum": [tool.name for tool in tools]}
    text = _template(task, tools=listed, words=words)
    question = briefing.alone(
        "which_tool", _Name, text, schema=names, opening=_template("the_tool_is"), tries=1
    )
    return tools_named((await ask_or(_Name(""), question, briefing.model)).root.strip('"'), tools)


async def _text(tool: ToolSpec, steps: int, briefing: Briefing, call: FunctionCall | None = None) -> str:
    """The person's own words, where they are about this step alone and need nothing said earlier."""
    request = briefing.evidence.request.strip()
    if tool.effect == "read" and briefing.evidence.earlier:
        return _described(tool)
    if steps == 1 and not briefing.evidence.earlier:
        is_short = len(request) <= _LONGEST_OWN_WORDS and "\n" not in request
        return capital(request) if is_short else _described(tool)
    words = _conversation(briefing, with_calls=False)
    # Its sketch seldom loses what is new in a follow-up, whereas its own wording does.
    given = [as_text(v) for v in (call.arguments.values() if call else ()) if _is_given(v, words, briefing)]
    text = _template("part", words=words, doing=_described(tool) + f" ({', '.join(given)})" * bool(given))
    question = taught("ropeteam.planning", "step", str, text, max_tokens=100, tries=1)
    return (await ask_or("", question, briefing.model)).partition("\n")[0].rstrip(".") or _described(tool)


def _conversation(briefing: Briefing, with_calls: bool = True) -> str:
    """The request, after the latest earlier ones and what people gave for their changes."""
    evidence, limit = briefing.evidence, chars_for_results(briefing.model)
    effects = {tool.name for tool in briefing.tools if tool.effect != "read"}
    lines = []
    for earlier in evidence.earlier[-2:]:
        done = [
            call_text(each.tool, {name: each.arguments[name] for name in each.given})
            for each in earlier.results
            if each.tool in effects
        ]
        words = excerpt(" ".join([earlier.request, *earlier.said]), limit // 8)
        did = _template("did", done=", ".join(dict.fromkeys(done))) if done and with_calls else ""
        lines.append(_template("earlier", words=words) + did)
    request = excerpt(evidence.request, limit)
    return "\n".join([*lines, _template("now", words=request)]) if lines else request


def _tools_of(calls: Sequence[FunctionCall], tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    return list({tool.name: tool for call in calls for tool in tools_named(call.name, tools)[:1]}.values())


def _is_given(value: Json, words: str, briefing: Briefing) -> bool:
    """A path counts where the person names its file."""
    spellings = [value, PurePath(value).name] if isinstance(value, str) else [value]
    return any(
        each not in (None, "") and appears_in(each, words, briefing.evidence.today) for each in spellings
    )


def _described(tool: ToolSpec) -> str:
    return first_sentence(tool.description).rstrip(".")[:_LONGEST_SPLIT] or tool.name


def _step(tool: ToolSpec, text: str, when: str | None = None) -> Step:
    name = fresh_id(tool.bare_name, ())
    return Step(id=name, text=text, tool=tool.name, when=when, chooses=True, author="teammate")


def _looking(tools: Sequence[ToolSpec]) -> list[Step]:
    return [_step(tool, _described(tool)) for tool in {each.name: each for each in tools}.values()]


def _with_ids(steps: Sequence[Step], taken: Collection[str]) -> list[Step]:
    named: list[Step] = []
    for step in steps:
        named.append(step.model_copy(update={"id": fresh_id(step.id, [*taken, *(s.id for s in named)])}))
    return named


def _template(name: str, **parts: object) -> str:
    return filled_in("ropeteam.planning", f"narrow.{name}", **parts)
