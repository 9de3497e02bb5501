"""What only a strong model is trusted with: reading a turn whole, and putting a reply in its own words."""

import re

from pydantic import ValidationError

from ropeteam.agency.partner.content import CLAIMS_A_DEED
from ropeteam.agency.partner.draft import Draft
from ropeteam.agency.partner.mistakes import wrong_sums
from ropeteam.agency.partner.phrases import names, plainly
from ropeteam.agency.partner.positions import Move
from ropeteam.agency.partner.prompts import briefing, transcript
from ropeteam.agency.partner.reading import Reading
from ropeteam.agency.partner.talk import Talk
from ropeteam.values.asking import chat, json_in
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Model, Prompt

_READING = """Say what the last message does, as JSON.
act: invite (asks for your view or ideas), why (asks for your reasons), propose (is for an option), \
object (is against, with no option of its own), agree, decide (makes a final choice), work (names a task), \
plan (asks for a plan of the decisions), recap, question (any other question), remark (anything else).
option: the option or task in a few words, spelt as on the board if it is there. Else "".
topic: what is being chosen, in one or two words, spelt as on the board if it is there. Else "".
reason: their reason, in their words. Else "".
doer: for work, "teammate" if you are asked to do it, "speaker" if they will. Else "".
mistake: only if it holds a clear error of fact, or breaks one of their own needs: one polite sentence that \
corrects it. Else ""."""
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
_LONGEST_FIELD = 300


async def read_whole(talk: Talk, model: Model) -> Reading | None:
    """None where the reply is not a reading."""
    board = "\n".join(
        f"{topic.text}: {', '.join(each.text for each in talk.board.under(topic.id, 'option'))}"
        for topic in talk.board.of_kind("topic")
    )
    fields = {
        name: part
        for name, part in Reading.model_json_schema()["properties"].items()
        if name not in ("is_reply", "choices")
    }
    properties = {
        name: {key: part[key] for key in ("type", "enum") if key in part} for name, part in fields.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    case = f"{briefing(talk, False, with_board=True)}\n\nBoard:\n{board}\n\n{transcript(talk)}"
    prompt = Prompt(purpose="reading", messages=chat(_READING, case), fixed=(_READING,), json_schema=schema)
    try:
        reading = Reading.model_validate(json_in((await model.generate(prompt)).text))
    except (ModelError, ValidationError):  # A model that can't write JSON can still talk.
        return None
    is_short = all(len(str(value)) <= _LONGEST_FIELD for _, value in reading)
    is_whole = reading.option or reading.act not in ("propose", "work")
    return reading.model_copy(update={"is_reply": not reading.topic}) if is_short and is_whole else None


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
