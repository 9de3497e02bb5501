"""Help that lists a feature's names, and loads the feature only when it is shown."""

from pkgutil import resolve_name
from typing import Any

from typer.core import TyperCommand, TyperOption


def listing(table: str) -> type[TyperCommand]:
    """A command whose options' help has the keys of a table, given as `module:NAME`, for `{names}`."""

    class Listing(TyperCommand):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            for each in self.params:
                if isinstance(each, TyperOption) and each.help:
                    each.help = each.help.replace("{names}", ", ".join(resolve_name(table)))
            super().format_help(ctx, formatter)

    return Listing
