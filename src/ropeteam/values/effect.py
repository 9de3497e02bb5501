"""What a call does to the world."""

from typing import Literal, get_args

Effect = Literal["read", "write", "irreversible"]
"""`irreversible` covers money, messages to others and deletion."""

EFFECTS: tuple[Effect, ...] = get_args(Effect)
