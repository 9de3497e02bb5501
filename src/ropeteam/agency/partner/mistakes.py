"""Noticing mistakes, a partner's or the teammate's own: a wrong sum, a broken budget, a need overlooked."""

import re
from collections.abc import Iterable
from decimal import Decimal

from ropeteam.agency.partner.beliefs import Belief, beliefs_in
from ropeteam.agency.partner.kinds import DIETS, is_of_kind
from ropeteam.agency.partner.phrases import key_words, names, phrase, sentences, topic_name
from ropeteam.agency.partner.reading import Reading
from ropeteam.agency.partner.sums import is_money, spelt, sum_in
from ropeteam.agency.partner.talk import Talk
from ropeteam.values.board import Board
from ropeteam.values.numbers import find_numbers

_RULED_OUT = re.compile(
    r"^(?:no|dislikes|(?:allergic|intolerant) to|can(?:'t|not) (?:eat|have|stand|do|make it on)"
    r"|must(?:n't| not) (?:be|have|contain|use)) (.+)|^(\w+) (?:allergy|intolerance)",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"\b(?:budget|spend|afford|pay|cost)\b", re.IGNORECASE)
_CEILING = re.compile(r"\b(?:under|below|within|at most|no more than|up to|go over)\b", re.IGNORECASE)
_RATE = re.compile(r"\b(?:per|each|a (?:head|person|night|day|week|month))\b", re.IGNORECASE)
_NO_LIST = re.compile(r"\b(?:between|than|total|instead|or)\b", re.IGNORECASE)
_IN_THE_PAST = re.compile(r"\b(?:not|no|never|was|were|would have|than|next time)\b|n't", re.IGNORECASE)
_SIGNS = {"dollar": "$", "euro": "€", "pound": "£"}
_AWARE = re.compile(r"\b(?:budget|too (?:much|expensive|dear)|can't|cannot|not|over)\b", re.IGNORECASE)


def mistake_in(talk: Talk, reading: Reading) -> str:
    """What is wrong in the partner's turn, in words. Empty if nothing, or if it was said before."""
    text = talk.turn.text
    earlier = [each for each in talk.beliefs if each.message != talk.number]
    proposed = reading.option if reading.act in ("propose", "decide", "work") else ""
    need = breached(proposed, [each for each in earlier if each.kind == "need"])
    found = [
        *(f"One correction: {each}." for each in wrong_sums(text)),
        "" if budget_of(beliefs_in(text)) else _over_budget(text, earlier),
        f"That goes against what you told me earlier: {need.text}." if need else "",
        _against_a_decision(text, talk.board) if reading.act in ("remark", "work") else "",
    ]

    def unsaid(*corrections: str) -> str:
        fresh = (each for each in corrections if each and not any(each in said for said in talk.own_words))
        return " ".join(fresh)

    # Where the rules have found a mistake, the model's is most likely the same one in other words.
    return unsaid(*found) or unsaid(reading.mistake)


def wrong_sums(text: str) -> list[str]:
    sums = filter(None, map(sum_in, sentences(text)))
    return [
        f"{each.working} is {spelt(each.value)}, not {spelt(each.claimed.value)}"
        for each in sums
        if each.is_wrong and each.claimed
    ]


def with_sums_right(text: str) -> str:
    for sentence in sentences(text):
        if (found := sum_in(sentence)) and found.is_wrong and (wrong := found.claimed):
            right = _sign_of(sentence[wrong.start : wrong.end]) + spelt(found.value)
            text = text.replace(sentence, sentence[: wrong.start] + right + sentence[wrong.end :])
    return text


def breached(option: str, beliefs: Iterable[Belief]) -> Belief | None:
    """The need or dislike that rules an option out."""
    for each in beliefs:
        diet = DIETS.get(each.text.lower())
        if match := _RULED_OUT.match(f"no {diet}" if diet else each.text):
            for thing in re.split(r" or | and |, ", match[1] or match[2]):
                is_without = re.search(
                    r"\b(?:no|without|faux|fake|veg(?:an|gie|etarian))\b|free\b", option, re.IGNORECASE
                )
                if is_of_kind(option, phrase(thing.partition(" for the ")[0])) and not is_without:
                    return each
    return None


def budget_of(beliefs: Iterable[Belief]) -> Belief | None:
    """The latest need that sets a limit on money."""
    return next((each for each in reversed(list(beliefs)) if _limit_in(each) is not None), None)


def is_allowed(option: str, beliefs: list[Belief]) -> bool:
    """Whether no need or dislike rules the option out, and it is within the budget."""
    return not breached(option, beliefs) and not _over_budget(option, beliefs)


def _limit_in(belief: Belief) -> Decimal | None:
    numbers = list(find_numbers(belief.text)) if belief.kind == "need" else []
    money = [each for each in numbers if is_money(each, belief.text)]
    if _LIMIT.search(belief.text) or (money and _CEILING.search(belief.text)):
        return next((each.value for each in money or numbers), None)
    return None


def _over_budget(text: str, beliefs: list[Belief]) -> str:
    budget = budget_of(beliefs)
    limit = _limit_in(budget) if budget else None
    if budget is None or limit is None:
        return ""
    for sentence in sentences(text):
        amounts = [each.value for each in find_numbers(sentence) if is_money(each, sentence)]
        is_by_head = bool(_RATE.search(budget.text))
        if not amounts or _AWARE.search(sentence) or (is_by_head and not _RATE.search(sentence)):
            continue
        worked = None if is_by_head else sum_in(sentence)
        is_list = re.search(r"\band\b", sentence) and not _NO_LIST.search(sentence)
        cost = worked.value if worked else sum(amounts, Decimal(0)) if is_list else min(amounts)
        if cost > limit:
            spent, over, most = (_sign_of(budget.text) + spelt(each) for each in (cost, cost - limit, limit))
            return f"Careful: {spent} is {over} over your budget of {most}."
    return ""


def _sign_of(text: str) -> str:
    signs = re.findall(r"[$€£¥₹]|dollar|euro|pound", text.lower())[:1]
    return "".join(_SIGNS.get(each, each) for each in signs)


def _against_a_decision(text: str, board: Board) -> str:
    """Speaking of an option that lost as if it had won."""
    for topic in board.of_kind("topic"):
        if (decided := board.decision_on(topic.id)) and not key_words(text) & key_words(decided.text):
            for rival in board.under(topic.id, "option"):
                if names(text, rival.text) and not _IN_THE_PAST.search(text):
                    return f"We decided on {decided.text} for the {topic_name(topic.text)}, not {rival.text}."
    return ""
