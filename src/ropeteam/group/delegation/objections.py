"""What an objection to an assignment, in English, asks for."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ropeteam.group.delegation.work import PRIORITIES, Priority, Schedule, Task
from ropeteam.values.board import Turn
from ropeteam.values.words import stems

_CLAUSE_END = re.compile(
    r"[.!?;\n]+|,? \b(?:but|instead)\b|(?:,| and| so) (?=(?:I|let|give)\b)"
    r"|(?:,| so) (?=(?:\w+ ){1,3}(?:should|could|can)\b)",
    re.IGNORECASE,
)
_SAME_TASK = re.compile(r"(?i)\b(?:it|that|this)\b|\b(?:should|could|can)\s*$")
_AGAINST = re.compile(r"(?i)n't\b|\b(?:not|no|never|cannot|unable|off|away|busy|bad|wrong|else|hate)\b")
_FOR = re.compile(r"(?i)\b(?:should|could|can|want|like|love|let|give|better|take|prefer|rather|happy)\b")
_PRIORITY_WORDS: dict[Priority, str] = {
    "finish": r"too (?:late|slow|long)|sooner|faster|deadline",
    "fit": r"best (?:person|people|suited)|skills?\b|qualified|quality",
    "load": r"too (?:much|many)|(?:un|not )fair|overload|uneven|workload|all the work|nothing to do",
}


class Move(NamedTuple):
    task: str
    member: str
    way: Literal["on", "off"]


def asked_for(
    objection: Turn, tasks: Sequence[Task], schedule: Schedule, members: Sequence[str]
) -> list[Move] | Priority | None:
    """People to put on tasks or take off them, else a priority to put first. None if it names neither."""
    text = objection.text[:2_000].replace("’", "'")
    if moves := list(_moves(text, objection.speaker, tasks, schedule, members)):
        return moves
    return next((each for each in reversed(PRIORITIES) if re.search(_PRIORITY_WORDS[each], text, re.I)), None)


def _moves(
    text: str, speaker: str, tasks: Sequence[Task], schedule: Schedule, members: Sequence[str]
) -> Iterator[Move]:
    task = None
    for clause in _CLAUSE_END.split(text):
        task = _task_in(clause, tasks) or (task if _SAME_TASK.search(clause) else None)
        if task is None:
            continue
        holders = assignment.members if (assignment := schedule.of(task.id)) else {}
        named = [name for name in members if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", clause)]
        named += [speaker] if re.search(r"(?i)\b(?:I|me|my)\b(?! (?:don't )?think)", clause) else []
        others = [name for name in named if name not in holders]
        is_against = _AGAINST.search(clause)
        # In "Ben should do the logo, not Ana", only Ana is spoken against.
        if (
            others
            and _FOR.search(clause[: is_against.start()] if is_against else clause)
            and (not is_against or len(others) < len(named))
        ):
            yield Move(task.id, others[0], "on")
        elif is_against or re.search(_PRIORITY_WORDS["load"], clause, re.IGNORECASE):
            yield from (Move(task.id, name, "off") for name in named or [speaker] if name in holders)


def _task_in(clause: str, tasks: Sequence[Task]) -> Task | None:
    """The one task that shares the most words with it."""
    said = set(stems(clause))
    shared = [len(said & set(stems(f"{task.id} {task.text} {' '.join(task.needs)}"))) for task in tasks]
    most = max(shared, default=0)
    return tasks[shared.index(most)] if most and shared.count(most) == 1 else None
