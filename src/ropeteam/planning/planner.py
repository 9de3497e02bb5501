"""From a request to a plan, and from a plan to a better one."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from pydantic import BaseModel

from ropeteam.asking.briefing import Briefing
from ropeteam.asking.narrow import taught, wish_in
from ropeteam.asking.question import Retry, ask, ask_or, filled_in, prompts_of, record
from ropeteam.planning.narrow_plan import narrow_steps
from ropeteam.planning.written_plan import OnSteps, WrittenPlan, guarded, plan_schema, step_reader
from ropeteam.text.results import excerpt
from ropeteam.text.words import first_sentence
from ropeteam.values.model import Model
from ropeteam.values.origin import Evidence
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS, Declined, Plan, Step, fresh_id
from ropeteam.values.tool import ToolSpec, find_tool, required_by

_LONGEST_ERROR = 1000
_KINDS = {"ask_user": "question", "tell_user": "answer", "work": "call"}
_text = partial(filled_in, "ropeteam.planning")


class _Doer(BaseModel):
    outcome: str = ""
    """Without first saying what comes of a step, a small model goes by its first word."""
    step: Literal["ask_user", "tell_user", "work"]


class _Intent(BaseModel):
    intent: str


async def write_plan(
    briefing: Briefing, tools: Sequence[ToolSpec], *, taken: Collection[str] = (), on_steps: OnSteps = None
) -> Plan | Declined:
    """The model sees the briefing's tools, and may name any of `tools`. No step gets a `taken` id."""
    if not tools:
        return Declined(reason="There are no tools to work with. Add some with --world, --mcp or --tools.")
    steps, reason = list[Step](), ""
    if briefing.is_narrow:
        steps = await narrow_steps(briefing, taken)
    else:
        question = briefing.first_question("plan", WrittenPlan, schema=plan_schema(briefing.tools))
        written = await ask(guarded(question, tools), briefing.model, step_reader(on_steps))
        steps = written.as_steps(tools, taken=taken)
        reason = written.declined if isinstance(written.declined, str) else ""
    if not steps:
        return Declined(reason=reason or "None of the tools on offer does what the request asks for.")
    ran = {each.tool for each in briefing.evidence.all_results}
    steps = _with_groundwork(steps, tools, ran, taken)
    return Plan(request=briefing.evidence.request, steps=tuple(steps[:MAX_STEPS]))


async def kind_of_step(words: str, model: Model) -> str:
    """For a step with no tool, or with new words. In doubt a call, which is shown if no tool fits."""
    schema = record(outcome={"type": "string", "maxLength": 60}, step={"enum": [*_KINDS]})
    question = taught("ropeteam.planning", "step_kind", _Doer, words, schema=schema, max_tokens=60, tries=1)
    return _KINDS[(await ask_or(_Doer(step="work"), question, model)).step]


async def choose_tool(step: Step, briefing: Briefing, tools: Sequence[ToolSpec]) -> ToolSpec | None:
    """The tool for a step that names none. None where no tool serves it."""
    alone = Evidence(request=step.words, today=briefing.evidence.today)
    plan = await write_plan(replace(briefing, evidence=alone), tools)
    named = [] if isinstance(plan, Declined) else [each.tool for each in plan.steps if each.tool]
    return find_tool(named[-1], tools) if named else None


async def revise_plan(
    plan: Plan,
    change: str,
    briefing: Briefing,
    tools: Sequence[ToolSpec],
    *,
    finished: Collection[str],
    failed: str | None = None,
    on_steps: OnSteps = None,
) -> Plan:
    """`change` is a person's words or, where `failed` names a step, the error of that step's tool.

    Finished steps stay as they are. The plan comes back unchanged where nothing better was found.
    """
    if failed and (step := plan.step(failed)):
        why = _text("failure", step=step.text, error=json.dumps(excerpt(change, _LONGEST_ERROR)))
    else:
        why = _text("change", change=change)
    done = [step for step in plan.steps if step.id in finished]
    text = _text("revision", why=why, finished="; ".join(step.text for step in done) or "nothing")
    question = briefing.question("revision", WrittenPlan, text, schema=plan_schema(briefing.tools))
    written = await ask(guarded(question, tools), briefing.model, step_reader(on_steps))
    # A new step that only shares its tool with a finished one is no copy of it.
    copied = {each.text for each in written.steps} | {each.id for each in written.steps}
    known = [step for step in plan.steps if step not in done or copied & {step.text, step.id}]
    taken = [step.id for step in done if step not in known]
    steps = [step for step in written.as_steps(tools, known, taken) if step.id not in finished]
    # A finished step keeps its place where it can, so that an unchanged plan comes back equal.
    for place, step in enumerate(plan.steps):
        if step in done:
            steps.insert(place, step)
    is_usable = written.steps and len(steps) <= MAX_STEPS
    return Plan(request=plan.request, steps=tuple(steps)) if is_usable else plan


async def next_steps(briefing: Briefing, tools: Sequence[ToolSpec], taken: Collection[str]) -> list[Step]:
    """What is still to do, now that the results are in view."""
    effects = {tool.name for tool in tools if tool.effect != "read"}
    if briefing.is_narrow and any(step.tool in effects for step in briefing.steps):
        return []  # Its change found nothing to work on, and a small model would only think up another.
    schema = plan_schema(briefing.tools, with_questions=False)
    question = briefing.question("next_steps", WrittenPlan, _text("next_steps"), schema=schema)
    written = await ask_or(WrittenPlan(steps=[]), guarded(question, tools), briefing.model)
    before = {(step.tool, step.text) for step in briefing.steps}
    steps = [step for step in written.as_steps(tools, taken=taken) if (step.tool, step.text) not in before]
    return steps[: MAX_STEPS - len(briefing.steps)]


async def wants_work(words: str, briefing: Briefing) -> bool:
    """Whether words for which there is no plan ask for something to be done. In doubt they are talk."""
    if briefing.is_narrow:
        return (await wish_in(words, briefing)).wants == "action"
    return await intent_of(words, "nothing", ["talk", "new_work"], briefing) == "new_work"


async def intent_of(words: str, waiting: str, options: Sequence[str], briefing: Briefing) -> str:
    """What a person's words are for, while their request is under way. In doubt, the first option."""

    def guard(answer: _Intent) -> None:
        if answer.intent not in options:
            raise Retry(f"intent is one of {', '.join(options)}")

    meanings = prompts_of("ropeteam.planning")["intents"]
    listed = "\n".join(f"- {option}: {meanings[option]}" for option in options)
    text = _text("intent", waiting=waiting, words=words, options=listed)
    schema = record(intent={"enum": list(options)})
    question = briefing.aside("intent", _Intent, text, schema=schema, guard=guard, max_tokens=200)
    return (await ask_or(_Intent(intent=options[0]), question, briefing.model)).intent


def _with_groundwork(
    steps: Sequence[Step], tools: Sequence[ToolSpec], ran: set[str], taken: Collection[str]
) -> list[Step]:
    """Each step after the tools that its own declares must run first."""
    whole: list[Step] = []
    planned = ran | {step.tool for step in steps}

    def add(step: Step) -> None:
        own = find_tool(step.tool, tools) if step.tool else None
        changes = [each.text for each in whole if each.tool and find_tool(each.tool, tools).effect != "read"]
        staging = _staging(own, tools) if own and changes else []
        for tool in [*required_by(own, tools), *staging] if own else ():
            if tool.name not in planned:
                planned.add(tool.name)
                name = fresh_id(tool.bare_name, [*taken, *(each.id for each in (*steps, *whole))])
                text = first_sentence(tool.description).rstrip(".") or tool.name
                if tool in staging:
                    text = f"Stage the files from: {'; '.join(changes)}"[:MAX_TEXT_CHARS]
                add(Step(id=name, text=text, tool=tool.name, chooses=True, author="teammate"))
        whole.append(step)

    for step in steps:
        add(step)
    return whole


def _staging(tool: ToolSpec, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """The `git_add` of a `git_commit`, without which the plan's own changes would not be committed."""
    is_commit = tool.name.endswith("commit")
    return [each for each in tools if is_commit and each.name == f"{tool.name.removesuffix('commit')}add"]
