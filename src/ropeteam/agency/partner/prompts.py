"""The parts that the partner's prompts share."""

import re

from ropeteam.agency.partner.phrases import plainly, topic_name
from ropeteam.agency.partner.talk import Talk
from ropeteam.values.board import Board
from ropeteam.values.model import Message, Reply
from ropeteam.values.speakers import TEAMMATE


def briefing(talk: Talk, small: bool, *, with_board: bool = False) -> str:
    """What the teammate is working on, and what it must bear in mind."""
    most, longest = (4, 300) if small else (30, 4_000)
    known = [each for each in talk.beliefs if each.kind == "need" or not small]
    wishes = [each.text for each in known if each.text not in talk.subject][-most:] + list(
        talk.lessons[-most:]
    )
    lines = [f"You are a teammate in this project: {talk.subject[:longest]}"]
    lines += [f"Your partner's wishes: {'; '.join(wishes)[:longest]}"] if wishes else []
    if with_board and (decided := decisions(talk.board)):
        lines.append(f"Decided: {'; '.join(decided[-most:])[:longest]}")
    return "\n".join(lines)


def decisions(board: Board) -> list[str]:
    options = filter(None, (board.note(each.under) for each in board.of_kind("decision")))
    return [
        f"{option.text} for the {topic_name(topic.text)}"
        if (topic := board.topic_of(option))
        else option.text
        for option in options
    ]


def transcript(talk: Talk) -> str:
    return "\n".join(f"{each.speaker}: {each.text[:2_000]}" for each in talk.messages[-20:])


def dialogue(system: str, talk: Talk, small: bool, *, turns: int = 3) -> tuple[Message, ...]:
    """The latest messages as a chat that starts and ends with a partner's turn."""
    recent, longest = (turns, 500) if small else (20, 4_000)
    messages = [Message(role="system", text=system)]
    for turn in talk.messages[-recent:] or (talk.turn,):
        is_own = turn.speaker == TEAMMATE
        text = (
            f"{turn.speaker}: {turn.text[:longest]}" if talk.is_group and not is_own else turn.text[:longest]
        )
        if messages[-1].role == ("assistant" if is_own else "user"):
            text = f"{messages.pop().text}\n{text}"
        if len(messages) > 1 or not is_own:
            messages.append(Message(role="assistant" if is_own else "user", text=text))
    return tuple(messages)


def finished(reply: Reply) -> str:
    """A reply without the sentence that was cut short."""
    text = plainly(reply.text)
    if not reply.truncated:
        return text
    ends = [match.end() for match in re.finditer(r"(?<!\d)[.!?](?=\s|$)|(?<=[^:\s])\n", text)]
    return text[: ends[-1]].strip() if ends else f"{text}…"
