"""Whether people said not to do what a step does."""

import re

from ropeteam.planning.checks.acts import act_of, topic_of, verbs_in
from ropeteam.planning.checks.facts import Fact
from ropeteam.planning.checks.spared import spared_in, without_spared
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

FORBIDDEN = re.compile(r"\b(?:do not|don['’]t|never|without|no need to)\s+(?!forget)([^.,;!\n]{1,200})", re.I)
_EXEMPTS = re.compile(r"(?i)exclu|except|keep|skip|ignore")


def forbids_the_deed(tool: ToolSpec, words: str, survey: Survey) -> bool:
    """Whether the last word on it was "don't". "Don't pay more than 50" only sets a limit."""
    own = survey.act(tool)
    about = own.topic | topic_of(words) | topic_of("anything yet anyone")
    for text in reversed([survey.request, *survey.said]):
        acts = map(act_of, FORBIDDEN.findall(text))
        if any(act.verb and act.verb == own.verb and act.topic <= about for act in acts):
            return True
        if own.verb in verbs_in(FORBIDDEN.sub("", text)):
            return False
    return False


def is_spared(value: str, tool: ToolSpec, survey: Survey) -> bool:
    """Whether the last word on a file or a person was to keep this tool off it."""
    removes = survey.act(tool).family == "remove"
    for text in reversed([survey.request, *survey.said]):
        for each in spared_in(text, survey.today):
            if survey.holds(each.fact.text, value):
                if each.only_kept:
                    return removes and not survey.holds(text[each.end :], value)
                # One part of a request may leave out whom another part names.
                return not survey.holds(without_spared(text, survey.today), value)
        if survey.holds(text, value):
            return False
    return False


def spared_target(step: Step, tool: ToolSpec, survey: Survey) -> Fact | None:
    """The file or person that a step acts on although people left it out."""
    if spared_in(step.words, survey.today) or any(map(_EXEMPTS.search, step.arguments)):
        return None
    targets = survey.targets(step)
    for target in targets:
        # "Call it Ana, not Bo" allows a step that names both.
        if all(is_spared(fact.value, tool, survey) for fact in targets if fact.kind == target.kind):
            return target
    return None


def is_forbidden(step: Step, tool: ToolSpec, survey: Survey) -> bool:
    return forbids_the_deed(tool, survey.spelled[step.id], survey) or bool(spared_target(step, tool, survey))
