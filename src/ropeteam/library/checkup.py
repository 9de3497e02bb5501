"""`ropeteam doctor`, for blocking programs."""

from ropeteam.checkup import Checkup, check_database, check_models, check_tools
from ropeteam.room import opening
from ropeteam.room.background import wait_for
from ropeteam.values.model import Model


def doctor(
    *,
    model: str | Model | None = None,
    tools: opening.Tools = (),
    world: str | None = None,
    mcp: opening.Files = (),
    policy: opening.File | None = None,
    download: bool = False,
) -> Checkup:
    """Check the database, the tools and the model. Only `download` changes anything: it fetches models."""
    checks = check_database()
    checks += wait_for(check_tools(tools, world, mcp, policy))
    checks += wait_for(check_models(model, download=download))
    return Checkup(checks=tuple(checks))
