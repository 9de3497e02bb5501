"""What a partner's turn does, read from its wording and the board."""

import re
from typing import Literal

from ropeteam.agency.lasting import lasting_parts
from ropeteam.agency.partner import cues
from ropeteam.agency.partner.beliefs import beliefs_in
from ropeteam.agency.partner.cues import caught, found
from ropeteam.agency.partner.naming import (
    bare_answer,
    bare_topic,
    known_option,
    mentioned_option,
    option_beside,
    option_in,
    topic_in,
)
from ropeteam.agency.partner.phrases import phrase, plainly, sentences
from ropeteam.agency.partner.talk import Talk
from ropeteam.values.base import Frozen

Act = Literal[
    "invite", "why", "propose", "object", "agree", "decide", "work", "plan", "recap", "question", "remark"
]

_LONGEST_READ = 1_000
_LONGEST_REASON_WORDS = 25
_MOST_POINTS = 3
_BETWEEN_POINTS = re.compile(r"(?i)(?:[.;]|,? and|,) (?=for the |(?:[\w'-]+ ){1,3}for the )")


class Reading(Frozen):
    act: Act
    option: str = ""
    """What is proposed, objected to or decided on. For `work`, the task."""
    topic: str = ""
    """Only where the turn names one."""
    reason: str = ""
    choices: tuple[str, ...] = ()
    """The options that it asks the teammate to choose from."""
    doer: Literal["teammate", "speaker", ""] = ""
    is_reply: bool = False
    """Whether it answers or counters what was just said, and so keeps to the topic at hand."""
    mistake: str = ""
    """What a strong model has found wrong in it."""


def read_turn(talk: Talk) -> list[Reading]:
    """One reading, or more where a turn closes one matter and opens the next, or chooses for several."""
    text = plainly(talk.turn.text)[:_LONGEST_READ]
    parts = [_read(each, talk) for each in _BETWEEN_POINTS.split(text, maxsplit=_MOST_POINTS - 1)]
    if 1 < len(parts) == len({each.topic for each in parts if each.topic and each.option}):
        return parts
    first, *others = sentences(text) or [""]
    if others:
        closing, rest = _read(first, talk), _read(" ".join(others), talk)
        if closing.act in ("agree", "decide") and _moves_on(rest, talk):
            return [closing, rest]
    return [_read(text, talk)]


def _moves_on(rest: Reading, talk: Talk) -> bool:
    """ "OK. But I'd rather have pine" takes its OK back."""
    if rest.act in ("propose", "decide") and not rest.topic:
        elsewhere = (each for each in talk.board.of_kind("option") if each.under != talk.mind.topic)
        return known_option(rest.option, talk.board, elsewhere) is not None
    return rest.act not in ("agree", "object", "why", "remark")


def _read(text: str, talk: Talk) -> Reading:
    if found(cues.PLAN, text) or found(cues.RECAP, text):
        return Reading(act="plan" if found(cues.PLAN, text) else "recap")
    topic = topic_in(text, talk)
    if found(cues.SKIP, text):
        left = (each for each in talk.board.open_topics if each.id != talk.mind.topic and each.text != topic)
        return Reading(act="invite", topic=next((each.text for each in left), ""))
    choices = tuple(option_in([each], topic, talk) for each in caught(cues.EITHER, text))
    if len(choices) == 2 and all(choices):
        return Reading(act="invite", topic=topic, choices=choices)
    act, option = _stand(text, topic, talk) or _other_act(text, topic, talk)
    may_be_topic = act in ("remark", "propose") and not lasting_parts(text, in_chat=True)
    if may_be_topic and (name := bare_topic(text, talk)):
        return Reading(act="invite", topic=name)
    if act in ("object", "question", "remark", "agree", "invite") and (work := _work(text, talk)):
        return work
    reasons = (each.strip() for each in caught(cues.REASON, text))
    reason = next((each for each in reasons if len(each.split()) <= _LONGEST_REASON_WORDS), "")
    is_bare_answer = option != "" and option == bare_answer(text, talk)
    is_reply = found(cues.CONTRAST, text) or talk.mind.move == "ask" or is_bare_answer
    return Reading(act=act, option=option, topic=topic, reason=reason, is_reply=is_reply)


def _stand(text: str, topic: str, talk: Talk) -> tuple[Act, str] | None:
    statements = " ".join(each for each in sentences(text) if not each.endswith("?"))
    if decided := option_in(caught(cues.DECIDE, statements), topic, talk):
        return "decide", decided
    mentioned = mentioned_option(text, talk)
    proposed = option_in(caught(cues.PROPOSE, text), topic, talk) or option_beside(statements, topic, talk)
    if found(cues.BACK_OFF, text):
        return "decide", proposed
    if found(cues.WHY, text) or (mentioned and re.match(r"\W*why (?!not|don't)", text, re.IGNORECASE)):
        return "why", mentioned
    if found(cues.FINAL, statements):
        lead = option_in(caught(cues.BEFORE_FINAL, statements), topic, talk)
        return ("decide", proposed or lead or mentioned)
    if lasting_parts(text, in_chat=True) and not (proposed and found(cues.CONTRAST, text)):
        return "remark", ""
    return ("propose", proposed) if proposed else None


def _other_act(text: str, topic: str, talk: Talk) -> tuple[Act, str]:
    mentioned, agrees = mentioned_option(text, talk), found(cues.AGREE, text)
    if found(cues.OBJECT, text) and not agrees:
        fragments = re.split(r"[,.!;] +", text)[1:2]
        instead = next((bare_answer(each, talk) for each in fragments), "")
        return ("propose", instead) if instead else ("object", mentioned)
    if found(cues.INVITE, text) or (topic and found(cues.TURNING, text)):
        return "invite", ""
    if found(cues.QUESTION, text) and not (mentioned and len(text.split()) <= 2):
        return "question", ""
    if agrees:
        return "object" if found(cues.BUT, text) else "agree", mentioned
    answer = "" if beliefs_in(text) else bare_answer(text, talk)
    if mentioned and not answer and (found(cues.PRAISE, text) or len(text.split()) <= 2):
        answer = mentioned
    return ("propose", answer) if answer else ("remark", "")


def _work(text: str, talk: Talk) -> Reading | None:
    if not talk.messages:
        return None
    for doer in ("teammate", "speaker", ""):
        if task := next(filter(None, (phrase(each, 25) for each in caught(cues.WORK[doer], text))), ""):
            return Reading(act="work", option=task, doer=doer)
    return None
