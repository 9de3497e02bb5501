"""What kind of value a parameter takes, and who could provide it."""

import re
from functools import lru_cache
from typing import Any, Literal

from ropeteam.planning.checks.acts import act_of, topic_of
from ropeteam.planning.checks.facts import Fact, Kind
from ropeteam.planning.checks.similarity import opposed
from ropeteam.planning.checks.survey import Survey
from ropeteam.planning.verbs import FAMILY
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import first_sentence, spaced, stems

Need = Literal["secret", "email", "phone", "date", "time", "id", "amount", "party", "place", "path", "other"]

_BY_NAME: dict[Need, str] = {
    "email": r"\be ?mails?(?: address(?:es)?)?$",
    "phone": r"\b(?:phone|mobile|telephone)\b",
    "id": r"(?<!currency )(?<!country )(?<!language )\b(?:ids?|number|no|code|iban|reference|sha)$",
    "date": r"\b(?:date|day|datetime|deadline|check ?in|check ?out)$",
    "time": r"\b(?:time|hour)$",
    "amount": r"\b(?:amount|price|sum)$",
    "party": r"^(?:to|recipients?|payee|receiver|beneficiary)$",
    "place": r"\b(?:city|destination|origin|address)$",
    "path": r"\b(?:path|file|filename|file name|url)$",
}
_KINDS: dict[Need, tuple[Kind, ...]] = {
    "email": ("email",),
    "phone": ("number", "code"),
    "id": ("number", "code"),
    "date": ("date",),
    "time": ("time", "date"),
    "amount": ("number",),
    "party": ("email", "name", "code", "number"),
    "place": ("name", "path", "email"),
    "path": ("path",),
}
_TAKEN_BY: dict[Kind, Need] = {"date": "date", "time": "time", "number": "amount", "path": "path"}
_VAGUE_TIME = re.compile(
    r"(?i)\b(?:day|week|month|year|morning|noon|evening|night|hour|minute|now|soon|asap|early|earliest|christmas"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\d+(?:st|nd|rd|th))|days?\b|[/.]\d|\bat \d"
)
_IMPLIED = re.compile(r"(?i)quantity|qty|count|num|guests|people|duration|minutes")
_ID_WORDS = frozenset(stems("id ids number no code reference list"))


def need_of(name: str, tool: ToolSpec) -> Need:
    schema = tool.properties.get(name, {})
    if name in tool.secrets:
        return "secret"
    if "enum" in schema or "const" in schema or schema.get("type") == "boolean":
        return "other"
    return _need(name, f"{schema.get('format', '')} {schema.get('description', '')}")


@lru_cache(maxsize=4096)
def _need(name: str, description: str) -> Need:
    need: Need = next(
        (need for need, pattern in _BY_NAME.items() if re.search(pattern, spaced(name))), "other"
    )
    if (
        need == "party"
        and re.search(r"(?i)^email |e-?mail address", description)
        and " or " not in description
    ):
        return "email"
    if need == "other" and re.search(
        r"(?i)^\W*(?:the |a )?(?:[\w'’]+ ){0,3}(?:id|number)\b(?! of)", description
    ):
        return "id"
    return need


def noun_of(name: str) -> frozenset[str]:
    """What an id is the id of: `flight_id` gives flight."""
    return topic_of(name) - _ID_WORDS


def is_stated(name: str, tool: ToolSpec, step: Step, survey: Survey) -> bool:
    """Whether people, or the step itself, may have given the value. In doubt, they have."""
    need, text = need_of(name, tool), f"{survey.told}\n{step.words}"
    schema = tool.properties.get(name, {})
    if name in step.arguments or step.for_each or "default" in schema:
        return True
    if need == "other":
        # A setting such as a temperature needs a number from somewhere. A count may be implied by "a".
        is_setting = schema.get("type") in ("number", "integer") and not _IMPLIED.search(name)
        has_number = any(fact.kind != "name" for fact in survey.facts(text))
        return has_number or not (is_setting and survey.changes(tool)) or "enum" in schema
    if need == "secret":
        named = re.search(rf"(?i)\bpass|\bpin\b|\bpwd|\bkey\b|{re.escape(spaced(name))}", survey.told)
        return bool(named or survey.said) or any(fact.kind == "code" for fact in survey.facts(step.words))
    facts = [*survey.facts(survey.told), *survey.facts(step.words)]
    facts = [fact for fact in facts if fact.kind in _KINDS[need]]
    if need == "amount":
        labels = {"card", "account", "id", "number", "invoice", "order", "in", "ending"}
        return any(fact.is_money or fact.word_before not in labels for fact in facts) or " one " in text
    if need == "phone":
        return bool(re.search(r"(?:\d[ ().-]{0,2}){5}", text))
    if need == "id":
        return any(
            _looks_like_id(f, name, tool, survey) and not _names_another(f, name, tool, survey) for f in facts
        )
    if need == "party":
        # A payee may be an account's number, but not the sum.
        sums = [value for key, value in step.arguments.items() if need_of(key, tool) == "amount"]
        facts = [f for f in facts if f.kind != "number" or f.number not in sums]
    if facts or (need in ("date", "time") and _VAGUE_TIME.search(text)):
        return True
    # A name or a place may be in lower case, so any word that isn't about the tool itself may be one.
    known = topic_of(" ".join(f"{t.name} {t.description} {' '.join(t.properties)}" for _, t in survey.calls))
    spare = re.sub(r"(?is)\b(?:saying|that says|about|with the)\b.*", "", survey.told)
    words = [
        word for word in re.findall(r"\b[^\W\d]\w*", f"{spare} {step.words}") if word.lower() not in FAMILY
    ]
    return need in ("party", "place", "path") and bool(topic_of(" ".join(words)) - known)


def _looks_like_id(fact: Fact, name: str, tool: ToolSpec, survey: Survey) -> bool:
    """Sums and counts such as "30 days" are no ids, and a short number is one only under a label."""
    if fact.is_money:
        return False
    if len(fact.value) >= 3 and not re.match(r" [a-z]+s\b(?<! is)", fact.after):
        return True
    labels = noun_of(name) | _ID_WORDS | survey.act(tool).topic
    return bool(topic_of(fact.word_before) & labels) or "#" in fact.before[-2:]


def _names_another(fact: Fact, name: str, tool: ToolSpec, survey: Survey) -> bool:
    """Whether a number is only the end of an id that a tool looks up, or is labelled as something else."""
    if re.search(r"(?i)\b(?:end(?:s|ing)(?: in| with)?|last \w+ digits(?: are)?):? $", fact.before):
        return any(re.search(r"last|end|suffix", " ".join(other.properties)) for other in survey.tools)
    if re.search(r"(?i)\bmy (?:id|phone|contact|passport)(?: card)?(?: number)?(?: is|:)? $", fact.before):
        return bool(noun_of(name) & survey.act(tool).topic)
    labels = topic_of(" ".join(fact.before.split()[-2:])) - _ID_WORDS
    own = topic_of(f"{name} {tool.properties.get(name, {}).get('description', '')}")
    return bool(noun_of(name) and labels & (survey.parameter_words - own) and not labels & own)


def takes_the_values(step: Step, tool: ToolSpec, ask: str, survey: Survey) -> bool:
    """Whether a step is an ask in other words, as adding an event is for "book a haircut at 4 PM"."""
    act, needs = act_of(ask), {need_of(name, tool) for name in tool.properties}
    if not (act.changes and survey.changes(tool)) or opposed(act, survey.act(tool)):
        return False
    wanted = {_TAKEN_BY[fact.kind] for fact in survey.facts(ask) if fact.kind in _TAKEN_BY}
    if not wanted or not wanted <= needs or survey.serves(step, ask) < survey.best_effect(ask):
        return False
    best = survey.similarity.best_tool(ask)
    return best is None or best is tool


def provides(source: ToolSpec, name: str, tool: ToolSpec, survey: Survey) -> bool:
    """Whether one tool plainly returns what a parameter of another takes."""
    need = need_of(name, tool)
    if source is tool or need == "secret":
        return False
    wanted, about = set(stems(name)), survey.act(source).topic
    noun = noun_of(name) or survey.act(tool).topic
    for field, description in fields_of(source.returns):
        has = set(stems(field))
        if has == wanted and (noun_of(name) or noun & about):
            return True
        if need == "id" and noun and noun <= has | about and (has | set(stems(description))) & _ID_WORDS:
            return True
    if fields_of(source.returns) or source.effect != "read" or name in source.properties:
        return False
    described = topic_of(first_sentence(source.description))
    if need == "email":
        return "contact" in about or ("email" in described and "addres" in described)
    return need == "id" and bool(noun) and noun <= about


def fields_of(schema: Any, depth: int = 0) -> list[tuple[str, str]]:
    """The name and description of every field in a result's schema."""
    if not isinstance(schema, dict) or depth > 4:
        return []
    properties, shared = schema.get("properties"), schema.get("$defs")
    named = properties if isinstance(properties, dict) else {}
    inner = [*named.values(), schema.get("items"), *(shared.values() if isinstance(shared, dict) else ())]
    own = [
        (name, str(part.get("description", "")))
        for name, part in named.items()
        if isinstance(part, dict) and name != "result"
    ]
    return own + [field for part in inner for field in fields_of(part, depth + 1)]
