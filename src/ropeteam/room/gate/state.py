"""The gate's share of a room's state."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class GateState:
    caller: str
    request: str = ""
    """The latest that a person gave in the room."""
    expiries: Mapping[str, float] = field(default_factory=dict)
    """When each action's approval runs out."""
    told: frozenset[str] = frozenset()
    proposal: str | None = None
    """The digest of the agent's latest plan."""
    plan_until: float | None = None
    plan_rejection: str | None = None
