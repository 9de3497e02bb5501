"""Working something out with a teammate whose dials are set, and hidden."""

import re
from collections.abc import Collection
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from ropeteam.agency.partner.dials import Control, Dials, Setting
from ropeteam.agency.partner.scenarios import Scenario, shipped_scenario
from ropeteam.agency.scores import FEATURE_NAMES, FEATURES, SpeakerScore, by_speaker
from ropeteam.asking.question import prompts_of
from ropeteam.models.scripted import ScriptedModel
from ropeteam.room.discussion.events import DialsHidden, DialsSet
from ropeteam.room.discussion.rules import board_changes
from ropeteam.room.events import OWNER, TEAMMATE
from ropeteam.room.state import State
from ropeteam.study.tasks.kind import (
    CUT_SHORT,
    ROOM_API,
    Kind,
    Opening,
    Player,
    Row,
    Sitting,
    Task,
)
from ropeteam.values.base import Frozen
from ropeteam.values.board import Board
from ropeteam.values.errors import BadInput, ModelError
from ropeteam.values.model import Model, Prompt

_shipped = cache(shipped_scenario)
_DISCUSSION = f"{ROOM_API}/discussion"
BOARD_ROUTES = (
    f"POST {_DISCUSSION}/notes",
    f"PATCH {_DISCUSSION}/notes/{{note}}",
    f"DELETE {_DISCUSSION}/notes/{{note}}",
    f"POST {_DISCUSSION}/confirmation",
)
SAY_ROUTE = f"POST {_DISCUSSION}/messages"

_ASKING, _WANTING, _DECIDING = "What do you think?", "I'd rather have ", "Let's go with "
_WHY = "it suits the room"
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


class ChatTask(Task):
    scenario: Scenario
    """The name of one that ships with Ropeteam, or a subject with its topics."""

    @field_validator("scenario", mode="before")
    @classmethod
    def _by_name(cls, written: Any) -> Any:
        return _shipped(written) if isinstance(written, str) else written


class ChatSettings(Frozen):
    preset: Literal["follower", "adviser", "equal", "leader"] = "equal"
    intentionality: Setting | None = None
    motivation: Setting | None = None
    self_efficacy: Setting | None = None
    self_regulation: Setting | None = None
    control: Control | None = None
    min_messages: Annotated[int, Field(ge=1, le=50)] = 6
    max_messages: Annotated[int, Field(ge=1, le=100)] = 50
    """So that one long chat doesn't use up the live calls of those after it."""

    @model_validator(mode="after")
    def _can_be_finished(self) -> Self:
        if self.min_messages > self.max_messages:
            raise ValueError("min_messages is above max_messages")
        return self

    @property
    def dials(self) -> Dials:
        return Dials().turned(self.preset, self.model_dump(include={*FEATURES, "control"}, exclude_none=True))


ChatSitting = Sitting[ChatTask, ChatSettings]


def messages_of(state: State, member: str) -> int:
    return sum(each.speaker == member for each in state.discussion.messages)


class ChatKind(Kind[ChatTask, ChatSettings]):
    task_shape, settings_shape = ChatTask, ChatSettings
    phases = ("chat",)
    treatment = "The model reads each message and writes each reply whole. The dials choose its move."
    codebook: ClassVar = {
        "messages": "How many messages the person wrote.",
        "decisions": "How many topics were decided.",
        "measured_agency": "The teammate's agency in the transcript, from 0 to 1, by the fast scorer.",
        **{
            f"measured_{feature}": f"{name} of the teammate, from 0 to 1. Empty with no occasion to show it."
            for feature, name in FEATURE_NAMES.items()
        },
        "own_agency": "The person's agency in the transcript, from 0 to 1, by the fast scorer.",
        "was_cut_short": CUT_SHORT,
    }

    def mistakes(self, task: ChatTask, settings: ChatSettings, group_size: int, live_calls: int) -> list[str]:
        if live_calls < settings.min_messages:
            return [
                "A chat needs the model. Set `live_calls` to about four for each message of a participant."
            ]
        return []

    def opening(self, sitting: ChatSitting) -> Opening:
        scenario = sitting.task.scenario
        events = [
            DialsHidden(is_hidden=True),
            DialsSet(dials=sitting.settings.dials, is_hidden=True),
            *board_changes(Board(), scenario.laid_on(Board(), OWNER)),
        ]
        return Opening(scenario.subject, "chat", events=events)

    def routes(self, settings: ChatSettings, phase: str) -> Collection[str]:
        return [SAY_ROUTE, *BOARD_ROUTES]

    def check_route(self, state: State, sitting: ChatSitting, route: str) -> None:
        if route == SAY_ROUTE and _is_full(state, sitting):
            raise BadInput("This chat takes no more messages. Please go on to the next part.")

    def is_over(self, state: State, sitting: ChatSitting, phase: str, member: str) -> bool:
        return messages_of(state, member) >= sitting.settings.min_messages and not state.discussion.is_due

    def shown(self, state: State, sitting: ChatSitting, phase: str) -> dict[str, Any]:
        owed = sitting.settings.min_messages - messages_of(state, sitting.members[0])
        return {"owed": owed, "is_full": _is_full(state, sitting)}

    def measures(self, state: State, sitting: ChatSitting, phase: str, member: str) -> Row:
        scores = _scores(state)
        theirs, own = scores.get(TEAMMATE), scores.get(member)
        shown = {feature: theirs and theirs.of(feature) for feature in FEATURES}
        return {
            "messages": messages_of(state, member),
            "decisions": len(state.discussion.board.of_kind("decision")),
            "measured_agency": theirs.agency if theirs else None,
            **{f"measured_{feature}": each.score if each else None for feature, each in shown.items()},
            "own_agency": own.agency if own else None,
            "was_cut_short": int(state.paused is not None),
        }

    def simulated_model(self) -> Model:
        return stand_in_model()

    async def simulate(self, player: Player, sitting: ChatSitting, phase: str) -> None:
        for _ in range(sitting.settings.min_messages):
            if player.state.paused is None:
                await take_turn(player)


def _is_full(state: State, sitting: ChatSitting) -> bool:
    return messages_of(state, sitting.members[0]) >= sitting.settings.max_messages


def _scores(state: State) -> dict[str, SpeakerScore]:
    from ropeteam.agency.fast import FastScorer

    try:
        return {each.speaker: each for each in by_speaker(FastScorer().score_now(state.discussion.messages))}
    except ModelError:
        return {}  # A missing embedder must not trap the person. The transcript can be scored later.


KIND = ChatKind()


def stand_in_model() -> ScriptedModel:
    """The teammate's moves are the real ones. The script reads only what simulated people say."""
    return ScriptedModel(reading=_reading, decision=lambda prompt: True, option=_option, reply=_reply)


async def take_turn(player: Player) -> None:
    """One who trusts goes along with the teammate, or asks it. One with skill gives reasons."""
    discussion = player.state.discussion
    board, mind, goes_along = discussion.board, discussion.mind, player.trusts()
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
