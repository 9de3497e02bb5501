"""Part of the request that no step covers."""

import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import act_of, topic_of, verbs_in
from ropeteam.planning.checks.fixes import handover
from ropeteam.planning.checks.similarity import FITS, opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.planning.clauses import asks_in
from ropeteam.values.edit import AddStep
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import Step, fresh_id
from ropeteam.values.tool import ToolSpec

_WITHDRAWN = re.compile(
    r"\b(?:don['’]t|do not|no need|skip|forget|leave out|never mind|drop|remove|only|instead)\b", re.I
)
_RELATED = 0.3
_BETTER = 0.15
_SURE_FIT = 0.6


def uncovered_requests(survey: Survey) -> Iterator[Finding]:
    for at, whole in enumerate(survey.asks):
        if not _is_covered(at, whole, survey):
            ask, tool = whole, _tool_for(whole, survey)
        elif left_out := _left_out_of_a_list(at, whole, survey):
            ask, tool = left_out
        else:
            continue
        if _is_withdrawn(ask, survey):
            continue
        if tool:
            new = Step(
                id=fresh_id(tool.bare_name, survey.place), text=ask[:1].upper() + ask[1:], tool=tool.name
            )
        else:
            new = handover(fresh_id("ask", survey.place), ask)
        after = next((s for s in survey.open if s.kind == "answer" or survey.ask_of[s.id] > at), None)
        yield Finding(
            kind="uncovered_request",
            step=(after or survey.open[-1]).id,
            message=f"No step covers {survey.quote(ask)}.",
            fix=Fix(
                label=f"Add a step that calls {tool.name}" if tool else "Hand it to a person",
                edits=(AddStep(new=new, before=after.id if after else None),),
            ),
        )


def _tool_for(ask: str, survey: Survey) -> ToolSpec | None:
    same_verb = (
        tool for step, tool in survey.calls if act_of(ask).verb and act_of(step.text).verb == act_of(ask).verb
    )
    return survey.similarity.best_tool(ask) or next(same_verb, None)


def _left_out_of_a_list(at: int, ask: str, survey: Survey) -> tuple[str, ToolSpec] | None:
    """Of "send 50 to Ana and 70 to Bo", the half that is missing where a step spells out the other."""
    calls = [(step, tool) for step, tool in survey.calls if survey.ask_of[step.id] == at]
    if not calls or "between" in ask or any(step.for_each for step, _ in calls):
        return None
    facts = [fact for fact in survey.facts(ask) if fact.kind not in ("date", "time", "currency")]
    for second in facts:
        first = next((f for f in facts if f.kind == second.kind and f.start < second.start), None)
        joint = re.search(r",? and [$€£]?$", second.before)
        if first is None or joint is None:
            continue
        halves = {
            first: ask[: second.start - len(joint[0])],
            second: ask[: first.start] + ask[second.start :],
        }
        for stated, absent in ((first, second), (second, first)):
            own = [tool for step, tool in calls if survey.holds(survey.spelled[step.id], stated.value)]
            if own and not survey.holds(survey.all_spelled, absent.value):
                return halves[absent], own[-1]
    return None


def _is_withdrawn(ask: str, survey: Survey) -> bool:
    return any(
        _WITHDRAWN.search(said) and (topic_of(said) & topic_of(ask) or re.search(r"(?i)\bonly|instead", said))
        for said in survey.said
    )


def _is_covered(at: int, ask: str, survey: Survey) -> bool:
    if any(ask.casefold() in " ".join(step.words.casefold().split()) for step in survey.steps):
        return True
    act, similarity = act_of(ask), survey.similarity
    if act.family == "change" and survey.replaces:
        return True
    if (act.verb is None or not act.topic) and not act.looks and _has_unnamed_effect(survey):
        return True
    doers = [step for step in survey.steps if step.kind == "call" or not act.changes]
    if not doers:
        return similarity.best_tool(ask) is None
    scores = {step.id: survey.serves(step, ask) for step in doers}
    best = max(doers, key=lambda step: scores[step.id])
    if _lacks_its_own_call(at, ask, best, survey):
        return False
    wanted = similarity.best_tool(ask)
    used = [tool for _, tool in survey.calls]
    if wanted and any(tool is wanted for tool in used) and not opposed(act, survey.act(wanted)):
        return True
    # A step that holds two actions, or names no known tool, has its own finding.
    phrases = [
        (step, part)
        for step in doers
        for part in asks_in(step.text)
        if part != step.text or not survey.tool(step)
    ]
    if any(
        act_of(part).verb == act.verb and similarity.between(part, ask) >= _RELATED for _, part in phrases
    ):
        return True
    able = [step for step in doers if not all(opposed(act, own) for own in survey.acts(step))]
    free = [step for step in able if survey.ask_of[step.id] == at]
    alike = [step for step in able if act.family in {own.family for own in survey.acts(step)}]
    if free and max(scores[step.id] for step in free) >= (FITS if similarity.by_meaning else 0):
        return True
    if wanted and not opposed(act, survey.act(wanted)):
        fit = similarity.fit(ask, wanted)
        rival = max((scores[step.id] for step in (*free, *alike)), default=0)
        same_deed = survey.act(wanted).family == act.family
        if (
            fit >= (FITS if same_deed else _SURE_FIT)
            and fit - rival >= _BETTER
            and not (free and rival >= _RELATED and act.looks)
        ):
            return False
    if not act.changes:
        return not wanted or scores[best.id] >= _RELATED or act.family != "read"
    if any(act.verb in verbs_in(step.words) for step in able):
        return True
    if not similarity.by_meaning:
        return wanted is None or bool(free)
    if not wanted and (act.family == "create" or alike):
        return True
    return max((scores[step.id] for step in able), default=0) >= _RELATED


def _has_unnamed_effect(survey: Survey) -> bool:
    """Whether a step does what no ask names, and so may be what "clear it" or "see to it" means."""
    named = {act_of(ask).family for ask in survey.asks}
    return any(survey.changes(tool) and survey.act(tool).family not in named for _, tool in survey.calls)


def _lacks_its_own_call(at: int, ask: str, best: Step, survey: Survey) -> bool:
    """Of "pay Ana 5 and pay Bo 7", one step with Ana's values covers only the first."""
    tool, own = survey.tool(best), survey.ask_of[best.id]
    if tool is None or own == at or best.for_each or len(asks_in(best.text)) > 1:
        return False
    twin = survey.asks[own]
    fit = survey.similarity.fit
    if act_of(ask).family != act_of(twin).family or fit(ask, tool) < min(FITS, fit(twin, tool) - _BETTER):
        return False
    if any(survey.ask_of[step.id] == at for step, its in survey.calls if its is tool):
        return False
    stated = {fact.kind for fact in survey.facts(twin) if survey.holds(survey.spelled[best.id], fact.value)}
    return any(
        fact.kind in stated and not survey.holds(survey.all_spelled, fact.value) for fact in survey.facts(ask)
    )
