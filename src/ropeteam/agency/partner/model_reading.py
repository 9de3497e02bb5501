"""A strong model reads a turn whole. A small one is not trusted to."""

from pydantic import ValidationError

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
