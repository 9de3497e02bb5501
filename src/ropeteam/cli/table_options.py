"""The option that every command which reads a table takes."""

from typing import Annotated

from typer import Option

Columns = Annotated[
    list[str] | None,
    Option(
        "--columns",
        metavar="OURS=YOURS,…",
        help="Your table's names for our columns, as pairs with commas between. Can be repeated.",
    ),
]
