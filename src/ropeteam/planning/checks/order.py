"""Steps in the wrong order, where no tool and no reference says so."""

import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import act_of
from ropeteam.planning.checks.fixes import move_ahead
from ropeteam.planning.checks.missing_value import unprovided
from ropeteam.planning.checks.parameters import is_stated, provides
from ropeteam.planning.checks.similarity import FITS, opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.finding import Fix
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

_THEN = re.compile(r"(?i)\b(?:then|afterwards?|after|finally|lastly|next,|subsequently|once|second(?:ly)?)\b")
_BACKWARDS = re.compile(r"(?i)\b(?:before|first|beforehand|prior to)\b")
_POINTS_BACK = re.compile(r"(?i)\b(?:it|them|that|this|these|those|the results?|if)\b")
_REACH = 8
_CLEARLY = 0.03


def late_steps(step: Step, tool: ToolSpec, survey: Survey) -> Iterator[tuple[str, Fix]]:
    """The first of the next few steps that belongs before this one."""
    later = [call for call in survey.open_calls if survey.place[call[0].id] > survey.place[step.id]]
    for late, its in later[:_REACH]:
        if {tool.name, tool.bare_name} & set(its.requires):
            continue
        reason = (
            _session(step, tool, its, survey)
            or _feeds(step, tool, late, its, survey)
            or _asked_order(step, tool, late, its, survey)
        )
        if reason and (fix := move_ahead(late, step, survey)):
            yield f"It comes before {survey.quote(late.text)}, {reason}.", fix
            return


def _session(step: Step, tool: ToolSpec, its: ToolSpec, survey: Survey) -> str | None:
    if tool.server != its.server or tool is its:
        return None
    if (
        survey.act(tool).verb == "logout"
        and survey.act(its).family != "login"
        and _related(tool, its, survey)
    ):
        return "which needs the session that this step ends"
    # Where tools declare that they need the login, the others don't need it.
    declared = any({its.name, its.bare_name} & set(other.requires) for other in survey.tools)
    logged_in = any(survey.tool(other) is its for other in survey.earlier(step))
    if survey.act(its).verb == "login" and not declared and not logged_in:
        is_last = survey.calls[-1][1] is its
        return "but logging in comes first" if is_last or _related(tool, its, survey) else None
    return None


def _related(tool: ToolSpec, its: ToolSpec, survey: Survey) -> bool:
    cards = survey.similarity.cards
    shared = survey.act(tool).topic & survey.act(its).topic
    return bool(shared) or survey.similarity.between(cards[tool.name], cards[its.name]) >= 0.3


def _feeds(step: Step, tool: ToolSpec, late: Step, its: ToolSpec, survey: Survey) -> str | None:
    if its is tool or any(survey.tool(other) is its for other in survey.earlier(step)):
        return None
    if survey.asks and survey.ask_of[late.id] > survey.ask_of[step.id]:
        return None
    needed = unprovided(tool.required or list(tool.properties), step, tool, survey)
    fed = [name for name in needed if provides(its, name, tool, survey) and name not in its.required]
    if fed and (survey.reads(its) or tool.required):
        return f"whose result it needs for ‘{fed[0]}’"
    # A look-up that nobody asked for, and that nothing after it can use, was meant for this step.
    same_ask = not survey.asks or survey.ask_of[late.id] == survey.ask_of[step.id]
    confirms = re.search(r"(?i)\b(?:confirm|verify|whether|if|new|again|after|status)\b|ed\b", late.text)
    if not (survey.changes(tool) and survey.reads(its) and same_ask and not confirms):
        return None
    if survey.asks and act_of(survey.asks[survey.ask_of[late.id]]).looks:
        return None
    after = [other for s, other in survey.calls if survey.place[s.id] > survey.place[late.id]]
    if any(survey.changes(other) and _related(other, its, survey) for other in after):
        return None
    open_names = [name for name in tool.required or tool.properties if name not in step.arguments]
    useful = any(not is_stated(name, tool, step, survey) for name in open_names)
    searching = survey.act(its).verb in ("search", "find", "query", "look", "lookup")
    if open_names and (useful or searching) and _related(tool, its, survey):
        return "a look-up that is of no use once this step is done"
    return None


def _asked_order(step: Step, tool: ToolSpec, late: Step, its: ToolSpec, survey: Survey) -> str | None:
    if len(survey.asks) < 2 or (second := survey.ask_of[step.id]) <= (first := survey.ask_of[late.id]):
        return None
    before, after = survey.asks[first], survey.asks[second]
    floor = FITS - 0.1 if survey.similarity.by_meaning else 0.2
    for each, own, other in ((step, after, before), (late, before, after)):
        score = survey.serves(each, own)
        # A look-up on the way to an effect may stand anywhere before it.
        if all(opposed(act_of(own), act) for act in survey.acts(each)[:1]):
            return None
        if score < floor or score - survey.serves(each, other) < _CLEARLY:
            return None
        if survey.serves(each, own) < max(survey.serves(rival, own) for rival, _ in survey.calls) - 0.15:
            return None
    if any(survey.ask_of[other.id] == first and survey.tool(other) is its for other in survey.earlier(step)):
        return None
    if any(other is tool and survey.place[s.id] > survey.place[late.id] for s, other in survey.calls):
        return None
    request = " ".join(survey.request.split())
    start, end = request.find(before[-30:]), request.rfind(after[-30:]) + len(after[-30:])
    stretch = request[start + len(before[-30:]) : end]
    if _BACKWARDS.search(stretch) or re.search(r"(?i)\b(?:after|once) (?:you|i|we)\b", after):
        return None
    linked = _POINTS_BACK.search(after) or (tool is not its and _related(tool, its, survey))
    has_effect = tool.effect != "read" or its.effect != "read"
    if _THEN.search(stretch) or (linked and has_effect):
        return "but the request has them the other way round"
    return None
