"""Steps in the wrong order, where no tool and no reference says so."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ropeteam.planning.checks.acts import CART, act_of, verb_in
from ropeteam.planning.checks.fixes import move_ahead
from ropeteam.planning.checks.missing_value import unprovided
from ropeteam.planning.checks.parameters import is_stated, provides
from ropeteam.planning.checks.similarity import FITS, opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.values.finding import Fix
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

_THEN = re.compile(r"(?i)\b(?:then|afterwards?|after|finally|lastly|subsequently|once|second(?:ly)?)\b")
_BACKWARDS = re.compile(r"(?i)\b(?:before|first|beforehand|prior to)\b|\b(?:after|once) (?:you|i|we)\b")
_POINTS_BACK = re.compile(r"(?i)\b(?:it|them|that|this|these|those|the results?|if)\b")
_CONFIRMS = re.compile(r"(?i)\b(?:confirm|verify|whether|if|new|again|after|status)\b|ed\b")
_NEEDS_LOGIN = re.compile(r"(?i)account|balance|password|logged|log ?in|token|session|holding")
_AMENDING = {"change", "modify", "update", "edit", "adjust", "reschedule"}
_MADE, _CHANGED, _REMOVED = range(3)
_STAGES = {"create": _MADE, "book": _MADE, "change": _CHANGED, "remove": _REMOVED}
_REACH = 8
_CLEARLY = 0.03
_NEARLY = 0.05
_RESTATES = 0.9


class Pair(NamedTuple):
    step: Step
    tool: ToolSpec
    late: Step
    late_tool: ToolSpec


def late_steps(step: Step, tool: ToolSpec, survey: Survey) -> Iterator[tuple[str, Fix]]:
    """The first of the next few steps that belongs before this one."""
    later = [call for call in survey.open_calls if survey.place[call[0].id] > survey.place[step.id]]
    done = {its.name for other in survey.earlier(step) if (its := survey.tool(other))}
    for late, its in later[:_REACH]:
        if its.needs(tool):
            continue
        rules = [_early_conclusion, _asked_order]
        if its is not tool and its.name not in done:
            rules = [_session, _feeds, _life_cycle, _useless_look_up, _early_confirmation, *rules]
        reason = next(filter(None, (rule(Pair(step, tool, late, its), survey) for rule in rules)), None)
        if reason and (fix := move_ahead(late, step, survey)):
            yield f"It comes before {survey.quote(late.text)}, {reason}.", fix
            return


def _related(tool: ToolSpec, other: ToolSpec, survey: Survey) -> bool:
    cards = survey.similarity.cards
    shared = survey.act(tool).topic & survey.act(other).topic
    return bool(shared) or survey.similarity.between(cards[tool.name], cards[other.name]) >= 0.3


def _session(pair: Pair, survey: Survey) -> str | None:
    _, tool, _, its = pair

    def inside(one: ToolSpec, session: ToolSpec) -> bool:
        needs = _NEEDS_LOGIN.search(f"{one.name} {one.description} {list(one.properties)}")
        return survey.act(one).family != "login" and (bool(needs) or _related(one, session, survey))

    if tool.server != its.server:
        return None
    if survey.act(tool).verb == "logout" and inside(its, tool):
        return "which needs the session that this step ends"
    if its.bare_name.lower().endswith("connect") and "disconnect" not in its.bare_name.lower():
        return "but connecting comes first" if survey.changes(tool) else None
    if survey.act(its).verb != "login":
        return None
    # Where some tools declare that they need the login, the others don't need it.
    declared = any(other.needs(its) for other in survey.tools)
    is_last = survey.calls[-1][1] is its
    return "but logging in comes first" if not declared and (is_last or inside(tool, its)) else None


def _is_asked_for_later(pair: Pair, survey: Survey) -> bool:
    """Whether the late step is a look-up that the request wants, and wants after this step."""
    if not survey.asks:
        return False
    at = survey.ask_of[pair.late.id]
    wanted = act_of(survey.asks[at]).looks or not survey.reads(pair.late_tool)
    return wanted and at > survey.ask_of[pair.step.id]


def _feeds(pair: Pair, survey: Survey) -> str | None:
    step, tool, _, its = pair
    if _is_asked_for_later(pair, survey) or not (survey.reads(its) or tool.required):
        return None
    given = [name for name in tool.required or tool.properties if provides(its, name, tool, survey)]
    fed = [name for name in unprovided(given, step, tool, survey) if name not in its.required]
    return f"whose result it needs for ‘{fed[0]}’" if fed else None


def _life_cycle(pair: Pair, survey: Survey) -> str | None:
    """A thing is made, then changed, then removed or handed in."""
    step, tool, late, its = pair
    own, other = survey.act(tool), survey.act(its)
    if not (survey.changes(tool) and survey.changes(its)) or _is_asked_for_later(pair, survey):
        return None
    if own.family == "book" and other.family == "create" and other.topic & CART:
        return "which fills the cart that it orders"
    if own.family == "remove" and other.verb in ("copy", "backup") and own.topic & other.topic:
        gone = [fact.value for fact in survey.facts(survey.spelled[step.id])]
        first_named = [fact.value for fact in survey.facts(survey.spelled[late.id])][:1]
        return "which copies what it removes" if set(gone) & set(first_named) else None
    first, second = _STAGES.get(other.family or ""), _STAGES.get(own.family or "")
    if first is None or second is None or first >= second or not own.topic & other.topic:
        return None
    # Removing the old one and then making a new one is a way to change it.
    if (
        (first, second) == (_MADE, _REMOVED)
        or re.search(r"(?i)\b(?:existing|old|original)\b", step.text)
        or any(not survey.holds(survey.spelled[late.id], fact.value) for fact in survey.facts(step.text))
    ):
        return None
    return "which makes what it changes" if first == _MADE else "which changes what it removes"


def _early_conclusion(pair: Pair, survey: Survey) -> str | None:
    """Comparing or analysing before the figures are in."""
    step, tool, late, its = pair
    thinks = "think" in (survey.act(tool).family, act_of(step.text).family)
    fetches = "think" not in (survey.act(its).family, act_of(late.text).family) and not survey.changes(its)
    if thinks and fetches and survey.act(tool).topic & survey.act(its).topic:
        return None if _is_asked_for_later(pair, survey) else "which fetches what it works on"
    return None


def _useless_look_up(pair: Pair, survey: Survey) -> str | None:
    """A look-up that nobody asked for, and that nothing after it can use, was meant for this step."""
    step, tool, late, its = pair
    if not (survey.changes(tool) and survey.reads(its) and _related(tool, its, survey)):
        return None
    if not re.search(r"(?i)availab", late.text):
        if _CONFIRMS.search(late.text) or (survey.asks and act_of(survey.own_ask(late)).looks):
            return None
    elif _is_asked_for_later(pair, survey):
        return None
    likeness = survey.similarity.between(late.text, step.text)
    for each, other in survey.calls:
        if survey.place[each.id] > survey.place[late.id] and survey.changes(other):
            as_likely = survey.similarity.between(late.text, each.text) >= likeness - _NEARLY
            has_own = any(survey.tool(before) is its for before in survey.earlier(step))
            if (as_likely or has_own) and _related(other, its, survey):
                return None
    open_names = [name for name in tool.required or tool.properties if name not in step.arguments]
    searching = (
        survey.act(its).verb in ("search", "find", "query", "look", "lookup") or "availab" in late.text
    )
    if any(searching or not is_stated(name, tool, step, survey) for name in open_names):
        return "a look-up that is of no use once this step is done"
    return None


def _early_confirmation(pair: Pair, survey: Survey) -> str | None:
    """A look at "the changed booking" before the step that changes it."""
    step, tool, _, its = pair
    if not (survey.reads(tool) and survey.changes(its) and survey.act(tool).topic & survey.act(its).topic):
        return None
    for word in re.findall(r"\b(?:\w+ed\b|\w+(?= status))", step.text.lower()):
        verbs = {verb_in(word), survey.act(its).verb}
        if (len(verbs) == 1 or verbs <= _AMENDING) and word not in survey.told.lower():
            return "whose outcome it checks"
    return None


def _asked_order(pair: Pair, survey: Survey) -> str | None:
    step, tool, late, its = pair
    second, first = _clear_ask(step, tool, survey), _clear_ask(late, its, survey)
    if first is None or second is None or second <= first:
        return None
    if any(survey.ask_of[other.id] == first and survey.tool(other) is its for other in survey.earlier(step)):
        return None
    repeated = any(other is tool and survey.place[s.id] > survey.place[late.id] for s, other in survey.calls)
    if repeated:
        return None
    before, after = survey.asks[first][-30:], survey.asks[second][-30:]
    request = " ".join(survey.request.split())
    stretch = request[request.find(before) + len(before) : request.rfind(after) + len(after)]
    if _BACKWARDS.search(stretch):
        return None
    linked = _POINTS_BACK.search(survey.asks[second]) or (tool is not its and _related(tool, its, survey))
    # Look-ups often serve several asks, so their order counts only where each restates its own.
    fits = (survey.serves(step, survey.asks[second]), survey.serves(late, survey.asks[first]))
    is_clear = min(fits) >= _RESTATES or not survey.reads(tool) or (linked and not survey.reads(its))
    if _THEN.search(stretch) or (is_clear and (linked or tool is not its)):
        return "but the request has them the other way round"
    return None


def _clear_ask(step: Step, tool: ToolSpec, survey: Survey) -> int | None:
    """The place of the ask that a step carries out, where that is clear."""
    if len(survey.asks) < 2:
        return None
    at, act = survey.ask_of[step.id], survey.act(tool)
    if act.changes and sum(survey.act(other).family == act.family for _, other in survey.calls) == 1:
        alike = [place for place, ask in enumerate(survey.asks) if act_of(ask).family == act.family]
        if alike and at not in alike:
            return max(alike, key=lambda place: survey.serves(step, survey.asks[place]))
    stated = [fact.value for fact in survey.facts(step.text) if survey.holds(survey.request, fact.value)]
    says_it = act_of(survey.asks[at]).verb == act.verb and re.search(r"\b(?:it|them)$", survey.asks[at])
    if stated and not says_it and not any(survey.holds(survey.asks[at], value) for value in stated):
        return None
    score = survey.serves(step, survey.asks[at])
    floor = FITS - 0.1 if survey.similarity.by_meaning else 0.2
    # A look-up on the way to an effect may stand anywhere before it.
    if opposed(act_of(survey.asks[at]), act) or score < floor:
        return None
    if score < max(survey.serves(rival, survey.asks[at]) for rival, _ in survey.calls) - 0.15:
        return None
    if act_of(survey.asks[at]).family == act.family:
        return at
    others = (survey.serves(step, ask) for place, ask in enumerate(survey.asks) if place != at)
    return at if score - max(others) >= _CLEARLY else None
