"""What happens only in a gate's room."""

from ropeteam.room.events import Event


class GateOpened(Event):
    """It is the room's second event."""

    type = "gate_opened"
    caller: str
    terms: str
    """A digest of the tools, request, policy and reviewer. A gate with the same terms goes on in the room."""


class RequestGiven(Event):
    type = "request_given"
    text: str


class ExpirySet(Event):
    type = "expiry_set"
    action: str | None
    """Whose approval it is. None for the plan's."""
    until: float


class PlanProposed(Event):
    """The plan that was just set is the agent's."""

    type = "plan_proposed"
    digest: str
    """To know the same proposal when it comes again."""


class PlanRejected(Event):
    type = "plan_rejected"
    text: str


class PlanExpired(Event):
    type = "plan_expired"


class AgentTold(Event):
    """The agent was first given a person's reason for turning its call down."""

    type = "agent_told"
    action: str
