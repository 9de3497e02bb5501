"""Two actions in one step."""

import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import CART, act_of, topic_of, verbs_in
from ropeteam.planning.checks.deeds import deeds_of_step
from ropeteam.planning.checks.lists import lists_in
from ropeteam.planning.checks.parameters import need_of
from ropeteam.planning.checks.similarity import opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.planning.clauses import asks_in
from ropeteam.values.edit import SplitStep
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import Detail, Step, fresh_id
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import capital

_LOOSE_FIT = 0.35
_BETTER = 0.1
_DETAIL_FITS = 0.75
_DETAIL_BETTER = 0.25

Part = tuple[str, ToolSpec]


def two_actions(survey: Survey) -> Iterator[Finding]:
    for step, tool in survey.open_calls:
        parts = (
            _in_text(step, tool, survey) or _in_a_list(step, tool, survey) or _in_details(step, tool, survey)
        )
        if parts:
            first, second = (survey.quote(text) for text, _ in parts[:2])
            edit = SplitStep(step=step.id, into=_split(step, tool, parts, survey))
            yield Finding(
                kind="two_actions",
                step=step.id,
                message=f"One step makes one call, but this one has to {first} and also {second}.",
                fix=Fix(
                    label="Split it in " + ("two" if len(parts) == 2 else str(len(parts))), edits=(edit,)
                ),
            )


def _in_text(step: Step, tool: ToolSpec, survey: Survey) -> list[Part]:
    clauses = deeds_of_step(step.text)
    if len(clauses) < 2:
        return []
    own = max(clauses, key=lambda clause: survey.similarity.fit(clause, tool))
    parts = []
    for clause in clauses:
        other = tool if clause is own else _other_tool(clause, tool, survey, _BETTER)
        if other is None and _is_repeat(clause, own, tool, survey):
            other = tool
        if other:
            parts.append((clause, other))
    return parts if len(parts) > 1 else []


def _in_a_list(step: Step, tool: ToolSpec, survey: Survey) -> list[Part]:
    """Several sums each with its payee, or several files, for a tool that takes one."""
    takes_many = any("array" in str(schema) for schema in tool.properties.values())
    if takes_many or step.for_each or any(isinstance(value, list) for value in step.arguments.values()):
        return []
    needs = [need_of(name, tool) for name in tool.properties]
    for items in lists_in(step.text, survey.facts(step.text)):
        kinds = [{fact.kind for fact in survey.facts(f"as {item.own}")} for item in items]
        pays = needs.count("amount") == 1 and all("number" in k and k & {"name", "email"} for k in kinds)
        if (pays and survey.changes(tool)) or (needs == ["path"] and items[0].head.kind == "path"):
            return [(item.order, tool) for item in items]
    return []


def _in_details(step: Step, tool: ToolSpec, survey: Survey) -> list[Part]:
    """Details also explain, prepare and confirm, so only an effect that no other step has counts."""
    lines = [line for line in step.words.split("\n")[1:] if act_of(line).changes and asks_in(line)]
    used = {each.name for other, each in survey.calls if other is not step}
    parts: list[Part] = []
    for line in lines:
        other = _other_tool(line, tool, survey, _DETAIL_BETTER)
        if other and other.name not in used and survey.similarity.fit(line, other) >= _DETAIL_FITS:
            parts.append((line, other))
            used.add(other.name)
    if not parts:
        return []
    own = max(lines, key=lambda line: survey.similarity.fit(line, tool))
    if own in dict(parts) or survey.similarity.fit(own, tool) < survey.similarity.fit(step.text, tool):
        return [(step.text, tool), *parts]
    return sorted([(own, tool), *parts], key=lambda part: lines.index(part[0]))


def _other_tool(clause: str, tool: ToolSpec, survey: Survey, margin: float) -> ToolSpec | None:
    """The tool for a clause that the step's own tool doesn't cover."""
    similarity, act = survey.similarity, act_of(clause)
    best = similarity.best_tool(clause, _LOOSE_FIT)
    if best is None and act.changes and (len(act.topic) <= 1 or act.topic == CART):
        # "Commit it" says little besides its verb.
        best = next((each for each in survey.tools if survey.act(each).verb == act.verb), None)
    if best is None or best is tool or similarity.fit(clause, best) - similarity.fit(clause, tool) < margin:
        return None
    if (
        act.family == "think"
        and survey.act(best).family != "think"
        and similarity.fit(clause, best) < _DETAIL_FITS
    ):
        return None
    if act.changes and best.effect == "read":
        return None
    does_it_too = act.verb in verbs_in(tool.description) and act.topic <= topic_of(tool.description)
    return None if does_it_too or re.match(r"(?i)(?:tell|show|give) (?:me|us)\b", clause) else best


def _is_repeat(clause: str, own: str, tool: ToolSpec, survey: Survey) -> bool:
    """Whether the one tool is needed twice, as in "pay Ana 5 and pay Bo 7"."""
    act, own_act = act_of(clause), act_of(own)
    if act.family is None or act.family != own_act.family or opposed(act, survey.act(tool)):
        return False
    if any(schema.get("type") == "array" for schema in tool.properties.values()):
        return False
    kinds = {fact.kind for fact in survey.facts(clause)} & {fact.kind for fact in survey.facts(own)}
    return (
        bool(kinds)
        or clause.lower() == own.lower()
        or (act.topic != own_act.topic and bool(act.topic & own_act.topic & survey.act(tool).topic))
    )


def _split(step: Step, tool: ToolSpec, parts: list[Part], survey: Survey) -> tuple[Step, ...]:
    """The part that keeps the tool keeps the id and the fixed values, so references to it still hold."""
    texts = [text for text, _ in parts]
    details: list[list[str | Detail]] = [[] for _ in parts]
    for detail in step.details:
        lines = [detail] if isinstance(detail, str) else [detail.text, *detail.details]
        near = max(texts, key=lambda text: (text in lines, survey.similarity.between(text, lines[0])))
        # A line that became a step's text leaves only what stood under it.
        rest = [line for line in lines if line not in texts]
        details[texts.index(near)] += [detail] if rest == lines else rest
    keeper = max(
        (at for at, (_, each) in enumerate(parts) if each is tool),
        key=lambda at: sum(survey.holds(texts[at], value) for value in step.arguments.values()),
    )
    steps: list[Step] = []
    for at, (text, each) in enumerate(parts):
        update = {"text": capital(text), "tool": each.name, "details": tuple(details[at])}
        if at != keeper:
            new_id = fresh_id(each.bare_name, [*survey.place, *(made.id for made in steps)])
            steps.append(step.model_copy(update={**update, "id": new_id, "arguments": {}, "origins": {}}))
        else:
            steps.append(step.model_copy(update=update))
    return tuple(steps)
