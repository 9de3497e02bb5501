"""People's lessons: keeping, listing, undoing and forgetting them. What isn't async blocks."""

import asyncio
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from secrets import token_hex
from typing import TYPE_CHECKING, NamedTuple

from ropeteam.room import events as e
from ropeteam.room.access import token_holder
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom, NotAllowed
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.store import lessons as stored
from ropeteam.store import people
from ropeteam.store.database import Database
from ropeteam.text.documents import checked
from ropeteam.text.masking import MASK, secrets_in_text
from ropeteam.text.results import as_text, leaves, structured
from ropeteam.text.words import spaced
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput
from ropeteam.values.lesson import MAX_LESSON_CHARS, MAX_LESSONS, Lesson

if TYPE_CHECKING:
    from ropeteam.room.teammate.workbench import Workbench


class Kept(Frozen):
    lesson: Lesson
    replaced: tuple[Lesson, ...] = ()
    """Those that it repeats or overrules, and the oldest one where there was no room for another."""

    @property
    def notice(self) -> str:
        about = f" (for: {self.lesson.about})" if self.lesson.about else ""
        instead = "".join(f" It takes the place of “{each.text}”" for each in self.replaced)
        return (
            f"I'll remember for later rooms: “{self.lesson.text}”{about}{instead}\n{_way_back(self.lesson)}"
        )


class Cancelled(Frozen):
    lesson: Lesson
    """The words that cancel those in its `replaced`. Its id ends in that of the room, whose log holds it."""

    @property
    def notice(self) -> str:
        dropped = (f"I've dropped the lesson “{each.text.rstrip('.')}”." for each in self.lesson.replaced)
        return f"{' '.join(dropped)}\n{_way_back(self.lesson)}"


class Undone(Frozen):
    lesson: Lesson
    restored: tuple[Lesson, ...] = ()

    @property
    def notice(self) -> str:
        again = "".join(f" “{each.text}” holds again." for each in self.restored)
        if _room_in(self.lesson.id):
            return again.strip() or "You have taught that again since."
        return f"I've dropped the lesson “{self.lesson.text.rstrip('.')}”.{again}"


class Learner(NamedTuple):
    person: str
    member: str
    """Their name in the room where they speak."""


def learner_in(database: Database, room: str | None, member: str) -> Learner:
    """With no room, the owner."""
    person = people.of_room(database, room).get(member) if room else e.OWNER
    if person is None:
        raise NotAllowed(f"{member} is no longer in room {room}.")
    return Learner(person, member)


def learner_with(database: Database, token: str | None) -> Learner:
    if token is None:
        return Learner(e.OWNER, e.OWNER)
    holder = token_holder(database, token)
    return learner_in(database, holder.room, holder.member)


def listed(database: Database, learner: Learner) -> tuple[Lesson, ...]:
    """Oldest first."""
    own = stored.of_person(database, learner.person)
    return tuple(each.model_copy(update={"member": learner.member}) for each in own)


def held(database: Database, state: State, *members: str) -> tuple[Lesson, ...]:
    return tuple(
        each for learner in _learners(database, state, members) for each in listed(database, learner)
    )


def in_force(database: Database, state: State) -> tuple[Lesson, ...]:
    """The lessons of all who may decide in a room. The owner's come last, so they win."""
    return held(database, state, *(name for name, role in state.members.items() if role == "member"), e.OWNER)


async def learn_from(
    bench: "Workbench", state: State, speaker: str, text: str, *, tool: str | None = None
) -> tuple[Kept | Cancelled, ...]:
    """Keep what lasts of a member's own words. `tool` is that of the action which they correct.

    Raises ModelError only where the model is out of reach.
    """
    from ropeteam.lessons.learning import lasting_in, only_cancels, quotes_any
    from ropeteam.lessons.verdicts import replaced_by

    learners = await asyncio.to_thread(_learners, bench.database, state, [speaker])
    if not (learners and spaced(text)):
        return ()
    (learner,), model, masker = learners, await bench.model(state), masker_for(state)
    name = spec.bare_name if (spec := state.tools.get(tool or "")) else None
    secrets, kept = [name for each in state.tools.values() for name in each.secrets], list[Kept | Cancelled]()
    for found in await lasting_in(masker.text(text), model, spaced(name or "")):
        if _holds_secret(found.quote, secrets) or quotes_any(found.quote, _from_tools(state)):
            continue
        about = "" if quotes_any(found.about or "", _from_tools(state)) else masker.text(found.about or "")
        details = {"room": state.room, "tool": name, "about": about}
        new = _new(learner, found.quote).model_copy(update=details)
        old = await asyncio.to_thread(listed, bench.database, learner)
        others = [each for each in old if not _are_twins(each, new)]
        outdated = await replaced_by(new, others, model, bench.embedder)
        if outdated and await only_cancels(new.text, model):
            for each in outdated:
                await asyncio.to_thread(forget, bench.database, learner, each.id)
            gone = tuple(each.model_copy(update={"replaced": ()}) for each in outdated)
            words = new.model_copy(update={"id": f"{new.id}-{state.room}", "replaced": gone})
            kept.append(Cancelled(lesson=words))
        else:
            ids = {each.id for each in outdated}
            kept.append(await asyncio.to_thread(_keep, bench.database, learner, new, ids))
    return tuple(kept)


def add(database: Database, learner: Learner, text: str) -> Kept:
    """Keep words that a member gives as a lesson. No model reads them."""
    checked(text, "The lesson")
    if len(text := " ".join(text.split())) > MAX_LESSON_CHARS:
        raise BadInput(f"A lesson has at most {MAX_LESSON_CHARS} characters. Split it into several.")
    if not spaced(text):
        raise BadInput('A lesson needs words, such as "Never book before 9".')
    if _holds_secret(text, ()):
        raise BadInput("That seems to hold a password or a key, and lessons never do. Nothing was kept.")
    return _keep(database, learner, _new(learner, text), ())


def undo(database: Database, learner: Learner, lesson_id: str) -> Undone:
    """Forget a lesson, and bring back those that it replaced, or that a cancellation dropped.

    The room where it was said tells of that.
    """
    undone: Undone | None = None
    cancellations = _cancellations(database, learner, lesson_id)

    def without_it(old: Sequence[Lesson]) -> list[Lesson]:
        nonlocal undone
        if (lesson := next((each for each in (*old, *cancellations) if each.id == lesson_id), None)) is None:
            raise _unknown(lesson_id)
        back = [each for each in lesson.replaced if not any(_are_twins(each, other) for other in old)]
        undone = Undone(lesson=lesson, restored=tuple(back))
        return [*back, *(each for each in old if each != lesson)]

    stored.revise(database, learner.person, without_it)
    database.erase_deleted()
    assert undone is not None
    if room := undone.lesson.room:
        names = _names_in(database, room, learner)
        notes = [e.Confided(member=name, text=undone.notice, dropped=lesson_id) for name in names]
        with suppress(NoSuchRoom):
            Log(database, room).commit(lambda state: notes)
    return undone


def can_undo(database: Database, learner: Learner, lesson_id: str) -> bool:
    own = (*listed(database, learner), *_cancellations(database, learner, lesson_id))
    return any(each.id == lesson_id for each in own)


def forget(database: Database, learner: Learner, lesson_id: str) -> None:
    if not stored.delete(database, learner.person, lesson_id):
        raise _unknown(lesson_id)
    database.erase_deleted()


def notices(changes: Sequence[Kept | Cancelled]) -> list[e.Event]:
    return [
        e.Confided(
            member=each.lesson.member,
            text=each.notice,
            kept=each.lesson.id,
            cancellation=each.lesson if isinstance(each, Cancelled) else None,
        )
        for each in changes
    ]


def _way_back(lesson: Lesson) -> str:
    return f"To undo that: ropeteam lessons undo {lesson.id}"


def _room_in(lesson_id: str) -> str:
    return lesson_id.partition("-")[2]


def _cancellations(database: Database, learner: Learner, lesson_id: str) -> list[Lesson]:
    """Theirs in the room that the id names, but for those that they have undone."""
    if not (room := _room_in(lesson_id)) or not (names := _names_in(database, room, learner)):
        return []
    log = Log(database, room)
    try:
        log.catch_up()
    except NoSuchRoom:
        return []
    events = (entry.event for name in names for entry in log.entries(name))
    notes = [each for each in events if isinstance(each, e.Confided)]
    undone = {each.dropped for each in notes}
    return [each.cancellation for each in notes if each.cancellation and each.kept not in undone]


def _names_in(database: Database, room: str, learner: Learner) -> list[str]:
    return [name for name, person in people.of_room(database, room).items() if person == learner.person]


def _learners(database: Database, state: State, members: Sequence[str]) -> list[Learner]:
    persons = people.of_room(database, state.room) if state.settings.lessons else {}
    return [Learner(persons[name], name) for name in members if name in persons]


def _new(learner: Learner, text: str) -> Lesson:
    return Lesson(id=f"L{token_hex(4)}", member=learner.member, text=text, learnt_at=datetime.now(UTC))


def _keep(database: Database, learner: Learner, new: Lesson, outdated: Collection[str]) -> Kept:
    lesson = new

    def with_it(old: Sequence[Lesson]) -> list[Lesson]:
        nonlocal lesson
        same = next((each for each in old if _are_twins(each, new)), new)
        others = [each for each in old if each != same]
        staying = [each for each in others if each.id not in outdated][-(MAX_LESSONS - 1) :]
        gone = tuple(each.model_copy(update={"replaced": ()}) for each in others if each not in staying)
        # Newer lessons win, so their order must hold on a coarse clock too.
        at = max([new.learnt_at, *(each.learnt_at + timedelta(milliseconds=1) for each in old)])
        changes = {"learnt_at": at, "member": learner.member, "replaced": (*same.replaced, *gone)}
        lesson = same.model_copy(update=changes | {"room": new.room or same.room})
        return [*staying, lesson]

    stored.revise(database, learner.person, with_it)
    return Kept(lesson=lesson, replaced=lesson.replaced)


def _are_twins(one: Lesson, other: Lesson) -> bool:
    """The same words about another tool are another lesson. Signs count: "< 9" is not "> 9"."""
    first, second = (each.text.casefold().rstrip(".!") for each in (one, other))
    return first == second and (one.tool == other.tool or None in (one.tool, other.tool))


def _holds_secret(text: str, names: Sequence[str]) -> bool:
    return bool(secrets_in_text(text, names)) or MASK in text


def _from_tools(state: State) -> Iterator[str]:
    """Their descriptions, results and errors."""
    yield from (each.description for each in state.tools.values())
    for each in state.actions.values():
        yield from map(as_text, leaves(structured(each.action.result)))


def _unknown(lesson_id: str) -> BadInput:
    return BadInput(f"You have no lesson '{lesson_id}'. `ropeteam lessons` lists yours.")
