"""Having the model read what members said: in the discussion, among their skills, and in objections."""

import asyncio
from collections.abc import Iterator
from datetime import date

from ropeteam.group.delegation.claims import (
    MAX_QUOTE_CHARS,
    MOST_QUESTIONS,
    Claim,
    Mention,
    is_claimed,
    mentions_in,
    read_claims,
)
from ropeteam.group.delegation.objections import PRIORITY_OF, Change, asked_for
from ropeteam.group.delegation.work import Schedule, Work, as_priorities
from ropeteam.room import events as e
from ropeteam.room.discussion.events import Said
from ropeteam.room.fold import after
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.team.rules import MAX_REASON_CHARS, may_use_model, pinned_with
from ropeteam.room.team.tasks import is_over
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.store import logs
from ropeteam.values.board import Grounds, Turn
from ropeteam.values.model import profile_of

_AT_ONCE = 8


async def read_messages(state: State, bench: Workbench) -> list[e.Event]:
    """Only what was said to the whole room."""
    bench.watcher.on_activity("Reading what members said about themselves")
    model, mask = await bench.model(state), masker_for(state).text
    records = await asyncio.to_thread(logs.read, bench.database, state.room)
    days = [date.fromtimestamp(each.at) for each in records or () if each.type == Said.type]

    async def read(number: int) -> e.Event:
        turn = state.discussion.messages[number]
        claims = await read_claims(mask(turn.text), days[number], model)
        found = {f"m{number}-{place}": claim for place, claim in enumerate(claims)}
        grounds = Grounds(messages=(number,))
        return t.ClaimsRead(member=turn.speaker, message=number, claims=found, rests_on=grounds)

    at_once = 1 if profile_of(model).wants_narrow_questions else _AT_ONCE
    return await asyncio.gather(*map(read, state.team.unread[:at_once]))


async def read_mentions(state: State, work: Work, bench: Workbench) -> tuple[list[e.Event], list[Mention]]:
    """The new readings, and all the skills that a declared phrase mentions and doesn't claim."""
    team = state.team
    found = await asyncio.to_thread(
        mentions_in, work, bench.embedder, lambda name, phrase: phrase in team.profiles[name].declared
    )
    verdicts = {each: team.mentions.get(each) for each in found}
    unread = [each for each in found if verdicts[each] is None]
    for each in unread[:MOST_QUESTIONS] if may_use_model(state) else ():
        verdicts[each] = await is_claimed(each, work, await bench.model(state))
    events: list[e.Event] = [
        t.MentionRead(**each._asdict(), is_claimed=verdicts[each])
        for each in unread
        if each not in team.mentions or verdicts[each] is not None
    ]
    return events, [each for each in found if not verdicts[each]]


async def weigh_objections(state: State, schedule: Schedule, bench: Workbench) -> list[e.Event]:
    bench.watcher.on_activity("Reading the objections")
    team, model, masker = state.team, await bench.model(state), masker_for(state)
    tasks = [masker.fields(each, "text") for each in team.tasks if not is_over(state, each.id)]
    names = {state.called(name): name for name in (*team.people, e.TEAMMATE)}
    held = {each.task: [state.called(name) for name in each.members] for each in schedule.assignments}
    planned = {each.task: team.workdays.day_of(each.start) for each in schedule.entries}
    events: list[e.Event] = []
    unmet = []
    for objection in team.objections:
        said = Turn(speaker=state.called(objection.speaker), text=masker.text(objection.text))
        before = len(events)
        for change in await asked_for(said, tasks, held, planned, [*map(state.called, team.people)], model):
            change = change._replace(member=names.get(change.member, ""))
            events += _made(change, objection, after(state, events))
        unmet += [objection] if len(events) == before else []
    return [*events, t.ObjectionsWeighed(unmet=tuple(unmet))]


def _made(change: Change, objection: Turn, state: State) -> Iterator[e.Event]:
    team, task = state.team, state.team.task(change.task)
    if priority := PRIORITY_OF.get(change.kind):
        yield t.PrioritiesChosen(order=as_priorities([priority]))
    elif change.kind == "away":
        claim = Claim(kind="away", quote=objection.text[:MAX_QUOTE_CHARS], days=change.days)
        yield t.ClaimsRead(member=objection.speaker, message=None, claims={f"o{team.changes}": claim})
    elif task is None:
        return
    elif change.kind == "off" and change.member:
        yield t.TaskDeclined(task=task.id, member=change.member, reason=objection.text[:MAX_REASON_CHARS])
    elif change.kind == "on":
        if task.places and (change.member == objection.speaker or change.member not in task.declined):
            yield pinned_with(task, change.member)
    elif (changed := task.model_copy(update=change.fields)) != task:
        tasks = tuple(changed if each is task else each for each in team.tasks)
        yield t.TasksSet(tasks=tasks, cause="objected")
