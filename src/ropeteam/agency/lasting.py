"""Which of a person's words are lessons.

A fix that is wrongly kept spoils later rooms, while a lesson that is missed only has to be said again. So
words last only when they say that they do.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ropeteam.agency.lessons import things_in
from ropeteam.values.lesson import MAX_LESSON_CHARS
from ropeteam.values.lesson_words import UNSUITABLE, VERBS, read
from ropeteam.values.words import stems

_MOST_IN_A_MESSAGE = 5
_LONGEST_REMARK = 8

_LEAD = (
    r"(?:^|[,;:] |\b(?:please|and|but|so|just|also|should|must|to|(?:can|could) you"
    r"|(?:i|we)(?:'d|'ll| will| would(?!.*\b(?:that|this|it)\b))?(?: really| almost| nearly| honestly)?) )"
)
_NO_RULE = (
    r"mind|said|told|got|gave|meant|thought|knew|saw|heard|was|were|had|been|did|\w+[^e\W]ed"
    r"|forget(?! to)|know|feel|think|wonder|struggle|find|seem"
    r"|remember(?! to)|understand|have (?:thought|guessed)"
)
_ALWAYS = re.compile(
    rf"(?i){_LEAD}(?:always|never|don't ever|do not ever)\b(?! (?:{_NO_RULE})\b)"
    r"|\b(?:i'm|i am|we're|we are) "
    r"(?:never (?:free|available|around|home|in(?! an? )|up|awake)\b|always (?:busy|unavailable))"
    r"|\b(?:i|we) (?:can't|cannot|don't|can only) (?:do|make|work) "
    r"(?:early |late )?(?:morning|afternoon|evening)s"
    r"|\b(?:i|we) can never (?:make|do|be|come|meet|attend|take|travel|fly|work|start|leave|afford|eat)\b"
    r"|\b(?:always|never) (?:(?:has|have|needs?) to|should|must) (?:be|go)\b"
    r"|^(?:please )?stop \w+ing (?:me|us) [a-z]{2,}[^siu\W]s\b"
    r"|^all (?:of )?(?:my|our) (?:\w+ )?\w+s (?:go|belong|should|must|(?:have|need) to)\b"
    r"|\b(?:from (?:now|here|today) on|going forward|by default|as a rule|at all times)"
    rf"|^(?:please )?remember(?: that\b| this\b|[:,])"
    rf"|\b(?:i|we) (?:usually|normally|generally) (?!{_NO_RULE})"
    r"|\b(?:i|we) only (?:ever|use|fly|book|pay|stay|travel|take|eat)\b|\bmy (?:default|preferred) \w+ is\b"
    r"|^(?:please )?(?:don't|do not) \w+ (?!it\b|that\b|this\b)[^,;]*\b(?:again|any ?more)\b"
)
# These also open a complaint or a story, so they count only with an order: "next time, take the train".
_WITH_AN_ORDER = re.compile(r"(?i)\b(?:in (?:the )?future|(?:next|every|each) time|whenever|in general)\b")
_STATEMENT = re.compile(
    r"(?i)(?:the|an?|it|its|my|our|your|there|this|that|they|he|she|people|maybe|whenever"
    r"|(?:i|we|you)(?!(?:'d)? (?:prefer|want|like|should|must)))\b"
)
_FOR_THESE = re.compile(
    r"(?i)\bfor (?:all )?(?:these|those)\b(?:\W*$|,| (?:kinds?|sorts?) of)|^\D*\bfor these\b"
)
_TASTE = re.compile(r"(?i)\b(?:i|we) (?:\w+ly |much )?(?:prefer|like|hate|dislike|(?:don't|do not) like)\b")
_ONE_THING = re.compile(r"(?i)\b(?:this|that|it|one|your|the \d\S*)\b|\b(?:prefer|like) \W?[\d:.,]+\W*$")
# A plural with nothing to single it out speaks of them all: "no meetings before 10", "keep emails short".
_OF_THEM_ALL = re.compile(
    r"(?i)^(?:please )?(?:(?:don't|do not|stop) \w+|no|avoid|keep|only \w+) (?:my |any )?"
    r"(?!(?:this|its|his|thanks)\b)(?:[a-z]{2,}[^su\W]s|anything)\b"
    r"(?=.*\b(?:before|after|under|over|on|in the)\b)"
    r"|^(?:all |my |our )?[a-z]{2,}[^siu\W]s (?:should|must)\b(?!.*(?:\d|@\S+)\W*$)"
)
_THIS_ONCE = re.compile(
    r"(?i)\b(?:this (?:time|once|one|trip|week|case)|for now|(?<!from )today|tomorrow|tonight|right now"
    r"|just (?:once|here)|on this occasion)\b"
)
_ASKS_TO = re.compile(r"(?i)^(?:please )?(?:can|could|would|will) you\b")
_SENTENCE_END = re.compile(r"(?<![ap]\.m\.)(?<!\b[DM]r\.)(?<!e\.g\.)(?<=[.!?])\s+|\n+")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^“”]*”|`[^`]*`|^>.*", re.MULTILINE)
_NEW_RULE = re.compile(
    r"(?i)(?:[,;:]| [-–—]|,? (?:and|but|also),?) "
    r"(?=(?:(?:please|i|we) )?(?:always|never|from now on|in (?:the )?future|going forward|next time"
    r"|(?<=i )prefer),? \S+ \S+)"
)
_POINTS = re.compile(
    r"(?i)\bmake (?:it|them|that|this)\b"
    r"|\b(?:an?|the) (?!bit|little|lot|point|answers|replies|messages|emails)"
)
_STYLE_ORDER = re.compile(r"(?i)(?:please )?(?:no|don't|stop|keep (?:my )?\w+s|use|call|sign)\b")
_LEADS_IN = re.compile(r"(?i)(?:for|when|whenever|if|on|in|with|unless|at)\b")


def lasting_parts(text: str, *, in_chat: bool = False) -> tuple[str, ...]:
    """The sentences that are lessons. In a chat, "I prefer oak" is a position on the topic and no lesson."""
    found: list[str] = []
    previous = before = ""
    for sentence in _sentences(text):
        own = _unquoted(sentence).replace("’", "'")
        joined = f"{before}{'' if before.endswith(('.', '!', '?')) else ','} {sentence}"
        before = sentence
        if _THIS_ONCE.search(own) or (own.endswith("?") and not _ASKS_TO.match(own)):
            previous = ""
        elif not _lasts(own, in_chat):
            previous = sentence
        elif _has_content(own):
            found.append(joined if read(joined).about else sentence)
        elif previous and not any(clause.is_ban for clause in read(own).clauses):
            found.append(f"{previous} {sentence}")  # "Use the work account. Always."
    return tuple(dict.fromkeys(each for each in found if len(each) <= MAX_LESSON_CHARS))[:_MOST_IN_A_MESSAGE]


def _sentences(text: str) -> Iterator[str]:
    """A fix and a rule in one sentence come apart: "make it 40, and never pay before noon"."""
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(_unquoted(text))), len(text)]
    for start, end in pairwise(edges):
        sentence = " ".join(text[start:end].split())
        if len(sentence) > 2 * MAX_LESSON_CHARS:
            continue
        joint = _NEW_RULE.search(_unquoted(sentence))
        head = sentence[: joint.start()] if joint else ""
        if joint and not _LEADS_IN.match(head) and _has_content(head) and not _is_report(head):
            yield from (head, sentence[joint.end() :])
        elif sentence and not _is_report(head):
            yield from _without_complaint(sentence)


def _without_complaint(sentence: str) -> tuple[str, ...]:
    """The values in "an hour is too long, meetings should be 25 minutes by default" are not both wanted."""
    head = sentence[: len(_unquoted(sentence).partition(", ")[0])]
    rest = sentence[len(head) + 2 :]
    is_complaint = _STATEMENT.match(head) and not _LEADS_IN.match(head) and not _ALWAYS.search(head)
    return (head, rest) if is_complaint and _ALWAYS.search(rest) and _has_content(rest) else (sentence,)


def _unquoted(text: str) -> str:
    """With each quotation blotted out, since its words are someone else's."""
    return _QUOTED.sub(lambda quote: "X" * len(quote[0]), text)


def _is_report(words: str) -> bool:
    """What follows "the page says:" is not the person's own wish."""
    return bool(re.search(r"(?i)(?<!\bi )\b(?:says?|said|reads|wrote|claims?)$", words))


def _lasts(sentence: str, in_chat: bool) -> bool:
    is_style = read(sentence).is_style and _is_about_the_teammate(sentence)
    if _ALWAYS.search(sentence) or UNSUITABLE.match(sentence) or is_style:
        return True
    if _WITH_AN_ORDER.search(sentence):
        order = _WITH_AN_ORDER.sub("", sentence).strip(" ,").rpartition(", ")[2]
        return not _STATEMENT.match(order)
    is_taste = _TASTE.search(sentence) and not _ONE_THING.search(sentence)
    return not in_chat and bool(is_taste or _OF_THEM_ALL.search(sentence) or _FOR_THESE.search(sentence))


def _is_about_the_teammate(remark: str) -> bool:
    """As "shorter, please" and "no emojis" are, and "a casual chair" and "make it shorter" are not."""
    if len(remark.split()) > _LONGEST_REMARK or _POINTS.search(remark):
        return False
    if (edge := read(remark).edge) and not edge.is_signature:
        return False  # "Start the message with hello" is about that one.
    things = things_in(remark) - VERBS
    return not things or (len(things) == 1 and bool(_STYLE_ORDER.match(remark)))


def _has_content(sentence: str) -> bool:
    """A bare "never do that again" says nothing that another room could use."""
    idle = r"(?i)\b(?:always|never|ever|again|remember|don't|like|way|thanks|ok(?:ay)?|no|yes|also)\b"
    return bool(stems(re.sub(idle, "", read(sentence).rule)))
