"""Which tools a text is about, by meaning, with no language model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ropeteam.text.words import first_sentence, spaced
from ropeteam.values.model import Embedder
from ropeteam.values.tool import ToolSpec, required_by

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def card_of(tool: ToolSpec) -> str:
    """The words by which a tool is embedded."""
    return f"{spaced(tool.bare_name)}: {first_sentence(tool.description)}"


def tool_scores(texts: Sequence[str], tools: Sequence[ToolSpec], embedder: Embedder) -> NDArray[np.float32]:
    """The cosine similarity of each text (rows) to each tool (columns). It blocks."""
    import numpy as np

    if not texts or not tools:
        return np.zeros((len(texts), len(tools)), dtype=np.float32)
    vectors = embedder.embed([*texts, *map(card_of, tools)])
    return vectors[: len(texts)] @ vectors[len(texts) :].T


def shortlist(
    texts: Sequence[str], tools: Sequence[ToolSpec], embedder: Embedder, size: int
) -> list[ToolSpec]:
    """The `size` tools that best serve any of the texts, and all that they require. It blocks."""
    if len(tools) <= size:
        return list(tools)
    scores = tool_scores(texts, tools, embedder)
    # Taking turns keeps one text with many near matches from crowding out the others.
    by_turns = (-scores).argsort(axis=1, kind="stable").T.flatten()
    chosen = [tools[column] for column in list(dict.fromkeys(by_turns.tolist()))[:size]]
    for tool in chosen:
        chosen += [other for other in required_by(tool, tools) if other not in chosen]
    return [tool for tool in tools if tool in chosen]
