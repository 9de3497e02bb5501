"""Which of a person's lessons bear on a call."""

import re

from ropeteam.execution.blank import Blank
from ropeteam.execution.lessons.wishes import names_in, suits
from ropeteam.values.dates import dates_in
from ropeteam.values.lesson import Lesson
from ropeteam.values.lesson_words import VERBS, beyond_style, read, subject_of
from ropeteam.values.references import as_text
from ropeteam.values.words import first_sentence

_MOST = 8
_BOOKING, _BOOKED = subject_of("book"), subject_of("meeting")
_WITHOUT_OBJECT = re.compile(r"(\w+) (?:from|with|by|in|via|using|at|before|after)\b")


def bearing_on(blank: Blank) -> tuple[Lesson, ...]:
    """Of the lessons in its evidence. Where many do, the weightiest few."""
    tool = blank.tool
    title = subject_of(f"{tool.bare_name} {first_sentence(tool.description)}")
    title |= _BOOKING if title & _BOOKED else frozenset()
    options = (as_text(each) for p in blank.parameters.values() for each in p.item_shape.get("enum", ()))
    fields = subject_of(" ".join([*blank.parameters, *options]))
    occasion = _occasion(blank)
    fitting = (each for each in blank.evidence.lessons if _holds(each, title, occasion))
    return tuple(each for each in fitting if _is_about(each, blank, title, fields))[-_MOST:]


def _occasion(blank: Blank) -> frozenset[str]:
    words = "\n".join([blank.evidence.request, *blank.evidence.said, blank.step.words, as_text(blank.item)])
    # Feedback on the plan is in `said`, and a lesson must not be its own occasion.
    for lesson in blank.evidence.lessons:
        words = words.replace(lesson.text, "")
    words += f" {as_text(dict(blank.fixed))}"
    days = dates_in(words, blank.evidence.today)
    named = [f"{day:%A} {'weekend' if day.weekday() > 4 else 'weekday'}" for day in days]
    return subject_of(" ".join([words.replace("@", " "), *named]))


def _holds(lesson: Lesson, title: frozenset[str], occasion: frozenset[str]) -> bool:
    """In "for client meetings", a tool for meetings leaves it to the request to say "client"."""
    reading = read(lesson.text)
    needed = reading.cases - title - VERBS or reading.cases - VERBS
    return (not needed or bool(needed & (occasion | title))) and not (reading.exceptions - title) & occasion


def _is_about(lesson: Lesson, blank: Blank, title: frozenset[str], fields: frozenset[str]) -> bool:
    reading = read(lesson.text)
    if not suits(lesson.text, blank.tool):
        return False
    if lesson.tool == blank.tool.bare_name:
        return True
    names = (name for clause in reading.clauses for name in names_in(f"_ {clause.text}"))
    subject = beyond_style(lesson.text) - (subject_of(" ".join(names)) - VERBS - title - fields)
    if (subject | reading.cases) & title - VERBS:
        return True
    if not subject:
        return lesson.tool is None
    # "Never book before 9" is about any booking, but "never book flights before 9" isn't.
    verbs = (each for clause in reading.clauses for each in _WITHOUT_OBJECT.findall(clause.text))
    if subject_of(" ".join(verbs)) & VERBS & (subject_of(blank.tool.bare_name) | title & _BOOKING):
        return True
    strange = subject - VERBS - fields
    return bool(subject & (title | fields)) and (not strange or (not lesson.tool and bool(subject & fields)))
