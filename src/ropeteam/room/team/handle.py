"""One member's hold on the team."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any, Literal

from ropeteam.group.delegation.cells import needs_in
from ropeteam.group.delegation.exports import as_csv, as_icalendar
from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.sheets import Sheet, read_team
from ropeteam.group.delegation.task_sheets import Tasks, read_tasks
from ropeteam.group.delegation.work import Schedule, Task, Time, as_priorities
from ropeteam.group.delegation.workdays import MONDAY_TO_FRIDAY, Workdays
from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.handle import PartCommands, Text, command
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.team import edits, rules
from ropeteam.room.team.events import PrioritiesChosen, ProfileChanged
from ropeteam.room.team.profiles import check_declarer, declare, picked, settle
from ropeteam.room.team.tool_steps import may_match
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
        await self._send(partial(edits.choose_calendar, start=start, weekdays=tuple(weekdays)))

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
        await self._send(partial(edits.give_goal, goal=goal))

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
            named = [
                each.model_copy(update={"name": check_declarer(state, None, each.name)}) for each in people
            ]
            # The steps are checked before any profile is saved.
            trial = after(state, [ProfileChanged(profile=each, adds=True) for each in named])
            added = edits.add_tasks(trial, steps, "loaded", match_tools=may_match(state)) if steps else []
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
        fields = {
            "id": "new",
            "text": text,
            "duration": 1 if hours is None else hours,
            "needs": _needs(needs) or {},
            "after": after or (),
            "wait_days": wait_days or 0,
            "day": day or None,
        }
        task = validated(Task, fields, "The step")
        await self._send(lambda state: edits.add_tasks(state, [task], "edited", match_tools=may_match(state)))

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
        fields = {
            "text": text,
            "duration": hours,
            "needs": _needs(needs),
            "after": after,
            "tool": tool,
            "wait_days": wait_days,
        }
        changes: dict[str, object] = {name: value for name, value in fields.items() if value is not None}
        changes |= {} if day is None else {"day": day or None}
        await self._send(partial(edits.edit_task, task_id=step, changes=changes))

    @command("DELETE /steps/{step}")
    async def remove_step(self, step: str) -> None:
        """Remove a step."""
        await self._send(partial(edits.remove_task, task_id=step))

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
        await self._send(
            partial(rules.decline, task_id=step, sender=self._member, member=member, reason=reason)
        )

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
        team, mask = self._seen.team, masker_for(self._seen).text
        if team.schedule is None:
            return Schedule(makespan=0, assignments=()), [], Workdays(self._seen.opened.today)
        shown = {
            part: tuple(
                each.model_copy(update={"reason": mask(each.reason)})
                for each in getattr(team.schedule, part)
                if team.task(each.task)
            )
            for part in ("assignments", "gaps")
        }
        shown["assignments"] = tuple(
            each.model_copy(
                update={"members": {self._exported(n): skill for n, skill in each.members.items()}}
            )
            for each in shown["assignments"]
        )
        tasks = [task.model_copy(update={"text": mask(task.title)}) for task in team.tasks]
        return team.schedule.model_copy(update=shown), tasks, team.workdays


def _needs(given: Mapping[str, int] | str | None) -> Mapping[str, int] | None:
    return needs_in(given) if isinstance(given, str) else given


def _filled(profile: Profile) -> dict[str, Any]:
    """An empty cell takes nothing away from a saved profile."""
    return profile.model_dump(include={"wants", "avoids", "hours", "away"}, exclude_defaults=True)
