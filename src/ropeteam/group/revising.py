"""Rewriting a statement or an answer so that it meets the objections to it."""

from collections.abc import Sequence

from ropeteam.asking.replies import chat
from ropeteam.group.ballot import Vote
from ropeteam.text.words import stems
from ropeteam.values.model import Model, Prompt, profile_of

_SYSTEM = (
    "Revise the text so that it meets every objection. Change as little as you can, keep all that nobody "
    "objected to, and invent no facts. Where objections conflict, state both views. "
    "Reply with the revised text only."
)
_ASK = "Rewrite the text, replacing what is objected to."
_EXAMPLE = (
    "Text: We will meet on Monday in the library. Kim brings the slides.\n"
    f"Objection: Monday is a holiday, Tuesday is better.\nObjection: Someone must take notes.\n{_ASK}",
    "We will meet on Tuesday in the library. Kim brings the slides. Someone will take notes.",
)
_CHARS_A_TOKEN = 3
_LEAST_KEPT = 0.3
"""The share of a text's words that a small model must keep, or it has written something else."""


async def revised_text(text: str, objections: Sequence[Vote], model: Model) -> str:
    """It always differs from `text`: objections that the model can't work in are added as they were put."""
    reasons = list(dict.fromkeys(" ".join(vote.reason.split()) for vote in objections))
    new, is_checked = await _rewritten(text, reasons, model), profile_of(model).wants_examples
    if new is None or (is_checked and not _is_kin(new, text)):
        new, unmet = text.rstrip(), reasons
    else:
        # A small model passes over an objection without a word.
        gained = set(stems(new)) - set(stems(text))
        unmet = [reason for reason in reasons if is_checked and gained and gained.isdisjoint(stems(reason))]
    return "\n".join([new, "", *(f"Not all agree: {reason}" for reason in unmet)]) if unmet else new


async def _rewritten(text: str, reasons: Sequence[str], model: Model) -> str | None:
    asked = "\n".join([f"Text: {text}", *(f"Objection: {reason}" for reason in reasons), _ASK])
    length = len(asked) // _CHARS_A_TOKEN + 64
    if 3 * length > model.context_tokens:
        return None
    messages = chat(_SYSTEM, *_EXAMPLE, asked)
    reply = await model.generate(
        Prompt(purpose="revise_text", messages=messages, fixed=(_SYSTEM, *_EXAMPLE), max_tokens=2 * length)
    )
    new = reply.text.strip().removeprefix("Text:").strip()
    return None if new in ("", text.strip()) or reply.truncated else new


def _is_kin(new: str, old: str) -> bool:
    words = set(stems(old))
    return "Objection:" not in new and len(words & set(stems(new))) >= _LEAST_KEPT * len(words)
