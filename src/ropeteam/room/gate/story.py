"""A gate's own events in words."""

from ropeteam.room.events import Event
from ropeteam.room.gate import events as g
from ropeteam.room.state import State
from ropeteam.room.views.wording import Told


def told(event: Event, state: State) -> Told | None:
    match event:
        case g.GateOpened():
            return Told("news", "put a gate in front of an agent", event.caller)
        case g.RequestGiven():
            return Told("said", "gave the request", event.text)
        case g.PlanProposed():
            return Told("news", "took that plan from the agent")
        case g.PlanRejected(text=text) if text:
            return Told("said", "gave the reason", text)
        case g.PlanExpired():
            return Told("news", "let the plan's approval expire")
        case g.AgentTold():
            return Told("routine", f"told the agent why {event.action} was turned down")
    return None
