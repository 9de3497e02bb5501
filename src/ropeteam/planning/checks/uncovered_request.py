"""Part of the request that no step covers."""

import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import CART, act_of, topic_of, verbs_in
from ropeteam.planning.checks.deeds import deeds_of_step
from ropeteam.planning.checks.fixes import handover
from ropeteam.planning.checks.forbidden import forbids_the_deed, is_spared
from ropeteam.planning.checks.lists import lists_in
from ropeteam.planning.checks.parameters import takes_the_values
from ropeteam.planning.checks.rivals import unused
from ropeteam.planning.checks.similarity import FITS, opposed
from ropeteam.planning.checks.spared import without_spared
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.edit import AddStep
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import Step, fresh_id
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import capital

_WITHDRAWN = re.compile(
    r"\b(?:don['’]t|do not|no need|skip|forget|leave out|never mind|drop|remove|only|instead)\b", re.I
)
_RESULT_DETAIL = re.compile(r"(?i)(?:confirm|tell me|let me know) (?:the \w+ of )?(?:its|their) \w+$")
_BACKGROUND = re.compile(r"(?i)needs? to be \w+ed\b")
_RELATED = 0.3
_BETTER = 0.15
_SURE_FIT = 0.6


def uncovered_requests(survey: Survey) -> Iterator[Finding]:
    if any(step.kind == "task" for step in survey.steps):
        return  # How much of a request a person's task covers can't be told from its words.
    for at, ask, fitting in _gaps(survey):
        # Adding a forbidden call would only trade this finding for another.
        tool = None if fitting and forbids_the_deed(fitting, ask, survey) else fitting
        if not without_spared(ask, survey.today) or _is_withdrawn(ask, survey) or _needs_no_call(ask, survey):
            continue
        if tool:
            new = Step(id=fresh_id(tool.bare_name, survey.place), text=capital(ask), tool=tool.name)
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
    return survey.similarity.best_tool(ask) or _idle_tool(ask, survey) or next(same_verb, None)


def _gaps(survey: Survey) -> Iterator[tuple[int, str, ToolSpec | None]]:
    """What no step covers, with the place of its ask and the tool for it."""
    for at, ask in enumerate(survey.asks):
        if not _is_covered(at, ask, survey):
            yield at, ask, _tool_for(ask, survey)
        elif left_out := _left_out_of_a_list(at, survey):
            yield at, *left_out


def _left_out_of_a_list(at: int, survey: Survey) -> tuple[str, ToolSpec] | None:
    """Of "send 50 to Ana and 70 to Bo", the item that is missing where a step spells out another."""
    ask = without_spared(survey.asks[at], survey.today)
    calls = [(step, tool) for step, tool in survey.calls if survey.ask_of[step.id] == at]
    if not calls or "between" in ask or any(step.for_each for step, _ in calls):
        return None
    for items in lists_in(ask, survey.facts(ask)):
        own = [
            tool
            for step, tool in calls
            if any(survey.holds(survey.spelled[step.id], item.head.value) for item in items)
        ]
        if not own:
            continue
        for item in items:
            if unused(item.head, survey) and not is_spared(item.head.value, own[-1], survey):
                return item.order, own[-1]
    return None


def _needs_no_call(ask: str, survey: Survey) -> bool:
    """Whether the ask only sets a parameter of a planned effect, is met by a result, or gives the reason."""
    act = act_of(ask)
    if act.verb in ("share", "report") and not re.search(r"(?i)@|\b(?:with|to) (?!me\b|us\b)", ask):
        return any(step.kind == "answer" for step in survey.steps)
    if act.looks and survey.calls and _RESULT_DETAIL.match(ask) and ask != survey.asks[0]:
        return True
    if _BACKGROUND.match(ask) and any(topic_of(ask) & survey.act(its).topic for _, its in survey.calls):
        return len(survey.asks) > 1 and not all(survey.reads(its) for _, its in survey.calls)
    effects = [its for _, its in survey.calls if survey.changes(its)]
    if not effects or act.family not in ("create", "book", "change"):
        return False
    if act.verb == "attach" and any("attach" in name for its in effects for name in its.properties):
        return True
    if re.fullmatch(r"(?i)\w+ \w+ (?:minute|hour|day)s? for (?:it|that|this)", ask):
        return True
    slot = re.match(
        r"(?i)set (?:the|its) ([\w ]+?) (?:to|as)\b|add .* (?:to the|as an?|as the) ([\w ]+)$", ask
    )
    named = topic_of(slot[1] or slot[2]) if slot else frozenset()
    return bool(named) and any(named == topic_of(name) for its in effects for name in its.properties)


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
    if act.changes and not act.topic and act.verb not in verbs_in(survey.all_spelled):
        # A bare "push" is covered by no other deed where a tool is named for it.
        named = [tool for tool in survey.tools if survey.act(tool).verb == act.verb]
        if named and not any(survey.act(tool).family == act.family for _, tool in survey.calls):
            return False
    if (act.verb is None or not act.topic) and not act.looks and _has_unnamed_effect(survey):
        return True
    doers = [step for step in survey.steps if step.kind == "call" or not act.changes]
    if not doers:
        return similarity.best_tool(ask) is None
    scores = {step.id: survey.serves(step, ask) for step in doers}
    best = max(doers, key=lambda step: scores[step.id])
    if _lacks_its_own_call(at, ask, best, survey):
        return False
    if any(survey.ask_of[s.id] == at and takes_the_values(s, its, ask, survey) for s, its in survey.calls):
        return True
    wanted = similarity.best_tool(ask)
    used = [tool for _, tool in survey.calls]
    if _idle_tool(ask, survey):
        return False
    if wanted and any(tool is wanted for tool in used) and not opposed(act, survey.act(wanted)):
        return True
    # A step that holds two actions, or names no known tool, has its own finding.
    phrases = [
        part
        for step in doers
        for part in deeds_of_step(step.text)
        if part != step.text or not survey.tool(step)
    ]
    if any(act_of(part).verb == act.verb and similarity.between(part, ask) >= _RELATED for part in phrases):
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


def _idle_tool(ask: str, survey: Survey) -> ToolSpec | None:
    """The unused tool for a kind of deed that the ask names and no step does."""
    act, used = act_of(ask), [tool for _, tool in survey.calls]
    deeds = {each.family for step in survey.steps for each in survey.acts(step)}
    if act.family in (None, "think", *deeds) or (
        act.looks and act.verb in ("tell", "know", "give", "provide")
    ):
        return None
    if _has_unnamed_effect(survey) or (act.looks and any(map(survey.reads, used))):
        return None
    about = {word for tool in used for word in survey.act(tool).topic}
    only_reads = act.changes and all(map(survey.reads, used))
    idle = [
        tool
        for tool in survey.tools
        if tool not in used
        and (survey.act(tool).family == act.family or (only_reads and survey.changes(tool)))
        and (survey.act(tool).topic & about or survey.similarity.fit(ask, tool) >= FITS)
    ]
    return max(idle, key=lambda tool: survey.similarity.fit(ask, tool), default=None)


def _has_unnamed_effect(survey: Survey) -> bool:
    """Whether a step does what no ask names, and so may be what "clear it" or "see to it" means."""
    named = {act_of(ask).family for ask in survey.asks}
    acts = [survey.act(tool) for _, tool in survey.calls if survey.changes(tool)]
    return any(act.family not in named and not act.topic & CART for act in acts)


def _lacks_its_own_call(at: int, ask: str, best: Step, survey: Survey) -> bool:
    """Of "pay Ana 5 and pay Bo 7", one step with Ana's values covers only the first."""
    tool, own = survey.tool(best), survey.ask_of[best.id]
    if tool is None or own == at or best.for_each or len(deeds_of_step(best.text)) > 1:
        return False
    twin = survey.asks[own]
    fit = survey.similarity.fit
    if act_of(ask).family != act_of(twin).family or fit(ask, tool) < min(FITS, fit(twin, tool) - _BETTER):
        return False
    able = (tool, survey.similarity.best_tool(ask))
    if any(survey.ask_of[step.id] == at for step, its in survey.calls if its in able):
        return False
    stated = {fact.kind for fact in survey.facts(twin) if survey.holds(survey.spelled[best.id], fact.value)}
    return any(
        fact.kind in stated and not survey.holds(survey.all_spelled, fact.value) for fact in survey.facts(ask)
    )
