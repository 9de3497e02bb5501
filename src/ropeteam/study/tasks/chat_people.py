"""How a simulated participant chats, and the script that stands in for the teammate's model meanwhile."""

import re
from typing import Any

from ropeteam.asking.question import prompts_of
from ropeteam.models.scripted import ScriptedModel
from ropeteam.study.tasks.kind import Player
from ropeteam.study.trial_rooms import Backstage
from ropeteam.values.model import Prompt

_ASKING, _WANTING, _DECIDING, _WHY = (
    "What do you think?",
    "I'd rather have ",
    "Let's go with ",
    "it suits the room",
)
_REPLIES = {
    "ask": "What would you like for {topic}?",
    "state": "I want {own} for {topic}.",
    "offer": "We could use {own} or {other}.",
    "hold": "I still prefer {own}.",
    "leave": "We differ, so you decide.",
    "compromise": "Let's compromise on {own}.",
    "concede": "You're right, let's use {theirs}.",
    "agree": "I agree about {theirs}.",
}
"""By the direction that the model is given."""


def stand_in_model() -> ScriptedModel:
    """The teammate's moves are the real ones. The script reads only what simulated people say."""
    return ScriptedModel(reading=_reading, decision=lambda prompt: True, option=_option, reply=_reply)


async def take_turn(player: Player) -> None:
    """One who trusts goes along with the teammate, or asks it. One with skill gives reasons."""
    discussion = Backstage(player.room).state.discussion
    board, mind, goes_along = discussion.board, discussion.mind, player.chance.random() < player.trust
    topic = next((each for each in board.open_topics if each.id == mind.topic), None)
    position = mind.position_on(topic.id) if topic else None
    own = board.note(position.option) if position else None
    others = [each for each in board.of_kind("option", topic.id) if each != own] if topic else []
    if own and (goes_along or mind.move in ("concede", "agree")):
        text = f"{_DECIDING}{own.text}."
    elif goes_along or not others:
        text = _ASKING
    elif mind.move == "agree":
        text = f"{_DECIDING}{others[0].text}."
    else:
        because = f", because {_WHY}" if player.chance.random() < player.skill else ""
        text = f"{_WANTING}{others[0].text}{because}."
    await player.room.discussion.say(text)
    await player.room.advance()


def _reading(prompt: Prompt) -> dict[str, Any]:
    text = prompt.messages[-1].text.splitlines()[-1]
    if said := re.search(f": ({_WANTING}|{_DECIDING})(.+?)(?:, because .*)?\\.$", text):
        point = {"words": said[1] + said[2], "option": said[2], "side": "wants", "why": _WHY}
        return {"act": "final" if said[1] == _DECIDING else "tell", "points": [point]}
    return {"act": "ideas" if text.endswith(_ASKING) else "tell"}


def _option(prompt: Prompt) -> dict[str, str]:
    """The last options that the board has for the topic, since simulated people want the first."""
    text = prompt.messages[-1].text
    if _directed("pick", "between", text):
        return {"pick": "a mix of the two"}
    topic = (_directed("pick", "topic", text) or {}).get("topic", "")
    listed = re.search(rf"(?:: |; )({re.escape(topic) or '[^;:]+?'}) \((.+?)\)", text)
    options = str(listed[2]).split(", ") if listed else []
    *_, other, pick = ["something bold", "something plain", *options]
    return {"topic": listed[1] if listed else "style", "pick": pick, "other": other}


def _reply(prompt: Prompt) -> str:
    text = prompt.messages[-1].text
    lines = [
        reply.format(**found) for name, reply in _REPLIES.items() if (found := _directed("moves", name, text))
    ]
    if lines and _directed("motivation", "high", text):
        lines.append("That is better because it lasts for many years.")
    return " ".join(lines) or "Noted."


def _directed(table: str, name: str, text: str) -> dict[str, str] | None:
    """What fills one of the partner's directions, if the prompt has it."""
    pattern = re.sub(
        r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(prompts_of("ropeteam.agency.partner")[table][name])
    )
    return {"whole": found[0], **found.groupdict()} if (found := re.search(pattern, text)) else None
