"""The facilitator's words. They quote members, treat every option alike, and recommend nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ropeteam.board.noting import NOTE_CHARS, shortened
from ropeteam.group.facilitation.talk import GroupTalk, Intervention, Phase
from ropeteam.text.speakers import OWNER, TEAMMATE
from ropeteam.text.words import listed, stems
from ropeteam.values.board import Note, Turn
from ropeteam.values.model import Embedder

SAID = 0.6
"""The share of a point's words from which a message counts as making it."""
CONFIRMING = (
    "Are these the right options, and is anything missing or misplaced? Correct the board or say so. "
    "The vote opens once everyone has confirmed."
)

_GOAL_CHARS = 160
_SUMMED_REASONS = 2
_SUMMED_QUESTIONS = 3

TASKS: dict[Phase, str] = {
    "framing": "What must a good outcome achieve, and which options are there?",
    "positions": "Before you sway each other, write down where you stand. Nobody else will see it.",
    "sharing": "What do you know that the others may not? Give facts, even those against your own choice.",
    "weighing": "Rank the options on the ballot. Votes stay sealed until it closes.",
    "deciding": "Approve the joint statement, or object with a reason.",
    "decided": "The decision is on record.",
}

_MOST_UNNOTED, _WORDS_OF_A_VOTE = 6, 3
_ALIKE = 0.65
"""The cosine from which two reasons may be one, in other words."""


def opening(talk: GroupTalk) -> str:
    """What the facilitator says as a phase begins."""
    task = TASKS[talk.phase]
    if talk.phase == "framing":
        return f"The goal: {goal_of(talk)}\n{task}\nI take no side. To ask me something, write @teammate."
    return _to(talk.members, task, talk) if talk.phase == "sharing" else task


def worded(intervention: Intervention, talk: GroupTalk) -> str:
    """An unprompted intervention."""
    options = [option for option in talk.options if option.id in intervention.options]
    said = ""
    match intervention.kind:
        case "ask_unique":
            said = _to(intervention.members, "What do you know that nobody has mentioned yet?", talk)
        case "ask_reasons":
            said = f"You agree on {quoted(options[0].text)}, and I have no reason noted. What speaks for it?"
        case "ask_counter_view":
            option = quoted(options[0].text)
            said = f"Nobody has spoken against {option} yet. What is the best case against it?"
        case "name_disagreement":
            camps = "; ".join(
                f"{names(talk.backers(each.id), talk.owner_name)} for {quoted(each.text)}" for each in options
            )
            who = camps or names(intervention.members, talk.owner_name)
            said = f"You differ here: {who}. What would change your minds?"
        case "refocus":
            question = next((note.text for note in talk.board.of_kind("question")), "")
            said = f"Back to the goal: {goal_of(talk)}" + (f"\nStill open: {question}" if question else "")
        case "sum_up":
            said = f"{summary(talk)}\nIf I have something wrong, correct it on the board."
    if invited := [member for member in intervention.invited if member not in intervention.members]:
        invitation = "How do you see it?" if said else "You have been quiet. How do you see it?"
        said += f"\n{_to(invited, invitation, talk)}"
    return said.strip()


def summary(talk: GroupTalk) -> str:
    """Every option gets the same room, however few stand on it."""
    if not talk.options:
        return "No option is on the board yet."
    lines = ["So far:", *(f"• {_standing(option, talk)}" for option in talk.options)]
    if questions := talk.board.of_kind("question")[-_SUMMED_QUESTIONS:]:
        lines.append(f"Still open: {' '.join(note.text for note in questions)}")
    return "\n".join(lines)


def changed_options(talk: GroupTalk) -> str:
    options = listed([quoted(each.text) for each in talk.options])
    return f"The options are now {options}. Please confirm them again." if options else summary(talk)


def share_said(point: str, messages: Sequence[Turn]) -> float:
    """The largest share of its words that one message has."""
    words = set(stems(point))
    return max((len(words & _words_of(e.text)) / len(words) for e in messages), default=0) if words else 1


@lru_cache(maxsize=4_096)
def _words_of(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])(?<!\b[DM]r\.)(?<!\b[MS][st]\.)(?<!\.\w\.)\s+|\n+", text)
    return [" ".join(part.split()) for part in parts if part.strip()]


def _standing(option: Note, talk: GroupTalk) -> str:
    backers, most = talk.backers(option.id), _SUMMED_REASONS
    parts = [f"{option.text}: backed by {names(backers, talk.owner_name)}." if backers else f"{option.text}."]
    for side in ("for", "against"):
        reasons = talk.board.of_kind(side, option.id)
        shown = "; ".join(dict.fromkeys(note.text.rstrip(".") for note in reasons[:most]))
        more = f" (and {len(reasons) - most} more)" if len(reasons) > most else ""
        parts += [f"{side.title()}: {shown}{more}."] if reasons else []
    return " ".join(parts)


def welcome(newcomers: Sequence[str], talk: GroupTalk) -> str:
    return "\n".join([f"Welcome, {names(newcomers, talk.owner_name)}. {summary(talk)}", TASKS[talk.phase]])


def names(members: Sequence[str], owner_name: str) -> str:
    return listed([owner_name or "the owner" if member == OWNER else member for member in members])


def quoted(text: str) -> str:
    return f"“{text}”"


def _to(members: Sequence[str], words: str, talk: GroupTalk) -> str:
    called = ", ".join(talk.owner_name or "Owner" if member == OWNER else member for member in members)
    return f"{called}: {words[0].lower()}{words[1:]}" if called else words


def goal_of(talk: GroupTalk) -> str:
    asked = [sentence for sentence in sentences(talk.goal) if sentence.endswith("?")]
    return shortened(asked[0] if asked and len(talk.goal) > _GOAL_CHARS else talk.goal, _GOAL_CHARS)


def overview(talk: GroupTalk, embedder: Embedder, *, was_read: bool = True) -> str:
    """Each option beside all that was raised on it, since groups overlook what only one has said. It blocks.

    `was_read` says that a model has kept the board, and may have missed something.
    """
    lines = ["The options, with all that was raised:"]
    for option in talk.options:
        lines.append(f"• {option.text}")
        for side in ("for", "against"):
            reasons = talk.board.of_kind(side, option.id)
            echoed = _echoed(reasons, option.text, embedder)
            for note in {each.text.casefold(): each for each in reasons}.values():
                said = _who_said(note, talk)
                only = "only " if len(said) == 1 and note.id not in echoed else ""
                lines.append(f"  {side.title()}: {note.text} ({only}{names(said, talk.owner_name)})")
        for text, said in _unnoted(option, talk).items() if was_read else ():
            only = "only " if len(said) == 1 else ""
            lines.append(f"  Also said: {text} ({only}{names(said, talk.owner_name)})")
    if aside := [each.text for each in talk.board.of_kind("option") if each not in talk.options]:
        lines.append(f"Under other topics, and so not on the ballot: {listed(aside)}.")
    return "\n".join(lines)


def _unnoted(option: Note, talk: GroupTalk) -> dict[str, list[str]]:
    """Sentences on it from messages that gave it no note, with their speakers. A fact may have no side."""
    noted = {each.message for each in talk.board.under(option.id)} | {option.message}
    found: dict[str, list[str]] = {}
    for reading in talk.readings:
        turn = talk.messages[reading.message]
        for text in () if reading.message in noted or reading.is_addressed else sentences(turn.text):
            is_long = len(stems(text)) > len(stems(option.text)) + _WORDS_OF_A_VOTE
            if is_long and not text.endswith("?") and talk.named_in(text) == [option.id]:
                said = found.setdefault(shortened(text, NOTE_CHARS).rstrip(".,"), [])
                said += [] if turn.speaker in said else [turn.speaker]
    return dict([*found.items()][-_MOST_UNNOTED:])


def _echoed(reasons: Sequence[Note], option: str, embedder: Embedder) -> set[str]:
    """The ids of those that another member seems to have given too. Both stay, since they may differ."""
    if len({each.by for each in reasons}) < 2:
        return set()
    # The option's name would make all its reasons alike.
    vectors = embedder.embed([each.text.casefold().replace(option.casefold(), "it") for each in reasons])
    return {
        note.id
        for note, cosines in zip(reasons, vectors @ vectors.T, strict=True)
        for other, cosine in zip(reasons, cosines, strict=True)
        if other.by != note.by and cosine >= _ALIKE
    }


def _who_said(note: Note, talk: GroupTalk) -> list[str]:
    twins = talk.board.under(note.under, note.kind)
    said = {each.by for each in twins if each.text.casefold() == note.text.casefold()}
    # A note that a person wrote, or a fact told in passing, may have no twin on the board.
    others = (each for each in talk.messages if each.speaker not in (*said, TEAMMATE))
    is_long = len(stems(note.text)) > 2
    return sorted(said | {each.speaker for each in others if is_long and share_said(note.text, [each]) >= 1})
