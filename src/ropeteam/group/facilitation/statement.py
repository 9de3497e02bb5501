"""The joint statement, and the record of the decision.

It is drafted from the board and revised on objections. The minority's view stays in it.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from ropeteam.asking.odds import Verdict
from ropeteam.asking.question import Question, ask, ask_or, filled_in
from ropeteam.group.ballot import Vote
from ropeteam.group.facilitation.talk import GroupTalk
from ropeteam.group.facilitation.wording import goal_of, names, quoted
from ropeteam.group.revising import revised_text
from ropeteam.values.base import Frozen
from ropeteam.values.board import Note, NoteKind, Turn
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Model, profile_of

_REASONS = 4


class View(Frozen):
    """An option that lost, and those who wanted it."""

    option: str
    members: tuple[str, ...]
    reasons: tuple[str, ...]

    def told(self, owner_name: str) -> str:
        because = f": {'; '.join(self.reasons)}" if self.reasons else ""
        return f"{names(self.members, owner_name)} preferred {quoted(self.option)}{because}."


class Record(Frozen):
    goal: str
    choice: str
    how: str
    """How that option came to be the one."""
    statement: str
    """Empty if the owner ended the discussion before there was one."""
    is_approved: bool
    verdict: str
    """How the statement fared on its ballot."""
    minority: tuple[View, ...]
    objections: tuple[Turn, ...]
    """Those to the final statement."""
    members: tuple[str, ...]
    absent: tuple[str, ...]
    """The members who did not vote on the statement. Their silence is not consent."""

    @property
    def work(self) -> str:
        """The goal as decided, to be split into steps."""
        return f"Carry out the decision for {quoted(self.choice)}. It answers: {self.goal}"

    def __str__(self) -> str:
        return self.told("")

    def told(self, owner_name: str) -> str:
        lines = [f"Decided: {quoted(self.choice)}. {self.how}", f"Joint statement – {self.verdict}"]
        lines += [f"Minority view: {view.told(owner_name)}" for view in self.minority]
        for each in self.objections:
            lines.append(f"Objection by {names([each.speaker], owner_name)}: {each.text}")
        lines += [f"No vote from {names(self.absent, owner_name)}."] if self.absent else []
        return "\n".join(lines)


def minority(talk: GroupTalk, choice: str, votes: Sequence[Vote]) -> tuple[View, ...]:
    """A member's vote says what they wanted. Where they cast none, their stance does."""
    wanted: dict[str, tuple[str, ...]] = {
        member: (option.id,) for option in talk.options for member in talk.backers(option.id)
    }
    wanted |= {vote.member: vote.ranking[0] for vote in votes if vote.ranking}
    views = []
    for option in talk.options:
        members = tuple(name for name, best in wanted.items() if option.id in best and choice not in best)
        raised = [*talk.board.of_kind("for", option.id), *talk.board.of_kind("against", choice)]
        reasons = [note.text for note in raised if note.by in members][:_REASONS]
        reasons += [vote.reason for vote in votes if vote.member in members and vote.reason]
        kept = tuple(dict.fromkeys(reason.rstrip(". ") for reason in reasons))
        views += [View(option=option.text, members=members, reasons=kept)] if members else []
    return tuple(views)


async def draft(
    talk: GroupTalk,
    choice: Note,
    views: Sequence[View],
    model: Model | None,
    weighed: Collection[str] = (),
    votes: Sequence[Vote] = (),
) -> str:
    """In members' own words. A strong model may smooth the majority's part, and never the minority's.

    `weighed` has the ids of the options that were on the ballot, and `votes` what was cast on it.
    """
    lines = [f"We choose {quoted(choice.text)}.", f"Our goal: {goal_of(talk)}"]

    def said(side: NoteKind, option: Note) -> list[Turn]:
        return [Turn(speaker=note.by, text=note.text) for note in talk.board.of_kind(side, option.id)]

    backing = (vote for vote in votes if vote.reason and vote.ranking and choice.id in vote.ranking[0])
    voted = [Turn(speaker=vote.member, text=" ".join(vote.reason.split())) for vote in backing]
    for heading, notes in (
        ("Our reasons", [*said("for", choice), *voted]),
        ("Concerns about it", said("against", choice)),
        *(
            (f"Against {quoted(option.text)}", said("against", option))
            for option in talk.options
            if option.id != choice.id and (not weighed or option.id in weighed)
        ),
    ):
        lines += [f"{heading}: {_with_names(notes, talk)}."] if notes else []
    text = "\n".join(lines)
    if model and not profile_of(model).wants_narrow_questions:
        with suppress(ModelError):
            question = Question("joint_statement", str, filled_in(__package__, "statement"), (text,))
            smooth = await ask(question, model)
            # On one line, which is what a revision rewords.
            text = " ".join(smooth.split()) if choice.text.casefold() in smooth.casefold() else text
    questions = [f"Still open: {note.text}" for note in talk.board.of_kind("question")[-_REASONS:]]
    return "\n".join([text, *(f"Minority view: {view.told(talk.owner_name)}" for view in views), *questions])


def _with_names(notes: Sequence[Turn], talk: GroupTalk) -> str:
    """A quote such as "I can't come" means nothing without its speaker."""
    speakers: dict[str, list[str]] = {}
    for note in notes:
        speakers.setdefault(note.text.rstrip("."), []).append(note.speaker)
    return "; ".join(
        f"{text} ({names([*dict.fromkeys(by)], talk.owner_name)})"
        for text, by in [*speakers.items()][:_REASONS]
    )


async def revise(
    talk: GroupTalk, choice: str | None, text: str, objections: Sequence[Vote], model: Model | None
) -> str:
    """A model may reword the first line, but not to another choice.

    An objection is added as it was put, unless a strong model finds that the new words meet it.
    """
    first, *rest = text.split("\n")
    raised = {
        f"Raised by {names([vote.member], talk.owner_name)}: {' '.join(vote.reason.split())}": vote
        for vote in objections
    }
    met = set[str]()
    if model:
        with suppress(ModelError):
            new = await revised_text(first, objections, model)
            named = talk.named_in(new)
            if choice in named and set(named) <= set(talk.named_in(first)) and "\n" not in new:
                first = new
                if not profile_of(model).misjudges:
                    met = {line for line, vote in raised.items() if await _meets(new, vote, model)}
    added = [line for line in raised if line not in rest]
    return "\n".join(line for line in (first, *rest, *added) if line not in met)


async def _meets(text: str, objection: Vote, model: Model) -> bool:
    asked = f"Statement: {text}\nObjection: {' '.join(objection.reason.split())}"
    question = Question("objection_met", Verdict, filled_in(__package__, "objection_met"), (asked,))
    return (await ask_or(Verdict(False), question, model)).root
