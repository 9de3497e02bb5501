"""The news of a wait in a few lines, for Slack, Telegram, ntfy, mail or any other service of Apprise.

We don't control a channel, and can't take a message back from it.
"""

import asyncio
import logging
import re
from collections.abc import Iterator, Sequence

from ropeteam.room.notifying.notifier import News
from ropeteam.room.views.card import actions_of, flaws_of
from ropeteam.room.views.view import RoomView, Waiting
from ropeteam.room.views.wording import cut_short, purpose_of
from ropeteam.text.masking import Masker, secrets_in_text
from ropeteam.text.results import as_text
from ropeteam.text.words import counted, printable
from ropeteam.tools.threads import run_function
from ropeteam.values.action import Action
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import Step

TITLE = "Ropeteam is waiting for a decision"

_MOST_LINES, _LONGEST_LINE = 6, 200
_LOOK_ALIKES = dict(zip("@<>[]*`~|#/\\.:_", "＠＜＞［］∗ˋ∼∣＃∕∖․∶＿", strict=True))
_MARK = re.compile(r"[@<>\[\]*`~|#/\\]|[.:](?=\S)|(?<![^\W_])_|_(?![^\W_])")


def channels_for(urls: Sequence[str]) -> list["Channel"]:
    return [Channel(url, number) for number, url in enumerate(urls, 1)]


class Channel:
    """One URL, so that trying it again repeats nothing at the others."""

    def __init__(self, url: str, number: int) -> None:
        import apprise

        logging.getLogger("apprise").propagate = False  # Its lines quote parts of the URL.
        # With no images, since each reader's app would fetch them from GitHub.
        asset = apprise.AppriseAsset(
            app_id="Ropeteam", app_desc="Ropeteam", app_url="", image_url_mask="", image_url_logo=""
        )
        if (service := apprise.Apprise.instantiate(url, asset)) is None:
            raise BadInput(
                f"URL {number} of --notify names no service that Apprise can use here, or lacks a part that "
                "its service needs. It is not shown, since it may hold a secret. "
                "`apprise --dry-run -vv -b test URL` says what is wrong."
            )
        self.name = f"{number} ({service.service_name})"
        self._apprise = apprise.Apprise(service, asset)
        self._in_use = asyncio.Lock()  # A service keeps its own pace, and isn't safe in two threads.

    async def send(self, news: News) -> bool:
        if news.is_of_a_study:
            return True  # It waits for a participant, whose words must go nowhere.
        async with self._in_use:
            # Told that the body is text, Apprise escapes it for services that take HTML or Markdown.
            return bool(
                await run_function(lambda: self._apprise.notify(message_for(news), TITLE, body_format="text"))
            )


def message_for(news: News) -> str:
    """The link comes first, so that a service which cuts the message short keeps it."""
    view = news.view
    lines = [f"Request: {_masked(view.request)}"] if view.request else []
    lines += [f"Agent: {view.caller}"] if view.caller else []
    lines += [line for wait in news.waits for line in _lines(view, wait)]
    shown = [_inert(line) for line in lines[:_MOST_LINES]]
    return "\n".join([news.card_url, *shown, *["There is more on the page."] * (len(lines) > _MOST_LINES)])


def _lines(view: RoomView, wait: Waiting) -> Iterator[str]:
    """Each opens with our own words, so that others' can't pass for a line of ours."""
    if wait.kind == "plan":
        steps = view.plan.steps
        # Another agent may say anything of its steps, so their calls are shown instead.
        gist = counted(len(steps), "call") if view.caller else "; ".join(step.text for step in steps)
        yield f"Plan: {_masked(gist)}"
        yield from (f"Finding: {_masked(each.message)}" for each in view.findings)
        yield from (f"Call: {_call(each)}" for each in steps if view.caller)
    elif wait.kind == "question":
        yield f"{'Task' if wait.is_task else 'Question'}: {_masked(' '.join(wait.reasons))}"
    else:
        actions = actions_of(view, wait)
        heading = "Action" if wait.kind == "action" else "Unknown outcome"
        if (purpose := purpose_of(actions[0], view.plan)) != actions[0].tool or wait.kind != "action":
            yield f"{heading}: {_masked(purpose)}"
        yield from (f"Finding: {_masked(each)}" for each in flaws_of(view, wait))
        yield from (f"Call: {_call(each)}" for each in actions)


def _call(action: Action | Step) -> str:
    values = (cut_short(_masked(f"{name}: {as_text(value)}")) for name, value in action.arguments.items())
    return f"{action.tool} ({', '.join(values)})"


def _masked(text: str) -> str:
    """A card shows a secret that a tool or the model wrote, so that neither can hide a value from whoever
    decides. Nobody decides from a message, so here it is hidden too."""
    return Masker(secrets_in_text(text)).text(text)


def _inert(text: str) -> str:
    """One short line that no service reads as markup, a mention or a link.

    Escaping isn't enough: chat services find those in plain text too. One that fetched a link for a preview
    would send its values to a stranger before anyone had accepted the call.
    """
    line = printable(" ".join(text.split()))
    line = line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE)
    return _MARK.sub(lambda mark: _LOOK_ALIKES[mark[0]], line)
