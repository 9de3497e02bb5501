"""What people say, in English, that they can do and would like to do."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ropeteam.group.delegation.skills import known_skills_in

_LONGEST_MESSAGE = 4_000
_MOST_CLAIMS = 8
_LONGEST_SKILL_WORDS = 3

_AM = r"(?:'m| am)"
_HAVE = r"(?:'ve| have)"
_VERY = r"(?: (?:also|really|very|pretty|quite|fairly|so|too|that|actually|honestly|rather|just|still))*"
_AT = r"(?:at|with|in|on)"
_DO = r"(?:do|handle|take on|take care of|take|work on|help with|look after|cover)"
_USED = r"(?:used|done|tried|touched|written|built|run|organi[sz]ed|worked (?:with|in|on|as an?))"
_YEARS = r"(?:(?:\S+ ){1,3}?years?'? |a lot of |lots of |plenty of )"

Meaning = float | Literal["wants", "avoids"]

# What follows "I", what it means, and whether any words may follow or only a skill that is in the tree.
_CUES: list[tuple[str, Meaning, bool]] = [
    (rf"(?:'d| would) (?:rather|prefer) not(?: to)?(?: {_DO})?", "avoids", False),
    (rf"{_VERY} (?:don't|do not) (?:want|like) to {_DO}", "avoids", False),
    (rf"{_VERY} (?:hate|dislike|don't enjoy) (?:doing|working (?:on|with))", "avoids", False),
    (rf"(?:'d| would){_VERY} (?:like|love|prefer) to (?:{_DO}|learn)", "wants", False),
    (rf"{_VERY} (?:want to (?:{_DO}|learn)|enjoy|love doing)", "wants", False),
    (rf"{_AM}{_VERY} (?:happy|keen|glad) to {_DO}", "wants", False),
    (
        rf"{_AM}{_VERY} (?:(?:not|no){_VERY} (?:good|great)|bad|terrible|hopeless|useless|awful) {_AT}",
        0.1,
        True,
    ),
    (rf"{_AM} not{_VERY} (?:familiar|comfortable|experienced) {_AT}", 0.1, False),
    (rf"(?:{_HAVE} never| never| haven't) {_USED}", 0.05, False),
    (rf" (?:have no|don't have any) experience (?:{_AT}|of)", 0.05, True),
    (r" (?:know nothing about|(?:don't|do not)(?: really)? (?:know|speak)(?: any| much)?)", 0.1, False),
    (rf" (?:can't|cannot)(?= \w+(?: at all)?$)|{_AM} (?:no|not an?|not much of an?)", 0.1, False),
    (rf"{_AM}{_VERY} (?:a beginner {_AT}|new to|learning|rusty {_AT})", 0.3, False),
    (r"(?: only)? (?:know|speak) (?:a (?:little|bit)(?: of)?|some|basic)", 0.45, False),
    (rf"{_AM}{_VERY} (?:an? )?(?:expert|great|excellent|fluent|specialist) {_AT}", 0.9, True),
    (rf"{_AM}{_VERY} good (?:with|on)", 0.8, False),
    (rf"{_AM}{_VERY} (?:good|skilled|experienced|strong|proficient|handy) {_AT}", 0.8, True),
    (rf"{_AM}{_VERY} (?:okay|ok|decent|comfortable|familiar|not bad) {_AT}", 0.6, False),
    (rf"{_HAVE}(?: got)? {_YEARS}(?:of )?(?:experience (?:{_AT}|of|as an?))?", 0.9, False),
    (rf"{_HAVE}(?: got| some)? (?:experience|a background|a degree) (?:{_AT}|of|as an?)", 0.75, True),
    (rf"{_HAVE} been (?:doing|using|writing|building|working (?:with|in|on|as an?))", 0.8, False),
    (rf"(?:{_AM}| work as| worked as| used to be| was) an?", 0.85, False),
    (rf"{_VERY} (?:know|speak|studied|teach|work in|code in|speciali[sz]e in)|{_HAVE} {_USED}", 0.75, False),
    (rf"{_VERY} can(?: {_DO})?(?= )", 0.65, False),
]
_PATTERNS = [
    (re.compile(rf"\bI(?:{cue}) ?\b(.+)", re.IGNORECASE), meaning, is_open) for cue, meaning, is_open in _CUES
]
_CLAUSE_END = re.compile(
    r"[.!;]+(?:\s+|$)|\n|(?<=\?)|,? \b(?:but|though|so|because)\b|(?:,| and) (?=(?:I|we)\b)", re.I
)
_NOT_ASSERTED = re.compile(r'(?i)\b(?:if|wish|unless|suppose|whether|said|says|don\'t think)\b|["“]')
_OBJECT_END = re.compile(
    r"(?i)\s+(?:for|since|at|in|when|if|from|before|too|as|myself|which|that|who|is|are|will|not)\b.*"
)
_LEAD_IN = re.compile(r"(?i)^(?:(?:the|a|an|some|all|both|doing|lots? of|a lot of)\s+)+")
_ABOUT_OTHERS = re.compile(
    r"(?i)\b(?:is|are|was|has|does|will|would|should|needs?|we|you|they|he|she|who|what|how|why|fan|see|ask)\b"
)
_PRONOUNS = re.compile(
    r"(?i)\b(?:it|that|this|these|those|them|anything|everything|stuff|things?|either|all|option)\b"
)


class Claim(NamedTuple):
    skill: str
    meaning: Meaning
    """A level, or a wish."""
    quote: str


def claims_in(message: str) -> list[Claim]:
    """Only what the speaker states about themselves: no question, supposition or report of others' words."""
    claims: dict[tuple[str, bool], Claim] = {}
    text = re.sub(r"[^\S\n]+", " ", message[:_LONGEST_MESSAGE].replace("’", "'"))
    for clause in map(str.strip, _CLAUSE_END.split(text)):
        if clause.endswith("?"):
            continue
        for pattern, meaning, is_open in _PATTERNS:
            if (found := pattern.search(clause)) and not _NOT_ASSERTED.search(clause[: found.start()]):
                for skill in _skills_in(found[1], is_open):
                    claims[skill.casefold(), isinstance(meaning, str)] = Claim(skill, meaning, clause[:200])
                break
    return list(claims.values())[:_MOST_CLAIMS]


def _skills_in(rest: str, is_open: bool) -> Iterator[str]:
    if _ABOUT_OTHERS.search(rest) and not is_open:
        return
    for item in re.split(r",|\s(?:and|or|&)\s", _OBJECT_END.sub("", rest)):
        phrase = _LEAD_IN.sub("", item.strip()).removesuffix(" experience")
        is_short = 0 < len(phrase.split()) <= _LONGEST_SKILL_WORDS and len(phrase) <= 60
        if is_open and is_short and not _PRONOUNS.search(phrase):
            yield phrase
        else:
            yield from known_skills_in(" ".join(phrase.split()[: _LONGEST_SKILL_WORDS + 1]))
