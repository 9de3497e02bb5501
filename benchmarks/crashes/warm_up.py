"""Imports that the `ropeteam` command makes only when it needs them, for a warm parent to make once."""

from importlib import import_module

_MODULES = (
    "alembic.command",
    "anyio._backends._asyncio",
    "filelock",
    "ropeteam.cli.main",
    "ropeteam.cli.room_session",
    "ropeteam.models.spec",
    "ropeteam.room.listing",
    "ropeteam.room.teammate.runner",
    "ropeteam.tools.mcp_connection",
    "ropeteam.tools.mcp_file",
    "sqlalchemy.dialects.sqlite",
)


def import_the_command() -> None:
    for module in _MODULES:
        import_module(module)
