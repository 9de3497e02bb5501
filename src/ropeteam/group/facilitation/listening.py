"""Taking in one message: what it does, whom it is for, and whether it keeps to the subject."""

import re

from ropeteam.group.facilitation.cues import cue
from ropeteam.group.facilitation.reading import read_acts
from ropeteam.group.facilitation.talk import GroupTalk, Reading
from ropeteam.values.model import Embedder
from ropeteam.values.words import stems

_US = "(?:teammate|facilitator|ropeteam|moderator)"
ADDRESS = re.compile(
    rf"@{_US}\b[,:]?|(?:^|(?<=[.!?,] ))(?:(?:hey|hi|hello|ok|okay|so|dear),? )?{_US}"
    r"(?:\s*[,:?!]|\s*$|\s(?=(?:can|could|would|will|please|what|which|who|where|how|why|do|sum\w*|tell"
    r"|help)\b))",
    re.IGNORECASE,
)
_DONE = cue(
    r"nothing (?:more|else|further|to add)(?: to add| from me| here)?\W*$|that's (?:all"
    r"|everything)(?: i (?:have|know)| from me)?\W*$|ready to (?:vote|decide|move on)|let's (?:vote|move on)"
    r"|^(?:i'm )?(?:ready|done)\W*$"
)
_NOT_DONE = cue("not|before")
_BUSINESS = cue(
    r"we|our|us|budget|cost\w*|price\w*|deadline|risk\w*|option\w*|deci[ds]\w+|vot\w+|should|reasons?"
)
_PASTIMES = (
    "the game last night, sports, players and scores",
    "films, TV series, music and video games",
    "cooking, lunch and what I ate",
    "my pets, my children and my family",
    "my weekend, my holiday and the weather today",
)
_ON_SUBJECT = 0.25
_UNRELATED = 0.03
_BY_CHANCE = 0.2
"""How near the nearest of many unrelated texts tends to be."""
_SUBJECT_NOTES = 40
_READ_CHARS = 2_000


def listen(talk: GroupTalk, message: int, embedder: Embedder) -> Reading:
    """It blocks."""
    text = talk.messages[message].text[:_READ_CHARS].strip()
    [act] = read_acts([text], embedder)
    is_addressed = bool(ADDRESS.search(text))
    is_done = bool(_DONE.search(text)) and "?" not in text and not _NOT_DONE.search(text)
    is_business = is_addressed or is_done or act in ("solution", "agree", "disagree")
    is_adrift = not is_business and _is_adrift(text, talk, embedder)
    return Reading(message=message, act=act, is_addressed=is_addressed, is_adrift=is_adrift, is_done=is_done)


def _is_adrift(text: str, talk: GroupTalk, embedder: Embedder) -> bool:
    if len(stems(text)) < 3 or _BUSINESS.search(text) or talk.named_in(text):
        return False
    points = [note.text for note in talk.board.notes if note.kind in ("for", "against")][-_SUBJECT_NOTES:]
    said, goal, *others = embedder.embed([text, talk.goal, *_PASTIMES, *points])
    nearness = [float(said @ other) for other in others]
    pastime, point = max(nearness[: len(_PASTIMES)]), max(nearness[len(_PASTIMES) :], default=0)
    # Many a fitting remark is far from the goal's own words, so distance alone must be extreme.
    on_goal = float(said @ goal)
    on_subject = max(on_goal, point - _BY_CHANCE)
    return on_subject < _UNRELATED or (on_goal < _ON_SUBJECT and on_subject < pastime - _BY_CHANCE / 2)
