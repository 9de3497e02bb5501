"""The same effect twice."""

import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import act_of, topic_of, verb_in
from ropeteam.planning.checks.fixes import repointed
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.edit import ChangeStep, DeleteStep, Edit
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.matching import same_value
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

_ASKS_FOR_MORE = re.compile(
    r"\b(?:twice|thrice|(?:\d+|two|three|four|five) (?:times|separate|identical|equal)|once more)\b", re.I
)
_ANOTHER = topic_of("first second third other another next last return outbound inbound back remaining rest")


def duplicate_effects(survey: Survey) -> Iterator[Finding]:
    effects = [(step, tool) for step, tool in survey.calls if tool.effect != "read"]
    # A finished step came first, wherever it is listed.
    effects.sort(key=lambda call: call[0].id not in survey.finished)
    for at, (step, tool) in enumerate(effects):
        twins = (other for other, its in effects[:at] if its is tool and _repeats(step, other, tool, survey))
        if step.id in survey.finished or (first := next(twins, None)) is None:
            continue
        users = [other for other in survey.open if step.id in survey.uses[other.id] and other is not step]
        edits: list[Edit] = [
            ChangeStep(step=user.id, new=repointed(user, step.id, first.id, survey.place)) for user in users
        ]
        yield Finding(
            kind="duplicate_effect",
            step=step.id,
            message=f"It repeats {survey.quote(first.text)}, so {tool.name} would take effect twice.",
            fix=Fix(label="Remove the repeat", edits=(*edits, DeleteStep(step=step.id))),
        )


def _repeats(step: Step, first: Step, tool: ToolSpec, survey: Survey) -> bool:
    if step.for_each != first.for_each or (step.when and first.when and step.when != first.when):
        return False
    both = step.arguments.keys() & first.arguments.keys()
    for name in both:
        one, other = step.arguments[name], first.arguments[name]
        if one != other and not same_value(one, other, survey.today):
            return False
    if _ASKS_FOR_MORE.search(survey.told) or any(re.search(r"(?i)\bagain\b", said) for said in survey.said):
        return False
    between = [
        survey.tool(other) for other in survey.steps[survey.place[first.id] + 1 : survey.place[step.id]]
    ]
    # Staging, saving or switching again is new work once something else has changed.
    repeatable = tool.effect == "write" and survey.act(tool).family != "book" and not step.details
    if repeatable and any(other and other is not tool and survey.changes(other) for other in between):
        return False
    if both and step.arguments.keys() == first.arguments.keys() >= set(tool.required or tool.properties):
        return True
    if _has_its_own_cause(step, first, tool, between, survey):
        return False
    if step.words == first.words:
        return True
    if not survey.changes(tool) or _states_more(step, first, survey):
        return False
    return not _told_apart(step, first, survey) and not any(
        other and survey.reads(other) for other in between
    )


def _has_its_own_cause(
    step: Step, first: Step, tool: ToolSpec, between: list[ToolSpec | None], survey: Survey
) -> bool:
    """Steps that leave their values open may read alike and still be filled differently."""
    if survey.facts(survey.spelled[step.id]):
        return False
    earlier = [survey.tool(other) for other in survey.earlier(first)]
    if any(other and survey.reads(other) and other in earlier for other in between):
        return True
    own = survey.act(tool)
    asks = [act for act in map(act_of, survey.asks) if act.family == own.family]
    others = {its.name for _, its in survey.calls if its is not tool and survey.act(its).family == own.family}
    return len(asks) - len(others) >= sum(its is tool for _, its in survey.calls)


def _told_apart(step: Step, first: Step, survey: Survey) -> bool:
    """Whether each has a word of its own from the request, as "pay the rent" and "pay the gas bill" do."""
    wanted = survey.told or f"{step.words} {first.words}"
    for ask in survey.asks:
        wanted = wanted.replace(ask, "") if act_of(ask).looks else wanted
    one, other = _words(step.words), _words(first.words)
    if (one ^ other) & _ANOTHER:
        return True
    if survey.asks and survey.ask_of[step.id] != survey.ask_of[first.id]:
        asks = (survey.own_ask(each) for each in (step, first))
        if not any(act_of(ask).looks for ask in asks):
            return True
    pairs = ((one, other), (_words(step.text), _words(first.text)))
    return any((a - b) & _words(wanted) and (b - a) & _words(wanted) for a, b in pairs)


def _words(text: str) -> set[str]:
    return set(topic_of(" ".join(word.replace("-", "") for word in text.split() if not verb_in(word))))


def _states_more(step: Step, first: Step, survey: Survey) -> bool:
    """Whether each of the two states a value that the other doesn't."""
    one, other = survey.spelled[step.id], survey.spelled[first.id]
    return all(
        any(not survey.holds(second, fact.value) for fact in survey.facts(text))
        for text, second in ((one, other), (other, one))
    )
