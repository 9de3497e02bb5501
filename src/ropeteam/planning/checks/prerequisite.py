"""A missing or misordered prerequisite."""

from collections.abc import Iterator

from ropeteam.planning.checks.fixes import addition, move_ahead
from ropeteam.planning.checks.order import late_steps
from ropeteam.planning.checks.references import broken_references
from ropeteam.planning.checks.survey import Survey
from ropeteam.planning.shortlist import required_by
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec


def prerequisites(survey: Survey) -> Iterator[Finding]:
    offered: set[str] = set()
    for step in survey.open:
        flaws = list(broken_references(step, survey))
        if not flaws and (tool := survey.tool(step)):
            flaws = (
                list(_declared(step, tool, survey))
                or list(late_steps(step, tool, survey))
                or list(_never_logged_in(step, tool, survey))
            )
        for message, fix in flaws:
            # One missing login is one flaw, at the first step that needs it.
            if fix.label not in offered or fix.label.startswith(("Drop", "Refer")):
                offered.add(fix.label)
                yield Finding(kind="prerequisite", step=step.id, message=message, fix=fix)


def _declared(step: Step, tool: ToolSpec, survey: Survey) -> Iterator[tuple[str, Fix]]:
    for needed in required_by(tool, survey.tools):
        if needed is tool or any(survey.tool(other) is needed for other in survey.earlier(step)):
            continue
        late = next((other for other, its in survey.open_calls if its is needed), None)
        lack = "it comes later" if late else "no step calls it"
        fix = (late and move_ahead(late, step, survey)) or addition(needed, step, survey)
        yield f"{tool.name} needs {needed.name} to run first, but {lack}.", fix


def _never_logged_in(step: Step, tool: ToolSpec, survey: Survey) -> Iterator[tuple[str, Fix]]:
    logins = [
        each for each in survey.tools if survey.act(each).verb == "login" and each.server == tool.server
    ]
    if not logins or step is not survey.calls[0][0] or any(its in logins for _, its in survey.calls):
        return
    if any(survey.act(its).verb == "logout" for _, its in survey.calls[1:]):
        yield "The plan logs out at its end, but no step logs in.", addition(logins[0], step, survey)
