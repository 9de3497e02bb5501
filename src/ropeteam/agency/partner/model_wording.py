"""A strong model puts a reply in its own words. A small one is not trusted to."""

import re

from ropeteam.agency.partner.content import CLAIMS_A_DEED
from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.mistakes import wrong_sums
from ropeteam.agency.partner.phrases import names, plainly
from ropeteam.agency.partner.positions import Move
from ropeteam.agency.partner.prompts import briefing, transcript
from ropeteam.values.asking import chat
from ropeteam.values.model import Model, Prompt

_REWORDING = (
    "Put the draft in your own words, as your next message. Keep its stand, its options and its question. "
    "Add no preference, reason or promise that it lacks. Be natural and brief. Reply with the message alone."
)
_GIVES_WAY = (
    r"you're right|let's go with your|i agree|you've convinced|compromise|meet in the middle|i'll drop"
)
_INSISTS = r"\bstill (?:prefer|think|want)|sticking with|i disagree|don't agree|i'd rather|i insist"
_BELIES: dict[Move, str] = {
    "ask": r"\bi(?:'d| would)? (?:prefer|like|want|suggest|recommend)\b",
    "propose": _GIVES_WAY,
    "justify": _GIVES_WAY,
    "hold": _GIVES_WAY,
    "compromise": _INSISTS,
    "concede": _INSISTS,
    "agree": _INSISTS,
}


async def in_own_words(draft: Draft, text: str, model: Model) -> str:
    """The text stands as it is, unless the model's wording keeps to the move and the dials."""
    if draft.move not in _BELIES:
        return text
    case = f"{briefing(draft.talk, False)}\n\n{transcript(draft.talk)}\n\nDraft: {text}"
    reply = await model.generate(
        Prompt(purpose="wording", subject=draft.move, messages=chat(_REWORDING, case), fixed=(_REWORDING,))
    )
    own = plainly(reply.text)

    def adds(pattern: str) -> bool:
        return bool(re.search(pattern, own, re.IGNORECASE)) and not re.search(pattern, text, re.IGNORECASE)

    options = [each.text for each in draft.board.of_kind("option") if each.text in text]
    most_words = draft.talk.word_limit or 2 * len(text.split()) + 20
    keeps_to_it = (
        0 < len(own.split()) <= most_words
        and all(names(own, option) for option in options)
        and ("?" in own or "?" not in text)
        and not any(
            map(adds, (_BELIES[draft.move], r"\b(?:because|since)\b", CLAIMS_A_DEED.pattern, r"[{}]"))
        )
    )
    return own if keeps_to_it and not reply.truncated and not wrong_sums(own) else text
