"""Finding the topic and the options that a turn's words name."""

import re
from collections.abc import Iterable

from ropeteam.agency.partner import cues
from ropeteam.agency.partner.beliefs import beliefs_in
from ropeteam.agency.partner.cues import caught, found
from ropeteam.agency.partner.phrases import in_running_text, key_words, names, phrase
from ropeteam.agency.partner.talk import Talk
from ropeteam.values.board import Board, Note

_RAISING = ("ask", "propose", "hold", "compromise", "justify", "concede", "agree")
_ASKED_ANSWER_WORDS, _UNASKED_ANSWER_WORDS = 6, 3
_BEFORE_A_TOPIC = r"(?:\b(?:the|about|for|on|what|which|a|our|discuss|now) |^(?=[\w -]+:))"
_AFTERWORD = r"more|better|best|here|too|a lot|now|again|tbh|imo|lol|i guess|i think|maybe"
_NO_OPTION = cues.CLAUSE + cues.SMALL_TALK + cues.AGREE + cues.OBJECT + cues.QUESTION
_ORDINALS = {"first": 0, "former": 0, "second": 1, "latter": 1}


def known_option(words: str, board: Board, among: Iterable[Note]) -> Note | None:
    """The option that words stand for: "an oak frame" is "solid oak", but "faux leather" isn't "leather"."""
    missed = []
    for option in among:
        topic = board.topic_of(option)
        aside = key_words(topic.text) if topic else set()
        said, written = key_words(words) - aside, key_words(option.text) - aside
        if words.casefold() == option.text.casefold() or (said and said <= written):
            missed.append((len(written - said), option))
    count, best = min(missed, key=lambda each: each[0], default=(0, None))
    return best if count <= 1 else None


def topic_in(text: str, talk: Talk) -> str:
    # "Wooden legs" names an option, and "because of the colour" a reason: neither turns to a topic.
    head, board = re.split(r"\b(?:because|since)\b", text, maxsplit=1)[0], talk.board
    named = [
        (match.start(), topic.text)
        for topic in board.of_kind("topic")
        if (match := re.search(rf"(?i){_BEFORE_A_TOPIC}{re.escape(topic.text.removesuffix('s'))}s?\b", head))
    ]
    if named:
        return min(named)[1]
    for words in caught(cues.TOPIC, head):
        is_the_whole = names(talk.subject, words) and not found(cues.ASPECT, words)
        if key_words(words) and not is_the_whole and not known_option(words, board, board.of_kind("option")):
            return words.lower()
    return next((name for name, cue in cues.ASKED_OF.items() if found(cue, head)), "")


def option_in(candidates: Iterable[str], topic: str, talk: Talk) -> str:
    """The first of some words that a cue has caught which names an option."""
    for words in candidates:
        head = re.sub(rf"(?i) (?:for|as) (?:the |our )?{re.escape(topic)}\b.*", "", words) if topic else words
        option = re.sub(rf"^to | (?:{_AFTERWORD})$", "", phrase(cues.WE_USE.sub("", head)))
        if nth := _nth_offered(option, talk):
            return nth
        is_empty = key_words(option) <= key_words(topic) or _is_the_aim(option, talk)
        if not is_empty and not found(cues.POINTER, option):
            return in_running_text(option)
    return ""


def option_beside(text: str, topic: str, talk: Talk) -> str:
    """An option that only stands beside its topic: "Oak for the legs", "make the legs oak", "legs: oak"."""
    name, words = rf"(?:the |our )?{re.escape(topic)}", r"((?:[\w'-]+ ){0,3}[\w'-]+)"
    if not topic or found(cues.TURNING + cues.INVITE, text) or beliefs_in(text):
        return ""
    end = r"(?:[,.!]| because\b|$)"
    forms = re.compile(
        rf"(?i)^{words} (?:for|as) {name}{end}|(?:^for {name},|\bmake {name}|^{name}:) {words}{end}"
        rf"|^for {name} {words}\.?$"
    )
    beside = caught([forms], cues.LEAD_IN.sub("", text))
    return option_in((each for each in beside if not found(_NO_OPTION, each)), topic, talk)


def bare_answer(text: str, talk: Talk) -> str:
    """A word or two, such as "Blue.", is a proposal once the teammate has raised a topic."""
    is_raised = talk.mind.topic and talk.mind.move in _RAISING
    most = _ASKED_ANSWER_WORDS if talk.mind.move == "ask" else _UNASKED_ANSWER_WORDS
    head = re.split(r"[,.!?;]| because ", cues.LEAD_IN.sub("", text))[0]
    is_more = found(_NO_OPTION, head) or len(head.split()) > most
    return option_in([head], "", talk) if is_raised and not is_more else ""


def bare_topic(text: str, talk: Talk) -> str:
    """A word or two, such as "The colour.", that turn to a topic or say which to take up."""
    name, mind = re.sub(r"^(?:the|our) |\W+$", "", text.lower()), talk.mind
    if any(name == topic.text.lower() for topic in talk.board.of_kind("topic")) or found(cues.ASPECT, name):
        return name
    is_asked = (mind.move == "ask" and not mind.topic) or (mind.move == "settle" and not mind.asking)
    is_more = found(_NO_OPTION, text)
    is_name = re.fullmatch(r"[\w-]+(?: [\w-]+)?", name) and not mentioned_option(name, talk)
    return name if is_asked and is_name and key_words(name) and not is_more else ""


def mentioned_option(text: str, talk: Talk) -> str:
    """The one option on the board that a text names."""
    options = talk.board.of_kind("option")
    named = [each.text for each in options if names(text, each.text)]
    whole = [each for each in named if not any(each != other and names(other, each) for other in named)]
    if not whole and (short := known_option(text, talk.board, options)):
        return short.text
    return whole[0] if len(whole) == 1 else ""


def _is_the_aim(words: str, talk: Talk) -> bool:
    """In "Design a chair", "a chair for my grandma" says what the work is for, and is no option."""
    match = re.match(r"(?i)(an? .+?) (?:for|that) ", words)
    return bool(match and names(talk.subject, match[1]) and " or " not in talk.subject)


def _nth_offered(words: str, talk: Talk) -> str:
    match = re.fullmatch(r"(?:the )?(first|second|former|latter)(?: one| option)?", words, re.IGNORECASE)
    said = talk.last_reply.casefold()
    offered = [
        each.text for each in talk.board.under(talk.mind.topic, "option") if each.text.casefold() in said
    ]
    offered.sort(key=lambda text: said.index(text.casefold()))
    return offered[_ORDINALS[match[1].lower()]] if match and len(offered) > 1 else ""
