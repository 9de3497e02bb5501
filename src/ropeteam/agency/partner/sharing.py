"""Offering to take work, or to hand it over, by what each of the two can do."""

import re

from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.likeness import closest
from ropeteam.agency.partner.positions import Asking
from ropeteam.agency.partner.reading import Reading
from ropeteam.values.speakers import TEAMMATE

_DESK_WORK = re.compile(
    r"(?:help (?:me |us )?)?(?:write|draft|list|outline|describe|summari[sz]e|compare|brainstorm"
    r"|name|word|reword|translate|calculate|work out|estimate|come up with|make a (?:\w+ )?list|help)\b",
    re.IGNORECASE,
)
_LIKE_A_SKILL, _LIKE_A_TOOL, _QUALIFIED = 0.33, 0.5, 0.3


async def share_work(draft: Draft, reading: Reading) -> None:
    task, talk = reading.option, draft.talk
    skills = [each for each in talk.beliefs if each.kind == "skill"]
    place = await closest(task, [each.text for each in skills], draft.embedder, _LIKE_A_SKILL)
    skill = None if place is None else skills[place]
    is_skilled = skill is not None and (skill.level or 0) >= _QUALIFIED
    can = (
        bool(_DESK_WORK.match(task))
        or await closest(task, talk.tools, draft.embedder, _LIKE_A_TOOL) is not None
    )
    draft.move = "offer"
    if reading.doer == "teammate" and can:
        await _take_up(draft, task, TEAMMATE)
    elif reading.doer == "speaker" and not (can and skill and not is_skilled):
        await _take_up(draft, task, talk.turn.speaker)
    elif skill and is_skilled:
        draft.say("hand_over", skill=skill.text, task=task)
        draft.ask(Asking(kind="task", about=task, by=talk.turn.speaker))
    elif can:
        draft.say("relieve" if skill else "take", task=task)
        draft.ask(Asking(kind="task", about=task, by=TEAMMATE))
    elif skill:
        draft.say("needs_another", task=task)
        _leave_open(draft, task)
    else:
        draft.say("cannot", task=task)
        draft.ask(Asking(kind="task", about=task, by=talk.turn.speaker))


async def _take_up(draft: Draft, task: str, by: str) -> None:
    """Writing is done on the spot. Anything else goes on the board, and is done only through a plan."""
    draft.ask(None)
    if by == TEAMMATE and _DESK_WORK.match(task):
        draft.move = "answer"
        draft.say_freely(await draft.content.answer(task))
    else:
        draft.move = "settle"
        draft.note("task", task, by=by)
        draft.say("mine" if by == TEAMMATE else "theirs", task=task)


async def hear_answer(draft: Draft, asking: Asking, *, is_yes: bool) -> None:
    """A yes or no to an offer of work, or of a plan."""
    draft.move = "settle"
    draft.ask(None)
    if asking.kind == "task" and is_yes:
        await _take_up(draft, asking.about, asking.by)
    elif asking.kind == "task":
        _leave_open(draft, asking.about)
        draft.say("unclaimed")
    elif is_yes:
        draft.wants_plan = True
    else:
        draft.say("understood")


def _leave_open(draft: Draft, task: str) -> None:
    draft.ask(None)
    draft.note("question", f"Who will {task}?")
