"""An effect that nobody asked for."""

import re
from collections.abc import Iterator

from ropeteam.planning.checks.acts import act_of, topic_of, verbs_in
from ropeteam.planning.checks.fixes import dependants, removal
from ropeteam.planning.checks.similarity import FITS, opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.planning.clauses import split_request
from ropeteam.planning.verbs import FAMILY
from ropeteam.values.finding import Finding
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

_FORBIDDEN = re.compile(
    r"\b(?:do not|don['’]t|never|without|no need to)\s+(?!forget)([^.,;!\n]{1,200})", re.I
)
_GRAVE = ("pay", "send", "remove", "book")
_RELATED = 0.3


def unasked_effects(survey: Survey) -> Iterator[Finding]:
    if not survey.asks:
        return
    allowed = _FORBIDDEN.sub("", survey.told)
    asks = [*survey.asks, *(ask for said in survey.said for ask in split_request(_FORBIDDEN.sub("", said)))]
    effects = [(step, tool) for step, tool in survey.calls if survey.changes(tool)]
    asked = [step for step, tool in effects if _is_asked(step, tool, asks, allowed, survey)]
    for step, tool in effects:
        if step.id in survey.finished or step in asked:
            continue
        if _is_forbidden(step, tool, survey):
            message = f"It calls {tool.name}, which the request says not to do."
        elif _prepares(step, tool, asked, survey):
            continue
        else:
            message = f"Nobody asked to {survey.quote(step.text)}, and {tool.name} changes something."
        yield Finding(kind="unasked_effect", step=step.id, message=message, fix=removal(step, survey))


def _is_forbidden(step: Step, tool: ToolSpec, survey: Survey) -> bool:
    """Whether the last word on it was "don't". "Don't pay more than 50" only sets a limit."""
    own = survey.act(tool)
    about = own.topic | topic_of(survey.spelled[step.id]) | topic_of("anything yet anyone")
    for text in reversed([survey.request, *survey.said]):
        acts = map(act_of, _FORBIDDEN.findall(text))
        if any(act.verb and act.verb == own.verb and act.topic <= about for act in acts):
            return True
        if own.verb in verbs_in(_FORBIDDEN.sub("", text)):
            return False
    return False


def _is_asked(step: Step, tool: ToolSpec, asks: list[str], allowed: str, survey: Survey) -> bool:
    if _is_forbidden(step, tool, survey):
        return False
    own, similarity = survey.act(tool), survey.similarity
    for ask in asks:
        act, score = act_of(ask), survey.serves(step, ask)
        same_kind = act.family == own.family or (act.verb is not None and act.verb == act_of(step.text).verb)
        if same_kind and not act.looks and (not act.topic or not similarity.by_meaning):
            return True
        if opposed(act, own) and act.verb not in ("get", "find", "give", "obtain", "provide"):
            continue
        if opposed(act, own) and own.family == "remove":
            continue
        rival = max(survey.serves(other, ask) for other, its in survey.calls if survey.changes(its))
        on_topic = bool(own.topic & topic_of(allowed)) or not own.topic
        if score >= rival:
            if score >= (_RELATED if same_kind or on_topic or act.family is None else FITS):
                return True
            if not similarity.by_meaning and not act.looks:
                return True
        elif score >= FITS and (on_topic or own.family not in _GRAVE or score >= rival - 0.1):
            if same_kind or own.family not in _GRAVE or act.family is None:
                return True
    # A request may name the deed where no clause starts with it: "see to the payment of my bill".
    mentioned = own.family in {FAMILY[verb] for verb in verbs_in(allowed)}
    named = own.verb in verbs_in(allowed)
    if mentioned and own.topic and own.topic <= topic_of(allowed) and not all(act_of(a).looks for a in asks):
        return True
    return (
        named
        and (not own.topic or bool(own.topic & topic_of(allowed)))
        and not all(act_of(a).looks for a in asks)
    )


def _prepares(step: Step, tool: ToolSpec, asked: list[Step], survey: Survey) -> bool:
    """Whether a wanted step needs this one, as a commit needs its files staged."""
    later = [(other, its) for other, its in survey.calls if survey.place[other.id] > survey.place[step.id]]
    if any({tool.name, tool.bare_name} & set(its.requires) for _, its in later):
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
