"""Reading the steps of a plan while the model is still writing it."""

import re
from collections.abc import Callable

from pydantic_core import from_json

OnSteps = Callable[[list[str]], None] | None
"""Given the texts of all the steps so far. A later list may differ in its earlier steps too."""

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_OPENING = re.compile(r'\{\s*"|\[\s*\{')


def step_reader(on_steps: Callable[[list[str]], None]) -> Callable[[str], None]:
    """An `on_text` for one reply. It passes on only whole texts: half a secret would get past a masker."""
    written, told = "", list[str]()

    def read(piece: str) -> None:
        nonlocal written, told
        written += piece
        if '"' in piece and len(texts := _texts_in(written)) > len(told):
            told = texts
            on_steps(texts)

    return read


def _texts_in(unfinished: str) -> list[str]:
    text = _THINKING.sub("", unfinished)
    opening = _OPENING.search(text)
    try:
        data = from_json(text[opening.start() :].encode(), allow_partial=True) if opening else None
    except ValueError:
        return []
    steps = data.get("steps") if isinstance(data, dict) else data
    if not isinstance(steps, list):
        return []
    texts = (each.get("text") if isinstance(each, dict) else each for each in steps)
    return [each for each in texts if isinstance(each, str)]
