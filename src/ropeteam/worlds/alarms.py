"""Alarms: a phone's weekly alarms, beside its calendar of weekly events."""

from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from typing_extensions import TypedDict

from ropeteam.text.words import stems
from ropeteam.values.errors import ToolError
from ropeteam.worlds.parameters import Text, Time, about, one_of
from ropeteam.worlds.world import Fact, Operation, State, World, undone_by

Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_Days = Literal[Weekday, "weekdays", "weekend", "daily"]
Days = Annotated[_Days, one_of(get_args(_Days)), about("Day or days it rings")]
AlarmTime = Annotated[Time, about("Time it rings")]

_WEEK: tuple[str, ...] = get_args(Weekday)
_GROUPS = {"weekdays": _WEEK[:5], "weekend": _WEEK[5:], "daily": _WEEK}
_EVENTS = {
    "Yoga class": ("Wednesday", "18:15"),
    "Piano lesson": ("Friday", "16:30"),
    "Team call": ("Monday", "09:45"),
    "Swim practice": ("Saturday", "07:10"),
}


class Alarm(TypedDict):
    day: str
    time: str


class Event(TypedDict):
    title: str
    day: str
    time: str


def list_alarms(
    state: State,
    day: Annotated[Weekday | None, one_of(_WEEK), about("Only this day's alarms")] = None,
) -> list[Alarm]:
    """List the alarms that are set."""
    return [
        {"day": each, "time": time} for each in _WEEK if day in (None, each) for time in state["alarms"][each]
    ]


def set_alarm(state: State, day: Days, time: AlarmTime) -> Alarm:
    """Set a new weekly alarm."""
    for each in _GROUPS.get(day, (day,)):
        if time in state["alarms"][each]:
            raise ToolError(f"{each} already has an alarm at {time}. Set only days that have none.")
        state["alarms"][each] = sorted([*state["alarms"][each], time])
    return {"day": day, "time": time}


def cancel_alarm(state: State, day: Days, time: AlarmTime) -> Alarm:
    """Cancel an alarm that is set."""
    for each in _GROUPS.get(day, (day,)):
        times = state["alarms"][each]
        if time not in times:
            raise ToolError(f"{each} has no alarm at {time}. Its alarms: {', '.join(times) or 'none'}.")
        times.remove(time)
    return {"day": day, "time": time}


def find_event(state: State, name: Annotated[Text, about("Event's name")]) -> Event:
    """Find the day and start time of a weekly event in the calendar."""
    shared = {title: len(set(stems(title)) & set(stems(name))) for title in _EVENTS}
    title = max(shared, key=shared.__getitem__)
    if not shared[title]:
        raise ToolError(f"The calendar has no '{name}'. It has {', '.join(_EVENTS)}.")
    day, time = _EVENTS[title]
    return {"title": title, "day": day, "time": time}


def _describe(state: State) -> Iterator[Fact]:
    for alarm in list_alarms(state):
        yield Fact(f"alarm {alarm['day']} {alarm['time']}")


ALARMS = World(
    name="alarms",
    summary="Set and cancel weekly alarms, with a calendar to look events up in.",
    start={
        "alarms": {day: [] for day in _WEEK}
        | {"Monday": ["05:50"], "Tuesday": ["21:40"], "Saturday": ["09:20"], "Sunday": ["10:05"]}
    },
    operations=(
        Operation(list_alarms, "read"),
        Operation(set_alarm, "write", inverse=undone_by("cancel_alarm", "day", "time")),
        Operation(cancel_alarm, "write", inverse=undone_by("set_alarm", "day", "time")),
        Operation(find_event, "read", free_text=("name",)),
    ),
    describe=_describe,
)
