"""Which lessons bear on a reply."""

import re
from collections.abc import Sequence

from ropeteam.values.lesson import Lesson
from ropeteam.values.lesson_words import beyond_style, read, subject_of
from ropeteam.values.words import stems

_MOST_FOR_A_REPLY = 3
_ABOUT_REPLIES = frozenset(stems("reply answer response message text talk speak write say explanation chat"))
_YOURS = re.compile(r"(?i)\b(?:your|repl(?:y|ies)|answers?|responses?)\b")
_ORDERS = frozenset(
    stems("be keep make use stop skip drop cut no don t less more please your bit way too much little lot so")
)


def for_reply(lessons: Sequence[Lesson], message: str) -> tuple[Lesson, ...]:
    """Those that say how to write a reply, and the newest few that share a subject with the message."""
    said = subject_of(message)
    others = [each for each in lessons if not read(each.text).is_style and said & subject_of(each.text)]
    return (*reply_styles(lessons), *others[-_MOST_FOR_A_REPLY:])


def reply_styles(lessons: Sequence[Lesson]) -> tuple[Lesson, ...]:
    """The lesson "keep emails short", or "shorter" said of an email, is not about replies."""
    return tuple(filter(_is_reply_style, lessons))


def word_limit(lessons: Sequence[Lesson]) -> int | None:
    """The most words that a reply should have, by the newest lesson on length."""
    readings = (read(each.text) for each in reversed(reply_styles(lessons)))
    return next((each.word_limit for each in readings if each.is_about_length), None)


def things_in(text: str) -> frozenset[str]:
    """What it speaks of, apart from replies and their style."""
    return beyond_style(text) - _ABOUT_REPLIES - _ORDERS


def _is_reply_style(lesson: Lesson) -> bool:
    reading = read(lesson.text)
    if not reading.is_style or reading.cases - _ABOUT_REPLIES:
        return False
    if lesson.tool and not _ABOUT_REPLIES & (set(stems(lesson.text)) - set(stems(lesson.tool))):
        return False
    if reading.is_about_length and things_in(lesson.text):
        return False
    return not reading.edge or bool(_YOURS.search(lesson.text))
