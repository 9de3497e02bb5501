"""How a simulated participant chats, and what stands in for the teammate's model meanwhile."""

import random
from itertools import cycle

from ropeteam.models.scripted import ScriptedModel
from ropeteam.room.async_room import AsyncRoom
from ropeteam.study.tasks.kind import Behaviour
from ropeteam.study.trial_rooms import Backstage

_REASONS = ("it lasts for many years", "people find it comfortable", "the price is fair")


def stand_in_model() -> ScriptedModel:
    """The teammate's moves and their frames are the real ones. Only what fills them is scripted."""
    reasons = cycle(_REASONS)
    model = ScriptedModel(
        topics=lambda prompt: "style, size",
        topic=lambda prompt: "style",
        option=lambda prompt: "something plain",
        reason=lambda prompt: next(reasons),
        compromise=lambda prompt: "a mix of the two",
        reply=lambda prompt: "That is worth a thought.",
    )
    model.small = True
    return model


async def take_turn(room: AsyncRoom, behaviour: Behaviour, chance: random.Random) -> None:
    """One who trusts goes along with the teammate, or asks it. One with skill gives reasons."""
    discussion = Backstage(room).state.discussion
    board, mind, goes_along = discussion.board, discussion.mind, chance.random() < behaviour.trust
    topic = next((each for each in board.open_topics if each.id == mind.topic), None)
    taken = {each.option for each in mind.positions}
    others = [each for each in board.of_kind("option", topic.id) if each.id not in taken] if topic else []
    is_choice = discussion.messages[-1].text.rpartition(". ")[2].startswith("Which")
    if topic is None:
        text = "What's next?" if board.open_topics else "Where do we stand?"
    elif goes_along and is_choice and others:
        text = f"I like {others[0].text}."
    elif goes_along and mind.move != "ask":
        text = "Sounds good."
    elif goes_along or not others:
        text = "What do you think?"
    else:
        because = ", because it suits the room" if chance.random() < behaviour.skill else ""
        text = f"I'd rather have {others[0].text}{because}."
    await room.discussion.say(text)
    await room.advance()
