"""An effect that nobody asked for."""

import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import CART, act_of, topic_of, verbs_in
from ropeteam.planning.checks.fixes import dependants, removal
from ropeteam.planning.checks.forbidden import FORBIDDEN, is_forbidden, spared_target
from ropeteam.planning.checks.lists import UNNAMED_ITEM
from ropeteam.planning.checks.parameters import takes_the_values
from ropeteam.planning.checks.similarity import FITS, opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.planning.clauses import split_request
from ropeteam.planning.verbs import FAMILY, MAKING
from ropeteam.values.finding import Finding
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced

_MANY = re.compile(r"(?i)\b(?:them|each|every\w*|all|both)\b")
_GRAVE = ("pay", "send", "remove", "book")
_OPPOSITES = (("on", "off"), ("enable", "disable"), ("buy", "sell"), ("deposit", "withdraw"))
_RELATED = 0.3
_VAGUELY = 0.2


def unasked_effects(survey: Survey) -> Iterator[Finding]:
    if not survey.asks:
        return
    allowed = FORBIDDEN.sub("", survey.told)
    asks = [*survey.asks, *(ask for said in survey.said for ask in split_request(FORBIDDEN.sub("", said)))]
    effects = [(step, tool) for step, tool in survey.calls if survey.changes(tool)]
    asked = [step for step, tool in effects if _is_asked(step, tool, asks, allowed, survey)]
    if _MANY.search(allowed):
        wanted = {tool.name for step, tool in effects if step in asked}
        asked = [
            step for step, tool in effects if tool.name in wanted and not is_forbidden(step, tool, survey)
        ]
    else:
        asked = [step for step, tool in effects if step in asked and not _is_stray(step, tool, asked, survey)]
    for step, tool in effects:
        if step.id in survey.finished or step in asked:
            continue
        if spared := spared_target(step, tool, survey):
            message = f"It acts on {survey.quote(spared.text)}, which the request says to leave out."
        elif is_forbidden(step, tool, survey):
            message = f"It calls {tool.name}, which the request says not to do."
        elif _prepares(step, tool, asked, survey):
            continue
        else:
            message = f"Nobody asked to {survey.quote(step.text)}, and {tool.name} changes something."
        yield Finding(kind="unasked_effect", step=step.id, message=message, fix=removal(step, survey))


def _is_asked(step: Step, tool: ToolSpec, asks: list[str], allowed: str, survey: Survey) -> bool:
    if is_forbidden(step, tool, survey) or _does_the_reverse(tool, allowed):
        return False
    if any(
        _answers(ask, step, tool, allowed, survey) or takes_the_values(step, tool, ask, survey)
        for ask in asks
    ):
        return True
    # A forbidden call may be more like the request than the wanted one beside it.
    if survey.act(tool).verb in verbs_in(allowed) and any(
        its is tool and spared_target(other, its, survey) for other, its in survey.calls
    ):
        return True
    if all(act_of(ask).looks for ask in asks):
        return False
    # A request may name the deed where no clause starts with it: "see to the payment of my bill".
    own, verbs, topic = survey.act(tool), verbs_in(allowed), topic_of(allowed)
    if own.topic and own.topic <= topic and own.family in {FAMILY[verb] for verb in verbs}:
        return True
    return own.verb in verbs and (not own.topic or bool(own.topic & topic))


def _does_the_reverse(tool: ToolSpec, allowed: str) -> bool:
    """Unlocking where the request says only "lock", which embeddings take for much the same."""
    named, told = set(spaced(tool.bare_name).split()), set(spaced(allowed).split())
    pairs = [
        *_OPPOSITES,
        *((word, word[2:]) for word in named | told if word[2:] in FAMILY and word[:2] == "un"),
    ]
    return any(
        own in named - told and other in told - named for pair in pairs for own, other in (pair, pair[::-1])
    )


def _is_stray(step: Step, tool: ToolSpec, asked: list[Step], survey: Survey) -> bool:
    """A second call of a wanted tool, with no value of its own from people or from a result."""
    if survey.uses[step.id] or any(not survey.changes(its) for _, its in survey.calls):
        return False

    def told(each: Step) -> list[bool]:
        return [survey.holds(survey.told, fact.value) for fact in survey.facts(survey.spelled[each.id])]

    twins = [other for other in asked if survey.tool(other) is tool and other is not step]
    asks = sum(act_of(ask).changes for ask in survey.asks)
    if len(asked) <= asks:
        return False
    if told(step) and not any(told(step)):
        return any(any(told(twin)) for twin in twins)
    return any(_copies_for_a_stranger(step, twin, survey) for twin in twins)


def _copies_for_a_stranger(step: Step, twin: Step, survey: Survey) -> bool:
    """Of "pay Ana 50", a step that pays Eve 50 as well."""
    if UNNAMED_ITEM.search(survey.own_ask(step)):
        return False
    own, theirs = (
        [survey.holds(survey.told, f.value) for f in survey.targets(each)] for each in (step, twin)
    )
    given = [f.value for f in survey.facts(survey.spelled[step.id]) if survey.holds(survey.told, f.value)]
    is_copy = all(survey.holds(survey.spelled[twin.id], value) for value in given)
    return bool(own) and not any(own) and any(theirs) and is_copy


def _answers(ask: str, step: Step, tool: ToolSpec, allowed: str, survey: Survey) -> bool:
    own, act, by_meaning = survey.act(tool), act_of(ask), survey.similarity.by_meaning
    same_deed = act.changes and (act.family == own.family or act.verb == act_of(step.text).verb)
    if same_deed and not (act.topic and by_meaning):
        return True
    # Similarity alone can't tell "delete a.txt" from "delete b.txt".
    targets = survey.targets(step)
    sends_money = {act.family, own.family} == {"pay", "send"} and "amount" in tool.properties
    sends_the_sum = sends_money and survey.holds(ask, step.arguments.get("amount", ""))
    if (sends_the_sum or (same_deed and act.verb == own.verb)) and targets and step.arguments:
        named = all(survey.holds(ask, fact.value) for fact in targets)
        if named and (not own.topic or own.topic & act.topic or targets[0].kind != "name"):
            return True
    if act.family == "book" and own.family in MAKING and own.topic & CART:
        return True
    score, on_topic = survey.serves(step, ask), not own.topic or bool(own.topic & topic_of(allowed))
    leads = score >= survey.best_effect(ask)
    if leads and (same_deed or act.family is None) and topic_of(allowed) & topic_of(survey.spelled[step.id]):
        return True
    if leads and (sends_money or (same_deed and not act_of(step.text).topic)):
        return True
    is_about = on_topic or act.topic & topic_of(survey.spelled[step.id])
    if act.family == "change" and is_about and survey.replaces and own.family in ("remove", "create", "book"):
        return True
    # "Get" and "find" a room may mean booking one.
    if opposed(act, own) and (own.family == "remove" or act.verb not in ("get", "find", "give", "provide")):
        return False
    if leads and act.family is None:
        # Of "get me to Paris", the search may be more like the request than the booking that follows it.
        kin = (other for other, its in survey.calls if survey.act(its).topic & own.topic)
        score = max([score, *(survey.serves(other, ask) for other in kin)])
    if leads:
        floor = _VAGUELY if act.family is None else _RELATED if same_deed or on_topic else FITS
        return score >= floor or not (by_meaning or act.looks)
    if own.family in _GRAVE:
        return (
            score >= FITS
            and (same_deed or act.family is None)
            and (on_topic or score >= survey.best_effect(ask) - 0.1)
        )
    return score >= FITS


def _prepares(step: Step, tool: ToolSpec, asked: list[Step], survey: Survey) -> bool:
    """Whether a wanted step needs this one, as a commit needs its files staged."""
    later = [(other, its) for other, its in survey.calls if survey.place[other.id] > survey.place[step.id]]
    if any(its.needs(tool) for _, its in later):
        return True
    if any(other in asked for other in dependants(step, survey)):
        return True
    if tool.effect != "write" or survey.act(tool).family in _GRAVE:
        return False
    cards = survey.similarity.cards
    return any(
        survey.act(tool).topic & survey.act(its).topic
        or survey.similarity.between(cards[tool.name], cards[its.name]) >= _RELATED + 0.1
        for other, its in later
        if other in asked
    )
