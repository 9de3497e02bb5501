"""The things that a request asks for, each with the statements around it and its condition."""

import re
from dataclasses import dataclass, replace
from datetime import date

from ropeteam.planning.clauses import split_request, without_lead_in
from ropeteam.planning.verbs import FAMILY, LOOKING, base_verb
from ropeteam.values.dates import find_dates
from ropeteam.values.offers import codes_in, quantities_in
from ropeteam.values.times import times_in
from ropeteam.values.words import stems

_QUESTION = re.compile(
    r"(?i)(?:what|which|who|where|when|how|why|whether|is|are|does|do|did|has|have|will)\b|let \w+ know\b"
)
_LOOKS_OR_ACTS = re.compile(
    r"(?i)(?:get|give|obtain) (?!(?:me |us )?(?:the|my|our|all|its|their)\b)"
    r"|(?:convert|choose|select|pick)\b"
    r"|get .{1,40}? (?:out|over|round|back|done|fixed|repaired|booked|moved|cancell?ed|paid|sent)\b"
    r"|sort .*\bout\b"
)
_REMOVES = re.compile(
    r"(?i)(?:get rid of|scrap|ditch|bin|kill|axe|(?:call|turn|switch|take) (?:\S+ ){0,4}?off)\b"
)
_NOT_WANTED = re.compile(r"(?i)\bno (?:more|longer)\b|(?:\bnot|n['’]t) (?:be )?(?:need|want)|\bany ?more\b")
_MAY_I = re.compile(r"(?i)^(?:can|could|may) (?:i|we) (?:please )?(?=\w)")
_DASH = re.compile(r" ?(?: - |–|—) ?(?=([a-z]+) )")
_OPENING_CONDITION = re.compile(
    r"(?i)(?:only )?(?P<word>if|unless|in case) (?P<test>.+?),(?: then)? (?P<order>\D.*)"
)
_CLOSING_CONDITION = re.compile(
    r"(?i)(?P<order>\S+ .+?),? (?:but )?(?:only )?(?P<word>if|unless) (?P<test>.+)"
)
_POLITE_CONDITION = re.compile(r"(?i)(?:possible|you (?:can|could|would)|necessary|needed|any)\b")
_OTHERWISE = re.compile(r"(?i)(?:otherwise|else|if not),? (.+)")
_BACK_REFERENCE = re.compile(r"(?i)\b(?:it|its|them|their|that|those|her|him|one|there|same)\b")
_NAME = re.compile(
    r"(?<=[\w,] )(?!I\b|[AP]M\b)[A-Z][\w-]+|\"[^\"]+\"|“[^”]+”|\S+@\S+|\b[\w-]{2,}\.[a-z]{2,4}\b"
)
_SECRET = re.compile(r"(?i)\b(?:password|passcode|pw|pin|token)\b")


@dataclass(frozen=True)
class Ask:
    text: str
    before: tuple[str, ...] = ()
    """The statements between the previous ask and this one, nearest first."""
    after: tuple[str, ...] = ()
    """What follows it and asks for nothing new."""
    condition: str = ""
    negated: bool = False
    """Whether it is to be done when the condition is false."""

    @property
    def details(self) -> tuple[str, ...]:
        return (*filter(None, [self.condition]), *self.after, *self.before)

    @property
    def words(self) -> str:
        return "\n".join([self.text, *self.details])

    @property
    def family(self) -> str | None:
        """The family of its verb. "Get me a ticket" has none, since it may look or buy."""
        verb = self.text.split()[0].lower()
        if _REMOVES.match(self.text) or (verb not in FAMILY and _NOT_WANTED.search(self.text)):
            return "remove"
        if _QUESTION.match(self.text):
            return "read"
        if re.match(r"(?i)(?:log|sign) ?in\b", self.text):
            return "login"
        return None if _LOOKS_OR_ACTS.match(self.text) else FAMILY.get(_order(verb) or "")

    @property
    def only_looks(self) -> bool:
        return self.family in LOOKING

    @property
    def refers_back(self) -> bool:
        return bool(_BACK_REFERENCE.search(self.text))


def asks_of(request: str) -> list[Ask]:
    request = re.sub(r"[^\S\n]+", " ", request)
    request = _DASH.sub(lambda dash: "; " if dash[1] in FAMILY else dash[0], request)
    asks: list[Ask] = []
    end = 0
    for clause in split_request(request):
        start = request.find(clause[-40:], end)
        before: tuple[str, ...] = ()
        if start >= 0:
            stop = start + len(clause[-40:])
            before, end = _statements(request[end : max(stop - len(clause), end)])[::-1], stop
        asks.append(_conditional(Ask(_MAY_I.sub("", clause), before), asks[-1] if asks else None))
    if not asks:
        return []
    asks[-1] = replace(asks[-1], after=_statements(request[end:]))
    login, *others = asks
    if not others and login.family == "login" and (login.before or login.after):
        # Nobody wants only to log in, so the statements are the ask.
        return [Ask(login.text), Ask(". ".join([*reversed(login.before), *login.after]))]
    return asks


def values_in(text: str, today: date) -> set[object]:
    """The particular things that a text names: numbers, dates, times, codes, names and quotations."""
    days = list(find_dates(text, today))
    names = (
        name[0] for name in _NAME.finditer(text) if not any(d.start <= name.start() < d.end for d in days)
    )
    quantities = quantities_in(text, today)
    codes = {code[0] for code in codes_in(text, today)} - set(map(str, quantities))
    return {
        *map(float, quantities),
        *(day.value for day in days),
        *times_in(text),
        *codes,
        *names,
    }


def _order(word: str) -> str | None:
    """The verb, unless it tells of the past: "sold the fridge" orders no sale."""
    verb = base_verb(word)
    return verb if verb == word or word.endswith("ing") else None


def _statements(text: str) -> tuple[str, ...]:
    """A line that holds a secret stays in the request, and is not copied into steps."""
    sentences = (without_lead_in(part.strip(" ,.;:?!")) for part in re.split(r"(?<=[.!?])\s+|\n", text))
    trimmed = (re.sub(r"(?i)[,:]?(?: (?:and|so|then|but|please|can you))*$", "", each) for each in sentences)
    said = (each for each in trimmed if len(stems(each)) > 1 or re.search(r"\d", each))
    return tuple(each for each in said if not _SECRET.search(each))


def _conditional(ask: Ask, previous: Ask | None) -> Ask:
    if (otherwise := _OTHERWISE.match(ask.text)) and previous and previous.condition:
        order = without_lead_in(otherwise[1]) or otherwise[1]
        return replace(ask, text=order, condition=previous.condition, negated=not previous.negated)
    found = _OPENING_CONDITION.match(ask.text)
    if not found and not ask.only_looks and not re.search(r"[\"“]", ask.text):
        found = _CLOSING_CONDITION.match(ask.text)
    if not found or _POLITE_CONDITION.match(found["test"]):
        return ask
    conditional = replace(ask, text=without_lead_in(found["order"]) or found["order"])
    if conditional.only_looks and previous is None:
        return replace(conditional, before=(found["test"], *ask.before))
    return replace(conditional, condition=found["test"], negated=found["word"].lower() == "unless")
