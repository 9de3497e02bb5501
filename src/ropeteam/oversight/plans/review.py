"""A model's review of a plan: one verdict for each step, and whether any part of the request has none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

from ropeteam.asking.odds import Verdict, chance_of_yes, odds_in
from ropeteam.asking.question import Retry, ask_for_reply, filled_in, record
from ropeteam.asking.rendering import signature
from ropeteam.asking.shortlist import tool_scores
from ropeteam.models.embedder import default_embedder
from ropeteam.monitoring.logger import Logger
from ropeteam.oversight.plans import fixes
from ropeteam.oversight.plans.checks import lookup_needed
from ropeteam.oversight.plans.index import IndexedPlan
from ropeteam.oversight.reviewer import in_words, question_for, room_for
from ropeteam.text.parameters import parameters_of
from ropeteam.text.results import chars_for_results, excerpt
from ropeteam.text.words import first_sentence, spaced
from ropeteam.values.errors import ModelError
from ropeteam.values.finding import Finding, FindingKind, Fix
from ropeteam.values.model import Model, profile_of
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

StepVerdict = Literal["ok", "extra", "double", "repeat", "early", "value", "if", "tool", "lookup"]

_VERDICTS = get_args(StepVerdict)
_LIKELY = dict.fromkeys((*_VERDICTS, "complete"), 0.5)

_FINDINGS: dict[str, tuple[FindingKind, str]] = {
    "extra": ("unasked_effect", "doubts that the request asks for this"),
    "double": ("two_actions", "thinks that this is more than one call of its tool can do"),
    "repeat": ("duplicate_effect", "thinks that an earlier step already does this"),
    "early": ("prerequisite", "thinks that a later step must come first"),
    "value": ("contradiction", "thinks that this says something else than the request"),
    "if": ("unchecked_condition", "thinks that the request wants this only on a condition"),
    "tool": ("no_tool", "doubts that its tool does what it says"),
    "lookup": ("missing_value", "thinks that it needs a value which nothing before it gives"),
}

THRESHOLDS = {"extra": 0.9, "early": 0.92, "value": 0.97, "lookup": 0.9, "complete": 0.9}
"""The chance from which a doubt is a finding. `benchmarks.plan_checks --fit` shows what each adds."""

MOST_STEPS = 25
"""Each takes a few seconds on a CPU."""

_IN_A_STEP, _IN_THE_REQUEST = (0.5, 0.2), (0.6, 0.1)
"""The least cosine to the tool, and its least lead over every tool that is called. Fitted on UltraTool."""

_WORDS_AT_A_TIME, _MOST_PIECES = 7, 60
_logger = Logger(__name__)


class _Answer(BaseModel):
    steps: list[StepVerdict]
    complete: bool = True
    left_out: str | None = None
    why: str | None = None


class PlanDoubts(NamedTuple):
    steps: list[dict[str, float]]
    """For each step, the chances of its flaws."""
    incomplete: float
    thresholds: Mapping[str, float] = _LIKELY
    left_out: str = ""
    why: str = ""


async def review_plan(plan: IndexedPlan, model: Model) -> PlanDoubts:
    """Raises ModelError."""
    if not profile_of(model).wants_narrow_questions:
        return await _review_whole(plan, model)
    if len(plan.open) > MOST_STEPS:
        raise ModelError(f"{model.name} reviews plans of up to {MOST_STEPS} steps. Name a stronger reviewer.")
    steps = [await _chances_of(step, plan, model) for step in plan.steps]
    gap = await _doubt("complete", plan, model, steps="; ".join(each.text for each in plan.steps))
    return PlanDoubts(steps, gap, THRESHOLDS)


async def _review_whole(plan: IndexedPlan, model: Model) -> PlanDoubts:
    count, limit = len(plan.steps), room_for(model)
    lines = [*_tools(plan, limit), f"Request: {excerpt(plan.request, 4 * limit)}"]
    for number, step in enumerate(plan.steps, 1):
        lines.append(f"{number}. {plan.line(step, limit)} [{step.tool or step.kind}]")
    text = excerpt(plan.masker.text("\n".join(lines)), 2 * chars_for_results(model))

    def guard(answer: _Answer) -> None:
        if len(answer.steps) != count:
            raise Retry(f"the plan has {count} steps")

    verdicts = {"type": "array", "items": {"enum": _VERDICTS}, "minItems": count, "maxItems": count}
    schema = record(steps=verdicts, complete={"type": "boolean"})
    question = question_for("review_plan", _Answer, text, model, "why", "left_out", schema=schema)
    question = replace(question, guard=guard, max_tokens=300 + 8 * count)
    answer, reply = await ask_for_reply(question, model)
    if len(odds := odds_in(reply, _VERDICTS)) != count:
        odds = [{each: 1.0} for each in answer.steps]
    whole = odds_in(reply, ("true", "false"))
    left_out = (answer.left_out or "").strip()
    return PlanDoubts(
        [_likeliest(step, chances, plan) for step, chances in zip(plan.steps, odds, strict=True)],
        whole[0]["false"] if len(whole) == 1 else float(not answer.complete),
        left_out=left_out if left_out.casefold() in plan.request.casefold() else "",
        why=answer.why or "",
    )


def findings_in(doubts: PlanDoubts, plan: IndexedPlan) -> list[Finding]:
    """At most one for each step, and one for the whole. A look-up that several steps lack is named once."""
    findings, offered = [], set[str]()
    for step, chances in zip(plan.steps, doubts.steps, strict=True):
        doubted = [flaw for flaw, chance in chances.items() if chance and chance >= doubts.thresholds[flaw]]
        if flaw := max(doubted, key=chances.__getitem__, default=None):
            kind, message = _FINDINGS[flaw][0], in_words(_FINDINGS[flaw][1], doubts.why)
            fix = _fix(flaw, step, plan)
            if flaw == "lookup" and fix and fix.label in offered:
                continue
            offered |= {fix.label} if fix else set()
            findings.append(plan.finding(kind, step, message, fix))
    if doubts.incomplete >= doubts.thresholds["complete"] and plan.open:
        part = plan.quote(doubts.left_out) if doubts.left_out else "a part of the request"
        fix = fixes.step_for(doubts.left_out, plan) if doubts.left_out else None
        message = f"The reviewer finds no step for {part}."
        findings.append(plan.finding("uncovered_request", plan.open[-1], message, fix))
    return findings


def _likeliest(step: Step, chances: dict[str, float], plan: IndexedPlan) -> dict[str, float]:
    """The likeliest of the flaws that the step could have at all, with the chance that it has any."""
    possible = {flaw: chances.get(flaw, 0) for flaw in _possible(step, plan)}
    if not (total := sum(possible.values())):
        return {}
    return {max(possible, key=possible.__getitem__): total / (sum(chances.values()) or 1)}


def _possible(step: Step, plan: IndexedPlan) -> Iterator[str]:
    if step.id in plan.finished or step.kind != "call":
        return
    tool = plan.tool(step)
    changes = tool is None or tool.effect != "read"
    yield from ("double", "value", "tool")
    yield from ("extra",) * changes
    yield from ("if",) * (changes and not step.when)
    yield from ("repeat",) * (changes and any(other.tool == step.tool for other in plan.earlier(step)))
    yield from ("early",) * (step is not plan.steps[-1])
    yield from ("lookup",) * bool(tool and set(tool.required or tool.properties) - step.arguments.keys())


def _fix(flaw: str, step: Step, plan: IndexedPlan) -> Fix | None:
    tool = plan.tool(step)
    if flaw == "lookup" and tool and (lack := lookup_needed(step, tool, plan)):
        return fixes.addition(lack[1], step, plan)
    if flaw == "repeat":
        first = next(other for other in plan.earlier(step) if other.tool == step.tool)
        return fixes.without_repeat(step, first, plan)
    if flaw == "double":
        return fixes.split(step, plan)
    return fixes.removal(step, plan) if flaw == "extra" else None


def _tools(plan: IndexedPlan, limit: int) -> list[str]:
    """Those of the plan, and those that could look something up."""
    used = [tool for _, tool in plan.calls]
    shown = [tool for tool in plan.tools if tool in used or tool.effect == "read"]
    return ["Tools:", excerpt("\n".join(signature(tool, limit // 100) for tool in shown), limit // 2)]


async def _chances_of(step: Step, plan: IndexedPlan, model: Model) -> dict[str, float]:
    chances, tool = dict.fromkeys(_possible(step, plan), 0.0), plan.tool(step)
    for flaw in chances:
        if tool and (parts := _parts(flaw, step, tool, plan, room_for(model))):
            chances[flaw] = await _doubt(flaw, plan, model, **parts)
    return chances


def _parts(flaw: str, step: Step, tool: ToolSpec, plan: IndexedPlan, limit: int) -> dict[str, str] | None:
    """What the question quotes. None where the plan's form rules the flaw out, or it has no question."""
    text, line = excerpt(step.text, limit // 2), plan.line(step, limit)
    if flaw == "extra":
        return {"step": text, "tool": spaced(tool.bare_name)}
    if flaw == "value" and (step.details or step.fixed):
        return {"step": line}
    if flaw == "early":
        following = plan.steps[plan.place[step.id] + 1]
        if following.tool not in (None, step.tool) and step.id not in plan.uses[following.id]:
            return {"first": text, "second": excerpt(following.text, limit // 2)}
    if flaw == "lookup" and not step.chooses and (lack := lookup_needed(step, tool, plan)):
        about = next(each.description for each in parameters_of(tool) if each.name == lack[0])
        return {"value": ": ".join(filter(None, [spaced(lack[0]), first_sentence(about)])), "step": text}
    return None


async def _doubt(name: str, plan: IndexedPlan, model: Model, **parts: str) -> float:
    """Every question follows the same request, which the model therefore reads once."""
    asked = filled_in("ropeteam.oversight", f"plan_questions.{name}", **parts)
    text = plan.masker.text(f"Request: {excerpt(plan.request, 4 * room_for(model))}\n{asked}")
    return 1 - await chance_of_yes(question_for("review_step", Verdict, text, model, max_tokens=10), model)


def what_it_misses(reviewer: Model, plan: IndexedPlan) -> list[Finding]:
    """Nothing while some step's tool is open, since it may be the one. It blocks."""
    is_open = any(each.kind != "answer" and not plan.tool(each) for each in plan.steps)
    if is_open or not (plan.open_calls and profile_of(reviewer).wants_narrow_questions):
        return []
    called = [tool for _, tool in plan.calls]
    unused = [tool for tool in plan.tools if tool not in called]
    findings = []
    for step, _ in plan.open_calls:
        words = plan.masker.text(step.text).split()
        endings = [" ".join(words[start:]) for start in range(2, len(words) - 1)] if len(words) > 4 else []
        if found := _about(endings, unused, called, *_IN_A_STEP):
            message = f"A part of it sounds like {found.name}, which no step calls."
            findings.append(plan.finding("two_actions", step, message))
    if findings:
        return findings
    # The teammate looks up what a step lacks, so a plan needn't name its reads.
    changing = [tool for tool in unused if tool.effect != "read"]
    words = plan.masker.text(plan.request).split()
    runs = [" ".join(words[at : at + _WORDS_AT_A_TIME]) for at in range(0, max(len(words) - 4, 1), 2)]
    if found := _about(runs, changing, called, *_IN_THE_REQUEST):
        message = f"A part of the request sounds like {found.name}, which no step calls."
        findings.append(plan.finding("uncovered_request", plan.open[-1], message))
    return findings


def _about(
    pieces: Sequence[str], tools: Sequence[ToolSpec], called: Sequence[ToolSpec], least: float, lead: float
) -> ToolSpec | None:
    if not (pieces and tools):
        return None
    try:
        scores = tool_scores(pieces[:_MOST_PIECES], [*tools, *called], default_embedder())
    except ModelError as error:  # It only adds to the reviewer's findings, which must not go with it.
        _logger.warning("Embedding failed", error)
        return None
    own, rivals = scores[:, : len(tools)], scores[:, len(tools) :].max(axis=1, keepdims=True)
    clear = (own * ((own >= least) & (own - rivals >= lead))).max(axis=0)
    return tools[int(clear.argmax())] if clear.any() else None
