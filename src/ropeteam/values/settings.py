"""How much a room involves people, and what it shows them."""

from typing import Literal

from ropeteam.values.base import Frozen

Mode = Literal["auto", "review", "adaptive"]


class Settings(Frozen):
    planning: Mode = "adaptive"
    """When a person sees the plan first."""
    execution: Mode = "adaptive"
    """When a person is asked about an action."""
    findings: bool = True
    """Whether plans are checked."""
    origins: bool = True
    """Whether people are shown where each value came from."""
    previews: bool = True
    """Whether people are shown what an action would change."""
    confidence: bool = True
    """Whether people are shown how sure the model is of each value."""
    lessons: bool = True
    """Whether people's feedback becomes lessons, and their lessons apply."""
