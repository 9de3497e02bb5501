"""What the teammate believes about a partner, each belief with its evidence."""
# ruff: noqa: E501

import hashlib
import re
from collections.abc import Iterator
from typing import Literal

from ropeteam.agency.partner.phrases import phrase, sentences
from ropeteam.values.base import Frozen

BeliefKind = Literal["goal", "need", "preference", "skill"]
SKILLED, WILLING, UNSKILLED = 0.8, 0.6, 0.1

_LONGEST_EVIDENCE = 300
_MOST_FROM_A_MESSAGE = 8
_I = r"\b(?:i|we)(?: (?:really|also|still|just|do|much|definitely|generally|usually|always))*"
_I_AM = r"\b(?:i'm|i am|im)(?: also)?"
_QUITE = r"(?: (?:very|really|quite|pretty|fairly|so|that|too|much))?"
_MAKE = r"design|build|make|plan|organi[sz]e|create|write|host|throw|find|choose|pick|launch|start|arrange"
_TRADE = r"(?:\w+ )?(?:\w{3,}(?:er|or|ist|ian)|chef|cook|nurse|architect|accountant|mechanic|analyst)\b"
# In order: of two cues that match the same words, the first one counts.
_CUES: list[tuple[BeliefKind, str, float | None, str]] = [
    ("skill", "{}", UNSKILLED, rf"{_I_AM}(?: not{_QUITE} (?:good|great)| no good|{_QUITE} (?:bad|terrible|hopeless|awful|useless)) (?:at|with) (.+)"),
    ("need", "{}", None, rf"{_I} (can(?:'t|not) (?:spend|afford|go over|pay|eat|have|stand|make it|do \w+days?)\b.*)"),
    ("skill", "{}", UNSKILLED, r"\bi (?:can(?:'t|not)(?! (?:see|decide|think|say|wait|agree|believe|tell|imagine|remember|find)\b)|don't know how to|have no experience (?:in|with|of)) (.+)"),
    ("skill", "{}", SKILLED, rf"{_I_AM}{_QUITE} (?:good|great|skilled|experienced|handy|an expert|comfortable) (?:at|with|in) (.+)"),
    ("skill", "{}", SKILLED, r"\bi(?: know how to| used to teach| teach|(?:'ve| have)(?: got)? (?:[\w']+ ){0,4}experience (?:in|with|of)|(?:'ve| have) done (?:a lot|lots|years) of) (.+)"),
    ("skill", "{}", SKILLED, r"\bi(?:'ve| have) been (\w+ing\b.*?) for (?:\w+ )?years"),
    ("skill", "{}", SKILLED, rf"(?:{_I_AM}|\bi work as|\bi used to be) an? (?!beginner|bit|little|lot)({_TRADE})"),
    ("skill", "{}", WILLING, r"\bi can (?:do |handle )?(?!see|live|agree|accept|only|spend|afford|tell|imagine|understand|go\b|not)(.+)"),
    ("goal", "{}", None, rf"(?:\b(?:my|our|the) (?:goal|aim) is(?: to)?|(?:{_I_AM}|\bwe're|\bwe are) (?:trying|hoping|aiming) to) (.+)"),
    ("goal", "{}", None, rf"(?:{_I}(?: want| need|'d like| would like) to|^help (?:me|us)(?: to)?) ((?:{_MAKE})\b.+)"),
    ("need", "{}", None, r"(\bbudget\b\D{0,30}\d.*|[$€£]?\b\d[\d,.]{0,12}k? (?:\w+ )?budget\b)"),
    ("need", "{}", None, r"\b((?:allergic|intolerant) to .+|\w+ (?:allergy|intolerance)|(?:vegan|vegetarian)(?<!a vegan)$|deadline is .+)"),
    ("need", "{}", None, r"\b((?:must|mustn't|has to|have to(?= be)|needs? to(?= (?:be|fit|have|seat|hold|stay|cost)\b)) .+)"),
    ("need", "{}", None, r"\b((?:under|below|within|at most|no more than|up to) (?:[$€£]\s?\d|\d[\d,.]* ?(?:dollars|euros|pounds)).*)"),
    ("need", "{}", None, rf"{_I} need (?!to\b|your?\b|someone|help)(.+)"),
    ("need", "no {}", None, r"^(?:and |also,? |please,? )?(?:no (?!way|thanks|thank|problem|idea|worries|need|preference|more than|i\b|we\b|let|not|that|it\b)|nothing (?:with|made of) |avoid |never (?:use|suggest|propose) )(.+)"),
    ("need", "no {}", None, rf"{_I} (?:never|don't|do not) (?:eat|drink) (.+)"),
    ("preference", "dislikes {}", None, rf"{_I} (?:don't like|do not like|don't want|do not want|dislike|hate) (?!to\b)(.+)"),
    ("preference", "likes {}", None, rf"{_I}(?:(?:'d| would)?(?: still| much| really)? (?:prefer|like|love|want)|(?:'d| would)(?: still| much)? rather (?:have|use|go with)) (?!to\b|you\b|your\b)(.+)"),
]  # fmt: skip


class Belief(Frozen):
    id: str
    kind: BeliefKind
    text: str
    level: float | None = None
    """For a skill: from 0, none, to 1."""
    evidence: str
    """What they said or did."""
    message: int | None = None
    is_corrected: bool = False
    """Whether the words are the person's own correction, which only they have seen."""


def belief(
    kind: BeliefKind, text: str, evidence: str, message: int | None = None, level: float | None = None
) -> Belief:
    """The same belief always gets the same id."""
    name = hashlib.sha256(f"{kind} {text.casefold()}".encode()).hexdigest()[:6]
    return Belief(
        id=name, kind=kind, text=text, level=level, evidence=evidence[:_LONGEST_EVIDENCE], message=message
    )


def beliefs_in(text: str, message: int | None = None) -> tuple[Belief, ...]:
    """What a person's own words show about them. Questions and suppositions show nothing."""
    found = {
        each.id: each
        for sentence in sentences(text)
        for clause in re.split(
            r"[,;] | but | and (?=(?:i|we|it|my|our|s?he|they|\w+ of us)\b)", sentence, flags=re.IGNORECASE
        )
        if not (sentence.endswith(clause) and clause.endswith("?"))
        and not re.match(r"(?:what )?if\b|suppose\b|unless\b", clause, re.IGNORECASE)
        for each in _in_clause(clause[:_LONGEST_EVIDENCE].rstrip(".!"), sentence, message)
    }
    return tuple(found.values())[:_MOST_FROM_A_MESSAGE]


def _in_clause(clause: str, sentence: str, message: int | None) -> Iterator[Belief]:
    kinds: set[BeliefKind] = set()
    for kind, wording, level, cue in _CUES:
        # "I want to build a desk for under $200" holds a goal and a need. Other cues don't share a clause.
        if kind not in kinds and kinds <= {"goal"} and (match := re.search(cue, clause, re.IGNORECASE)):
            words = (
                " ".join(match[1].removesuffix(" please").split()[:20])
                if kind == "need"
                else phrase(match[1], 20)
            )
            if words and not (kinds and kind != "need"):
                kinds.add(kind)
                yield belief(kind, wording.format(words), sentence, message, level)
