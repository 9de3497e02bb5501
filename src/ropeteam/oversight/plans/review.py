"""A model's review of a plan: one verdict for each step, and whether any part of the request has none."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

from ropeteam.asking.odds import odds_in
from ropeteam.asking.question import Retry, ask_for_reply, record
from ropeteam.asking.rendering import signature
from ropeteam.oversight.plans import fixes, narrow_review
from ropeteam.oversight.plans.checks import lookup_needed
from ropeteam.oversight.plans.survey import Survey
from ropeteam.oversight.reviewer import in_words, question_for, room_for
from ropeteam.values.errors import ModelError
from ropeteam.values.excerpts import chars_for_results, excerpt
from ropeteam.values.finding import Finding, FindingKind, Fix
from ropeteam.values.model import Model, profile_of
from ropeteam.values.plan import Step

Verdict = Literal["ok", "extra", "double", "repeat", "early", "value", "if", "tool", "lookup"]

_LIKELY = dict.fromkeys((*get_args(Verdict), "complete"), 0.5)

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


class _Answer(BaseModel):
    steps: list[Verdict]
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


async def review_plan(survey: Survey, model: Model) -> PlanDoubts:
    """Raises ModelError."""
    if not profile_of(model).wants_narrow_questions:
        return await _review_whole(survey, model)
    if len(survey.open) > narrow_review.MOST_STEPS:
        raise ModelError(
            f"{model.name} reviews plans of up to {narrow_review.MOST_STEPS} steps. Name a stronger reviewer."
        )
    steps = [
        {flaw: await narrow_review.chance_of(flaw, step, survey, model) for flaw in _possible(step, survey)}
        for step in survey.steps
    ]
    return PlanDoubts(steps, await narrow_review.chance_of_a_gap(survey, model), narrow_review.THRESHOLDS)


async def _review_whole(survey: Survey, model: Model) -> PlanDoubts:
    count, limit = len(survey.steps), room_for(model)
    lines = [*_tools(survey, limit), f"Request: {excerpt(survey.told, 4 * limit)}"]
    lines += [
        f"{number}. {survey.line(step, limit)} [{step.tool or step.kind}]"
        for number, step in enumerate(survey.steps, 1)
    ]
    text = excerpt(survey.masker.text("\n".join(lines)), 2 * chars_for_results(model))

    def guard(answer: _Answer) -> None:
        if len(answer.steps) != count:
            raise Retry(f"the plan has {count} steps")

    verdicts = {"type": "array", "items": {"enum": get_args(Verdict)}, "minItems": count, "maxItems": count}
    schema = record(steps=verdicts, complete={"type": "boolean"})
    question = question_for(
        "review_plan",
        _Answer,
        text,
        model,
        "why",
        "left_out",
        schema=schema,
        guard=guard,
        max_tokens=300 + 8 * count,
    )
    answer, reply = await ask_for_reply(question, model)
    if len(odds := odds_in(reply, get_args(Verdict))) != count:
        odds = [{each: 1.0} for each in answer.steps]
    whole = odds_in(reply, ("true", "false"))
    left_out = (answer.left_out or "").strip()
    return PlanDoubts(
        [_likeliest(step, chances, survey) for step, chances in zip(survey.steps, odds, strict=True)],
        whole[0]["false"] if len(whole) == 1 else float(not answer.complete),
        left_out=left_out if left_out.casefold() in survey.told.casefold() else "",
        why=answer.why or "",
    )


def findings_in(doubts: PlanDoubts, survey: Survey) -> list[Finding]:
    """At most one for each step, and one for the whole. A look-up that several steps lack is named once."""
    findings: list[Finding] = []
    for step, chances in zip(survey.steps, doubts.steps, strict=True):
        doubted = [flaw for flaw, chance in chances.items() if chance and chance >= doubts.thresholds[flaw]]
        if flaw := max(doubted, key=chances.__getitem__, default=None):
            kind, message = _FINDINGS[flaw][0], in_words(_FINDINGS[flaw][1], doubts.why)
            fix = _fix(flaw, step, survey)
            if flaw == "lookup" and fix and any(e.fix and e.fix.label == fix.label for e in findings):
                continue
            findings.append(Finding(kind=kind, step=step.id, message=message, fix=fix))
    if doubts.incomplete >= doubts.thresholds["complete"] and survey.open:
        part = survey.quote(doubts.left_out) if doubts.left_out else "a part of the request"
        fix = fixes.step_for(doubts.left_out, survey) if doubts.left_out else None
        message = f"The reviewer finds no step for {part}."
        findings.append(Finding(kind="uncovered_request", step=survey.open[-1].id, message=message, fix=fix))
    return [fixes.within_limit(each, survey) for each in findings]


def _likeliest(step: Step, chances: dict[str, float], survey: Survey) -> dict[str, float]:
    """The likeliest of the flaws that the step could have at all, with the chance that it has any."""
    possible = {flaw: chances.get(flaw, 0) for flaw in _possible(step, survey)}
    if not (total := sum(possible.values())):
        return {}
    return {max(possible, key=possible.__getitem__): total / (sum(chances.values()) or 1)}


def _possible(step: Step, survey: Survey) -> Iterator[str]:
    if step.id in survey.finished or step.kind != "call":
        return
    tool = survey.tool(step)
    changes = tool is None or tool.effect != "read"
    yield from ("double", "value", "tool")
    yield from ("extra",) * changes
    yield from ("if",) * (changes and not step.when)
    yield from ("repeat",) * (changes and any(other.tool == step.tool for other in survey.earlier(step)))
    yield from ("early",) * (step is not survey.steps[-1])
    yield from ("lookup",) * bool(tool and set(tool.required or tool.properties) - step.arguments.keys())


def _fix(flaw: str, step: Step, survey: Survey) -> Fix | None:
    tool = survey.tool(step)
    if flaw == "lookup" and tool and (lack := lookup_needed(step, tool, survey)):
        return fixes.addition(lack[1], step, survey)
    if flaw == "repeat":
        first = next(other for other in survey.earlier(step) if other.tool == step.tool)
        return fixes.without_repeat(step, first, survey)
    if flaw == "double":
        return fixes.split(step, survey)
    return fixes.removal(step, survey) if flaw == "extra" else None


def _tools(survey: Survey, limit: int) -> list[str]:
    """Those of the plan, and those that could look something up."""
    used = [tool for _, tool in survey.calls]
    shown = [tool for tool in survey.tools if tool in used or tool.effect == "read"]
    return ["Tools:", excerpt("\n".join(signature(tool, limit // 100) for tool in shown), limit // 2)]
