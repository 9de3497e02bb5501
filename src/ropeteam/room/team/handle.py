"""One member's hold on the team."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any, Literal

from ropeteam.group.delegation.cells import needs_in
from ropeteam.group.delegation.files import as_csv, as_icalendar
from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.sheets import Sheet, read_team
from ropeteam.group.delegation.task_sheets import Tasks, read_tasks
from ropeteam.group.delegation.work import Assignment, Schedule, Task, Time, as_priorities
from ropeteam.group.delegation.workdays import MONDAY_TO_FRIDAY, Workdays
from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.handle import PartCommands, Text, command
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.team import rules
from ropeteam.room.team.events import PrioritiesChosen, ProfileChanged
from ropeteam.room.team.profiles import check_declarer, declare, picked, settle
from ropeteam.room.team.view import SharedStep, TeamView
from ropeteam.room.views.view import view_of
from ropeteam.store import tokens
from ropeteam.text.documents import validated
from ropeteam.text.speakers import UNNAMED_OWNER
from ropeteam.values.errors import BadInput


class TeamHandle(PartCommands):
    @property
    def view(self) -> TeamView | None:
        """None until there is a goal, a step or a profile."""
        return view_of(self._seen).team

    @property
    def steps(self) -> tuple[SharedStep, ...]:
        return view.steps if (view := self.view) else ()

    async def declare(
        self,
        skills: Mapping[str, float | None] | None = None,
        *,
        wants: Sequence[str] | None = None,
        avoids: Sequence[str] | None = None,
        hours: float | None = None,
        away: Sequence[tuple[date, date]] | None = None,
        member: str | None = None,
    ) -> None:
        """Correct a profile: your own, or as the owner that of someone who is not in the room.

        What is left out stays. A level of None forgets a skill, and `math.inf` hours lift the limit.
        """
        fields = {"wants": wants, "avoids": avoids, "hours": hours, "away": away}
        given = {name: value for name, value in fields.items() if value is not None}

        def declared(state: State) -> list[e.Event]:
            name = check_declarer(state, self._member, member or self._member)
            return declare(self._log.database, state, name, skills or {}, given)

        await self._send(declared)

    @command("POST /claims/{claim}")
    async def confirm(self, claim: str, is_right: bool = True) -> None:
        """Save to your profile what was read from your words, or drop it. The team's `claims` has the ids."""
        await self._send(lambda state: settle(self._log.database, state, claim, self._member, is_right))

    @command("PUT /calendar")
    async def set_calendar(
        self, start: date | None = None, weekdays: Sequence[int] = MONDAY_TO_FRIDAY
    ) -> None:
        """Choose the start date, by default the next morning, and the working days. Monday is 0."""
        await self._send(partial(rules.choose_calendar, start=start, weekdays=tuple(weekdays)))

    @command(owner_only=True)
    async def add_person(self, person: str, name: str = "") -> str:
        """Put someone whom you know on the team, uninvited, and give their name here."""
        await self._send(lambda state: picked(self._log.database, state, person, name))
        return self._seen.team.people[-1]

    @command("POST /goal")
    async def share_out(self, goal: Text | None = None) -> None:
        """Have a goal split into steps and assigned. It takes the place of steps that were not started.

        Args:
            goal: By default the room's request.
        """
        await self._send(partial(rules.give_goal, goal=goal))

    @command(owner_only=True)
    async def load(
        self,
        team: Sheet | None = None,
        tasks: Sheet | None = None,
        *,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        """Add people, steps or both from tables. What was skipped or assumed is noted."""
        if not (team or tasks):
            raise BadInput("Give a team table, a tasks table or both.")
        people, notes = await asyncio.to_thread(read_team, team, columns) if team else ([], [])
        steps, more_notes, _ = await asyncio.to_thread(read_tasks, tasks, columns) if tasks else Tasks([], [])

        def loaded(state: State) -> list[e.Event]:
            named = [one.model_copy(update={"name": check_declarer(state, None, one.name)}) for one in people]
            # The steps are checked before any profile is saved.
            trial = after(state, [ProfileChanged(profile=each, adds=True) for each in named])
            added = rules.add_tasks(trial, steps, "loaded", match_tools=True) if steps else []
            saved = [
                event
                for each in named
                for event in declare(self._log.database, state, each.name, each.declared, _filled(each))
            ]
            return [*saved, *added, *(e.Noted(text=note) for note in notes + more_notes)]

        await self._send(loaded)

    @command("POST /steps")
    async def add_step(
        self,
        text: Text,
        hours: Time | None = None,
        needs: Mapping[str, int] | Text | None = None,
        after: Sequence[str] | None = None,
        *,
        wait_days: int | None = None,
        day: date | Literal[""] | None = None,
    ) -> None:
        """Add a step to share out.

        Args:
            hours: By default 1.
            needs: People per skill. Or as typed: `design, python: 2`. With none, anyone can do it.
            after: The steps that it waits for.
            wait_days: Calendar days that must pass before the steps that wait for it.
            day: The day to do it on. Empty for any.
        """
        if not text.strip():
            raise BadInput("A step needs a text.")
        fields = _step_fields(needs, day, text=text, duration=hours, after=after, wait_days=wait_days)
        task = validated(Task, {"id": "new", "duration": 1, **fields}, "The step")
        await self._send(partial(rules.add_tasks, tasks=[task], cause="edited", match_tools=True))

    @command("PUT /steps/{step}")
    async def edit_step(
        self,
        step: str,
        *,
        text: Text | None = None,
        hours: Time | None = None,
        needs: Mapping[str, int] | Text | None = None,
        after: Sequence[str] | None = None,
        tool: str | None = None,
        wait_days: int | None = None,
        day: date | Literal[""] | None = None,
    ) -> None:
        """Change a step, with the fields that add one. What is left out stays.

        Args:
            tool: What the teammate could do it with. Empty for none.
        """
        new = _step_fields(needs, day, text=text, duration=hours, after=after, wait_days=wait_days, tool=tool)
        await self._send(partial(rules.edit_task, task_id=step, changes=new))

    @command("DELETE /steps/{step}")
    async def remove_step(self, step: str) -> None:
        """Remove a step."""
        await self._send(partial(rules.remove_task, task_id=step))

    @command("PUT /priorities")
    async def prioritise(self, order: str | Sequence[str]) -> None:
        """Order finish, fit and load, most important first. Steps not yet accepted may then move."""
        chosen = PrioritiesChosen(order=as_priorities(order))
        await self._send(lambda state: [] if state.team.priorities == chosen.order else [chosen])

    @command("POST /steps/{step}/accept")
    async def accept(self, step: str, member: str | None = None) -> None:
        """Accept a step that is assigned to you, or that you are asked to take.

        Args:
            member: By default yourself. The owner may answer for someone who is not in the room.
        """
        await self._send(partial(rules.accept, task_id=step, sender=self._member, member=member))

    @command("POST /steps/{step}/decline")
    async def decline(self, step: str, reason: str = "", member: str | None = None) -> None:
        """Decline a step, which then goes to someone else.

        Args:
            member: By default yourself. Anyone may decline for the teammate.
        """
        await self._send(lambda state: rules.decline(state, step, self._member, member, reason))

    @command("POST /steps/{step}/swap")
    async def swap(self, step: str, other: str) -> None:
        """Trade your step for the `other`. If that was accepted, it waits until they ask for the same."""
        await self._send(partial(rules.swap, task_id=step, other_id=other, sender=self._member))

    @command("POST /steps/{step}/pin")
    async def pin(self, step: str, member: str | None = None) -> None:
        """Keep someone on a step, by default yourself, whatever their skills."""
        await self._send(partial(rules.pin, task_id=step, sender=self._member, member=member))

    @command("DELETE /steps/{step}/pin")
    async def unpin(self, step: str) -> None:
        """Let a step change hands again."""
        await self._send(partial(rules.unpin, task_id=step))

    @command("POST /start", owner_only=True)
    async def start(self) -> None:
        """Turn the assignment into the room's plan."""
        await self._send(rules.start)

    @command("POST /steps/{step}/finish")
    async def finish(self, step: str, result: Text = "") -> None:
        """Say that a person's step is done. Later steps can use the result."""
        await self._send(partial(rules.finish, step_id=step, sender=self._member, result=result))

    @command("POST /steps/{step}/rate")
    async def rate(self, step: str, score: int) -> None:
        """Rate someone else's finished step from 1 to 5. It counts in their profile."""
        await self._send(partial(rules.rate, task_id=step, sender=self._member, score=score))

    async def leave(self, member: str | None = None, *, then_advance: bool = False) -> None:
        """Leave the room, or as the owner take someone off the team. Whoever has left can't `advance` it."""
        name = member or self._member
        await self._send(partial(rules.leave, sender=self._member, member=name))
        await asyncio.to_thread(tokens.revoke, self._log.database, self.id, name)
        if then_advance:
            from ropeteam.room.teammate import runner

            async with self._bench.in_use:
                await runner.advance(self._log, self._bench)

    def as_csv(self) -> bytes:
        return as_csv(*self._for_export())

    def as_icalendar(self, member: str | None = None) -> bytes:
        """Everyone's steps, or one member's."""
        return as_icalendar(*self._for_export(), name=self.id, member=member and self._exported(member))

    def _exported(self, member: str) -> str:
        return UNNAMED_OWNER if (name := self._seen.called(member)) == e.OWNER else name

    def _for_export(self) -> tuple[Schedule, list[Task], Workdays]:
        team, masker = self._seen.team, masker_for(self._seen)
        if team.schedule is None:
            return Schedule(makespan=0, assignments=()), [], Workdays(self._seen.opened.today)

        def named(each: Assignment) -> Assignment:
            members = {self._exported(name): skill for name, skill in each.members.items()}
            return masker.fields(each, "reason").model_copy(update={"members": members})

        assignments = tuple(named(each) for each in team.schedule.assignments if team.task(each.task))
        gaps = tuple(masker.fields(each, "reason") for each in team.schedule.gaps if team.task(each.task))
        schedule = team.schedule.model_copy(update={"assignments": assignments, "gaps": gaps})
        return schedule, [masker.fields(task, "text") for task in team.tasks], team.workdays


def _step_fields(needs: object, day: date | Literal[""] | None, **others: object) -> dict[str, object]:
    """Those that were given, as a task has them."""
    fields = {"needs": needs_in(needs) if isinstance(needs, str) else needs, **others}
    given = {name: value for name, value in fields.items() if value is not None}
    return given if day is None else {**given, "day": day or None}


def _filled(profile: Profile) -> dict[str, Any]:
    """An empty cell takes nothing away from a saved profile."""
    return profile.model_dump(include={"wants", "avoids", "hours", "away"}, exclude_defaults=True)
