"""Keeping text from forging a turn: to a model, `<|im_end|>` inside a message ends that message."""

import re
from collections.abc import Callable

from ropeteam.values.model import Prompt, Reply, WrappedModel

# A broken bar: one token for most models, so they copy it faithfully, and rare in real text.
_MARK = "¦"

_ANGLE_NAMES = (
    r"/?s|bos|eos|pad|unk|mask|sep|cls|(?:start|end)_of_\w{1,20}|/?think|/?tool_(?:call|response)s?"
    r"|endoftext|empty_output|repo_?name|file_sep|filename|gh_stars|(?:issue|jupyter|fim)_\w{1,20}"
    r"|extra_id_\d{1,4}|unused\d{1,4}|SPECIAL_\d{1,4}|/?seed:\w{1,20}|sop|eop"
)
_SQUARE_NAMES = (
    r"/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|THINK)|TOOL_CALLS|TOOL_CONTENT|ARGS|CALL_ID|gMASK"
)
_AFTER_ANGLE = rf"[|｜][^\s<>]{{1,60}}>|\w{{1,30}}\|>|(?:{_ANGLE_NAMES})>|/?SYS>>"
_AFTER_SQUARE = rf"(?:{_SQUARE_NAMES})\]|\|\w{{1,30}}\|\]"
_AFTER_SLASH = r"(?:think|no_think|system_override)(?!>)"  # Commands that some chat templates obey.

# Text that already holds the mark gets one more, so that restoring gives back exactly what was there.
_OPENING = re.compile(
    rf"<(?={_MARK}*+(?:{_AFTER_ANGLE}))|\[(?={_MARK}*+(?:{_AFTER_SQUARE}))|(?<!<)/(?={_MARK}*+{_AFTER_SLASH})"
)
_MARKED = re.compile(
    rf"(?<=<){_MARK}(?={_MARK}*+(?:{_AFTER_ANGLE}))|(?<=\[){_MARK}(?={_MARK}*+(?:{_AFTER_SQUARE}))"
    rf"|(?<=/){_MARK}(?={_MARK}*+{_AFTER_SLASH})"
)
_UNFINISHED = re.compile(rf"[<\[/](?:{_MARK}\S{{0,70}})?\Z")
_ESCAPED_MARK = re.compile(r"(?<=[<\[/])\\u00[aA]6")


def neutralise(text: str) -> str:
    """The text with a mark inside each chat control token, so that a model reads it as plain text."""
    return _OPENING.sub(rf"\g<0>{_MARK}", text)


def restore(text: str) -> str:
    """Undo `neutralise` in a reply, so that text which the model copied comes out as it went in."""
    return _MARKED.sub("", text)


class RestoringModel(WrappedModel):
    """Restores the replies of a model that neutralises its prompts, streamed pieces included."""

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        held = ""

        def pass_on(piece: str) -> None:
            nonlocal held
            text = held + piece
            end = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
            held = text[end:]
            if on_text and end:
                on_text(restore(text[:end]))

        reply = await self.model.generate(prompt, pass_on if on_text else None)
        if on_text and held:
            on_text(restore(held))
        text = reply.text if prompt.json_schema is None else _ESCAPED_MARK.sub(_MARK, reply.text)
        return reply.model_copy(update={"text": restore(text)})
