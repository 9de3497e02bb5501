"""A required value that nothing provides."""

from collections.abc import Iterator, Sequence

from ropeteam.planning.checks.acts import topic_of
from ropeteam.planning.checks.fixes import addition
from ropeteam.planning.checks.parameters import fields_of, is_stated, need_of, noun_of, provides
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.edit import AddStep
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import Step, fresh_id
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import listed, spaced


def missing_value_findings(survey: Survey) -> Iterator[Finding]:
    yield from _to_look_up(survey)
    yield from _to_ask(survey)


def _to_look_up(survey: Survey) -> Iterator[Finding]:
    # A look-up that comes too late is a matter of order, and one added here serves the later steps too.
    called = {tool.name for _, tool in survey.calls}
    for step, tool in survey.open_calls:
        for name in unprovided(_needed(step, tool, survey), step, tool, survey):
            sources = look_ups(name, tool, survey)
            if not sources or not called.isdisjoint(source.name for source in sources):
                continue
            sources.sort(key=lambda each: -survey.similarity.fit(step.text, each))
            source = min(sources, key=lambda each: len(unprovided(each.required, step, each, survey)))
            called.add(source.name)
            yield Finding(
                kind="missing_value",
                step=step.id,
                message=f"{tool.name} needs ‘{spaced(name)}’, but no step calls {source.name} to look it up.",
                fix=addition(source, step, survey),
            )


def _needed(step: Step, tool: ToolSpec, survey: Survey) -> Sequence[str]:
    """Where a schema doesn't say what is required, an effect still needs the id of what it acts on."""
    if "required" in tool.parameters or not survey.changes(tool):
        return tool.required
    about = topic_of(f"{tool.bare_name} {step.text}")
    return [name for name in tool.properties if noun_of(name) & about]


def _to_ask(survey: Survey) -> Iterator[Finding]:
    for step, tool in survey.open_calls:
        if names := _missing(step, tool, survey):
            wanted = listed([f"‘{spaced(name)}’" for name in names])
            text = f"What should {wanted} be for {survey.quote(step.text)}?"
            question = Step(
                id=fresh_id(f"ask_{names[0]}", survey.place), text=text, kind="question", author="teammate"
            )
            yield Finding(
                kind="missing_value",
                step=step.id,
                message=f"{tool.name} needs {wanted}, which neither the request nor an earlier step gives.",
                fix=Fix(label="Ask for it first", edits=(AddStep(new=question, before=step.id),)),
            )


def unprovided(names: Sequence[str], step: Step, tool: ToolSpec, survey: Survey) -> list[str]:
    """Those of the parameters that neither people nor an earlier step can have given."""
    unstated = [name for name in names if not is_stated(name, tool, step, survey)]
    return [
        n for n in unstated if not any(_may_give(other, n, tool, survey) for other in survey.earlier(step))
    ]


def _missing(step: Step, tool: ToolSpec, survey: Survey) -> list[str]:
    """What a tool could look up is no reason to ask a person."""
    names = unprovided(tool.required, step, tool, survey)
    return [name for name in names if not look_ups(name, tool, survey)]


def look_ups(name: str, tool: ToolSpec, survey: Survey) -> list[ToolSpec]:
    """The reading tools that return an id or an address which this tool needs."""
    if need_of(name, tool) not in ("id", "email"):
        return []
    reads = (source for source in survey.tools if survey.reads(source) and name not in source.required)
    return [source for source in reads if provides(source, name, tool, survey)]


def _may_give(earlier: Step, name: str, tool: ToolSpec, survey: Survey) -> bool:
    source = survey.tool(earlier)
    if source is None:
        return earlier.kind != "answer"
    if name in earlier.arguments and source is not tool:
        return True
    need = need_of(name, tool)
    if source is tool or need == "secret" or survey.act(source).family == "login":
        return any(
            noun_of(field) == noun_of(name) for field, _ in fields_of(source.returns) if source is not tool
        )
    if name in source.required and need == "id":
        return False
    if provides(source, name, tool, survey):
        return True
    if need == "id" and look_ups(name, tool, survey):
        # Another tool is made to give this id, so an earlier step counts only if it is about the same thing.
        about = topic_of(f"{source.name} {source.description} {fields_of(source.returns)}")
        noun = noun_of(name) or survey.act(tool).topic
        return bool(noun & about) or (not fields_of(source.returns) and not source.description)
    if need in ("amount", "phone", "email", "date", "time") and survey.changes(source):
        return False
    return source.effect == "read" or not fields_of(source.returns) or need == "id"
