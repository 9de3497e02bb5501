"""Running every check on a plan."""

from collections.abc import Collection, Sequence
from datetime import date

from ropeteam.planning.checks.contradiction import contradictions
from ropeteam.planning.checks.duplicate_effect import duplicate_effects
from ropeteam.planning.checks.fixes import removal
from ropeteam.planning.checks.missing_value import missing_value_findings
from ropeteam.planning.checks.no_tool import steps_without_tools
from ropeteam.planning.checks.prerequisite import prerequisites
from ropeteam.planning.checks.survey import Survey
from ropeteam.planning.checks.two_actions import two_actions
from ropeteam.planning.checks.unasked_effect import unasked_effects
from ropeteam.planning.checks.uncovered_request import uncovered_requests
from ropeteam.values.edit import AddStep, SplitStep
from ropeteam.values.finding import Finding
from ropeteam.values.model import Embedder
from ropeteam.values.plan import MAX_STEPS, Plan
from ropeteam.values.tool import ToolSpec

_CHECKS = (
    steps_without_tools,
    two_actions,
    duplicate_effects,
    unasked_effects,
    prerequisites,
    contradictions,
    missing_value_findings,
    uncovered_requests,
)


def check_plan(
    plan: Plan,
    tools: Sequence[ToolSpec],
    embedder: Embedder | None,
    *,
    today: date,
    said: Sequence[str] = (),
    finished: Collection[str] = (),
) -> list[Finding]:
    """The plan's flaws, in the order of its steps. It blocks, and raises the embedder's ModelError.

    `said` is what people added after the request. Steps in `finished` get no findings, and no fix touches
    them. With no embedder, texts are compared by their words alone, which finds less.
    """
    survey = Survey(plan, tools, embedder, today=today, said=said, finished=finished)
    if not survey.open:
        return []
    findings = [_within_limit(finding, survey) for check in _CHECKS for finding in check(survey)]
    return sorted(findings, key=lambda finding: survey.place[finding.step])


def _within_limit(finding: Finding, survey: Survey) -> Finding:
    """A fix that would make the plan too long gives way to one that removes the step."""
    edits = finding.fix.edits
    added = sum(isinstance(edit, AddStep) for edit in edits)
    added += sum(len(edit.into) - 1 for edit in edits if isinstance(edit, SplitStep))
    if len(survey.steps) + added <= MAX_STEPS:
        return finding
    fix = removal(survey.steps[survey.place[finding.step]], survey)
    return finding.model_copy(
        update={"fix": fix.model_copy(update={"label": f"{fix.label}: the plan is full"})}
    )
