"""A member's private points, and which of them the group has yet to hear. For that member's eyes only."""

import re
from collections.abc import Sequence

from ropeteam.group.facilitation.phrases import sentences
from ropeteam.group.facilitation.sides import names_drawback
from ropeteam.values.board import Turn
from ropeteam.values.words import stems

_SAID = 0.6


def points_in(text: str) -> list[str]:
    """One for each line, or for each sentence where there is only one line."""
    lines = [re.sub(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+", "", line).strip() for line in text.splitlines()]
    lines = [line for line in lines if line]
    return lines if len(lines) > 1 else sentences("".join(lines))


def unsaid(points: Sequence[str], messages: Sequence[Turn]) -> list[str]:
    """The points that no message has made. Drawbacks come first, since groups tend to hold those back."""
    heard = [set(stems(message.text)) for message in messages]

    def share_said(point: str) -> float:
        words = set(stems(point))
        return max((len(words & message) / len(words) for message in heard), default=0) if words else 1

    shares = {point: share_said(point) for point in points}
    left = [point for point, share in shares.items() if share < _SAID]
    return sorted(left, key=lambda point: (not names_drawback(point), shares[point]))


def reminder(point: str) -> str:
    return f"Please tell the group this, which nobody has said yet: “{point}”"
