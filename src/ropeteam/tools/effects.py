"""Telling whether a tool reads, writes or does something irreversible.

A description can make a name stricter, or settle a name that has no verb. It never makes one milder.
"""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Literal

from ropeteam.text.matching import singular
from ropeteam.text.words import name_words
from ropeteam.tools import effect_words as english
from ropeteam.values.shapes import Schema, plain
from ropeteam.values.tool import Effect

_Sign = Literal["read", "write", "doubt", "irreversible"]
_MILDEST_FIRST: tuple[_Sign | None, ...] = (None, "read", "write", "doubt", "irreversible")

_READING = english.READ_VERBS | english.READ_NOUN_VERBS
_VERBS = _READING | english.CHANGING_VERBS
_SURELY_CHANGING = english.CHANGING_VERBS - english.NOUNS_WHEN_READ
_LONGEST_DESCRIPTION = 2_000
_SENTENCE_END = re.compile(r"[.!?;:]\s+|\n\s*[\n*-]")
_CLAUSE_START = re.compile(r",|\b(?:and|or|then|also|but|will|can)\b", re.IGNORECASE)
_NEGATED = re.compile(r"\b(?:not|never|without|cannot|no|\w+n't)\b.*", re.IGNORECASE | re.DOTALL)
_FILLER = re.compile(
    r"^\W*(?:(?:use )?(?:this|a|the)? ?(?:tools?|function)(?: to| that| for)?\b|use (?:this|it) to\b|it\b"
    r"|(?-i:[A-Z]{2,} [A-Z]{2,}\b.*)|(?!apply|reply)\w+ly\b)",
    re.IGNORECASE,
)
_PROMISE = re.compile(r"(?:it|this(?: tool| function)?) (?:also )?will\b", re.IGNORECASE)
_FOR_GOOD = re.compile(r"\b(?:permanently|irreversibl[ey]|can(?:not|'t) be undone)\b", re.IGNORECASE)
_STARTS_A_JOB = re.compile(r"\bwaits (?:for|until) [\w ]{1,40}\b(?:complete|finish)", re.IGNORECASE)
_FREE_SQL = re.compile(r"\b(?:sql|cypher|graphql|arbitrary)\b", re.IGNORECASE)
_ONLY_READS = re.compile(r"read.?only|\bselect\b", re.IGNORECASE)


def infer_effect(name: str, description: str = "", parameters: Schema | None = None) -> Effect:
    """The effect that a tool's name, description and parameters suggest; `irreversible` when in doubt."""
    sign = _sign(name, description)
    takes_statements = not description and any(
        map(_FREE_SQL.search, (parameters or {}).get("properties") or ())
    )
    can_change = takes_statements or (parameters and _can_be_told_to_change(parameters))
    if sign == "doubt" or (sign == "read" and can_change):
        return "irreversible"
    return sign


def judge_effect(
    name: str,
    description: str,
    parameters: Schema | None = None,
    *,
    read_only: bool | None,
    destructive: bool | None,
    trusted: bool,
) -> tuple[Effect, Literal["hinted", "inferred"]]:
    """An MCP tool's effect, given its `readOnlyHint` and `destructiveHint`.

    It is `hinted` only where a trusted server's hints say all of it.
    """
    inferred = infer_effect(name, description, parameters)
    hinted: Effect
    if read_only:
        hinted = "read"
    elif destructive:
        hinted = "irreversible"
    elif read_only is None and (destructive is None or inferred == "read"):
        return inferred, "inferred"
    elif destructive is None:
        # The server has said that it changes something, and not how much.
        return ("write" if inferred == "write" else "irreversible"), "inferred"
    elif _sign(name, description) == "irreversible":
        # To MCP a payment or a message is merely "additive".
        return "irreversible", "inferred"
    else:
        hinted = "write"
    if trusted:
        return hinted, "hinted"
    return max(hinted, inferred, key=_MILDEST_FIRST.index), "inferred"


def _can_be_told_to_change(parameters: Schema) -> bool:
    """Whether it has a switch such as `mark_as_read`, or an `action` with a choice such as `delete`."""
    for name, part in plain(parameters, parameters).get("properties", {}).items():
        shape, words = plain(part, parameters), name_words(name)
        orders = [words] if shape.get("type") == "boolean" else []
        if words and words[-1] in english.ACTION_PARAMETERS and isinstance(shape.get("enum"), list):
            orders = [name_words(str(choice)) for choice in shape["enum"]]
        if any(order and order[0] in _SURELY_CHANGING - english.OPEN_ENDED_VERBS for order in orders):
            return True
    return False


def _sign(name: str, description: str) -> _Sign:
    description = description[:_LONGEST_DESCRIPTION]
    opening, later = _described(description)
    *prefixes, last = re.split(r"[./:]|__", name.strip("_"))
    words = _phrased(name_words(last))
    signs = [_verb_sign(word) for word in name_words(name) if word in english.ALWAYS_VERBS]
    clauses = [
        list(group) for joint, group in groupby(words, {"and", "or", "then"}.__contains__) if not joint
    ]
    named = [_clause_sign(clause, opening, is_first=not place) for place, clause in enumerate(clauses)]
    if opening == "read" and _names_what_it_lists(words, description):
        named = ["read"]
    elif not any(named):
        named = [_verbless_sign(_phrased(name_words(name)) if prefixes else words, opening)]
    sign = _strictest(*signs, *named, later, None if opening == "doubt" else opening) or "doubt"
    is_query = next((word for word in words if word in _VERBS), None) == "query"
    takes_statements = is_query and _FREE_SQL.search(description) and not _ONLY_READS.search(description)
    if takes_statements or (sign == "read" and _STARTS_A_JOB.search(description)):
        return _strictest(sign, "doubt") or "doubt"
    return "irreversible" if sign != "read" and _FOR_GOOD.search(description) else sign


def _clause_sign(words: list[str], opening: _Sign | None, *, is_first: bool) -> _Sign | None:
    """What the first verb says. Words before it are a prefix, such as a product's name."""
    place = next((place for place, word in enumerate(words) if word in _VERBS), None)
    if place is None:
        if any(_only_reads(words[start:]) for start in range(len(words))):
            return "read"
        # In `list_and_frobnicate` the unknown word is a verb; in `list_users_and_teams` it is not.
        return None if is_first or _is_noun(words[0]) else "doubt"
    verb, rest = words[place], words[place + 1 :]
    if verb in english.OFTEN_NOUNS and rest:
        if rest[0] in english.READ_VERBS or rest[-1] in english.READ_VERBS:
            return "read"
        asks_for_facts = {rest[0], rest[-1]} & english.READ_NOUN_VERBS or _is_fact(rest[-1])
        if asks_for_facts and rest[-1] != "balance":
            if opening == "read" or (opening is None and rest[-1] in ("status", "history", "details")):
                return "read"
            return _strictest("doubt", _verb_sign(verb, rest))
        if rest[-1] in english.CHANGING_VERBS - english.OFTEN_NOUNS:
            return _strictest(_verb_sign(verb, rest), _verb_sign(rest[-1], [verb]))
    if verb not in _READING:
        return _verb_sign(verb, rest or words[:place])
    return "doubt" if _may_change(words[:place], verb, rest, opening) else "read"


def _may_change(prefix: list[str], verb: str, rest: list[str], opening: _Sign | None) -> bool:
    """Whether a name whose first known verb reads may yet do more."""
    if rest and (rest[-1] in _SURELY_CHANGING or rest[-1] in english.CHANGES_WITH.get(verb, ())):
        return True
    if opening == "read":
        return False
    if _SURELY_CHANGING.intersection(rest) and not _is_fact(rest[-1]):
        return True  # `find_update_user`, but not `get_sync_status`.
    if verb not in english.READ_NOUN_VERBS:
        return False
    if rest and rest[-1] in english.CHANGING_VERBS - english.OFTEN_NOUNS:
        return True
    # The prefix may be a verb that the lists lack: `warm_search_cache`, but not `slack_list_channels`.
    return not all(map(_is_noun, prefix)) and not (rest and _is_noun(rest[-1]))


def _names_what_it_lists(words: list[str], description: str) -> bool:
    """Whether a name's one verb is a noun, as `git_branch` is with "List Git branches"."""
    opening = next(_clauses(description))[2]
    return (
        [word for word in words if word in _VERBS] == words[-1:]
        and not set(words[-1:]) - (english.OFTEN_NOUNS & english.WRITE_VERBS)
        and _base_form(opening[0]) in _READING
        and any(word not in words and _base_form(word) in words[-1:] for word in _object(opening))
    )


def _verbless_sign(words: list[str], opening: _Sign | None) -> _Sign:
    if len(words) > 1 and words[0] in english.REPORTING_VERBS and not _is_fact(words[-1]):
        return "doubt"  # `report_user` tells someone, whereas `report_status` only says.
    if words and words[0] in english.CHANGING_VERBS - english.OFTEN_NOUNS:
        return _verb_sign(words[0])
    if opening:
        return opening
    return "read" if any(map(_is_fact, words)) and all(map(_is_noun, words)) else "doubt"


def _verb_sign(verb: str, objects: list[str] | None = None) -> _Sign:
    if verb in english.IRREVERSIBLE_VERBS:
        return "irreversible"
    nouns = {word.removesuffix("s") for word in objects or ()}
    makes = verb in english.CREATING_VERBS or verb in english.OPEN_ENDED_VERBS
    if (makes and nouns & english.OUTGOING_NOUNS and "draft" not in nouns) or nouns & {"money", "fund"}:
        return "irreversible"
    return "write" if verb in english.WRITE_VERBS else "doubt"


def _described(description: str) -> tuple[_Sign | None, _Sign | None]:
    """What the description's opening verb says, and the strictest change that a later clause admits."""
    opening: _Sign | None = None
    later: _Sign | None = None
    for sentence, clause, words, is_promised in _clauses(description):
        verb = _base_form(words[0])
        if sentence == clause == 0:
            opening = _opening_sign([verb, *words[1:]])
        elif verb in english.CHANGING_VERBS:
            # After the first sentence, a bare verb is advice to the reader: "Create a project first."
            is_said_of_tool = sentence == 0 or verb != words[0] or is_promised
            if is_said_of_tool and _is_used_as_verb(words, joins_a_read=sentence == 0 and opening == "read"):
                later = _strictest(later, _verb_sign(verb))
    return opening, later


def _opening_sign(words: list[str]) -> _Sign | None:
    verb, thing = words[0], _object(words)
    if verb in english.REPORTING_VERBS:
        return "doubt" if english.CHANGED.intersection(thing) else "read"
    if verb == "list" and thing and (thing[0] in ("a", "an") or {"sale", "rent", "auction"} & set(words)):
        holds_others = _is_plural(thing[-1]) or _is_fact(thing[-1]) or thing[-1] in english.CONTAINERS
        return "read" if holds_others else "write"
    if verb in _READING:
        return "write" if thing and thing[-1] in english.CHANGES_WITH.get(verb, ()) else "read"
    if _only_reads(words):
        return "read"
    if verb in english.CHANGING_VERBS and not (verb in english.OFTEN_NOUNS and _is_label(words)):
        return _verb_sign(verb, words[1:3])
    return None


def _is_used_as_verb(words: list[str], *, joins_a_read: bool) -> bool:
    """Whether a later clause opens with a deed, as in "and update it", and not a thing: "and tags"."""
    verb, thing = _base_form(words[0]), _object(words)
    has_object = bool(thing) and thing[0] in english.DETERMINERS
    if verb in english.OPEN_ENDED_VERBS:
        return joins_a_read and verb != "use" and (has_object or (bool(thing) and verb in _SURELY_CHANGING))
    if has_object or verb in english.ALWAYS_VERBS:
        return True
    return verb in _SURELY_CHANGING and (bool(thing) or (joins_a_read and verb == words[0]))


def _only_reads(words: list[str]) -> bool:
    thing = _object(words)
    return bool(thing) and singular(thing[-1]) in english.READS_WITH.get(singular(words[0]), ())


def _object(words: list[str]) -> list[str]:
    """The words that follow the first, up to a preposition. The last of them is what is acted on."""
    return list(takewhile(lambda word: word not in english.LINKS, words[1:]))


def _clauses(description: str) -> Iterator[tuple[int, int, list[str], bool]]:
    """Each clause's sentence, place and words, and whether its sentence opens as "It will" does."""
    for sentence_place, sentence in enumerate(_SENTENCE_END.split(description.strip())):
        for place, clause in enumerate(_CLAUSE_START.split(_NEGATED.sub("", sentence))):
            # Underscores stay, so that another tool's name is not taken for a verb.
            if words := _phrased(re.findall(r"\w+", _FILLER.sub("", clause).lower())):
                yield sentence_place, place, words, bool(_PROMISE.match(sentence))


def _phrased(words: list[str]) -> list[str]:
    joined: list[str] = []
    for word in words:
        if joined and (phrase := english.PHRASAL_VERBS.get((_base_form(joined[-1]), word))):
            joined[-1] = phrase
        else:
            joined.append(word)
    return joined


def _base_form(word: str) -> str:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
    return next((form for form in forms if form in _VERBS or form in english.REPORTING_VERBS), word)


def _is_label(words: list[str]) -> bool:
    """Whether an opening such as "Order history of a customer" names a thing and orders nothing."""
    return len(words) > 1 and _is_fact(words[1]) and words[1] != "balance"


def _is_fact(word: str) -> bool:
    return word in english.FACT_NOUNS or word.removesuffix("s") in english.FACT_NOUNS


def _is_noun(word: str) -> bool:
    return _is_plural(word) or word in english.PLAIN_NOUNS


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith("ss") and _base_form(word) not in english.ALWAYS_VERBS


def _strictest(*signs: _Sign | None) -> _Sign | None:
    return max(signs, key=_MILDEST_FIRST.index)
