"""A small model's review of a plan, one question at a time. Asked for all verdicts at once, it doubts all."""

from ropeteam.asking.odds import Verdict, chance_of_yes
from ropeteam.asking.question import filled_in
from ropeteam.oversight.plans.checks import lookup_needed
from ropeteam.oversight.plans.survey import Survey
from ropeteam.oversight.reviewer import question_for, room_for
from ropeteam.values.excerpts import excerpt
from ropeteam.values.model import Model
from ropeteam.values.parameters import parameters_of
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import first_sentence, spaced

THRESHOLDS = {"extra": 0.9, "early": 0.92, "value": 0.97, "lookup": 0.9, "complete": 0.9}
"""The chance from which a doubt is a finding. `benchmarks.plan_checks --fit` shows what each adds."""

MOST_STEPS = 25
"""Each takes a few seconds on a CPU."""


async def chance_of(flaw: str, step: Step, survey: Survey, model: Model) -> float:
    """Raises ModelError."""
    tool = survey.tool(step)
    parts = _parts(flaw, step, tool, survey, room_for(model)) if tool else None
    return 0 if parts is None else await _doubt(flaw, survey, model, **parts)


async def chance_of_a_gap(survey: Survey, model: Model) -> float:
    """That a part of the request has no step. Raises ModelError."""
    return await _doubt("complete", survey, model, steps="; ".join(each.text for each in survey.steps))


def _parts(flaw: str, step: Step, tool: ToolSpec, survey: Survey, limit: int) -> dict[str, str] | None:
    """What the question quotes. None where the plan's form rules the flaw out, or it has no question."""
    text, line = excerpt(step.text, limit // 2), survey.line(step, limit)
    if flaw == "extra":
        return {"step": text, "tool": spaced(tool.bare_name)}
    if flaw == "value" and (step.details or step.fixed):
        return {"step": line}
    if flaw == "early":
        following = survey.steps[survey.place[step.id] + 1]
        if following.tool not in (None, step.tool) and step.id not in survey.uses[following.id]:
            return {"first": text, "second": excerpt(following.text, limit // 2)}
    if flaw == "lookup" and not step.chooses and (lack := lookup_needed(step, tool, survey)):
        about = next(each.description for each in parameters_of(tool) if each.name == lack[0])
        return {"value": ": ".join(filter(None, [spaced(lack[0]), first_sentence(about)])), "step": text}
    return None


async def _doubt(name: str, survey: Survey, model: Model, **parts: str) -> float:
    """Every question follows the same request, which the model therefore reads once."""
    asked = filled_in("ropeteam.oversight", f"plan_questions.{name}", **parts)
    text = survey.masker.text(f"Request: {excerpt(survey.told, 4 * room_for(model))}\n{asked}")
    return 1 - await chance_of_yes(question_for("review_step", Verdict, text, model, max_tokens=10), model)
