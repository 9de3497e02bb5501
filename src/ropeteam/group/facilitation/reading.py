"""What a message does: a fitted linear model over its embedding and its cues. The cues are English only."""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ropeteam.group.facilitation.talk import Act
from ropeteam.values.model import Embedder

_CUE_WEIGHT = 0.35
_READ_CHARS = 1_000


def _cue(pattern: str) -> re.Pattern[str]:
    """Any of these phrases, as whole words. An apostrophe may be curly or left out."""
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)".replace("'", "['’]?"), re.IGNORECASE)


_NEGATION = _cue(
    "not|no|never|none|nobody|nothing|neither|nor|without|hardly|cannot"
    "|(?:do|does|did|is|are|was|were|has|have|had|would|could|should|ca|wo)n't"
)
_BECAUSE = _cue("because|since|cause|cuz|as it|as they|so that|so we|given that|due to|therefore|that way")
_ASSENT = _cue(
    "agreed?|same|too|as well|right|true|correct|exactly|makes? (?:\\w+ )*?sense|sounds?|works for me|fine"
    "|good (?:point|idea|call)|convinced|i see|on board|with you"
)
_DISSENT = _cue(
    "disagree|against|object|oppose|wrong|mistaken|doubt|bad idea|rather not|not (?:so )?(?:convinced"
    "|sure about)|(?:don't|do not|can't|cannot) (?:really )?(?:agree|think|like|want|support|buy)|let's not"
    "|i wouldn't"
)
_ASKING = (
    "what|which|why|how|who|where|when|any(?:one|body)?|shall|should|do|does|did|is|are|can|could|would|will"
)
_OF_ACTS = (
    re.compile(r"\?"),
    re.compile(r"\?\W*$"),
    _cue(rf"^\W*(?:(?:so|ok|okay|and|but|well|hi|hey)\W+)*(?:{_ASKING})"),
    _cue("(?:what|which|how|why)\\b[^.?!]{0,30}\\b(?:you|u|everyone|everybody|we)"),
    _BECAUSE,
    _cue("if|unless|whether|otherwise|suppose|even if|either way"),
    _cue("but|however|though|although"),
    _cue(
        r"(?:prov|disprov|test|check|verif|confirm|show|mean|matter|tell|find out|make sure|rule out"
        r"|see if)\w*"
    ),
    _cue("says?|states?|mentions?|asks?|wording|question|instructions?"),
    _cue("would|could|might|must|has to|have to|needs? to"),
    _cue(
        r"cho(?:o?se|ice|sen)|pick\w*|select\w*|vot\w+|prefer\w*|(?:go|going|went|stick\w*) (?:with|for)"
        r"|answer\w*|suggest|propose|recommend|lean\w*"
    ),
    _cue("i (?:\\w+ )?(?:think|thought|believe|say|said|guess|reckon|feel)|i'm thinking|i'd|let's|we should"),
    re.compile(r"(?<![\w'’])(?:\d+|[B-HJ-Z]|(?<=\w )A|[b-hj-z](?= (?:and|&|or)\b))(?![\w'’])"),
    _cue(r"\w{1,2} ?(?:and|&|,|\+) ?\w{1,2}|both|all of them|only|just"),
    _cue(r"^\W*(?:yes|yeah?|yep|yup|ya|sure|ok|okay|alright)"),
    _cue(r"^\W*(?:no|nope|nah)"),
    _ASSENT,
    _DISSENT,
    _NEGATION,
    _cue("hi|hello|hey|thanks?|bye|luck|lol|haha|sorry|day|hope\\w*"),
)
_LENGTHS = (1, 3, 6, 10, 16)


def read_acts(texts: Sequence[str], embedder: Embedder) -> list[Act]:
    """Each message as a probe, solution, reasoning, agree, disagree or other. It blocks."""
    if not texts:
        return []
    acts, weights = zip(*_weights().items(), strict=True)
    return [acts[row.argmax()] for row in features(texts, embedder) @ np.array(weights).T]


def features(texts: Sequence[str], embedder: Embedder) -> NDArray[np.float64]:
    starts = [text[:_READ_CHARS].strip() for text in texts]
    cues = _CUE_WEIGHT * np.array([_cues_in(text) for text in starts], float)
    return np.hstack([embedder.embed(starts), cues, np.ones((len(starts), 1))])


def _cues_in(text: str) -> list[bool]:
    words = len(text.split())
    return [*(bool(each.search(text)) for each in _OF_ACTS), *(words > length for length in _LENGTHS)]


@cache
def _weights() -> dict[Act, list[float]]:
    """Written by `scripts/build_reader.py`, for the default embedder."""
    weights = files(__package__).joinpath("reader.json").read_text(encoding="utf-8")
    return cast(dict[Act, list[float]], json.loads(weights))
