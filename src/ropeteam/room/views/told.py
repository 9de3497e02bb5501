"""One event in words."""

from typing import Literal, NamedTuple

Kind = Literal["said", "action", "news", "routine"]
"""`said` quotes someone, `action` brings in an action, and `routine` matters only to an audit."""


class Told(NamedTuple):
    kind: Kind
    deed: str
    quote: str = ""
    about: str | None = None
