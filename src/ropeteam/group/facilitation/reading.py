"""What a message does, and which side a remark is on: linear models over its embedding and its cues."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, cast

import numpy as np
from numpy.typing import NDArray

from ropeteam.group.facilitation.cues import act_cues
from ropeteam.group.facilitation.sides import side_cues
from ropeteam.group.facilitation.talk import Act
from ropeteam.values.model import Embedder

Side = Literal["for", "against"]

CUES: dict[str, Callable[[str], Sequence[float]]] = {"acts": act_cues, "sides": side_cues}
_CUE_WEIGHT = 0.35
_SURE_OF_SIDE = 0.56
_SURE_WITHOUT_CUES = 0.75
_READ_CHARS = 1_000


def read_acts(texts: Sequence[str], embedder: Embedder) -> list[Act]:
    """Each message as a probe, solution, reasoning, agree, disagree or other. It blocks."""
    return [cast(Act, label) for label, _ in _likeliest("acts", texts, embedder)]


def read_side(remark: str, embedder: Embedder) -> Side | None:
    """Whether a remark speaks for or against its subject. None where that is unclear."""
    [(label, chance)] = _likeliest("sides", [remark], embedder)
    enough = _SURE_OF_SIDE if any(side_cues(remark)) else _SURE_WITHOUT_CUES
    return cast(Side, label) if chance >= enough else None


def features(head: str, texts: Sequence[str], embedder: Embedder) -> NDArray[np.float64]:
    starts = [text[:_READ_CHARS] for text in texts]
    cues = _CUE_WEIGHT * np.array([CUES[head](text) for text in starts], float)
    return np.hstack([embedder.embed(starts), cues, np.ones((len(starts), 1))])


def _likeliest(head: str, texts: Sequence[str], embedder: Embedder) -> list[tuple[str, float]]:
    if not texts:
        return []
    labels, weights = zip(*_heads()[head].items(), strict=True)
    odds = np.exp(features(head, texts, embedder) @ np.array(weights).T)
    return [(labels[row.argmax()], float(row.max() / row.sum())) for row in odds]


@cache
def _heads() -> dict[str, dict[str, list[float]]]:
    """Written by `scripts/build_reader.py`, for the default embedder."""
    weights = files(__package__).joinpath("reader.json").read_text(encoding="utf-8")
    return cast(dict[str, dict[str, list[float]]], json.loads(weights))
