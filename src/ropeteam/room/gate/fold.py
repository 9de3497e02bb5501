"""How a gate's own events change the state."""

from ropeteam.room import events as e
from ropeteam.room.copying import replace
from ropeteam.room.gate import events as g
from ropeteam.room.gate.state import GateState
from ropeteam.room.state import State


def after(state: State, event: e.Event) -> State:
    if type(event) is g.GateOpened:
        return replace(state, gate=GateState(event.caller))
    if (gate := state.gate) is None:
        return state
    match event:
        case g.RequestGiven():
            gate = replace(gate, request=event.text)
        case g.ExpirySet(action=str(action)):
            gate = replace(gate, expiries={**gate.expiries, action: event.until})
        case g.ExpirySet():
            gate = replace(gate, plan_until=event.until)
        case g.AgentTold():
            gate = replace(gate, told=gate.told | {event.action})
        case g.PlanProposed():
            gate = replace(gate, proposal=event.digest)
        case g.PlanRejected():
            gate = replace(gate, plan_rejection=event.text)
        case g.PlanExpired():
            gate, state = replace(gate, plan_until=None, proposal=None), replace(state, reviewed={})
        case e.PlanSet():
            gate = replace(gate, plan_until=None, plan_rejection=None)
    return replace(state, gate=gate)
