"""A step that no tool matches."""

import difflib
from collections.abc import Iterator

from ropeteam.planning.checks.acts import act_of, topic_of
from ropeteam.planning.checks.deeds import deeds_of_step
from ropeteam.planning.checks.fixes import change, handover
from ropeteam.planning.checks.similarity import opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.edit import ChangeStep
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec, tools_named

_UNRELATED = 0.12
_CLEARLY_BETTER = 0.45


def steps_without_tools(survey: Survey) -> Iterator[Finding]:
    for step in survey.open:
        tool = survey.tool(step)
        if step.kind != "call" or (tool and not _is_wrong(tool, step, survey)):
            continue
        if tool:
            message = f"The tool {tool.name} doesn't do what the step says."
        elif not step.tool:
            message = "No tool on offer does what this step says."
        elif tools_named(step.tool, survey.tools):
            message = f"More than one tool is named {step.tool}."
        else:
            message = f"There is no tool named {survey.quote(step.tool)}."
        yield Finding(kind="no_tool", step=step.id, message=message, fix=_fix(step, survey))


def _is_wrong(tool: ToolSpec, step: Step, survey: Survey) -> bool:
    """Terse words such as "Do it" fit no tool, so only words that plainly mean something else count."""
    similarity, said = survey.similarity, act_of(step.text)
    is_terse = said.verb is None or all(word.isdigit() for word in said.topic)
    if not step.tool or is_terse or len(deeds_of_step(step.text)) > 1:
        return False
    fit = similarity.fit(step.text, tool)
    related = topic_of(step.words) & topic_of(f"{tool.name} {tool.description} {' '.join(tool.properties)}")
    if related and not opposed(said, survey.act(tool)):
        return False
    if not similarity.by_meaning and not opposed(said, survey.act(tool)):
        return False
    if best := similarity.best_tool(step.text):
        return similarity.fit(step.text, best) - fit >= _CLEARLY_BETTER
    return similarity.by_meaning and said.changes and not related and fit < _UNRELATED


def _fix(step: Step, survey: Survey) -> Fix:
    tool = None
    if step.tool and not survey.tool(step):
        close = difflib.get_close_matches(step.tool, [t.bare_name for t in survey.tools], n=1, cutoff=0.8)
        meant = tools_named(step.tool, survey.tools) or [t for t in survey.tools if t.bare_name in close]
        tool = next((each for each in meant if not _is_wrong(each, step, survey)), None)
    tool = tool or survey.similarity.best_tool(step.text)
    if tool is None:
        return Fix(
            label="Hand it to a person", edits=(ChangeStep(step=step.id, new=handover(step.id, step.text)),)
        )
    kept = {name: value for name, value in step.arguments.items() if name in tool.properties}
    return change(f"Use {tool.name}", step, tool=tool.name, arguments=kept)
